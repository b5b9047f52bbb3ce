"""What the panels and tools of one open scene share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from sandbox.edit.draft import Draft
from sandbox.edit.editor import Editor
from sandbox.edit.making import Spot
from sandbox.physics.bundle import Floats
from sandbox.scene.expression import Name
from sandbox.scene.parameters import declared
from sandbox.scene.units import Unit
from sandbox.session.commands import Command
from sandbox.session.loop import Loop
from sandbox.ui.screen import Screen
from sandbox.ui.widgets import Fields
from sandbox.view.workplane import WorkPlane
from sandbox.world.world import World


@dataclass(frozen=True)
class Handle:
    """A knob over the scene that the mouse can drag."""

    point: Floats
    move: Callable[[Spot, bool], None]  # to there; and whether it has been let go
    snaps: bool = True


@dataclass
class Lab:
    screen: Screen
    editor: Editor
    later: Callable[[Callable[[], object]], None]  # does it between frames, and says what goes wrong
    say: Callable[[object], None]
    plane: WorkPlane = field(default_factory=WorkPlane)
    fields: Fields = field(default_factory=Fields)
    handles: list[Handle] = field(default_factory=list)  # those of the last frame

    @property
    def loop(self) -> Loop:
        return self.screen.loop

    @property
    def world(self) -> World:
        return self.loop.build.world

    def submit(self, command: Command) -> None:
        self.later(lambda: self.screen.session.submit(command))

    def edit(self, change: Callable[[Draft, World], str | None], in_place: bool = True) -> None:
        """A change that returns a name selects it."""

        def perform() -> None:
            self.screen.selected = self.editor.change(change, in_place) or self.screen.selected

        self.later(perform)

    def set_number(self, name: str, key: str, value: float, gesture: Hashable) -> None:
        """An entity's key; or where that is just a parameter, the parameter."""
        block = self.world.origin(self.world.ids[name])[0]
        if isinstance(given := block.given(key), Name) and given.text in declared(self.world.file):
            value = self.world.parameters.units.get(given.text, Unit()).from_si(value)
            self.later(lambda: self.editor.set_parameters({given.text: value}, gesture))
        else:
            self.later(lambda: self.editor.set_key(block.location, key, value, gesture))
