"""Saves a session as it is played, so that a crash or a forgotten key loses nothing."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from platformdirs import user_data_path

from sandbox.errors import SceneError
from sandbox.files import file_name
from sandbox.session.file import SUFFIX, command_line, end_line, rewind_line, write_session
from sandbox.session.session import Session

KEPT = 20
_STAMP = "%Y%m%d-%H%M%S-%f"


def saved_sessions() -> list[Path]:
    """The newest first. Files that we did not name are not ours to list or delete."""
    found = (user_data_path("physics-sandbox") / "sessions").glob(f"*{SUFFIX}")
    return sorted((path for path in found if re.match(r"\d{8}-\d{6}-\d{6}-", path.name)), reverse=True)


def describe(path: Path) -> str:
    day, clock, _, scene = path.stem.split("-", 3)
    return f"{scene}, {day[:4]}-{day[4:6]}-{day[6:]} {clock[:2]}:{clock[2:4]}:{clock[4:]}"


class Journal:
    """Writes to the user's data folder, and to `also` if given. A file that fails is reported, and play goes on."""

    def __init__(self, session: Session, also: Path | None, report: Callable[[str], None]) -> None:
        self.session, self._report = session, report
        self.paths: list[Path] = []
        if also:
            write_session(also, session.setup, session.log, session.end)
            self.paths.append(also)
        folder = user_data_path("physics-sandbox") / "sessions"
        path = folder / f"{datetime.now():{_STAMP}}-{file_name(session.setup.file.name)}{SUFFIX}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            write_session(path, session.setup, session.log, session.end)
            self.paths.append(path)
        except (OSError, SceneError) as error:
            report(f"This session is not being saved automatically: {error}")
        for old in saved_sessions()[KEPT:]:
            with suppress(OSError):
                old.unlink()
        session.on_append = lambda entry: self._write(command_line(entry))
        session.on_rewind = lambda kept, played: self._write(rewind_line(kept, played))

    def mark_end(self) -> None:
        self._write(end_line(self.session.end))

    def close(self) -> None:
        self.mark_end()
        self.paths = []

    def _write(self, line: str) -> None:
        for path in list(self.paths):
            try:
                with path.open("a", encoding="utf-8") as stream:
                    stream.write(line)
            except OSError as error:
                self.paths.remove(path)
                self._report(f"Saving to '{path}' has stopped: {error.strerror}.")
