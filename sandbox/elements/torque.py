"""[[torque]]: any expression, on a body or on each of a set."""

from sandbox.scene.fields import Scalars
from sandbox.scene.keys import REQUIRED, Members, key
from sandbox.world.drawing import Drawing, Drawn, Form, Tool, handy
from sandbox.world.drives import Drive, DriveKeys


def _drawn(drawn: Drawing) -> Drawn:
    size = handy(2 * drawn.world.bodies.inertia[drawn.row(drawn.subject)].max())
    return {"on": drawn.subject.body, "value": size * drawn.plane[2] if drawn.world.settings.dimensions == 3 else size}


class Torque(Drive):
    is_torque = True

    class Keys(DriveKeys):
        on: Members = key('A body, or a set such as "ball*", each of which is `self`.', None, REQUIRED)
        value: Scalars = key("One number, or in 3D a vector. It may use t and any quantity.", "N m", REQUIRED)

    tool = Tool("Torque", Form.CLICK, "Click a body.", _drawn)
