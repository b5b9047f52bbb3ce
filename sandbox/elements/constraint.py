"""[[constraint]]: an equation or inequality of positions, angles and time, or an equation linear in velocities."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from sandbox.formula.derivatives import loads, rate
from sandbox.formula.graph import ONE, Node, leaves, total
from sandbox.formula.laws import Holds, Law, Limits
from sandbox.formula.leaves import MOTION, POSE, Taken, parameter, reads
from sandbox.language import tr
from sandbox.scene.expression import Call, Expression
from sandbox.scene.fields import Scalar
from sandbox.scene.keys import REQUIRED, Entity, key
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.element import Element
from sandbox.world.figures import Contour, Figure

MOST_DRAWN = 12  # copies whose curves are hinted at


def _as_comparison(text: Any) -> Any:
    return re.sub(r"(?<![<>=!])=(?!=)", "==", text) if isinstance(text, str) else text


def _drawn(drawn: Drawing) -> Drawn:
    normal, centre = (
        np.cross(drawn.plane[2], drawn.direction).round(9),
        drawn.world.bodies.position[drawn.row(drawn.subject)],
    )
    terms = [
        f"{part:.9g}*{drawn.subject.body}.{axis}".removeprefix("1*")
        for axis, part in zip("xyz", normal, strict=True)
        if part
    ]
    return {"holds": f"{' + '.join(terms)} == {normal @ centre + 0:.9g}".replace("+ -", "- ")}


class Constraint(Element):
    typed_key, quantities = "holds", {"force": ""}

    class Keys(Entity):
        holds: Annotated[Scalar, BeforeValidator(_as_comparison)] = key(
            "An equation or inequality of positions, angles and t, or an equation linear in velocities.", None, REQUIRED
        )
        restitution: Scalar = key("Of an inequality, from 0 to 1.", "", 0)

    tool = Tool(
        "Constraint", Form.ARROW, "Drag from a body along a line to keep it on. Then type any equation.", _drawn
    )

    def read(self) -> None:
        self.comparisons, self.restitution = list(self._comparisons(self.spec.holds)), self.number("restitution")
        self.block.require("restitution", self.values(self.restitution) <= 1, tr("must be from 0 to 1"))

    def _comparisons(self, tree: Expression) -> Iterator[Call]:
        """A chain such as 0 <= x <= 1 is parsed as a product."""
        is_sound = isinstance(tree, Call) and tree.operation in ("*", "==", "<", "<=")
        self.block.require("holds", is_sound, tr('must be an equation or an inequality, as in "bead.y == bead.x^2"'))
        assert isinstance(tree, Call)
        yield from (
            (each for part in tree.arguments for each in self._comparisons(part)) if tree.operation == "*" else [tree]
        )

    @cached_property
    def _scaled(self) -> list[tuple[Holds | Limits, Node]]:
        return [self._law(comparison) for comparison in self.comparisons]

    def _law(self, comparison: Call) -> tuple[Holds | Limits, Node]:
        """Scaled so that it is in metres, and by what."""
        left, right = (self.typed("holds", side) for side in comparison.arguments)
        is_equation = comparison.operation == "=="
        measure, allowed = left - right if is_equation else right - left, POSE | {"time"}
        moves = bool(reads(measure) & MOTION)
        self.require_only("holds", measure, allowed | MOTION, tr("may use only positions, angles, velocities and t"))
        self.block.require("holds", is_equation or not moves, tr("an inequality cannot use velocities"))
        slopes = loads([(measure if moves else rate(measure), ONE)])
        squared = total(
            parameter(~self.world.bodies.fixed[body.rows])
            * (load.force.dot(load.force) + load.torque.dot(load.torque) / self.world.size**2)
            for body, load in slopes.items()
        )
        self.require_only("holds", squared, allowed, tr("must be linear in the velocities"))
        steepness, value = np.sqrt(self.values(squared)), self.values(measure)
        self.block.require(
            "holds", np.isfinite(value + steepness), tr("is not a number at the start, or has no gradient there")
        )
        flat = steepness == 0 if is_equation else (steepness == 0) & ((value <= 0) | (not slopes))
        problem = tr(
            "has no gradient at the start, so no force can keep it; write it so that it changes as a body leaves it"
        )
        self.block.require("holds", ~flat, problem)
        scale = parameter(1 / np.where(steepness > 0, steepness, np.abs(value) / self.world.size))
        if not is_equation:
            return Limits(measure * scale, self.restitution), scale
        return Holds(rate=measure * scale) if moves else Holds(measure * scale), scale

    def laws(self) -> Iterator[Law]:
        return (law for law, _ in self._scaled)

    def figures(self) -> Iterator[Figure]:
        for law, _ in self._scaled if self.dimensions == 2 else ():
            measure = law.gap if isinstance(law, Limits) else law.measure
            bodies = {leaf.owner for leaf in leaves([measure or ONE]) if leaf.operation == "position"}
            if measure and reads(measure) == {"position"} and len(bodies) == 1 and self.block.count <= MOST_DRAWN:
                yield from (Contour(*Taken(copy).nodes([measure])) for copy in np.arange(self.block.count)[:, None])

    @cached_property
    def force(self) -> Node:
        """The multiplier: its force is this times the gradient of left − right, or for an inequality of its gap."""
        return total(law.force * scale for law, scale in self._scaled)
