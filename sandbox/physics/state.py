"""The State of one solver: a single flat array, so that a copy of it is a complete snapshot."""

from itertools import accumulate
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.physics.bundle import Bundle, Floats, Layout, Vectors
from sandbox.physics.model import Bodies, Model

Turns = Annotated[NDArray[np.float64], Layout("float64", (5,))]
ANGLE = 4  # a turn is a quaternion and, in 2D, the unwrapped angle that it follows

# The ledger. Methods integrate its first three entries along with the motion.
TIME, INPUT, LOST, STARTING_ENERGY, STRIDE, HELD, HAND_STIFFNESS, HAND_DAMPING, IMPACTS = range(9)
INTEGRATED_ENTRIES, LEDGER_ENTRIES = 3, 9
GRIP, TARGET = range(2)  # rows of `hand`: the held point in the body's axes, and where it is pulled to


class State(Bundle):
    values: Floats  # all of the below
    integrated: Floats  # position, turn, motion and the head of the ledger
    position: Vectors
    turn: Turns  # by rotor
    motion: Vectors  # by slot: velocity or spin
    ledger: Floats  # HELD is the body in the hand, or 0; STRIDE is an adaptive method's next substep
    hand: Vectors


class Offsets(NamedTuple):
    """Where each part of a State starts in its values. Positions start at 0."""

    turn: int
    motion: int
    ledger: int
    hand: int
    end: int


def offsets(bodies: Bodies) -> Offsets:
    count, rotors = len(bodies), len(bodies.inertia)
    return Offsets(*accumulate([3 * count, 5 * rotors, 3 * (count + rotors), LEDGER_ENTRIES, 6]))


def view_state(model: Model, values: Floats) -> State:
    """A State that shares `values`."""
    starts = offsets(model.bodies)
    return State(values, values[: starts.ledger + INTEGRATED_ENTRIES], *np.split(values, starts[:-1]))


def blank_state(model: Model) -> State:
    return view_state(model, np.zeros(offsets(model.bodies).end))


def copy_state(model: Model, state: State) -> State:
    return view_state(model, state.values.copy())
