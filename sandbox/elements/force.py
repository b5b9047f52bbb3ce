"""[[force]]: any expression, on a point of a body or on each of a set."""

from sandbox.formula.graph import Node
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene import fields
from sandbox.scene.keys import REQUIRED, Target, key
from sandbox.world.drawing import Drawing, Drawn, Form, Tool, handy
from sandbox.world.drives import Drive, DriveKeys


def _drawn(drawn: Drawing) -> Drawn:
    size = handy(5 * drawn.mass * (drawn.reach / drawn.unit or 1))
    return {"on": drawn.written(drawn.subject), "direction": drawn.direction, "value": size}


class Force(Drive):
    material, is_torque = "red-rubber", False

    class Keys(DriveKeys):
        on: Target = key('A body, a point of one, or a set such as "ball*", each of which is `self`.', "m", REQUIRED)
        value: fields.Scalars = key(
            "A vector, or a number with direction. It may use t and any quantity.", "N", REQUIRED
        )
        direction: fields.Vector | None = key("The line along which one number acts.")

    tool = Tool("Force", Form.ARROW, "Drag from a body along the force.", _drawn)

    def read_direction(self) -> Floats:
        if self.spec.direction is None:
            return super().read_direction()
        self.block.require("value", len(self.spec.value) == 1, tr("is one number where 'direction' is given"))
        return self.block.direction("direction")

    def as_vector(self, parts: list[Node]) -> Vector:
        assert self.drives is not None
        return (
            Vector(*parts)
            if self.spec.direction is None
            else self.vector(self.drives.direction[self.copies]) * parts[0]
        )
