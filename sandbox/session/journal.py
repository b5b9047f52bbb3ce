"""Saves a session as it is played, so that a crash or a forgotten key loses nothing."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from sandbox.errors import SceneError
from sandbox.files import write_text
from sandbox.language import tr
from sandbox.session import archive
from sandbox.session.archive import Unsaved
from sandbox.session.commands import Check, Look, Pause, Rewrite, Show, Stamped
from sandbox.session.file import command_line, end_line, is_session, rewind_line, saved_line, take_line, write_takes
from sandbox.session.session import Session

GLANCE_SECONDS = 30.0  # on the clock: a scene that was only watched, and for less than this, leaves no file


class Journal:
    """Writes to the user's data folder, and to `also` if given. A file that fails is reported, and play goes on."""

    def __init__(self, session: Session, also: Path | None, report: Callable[[str], None]) -> None:
        self.session, self._report = session, report
        self.paths: list[Path] = []
        self.own: Path | None = None  # in the data folder, once this is more than a glance
        self._claims = ExitStack()
        self._opened_end, self._glance = session.end, GLANCE_SECONDS * session.loop.build.world.settings.speed
        self._unsaved: Unsaved | None = None
        self._edited = False  # since the scene was last saved
        if also:
            self._start_named(also)
            self._start_own()
        if is_session(source := Path(session.setup.file.source.label)):
            self._claim(source)
        session.keeps_takes, session.on_append = True, self._append
        session.on_rewind = lambda kept, played: self._write(rewind_line(kept, played), marks_end=True)
        session.on_take = lambda index, end: self._write(take_line(index, end), marks_end=True)

    def mark_end(self) -> None:
        self._write(end_line(self.session.end))

    def keep_unsaved(self, unsaved: Unsaved | None) -> bool:
        """Leaves the scene where the next start finds it; None takes it away. Returns whether that is so now."""
        if unsaved == self._unsaved:
            return True
        self._unsaved, path = unsaved, archive.unsaved_path(self._start_own())
        try:
            if unsaved:
                write_text(path, unsaved.model_dump_json())
            else:
                path.unlink(missing_ok=True)
        except (OSError, SceneError) as error:
            self._report(tr("Your edits could not be recovered after a crash, so save them: {error}", error=error))
            return False
        return True

    def mark_saved(self) -> None:
        """The scene's file has every edit so far, so this session may be pruned some day."""
        if self._edited:
            self._edited = False
            self._write(saved_line(self.session.end))

    def close(self) -> None:
        self.mark_end()
        self.paths, self.session.on_append = [], lambda _: None
        self._claims.close()

    def _claim(self, path: Path) -> bool:
        """Returns False if another window has it. Without a data folder there is no telling."""
        with suppress(OSError):
            if not (lock := archive.claim(path)):
                return False
            self._claims.callback(lock.release)
        return True

    def _start_named(self, path: Path) -> None:
        if not self._claim(path):
            raise SceneError(tr("'{path}' is open in another window; choose another name", path=path))
        if path.is_file() and path.stat().st_size:
            self._report(
                tr(
                    "There was a '{path}' already. It is kept as '{name}'.",
                    path=path,
                    name=archive.set_aside(path).name,
                )
            )
        self._start(path)

    def _start_own(self) -> Path:
        if self.own is None:
            self.own = archive.new_session_path(self.session.setup.file.name)
            try:
                self.own.parent.mkdir(parents=True, exist_ok=True)
                self._claim(self.own)
                self._start(self.own)
            except (OSError, SceneError) as error:
                self._report(tr("This session is not being saved automatically: {error}", error=error))
            archive.prune()
        return self.own

    def _start(self, path: Path) -> None:
        session = self.session
        write_takes(path, session.setup, session.takes.listed(session.log, session.end), session.takes.current)
        self.paths.append(path)

    def _append(self, entry: Stamped) -> None:
        self._edited |= isinstance(entry.command, Rewrite)
        self._write(command_line(entry))
        played, command = entry.time - self._opened_end, entry.command
        at_the_start = not self.session.loop.steps_to(self._opened_end)  # a replay ends by logging where it looks
        passive = isinstance(command, Check | Pause | Show) or (isinstance(command, Look) and at_the_start)
        if played >= self._glance or not passive:
            self._start_own()

    def _write(self, line: str, marks_end: bool = False) -> None:
        """`marks_end` is for a line that leaves the current take, whose length must be known first."""
        for path in list(self.paths):
            try:
                with path.open("a", encoding="utf-8") as stream:
                    stream.write(end_line(self.session.end) * marks_end + line)
            except OSError as error:
                self.paths.remove(path)
                self._report(tr("Saving to '{path}' has stopped: {strerror}.", path=path, strerror=error.strerror))
