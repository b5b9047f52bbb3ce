"""[[torque]]: any expression, on a body or on each of a set."""

from sandbox.scene.fields import Scalars
from sandbox.scene.keys import REQUIRED, Members, key
from sandbox.world.drives import Drive, DriveKeys


class Torque(Drive):
    is_torque = True

    class Keys(DriveKeys):
        on: Members = key('A body, or a set such as "ball*", each of which is `self`.', None, REQUIRED)
        value: Scalars = key("One number, or in 3D a vector. It may use t and any quantity.", "N m", REQUIRED)
