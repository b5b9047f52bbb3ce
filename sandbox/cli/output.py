"""Where a command's results and notices go."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sandbox.files import check_suffix, check_writable, replacing
from sandbox.progress import console


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        console().print(notice, style="yellow")


def check_plot(path: Path | None) -> None:
    if path:
        check_suffix(path, (".png", ".svg", ".pdf"))
        check_writable(path)


@contextmanager
def text_output(path: Path | None) -> Iterator[IO[str]]:
    """Standard output, or a file that replaces `path` only once it is whole."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    with replacing(path) as stream:
        yield stream
