"""Finds parameters whose `unit` label promises a conversion that nothing makes."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from sandbox.language import tr
from sandbox.scene.expression import CONSTANTS, Call, Expression, Name, evaluate, is_arithmetic, names_in
from sandbox.scene.fields import Table
from sandbox.scene.file import SceneFile
from sandbox.scene.kinds import expressions_in
from sandbox.scene.parameters import declared, entities, resolve
from sandbox.scene.parser import normalise, parse_unit

# A factor this near the unit's size converts it: L/200 makes a radius in metres of a diameter in centimetres.
NEAR = 2.01
_SI = re.compile(r"(?:\b(?:kg|m|s|N|J|W|Pa|Hz|rad|C|V|T|A)(?![^\W\d])|[-\d\s/*^().])*")


def unit_notices(file: SceneFile) -> list[str]:
    """One for each parameter that is labelled in a unit outside SI, and used as if it were in SI."""
    specs = declared(file)
    labelled = {
        name: spec.unit
        for name, spec in specs.items()
        if is_arithmetic(spec.value) and not _SI.fullmatch(normalise(spec.unit))
    }
    if not labelled:
        return []
    values, factors, notices = resolve(file, {}), defaultdict[str, list[float]](list), []
    unlabelled = {name: values[name] for name, spec in specs.items() if not spec.unit}  # such as cm = 0.01
    for expression in _all_expressions(file):
        for scope in ({}, unlabelled):
            for name, factor in _factors(expression, 1.0, scope):
                factors[name].append(abs(factor))
    for name, label in labelled.items():
        size = _size(label)
        if size != 1 and not any(f != 1 and size / NEAR < f < size * NEAR for f in factors[name]):
            notices.append(
                tr(
                    "The parameter '{name}' is labelled {label}, but a label converts nothing, so {values:g} is "
                    'taken to be in SI. Write value = "{values:g} {label}" to have it converted.',
                    name=name,
                    label=label,
                    values=values[name],
                )
            )
    return notices


def _size(label: str) -> float:
    if label.strip() in ("°", "deg"):  # the usual one, which need not wait for Pint
        return CONSTANTS["deg"]
    unit = parse_unit(label)
    return unit.size if unit else 1.0


def _all_expressions(file: SceneFile) -> Iterator[Expression]:
    settings = [table for _, table in file.document if isinstance(table, Table)]
    for table in (*settings, *entities(file), *file.document.params.values()):
        yield from expressions_in([value for _, value in table])


def _factors(expression: Expression, factor: float, scope: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """Each name, with the constant by which it is multiplied."""
    match expression:
        case Name(text=text):
            yield text, factor
        case Call("*" | "/" as sign, (first, second)):
            other = _coefficient(second, scope)
            yield from _factors(first, factor * other if sign == "*" else factor / other, scope)
            yield from _factors(second, factor * _coefficient(first, scope) if sign == "*" else 1.0, scope)
        case Call(operation, arguments):
            for argument in arguments:
                yield from _factors(argument, factor if operation in ("+", "-", "abs", "if") else 1.0, scope)


def _coefficient(expression: Expression, scope: Mapping[str, float]) -> float:
    """The constant part of a product."""
    if all(name in scope for name in names_in(expression)):
        value = abs(float(evaluate(expression, scope, lambda: 1.0)))
        return value if 0 < value < math.inf else 1.0
    match expression:
        case Call("*", (first, second)):
            return _coefficient(first, scope) * _coefficient(second, scope) or 1.0
        case Call("/", (first, second)):
            return _coefficient(first, scope) / _coefficient(second, scope) or 1.0
    return 1.0
