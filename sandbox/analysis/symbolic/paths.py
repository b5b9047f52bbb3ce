"""A body that is held on a curve, for which the curve's own variable is the natural coordinate."""

import numpy as np
import sympy

from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, length, simplest
from sandbox.analysis.symbolic.kinematics import Coordinate, Kinematics
from sandbox.analysis.symbolic.shapes import Z
from sandbox.language import tr

LOOKS, REFINEMENTS = 200, 5  # in finding where it starts


def on_path(
    kinematics: Kinematics, entity: int, bodies: list[int]
) -> tuple[dict[Coordinate, Expr], list[Matrix]] | None:
    """What its coordinates become, and the directions across the curve."""
    reader, world = kinematics.reader, kinematics.world
    (block, copy), name, variable = world.origin(entity), world.names[entity], sympy.Dummy(real=True)
    parts = [reader.written(block, copy, tree, {"s": variable}) for tree in getattr(block.spec, "path", None) or ()]
    if not parts or None in parts:
        return None
    bead, *carriers = sorted(set(bodies), key=lambda row: row in _carriers(kinematics, entity))
    own, carrier = kinematics.square[bead], kinematics.shapes[carriers[0]]
    if len(own) < len(parts):
        raise OutOfReachError(tr("{name} is on more than one track", name=kinematics.shapes[bead].name))
    path, (low, high) = sympy.Matrix([*parts, 0][:3]), (block.number("range", each)[copy] for each in block.spec.range)
    span = high - low
    for _ in range(REFINEMENTS):
        looks = np.linspace(low, high, LOOKS // (1 + 4 * (high - low < span)))
        points = np.array([reader.numbers(path, reader.values | {variable: sympy.Float(look)}) for look in looks])
        best = int(np.nanargmin(np.linalg.norm(points - world.bodies.position[bead], axis=1)))
        low, high = looks[max(best - 1, 0)], looks[min(best + 1, len(looks) - 1)]
    meaning = tr("where {name} is on {other}, as its s", name=kinematics.shapes[bead].name, other=name)
    place = kinematics.new("s", name, bead, meaning, exact(round(looks[best], 12)), span / 6).symbols[0]
    path = path.xreplace({variable: place})
    target = kinematics.position(carrier.row) + kinematics.carried(carrier.row, path - carrier.centre)
    formulas = {each: target[k] - (kinematics.positions[bead][k] - each.symbols[0]) for k, each in enumerate(own)}

    tangent = path.diff(place)
    sides = [Z] if kinematics.planar else sorted(kinematics.axes, key=lambda axis: tangent.dot(axis) != 0)
    ways = [first := sides[0].cross(tangent), tangent.cross(first)]
    units = ((way.applyfunc(simplest) / length(way, reader.value)) for way in ways)
    return formulas, [kinematics.carried(carrier.row, way) for way in units]


def _carriers(kinematics: Kinematics, entity: int) -> list[int]:
    element, copy = kinematics.world.element(entity)
    return [int(element.carriers[copy])]
