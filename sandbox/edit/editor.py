"""The document behind a session: edits with undo, saving, and following its file on disk."""

import os
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sandbox.document.load import parse_scene, read_scene, read_source
from sandbox.edit.draft import Draft
from sandbox.edit.saving import text_with_values
from sandbox.errors import SceneError
from sandbox.files import check_writable, write_text
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import Overrides
from sandbox.scene.parser import normalise
from sandbox.scene.source import Location, Mistake, Source
from sandbox.session.archive import Unsaved, set_aside
from sandbox.session.commands import SetParameters
from sandbox.session.edits import latest_text, rewrite
from sandbox.session.session import Session
from sandbox.world.world import World

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Version:
    text: str
    parameters: Overrides


class Editor:
    """Going back in time undoes no edit: `reassert` brings the document back before the scene goes on."""

    def __init__(self, session: Session, path: Path | None = None) -> None:
        self.session, self.path = session, path
        self.problem = ""  # why the file on disk cannot be loaded
        self.has_displaced = False  # whether a reload or another take has ever replaced unsaved edits
        self.past: list[Version] = []
        self.undone: list[Version] = []
        self._text: str | None = None  # until the first edit it is the session's own
        self._saved: str | None = None
        self._on_disk = session.setup.file
        self._gesture: Hashable = None
        self._stamps: list[tuple[int, int] | None] = [None, None]  # of the file as last read, and as last seen

    @property
    def version(self) -> Version:
        setup = self.session.loop.build.setup
        return Version(setup.file.source.text if self._text is None else self._text, dict(setup.parameters))

    @property
    def unsaved(self) -> bool:
        """Sliders do not count: they are for playing, and the session has them."""
        return self._text != self._saved

    @property
    def is_ahead(self) -> bool:
        """Whether the session shows a time before the last edit."""
        return self._text is not None and self._text != self.session.loop.build.setup.file.source.text

    def unsaved_edits(self) -> Unsaved | None:
        if not self.unsaved:
            return None
        return Unsaved(text=self.version.text, file=self.path, file_text=self._on_disk.source.text)

    def recover(self, unsaved: Unsaved) -> None:
        """Takes up where another window left off. The file is not reloaded over the edits for what changed since."""
        self.path, self._text, self._saved = unsaved.file, unsaved.text, unsaved.file_text
        self._on_disk = parse_scene(Source(self._on_disk.source.label, unsaved.file_text), self._on_disk.name)
        self._stamps = [self._stamp()] * 2

    def choose_take(self, index: int) -> None:
        """The document becomes that take's, as an edit that can be undone."""
        before = self.version
        self.session.choose_take(index)
        if self._text is not None and (text := latest_text(self.session.setup, self.session.log)) != before.text:
            self.has_displaced |= self.unsaved
            self.past.append(before)
            self._text, self._gesture, self.undone = text, None, []

    def change(
        self, edit: Callable[[Draft, World], Outcome], in_place: bool = True, gesture: Hashable = None
    ) -> Outcome:
        """Changes of one `gesture` are undone together. One that raises SceneError changes nothing."""
        self.reassert()
        draft, before = Draft(self.version.text), self.version
        outcome = edit(draft, self.session.loop.build.world)
        self._commit_edit(Version(draft.text, before.parameters), in_place, gesture)
        return outcome

    def set_key(self, place: Location, key: str, value: object, gesture: Hashable = None) -> None:
        self.reassert()
        draft, overrides = Draft(self.version.text), self.version.parameters
        draft.set(place, key, value)
        if place[:1] == ("params",) and key == "value":  # what is typed takes the place of the slider's value
            overrides = {name: value for name, value in overrides.items() if normalise(name) != place[1]}
        self._commit_edit(Version(draft.text, overrides), False, gesture)

    def set_parameters(self, values: Overrides, gesture: Hashable = None) -> None:
        self.reassert()
        self._commit_edit(Version(self.version.text, {**self.version.parameters, **values}), False, gesture)

    def end_gesture(self) -> None:
        self._gesture = None

    def undo(self) -> None:
        self._step(self.past, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.past)

    def reassert(self) -> None:
        if self.is_ahead:
            self._show(self.version, in_place=False)

    def has_unseen_edit(self) -> bool:
        """Whether the file holds something other than what was last loaded or saved, whatever its date says."""
        if not self.path or not self.path.is_file():
            return False
        try:
            return read_source(self.path)[0].text != self._on_disk.source.text
        except SceneError:
            return True

    def save(self, path: Path, view: Mapping[str, object] | None = None) -> Path | None:
        """Writes the document, with its parameters at their present values, and with these keys of `[view]`.

        An unseen edit that it would replace is kept under another name, which is returned.
        """
        version, label = self.version, self._on_disk.source.label
        draft = Draft(version.text)
        for key, value in (view or {}).items():
            draft.set(("view",), key, value)
        file = parse_scene(Source(label, draft.text if view else version.text), "")
        known = _definitions(file)
        text = text_with_values(file, {n: v for n, v in version.parameters.items() if normalise(n) in known})
        check_writable(path)
        is_own = self.path is not None and os.path.realpath(path) == os.path.realpath(self.path)
        kept = set_aside(path) if is_own and self.has_unseen_edit() else None
        write_text(path, text)
        self.path, self.problem, self._on_disk = path, "", parse_scene(Source(label, text), path.stem)
        self._saved, self._stamps = self._text, [None, None]
        return kept

    def file_has_changed(self) -> bool:
        """True once it has held still between two calls, as a file that is being written may be empty or cut off."""
        read, seen = self._stamps
        self._stamps[1] = now = self._stamp()
        return now is not None and now == seen != read

    def reload(self) -> bool:
        """An edit like any other, so Undo brings back what it replaces. Returns whether anything changed."""
        self._stamps[0], self.problem = self._stamps[1], ""
        if not self.has_unseen_edit():
            return False
        displaces = self.unsaved
        try:
            file = read_scene(self.path or "")
            old, new = _definitions(self._on_disk), _definitions(file)
            kept = {n: v for n, v in self.version.parameters.items() if old.get(normalise(n)) == new.get(normalise(n))}
            self._commit(Version(file.source.text, kept), False, None)
        except SceneError as error:
            self.problem = str(error)
            return False
        self._on_disk, self._saved, self.has_displaced = file, self._text, self.has_displaced or displaces
        return True

    def _stamp(self) -> tuple[int, int] | None:
        try:
            found = os.stat(self.path or "")  # noqa: PTH116, as an empty Path is the current folder
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size

    def _commit_edit(self, version: Version, in_place: bool, gesture: Hashable) -> None:
        """One made in the window, whose user sees things and no file."""
        try:
            self._commit(version, in_place, gesture)
        except Mistake as mistake:
            raise SceneError(_about_the_thing(mistake, version.text, self.session.loop.build.world)) from None

    def _commit(self, version: Version, in_place: bool, gesture: Hashable) -> None:
        if version != (before := self.version):
            self._show(version, in_place)
            if gesture is None or gesture != self._gesture:
                self.past.append(before)
            self._gesture, self.undone = gesture, []

    def _step(self, source: list[Version], target: list[Version]) -> None:
        if source:
            before = self.version
            self._show(source[-1], in_place=True)
            source.pop()
            target.append(before)
            self._gesture = None

    def _show(self, version: Version, in_place: bool) -> None:
        before = self.version.text
        command = rewrite(self.session.loop.build.setup, version.text, version.parameters, in_place)
        only_sets = not (command.text or command.end > command.start or command.forget)
        self.session.submit(SetParameters(command.values) if only_sets else command)
        if version.text != before:
            self._text, self._saved = version.text, before if self._saved is None else self._saved


def _definitions(file: SceneFile) -> dict[str, object]:
    return {normalise(name): parameter.value for name, parameter in file.document.params.items()}


def _about_the_thing(mistake: Mistake, text: str, world: World) -> str:
    place, words = mistake.location, [part for part in mistake.location if isinstance(part, str)]
    if place[1:] and isinstance(place[1], int):
        known = (
            names[0] for block in world.blocks if block.location == place[:2] and (names := world.names_from(block))
        )
        written = Draft(text).read(place[:2]).get("name")
        words[0] = str(next(known, words[0]) if "name" in words or not written else written)
    subject = ", ".join(
        [*words[:1], *(key.replace("_", " ") for key in words[1:2])] if words[:1] != ["params"] else words[1:]
    )
    return f"{subject}: {mistake.problem}" if subject else mistake.problem
