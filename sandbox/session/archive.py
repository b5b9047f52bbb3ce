"""The folder of saved sessions: which are open, which hold unsaved edits, and which may be deleted."""

import hashlib
import os
import re
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_data_path
from pydantic import BaseModel, ValidationError

from sandbox.errors import SceneError
from sandbox.files import file_name
from sandbox.language import tr
from sandbox.session.file import SUFFIX, holds_unsaved_edits

KEPT_BYTES = 2_000_000_000  # some hundred hours of unbroken dragging


class Unsaved(BaseModel):
    """A scene with edits that its file lacks. It lies beside its session until they are saved or discarded."""

    text: str
    file: Path | None
    file_text: str  # as the window last saw it


def data_folder() -> Path:
    return user_data_path("physics-sandbox")


def sessions_folder() -> Path:
    return data_folder() / "sessions"


def new_session_path(scene: str) -> Path:
    return sessions_folder() / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{file_name(scene)}{SUFFIX}"


def saved_sessions() -> list[Path]:
    """The newest first. Files that we did not name are not ours to list or delete."""
    found = sessions_folder().glob(f"*{SUFFIX}")
    return sorted((path for path in found if re.match(r"\d{8}-\d{6}-\d{6}-", path.name)), reverse=True)


def describe(path: Path) -> str:
    day, clock, _, scene = path.stem.split("-", 3)
    return f"{scene}, {day[:4]}-{day[4:6]}-{day[6:]} {clock[:2]}:{clock[2:4]}:{clock[4:]}"


def _lock_path(session: Path) -> Path:
    return data_folder() / "locks" / hashlib.sha256(os.fsencode(session.resolve())).hexdigest()[:32]


def claim(session: Path) -> BaseFileLock | None:
    """Marks a session as open until the lock is released or the process dies. None if it is open already."""
    (path := _lock_path(session)).parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def is_open(session: Path) -> bool:
    if lock := claim(session):
        lock.release()
    return lock is None


def unsaved_path(session: Path) -> Path:
    return session.with_suffix(".unsaved")


def left_unsaved() -> list[tuple[Path, Unsaved]]:
    """The sessions whose window ended without asking about its edits, the newest first."""
    found = []
    for session in saved_sessions():
        with suppress(OSError, ValidationError):
            unsaved = Unsaved.model_validate_json(unsaved_path(session).read_bytes())
            found += [] if is_open(session) else [(session, unsaved)]
    return found


def prune() -> None:
    """Deletes the oldest sessions beyond KEPT_BYTES, but none that is open or holds the only copy of edits."""
    total = 0
    for session in saved_sessions():
        with suppress(OSError):
            total += session.stat().st_size
            needed = total <= KEPT_BYTES or unsaved_path(session).exists() or is_open(session)
            if not needed and not holds_unsaved_edits(session):
                session.unlink()
                _lock_path(session).unlink(missing_ok=True)


def set_aside(path: Path) -> Path:
    """Gives a file the first numbered name that is free, and returns it."""
    path = path.resolve()
    kept = next(name for n in count(1) if not os.path.lexists(name := path.with_stem(f"{path.stem}-{n}")))
    try:
        return path.rename(kept)
    except OSError as error:
        raise SceneError(
            tr(
                "cannot keep the present '{path}' as '{name}': {strerror}",
                path=path,
                name=kept.name,
                strerror=error.strerror,
            )
        ) from None
