"""The Model: everything about a scene that does not change while it runs.

Body 0 is the ground. A body that can turn also has a *rotor*. Velocities and forces are stored by *slot*:
a row for each body, then a row for each rotor, holding its spin or torque in world axes.
Last comes a row for each controller, whose states change as velocities do, so that every method integrates them.

The Model knows no element. Their physics is in Batches: compiled formulas, each with its table of copies.
"""

from enum import IntEnum

from sandbox.physics.bundle import Bundle, Flags, Floats, Indices, Ints, Matrix, Triples, Vectors, WholeMatrix
from sandbox.physics.shapes import Shapes

GROUND = 0
# Derived values, which formulas read beside the state. After the accelerations, by slot, come the multipliers of the
# rows and of the stops, and then a program's own sums.
VARIABLE, KINETIC, POTENTIAL, HAND_FORCE, ACCELERATIONS = 0, 1, 2, 3, 6
CROWD_LANES = 4  # pairs at once, on every processor, so that all add up in one order


class Account(IntEnum):
    """Where a force's work is booked."""

    STORED = 0
    LOST = 1
    INPUT = 2


class Bodies(Bundle):
    mass: Floats  # kg; 0 for the ground, poles and walls
    rotor: Ints  # -1 for a body that cannot turn
    is_driven: Flags  # its motion is given
    inverse_mass: Vectors  # by slot: 1/mass, or 1/inertia about the body's own axes; 0 where held
    inertia: Vectors  # by rotor: principal moments, kg m²
    attributes: Matrix  # what formulas may read: a row for each attribute, and a column for each body; then tables


class Batches(Bundle):
    routine: Ints  # the address of its machine code
    count: Ints  # of copies
    index_start: Ints
    parameter_start: Ints
    target: Ints  # for a sum, the derived value that it adds to
    indices: Indices
    parameters: Floats


class Program(Bundle):
    """Works out quantities: first the sums that they read, and then the results."""

    sums: Batches
    results: Batches
    copied: WholeMatrix  # (value of the state, result), for the results that need no arithmetic
    contacts: WholeMatrix  # (body, other body, ContactPart, derived value)
    width: int  # how many results
    derived_size: int
    reads_energy: bool
    reads_reactions: bool  # accelerations, multipliers or contact, which feedback may not read


class Rows(Bundle):
    """Held measures, each an equation g = 0 or only ġ = 0, with ġ = J·motion + offset and g̈ = J·acceleration + bias."""

    entity: Ints
    driven: Ints  # the rows that have an offset, and so do work
    geometry: Batches  # write g, J and the offset
    bias: Batches
    holonomic: bool  # every row holds positions, and none moves with time


class Sparsity(Bundle):
    """Where J and the factors of J·M⁻¹·Jᵀ are not zero. J is a list of entries: a slot and a 3-vector."""

    entry_start: Indices  # by row
    entry_slot: Indices
    factor_start: Indices  # by row, into the strict lower triangle; the upper one mirrors it
    factor_column: Indices
    products: Triples  # (place among the factors, entry, entry) for each term of the matrix


class StopKind(IntEnum):
    LIMIT = 0  # a gap that may not close: a rope, a hinge's limit
    DRY = 1  # a rate held by a bounded force: a brake, a real motor
    SWITCH = 2  # a jump in a typed expression. If it depends on velocities it can stick, as −sign(v) does.


# What is worked out for each stop. A switch's gap is its distance from jumping, and its rate is what it tests.
# The SETTING is a limit's restitution, a dry stop's bound, or the mode that a switch's expression now asks for.
GAP, RATE, BIAS, SETTING, STOP_WIDTH = range(5)


class Stops(Bundle):
    """Laws that hold only at times. The switches come last, in the order of the state's modes."""

    kind: Ints
    entity: Ints
    account: Ints  # where its work is booked
    is_essential: Flags  # a switch that a held measure reads, and so every method must follow
    entry_start: Indices
    entry_slot: Indices
    batches: Batches  # write the table above, the Jacobian, and the force that a unit multiplier applies
    reads_multipliers: bool  # a bound follows the joints' forces, as a rail's friction does


class PairLaws(Bundle):
    """Potentials between more pairs than are worth listing, or within a cutoff."""

    forces: Batches
    energies: Batches
    cutoff: Floats  # m
    membership: WholeMatrix  # by law and body: 1 if it is in the first set, plus 2 if it is in the second
    crowd_start: Ints  # by law, into `members`. A law that has any is compiled as in `formula/crowds.py`.
    members: Indices  # with room to read a vector past the last
    attributes: Matrix  # a column for each of those
    jolt: float  # m/s²: the greatest jump in an acceleration as a pair crosses its cutoff
    routine: int  # the address of `pair_laws.apply_pair_laws`


class Model(Bundle):
    bodies: Bodies
    forces: Batches  # add to the stored, the resisting and the driving forces
    forces_in_pymunk: int  # how many of those batches, from the first, pymunk has itself
    pair_laws: PairLaws
    feedback: Program  # the sums that the forces read
    kinetic: Batches
    potential: Batches
    quadratures: Batches  # three for each energy that has no formula: its two limits, and its integrand
    rows: Rows
    sparsity: Sparsity
    stops: Stops
    events: Program  # a result for each, which is positive where its condition holds
    shapes: Shapes
    orders: int
    switches: int
    controllers: int
    gravity: Vectors  # one row, m/s²
    planar: bool
    conservative: bool  # no force depends on velocity or time, or does work that must be booked
    one_sided: bool  # something can touch, or there is a stop or an event
    ballistic: bool  # steady forces alone act
    twisted: bool  # some force or joint can turn a body, or there is a controller
    is_network: bool  # it has only particles that never touch, under built-in laws and with none between pairs
    typed: bool  # some law is a user's expression
    pulse_indicators: Program  # the dips of `formula/pulses.py`, and then its phases
    first_phase: int
    keeps_to_dt: bool  # some law can have no indicators
    smooth: bool  # no law has a kink or a jump
    size: float  # m
    duration: float  # s
