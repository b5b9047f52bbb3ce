"""The values of a scene's parameters, and their sliders."""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from sandbox.errors import SceneError, suggest
from sandbox.scene.expression import CONSTANTS, Expression, Switch, evaluate, names_in
from sandbox.scene.fields import read_flag
from sandbox.scene.load import SceneFile
from sandbox.scene.parser import normalise
from sandbox.scene.schema import Entity
from sandbox.scene.source import Location

Overrides = Mapping[str, float | str]


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    unit: str
    low: float
    high: float
    whole: bool
    switch: bool


def generator(file: SceneFile, location: Location) -> np.random.Generator:
    """Each key has its own stream, so that editing one leaves the others' random() as it was."""
    return np.random.default_rng([file.document.seed, zlib.crc32(repr(location).encode())])


def resolve(file: SceneFile, overrides: Overrides) -> dict[str, float]:
    formulas = _formulas(file)
    for given, value in overrides.items():
        name = normalise(given)
        if name not in formulas:
            raise SceneError(f"{file.source.label} has no parameter '{name}'{suggest(name, formulas)}")
        try:
            formulas[name] = read_flag(value)
        except SceneError as error:
            raise SceneError(f"parameter '{name}': {error}") from None
    needs = {name: formulas.keys() & set(names_in(formula)) for name, formula in formulas.items()}
    values = dict.fromkeys(formulas, math.nan)
    try:
        for name in TopologicalSorter(needs).static_order():
            values[name] = _value(file, ("params", name), formulas[name], values)
    except CycleError as error:
        circle = error.args[1]
        raise file.source.error(("params", circle[0]), f"defined in a circle: {' → '.join(circle)}") from None
    return values


def sliders(file: SceneFile) -> list[Slider]:
    """One for each parameter that is a plain number."""
    values, found = resolve(file, {}), []
    entities = [e for _, table in file.document if isinstance(table, tuple) for e in table if isinstance(e, Entity)]
    counts = {name for entity in entities for count in entity.repeat for name in names_in(count)}
    for given, parameter in file.document.params.items():
        name = normalise(given)
        if any(names_in(parameter.value)):
            continue
        low, high = sorted((0.0, 2 * values[name] or 1.0))
        if parameter.min is not None:
            low = _value(file, ("params", name, "min"), parameter.min, values)
        if parameter.max is not None:
            high = _value(file, ("params", name, "max"), parameter.max, values)
        if parameter.min is not None and parameter.max is not None and low > high:
            raise file.source.error(("params", name), "min is greater than max")
        found.append(
            Slider(
                name, parameter.label, parameter.unit, low, high, name in counts, isinstance(parameter.value, Switch)
            )
        )
    return found


def _formulas(file: SceneFile) -> dict[str, Expression]:
    formulas: dict[str, Expression] = {}
    for given, parameter in file.document.params.items():
        name = normalise(given)
        if not name.isidentifier() or name == "t" or name.lower() in CONSTANTS or name in formulas:
            problem = "a parameter needs a name of its own, of letters, digits and _, other than t, pi and deg"
            raise file.source.error(("params", given), problem)
        formulas[name] = parameter.value
    return formulas


def _value(file: SceneFile, location: Location, formula: Expression, values: dict[str, float]) -> float:
    try:
        value = float(evaluate(formula, values, generator(file, location).random))
        if not math.isfinite(value):
            raise SceneError(f"must be a finite number, not {value}")
    except SceneError as error:
        raise file.source.error(location, error) from None
    return value
