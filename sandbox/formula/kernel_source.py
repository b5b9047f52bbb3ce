"""Runs a kernel's own Python source on the graph, so that what is needed as numbers and as a formula is written once.

That suits plain arithmetic. An `if` on a Node takes its first branch, so a real choice must be made with `choose`.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType, SimpleNamespace
from typing import Any

from sandbox.formula.graph import Node, apply, where
from sandbox.formula.vector import Vector


def least(first: Any, *others: Any) -> Node:
    return apply("min", first, least(*others)) if others else first


def most(first: Any, *others: Any) -> Node:
    return apply("max", first, most(*others)) if others else first


_ON_THE_GRAPH = {
    "min": least,
    "max": most,
    "choose": where,
    "math": SimpleNamespace(inf=math.inf, sqrt=partial(apply, "sqrt"), hypot=partial(apply, "hypot")),
    "unit": lambda vector: tuple(Vector(*vector).unit),
    "inverse_eighth_root": lambda value: 1 / apply("sqrt", apply("sqrt", apply("sqrt", value))),  # pow has no lanes
}


@cache
def on_graph(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """And so are the kernels that it calls."""
    called = {name: kernel.__globals__.get(name) for name in kernel.__code__.co_names if name not in _ON_THE_GRAPH}
    kernels = {name: on_graph(each) for name, each in called.items() if isinstance(each, FunctionType)}
    return FunctionType(kernel.__code__, kernel.__globals__ | kernels | _ON_THE_GRAPH)
