"""What the heap works with."""

from enum import IntEnum

from sandbox.physics.bundle import Bundle, Flags, Floats, Indices, Ints, Matrix, Vectors
from sandbox.physics.collision.detection import Detector
from sandbox.physics.compiler import inline
from sandbox.physics.heap.boxes import Boxes
from sandbox.physics.model import Model

# A point of contact is a row of these. Row 0 is blank, and fills unused lanes.
# PAIR rises down the table. The LOAD and COUPLE on the second body are the last substep's, and start the next.
PAIR, FIRST, SECOND, GAP, NORMAL, FIRST_ARM, SECOND_ARM = 0, 1, 2, 3, 4, 7, 10
FRICTION, STATIC_FRICTION, RESTITUTION, THICKNESS, ROLLING, STICKS, BELT = range(13, 20)
LOAD, COUPLE, MEAN_LOAD, MEAN_COUPLE, BLOWS, POINT_WIDTH = 22, 25, 28, 31, 34, 35
NO_BLOW = -1.0  # in place of a restitution

# The columns of indices for a block of points: its rows, and their bodies' velocities, spins and inverse masses.
POINT, FIRST_VELOCITY, FIRST_SPIN, SECOND_VELOCITY, SECOND_SPIN, FIRST_BODY, SECOND_BODY, INDEX_WIDTH = range(8)
INVERSE_WIDTH = 7  # 1/mass, and the inverse inertia in world axes: zz, xx, yy, xy, xz, yz

# What the sweeps are told: the substep and the step, in s; the soft law's two coefficients; the fastest that an
# overlap parts, in thicknesses a second; the slowest blow; and the slowest slip, which also is in thicknesses a second.
SUBSTEP, DURATION, BIAS_RATE, MASS_SCALE, PARTING, SLOWEST_BLOW, SLOWEST_SLIP, TERMS = range(8)

# The tally: the points' rows, which take the two halves of their table in turn; their blocks; and the steps taken.
START, STOP, BLOCKS, STEPS = range(4)
# The clock: the last step's times, how far the next may look ahead, the longest substep that the forces allow, and
# how many times shorter than usual the substeps are, for the load.
BEGAN, ENDED, HORIZON, STABLE, FIRMNESS = range(5)


class Sweep(IntEnum):
    PREPARE, MEASURE, STRIKE, WARM, SOLVE, RELAX, FOLLOW, DRIVE, FINISH = range(9)


class LinkTask(IntEnum):
    """The moments of a substep at which joints and stops are seen to."""

    BEGIN, WARM, SOLVE, MOVED, END = range(5)


class StopRows(Bundle):
    force: Floats  # in the last substep
    mean_force: Floats
    impulse: Floats
    mass: Floats
    offset: Floats  # the rate, less J·motion
    arrival: Floats  # the rate as the substep began
    target: Floats  # the rate that is asked for
    bound: Floats  # of the impulse


class Heap(Bundle):
    model: Model  # with masses of its own, which ballast adds to
    detector: Detector
    boxes: Boxes
    size: Floats  # by shape: its thickness; infinite for one that is fixed
    sweep: Floats  # by shape: how fast turning can move its surface
    leeway: Floats  # by shape: how far it may move unforeseen
    is_placed: Flags  # by shape
    points: Matrix
    stops: StopRows
    tally: Ints
    clock: Floats
    ballast: Floats  # by body: how many times its own mass it has
    squeeze: Matrix  # by body, scratch
    extent: Floats  # by body: how far it reaches
    stillness: Floats
    steady: Vectors  # by slot: the force under which it has been still
    island: Ints
    is_awake: Flags
    is_linked: Flags  # by body: it has a joint or a stop
    is_flying: Flags  # by body: nothing bears on it, so that it can leapfrog
    inverse: Matrix  # by body
    drift: Vectors  # the motion with which the bodies last moved
    turned: Vectors  # by slot: the rotation that is yet to be made
    probe: Vectors
    colours: Ints  # by body: a bit for each colour that it has a point in
    colour: Ints  # by point
    places: Ints  # by colour: its next lane
    table: Floats  # blocks of points, as the sweeps lay them out
    indices: Indices
    sweeps: Ints  # addresses
    links: int  # the address of `hold_links`; 0 where there are none
    terms: Floats
    thickness: float  # m, typical of the moving shapes
    rounds: int  # of blows in a substep
    is_driven: bool  # there is a belt, or a body whose motion is given
    is_large: bool  # so many shapes move that it is not worth trying the exact path again
    is_uneven: bool  # the masses differ enough for ballast


@inline
def spin_slot(model: Model, body: int) -> int:
    """The ground's, for a body that cannot turn."""
    return len(model.bodies.mass) + model.bodies.rotor[body] if model.bodies.rotor[body] >= 0 else 0
