"""The gas's stepper, as the solver holds it, and the scenes that it suits."""

from typing import Any

import numpy as np

from sandbox.physics import shapes as rules
from sandbox.physics.collision.detection import new_detector
from sandbox.physics.compiler import address_of
from sandbox.physics.gas.step import run_gas
from sandbox.physics.gas.store import LOG_WIDTH, Gas
from sandbox.physics.model import Model
from sandbox.physics.state import State

FEWEST_BALLS = 40  # for fewer the general path is as quick, and it keeps the symmetry of blows that come together
DULL = rules.UNSTATED  # under gravity, balls that are no livelier soon lie in a heap


def is_gas(model: Model) -> bool:
    """Many balls among walls and fixed balls, under steady forces, with one coefficient of friction for a pair."""
    shapes, bodies = model.shapes, model.bodies
    surfaces, table, moves = shapes.surfaces, shapes.rules, bodies.inverse_mass[: len(bodies), 0] > 0
    if moves.sum() <= FEWEST_BALLS or not model.ballistic or len(model.stops) or model.events.width:
        return False
    is_round = shapes.is_ball & (shapes.lever == 0) | np.isinf(shapes.bound)
    is_plain = not (
        surfaces.belt.any()
        or surfaces.belt_speed.any()
        or (surfaces.rolling_friction > 0).any()
        or (np.isfinite(surfaces.static_friction) & (surfaces.static_friction != surfaces.friction)).any()
        or (table[:, [rules.STATIC_FRICTION, rules.ROLLING_FRICTION, rules.STICK]] > 0).any()
    )
    is_even = model.planar or bool((bodies.inertia == bodies.inertia[:, :1]).all())
    is_lively = not model.gravity.any() or (np.append(surfaces.restitution, table[:, rules.RESTITUTION]) > DULL).any()
    is_whole = np.array_equal(np.bincount(shapes.body, minlength=len(bodies))[moves], np.ones(moves.sum()))
    return bool(is_round.all() and is_plain and is_even and is_lively and is_whole)


class GasStepper:
    def __init__(self, model: Model, state: State, room: int) -> None:
        count, bodies = len(model.shapes), len(model.bodies)
        detector, radius = (
            new_detector(model, state, room, 0.0),
            float(np.median(model.shapes.bound[model.shapes.is_ball])),
        )
        self.routine = address_of(run_gas)
        self.store = Gas(
            detector=detector,
            clock=np.array([np.nan, 0, radius, -np.inf, 0]),
            log=np.zeros((count + 1024, LOG_WIDTH)),  # replaying it then costs no more than moving the balls
            logged=np.zeros(1),
            pull=np.zeros((bodies, 3)),
            since=np.zeros(bodies),
            partner_start=np.zeros(count + 1),
            partners=np.zeros(2 * len(detector.pairs), int),
            **{name: np.zeros(count) for name in ("due", "partner", "seen", "impacts", "looks")},
            winners=np.zeros(2 * count),
            radius=radius,
        )

    def save(self) -> list[Any]:
        return [self.store.clock.copy(), self.store.pull.copy(), self.store.log[: self.store.logged[0]].copy()]

    def load(self, arrays: list[Any]) -> None:
        gas = self.store
        gas.clock[:], gas.pull[:], log = arrays
        gas.logged[0], gas.log[: len(log)] = len(log), log
