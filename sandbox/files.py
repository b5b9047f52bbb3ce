"""Writes files whole or not at all, so that one which was already there survives a failure."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from sandbox.errors import SceneError, suggest


def partial_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.partial{path.suffix}")


def file_name(scene: str) -> str:
    """A scene's name made safe as part of a file's: a stranger's session may claim any name."""
    return re.sub(r"[^\w-]+", "_", scene)[:40]


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SceneError(f"cannot make the folder '{folder}': {error.strerror}") from None


def stamped_path(folder: Path, scene: str, suffix: str) -> Path:
    """One that is not in use."""
    make_folder(folder)
    stem = f"{file_name(scene)}-{datetime.now():%Y%m%d-%H%M%S}"
    return folder / f"{stem}{'-again' * len(list(folder.glob(f'{stem}*{suffix}')))}{suffix}"


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> str:
    if path.suffix.lower() not in suffixes:
        raise SceneError(f"cannot tell what to write to '{path}' from its extension{suggest(path.suffix, suffixes)}")
    return path.suffix.lower()


def check_writable(path: Path) -> None:
    """Finds out before any long work, and leaves no trace."""
    try:
        if path.is_dir():
            raise SceneError(f"'{path}' is a folder")
        with TemporaryFile(dir=path.parent) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        raise SceneError(f"cannot write '{path}': {error.strerror}") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[str]]:
    """A text file that takes the place of `path` once it is whole."""
    try:
        special = path.exists() and not path.is_file()  # a device or a pipe must be written, never replaced
        written = path if special else partial_path(path.resolve())
        stream = written.open("w", encoding="utf-8", newline="")
    except OSError as error:
        raise SceneError(f"cannot write '{path}': {error.strerror}") from None
    with stream:
        yield stream
    if not special:
        if path.exists():
            shutil.copymode(path, written)
        written.replace(path.resolve())


def write_text(path: Path, text: str) -> None:
    try:
        with replacing(path) as stream:
            stream.write(text)
    except OSError as error:
        partial_path(path.resolve()).unlink(missing_ok=True)
        raise SceneError(f"cannot write '{path}': {error.strerror}") from None
