"""Where a bead is on a curve, as formulas.

The nearest point is searched for, and has no slope. Round it the curve is taken as its osculating parabola, which has
the curve's own first and second derivatives, and those are all that a law needs.
"""

from dataclasses import dataclass

import numpy as np

from sandbox.formula.graph import ZERO, Node, apply, where
from sandbox.formula.leaves import parameter
from sandbox.formula.vector import Vector
from sandbox.physics.bundle import Floats
from sandbox.physics.collision.curves import TERMS
from sandbox.world.curves import Curve

# A piece's row: what `nearest` reads; the length before it and its own; a direction across it; and its terms.
BEFORE, LENGTH, ACROSS, FIRST_TERM, WIDTH = 7, 8, 9, 12, 12 + 3 * TERMS
NEWTON_STEPS = 3  # from a chord's guess, which is right to two digits
LEAN = 0.005  # of the curve's size: how near to a crossing the bead's heading tells which branch it is on


def table_of(curve: Curve) -> Floats:
    starts, tangents = curve.points(-1.0), curve.tangents(0.0)
    chords = curve.points(1.0) - starts
    lengths = np.linalg.norm(chords, axis=1)
    across = [np.eye(3)[np.abs(tangents[0]).argmin()]]
    for tangent in tangents:  # carried along without twisting, so that the rows change little in a step
        across.append((side := across[-1] - tangent * (across[-1] @ tangent)) / np.linalg.norm(side))
    terms = curve.terms.swapaxes(0, 1).reshape(len(curve), -1)
    return np.column_stack([starts, chords, lengths**-2, np.cumsum(lengths) - lengths, lengths, across[1:], terms])


@dataclass(frozen=True)
class Foot:
    """In the curve's own axes."""

    misses: list[Node]  # from the curve to the bead, in each direction across it
    tangent: Vector
    length: Node  # along the curve from its start, by its chords


def foot_of(point: Vector, velocity: Vector, starts: Floats, curves: list[Curve], dimensions: int) -> Foot:
    """`starts` are where each copy's curve has its table."""
    start, count = parameter(starts), parameter([len(curve) for curve in curves])
    lean = velocity.unit * parameter([LEAN * curve.size * _comes_near_itself(curve) for curve in curves], None, True)
    place = apply("nearest", start, count, WIDTH, *point, *lean)
    row = start + WIDTH * apply("floor", place)

    def vector(column: int) -> Vector:
        return Vector(*(apply("entry", row + (column + axis)) for axis in range(dimensions)))

    def on_piece(u: Node) -> tuple[Vector, Vector, Vector]:
        value = slope = bend = Vector()
        for term in terms:
            value, slope, bend = value * u + term, slope * u + value, bend * u + slope * 2
        return value, slope, bend

    terms, u = (
        [vector(FIRST_TERM + 3 * term) for term in reversed(range(TERMS))],
        2 * (place - apply("floor", place)) - 1,
    )
    for _ in range(NEWTON_STEPS):
        value, slope, _ = on_piece(u)
        u = apply("min", apply("max", u + (point - value).dot(slope) / slope.dot(slope), -1.2), 1.2)
    u = apply("frozen", u)
    value, slope, bend = on_piece(u)
    tangent = slope.unit
    curvature = (bend - tangent * bend.dot(tangent)) * where(apply("abs", u) < 1.2, 1 / slope.dot(slope), ZERO)
    along = (point - value).dot(tangent)
    across = Vector(-tangent.y, tangent.x) if dimensions == 2 else tangent.cross(vector(ACROSS)).unit
    length = apply("entry", row + BEFORE) + apply("entry", row + LENGTH) * (u + 1) / 2 + along
    miss, normals = point - value - curvature * (along * along / 2), [across, across.cross(tangent)][: dimensions - 1]
    return Foot([miss.dot(normal) for normal in normals], tangent + curvature * along, length)


def length_of(table: Floats) -> float:
    return float(table[:, LENGTH].sum())


def _comes_near_itself(curve: Curve) -> bool:
    """Whether two stretches that are not neighbours lie close, and at an angle."""
    middles, tangents = curve.points(0.0), curve.tangents(0.0)
    lengths = np.linalg.norm(curve.points(1.0) - curve.points(-1.0), axis=1)
    apart = np.sqrt(sum((column[:, None] - column) ** 2 for column in middles.T))
    return bool(((apart < 0.6 * (lengths[:, None] + lengths)) & (tangents @ tangents.T < 0.95)).any())
