"""[[contact]]: how two sets of bodies meet, in place of what follows from their own surfaces."""

from itertools import compress

import numpy as np

from sandbox.scene.fields import Flag
from sandbox.scene.keys import REQUIRED, Members, key
from sandbox.world.colliders import ContactRule
from sandbox.world.drawing import Form, Tool
from sandbox.world.element import Element
from sandbox.world.solid import SurfaceKeys, surface_values


class Contact(Element):
    class Keys(SurfaceKeys):
        between: list[Members] = key(
            'Two sets: names, patterns such as "ball*", or lists.', None, REQUIRED, min_length=2, max_length=2
        )
        collide: Flag | None = key("Whether they can hit each other.", "")
        stick: Flag | None = key("Whether they become one where they touch.", "")

    tool = Tool(
        "Contact",
        Form.PAIR,
        "Click two bodies to give them a friction and a bounce of their own.",
        lambda drawn: {"between": drawn.pair, "friction": 0},
    )

    def read(self) -> None:
        block = self.block
        flags = [
            np.full(block.count, np.nan) if block.given(name) is None else block.flag(name)
            for name in ("collide", "stick")
        ]
        values = np.column_stack([*surface_values(block).values(), *flags])
        sets = (self.members("between", names) for names in self.spec.between)
        self.world.contact_rules += compress(map(ContactRule, *sets, values), self.is_active)
