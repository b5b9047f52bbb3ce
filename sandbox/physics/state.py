"""The State of one solver: a single flat array, so that a copy of it is a complete snapshot."""

from itertools import accumulate
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.physics.bundle import Bundle, Floats, Layout, Vectors
from sandbox.physics.model import Bodies, Model

Turns = Annotated[NDArray[np.float64], Layout("float64", (5,))]
ANGLE = 4  # a turn is a quaternion and, in 2D, the unwrapped angle that it follows

# The ledger. Methods integrate it from TIME on, along with the motion.
STARTING_ENERGY, STRIDE, HELD, HAND_STIFFNESS, HAND_DAMPING, IMPACTS, TIME, INPUT, LOST = range(9)
GRIP, TARGET = range(2)  # rows of `hand`: the held point in the body's axes, and where it is pulled to


class State(Bundle):
    values: Floats  # all of the below
    integrated: Floats  # the end of the ledger, position, motion and turn: all that turns comes last
    ledger: Floats  # HELD is the body in the hand, or 0; STRIDE is an adaptive method's next substep
    position: Vectors
    motion: Vectors  # by slot: velocity or spin
    turn: Turns  # by rotor
    hand: Vectors


class Offsets(NamedTuple):
    """Where each part of a State starts in its values. The ledger starts at 0."""

    position: int
    motion: int
    turn: int
    hand: int
    end: int


def offsets(bodies: Bodies) -> Offsets:
    count, rotors = len(bodies), len(bodies.inertia)
    return Offsets(*accumulate([LOST + 1, 3 * count, 3 * (count + rotors), 5 * rotors, 6]))


def view_state(model: Model, values: Floats) -> State:
    """A State that shares `values`."""
    starts = offsets(model.bodies)
    return State(values, values[TIME : starts.hand], *np.split(values, starts[:-1]))


def blank_state(model: Model) -> State:
    return view_state(model, np.zeros(offsets(model.bodies).end))


def copy_state(model: Model, state: State) -> State:
    return view_state(model, state.values.copy())
