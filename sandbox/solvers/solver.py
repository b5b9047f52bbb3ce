"""What every solver is to the loop: something that turns times into states, and takes a hand and edits."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import direct
from sandbox.physics.energy import typical_energy
from sandbox.physics.frames import Frames
from sandbox.physics.hand import set_hand
from sandbox.physics.model import Model
from sandbox.physics.preparation import energies, obey_joints
from sandbox.physics.state import INPUT, STARTING_ENERGY, TIME, State, copy_state
from sandbox.physics.steppers.driver import Watchdog
from sandbox.physics.workspace import new_workspace
from sandbox.solvers.firing import Firing, stopped_by
from sandbox.world.build import Build


@dataclass(frozen=True, eq=False)
class Failure:
    time: float
    outcome: int  # see physics/steppers/step.py
    faulty: Floats  # the state at which a typed law last gave no number; it starts with NaN if none did
    multipliers: Floats  # of the rows, as last found


class Solver(ABC):
    def __init__(self, name: str, dt: float, build: Build, start: State) -> None:
        """`start` may be at any time; steps are counted from there."""
        self.name, self.dt, self.origin = name, dt, float(start.ledger[TIME])
        self.failure: Failure | None = None
        self.build, self.model = build, (model := build.under(start.values).model)
        self.firings: list[Firing] | None = None  # a list, for whoever wants them
        self.state = copy_state(model, start)
        self.work = new_workspace(model)
        kinetic, potential = direct(energies)(model, start, self.work)
        if not self.origin:
            self.state.ledger[STARTING_ENERGY] = kinetic + potential - start.ledger[INPUT]
        self.watchdog = _watchdog(model, start, kinetic, potential)

    @property
    @abstractmethod
    def description(self) -> str: ...

    @abstractmethod
    def advance(self, times: Floats) -> Frames:
        """The states at rising times, none before the last one asked for. Fewer, if the solver fails."""

    def reach(self, time: float) -> Frames | None:
        """As `advance` to one time, or None if it fails. The frame is on loan: the next success may overwrite it."""
        return self.advance(np.array([time])) or None

    def hold(self, body: int, grip: Floats, target: Floats, frequency: float) -> None:
        set_hand(self.model, self.state, body, grip, target, frequency)

    def order(self, row: int, values: Sequence[float]) -> None:
        self.state.orders[row] = values

    def edit(self, build: Build) -> None:
        """Goes on under a model with the same bodies. The energy that the change makes counts as input."""
        before = sum(energies(self.model, self.state, self.work))
        self.build = build
        model = self.follow_events()
        if len(model.rows.driven):
            obey_joints(model, self.state, self.work, True)
        self.state.ledger[INPUT] += sum(energies(model, self.state, self.work)) - before

    def follow_events(self) -> Model:
        """Takes up the model of the scene as the state's events have left it."""
        self.model = self.build.under(self.state.values).model
        self.work = new_workspace(self.model)
        return self.model

    @property
    def stopped_by(self) -> int | None:
        """The event that has ended the run. The state then stays as it is, its time too."""
        return stopped_by(self.build, self.state) if self.model.events.width else None

    @property
    def is_approximate(self) -> bool:
        """Whether it has left its own method for the quick one that heaps need."""
        return False

    @property
    def skips_cutoffs(self) -> bool:
        """Whether it steps across the jumps at a pair law's cutoff, where it would usually close in on them."""
        return False

    def fail(self, time: float, outcome: int) -> None:
        self.failure = Failure(time, outcome, self.work.faulty.copy(), self.work.multiplier.copy())


def _watchdog(model: Model, state: State, kinetic: float, potential: float) -> Watchdog:
    bodies = model.bodies
    masses = bodies.mass * (bodies.inverse_mass[: len(bodies), 0] > 0)
    stored, mass = abs(potential + masses @ state.position @ model.gravity[0]), masses.sum()
    energy = kinetic + stored + typical_energy(model) or 1.0
    inertia = 3 * (mass + bodies.inertia.sum()) or 1.0
    return Watchdog(energy, float(np.sqrt(1e4 * energy / inertia)))
