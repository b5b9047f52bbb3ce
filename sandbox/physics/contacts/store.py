"""What a solver keeps about contact. What `save` copies is state; the rest is scratch."""

from itertools import takewhile

import numpy as np

from sandbox.physics.bundle import Bundle, Flags, Floats, Indices, Ints, Matrix, Vectors
from sandbox.physics.model import Model

# Entries of the tally. FRESH says that `points` describes the bodies as they now are, and WORKED counts
# the updates of points since it was last cleared.
POINTS, TOUCHES, PAIRS, CHOSEN, FRESH, STARTED, LISTED, WORKED, FULL = range(9)

# A point's source: two shapes, a hinge's limit or motor, or from 0 up the link that is a rope.
SHAPES, LIMIT, MOTOR = -1, -2, -3

# A touch is a point that carries load: a row of these, sorted by key. The load is the force on the second
# body, or for a limit or motor the torque.
KEY, FIRST, SECOND, SOURCE, LOAD, FIRST_ARM, SECOND_ARM, TOUCH_WIDTH = 0, 1, 2, 3, 4, 7, 10, 13


class Points(Bundle):
    """Places that touch or soon may. The gap grows as the second body moves along the normal."""

    key: Ints
    first: Indices
    second: Indices
    source: Ints
    normal: Vectors  # for a limit or a motor, its axis
    first_arm: Vectors
    second_arm: Vectors
    gap: Floats  # m or rad; for a motor, the speed that it seeks
    swing: Floats  # the gap's acceleration that is due to spin
    curve: Floats  # and that due to sliding along a curved surface
    friction: Floats  # for a motor, its greatest torque
    restitution: Floats
    slop: Floats  # an overlap or gap too small to act on
    normal_yield: Floats  # the rate that a unit impulse gives
    normal_mass: Floats
    friction_mass: Floats
    pressure: Floats  # N, as last known
    shear: Vectors
    rest_speed: Floats  # an approach slower than this settles and does not bounce

    # From here on, scratch for one solve.
    target: Floats  # the least rate of the gap that a solve must reach
    least: Floats  # bounds on the impulse
    most: Floats
    impulse: Floats
    grip: Vectors  # the friction impulse
    impulse_before: Floats  # the last sweep
    grip_before: Vectors
    heading: Floats  # the direction that conjugate sweeps keep
    grip_heading: Vectors
    lasting: Flags


class PairList(Bundle):
    """Pairs whose padded bounding spheres overlap. It holds until a body leaves its padding."""

    first: Indices
    second: Indices
    found: Ints  # keys, before sorting
    centre: Vectors
    padding: Floats
    level: Ints
    cell: Ints  # a body's hashed grid cell
    next_in_bucket: Ints
    bucket: Ints
    start: Ints


class Contacts(Bundle):
    tally: Ints
    touches: Matrix
    points: Points
    chosen: Indices  # the points in the current solve
    pairs: PairList
    urge: Floats  # by slot: the size of the free acceleration
    reach: Floats  # by body: how far any point of it can move in one segment
    vertices: Vectors  # the shapes in world coordinates
    normals: Vectors
    outline: Vectors  # two buffers for clipping a face
    clipped: Vectors
    spin_slot: Indices  # by body; the ground's slot for one that cannot turn
    turnability: Vectors  # three rows a body: its inverse inertia in world axes
    free: Vectors  # by slot: the acceleration without contact
    pressed: Vectors  # and with the last known contact forces
    motion: Vectors
    motion_before: Vectors
    motion_heading: Vectors
    start_position: Vectors
    start_motion: Vectors
    longest: float  # s: the longest segment in flight
    longest_lasting: float  # and with lasting contact
    substeps: int  # of each step, for a small scene in lasting contact
    effort: int  # multiplies the limits on work


class NoContacts(Bundle):
    """Stands in where nothing can touch, so that none of this package is compiled."""

    tally: Ints
    touches: Matrix


def no_contacts() -> NoContacts:
    return NoContacts(np.arange(FULL + 1) == STARTED, np.zeros((0, TOUCH_WIDTH)))


def new_contacts(
    model: Model, room: int, longest: float, longest_lasting: float, substeps: int, effort: int
) -> Contacts:
    """`room` is how many points, and half how many pairs, there is space for."""
    bodies, slots = len(model.bodies), len(model.bodies.mobility)
    pairs = PairList(
        first=np.zeros(2 * room),
        second=np.zeros(2 * room),
        found=np.zeros(2 * room),
        centre=np.zeros((bodies, 3)),
        padding=np.zeros(bodies),
        level=np.zeros(bodies),
        cell=np.zeros(bodies),
        next_in_bucket=np.zeros(bodies),
        bucket=np.zeros(4 << bodies.bit_length()),
        start=np.zeros(bodies + 1),
    )
    by_slot = {
        name: np.zeros((slots, 3))
        for name in ("free", "pressed", "motion", "motion_before", "motion_heading", "start_motion")
    }
    return Contacts(
        tally=np.zeros(FULL + 1),
        touches=np.zeros((room, TOUCH_WIDTH)),
        points=Points.zeros(room),
        chosen=np.zeros(room),
        pairs=pairs,
        urge=np.zeros(slots),
        reach=np.zeros(bodies),
        vertices=np.zeros_like(model.shapes.vertices),
        normals=np.zeros_like(model.shapes.normals),
        outline=np.zeros((16, 3)),
        clipped=np.zeros((16, 3)),
        spin_slot=np.where(model.bodies.rotor < 0, 0, bodies + model.bodies.rotor),
        turnability=np.zeros((3 * bodies, 3)),
        start_position=np.zeros((bodies, 3)),
        **by_slot,
        longest=longest,
        longest_lasting=longest_lasting,
        substeps=substeps,
        effort=effort,
    )


def save(contacts: Contacts | NoContacts) -> dict[str, Floats]:
    """A copy of the part that is state."""
    saved = {"tally": contacts.tally.copy(), "touches": contacts.touches[: contacts.tally[TOUCHES]].copy()}
    if isinstance(contacts, Contacts) and contacts.tally[FRESH]:
        saved |= {"reach": contacts.reach.copy(), "turnability": contacts.turnability.copy()}
        columns = takewhile(lambda name: name != "target", vars(contacts.points))
        saved |= {name: getattr(contacts.points, name)[: contacts.tally[POINTS]].copy() for name in columns}
    return saved


def load(contacts: Contacts | NoContacts, saved: dict[str, Floats]) -> None:
    for name, values in saved.items():
        getattr(contacts if hasattr(contacts, name) else vars(contacts)["points"], name)[: len(values)] = values
    contacts.tally[[LISTED, FULL]] = 0
