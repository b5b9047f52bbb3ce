"""A data file as rows of cells, and what a cell holds."""

import csv
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from sandbox.errors import SceneError
from sandbox.language import tr

MAX_FILE_BYTES = 50_000_000
WORKBOOKS = (".xlsx", ".xls", ".ods")
SEPARATORS = ("\t", ";", ",", " ")  # where two serve alike the earlier wins, as a comma may be the decimal mark
SAMPLE_LINES = 200

_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_BLANK = re.compile(r"|-+|—|nan|n/?a|null|none|#n/a|#[a-z/0]+[!?]", re.I)  # with a spreadsheet's errors


class Row(NamedTuple):
    line: int
    cells: list[str]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def is_word(cell: str) -> bool:
    return not (is_number(cell) or is_blank(cell))


def read_rows(path: Path) -> list[Row]:
    """Those that are not empty."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SceneError(
                tr(
                    "{path}: a data file may have at most {max_file_bytes} MB",
                    path=path,
                    max_file_bytes=MAX_FILE_BYTES // 10**6,
                )
            )
        if path.suffix.lower() == ".zip":
            raise SceneError(tr("{path}: unpack this archive, and give the file in it that holds the data", path=path))
        rows = _workbook_rows(path) if path.suffix.lower() in WORKBOOKS else _text_rows(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise SceneError(
            tr("{path}: this is not UTF-8 text; save it again as 'CSV UTF-8' or as .xlsx", path=path)
        ) from None
    except OSError as error:
        raise SceneError(f"{path}: {error.strerror or error}") from None
    except csv.Error as error:
        raise SceneError(tr("{path}: this cannot be read as a table: {error}", path=path, error=error)) from None
    return [row for row in rows if any(row.cells)]


def _text_rows(text: str) -> list[Row]:
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if not line.startswith("#"):
            break
        lines[number] = line.lstrip("# ")  # NumPy and gnuplot write the headings as a comment
    sample = [line for line in lines if line.strip()][-SAMPLE_LINES:]
    return _split(lines, max(SEPARATORS, key=lambda separator: _share_of_numbers(_split(sample, separator))))


def _split(lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    return [Row(reader.line_num, [_tidy(cell) for cell in cells]) for cells in reader]


def _share_of_numbers(rows: list[Row]) -> float:
    numbers = sum(sum(map(is_number, row.cells)) for row in rows if len(row.cells) > 1)
    return numbers / max(1, sum(bool(cell) for row in rows for cell in row.cells))


def _workbook_rows(path: Path) -> list[Row]:
    """Of its first sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            table = book.get_sheet_by_index(0, load_merged_cells=False).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise SceneError(
            tr(
                "{path}: this cannot be read as a workbook ({error}); if it is text, name it .csv",
                path=path,
                error=error,
            )
        ) from None
    return [Row(number, [_tidy(str(cell)) for cell in cells]) for number, cells in enumerate(table, 1)]


def _tidy(cell: str) -> str:
    """Full-width digits and a typographic minus become plain. Superscripts stay, or 10² would become 102."""
    if not cell.isascii():
        cell = "".join(c if c in "⁻⁰¹²³⁴⁵⁶⁷⁸⁹º" else unicodedata.normalize("NFKC", c) for c in cell).replace("−", "-")
    return cell.strip()
