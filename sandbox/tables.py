"""Tables of numbers as CSV."""

import csv
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
import orjson


def write_cells(stream: IO[str], cells: Iterable[str | float]) -> None:
    """One row. A leading space keeps a spreadsheet from running words such as `-x1` as a formula."""
    cells = list(cells)
    if not all(str(cell).isascii() for cell in cells) and stream.seekable() and stream.tell() == 0:
        stream.write("\ufeff")  # Excel reads a file as UTF-8 only after a byte-order mark
    csv.writer(stream, lineterminator="\n").writerow(
        " " * cell.startswith(("=", "+", "-", "@", "\t", "\r")) + cell if isinstance(cell, str) else cell
        for cell in cells
    )


def write_rows(stream: IO[str], rows: Any) -> None:
    if np.isfinite(rows).all():  # ten times as quick as repr, and as exact; but JSON has no inf or NaN
        text = orjson.dumps(np.ascontiguousarray(rows), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    else:
        text = repr(rows.tolist()).replace(" ", "")
    stream.write(text[2:-2].replace("],[", "\n") + "\n" * bool(len(rows)))
