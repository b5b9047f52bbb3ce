"""What every solver is to the loop: something that turns times into states, and takes a hand and edits."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.forces.hand import set_hand
from sandbox.physics.frames import Frames
from sandbox.physics.helper import start_helper
from sandbox.physics.model import Model
from sandbox.physics.preparation import energies
from sandbox.physics.state import INPUT, STARTING_ENERGY, TIME, State, copy_state
from sandbox.physics.steppers.driver import Watchdog
from sandbox.physics.workspace import NO_FAULT, new_workspace


@dataclass(frozen=True)
class Failure:
    time: float
    outcome: int  # see physics/steppers/step.py
    drive: int = NO_FAULT  # whose expression gave no number, if that was the cause
    link: int = NO_FAULT


class Solver(ABC):
    def __init__(self, name: str, dt: float, model: Model, start: State) -> None:
        """`start` may be at any time; steps are counted from there."""
        self.name, self.dt, self.origin = name, dt, float(start.ledger[TIME])
        start_helper(model.one_sided)
        self.failure: Failure | None = None
        self.model = model
        self.state = copy_state(model, start)
        kinetic, potential = energies(model, start)
        if not self.origin:
            self.state.ledger[STARTING_ENERGY] = kinetic + potential
        self.work = new_workspace(model)
        self.watchdog = _watchdog(model, start, kinetic, potential)

    @property
    @abstractmethod
    def description(self) -> str: ...

    @abstractmethod
    def advance(self, times: Floats) -> Frames:
        """The states at rising times, none before the last one asked for. Fewer, if the solver fails."""

    def hold(self, body: int, grip: Floats, target: Floats, frequency: float) -> None:
        set_hand(self.model, self.state, body, grip, target, frequency)

    def order(self, row: int, values: Floats) -> None:
        self.state.orders[row] = values

    def edit(self, model: Model) -> None:
        """Goes on under a model with the same bodies. The energy that the change makes counts as input."""
        self.state.ledger[INPUT] += sum(energies(model, self.state)) - sum(energies(self.model, self.state))
        self.model, self.work = model, new_workspace(model)

    def fail(self, time: float, outcome: int) -> None:
        self.failure = Failure(time, outcome, *self.work.faulty.tolist())


def _watchdog(model: Model, state: State, kinetic: float, potential: float) -> Watchdog:
    bodies = model.bodies
    stored = abs(potential + np.vdot(bodies.weight[: len(bodies)], state.position))
    mass = bodies.mass[bodies.inverse_mass[: len(bodies), 0] > 0].sum()
    per_mass = math.hypot(*model.gravity[0]) * model.size + (model.size / model.duration) ** 2
    energy = kinetic + stored + mass * per_mass or 1.0
    inertia = 3 * (mass + bodies.inertia.sum()) or 1.0
    return Watchdog(energy, float(np.sqrt(1e4 * energy / inertia)))
