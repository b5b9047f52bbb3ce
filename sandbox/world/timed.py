"""Keys that may use `t`, and no other quantity."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sandbox.formula.graph import TIME, Node
from sandbox.language import tr
from sandbox.scene.block import Block
from sandbox.scene.expression import Expression, Name, names_in
from sandbox.world.store import ComponentStore
from sandbox.world.time_formulas import at_times, first_jump
from sandbox.world.tracing import Tracer


def uses_time(entries: Iterable[Expression] | None) -> bool:
    return any("t" in names_in(entry) for entry in entries or ())


def timed(world: ComponentStore, block: Block[Any], key: str, tree: Expression, variable: str = "t") -> Node:
    """Whichever the variable, the formula has TIME for it."""
    scope = block.scope(tree)
    for name in (name for name in names_in(tree) if name != variable and name not in scope):
        block.require(
            key,
            "." not in name and name != "t",
            tr("may use {variable} and parameters, but not '{name}'", variable=variable, name=name),
        )
        block.number(key, Name((name,)))  # refuses it, with a suggestion
    node = Tracer(world.vocabulary, block, key, bound={variable: TIME}).trace(tree)
    block.require(key, np.isfinite(at_times([node], 0.0)[0]) | (variable != "t"), tr("is not a finite number at t = 0"))
    return node


def continuous(world: ComponentStore, block: Block[Any], key: str, tree: Expression) -> Node:
    node = timed(world, block, key, tree)
    if (time := first_jump(node, block.count, world.settings.duration)) is not None:
        raise block.error(key, tr("jumps at t = {time:.4g} s; it may change quickly, but not at once", time=time))
    return node
