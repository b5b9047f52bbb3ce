"""The custom solver's methods, as data. Adding one is one entry in METHODS."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.physics.compiler import address_of
from sandbox.physics.energy import typical_energy
from sandbox.physics.model import Model
from sandbox.physics.state import blank_state
from sandbox.physics.steppers import dop853
from sandbox.physics.steppers.adaptive import CASH_KARP, Adaptive
from sandbox.physics.steppers.composition import Composition
from sandbox.physics.steppers.fixed_point import fixed_point
from sandbox.physics.steppers.implicit_euler import ImplicitEuler
from sandbox.physics.steppers.pulses import may_hide_pulse, pulse_search
from sandbox.physics.steppers.runge_kutta import runge_kutta
from sandbox.physics.steppers.stiffness import RECORD_WIDTH

MANY_BODIES = 200  # with fewer, digits beyond those that are promised cost next to nothing
LARGE_SCENE_SLACK = 100  # which still leaves a tenth of the promise for errors to grow in
LARGE_NETWORK = 1000  # particles: with fewer, the usual tolerance plays in real time
NETWORK_SPEED_SLACK = 300.0  # as an error of velocity is there a fast vibration, which carries nothing far
TUMBLING_GROWTH = 50  # about how much more an error grows as a body flips over in 3D


@dataclass(frozen=True)
class Method:
    summary: str
    order: int | None  # None for a user's own

    def stepper(self, model: Model) -> Any:
        """The method's numbers and scratch space, as the driver takes them."""
        raise NotImplementedError


@dataclass(frozen=True)
class Tableau(Method):
    rows: tuple[tuple[float, ...], ...]  # a, row by row without its zeros, then b

    def stepper(self, model: Model) -> Any:
        return runge_kutta(model, self.rows, len(self.rows) - 1)


@dataclass(frozen=True)
class Kicks(Method):
    kicks: tuple[float, ...]  # each stage's opening and closing kick in turn; it drifts for their sum
    mirrored: bool = True

    def stepper(self, model: Model) -> Any:
        opening, closing = np.array(self.kicks[::2]), np.array(self.kicks[1::2])
        exact_drift = not len(model.rows) and (model.planar or not len(model.bodies.inertia))
        split = self.mirrored and not exact_drift and not np.array_equal(opening, closing)
        return Composition(opening, closing, split, self.mirrored, fixed_point(model))


@dataclass(frozen=True)
class Backward(Method):
    def stepper(self, model: Model) -> Any:
        return ImplicitEuler(fixed_point(model), blank_state(model))


@dataclass(frozen=True)
class Controlled(Method):
    budget: float
    floor: float
    implicit_tolerance: float  # for each step. Its estimate is of the dense output, and far above the step's error.
    is_thrifty: bool = False  # it gives up digits beyond those that are promised, where they are dear

    def tolerances(self, model: Model) -> tuple[float, float]:
        """The budget and the floor for this scene."""
        if self.is_thrifty and len(model.bodies) > MANY_BODIES and not model.one_sided:
            return LARGE_SCENE_SLACK * self.budget, LARGE_SCENE_SLACK * self.floor
        tumbles = self.is_thrifty and not model.planar and len(model.bodies.inertia)
        return self.budget / (TUMBLING_GROWTH if tumbles else 1), self.floor

    def stepper(self, model: Model) -> Any:
        # Among many bodies, pairs cross a cutoff too often to be followed one by one.
        jolt = model.pair_laws.jolt if self.is_thrifty and len(model.bodies) > MANY_BODIES else 0.0
        rows, stages = (CASH_KARP, len(CASH_KARP) - 2) if jolt else (dop853.TABLEAU, dop853.STAGES)
        pair = runge_kutta(model, rows, stages)
        pulses = pulse_search(model), address_of(may_hide_pulse) if model.pulse_indicators.width else 0
        is_large_network = self.is_thrifty and model.is_network and len(model.bodies) > LARGE_NETWORK
        allowed = *self.tolerances(model), typical_energy(model), NETWORK_SPEED_SLACK * is_large_network, jolt
        return Adaptive(pair, *allowed, np.zeros(RECORD_WIDTH), *pulses, np.zeros(2))


def verlet_steps(*weights: float) -> tuple[float, ...]:
    return tuple(weight / 2 for weight in weights for _ in range(2))


def _palindrome(*first_half: float, middle: tuple[float, ...] = ()) -> tuple[float, ...]:
    return (*first_half, *middle, *reversed(first_half))


_SUZUKI = 1 / (4 - 4 ** (1 / 3))

# fmt: off
METHODS: dict[str, Method] = {
    "auto": Controlled("Eighth order, with each step as long as the right answer allows.", 8, 1e-9, 1e-13, 1e-9, True),
    "reference": Controlled("Eighth order, with errors near rounding.", 8, 1e-12, 2e-15, 1e-11),
    "euler": Tableau("Explicit Euler: every undamped swing grows.", 1, ((), (1,))),
    "symplectic-euler": Kicks("Moves positions, then velocities, as game engines do.", 1, (0, 1), mirrored=False),
    "implicit-euler": Backward("Stable at any step, and drains energy at every one.", 1),
    "verlet": Kicks("Velocity Verlet, or RATTLE with joints: the energy wobbles but stays.", 2, verlet_steps(1)),
    "midpoint": Tableau("Explicit midpoint: swings grow slowly.", 2, ((), (1 / 2,), (0, 1))),
    "rk4": Tableau(
        "Classical Runge-Kutta: accurate, with a slow loss of energy.", 4,
        ((), (1 / 2,), (0, 1 / 2), (0, 0, 1), (1 / 6, 1 / 3, 1 / 3, 1 / 6)),
    ),
    "dop853": Tableau("Dormand and Prince's eighth order, at a fixed step.", 8, dop853.TABLEAU[: dop853.STAGES + 1]),
    "suzuki4": Kicks(
        "Five Verlet steps (Suzuki 1990).", 4,
        verlet_steps(*_palindrome(_SUZUKI, _SUZUKI, middle=(1 - 4 * _SUZUKI,))),
    ),
    "blanes-moan6": Kicks(
        "Ten stages tuned for a small error (Blanes and Moan 2002).", 6,
        _palindrome(
            0.050262764400392, 0.09855368350065, 0.314960616927694, -0.447346482695478, 0.492426372489876,
            -0.425118767797691, 0.237063913978122, 0.195602488600053, 0.346358189850727, -0.362762779254345,
        ),
    ),
    "kahan-li8": Kicks(
        "Seventeen Verlet steps (Kahan and Li 1997).", 8,
        verlet_steps(*_palindrome(
            0.13020248308889007, 0.5611629817751084, -0.38947496264484727, 0.1588419065551556,
            -0.39590389413323757, 0.1845396409783157, 0.25837438768632204, 0.2950117236093103,
            middle=(-0.6055085338300346,),
        )),
    ),
}
# fmt: on
