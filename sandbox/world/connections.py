"""Reads what acts on bodies: springs, dampers, joints and drives."""

from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.errors import suggest
from sandbox.physics.model import GROUND, HINGE, RAIL, ROD, WELD
from sandbox.scene import schema
from sandbox.scene.block import MAX_MAGNITUDE, Block
from sandbox.scene.expression import Call, Expression, Number
from sandbox.scene.fields import Attachment
from sandbox.world.components import DAMPER, ROPE, SPRING, BodyTable, DriveTable, Formula, JointTable, LinkTable, Points
from sandbox.world.entities import Entities
from sandbox.world.formulas import bind

LINK_KINDS = {"spring": SPRING, "damper": DAMPER, "rope": ROPE}
JOINT_KINDS = {"rod": ROD, "hinge": HINGE, "rail": RAIL, "weld": WELD}
OUT_OF_LINE = 1e-6  # of a rod's length


class Connections:
    def __init__(self, entities: Entities, bodies: BodyTable) -> None:
        self.entities, self.bodies = entities, bodies
        self._row = {entities.names[entity]: row for row, entity in enumerate(bodies.entity.tolist())}
        self.laws: list[Formula] = []
        self.drive_values: list[Formula] = []  # three for each drive

        self.links = LinkTable.concatenate([self._link(block) for block in entities.of_kind(*LINK_KINDS)])
        joints = [self._joint(block) for block in entities.of_kind(*JOINT_KINDS)]
        self.joints = JointTable.concatenate([table for table, _ in joints])
        self.joint_points = Points.concatenate([points for _, points in joints])
        self.drives = DriveTable.concatenate([self._drive(block) for block in entities.of_kind("force", "torque")])

    def _points(self, block: Block[Any], key: str, end: Attachment) -> Points:
        rows = np.full(block.count, GROUND)
        if end.body is not None:
            try:
                rows = np.array([self._row[name] for name in block.names(key, end.body)])
            except KeyError as missing:
                name = missing.args[0]
                raise block.error(key, f"there is no body '{name}'{suggest(name, self._row)}") from None
        return Points(rows, self.bodies.position[rows] if end.at is None else block.vector(key, end.at))

    def _link(self, block: Block[Any]) -> LinkTable:
        first, second = (self._points(block, "between", end) for end in block.spec.between)
        block.require("between", first.body != second.body, "both ends are on the same body")
        span, is_rope = second.at - first.at, block.kind == "rope"
        directed = not is_rope and block.spec.direction is not None
        direction = block.direction("direction") if directed else np.zeros_like(span)
        length = (span * direction).sum(axis=1) if directed else np.linalg.norm(span, axis=1)
        stiffness, law = np.zeros(block.count), np.full(block.count, -1)
        if is_rope:
            length = block.positive("length", default=length)
        if isinstance(spring := block.spec, schema.Spring):
            length = (block.number if directed else block.not_negative)("length", default=length)
            stiffness = block.not_negative("stiffness")
            if spring.tension is None:
                block.require("stiffness", spring.stiffness is not None, "this key is required (or give 'tension')")
            else:
                block.require("tension", spring.stiffness is None, "give either 'stiffness' or 'tension', not both")
                law = self._laws(bind(block, "tension", spring.tension))
        return LinkTable(
            entity=self.entities.ids(block),
            kind=np.full(block.count, LINK_KINDS[block.kind]),
            first=first,
            second=second,
            stiffness=stiffness,
            rest_length=length,
            damping=np.zeros(block.count) if is_rope else block.not_negative("damping"),
            direction=direction,
            law=law,
        )

    def _laws(self, formulas: list[Formula]) -> Any:
        distinct = formulas[:1] if formulas[0] is formulas[-1] else formulas
        self.laws += distinct
        return len(self.laws) - len(distinct) + np.arange(len(formulas)) % len(distinct)

    def _joint(self, block: Block[Any]) -> tuple[JointTable, Points]:
        bodies, points = self._rod_ends(block) if block.kind == "rod" else self._joined_ends(block)
        endless = np.full(block.count, np.inf)
        table = replace(
            JointTable.zeros(block.count),
            entity=self.entities.ids(block),
            kind=np.full(block.count, JOINT_KINDS[block.kind]),
            end_count=np.full(block.count, bodies.shape[1]),
            lowest=-endless,
            highest=endless,
        )
        if block.kind == "rail":
            table = replace(table, direction=block.direction("direction"))
        if block.kind == "hinge":
            table = replace(table, **_hinge_columns(block))
        return table, Points(bodies, points)

    def _joined_ends(self, block: Block[schema.Joint]) -> tuple[Any, Any]:
        """Bodies (copies, 2), and their common point (copies, 2, 3)."""
        named = [self._points(block, "joins", Attachment(name, None)).body for name in block.spec.joins]
        bodies = np.column_stack([np.full(block.count, GROUND), *named][-2:])
        block.require("joins", bodies[:, 0] != bodies[:, 1], "a body cannot be joined to itself")
        if block.kind != "hinge":  # whose angle is the second body's against the first
            bodies = np.where(self.bodies.fixed[bodies[:, 1:]], bodies[:, ::-1], bodies)
        at = block.vector("at") if block.kind == "hinge" else self.bodies.position[bodies[:, 1]]
        return bodies, np.stack([at, at], axis=1)

    def _rod_ends(self, block: Block[schema.Rod]) -> tuple[Any, Any]:
        """Bodies (copies, ends) and points (copies, ends, 3), the outermost two first."""
        block.afford("between", len(block.spec.between) ** 2)
        ends = [self._points(block, "between", end) for end in block.spec.between]
        bodies, points = (np.column_stack([end.body for end in ends]), np.stack([end.at for end in ends], axis=1))
        block.require("between", (bodies != bodies[:, :1]).any(axis=1), "every end is on the same body")
        copies = np.arange(block.count)
        outer = np.linalg.norm(points - points[:, :1], axis=2).argmax(axis=1)
        other = np.linalg.norm(points - points[copies, outer, None], axis=2).argmax(axis=1)
        inner = np.ones(bodies.shape, dtype=bool)
        inner[copies, outer] = inner[copies, other] = False
        order = np.argsort(inner, axis=1, kind="stable")
        bodies, points = bodies[copies[:, None], order], points[copies[:, None], order]
        span = points[:, 1:2] - points[:, :1]
        squared = (span**2).sum(axis=2)
        block.require("between", squared > 0, "its ends are at one point; use a hinge to pin bodies together")
        aside = np.linalg.norm(np.cross(points - points[:, :1], span), axis=2) / squared
        problem = f"its ends are not in line (one is off by {aside.max():.2g} of its length); a rod is straight"
        block.require("between", aside <= OUT_OF_LINE, problem)
        return bodies, points

    def _drive(self, block: Block[Any]) -> DriveTable:
        spec, is_torque = block.spec, block.kind == "torque"
        on = self._points(block, "on", Attachment(spec.on, None) if is_torque else spec.on)
        block.require("on", on.body != GROUND, "must be a body, or a point of one")
        value: tuple[Expression, ...] = spec.value
        if not is_torque and spec.direction is not None:
            block.require("value", len(value) == 1, "is one number where 'direction' is given")
            directions = block.direction("direction")
            for size, direction in zip(bind(block, "value", value[0]), directions, strict=True):
                self.drive_values += [Formula(Call("*", (size.tree, Number(d))), size.location) for d in direction]
        else:
            entries = 1 if is_torque and block.dimensions == 2 else block.dimensions
            wanted = "one number in a 2D world" if entries == 1 else f"a vector of {entries} entries"
            block.require(
                "value", len(value) == entries, f"must be {wanted}" + ", or a number with 'direction'" * (not is_torque)
            )
            padding = (Number(0.0),) * (3 - entries)
            value = padding + value if is_torque else value + padding
            used = np.array([entry != Number(0.0) for entry in value]) | [False, False, entries == 1]
            directions = np.tile(used * (used.sum() == 1), (block.count, 1))
            columns = [bind(block, "value", entry) for entry in value]
            self.drive_values += [formula for vector in zip(*columns, strict=True) for formula in vector]
        return DriveTable(self.entities.ids(block), on, np.full(block.count, is_torque), directions)


def _hinge_columns(block: Block[schema.Hinge]) -> dict[str, Any]:
    spec = block.spec
    block.require("axis", block.dimensions == 3 or spec.axis is None, "a 2D hinge turns about z")
    driven = spec.speed is not None or spec.max_torque is not None
    if block.dimensions == 3 and (driven or spec.limits is not None):
        block.require("axis", spec.axis is not None, "limits and motors need an axis; a ball joint has neither")
    columns = {
        "direction": block.direction("axis"),
        "stiffness": block.not_negative("stiffness"),
        "damping": block.not_negative("damping"),
        "speed": block.number("speed"),
        "max_torque": block.not_negative("max_torque", default=MAX_MAGNITUDE * driven),
    }
    if spec.limits is not None:
        block.require("limits", len(spec.limits) == 2, "takes the lowest and the highest angle, as in [-1, 1]")
        lowest, highest = (block.number("limits", limit) for limit in spec.limits)
        block.require("limits", lowest <= highest, "the lowest angle comes first")
        columns |= {"lowest": lowest, "highest": highest}
    return columns
