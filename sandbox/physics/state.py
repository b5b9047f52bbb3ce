"""The State of one solver: a single flat array, so that a copy of it is a complete snapshot."""

from itertools import accumulate, pairwise
from typing import Annotated, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sandbox.physics.bundle import Bundle, Floats, Vectors
from sandbox.physics.internals.bundles import Layout
from sandbox.physics.model import Bodies, Model

Orientations = Annotated[NDArray[np.float64], Layout("float64", (5,))]
ANGLE = 4  # an orientation is a quaternion and, in 2D, the unwrapped angle that it follows

# The ledger. Methods integrate it from TIME on, along with the motion.
STARTING_ENERGY, STRIDE, HELD, HAND_STIFFNESS, HAND_DAMPING, IMPACTS, TIME, INPUT, LOST = range(9)
FIRST_POSITION = LOST + 1 - TIME  # in State.integrated
# An order, one for each drive and then each controller, comes from outside the scene. It adds its vector times
# cos(FREQUENCY·t) to the drive's value or the controller's target. MUTE switches a drive's own value off.
Orders = Orientations
MUTE, FREQUENCY = 3, 4
READINESS, FIRINGS, FIRED_AT = range(3)  # of an event
WAITING, ARMED, DUE, SPENT = range(4)  # its readiness. It is WAITING until its condition has been false.
GRAB_POINT, TARGET = range(2)  # rows of `hand`: the held point in the body's axes, and where it is pulled to


class State(Bundle):
    values: Floats  # all of the below
    integrated: Floats  # the end of the ledger, position, motion and orientation: all that turns comes last
    ledger: Floats  # HELD is the body in the hand, or 0; STRIDE is an adaptive method's next substep
    position: Vectors
    motion: Vectors  # by slot: velocity, spin or a controller's states
    orientation: Orientations  # by rotor
    hand: Vectors
    orders: Orders
    modes: Floats  # by switch: the side of a jump that an expression is held on; NaN to follow the expression
    events: Vectors


class Offsets(NamedTuple):
    """Where each part of a State starts in its values. The ledger starts at 0."""

    position: int
    motion: int
    orientation: int
    hand: int
    orders: int
    modes: int
    events: int
    end: int


def offsets(bodies: Bodies, orders: int = 0, switches: int = 0, events: int = 0) -> Offsets:
    sizes = 3 * len(bodies), bodies.inverse_mass.size, 5 * len(bodies.inertia), 6, 5 * orders, switches, 3 * events
    return Offsets(*accumulate([LOST + 1, *sizes]))


_OFFSETS = WeakKeyDictionary[Model, Offsets]()


def offsets_of(model: Model) -> Offsets:
    if model not in _OFFSETS:
        _OFFSETS[model] = offsets(model.bodies, model.orders, model.switches, model.events.width)
    return _OFFSETS[model]


def view_state(model: Model, values: Floats) -> State:
    """A State that shares `values`."""
    starts = offsets_of(model)
    return State(values, values[TIME : starts.hand], *(values[a:b] for a, b in pairwise((0, *starts))))


def blank_state(model: Model) -> State:
    state = view_state(model, np.zeros(offsets_of(model).end))
    state.modes[:] = np.nan
    return state


def copy_state(model: Model, state: State) -> State:
    return view_state(model, state.values.copy())
