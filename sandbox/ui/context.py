"""What the panels and tools of one open scene share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Protocol

from sandbox.edit.draft import Draft
from sandbox.edit.editor import Editor
from sandbox.edit.moving import Motion, linkage, move
from sandbox.edit.references import block_of
from sandbox.physics.bundle import Floats
from sandbox.scene.expression import Name
from sandbox.scene.parameters import declared
from sandbox.scene.units import Unit
from sandbox.session.commands import Command, MoveHand, Physical, Release, SingleStep
from sandbox.session.loop import Loop
from sandbox.ui.screen import Screen
from sandbox.ui.widgets import Fields
from sandbox.view.workplane import WorkPlane
from sandbox.world.drawing import Spot
from sandbox.world.pose import Pose
from sandbox.world.world import World


@dataclass(frozen=True)
class Handle:
    """A knob over the scene that the mouse can drag."""

    point: Floats
    move: Callable[[Spot, bool], None]  # to there; and whether it has been let go
    snaps: bool = True


class Later(Protocol):
    """Does something between frames, and says what goes wrong. See `app.driver.Driver.later`."""

    def __call__(self, action: Callable[[], object], kind: Hashable = None, urgent: bool = True) -> None: ...


@dataclass
class ToolContext:
    screen: Screen
    editor: Editor
    later: Later
    say: Callable[[object], None]
    plane: WorkPlane = field(default_factory=WorkPlane)
    fields: Fields = field(default_factory=Fields)
    handles: list[Handle] = field(default_factory=list)  # those of the last frame
    _group: list[str] = field(default_factory=list)

    @property
    def selection(self) -> list[str]:
        """The screen's own selection comes last. Choosing another there ends the group."""
        if self._group[-1:] != [self.screen.selected]:
            self._group = list(filter(None, [self.screen.selected]))
        return [name for name in self._group if self.world.ids.get(name)]

    def select(self, names: list[str]) -> None:
        self._group = list(dict.fromkeys(names))
        self.screen.selected = self._group[-1] if names else None

    @property
    def loop(self) -> Loop:
        return self.screen.loop

    @property
    def world(self) -> World:
        return self.loop.build.world

    def point(self, place: Floats, through: Floats | None = None) -> Floats:
        return self.plane.point(self.screen.picture, self.screen.camera, place, through)

    def spots(self, place: Floats) -> list[Spot]:
        return self.plane.spots(self.screen.picture, self.screen.camera, place)

    def pose_in(self, world: World) -> Pose | None:
        """Where that scene's bodies are seen, if it is the one that is shown."""
        return self.screen.picture.pose(self.loop.leader) if world is self.screen.picture.build.world else None

    def move(self, names: list[str], motion: Motion, done: bool) -> None:
        """Shows the move until it is `done`, and then makes it."""
        names = [name for name in names if name in self.world.ids]
        self.screen.picture.preview = None if done or not names else (linkage(self.world, *names), motion)
        if done and (motion.shift.any() or motion.rotation.any()):
            self.edit(lambda draft, world: move(draft, world, names, motion))

    def submit(self, command: Command) -> None:
        session = self.screen.session
        if isinstance(command, MoveHand | Release):  # by then a restart may have let go
            self.later(lambda: session.submit(command) if self.loop.hand else None, type(command).__name__, False)
        elif isinstance(command, Physical | SingleStep):
            self.later(lambda: session.submit(command))
        else:
            session.submit(command)

    def scrub(self, played: float) -> None:
        self.later(lambda: self.screen.session.scrub(played), "scrub")

    def edit(self, change: Callable[[Draft, World], str | None], in_place: bool = True) -> None:
        """A change that returns a name selects it."""

        def perform() -> None:
            self.screen.selected = self.editor.change(change, in_place) or self.screen.selected

        self.later(perform)

    def set_number(self, name: str, key: str, value: float, gesture: Hashable) -> None:
        """An entity's key; or where that is just a parameter, the parameter."""
        if name not in self.world.ids:  # undone in mid-drag
            return
        block = block_of(self.world, name)
        if isinstance(given := block.given(key), Name) and given.text in declared(self.world.file):
            value = self.world.parameters.units.get(given.text, Unit()).from_si(value)
            self.later(lambda: self.editor.set_parameters({given.text: value}, gesture))
        else:
            self.later(lambda: self.editor.set_key(block.location, key, value, gesture))
