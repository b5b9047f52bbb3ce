"""The Model: everything about a scene that does not change while it runs.

Body 0 is the ground. A body that can turn also has a *rotor*. Velocities and forces are stored by *slot*:
a row for each body, then a row for each rotor, holding its spin or torque in world axes.
Last comes a row for each controller, whose states change as velocities do, so that every method integrates them.
"""

import numpy as np

from sandbox.physics.bundle import Bundle, Flags, Floats, Indices, Ints, Quaternions, Triples, Vectors
from sandbox.physics.program import Program

GROUND = 0
ROD, HINGE, RAIL, WELD = range(4)
DISTANCE, OFFSET, SQUARE = range(3)
GHOSTLY, POINT, SEGMENT, HULL, PLANE = range(5)

# A 3D box has its corners in this order, and faces towards −x, +x, −y, +y, −z, +z.
BOX_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
BOX_FACES = np.array([[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]])
BOX_EDGES = np.array([[corner, corner | bit] for corner in range(8) for bit in (1, 2, 4) if not corner & bit])


class Bodies(Bundle):
    mass: Floats  # kg; 0 for the ground, poles and walls
    drag: Floats  # N s/m
    rotor: Ints  # -1 for a body that cannot turn
    mobility: Vectors  # by slot: 1/mass, or 1/inertia about the body's own axes; 0 where held
    weight: Vectors  # by slot, N
    inertia: Vectors  # by rotor: principal moments, kg m²


class Ends(Bundle):
    body: Indices
    arm: Vectors  # m, from the centre of mass, in the body's axes


class Links(Bundle):
    """Springs and dampers."""

    first: Ends
    second: Ends
    stiffness: Floats  # N/m
    rest_length: Floats  # m
    damping: Floats  # N s/m
    direction: Vectors  # zero for a link that acts along the line between its ends
    law: Ints  # index of its tension expression, or -1
    plain: Flags  # linear, and from centre to centre


class Laws(Bundle):
    """Tension expressions. Registers 0 and 1 are the stretch and its rate."""

    program: Program
    start: Ints  # law n is lines start[n] to start[n + 1]


class Torsions(Bundle):
    """Hinges that have a spring, a damper, limits or a motor."""

    first: Indices
    second: Indices
    rest_angle: Floats  # 2D: second angle − first angle at the start
    rest_turn: Quaternions  # 3D: the same, as first⁻¹·second
    stiffness: Floats  # N m/rad
    damping: Floats  # N m s/rad
    axis: Vectors  # in the first body's axes
    lowest: Floats  # rad from the start; infinite where there is no limit
    highest: Floats
    speed: Floats  # rad/s
    max_torque: Floats  # N m; 0 where there is no motor


class Shapes(Bundle):
    """By body. A shape is a core (a point, a segment, a convex hull or a half-space) thickened by a radius."""

    kind: Ints  # GHOSTLY for a body that can touch nothing
    radius: Floats
    bound: Floats  # of a sphere about its centre
    lever: Floats  # how far from the centre turning can move it; 0 for a ball
    thickness: Floats  # its least half size
    friction: Floats
    restitution: Floats
    vertex_start: Ints
    vertices: Vectors  # in the body's axes; a polygon's face n runs from vertex n to the next
    face_start: Ints
    normals: Vectors
    face_offset: Floats  # from the centre
    walls: Ints  # bodies
    joined: Ints  # sorted keys, low·bodies + high, of the pairs that share a joint
    finest_cell: float  # m


class Drives(Bundle):
    """Forces and torques. Drive n is outputs 3n to 3n + 2 of the program; the rates of the controllers follow."""

    on: Ends
    is_torque: Flags
    program: Program
    controllers: int


class Joints(Bundle):
    """Joints as the scene states them, for an engine that has its own."""

    kind: Ints
    start: Ints  # joint n has ends start[n] to start[n + 1]
    ends: Ends
    direction: Vectors  # a rail's line or a hinge's axis, in world axes at the start


class Rows(Bundle):
    """Joints as scalar equations g = 0, each in metres: see joints/rows.py."""

    kind: Ints
    joint: Ints
    ends: Triples  # into Joints.ends
    weights: Vectors  # of the three ends; 0 where one is unused
    frame: Indices  # the body that carries `along`
    along: Vectors
    across: Vectors
    length: Floats
    plain: Flags  # a distance between bodies that cannot turn


class Sparsity(Bundle):
    """Where J and the factors of J·M⁻¹·Jᵀ are not zero. J is a list of entries: a slot and a 3-vector."""

    entry_start: Indices  # by row
    entry_slot: Indices
    factor_start: Indices  # by row, into the strict lower triangle; the upper one mirrors it
    factor_column: Indices
    products: Triples  # (place among the factors, entry, entry) for each term of the matrix


class Model(Bundle):
    bodies: Bodies
    links: Links
    laws: Laws
    torsions: Torsions
    drives: Drives
    joints: Joints
    rows: Rows
    sparsity: Sparsity
    shapes: Shapes
    ropes: Ints  # links
    gravity: Vectors  # one row, m/s²
    gravitation: float  # G
    planar: bool
    conservative: bool  # no dampers, drag or drives
    one_sided: bool  # something can touch, or there is a rope, a limit or a motor
    ballistic: bool  # steady forces alone act, on bodies that do not tumble
    twisted: bool  # a link, joint or drive can turn some body, or there is a controller
    smooth: bool  # no expression with a jump
    size: float  # m
    duration: float  # s
