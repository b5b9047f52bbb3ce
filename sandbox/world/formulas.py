"""Fixes the parameters, indices and random numbers of an expression that is evaluated as the scene runs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.scene.block import Block
from sandbox.scene.expression import Call, Expression, Name, Number, size_of
from sandbox.world.components import Formula
from sandbox.world.tracing import TERM_COST


def bind(block: Block[Any], key: str, expression: Expression) -> list[Formula]:
    """One formula for each copy of the block; the same object throughout where the copies agree."""
    block.afford(key, TERM_COST * size_of(expression))
    with block.blame(key):
        scope = block.scope(expression)
    formulas = [Formula(tree, (*block.location, key)) for tree in _variants(block, key, expression, scope)]
    return formulas * block.count if len(formulas) == 1 else formulas


def _variants(block: Block[Any], key: str, expression: Expression, scope: Mapping[str, Any]) -> list[Expression]:
    """Either one tree, or one for each copy."""
    match expression:
        case Name(holes=holes) if holes:
            return [Name((name,)) for name in block.names(key, expression)]
        case Name(text=text) if text in scope:
            return [Number(value) for value in np.atleast_1d(scope[text]).tolist()]
        case Call("random"):
            return [Number(value) for value in block.random(key)().tolist()]
        case Call(operation, arguments):
            columns = [_variants(block, key, argument, scope) for argument in arguments]
            copies = range(max(map(len, columns)))
            return [Call(operation, tuple(column[copy % len(column)] for column in columns)) for copy in copies]
    return [expression]
