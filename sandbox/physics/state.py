"""The State of one solver: a single flat array, so that a copy of it is a complete snapshot."""

from itertools import accumulate, pairwise
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.physics.bundle import Bundle, Floats, Layout, Vectors
from sandbox.physics.model import Bodies, Model

Turns = Annotated[NDArray[np.float64], Layout("float64", (5,))]
ANGLE = 4  # a turn is a quaternion and, in 2D, the unwrapped angle that it follows

# The ledger. Methods integrate it from TIME on, along with the motion.
STARTING_ENERGY, STRIDE, HELD, HAND_STIFFNESS, HAND_DAMPING, IMPACTS, TIME, INPUT, LOST = range(9)
# An order, one for each drive and then each controller, comes from outside the scene. It adds its vector times
# cos(FREQUENCY·t) to the drive's value or the controller's target. MUTE switches a drive's own value off.
Orders = Turns
MUTE, FREQUENCY = 3, 4
GRIP, TARGET = range(2)  # rows of `hand`: the held point in the body's axes, and where it is pulled to


class State(Bundle):
    values: Floats  # all of the below
    integrated: Floats  # the end of the ledger, position, motion and turn: all that turns comes last
    ledger: Floats  # HELD is the body in the hand, or 0; STRIDE is an adaptive method's next substep
    position: Vectors
    motion: Vectors  # by slot: velocity, spin or a controller's states
    turn: Turns  # by rotor
    hand: Vectors
    orders: Orders


class Offsets(NamedTuple):
    """Where each part of a State starts in its values. The ledger starts at 0."""

    position: int
    motion: int
    turn: int
    hand: int
    orders: int


def offsets(bodies: Bodies) -> Offsets:
    return Offsets(*accumulate([LOST + 1, 3 * len(bodies), bodies.mobility.size, 5 * len(bodies.inertia), 6]))


def view_state(model: Model, values: Floats) -> State:
    """A State that shares `values`."""
    starts = offsets(model.bodies)
    return State(values, values[TIME : starts.hand], *(values[a:b] for a, b in pairwise((0, *starts, None))))


def blank_state(model: Model) -> State:
    orders = len(model.drives.is_torque) + model.drives.controllers
    return view_state(model, np.zeros(offsets(model.bodies).orders + 5 * orders))


def copy_state(model: Model, state: State) -> State:
    return view_state(model, state.values.copy())
