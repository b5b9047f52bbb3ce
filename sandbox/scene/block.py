"""One table of a scene, with `repeat` expanded: each key read as an array with a row for each copy."""

import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.expression import Expression, Name, Number, evaluate, fill, names_in
from sandbox.scene.fields import Table
from sandbox.scene.file import SceneFile
from sandbox.scene.kinds import Kinds, check_kind, expressions_in, has_units
from sandbox.scene.parameters import generator, on_earth
from sandbox.scene.parser import parse_unit
from sandbox.scene.source import Location, Mistake

MAX_ENTITIES = 1_000_000
MAX_WORK = 30_000_000
MAX_MAGNITUDE = 1e60  # products of a few such numbers are still finite

Column = NDArray[np.float64]
Spec = TypeVar("Spec", bound=Table, covariant=True)


class Block(Generic[Spec]):
    has_own_names = False  # whether a name without braces may still differ from copy to copy

    def __init__(self, file: SceneFile, location: Location, spec: Spec, parameters: dict[str, float]) -> None:
        self.file, self.location, self.spec = file, location, spec
        self.kind = str(location[0])
        self.dimensions = file.document.world.dimensions
        self.parameters = parameters
        self.count = 1
        self.shape: list[int] = []
        self._generators: dict[str, np.random.Generator] = {}
        self._check_kinds(spec, getattr(parameters, "kinds", {}))
        self.shape = self._repeat_counts()
        self.count = math.prod(self.shape)

    def _check_kinds(self, table: Table, kinds: Kinds, outer_key: str = "") -> None:
        """Refuses a unit of the wrong kind in any key, be it read now or as the scene runs."""
        for key, attribute in table.attributes().items():
            if attribute not in table.model_fields_set:
                continue
            given = getattr(table, attribute)
            for inner in given if isinstance(given, list | tuple) else [given]:
                if isinstance(inner, Table):
                    self._check_kinds(inner, kinds, key)
            for expression in expressions_in(given):
                if has_units(expression, kinds):
                    with self.blame(outer_key or key):
                        unit = table.unit_of(key)
                        check_kind(expression, None if unit is None else parse_unit(unit), kinds)

    def _repeat_counts(self) -> list[int]:
        counts = [float(self.number("repeat", count)[0]) for count in getattr(self.spec, "repeat", ())]
        if len(counts) > 3 or any(count < 0 or abs(count - round(count)) > 1e-9 for count in counts):
            raise self.error("repeat", tr("takes one to three whole numbers, none negative"))
        if max([math.prod(counts), *counts]) > MAX_ENTITIES:
            raise self.error(
                "repeat", tr("a scene may have at most {max_entities:,} entities", max_entities=MAX_ENTITIES)
            )
        return [round(count) for count in counts]

    def given(self, key: str) -> Any:
        return getattr(self.spec, self.spec.attributes()[key])

    def error(self, key: str, problem: object) -> SceneError:
        return self.file.source.error((*self.location, key), problem)

    @contextmanager
    def blame(self, key: str) -> Iterator[None]:
        """Points a bare SceneError at this table's key."""
        try:
            yield
        except Mistake:
            raise
        except SceneError as error:
            raise self.error(key, error) from None

    def require(self, key: str, holds: Any, problem: str) -> None:
        if not (holds is True or np.asarray(holds).all()):
            raise self.error(key, problem)

    def scope(self, expression: Expression) -> Mapping[str, Any]:
        """The parameters, and those indices of `repeat` that the expression uses."""
        names = set(names_in(expression)) if self.shape else ()
        used = {name: self._index(axis) for axis, name in enumerate("ijk"[: len(self.shape)]) if name in names}
        if both := sorted(used.keys() & self.parameters.keys()):
            raise SceneError(
                tr("'{both}' is both a parameter and an index of this repeat; rename the parameter", both=both[0])
            )
        return ChainMap(used, self.parameters)

    def _index(self, axis: int) -> Column:
        """Of each copy. It starts again wherever there are more copies than the shape has places."""
        once = np.arange(float(self.shape[axis])).repeat(math.prod(self.shape[axis + 1 :]))
        return np.tile(once, self.count // max(len(once), 1))

    def random(self, key: str) -> Callable[[], Column]:
        def draw() -> Column:
            if key not in self._generators:
                self._generators[key] = generator(self.file, (*self.location, key))
            return self._generators[key].random(self.count)

        return draw

    def afford(self, key: str, each: float) -> None:
        """Refuses work or memory that grows as `each` for every copy, before any is spent."""
        self.require(key, each * self.count <= MAX_WORK, tr("this is too much to repeat so often; use fewer copies"))

    def number(self, key: str, expression: Expression | None = None, default: Any = 0.0) -> Column:
        """The key's values. Pass `expression` where it is only a part of the key."""
        expression = expression or self.given(key)
        if expression is None:
            return np.full(self.count, default, dtype=float)
        if isinstance(expression, Number) and abs(expression.value) <= MAX_MAGNITUDE:
            return np.full(self.count, expression.value)
        if (self.kind, key) == ("world", "gravity") and "g" in getattr(self.parameters, "built_in", ()):
            expression = on_earth(expression)
        with self.blame(key):
            values = np.full(self.count, evaluate(expression, self.scope(expression), self.random(key)))
        self._check(
            key,
            values,
            np.abs(values) <= MAX_MAGNITUDE,
            tr("a finite number within ±{max_magnitude:g}", max_magnitude=MAX_MAGNITUDE),
        )
        return values

    def positive(self, key: str, default: Any = 1.0) -> Column:
        values = self.number(key, default=default)
        self._check(key, values, values >= 1 / MAX_MAGNITUDE, tr("greater than 0"))
        return values

    def not_negative(self, key: str, default: Any = 0.0) -> Column:
        values = self.number(key, default=default)
        self._check(key, values, values >= 0, tr("0 or more"))
        return values

    def flag(self, key: str, default: bool = False) -> NDArray[np.bool_]:
        return self.number(key, default=default) != 0

    def vector(self, key: str, entries: tuple[Expression, ...] | None = None) -> Column:
        """Shape (count, 3): z is 0 in 2D, and a key left out is the zero vector."""
        entries = self.given(key) if entries is None else entries
        values = np.zeros((self.count, 3))
        if entries is not None:
            problem = tr(
                "needs {dimensions} entries in a {dimensions}D world, not {count}",
                dimensions=self.dimensions,
                count=len(entries),
            )
            self.require(key, len(entries) == self.dimensions, problem)
            for axis, entry in enumerate(entries):
                values[:, axis] = self.number(key, entry)
        return values

    def axial(self, key: str) -> Column:
        """An angle, spin or inertia: a vector in 3D, and in 2D one number about z."""
        entries = self.given(key)
        if entries is None or self.dimensions == 3:
            return self.vector(key)
        self.require(key, len(entries) == 1, tr("is one number in a 2D world"))
        return np.outer(self.number(key, entries[0]), [0, 0, 1])

    def direction(self, key: str) -> Column:
        """A unit vector; zero where the key is left out."""
        values = self.vector(key)
        if self.given(key) is None:
            return values
        lengths = np.linalg.norm(values, axis=1, keepdims=True)
        self.require(key, lengths > 0, tr("must not be the zero vector"))
        return values / lengths

    def names(self, key: str, template: Name) -> list[str]:
        with self.blame(key):
            return fill(template, self.scope(template), self.count, self.random(key))

    def _check(self, key: str, values: Column, holds: NDArray[np.bool_], wanted: str) -> None:
        if not (holds.item() if holds.size == 1 else holds.all()):
            copy = int(np.argmin(holds))
            which = tr(" (copy {copy} of {count})", copy=copy + 1, count=self.count) if self.count > 1 else ""
            raise self.error(
                key, tr("must be {wanted}, not {values:g}{which}", wanted=wanted, values=values[copy], which=which)
            )
