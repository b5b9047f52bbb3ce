"""A scene made ready to run: its World, Model and starting State, and the quantities that can be read from it."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np

from sandbox.errors import SceneError
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames
from sandbox.physics.observe import observe
from sandbox.physics.preparation import obey_joints
from sandbox.physics.program import Program
from sandbox.physics.state import blank_state
from sandbox.physics.workspace import new_workspace
from sandbox.scene.load import SceneFile
from sandbox.scene.parameters import Overrides, sliders
from sandbox.scene.parser import parse
from sandbox.solvers.contact_settings import starting_overlaps
from sandbox.world.assembler import Assembler
from sandbox.world.model import build_model, starting_state
from sandbox.world.quantities import Meaning, Vocabulary
from sandbox.world.world import build_world

KEPT_PROGRAMS = 64


@dataclass(frozen=True)
class Setup:
    """A scene file and what the user chose to override."""

    file: SceneFile
    parameters: Overrides = field(default_factory=dict)
    solvers: Sequence[str] = ()
    dt: float | None = None
    duration: float | None = None

    def with_parameters(self, values: Overrides) -> "Setup":
        return replace(self, parameters={**self.parameters, **values})


def seconds(name: str, value: object, allow_zero: bool = False) -> float:
    """A length of time given by a user."""
    if not isinstance(value, Real) or not (0 < float(value) < math.inf or (allow_zero and value == 0)):
        raise SceneError(
            f"{name} must be a number of seconds {'from 0 up' if allow_zero else 'above 0'}, not {value!r}"
        )
    return float(value)


class Build:
    def __init__(self, setup: Setup) -> None:
        self.world = world = build_world(setup.file, setup.parameters)
        self.sliders = sliders(setup.file)
        self.model = build_model(world)
        self._adopt(setup)
        self.start = starting_state(world, self.model)
        self.scratch, self.work = blank_state(self.model), new_workspace(self.model)
        self.vocabulary = Vocabulary(world, self.model.bodies)
        self._projected = self._obey_joints()
        series = [series.value for plot in world.plots for series in (plot.x, *plot.y)]
        keys = [formula for controller in world.controllers.values() for formula in controller.keys.values()]
        self.program([*(probe.value for probe in world.probes.values()), *series, *keys])  # finds their mistakes now
        self._notices: list[list[str]] = []  # found at first need, and shared with copies
        self._programs: dict[tuple[str, ...], Program] = {}

    @property
    def notices(self) -> list[str]:
        if not self._notices:
            self._notices.append(self._find_notices())
        return self._notices[0]

    def _find_notices(self) -> list[str]:
        world, notices = self.world, list(self._projected)
        sideways = world.settings.up == "z" and world.settings.dimensions == 3 and world.settings.gravity.any()
        if sideways and self.setup.file.document.world.gravity is None:
            notices.append('Gravity is along −y although up is "z"; give [world] gravity to change that.')
        if pairs := starting_overlaps(self.model, self.start):
            first, second = world.names_in(world.bodies[sorted(pairs[0])])
            others = f", as do {len(pairs) - 1} other pairs" * (len(pairs) > 1)
            notices.append(f"{first} and {second} overlap at the start{others}; they will part without gaining speed.")
        return notices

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

    def program(self, quantities: Iterable[str | Meaning]) -> Program:
        assembler = Assembler(self.vocabulary)
        return assembler.program(
            assembler.register(parse(quantity) if isinstance(quantity, str) else quantity) for quantity in quantities
        )

    def observe(self, program: Program, frames: Frames) -> Floats:
        """A row for each frame and a column for each of the program's quantities."""
        values = np.empty((len(frames), len(program.outputs)))
        observe(self.model, self.scratch, self.work, program, frames, values)
        return values

    def read(self, frames: Frames, *quantities: str) -> Floats:
        """The quantities in the first frame."""
        return self.observe(self.kept_program(*quantities), frames)[0]

    def kept_program(self, *quantities: str) -> Program:
        """For instruments that ask again and again."""
        if quantities not in self._programs:
            if len(self._programs) > KEPT_PROGRAMS:
                self._programs.clear()
            self._programs[quantities] = self.program(quantities)
        return self._programs[quantities]

    def starts_like(self, other: "Build") -> bool:
        """Whether a run of `other` can go on under this build without starting again."""

        def pose(build: Build) -> list[object]:
            world, bodies = build.world, build.world.bodies
            joints = world.joint_points.body, world.joint_points.at, world.joints.direction
            motion = (
                bodies.position,
                bodies.turn,
                bodies.velocity,
                bodies.spin,
                bodies.fixed,
                build.model.bodies.rotor,
            )
            return [build.dt, *motion, *joints]

        same = self.world.names == other.world.names and self.world.settings.methods == other.world.settings.methods
        return same and all(map(np.array_equal, pose(self), pose(other)))  # type: ignore[arg-type]

    def _obey_joints(self) -> list[str]:
        given = self.start.motion.copy()
        if not len(self.model.rows) or not given.any():
            return []
        obey_joints(self.model, self.start, self.work)
        changed = np.abs(self.start.motion - given).max(axis=1) > 1e-6 * np.abs(given).max()
        rotor = self.model.bodies.rotor
        bodies = np.flatnonzero(changed[: len(rotor)] | ((rotor >= 0) & changed[len(rotor) + rotor]))
        if not len(bodies):
            return []
        names = ", ".join(self.world.names_in(self.world.bodies[bodies[:5]])) + " and others" * (len(bodies) > 5)
        return [f"The starting velocities broke a joint, so those of {names} were projected onto it."]
