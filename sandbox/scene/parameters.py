"""The values of a scene's parameters, and their sliders.

Expressions see every parameter in SI. A person sees one that was written with a unit, such as "50 cm", in that unit.
"""

import math
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.scene.expression import (
    CONSTANTS,
    Call,
    Expression,
    Name,
    Number,
    Quantity,
    Switch,
    evaluate,
    is_arithmetic,
    names_in,
    nodes,
)
from sandbox.scene.fields import read_flag
from sandbox.scene.file import SceneFile
from sandbox.scene.kinds import check_kind, has_units, kind_of
from sandbox.scene.parser import normalise, parse_unit
from sandbox.scene.settings import Parameter
from sandbox.scene.source import Location
from sandbox.scene.units import Kind, Unit

EARTH_GRAVITY = 9.81

Overrides = Mapping[str, float | str]


class Parameters(dict[str, float]):
    """A scene's own parameters, in SI. `g` can be looked up as well, but is not listed among them."""

    def __init__(self) -> None:
        self.built_in: dict[str, float] = {}
        self.kinds: dict[str, Kind | None] = {}
        self.units: dict[str, Unit] = {}  # of those that are written with one

    def __missing__(self, name: str) -> float:
        return self.built_in[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.built_in

    def shown(self, name: str) -> float:
        """In the parameter's own unit, as its slider has it."""
        return self.units.get(name, Unit()).from_si(self[name])


@dataclass(frozen=True)
class Slider:
    """Its ends are in the parameter's own unit, as is the value that it sets."""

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


def declared(file: SceneFile) -> dict[str, Parameter]:
    found: dict[str, Parameter] = {}
    for given, parameter in file.document.params.items():
        name = normalise(given)
        if not name.isidentifier() or name == "t" or name.lower() in CONSTANTS or name in found:
            problem = tr("a parameter needs a name of its own, of letters, digits and _, other than t, pi and deg")
            raise file.source.error(("params", given), problem)
        found[name] = parameter
    return found


def resolve(file: SceneFile, overrides: Overrides, columns: Mapping[str, Any] | None = None) -> Parameters:
    """A parameter in `columns` has many values, in its own unit. It and those that follow from it are then arrays."""
    columns = columns or {}
    overrides = {**overrides, **{name: float(column[0]) for name, column in columns.items()}}
    specs, values = declared(file), Parameters()
    values.update(dict.fromkeys(specs, math.nan))
    values.kinds = dict.fromkeys(specs)
    values.units = {name: spec.value.unit for name, spec in specs.items() if isinstance(spec.value, Quantity)}
    typed = _read_overrides(file, specs, overrides)
    formulas = {name: spec.value for name, spec in specs.items()} | typed
    if "g" not in specs and Name(("g",)) not in (getattr(entity, "name", None) for entity in entities(file)):
        formulas["g"] = _size_of_gravity(file)
    needs = {name: formulas.keys() & set(names_in(formula)) for name, formula in formulas.items()}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = error.args[1]
        first = next(name for name in circle if name in specs)
        raise file.source.error(
            ("params", first), tr("defined in a circle: {circle}", circle=" → ".join(circle))
        ) from None
    for name in order:
        if name not in specs:
            values.built_in[name] = _value(file, ("world", "gravity"), formulas[name], values)
            continue
        with _blamed(file, ("params", name)):
            formula = _as_value_of(specs[name], typed[name], values) if name in typed else formulas[name]
            values.kinds[name] = kind_of(formula, values.kinds) if has_units(formula, values.kinds) else None
        values[name] = _value(file, ("params", name), formula, values)
        if name in columns:
            values[name] = np.vectorize(values.units.get(name, Unit()).to_si)(columns[name])
    return values


def in_own_unit(file: SceneFile, name: str, value: float | str) -> float:
    """What a value typed for a parameter, such as "0.6 m", comes to on its slider."""
    return resolve(file, {name: value}).shown(normalise(name))


def unit_label(parameter: Parameter) -> str:
    """What to show beside its value."""
    if isinstance(parameter.value, Quantity):
        return re.sub(r"\bdeg(rees?)?\b", "°", parameter.value.unit.text).replace("^2", "²").replace("^3", "³")
    return parameter.unit


def sliders(file: SceneFile) -> list[Slider]:
    """One for each parameter that is a plain number."""
    values, found = resolve(file, {}), []
    counts = {name for entity in entities(file) for count in getattr(entity, "repeat", ()) for name in names_in(count)}
    for name, parameter in declared(file).items():
        if any(names_in(parameter.value)):
            continue
        low, high = sorted((0.0, 2 * values.shown(name) or 1.0))
        if parameter.min is not None:
            low = _bound(file, ("params", name, "min"), parameter, parameter.min, values)
        if parameter.max is not None:
            high = _bound(file, ("params", name, "max"), parameter, parameter.max, values)
        if parameter.min is not None and parameter.max is not None and low > high:
            raise file.source.error(("params", name), tr("min is greater than max"))
        is_switch = isinstance(parameter.value, Switch)
        found.append(
            Slider(name, file.shown(parameter.label), unit_label(parameter), low, high, name in counts, is_switch)
        )
    return found


def hidden_parameters(file: SceneFile) -> list[str]:
    """Those whose values a lesson keeps from its students."""
    names, known = list(dict.fromkeys(map(normalise, file.document.lesson.hidden))), declared(file)
    for name in (name for name in names if name not in known):
        raise file.source.error(
            ("lesson", "hidden"), tr("there is no parameter '{name}'{hint}", name=name, hint=suggest(name, known))
        )
    return names


def entities(file: SceneFile) -> Iterator[Any]:
    """Every table of the kinds that a file may have many of."""
    return (entity for _, table in file.document if isinstance(table, tuple) for entity in table)


def _read_overrides(file: SceneFile, specs: Mapping[str, Parameter], overrides: Overrides) -> dict[str, Expression]:
    formulas = {}
    for given, value in overrides.items():
        name = normalise(given)
        if name not in specs:
            raise SceneError(
                tr(
                    "{label} has no parameter '{name}'{hint}",
                    label=file.source.label,
                    name=name,
                    hint=suggest(name, specs),
                )
            )
        try:
            formulas[name] = read_flag(value)
        except SceneError as error:
            raise SceneError(tr("parameter '{name}': {error}", name=name, error=error)) from None
    return formulas


def _as_value_of(parameter: Parameter, typed: Expression, values: Parameters) -> Expression:
    """What was typed for a parameter or one of its bounds, in the terms in which expressions see the parameter."""
    if isinstance(parameter.value, Quantity):
        own = parameter.value.unit
        if is_arithmetic(typed) and Number(CONSTANTS["deg"]) not in nodes(typed):
            return Quantity.of(float(evaluate(typed, {}, lambda: math.nan)), own)
        check_kind(typed, own, values.kinds)
        return Call("+", (Quantity.of(0.0, own), typed))  # of the parameter's kind, even where its own is not known
    if has_units(typed, values.kinds) and parameter.unit and (label := parse_unit(parameter.unit)):
        check_kind(typed, label, values.kinds)
        if label.size != 1:  # the file converts it, as in theta0*deg
            return Call("/", (typed, Quantity.of(1.0, label)))
    return typed


def _bound(file: SceneFile, location: Location, parameter: Parameter, typed: Expression, values: Parameters) -> float:
    with _blamed(file, location):
        formula = _as_value_of(parameter, typed, values)
    return values.units.get(str(location[1]), Unit()).from_si(_value(file, location, formula, values))


def usual_gravity(file: SceneFile) -> float:
    """Where none is given: the Earth's, unless bodies attract each other or the scene lies on a table."""
    world, view = file.document.world, file.document.view
    # A literal 0 only: a slider that passes through zero must not switch uniform gravity on.
    attracting = getattr(world.gravitation, "value", None) != 0
    return 0.0 if attracting or (world.dimensions == 2 and view.up == "z") else EARTH_GRAVITY


def _size_of_gravity(file: SceneFile) -> Expression:
    world = file.document.world
    if world.gravity is None:
        return Number(usual_gravity(file))
    size: Expression = Number(0.0)
    for entry in world.gravity:
        size = Call("hypot", (size, on_earth(entry)))
    return size


def on_earth(expression: Expression) -> Expression:
    """With the Earth's gravity for `g`: what it means in `gravity` itself, as in [0, "-g/6"]."""
    if isinstance(expression, Call):
        return Call(expression.operation, tuple(map(on_earth, expression.arguments)))
    return Number(EARTH_GRAVITY) if expression == Name(("g",)) else expression


def _value(file: SceneFile, location: Location, formula: Expression, values: Parameters) -> float:
    with _blamed(file, location):
        stream = cache(lambda: generator(file, location))  # slow to make, and seldom needed
        value = evaluate(formula, values, lambda: stream().random())
        if not np.isfinite(value).all():
            raise SceneError(tr("must be a finite number, not {value}", value=value))
    return value if np.ndim(value) else float(value)


@contextmanager
def _blamed(file: SceneFile, location: Location) -> Iterator[None]:
    try:
        yield
    except SceneError as error:
        raise file.source.error(location, error) from None
