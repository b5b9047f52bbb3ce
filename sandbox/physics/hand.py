"""The hand: a critically damped spring from a point of one body to a target."""

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import kernel
from sandbox.physics.model import Model
from sandbox.physics.rigid import locate
from sandbox.physics.state import GRAB_POINT, HAND_DAMPING, HAND_STIFFNESS, HELD, TARGET, State
from sandbox.physics.vectors import Vector, get, scale, subtract


@kernel
def hand_pull(model: Model, state: State) -> tuple[Vector, Vector]:
    """The held point's arm, and the force there."""
    arm, point, velocity = locate(model, state, int(state.ledger[HELD]), get(state.hand, GRAB_POINT))
    pull = scale(subtract(get(state.hand, TARGET), point), state.ledger[HAND_STIFFNESS])
    return arm, subtract(pull, scale(velocity, state.ledger[HAND_DAMPING]))


def set_hand(model: Model, state: State, body: int, grip: Floats, target: Floats, frequency: float) -> None:
    """Holds `body` (0 lets go). The spring is scaled to the mass felt at the grip, so all bodies follow alike."""
    bodies, mass = model.bodies, 0.0
    if body:
        inverse_mass = bodies.inverse_mass[body, 0]
        if bodies.rotor[body] >= 0:
            # Bounds the inverse_mass in any direction, which keeps explicit methods stable.
            inverse_mass += (
                np.sum(np.cross(np.eye(3), grip) ** 2, axis=1) @ bodies.inverse_mass[len(bodies) + bodies.rotor[body]]
            )
        mass = 1 / inverse_mass
    state.ledger[[HELD, HAND_STIFFNESS, HAND_DAMPING]] = body, mass * frequency**2, 2 * mass * frequency
    state.hand[:] = grip, target
