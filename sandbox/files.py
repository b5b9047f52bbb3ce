"""Writes files whole or not at all, so that one which was already there survives a failure."""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import IO
from uuid import uuid4

from sandbox.errors import SceneError, suggest
from sandbox.language import tr

PROBE_BYTES = 4096  # a whole block, which a full disk refuses


def partial_path(path: Path) -> Path:
    """A name beside `path` that is not in use: NAME.partial.EXT, or else NAME.partial2.EXT and so on."""
    names = (path.with_name(f"{path.stem}.partial{number if number > 1 else ''}{path.suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def file_name(scene: str) -> str:
    """A scene's name made safe as part of a file's: a stranger's session may claim any name."""
    return re.sub(r"[^\w-]+", "_", scene)[:40]


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SceneError(
            tr("cannot make the folder '{folder}': {strerror}", folder=folder, strerror=error.strerror)
        ) from None


def stamped_path(folder: Path, scene: str, suffix: str) -> Path:
    """One that is not in use."""
    make_folder(folder)
    stem = f"{file_name(scene)}-{datetime.now():%Y%m%d-%H%M%S}"
    return folder / f"{stem}{'-again' * len(list(folder.glob(f'{stem}*{suffix}')))}{suffix}"


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> str:
    if path.suffix.lower() not in suffixes:
        raise SceneError(
            tr(
                "cannot tell what to write to '{path}' from its extension{hint}",
                path=path,
                hint=suggest(path.suffix, suffixes),
            )
        )
    return path.suffix.lower()


def probe_folder(folder: Path) -> None:
    """Raises OSError unless a file can be made there. On Windows, `tempfile` would try 2³¹ names before saying so."""
    probe = folder / f".sandbox-{uuid4().hex}"
    stream = probe.open("xb")
    try:
        with stream:
            stream.write(bytes(PROBE_BYTES))
    finally:
        probe.unlink()


def check_writable(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Finds out before any long work, and leaves no trace. `inputs` are the files that the work reads."""
    try:
        if path.is_dir():
            raise SceneError(tr("'{path}' is a folder", path=path))
        if path.is_file():
            if any(Path(source).is_file() and path.samefile(source) for source in inputs):
                raise SceneError(
                    tr("'{path}' is this command's own input; choose another name for the output", path=path)
                )
            _check_replaceable(path)
        if not _is_stream(path):
            probe_folder(Path(os.path.realpath(path)).parent)
    except OSError as error:
        raise SceneError(tr("cannot write '{path}': {strerror}", path=path, strerror=error.strerror)) from None


def _check_replaceable(path: Path) -> None:
    # Renaming over a file takes no notice of its mode, and the superuser may open any.
    if not (path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(path, os.W_OK)):
        raise SceneError(tr("cannot write '{path}': it is read-only; choose another name", path=path))
    if os.name == "nt":
        try:
            path.rename(path)  # changes nothing, but is refused just as replacing it would be
        except PermissionError:
            raise SceneError(
                tr("cannot write '{path}': another program has it open; close it there", path=path)
            ) from None


def _is_stream(path: Path) -> bool:
    """A device or a pipe, which must be written and never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def replacing(path: Path) -> Iterator[IO[str]]:
    """A text file that takes the place of `path` once it is whole."""
    check_writable(path)
    direct, target = _is_stream(path), path.resolve()
    try:
        written = path if direct else partial_path(target)
        stream = written.open("w" if direct else "x", encoding="utf-8", newline="")
    except OSError as error:
        raise SceneError(tr("cannot write '{path}': {strerror}", path=path, strerror=error.strerror)) from None
    try:
        with stream:
            yield stream
    except BaseException:
        if not direct:
            written.unlink(missing_ok=True)
        raise
    if not direct:
        _put_in_place(written, target)


def _put_in_place(written: Path, target: Path) -> None:
    try:
        if target.exists():
            shutil.copymode(target, written)
        written.replace(target)
    except OSError as error:  # it was opened elsewhere during the work
        raise SceneError(
            tr(
                "cannot replace '{target}': {strerror}. The new one is in '{written}'.",
                target=target,
                strerror=error.strerror,
                written=written,
            )
        ) from None


def write_text(path: Path, text: str) -> None:
    try:
        with replacing(path) as stream:
            stream.write(text)
    except OSError as error:
        raise SceneError(tr("cannot write '{path}': {strerror}", path=path, strerror=error.strerror)) from None
