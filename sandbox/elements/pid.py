"""[[pid]]: a controller. With e = target − measure, and two states that start at 0:

output = kp·e + integral + kd·(e − lagged)/filter, within ±limit
integral′ = ki·e, but never so as to carry the output past the limit
lagged′ = (e − lagged)/filter
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sandbox.formula.graph import Node, Operand, apply, where
from sandbox.formula.laws import Account, Acts, Law
from sandbox.formula.leaves import Body
from sandbox.scene.expression import names_in
from sandbox.scene.fields import Scalar
from sandbox.scene.keys import REQUIRED, Entity, key
from sandbox.world.components import Controller
from sandbox.world.drawing import Drawing, Drawn, Form, Tool, handy
from sandbox.world.element import Element
from sandbox.world.formulas import bind

KEYS = ("measure", "target", "kp", "ki", "kd", "filter", "limit")
STATES = ("integral", "lagged")
CLOSING_RATE = 1000.0  # 1/s. Closing the last of the way to the limit so keeps the law continuous.


def _clip(value: Node, low: Operand, high: Operand) -> Node:
    return apply("min", apply("max", value, low), high)


def _drawn(drawn: Drawing) -> Drawn:
    """The gains put all three poles at −4/s."""
    (axis, measure), mass = drawn.axis, drawn.mass
    drawn.add("force", {"on": drawn.subject.body, "direction": np.eye(3)[axis], "value": f"{drawn.name}.output"})
    gains = {"kp": handy(48 * mass), "ki": handy(64 * mass), "kd": handy(12 * mass)}
    return {"measure": measure, "target": drawn.end.point[axis], **gains}


class Pid(Element):
    typed_key, quantities = "measure", dict.fromkeys(("output", "error", "target", "measure", "integral"), "")

    class Keys(Entity):
        measure: Scalar = key("The quantity to control.", None, REQUIRED)
        target: Scalar = key("Where the measure should be.", None, 0)
        kp: Scalar = key("Proportional gain.", None, 0)
        ki: Scalar = key("Integral gain.", None, 0)
        kd: Scalar = key("Derivative gain.", None, 0)
        filter: Scalar = key("The derivative's time constant, in seconds.", "s", 0.01)
        limit: Scalar | None = key("The greatest size of NAME.output, which a force can use.")

    tool = Tool("PID", Form.ARROW, "Drag from a body to where a controlled force should bring it.", _drawn)

    def read(self) -> None:
        block, controllers = self.block, self.world.controllers
        columns = {name: bind(block, name, block.given(name)) for name in KEYS if block.given(name) is not None}
        fixed = {name: self._constant(name) for name in columns if not any(names_in(columns[name][0].tree))}
        self._first_row = len(controllers)
        for copy, entity in enumerate(self.entities):
            idle = "filter" not in fixed or ("kd" in fixed and not fixed["kd"][copy])
            keys = {name: column[copy] for name, column in columns.items()}
            controllers[self.world.names[entity]] = Controller(
                len(controllers), keys, 0.0 if idle else 1 / fixed["filter"][copy]
            )

    def _constant(self, name: str) -> Any:
        return {"filter": self.block.positive, "limit": self.block.not_negative}.get(name, self.block.number)(name)

    @cached_property
    def states(self) -> Body:
        return Body(self._first_row - len(self.world.controllers) + np.arange(self.block.count), 2, is_controller=True)

    integral = property(lambda self: self.states.velocity.x)
    lagged = property(lambda self: self.states.velocity.y)
    measure = cached_property(lambda self: self.typed("measure"))
    target = cached_property(lambda self: self.typed("target") + self.orders()[0].x)
    error = cached_property(lambda self: self.target - self.measure)
    kd = cached_property(lambda self: self.typed("kd"))
    limit = cached_property(lambda self: self.typed("limit"))
    lagged_rate = cached_property(lambda self: (self.error - self.lagged) / self.typed("filter"))
    demand = cached_property(lambda self: self.typed("kp") * self.error + self.integral + self.kd * self.lagged_rate)

    @cached_property
    def output(self) -> Node:
        return self.demand if self.spec.limit is None else _clip(self.demand, -self.limit, self.limit)

    def laws(self) -> Iterator[Law]:
        winding = self.typed("ki") * self.error
        if self.spec.limit is not None:
            room = apply("min", -self.limit - self.demand, 0), apply("max", self.limit - self.demand, 0)
            winding = _clip(winding, room[0] * CLOSING_RATE, room[1] * CLOSING_RATE)
        yield Acts(self.integral, winding, Account.STORED)
        yield Acts(
            self.lagged, where(self.kd, self.lagged_rate, 0), Account.STORED
        )  # idle without kd, so it limits no step
