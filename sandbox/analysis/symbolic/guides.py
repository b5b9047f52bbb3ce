"""A distance that is held brings in an angle as a coordinate, and a line that is held a travel along it."""

from typing import Any

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr, expanded, fraction, length, root, roots_in, simplest
from sandbox.analysis.symbolic.kinematics import TIME, Coordinate, Kinematics
from sandbox.analysis.symbolic.rows import Form, Row
from sandbox.analysis.symbolic.shapes import Z
from sandbox.language import tr


class Guides:
    def __init__(self, kinematics: Kinematics) -> None:
        self.kinematics, self.reader = kinematics, kinematics.reader

    def outermost(self, coordinates: Any) -> list[Coordinate]:
        order = self.kinematics.order
        return sorted(coordinates, key=lambda c: (-order.index(c.body), -self.kinematics.coordinates.index(c)))

    def _square(self, form: Form) -> list[Coordinate]:
        """Those of the outermost body's square coordinates that the row reads."""
        own = [c for c in self.outermost(form.slopes) if c in self.kinematics.square[c.body]]
        return [c for c in own[::-1] if c.body == own[0].body]

    def line(self, row: Row, form: Form) -> dict[Coordinate, Expr]:
        """Where it holds a body to a line or a plane: what that body's coordinates become."""
        own = self._square(form)
        places = [each.symbols[0] for each in own]
        if form.measure is None or not own or any(form.slopes[each].has(*places) for each in own):
            return {}
        normal = sympy.Matrix([simplest(form.slopes[each]) for each in own])
        rest = form.measure.xreplace(dict.fromkeys(places, sympy.S.Zero))
        if not form.is_constant(normal.dot(normal)):
            return {}
        if len(own) == 1 and form.is_geared:
            return {}  # a wheel's angle should go, and the travel stay
        if len(own) != 2:
            pivot = int(np.abs(self.reader.numbers(normal)).argmax())
            if len(own) == 3:
                self.kinematics.square[own[0].body] = []
            others = normal.dot(places) - normal[pivot] * places[pivot]
            return {own[pivot]: simplest(-(rest + others) / normal[pivot])}
        size = length(normal, self.reader.value)
        normal = (normal / size).applyfunc(simplest)
        along, travel = self._travel(row, form, own, normal)
        formulas = (-rest / size * normal + along * travel).applyfunc(simplest)
        return dict(zip(own, formulas, strict=True))

    def _travel(self, row: Row, form: Form, own: list[Coordinate], normal: Any) -> tuple[Any, Expr]:
        """The direction of a line, and the distance along it. A slope's runs downhill from the start."""
        kinematics, reader, body = self.kinematics, self.reader, own[0].body
        along, places = sympy.Matrix([-normal[1], normal[0]]), [each.symbols[0] for each in own]
        frame, start = kinematics.positions[body].jacobian(places), sympy.Matrix([each.start for each in own])
        origin = kinematics.positions[body].xreplace(dict.fromkeys(places, sympy.S.Zero))
        parent = min(
            (each for each in row.bodies if each != body), default=0, key=lambda b: b not in kinematics.positions
        )
        name, moving = kinematics.shapes[body].name, normal.free_symbols & {TIME, *normal.atoms(sympy.Dummy)}
        if moving:
            hub = kinematics.position(parent).applyfunc(lambda e: expanded(e).as_independent(*moving, as_Add=True)[0])
            base, meaning = (
                frame.T * (hub - origin),
                tr("{name}'s distance along {other}, from where that turns", name=name, other=row.name),
            )
        else:
            shift = kinematics.position(parent) - kinematics.shapes[parent].centre
            base, meaning = start + frame.T * shift, tr("{name}'s travel along {other}", name=name, other=row.name)
        begun = simplest(self.kinematics.at_start((start - base).dot(along)))
        lead = reader.value(begun) if moving else reader.numbers(frame * along) @ [1e-6, -1, 1e-9]
        along, begun = (-along, -begun) if lead < 0 else (along, begun)
        travel = kinematics.new("s", name, body, meaning, begun)
        kinematics.square[body].insert(0, travel)
        if kinematics.planar:
            axis = frame * along
            across = Z.cross(axis) * (1 if reader.value(axis[0]) >= 0 else -1)
            kinematics.natural_axes[body] = [
                (tr("along {name}", name=row.name), axis),
                (tr("across {name}", name=row.name), across),
            ]
        elif not moving:
            axis, across = frame * along, frame * normal
            ways = (
                (tr("along {name}", name=row.name), axis),
                (tr("across {name}", name=row.name), across),
                ("sideways", axis.cross(across).applyfunc(simplest)),
            )
            kinematics.natural_axes[body] = list(ways)
        return along, travel.symbols[0] + base.dot(along)

    def sphere(self, row: Row, form: Form) -> dict[Coordinate, Expr]:
        """Likewise where it holds a body at a distance from some point."""
        own = self._square(form)
        places = [each.symbols[0] for each in own]
        if form.measure is None or len(own) < 2:
            return {}
        squares = [each for each in roots_in(form.measure) if each.has(*places)] or [form.measure]
        stand_in = sympy.Dummy(positive=True)
        outer = form.measure.xreplace({squares[0]: stand_in})
        curvature = sympy.hessian(squares[0], places).applyfunc(simplest)
        if outer.has(*places) or curvature != curvature[0] * sympy.eye(len(own)) or curvature.has(sympy.Dummy, TIME):
            return {}
        zero = dict.fromkeys(places, sympy.S.Zero)
        centre = sympy.Matrix([simplest(-squares[0].diff(place).xreplace(zero) / curvature[0]) for place in places])
        least = simplest(squares[0].xreplace(dict(zip(places, centre, strict=True))))
        roots = sympy.solve(outer, stand_in) if squares[0] != form.measure else [sympy.S.Zero]
        if len(roots) != 1:
            return {}
        radius = root(
            fraction(2 * (roots[0] - least) / curvature[0])
            if least or not roots[0].is_Pow
            else roots[0] * 2 / curvature[0],
            self.reader.value,
        )
        arm = self._arm(own, centre)
        along = self._direction(row, own, (arm / length(arm, self.reader.value)).applyfunc(simplest))
        return dict(zip(own, centre + radius * along, strict=True))

    def _arm(self, own: list[Coordinate], centre: Any) -> Any:
        """From the centre, at the start. That is quicker found from a body that moves with the centre."""
        kinematics, start = self.kinematics, sympy.Matrix([each.start for each in own])
        for row, position in kinematics.positions.items() if len(own) == len(kinematics.axes) else ():
            if not (offset := centre - position[: len(own), :]).has(sympy.Dummy):
                centre = offset + kinematics.shapes[row].centre[: len(own), :]
                break
        return (start - self.kinematics.at_start(centre)).applyfunc(simplest)

    def _direction(self, row: Row, own: list[Coordinate], start: Any) -> Any:
        kinematics, body = self.kinematics, own[0].body
        frame = kinematics.positions[body].jacobian([each.symbols[0] for each in own])
        is_contact = row.term in kinematics.regime.contacts
        what = f"{kinematics.shapes[body].name} on {row.name}" if is_contact else row.name
        height = self.reader.value((kinematics.upright.T * frame * start)[1])
        up = height > 0 if is_contact else kinematics.stands_up(frame * start)
        if len(own) == 3:
            return kinematics.pointing(row.name, body, start, what, up)[0][:, 0]
        rises = np.abs(self.reader.numbers((kinematics.upright.T * frame)[1, :]))
        order = slice(None, None, -1 if rises[0] > rises[1] else 1)
        along = sympy.Matrix(kinematics.tilt(row.name, body, what, start[order], up)[1][order])
        for each in (each for each in row.bodies if kinematics.planar and (each == body or len(row.bodies) > 2)):
            axis = frame * along
            kinematics.natural_axes[each] = [
                (tr("across {name}", name=row.name), Z.cross(axis)),
                (tr("along {name}", name=row.name), axis),
            ]
        return along
