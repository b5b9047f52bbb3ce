"""Tables of numbers as CSV."""

import csv
from collections.abc import Iterable
from typing import IO, Any


def write_cells(stream: IO[str], cells: Iterable[str | float]) -> None:
    """One row. A leading space keeps a spreadsheet from running words such as `-x1` as a formula."""
    csv.writer(stream, lineterminator="\n").writerow(
        " " * cell.startswith(("=", "+", "-", "@", "\t", "\r")) + cell if isinstance(cell, str) else cell
        for cell in cells
    )


def write_rows(stream: IO[str], rows: Any) -> None:
    stream.write("".join([",".join(map(repr, row)) + "\n" for row in rows.tolist()]))
