"""The last resort: what the window does about an error that nothing foresaw."""

import time
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING

from sandbox.errors import RunError
from sandbox.language import tr
from sandbox.session.archive import data_folder

if TYPE_CHECKING:
    from sandbox.app.window import Window

REPEAT_SECONDS = 1.0  # an error that follows another this soon was not cured by what was done about that one
TRIES = 2  # with the scene kept open; then one more in the gallery


class Rescue:
    def __init__(self, window: "Window") -> None:
        self._window, self._failures, self._last = window, 0, 0.0

    def frame(self) -> None:
        """Raises RunError if the window cannot go on."""
        try:
            self._window.frame()
        except Exception as error:
            self._failures = 1 + self._failures * (time.monotonic() - self._last < REPEAT_SECONDS)
            description = _describe(error)
            if self._failures > TRIES + 1:
                raise RunError(tr("the window had to close. {description}", description=description)) from None
            with suppress(Exception):  # the next frame then fails too, and stronger measures follow
                self._window.start_afresh(close_scene=self._failures > TRIES)
            self._window.messages.say(description, persistent=True)
            self._last = time.monotonic()


def _describe(error: Exception) -> str:
    cause = "".join(traceback.format_exception_only(error)).strip()
    description, report = (
        tr("Something went wrong: {cause}\nYour work is kept.", cause=cause[:200]),
        data_folder() / "last-error.txt",
    )
    with suppress(OSError):
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
        description += tr(" The details, for a bug report, are in {report}", report=report)
    return description
