"""Runs a solid's own geometry on symbols, so that its centre, inertia and outline need no second statement."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy as shallow_copy
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import exact, fraction, length, roots_in
from sandbox.analysis.symbolic.reader import Reader
from sandbox.scene.block import Block
from sandbox.scene.expression import names_in
from sandbox.scene.kinds import expressions_in
from sandbox.world import convex

MOST_ENTRIES = 24  # of a table. A polygon of more corners keeps to numbers.
_FAILURES = (TypeError, ValueError, AttributeError, IndexError)  # of code that was written for floats


class Symbols(np.ndarray):
    """An array of SymPy expressions. Whatever NumPy cannot do with them, it does with their values."""

    reader: Reader

    def __array_finalize__(self, source: Any) -> None:
        self.reader = getattr(source, "reader", None)  # type: ignore[assignment]

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        own = getattr(sympy, ufunc.__name__) if ufunc in (np.sqrt, np.sin, np.cos) else None
        function = np.frompyfunc(own, 1, 1) if own else getattr(ufunc, method)
        return self._attempt(function, getattr(ufunc, method), inputs, options)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return self._attempt(self._norm if function is np.linalg.norm else function, function, arguments, options)

    def _norm(self, vectors: Any, axis: int = 0, keepdims: bool = False) -> Any:
        found = np.apply_along_axis(lambda vector: np.array([length(vector, self.reader.value)], object), axis, vectors)
        return found if keepdims else found.squeeze(axis)

    def _attempt(self, function: Callable[..., Any], plain: Callable[..., Any], arguments: Any, options: Any) -> Any:
        try:
            result = function(*_each(np.asarray, arguments), **_each(np.asarray, options))
        except _FAILURES:
            values = np.vectorize(self.reader.value, otypes=[float])
            result = plain(*_each(lambda array: values(np.asarray(array)), arguments), **_each(np.asarray, options))
        return symbols(self.reader, result) if getattr(result, "dtype", None) in (object, float) else result


def _each(change: Callable[[Any], Any], given: Any) -> Any:
    if isinstance(given, dict):
        return {key: _each(change, value) for key, value in given.items()}
    if isinstance(given, tuple | list):
        return type(given)(_each(change, each) for each in given)
    return change(given) if isinstance(given, Symbols) else given


def symbols(reader: Reader, entries: Any) -> Symbols:
    def rational(entry: Any) -> Any:
        entry = sympy.sympify(entry, strict=True)
        entry = entry.xreplace({number: exact(number) for number in entry.atoms(sympy.Float)})
        is_quotient = any(power.exp.is_negative for power in entry.atoms(sympy.Pow)) and not roots_in(entry)
        return fraction(entry) if is_quotient else entry

    found = np.vectorize(rational, otypes=[object])(np.asarray(entries, object)).view(Symbols)
    found.reader = reader
    return found


class _SymbolicBlock(Block[Any]):
    """One copy of a table whose keys have been checked already."""

    def __init__(self, reader: Reader, block: Block[Any], copy: int) -> None:
        vars(self).update(vars(block), count=1, reader=reader, copy=copy)

    def number(self, key: str, expression: Any = None, default: Any = 0.0) -> Any:
        reader, tree = vars(self)["reader"], expression or self.given(key)
        if tree is None:
            return symbols(reader, np.broadcast_to(np.asarray(default), 1))
        if (formula := reader.written(self, vars(self)["copy"], tree)) is None:
            raise ValueError
        return symbols(reader, [reader.spelt_out(formula)])

    def vector(self, key: str, entries: Any = None) -> Any:
        parts = [self.number(key, entry)[0] for entry in entries or self.given(key) or ()]
        return symbols(vars(self)["reader"], [[*parts, 0, 0, 0][:3]])

    def require(self, *_: Any) -> None:
        pass

    _check = require  # type: ignore[assignment]


def traced(reader: Reader, entity: int) -> tuple[Any, Callable[[], list[Any]]]:
    """Its Geometry, or None; and a function for the parts of its outline."""
    element, copy = reader.world.element(entity)
    element = shallow_copy(element)
    element.block, element.geometry = _SymbolicBlock(reader, element.block, copy), None

    def parts() -> list[Any]:
        found: list[Any] = []
        with suppress(*_FAILURES):
            polygons = [convex.polygon(outline[None]) for outline in element.geometry.outlines]
            for piece in polygons or element.colliders():
                found += piece.parts
        return found

    trees = list(expressions_in([element.block.given(key) for key in element.spec.attributes()]))
    with suppress(*_FAILURES):
        if len(trees) <= MOST_ENTRIES and any(name for tree in trees for name in names_in(tree)):
            element.geometry = element.measure()
    return element.geometry, parts
