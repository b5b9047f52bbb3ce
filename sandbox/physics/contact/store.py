"""What the exact stepper keeps. The contacts are state; the rest follows from them, or is scratch."""

import numpy as np

from sandbox.physics.bundle import Bundle, Flags, Floats, Ints, Matrix, Vectors
from sandbox.physics.collision.detection import Detector, new_detector
from sandbox.physics.collision.manifold import Points
from sandbox.physics.contact.complementarity import Problem, new_problem
from sandbox.physics.model import Model
from sandbox.physics.state import State, blank_state
from sandbox.physics.touches import TOUCH_WIDTH

MOST_ROWS = 240  # in one island, whose solve then takes a few milliseconds. More than that is a heap.
NORMAL, SLIDING, ROLLING = range(3)  # the blocks of a contact. A dry stop or a switch has only the second.
# The tally: how many contacts and islands there are; whether the rows are laid out for those contacts; and whether
# an island has been too large.
CONTACTS, ISLANDS, ARRANGED, TOO_LARGE = range(4)
NO_STOP = -1
NEGLIGIBLE = 1e-4  # of a tolerance: about a hundred times the rounding


class Contacts(Bundle):
    """Points of shapes and stops that are closed, or during an impact all that touch."""

    point: Points
    stop: Ints
    tolerance: Floats  # of its gap
    speed_tolerance: Floats
    restitution: Floats
    relaxation: Floats  # 1/s, of a slip that creeps: see preparing.py. Otherwise 0.
    is_open: Flags  # it takes no part
    is_welded: Flags
    is_loaded: Flags
    # The rest are by block.
    width: Vectors  # how many rows
    friction: Vectors  # the bound, for each newton of normal force
    static_friction: Vectors
    slipping: Vectors  # 1 or 0
    sliding_heading: Vectors  # the direction of the slip at the start of the step, in world axes
    rolling_heading: Vectors
    normal_force: Floats  # at the start of the step, from which every solve sets out
    friction_force: Vectors
    rolling_force: Vectors


class Rows(Bundle):
    """rate = J·motion + offset, and its own rate is J·acceleration + bias. The force is the action times x."""

    contact: Ints
    block: Ints
    entry_start: Ints
    entry_end: Ints
    axis: Vectors  # the direction of a point's row, in world axes
    rate: Floats
    kept_rate: Floats
    offset: Floats
    bias: Floats
    # What one solve is to do, and what it found:
    law: Ints
    bound: Floats
    slope: Floats
    direction: Floats
    constant: Floats
    negligible: Floats  # a w this small is as good as 0
    unjointed: Floats  # the constant if the joints were not there; NaN where a row that they hold has no part
    x: Floats
    w: Floats
    stiffness: Floats  # its w for a unit x
    is_free: Flags  # whether w is clearly not 0


class Entries(Bundle):
    slot: Ints
    jacobian: Vectors
    action: Vectors


class Islands(Bundle):
    parent: Ints  # by slot, towards the root of its island
    assembly: Ints  # by slot: the root of those that joints tie it to
    is_jointed: Flags  # by slot
    number: Ints  # by root slot
    of_contact: Ints
    start: Ints  # into `contacts`
    contacts: Ints
    is_struck: Flags  # by island


class Margins(Bundle):
    """Guards, each positive until its event. A search has them at both ends of an interval, and at a probe."""

    left: Floats
    right: Floats
    probe: Floats
    left_slope: Floats
    right_slope: Floats
    level: Floats  # what counts as 0
    slack: Floats  # how far past that an event may be placed


class Store(Bundle):
    tally: Ints
    credit: Floats  # the effort that large islands may still cost, before they are a heap: now, and as last settled
    contacts: Contacts
    first_row: Ints  # by contact
    gap: Floats
    pressing: Floats  # how fast its approach was growing, just before an impact
    rebound: Floats  # its restitution in the present round; negative if it is not struck
    arms: Vectors  # two for each
    rows: Rows
    entries: Entries
    islands: Islands
    problem: Problem
    chosen: Ints  # the row of each of the problem's
    scale: Floats
    unjointed_matrix: Floats
    response: Vectors  # by slot; all zero between uses
    change: Vectors  # by slot: what the last solve adds to the motion or the acceleration, joints aside
    applied: Vectors  # by slot: the acceleration without reactions, at the start of the step
    motion: Vectors
    sample: State
    margins: Margins
    touches: Matrix
    detector: Detector
    clearance: Floats  # by pair, at the start of the step


def new_store(model: Model, state: State, room: int, credit: float) -> Store:
    slots, rows = len(model.bodies.inverse_mass), (3 if model.planar else 6) * room
    assembly, is_jointed = _assemblies(model)
    most = min(MOST_ROWS, rows)
    return Store(
        tally=np.zeros(TOO_LARGE + 1),
        credit=np.full(2, credit),
        contacts=Contacts.zeros(room),
        first_row=np.zeros(room + 1, int),
        **{name: np.zeros(room) for name in ("gap", "pressing", "rebound")},
        arms=np.zeros((2 * room, 3)),
        rows=Rows.zeros(rows),
        entries=Entries.zeros(4 * rows + len(model.stops.entry_slot)),
        islands=Islands(
            np.zeros(slots, int), assembly, is_jointed, np.zeros(slots, int), *np.zeros((4, room + 2), int)
        ),
        problem=new_problem(most),
        chosen=np.zeros(most, int),
        scale=np.zeros(most),
        unjointed_matrix=np.empty(most * most),
        **{name: np.zeros((slots, 3)) for name in ("response", "change", "applied", "motion")},
        sample=blank_state(model),
        margins=Margins.zeros(2 + len(model.stops) + model.events.width + 2 * room),
        touches=np.zeros((room, TOUCH_WIDTH)),
        detector=new_detector(model, state, room),
        clearance=np.zeros(2 * room),
    )


def _assemblies(model: Model) -> tuple[Ints, Flags]:
    """A label for each slot, shared by a body and its rotor and by all that joints tie together."""
    bodies, sparsity = model.bodies, model.sparsity
    label, turning = np.arange(len(bodies.inverse_mass)), np.flatnonzero(bodies.rotor >= 0)
    label[len(bodies) + bodies.rotor[turning]] = turning
    parent, tied = label.tolist(), label[sparsity.entry_slot].tolist()

    def root(slot: int) -> int:
        while parent[slot] != slot:
            parent[slot] = parent[parent[slot]]
            slot = parent[slot]
        return slot

    for start, end in zip(sparsity.entry_start[:-1].tolist(), sparsity.entry_start[1:].tolist(), strict=True):
        for other in tied[start + 1 : end]:
            parent[root(other)] = root(tied[start])
    label = np.array([root(slot) for slot in range(len(parent))]) if tied else label
    return label, np.isin(label, label[sparsity.entry_slot])
