"""PID controllers. With e = target − measure, and two states that start at 0:

output = kp·e + integral + kd·(e − lagged)/filter, within ±limit
integral′ = ki·e, but never so as to carry the output past the limit
lagged′ = (e − lagged)/filter
"""

from dataclasses import dataclass
from typing import Any

from sandbox.scene.block import Block
from sandbox.scene.expression import names_in
from sandbox.scene.parser import parse
from sandbox.world.components import Formula
from sandbox.world.entities import Entities
from sandbox.world.formulas import bind

STATES = ("integral", "lagged")
KEYS = ("measure", "target", "kp", "ki", "kd", "filter", "limit")
LAWS = {
    name: parse(law)
    for name, law in {
        "error": "target - measure",
        "demand": "kp*error + integral + kd*(error - lagged)/filter",
        "limited": "clip(demand, -limit, limit)",
        "integral_rate": "ki*error",
        # Closing the last of the way in a millisecond keeps the law continuous, where a switch would chatter.
        "limited_integral_rate": "clip(ki*error, min(-limit - demand, 0)*1000, max(limit - demand, 0)*1000)",
        "lagged_rate": "min(abs(kd)*1e300, 1)*(error - lagged)/filter",  # idle without kd, so it limits no step
    }.items()
}


@dataclass(frozen=True)
class Controller:
    row: int
    keys: dict[str, Formula]  # `limit` is there only if it was given
    fastest: float  # 1/s: its filter's rate, where that is a constant in use


def read_controllers(entities: Entities) -> dict[str, Controller]:
    found: dict[str, Controller] = {}
    for block in entities.of_kind("pid"):
        columns = {key: bind(block, key, block.given(key)) for key in KEYS if block.given(key) is not None}
        fixed = {key: _values(block, key) for key in columns if not any(names_in(columns[key][0].tree))}
        for copy, entity in enumerate(entities.ids(block)):
            idle = "filter" not in fixed or ("kd" in fixed and not fixed["kd"][copy])
            keys = {key: column[copy] for key, column in columns.items()}
            found[entities.names[entity]] = Controller(len(found), keys, 0.0 if idle else 1 / fixed["filter"][copy])
    return found


def _values(block: Block[Any], key: str) -> Any:
    return {"filter": block.positive, "limit": block.not_negative}.get(key, block.number)(key)
