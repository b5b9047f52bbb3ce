"""[[gear]]: of two hinges or rails, the second's angle or travel is held at `ratio` times the first's."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sandbox.errors import suggest
from sandbox.formula.graph import Node
from sandbox.formula.laws import Holds, Law
from sandbox.formula.leaves import parameter
from sandbox.language import phrase, tr
from sandbox.scene import fields
from sandbox.scene.keys import REQUIRED, Entity, key
from sandbox.world.assemblies import assemblies
from sandbox.world.colliders import apart
from sandbox.world.components import SLIDING, Pairing, Points
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.element import Element
from sandbox.world.figures import Figure, Gearing, Shaft
from sandbox.world.motors import Motorised

MESHING = 1.15  # of their two radii: wheels whose axles are nearer than this have teeth


def _drawn(drawn: Drawing) -> Drawn:
    """Their rims move together. A wheel that has no hinge gains one."""
    world, spots = drawn.world, (drawn.start, drawn.end)
    bodies = world.bodies[[world.movable_body(name) for name in drawn.pair]]
    joints, owners = world.joints, np.repeat(np.arange(len(world.joints)), world.joints.end_count)
    apart, radii = bodies.position[1] - bodies.position[0], bodies.extent[:, 0]
    is_belted = np.linalg.norm(apart) > MESHING * radii.sum()
    tangent, names, rims = np.cross(drawn.plane[2], apart), [], []  # rims: metres for each unit of its joint
    for spot, radius, side in zip(spots, radii, (1, -1), strict=True):
        own = owners[
            (world.joint_points.body == drawn.row(spot)) & np.isin(joints.kind[owners], (Pairing.PIVOT, *SLIDING))
        ]
        names.append(world.names[joints.entity[own[0]]] if len(own) else drawn.add_axle(spot))
        if len(own) and joints.kind[own[0]] in SLIDING:
            is_belted = False
            rims.append(np.copysign(1, joints.direction[own[0]] @ tangent))
        else:
            rims.append(side * radius)
    return {"joins": names, "ratio": rims[0] / rims[1] * (-1 if is_belted else 1)}


class Gear(Element):
    material, quantities = "wood", {"torque": "N m"}
    unlike_pymunk = phrase("it has nothing like the rack or moving axle of the {kind} '{name}'")

    class Keys(Entity):
        joins: list[fields.Identifier] = key("Two hinges or rails.", None, REQUIRED, min_length=2, max_length=2)
        ratio: fields.Scalar = key(
            "The second's angle or travel over the first's. Meshed wheels have a negative one.", None, REQUIRED
        )

    tool = Tool(
        "Gear",
        Form.PAIR,
        "Click two wheels, or a wheel and a body on a rail. Wheels that are apart get a belt.",
        _drawn,
    )

    def read(self) -> None:
        self.ratio = self.number("ratio", self.block.number)
        self.block.require("ratio", self.values(self.ratio) != 0, tr("must not be 0"))
        self.joint_names = [self.block.names("joins", name) for name in self.spec.joins]
        self.block.require(
            "joins", np.not_equal(self.joint_names[0], self.joint_names[1]), tr("a joint cannot be geared to itself")
        )

    def connect(self) -> None:
        self.sides = [[self._joint(name) for name in names] for names in self.joint_names]
        for side in self.sides:
            alike = len({type(joint) for joint, _ in side}) == 1
            self.block.require("joins", alike, tr("each entry must be a hinge in every copy, or else a rail"))
        self.shafts = [[self._shaft(*each) for each in side] for side in self.sides]
        for first, second in zip(*self.shafts, strict=True):  # their teeth overlap
            self.world.contact_rules.append(apart(self._welded_to(first), self._welded_to(second)))
        # A hinge's angle wraps in 3D, where only the rates are held.
        self.by_rates = self.dimensions == 3
        first, second = (
            self.world.vocabulary.meanings([f"{name}.{side[0][0].coordinate_names[self.by_rates]}" for name in names])
            for names, side in zip(self.joint_names, self.sides, strict=True)
        )
        self.miss = second - self.ratio * first

    def _joint(self, name: str) -> tuple[Motorised, int]:
        world = self.world
        joint, copy = world.element(world.ids[name]) if world.ids.get(name) else (None, 0)
        if not isinstance(joint, Motorised):
            known = [world.names[entity] for each in world.elements_of(Motorised) for entity in each.entities]
            hint = tr("; name the joint that it moves on") if name in world.body_rows else suggest(name, known)
            raise self.block.error("joins", tr("there is no hinge or rail '{name}'{hint}", name=name, hint=hint))
        self.block.require(
            "joins", not getattr(joint, "is_ball", False), tr("'{name}' is a ball joint; give it an axis", name=name)
        )
        return joint, copy

    def _shaft(self, joint: Motorised, copy: int) -> Shaft:
        direction = joint.direction[copy] if joint.slides or self.dimensions == 3 else np.array([0.0, 0.0, 1.0])
        first, second = joint.first.points, joint.second.points
        return Shaft(int(first.body[copy]), int(second.body[copy]), second.at[copy], direction, joint.slides)

    def _welded_to(self, shaft: Shaft) -> np.ndarray:
        labels = assemblies(self.world, self.world.joints.kind == Pairing.RIGID, through_fixed=False)
        return np.flatnonzero(labels == labels[shaft.body])

    def laws(self) -> Iterator[Law]:
        """Scaled so that the side that moves more does so by about a metre for each of its own."""
        first, second = (side[0][0].lever for side in self.sides)
        self._scale = parameter(1 / np.maximum(1 / second, np.abs(self.values(self.ratio)) / first))
        yield Holds(rate=self.miss * self._scale) if self.by_rates else Holds(self.miss * self._scale)

    @property
    def torque(self) -> Node:
        """On the second joint: for a rail, a force."""
        return self.terms[0].laws[0].force * self._scale  # type: ignore[union-attr]

    def figures(self) -> Iterator[Figure]:
        return map(Gearing, self.entities, *self.shafts, self.values(self.ratio))

    @property
    def is_in_pymunk(self) -> bool:
        bodies = self.world.bodies
        still = bodies.fixed & ~bodies.given
        return all(still[shaft.carrier] and not shaft.slides for side in self.shafts for shaft in side)

    def add_to_pymunk(self, rig: Any) -> None:
        first, second = (Points([s.body for s in side], [s.at for s in side]) for side in self.shafts)  # type: ignore[arg-type]
        ground, ratio = Points(0 * first.body, first.at), 1 / self.values(self.ratio)
        rig.turning("GearJoint", first, second, rig.angles(ground, second) * ratio - rig.angles(ground, first), ratio)
