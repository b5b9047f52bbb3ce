"""A scene made ready to run: its World, Model and starting State, and the quantities that can be read from it."""

import gc
import math
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Any, ClassVar
from weakref import finalize

import numpy as np

from sandbox.errors import SceneError
from sandbox.formula.graph import Node
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import direct
from sandbox.physics.frames import Frames
from sandbox.physics.model import Program
from sandbox.physics.observe import observe
from sandbox.physics.precompile import start_precompiling
from sandbox.physics.state import FIRINGS, State, blank_state, offsets_of
from sandbox.physics.workspace import Workspace, new_workspace
from sandbox.scene.expression import Name
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import Overrides, hidden_parameters, sliders
from sandbox.scene.parser import parse
from sandbox.scene.unit_labels import unit_notices
from sandbox.world.components import Formula, Points
from sandbox.world.fired import situation_of
from sandbox.world.model import Compiled
from sandbox.world.overlaps import overlap_notices, refuse_crowding
from sandbox.world.pose import Ends, ends_of
from sandbox.world.situation import AS_WRITTEN, Situation
from sandbox.world.start import make_consistent, starting_state
from sandbox.world.world import World

MOST_UNCOLLECTED = 250_000  # entities, or about 100 MB
KEPT_PROGRAMS, KEPT_READERS, KEPT_VARIANTS = 64, 4096, 64
Quantity = str | Formula | Node


@dataclass(frozen=True)
class Setup:
    """A scene file and what the user chose to override."""

    file: SceneFile
    parameters: Overrides = field(default_factory=dict)
    solvers: Sequence[str] = ()
    dt: float | None = None
    duration: float | None = None
    events: tuple[Any, ...] = ()  # tables beside the file's own, which a run's options ask for

    def with_parameters(self, values: Overrides) -> "Setup":
        return replace(self, parameters={**self.parameters, **values})


def seconds(name: str, value: object, allow_zero: bool = False) -> float:
    """A length of time given by a user."""
    if type(value) is float and 0 < value < math.inf:
        return value
    if not isinstance(value, Real) or not (0 < float(value) < math.inf or (allow_zero and value == 0)):
        raise SceneError(
            tr(
                "{name} must be a number of seconds {bound}, not {given!r}",
                name=name,
                bound="from 0 up" if allow_zero else "above 0",
                given=value,
            )
        )
    return float(value)


class Build:
    _uncollected: ClassVar[int] = 0  # entities built since garbage was last collected

    def __init__(self, setup: Setup, situation: Situation = AS_WRITTEN) -> None:
        # A World and its elements refer to each other, and Python's collector takes no account of their arrays.
        if Build._uncollected > MOST_UNCOLLECTED:
            Build._uncollected = 0
            gc.collect()
        self.world = world = World(setup.file.with_tables("event", setup.events), setup.parameters, situation)
        Build._uncollected += len(world.names)
        self.hidden, self.compiled = hidden_parameters(setup.file), Compiled(world)
        self.sliders = [slider for slider in sliders(setup.file) if slider.name not in self.hidden]
        self.model = self.compiled.model
        refuse_crowding(world, self.model)
        self._adopt(setup)
        start_precompiling(self.model)
        self.start = starting_state(world, self.model)
        is_as_given = situation.poses or not len(self.model.rows)
        self._projected = [] if is_as_given else make_consistent(world, self.model, self.start, self.work)
        for name in world.probes:  # finds their mistakes now
            world.vocabulary.formula(Formula(Name((name,)), world.probes[name].value.location))
        for series in (series for plot in world.plots for series in (plot.x, *plot.y)):
            world.vocabulary.formula(series.value)
        self._notices: list[list[str]] = []  # found at first need, and shared with copies
        self._programs: dict[tuple[Quantity, ...], Program] = {}
        self._readers: dict[str, Callable[[Frames], float]] = {}
        self._variants: dict[tuple[Situation, float], Build] = {}
        self._sources: dict[int, tuple[Quantity, ...]] = {}  # of the programs that are alive, by their ids
        self.program(part for actions in world.events for _, impulse in actions.kicks for part in impulse)

    @cached_property
    def work(self) -> Workspace:
        """For reading quantities."""
        return new_workspace(self.model)

    @cached_property
    def scratch(self) -> State:
        return blank_state(self.model)

    def under(self, values: Floats) -> "Build":
        """The scene as its events have left it in that state."""
        situation = situation_of(self.world, self.model, values) if self.world.can_change else self.world.situation
        if situation == self.world.situation:
            return self
        if (key := (situation, self.model.duration)) not in self._variants:
            if len(self._variants) >= KEPT_VARIANTS:
                del self._variants[next(iter(self._variants))]
            variant = Build(self.setup, situation)
            if len(variant.start.values) != len(self.start.values):
                raise SceneError(tr("an event cannot set a parameter that changes how many things the scene has"))
            variant._variants, self._variants[key] = self._variants, variant
        return self._variants[key]

    @property
    def notices(self) -> list[str]:
        if not self._notices:
            self._notices.append(self._find_notices())
        return self._notices[0]

    def _find_notices(self) -> list[str]:
        world, notices = self.world, list(self._projected)
        sideways = world.settings.up == "z" and world.settings.dimensions == 3 and world.settings.gravity.any()
        if sideways and self.setup.file.document.world.gravity is None:
            notices.append(tr('Gravity is along −y although up is "z"; give [world] gravity to change that.'))
        return [*notices, *unit_notices(self.setup.file), *overlap_notices(world, self.model, self.start)]

    def with_choices(self, setup: Setup) -> "Build":
        """The same scene and parameters under other solvers, step or duration, without building it again."""
        other = copy(self)
        other._adopt(setup)
        return other

    def _adopt(self, setup: Setup) -> None:
        settings = self.world.settings
        self.setup = setup
        self.dt = settings.dt if setup.dt is None else seconds("dt", setup.dt)
        self.duration = settings.duration if setup.duration is None else seconds("duration", setup.duration, True)
        # A shorter run keeps the scene's error budget, so that it is the start of the full one, bit for bit.
        if (longest := max(self.duration, settings.duration)) != self.model.duration:
            self.model = replace(self.model, duration=longest)

    def formula(self, quantity: Quantity) -> Node:
        if isinstance(quantity, Node):
            return quantity
        return self.world.vocabulary.formula(Formula(parse(quantity), ()) if isinstance(quantity, str) else quantity)

    def program(self, quantities: Iterable[Quantity]) -> Program:
        quantities = tuple(quantities)
        program = self.compiled.program((1, [self.formula(quantity)]) for quantity in quantities)
        if self.world.can_change:
            self._sources[id(program)] = quantities
            finalize(program, self._sources.pop, id(program))
        return program

    def observe(self, program: Program, frames: Frames) -> Floats:
        """A row for each frame and a column for each of the program's quantities."""
        if id(program) not in self._sources or not len(frames):
            return self._observe(program, frames)
        firings = frames.states[:, offsets_of(self.model).events + FIRINGS :: 3]
        starts, parts = [0, *np.flatnonzero(np.diff(firings, axis=0).any(axis=1)) + 1, len(frames)], []
        for first, last in pairwise(starts):
            build = self.under(frames.states[first])
            own = program if build.world is self.world else build.kept_program(*self._sources[id(program)])
            parts.append(build._observe(own, frames[first:last]))
        return np.vstack(parts)

    def _observe(self, program: Program, frames: Frames) -> Floats:
        assert frames.states.shape[1] == len(self.start.values), "these are the frames of another scene"
        values = np.empty((len(frames), program.width))
        observe(self.model, self.scratch, self.work, program, frames, np.empty(program.derived_size), values)
        return values

    def ends(self, points: Points) -> Ends:
        return ends_of(self.world, self.model, points)

    def read(self, frames: Frames, *quantities: str) -> Floats:
        """The quantities in the first frame."""
        return self.observe(self.kept_program(*quantities), frames)[0]

    def reader(self, quantity: str) -> Callable[[Frames], float]:
        """Gives the quantity in a single frame, quickly enough to be asked at every step."""
        try:
            return self._readers[quantity]
        except KeyError:
            if len(self._readers) > KEPT_READERS:
                self._readers.clear()
        return self._readers.setdefault(quantity, self._new_reader(self.program([quantity])))

    def _new_reader(self, program: Program) -> Callable[[Frames], float]:
        if self.world.can_change:
            return lambda frame: self.observe(program, frame).item()
        if len(program.copied):
            place = int(program.copied[0, 0])
            return lambda frame: frame.states.item(place)
        model, scratch, work = self.model, self.scratch, self.work
        derived, out = np.empty(program.derived_size), np.empty((1, 1))
        run = direct(observe)

        def read(frame: Frames) -> float:
            run(model, scratch, work, program, frame, derived, out)
            return out.item()

        return read

    def kept_program(self, *quantities: Quantity) -> Program:
        """For instruments that ask again and again."""
        if quantities not in self._programs:
            if len(self._programs) > KEPT_PROGRAMS:
                self._programs.clear()
            self._programs[quantities] = self.program(quantities)
        return self._programs[quantities]

    @property
    def cuts_fixed_steps(self) -> bool:
        """Whether a named method has anything to locate. It meets the jumps of typed laws as they come."""
        model = self.model
        has_stops = len(model.stops.kind) > model.switches or model.stops.is_essential.any()
        return model.one_sided and bool(len(model.shapes.body) or model.events.width or has_stops)

    def starts_like(self, other: "Build") -> bool:
        """Whether a run of `other` can go on under this build without starting again."""

        def pose(build: Build) -> list[object]:
            world, bodies = build.world, build.world.bodies
            joints = world.joint_points.body, world.joint_points.at, world.joints.direction
            motion = (
                bodies.position,
                bodies.orientation,
                bodies.velocity,
                bodies.spin,
                bodies.fixed,
                build.model.bodies.rotor,
                [len(build.start.values), build.model.one_sided, build.cuts_fixed_steps],
            )
            return [build.dt, *motion, *joints, *world.guides]

        same = self.world.names == other.world.names and self.world.settings.methods == other.world.settings.methods
        return same and all(map(np.array_equal, pose(self), pose(other)))  # type: ignore[arg-type]
