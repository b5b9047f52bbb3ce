"""[[rail]]: a point of the second body stays on a line of the first, and neither turns against the other unless it may.

Its travel is along that line, from 0 at the start, and may have limits, a motor and friction.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from sandbox.formula.derivatives import rate
from sandbox.formula.graph import Node
from sandbox.formula.laws import Account, Holds, Law, Slips
from sandbox.formula.vector import Vector
from sandbox.language import phrase
from sandbox.physics.rotations import perpendiculars
from sandbox.scene import fields
from sandbox.scene.keys import REQUIRED, key
from sandbox.world.components import Pairing, Points
from sandbox.world.connectors import JointKeys
from sandbox.world.drawing import Form, Tool
from sandbox.world.motors import Motorised

GROOVE_REACH = 1e4  # scene sizes: a rail has no ends, but pymunk's groove has


class Rail(Motorised):
    material, coordinate_names, strength_key = "stone", ("travel", "speed"), "max_force"
    slides, unlike_pymunk = True, phrase("it has nothing like the motor or friction of the {kind} '{name}'")
    quantities = {"travel": "m", "speed": "m/s", "force": "N"}

    class Keys(JointKeys):
        direction: fields.Vector = key("The line along which it slides.", None, REQUIRED)
        at: fields.Vector | None = key("The point that slides; by default, the second body's centre.", "m")
        turns: fields.Flag = key("Whether the second body may turn, as a pin in a slot does.", "", False)
        limits: fields.Vector | None = key("The lowest and the highest travel, from 0 at the start.", "m")
        speed: fields.Scalar | None = key("Its motor's m/s, which may use t.", "m/s")
        max_force: fields.Scalar | None = key("Of its motor or brake, in newtons.", "N")
        friction: fields.Scalar = key("Resists sliding with this × the force across the rail.", "", 0)

    tool = Tool(
        "Rail",
        Form.ARROW,
        "Drag from a body along the way that it may slide.",
        lambda drawn: {"joins": drawn.joins, "direction": drawn.direction},
    )

    def read(self) -> None:
        self.turns = self.shared_flag("turns")
        self.join(Pairing.SLOT if self.turns else Pairing.SLIDER, self.block.direction("direction"), self.spec.at)
        self.along = self.first.body.carries(self.direction)
        self.travel = self.offset.dot(self.along)
        self.speed, self.friction = rate(self.travel), self.number("friction")
        self.read_motor()

    def laws(self) -> Iterator[Law]:
        normals = perpendiculars(self.direction)[: self.dimensions - 1]
        yield from (across := [Holds(self.offset.dot(self.first.body.carries(normal))) for normal in normals])
        yield from () if self.turns else self.aligned()
        yield from self.motor_laws()
        if self.values(self.friction).any():
            yield Slips(self.speed, self.friction * Vector(*(law.force for law in across)).length, Account.LOST)

    @cached_property
    def force(self) -> Node:
        """On the second body, along the rail."""
        return self.load.force.dot(self.along)

    @property
    def is_in_pymunk(self) -> bool:
        return self.motor is None and not self.values(self.friction).any()

    def add_to_pymunk(self, rig: Any) -> None:
        first, second = self.first.points, self.second.points
        rig.groove(first, second, self.direction * GROOVE_REACH * self.world.size)
        if not self.turns:
            rig.turning("GearJoint", first, second, rig.angles(first, second), 1.0)
        if self.bounds:  # as a distance from a point further back on the line
            low, high = map(self.values, self.bounds)
            back = self.world.size + abs(low)
            behind = Points(first.body, first.at - self.direction * back[:, None])
            rig.report(rig.link("SlideJoint", behind, second, back + low, back + high), *self.stops)
