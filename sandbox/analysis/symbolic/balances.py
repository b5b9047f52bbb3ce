"""Newton's law for each body, as read off its free-body diagram: a term for each arrow."""

from collections.abc import Iterator

import sympy

from sandbox.analysis.symbolic.algebra import Expr, Matrix, factored, grouped, simplest
from sandbox.analysis.symbolic.forces import STORED, Action, Forces
from sandbox.analysis.symbolic.kinematics import Joint, Kinematics, Z
from sandbox.analysis.symbolic.sheet import Equation
from sandbox.world.components import Pairing


def force_balances(forces: Forces, legend: dict[Expr, str]) -> Iterator[Equation]:
    """The joints' forces are unknowns, which this adds to the legend."""
    kinematics = forces.kinematics
    reactions = [action for joint in kinematics.joints for action in _reactions(kinematics, joint, legend)]
    variables = [each.symbols[order] for order in (2, 1, 0) for each in kinematics.coordinates]
    for shape in (shape for shape in kinematics.shapes if not shape.fixed):
        own = [action for action in (*forces.actions, *reactions) if action.body == shape.row and action.size != 0]
        acceleration = kinematics.rate(kinematics.rate(kinematics.positions[shape.row]))
        for words, axis in _axes(kinematics, shape.row):
            terms = [action.size * _short(action.direction.dot(axis)) for action in own if action.end]
            yield Equation(
                grouped(shape.mass * simplest(acceleration.dot(axis)), variables), terms, f"{shape.name}, {words}"
            )
        if kinematics.planar and any(spin := kinematics.attitudes[shape.row].spin):
            levers = [
                kinematics.arm(action.end).cross(action.direction) if action.end else action.direction for action in own
            ]
            terms = [action.size * _short(lever[2]) for action, lever in zip(own, levers, strict=True)]
            yield Equation(
                [shape.inertia[2] * kinematics.rate(spin[2])], terms, f"{shape.name}, moments about its centre"
            )
    for joint in kinematics.joints:
        if joint.kind == Pairing.STRUT and len(joint.ends) > 2:
            yield from _massless(kinematics, joint, list(_reactions(kinematics, joint, legend)))


def _short(expression: Expr) -> Expr:
    return factored(simplest(expression))


def _axes(kinematics: Kinematics, body: int) -> list[tuple[str, Matrix]]:
    rods = [
        joint.name
        for joint in kinematics.joints
        if joint.kind == Pairing.STRUT and any(end.body == body for end in joint.ends)
    ]
    railed = any(joint.kind == Pairing.SLIDER and joint.ends[1].body == body for joint in kinematics.joints)
    if kinematics.planar and len(rods) == 1 and not railed:
        along = kinematics.rods[rods[0]]
        return [(f"across {rods[0]}", Z.cross(along)), (f"along {rods[0]}", along)]
    return [(f"along {name}", axis) for name, axis in zip("xyz", kinematics.axes, strict=False)]


def _reactions(kinematics: Kinematics, joint: Joint, legend: dict[Expr, str]) -> Iterator[Action]:
    def unknown(name: str, meaning: str) -> Expr:
        legend[symbol := sympy.Symbol(name, real=True)] = meaning
        return symbol

    names = [kinematics.shapes[end.body].name for end in joint.ends]
    if joint.kind == Pairing.STRUT and len(joint.ends) > 2:
        along = kinematics.rods[joint.name]
        parts = [("T", -along, "pull along it"), ("f", Z.cross(along), "push across it, anticlockwise")]
        if not kinematics.planar:
            parts = [
                (f"R_{letter}", axis, f"force along {letter}")
                for letter, axis in zip("xyz", kinematics.axes, strict=True)
            ]
        for end, name in zip(joint.ends, names, strict=True):
            for letter, direction, words in parts:
                yield Action(
                    STORED, end.body, unknown(f"{letter}_{name}", f"{joint.name}'s {words}, on {name}"), direction, end
                )
        return
    parts_on_second: list[tuple[Expr, Matrix, bool]] = []
    if joint.kind == Pairing.STRUT:
        span = kinematics.point(joint.ends[0]) - kinematics.point(joint.ends[1])
        along = kinematics.rods[joint.name] * (
            1 if kinematics.reader.value(span.dot(kinematics.rods[joint.name])) > 0 else -1
        )
        parts_on_second.append((unknown(f"T_{joint.name}", f"the tension of {joint.name}"), along, True))
    elif joint.kind == Pairing.SLIDER:
        for letter, normal in zip(("N", "S"), kinematics.normals(joint), strict=False):
            parts_on_second.append(
                (unknown(f"{letter}_{joint.name}", f"{joint.name}'s force on {names[1]}, square to it"), normal, True)
            )
    else:
        for letter, axis in zip("xyz", kinematics.axes, strict=False):
            parts_on_second.append(
                (unknown(f"R_{letter}_{joint.name}", f"{joint.name}'s force on {names[1]}, along {letter}"), axis, True)
            )
    if joint.kind not in (Pairing.STRUT, Pairing.PIVOT) and kinematics.planar:
        parts_on_second.append((unknown(f"M_{joint.name}", f"{joint.name}'s torque on {names[1]}"), Z, False))
    for size, direction, is_force in parts_on_second:
        for end, sign in zip(joint.ends, (-1, 1), strict=True):
            yield Action(STORED, end.body, sign * size, direction, end if is_force else None)
        if is_force and joint.kind == Pairing.SLIDER:  # it acts where the slider is now, not where it started
            slid = kinematics.point(joint.ends[1]) - kinematics.point(joint.ends[0])
            yield Action(STORED, joint.ends[0].body, -size, slid.cross(direction), None)


def _massless(kinematics: Kinematics, joint: Joint, actions: list[Action]) -> Iterator[Equation]:
    """A rod has no mass, so what it does to its bodies has no moment about any of them."""
    support = min(joint.ends, key=lambda end: not kinematics.shapes[end.body].fixed)
    moments = [(kinematics.point(a.end) - kinematics.point(support)).cross(a.direction) for a in actions if a.end]
    for axis in (Z,) if kinematics.planar else kinematics.axes:
        terms = [action.size * _short(moment.dot(axis)) for action, moment in zip(actions, moments, strict=True)]
        yield Equation(terms, [], f"{joint.name}, moments about {kinematics.shapes[support.body].name}")
