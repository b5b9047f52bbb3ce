"""Where a command's results and notices go."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sandbox.errors import SceneError
from sandbox.files import check_suffix, check_writable, replacing
from sandbox.language import tr
from sandbox.progress import console

_NOT_TABLES = {
    "a video (`sandbox record` makes those)": (".mp4", ".webm", ".gif", ".mov", ".m4v", ".mkv", ".avi", ".wmv", ".mpg"),
    "a picture": (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".webp"),
    "a scene": (".toml",),
    "a session": (".session",),
    "a workbook": (".xlsx", ".xls", ".ods"),
    "a report": (".html", ".htm"),
}


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        console().print(notice, style="yellow")


def check_plot(path: Path | None, *inputs: str | Path) -> None:
    if path:
        check_suffix(path, (".png", ".svg", ".pdf"))
        check_writable(path, inputs)


def check_table(path: Path | None, *inputs: str | Path) -> None:
    """Refuses, before the work, to put CSV in the place of something else."""
    if path is None or str(path) == "-":
        return
    check_writable(path, inputs)
    for what, suffixes in _NOT_TABLES.items():
        if path.suffix.lower() in suffixes:
            raise SceneError(
                tr(
                    "'{path}' is the name of {what}, and this command writes CSV; end the name in .csv",
                    path=path,
                    what=what,
                )
            )


@contextmanager
def text_output(path: Path | None) -> Iterator[IO[str]]:
    """Standard output, or a file that replaces `path` only once it is whole."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    with replacing(path) as stream:
        yield stream
