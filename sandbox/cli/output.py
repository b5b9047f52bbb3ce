"""Where a command's results and notices go."""

import csv
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from sandbox.errors import SceneError
from sandbox.progress import console


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        console().print(notice, style="yellow")


@contextmanager
def text_output(path: Path | None) -> Iterator[IO[str]]:
    """Standard output, or a file that replaces `path` only once it is whole."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    special = path.exists() and not path.is_file()  # a device or a pipe must be written, never replaced
    written = path if special else path.resolve().with_name(f"{path.stem}.partial{path.suffix}")
    try:
        stream = written.open("w", encoding="utf-8", newline="")
    except OSError as error:
        raise SceneError(f"cannot write '{path}': {error.strerror}") from None
    with stream:
        yield stream
    if not special:
        written.replace(path.resolve())


def write_header(stream: IO[str], names: Iterable[str]) -> None:
    """A leading space keeps a spreadsheet from running a name such as `-x1` as a formula."""
    csv.writer(stream, lineterminator="\n").writerow(
        " " * name.startswith(("=", "+", "-", "@")) + name for name in names
    )


def write_rows(stream: IO[str], rows: Any) -> None:
    stream.write("".join([",".join(map(repr, row)) + "\n" for row in rows.tolist()]))
