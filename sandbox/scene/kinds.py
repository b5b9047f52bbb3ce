"""Follows the kinds of quantity through an expression, and refuses those that cannot be right.

A plain number is in SI but of any kind, so what it takes part in mostly has no known kind, and passes.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.expression import CONSTANTS, Call, Expression, Name, Number, Quantity, evaluate, is_arithmetic, nodes
from sandbox.scene.units import ACCELERATION, ANGLE, PURE, Kind, Unit

Kinds = Mapping[str, Kind | None]  # of every parameter; None where it has no unit

_ALIKE = ("+", "-", "%", "min", "max", "hypot", "abs", "floor")
_COMPARING = ("<", "<=", "==", "!=", "atan2")
_OF_PURE_NUMBERS = ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp")
# These mean the unit even beside a parameter of that name. Others, such as L or k, are more likely a lost *.
_EVERYDAY_UNITS = ("m", "s", "g", "h", "N", "J", "C", "kg", "cm", "mm", "km", "ms", "rad", "rpm", "Hz")


def has_units(expression: Expression, kinds: Kinds) -> bool:
    return any(
        isinstance(node, Quantity) or (isinstance(node, Name) and kinds.get(node.text) is not None)
        for node in nodes(expression)
    )


def kind_of(expression: Expression, kinds: Kinds) -> Kind | None:
    """None where it is not known."""
    match expression:
        case Quantity(unit=unit):
            if unit.text in kinds and unit.text not in _EVERYDAY_UNITS:
                raise SceneError(
                    tr(
                        "'{text}' is both a unit and a parameter; put * before the parameter, or spell the unit out",
                        text=unit.text,
                    )
                )
            return unit.kind
        case Name(text=text):
            return kinds.get(text, ACCELERATION if text == "g" else None)
        case Call(operation, arguments):
            found = [kind_of(argument, kinds) for argument in arguments]
            if operation in ("*", "/"):
                return _of_product(expression, found)
            return _of_function(expression, found)
    return None


def _of_product(call: Call, found: list[Kind | None]) -> Kind | None:
    if call.operation == "*" and ANGLE in found and Number(CONSTANTS["deg"]) in call.arguments:
        raise SceneError(tr("an angle that has a unit is in radians here already; leave out *deg"))
    spelt_out = not any(isinstance(node, Name) for node in nodes(call))  # then 2*(5 cm) is surely a length

    def is_pure(factor: Expression) -> bool:
        is_function = isinstance(factor, Call) and factor.operation in _OF_PURE_NUMBERS
        return is_function or (spelt_out and is_arithmetic(factor))

    first, second = (
        kind or (PURE if is_pure(tree) else None) for kind, tree in zip(found, call.arguments, strict=True)
    )
    if first is None or second is None:
        return None
    # The angle is dropped, as r*omega is a speed. A ratio is as free as a plain number.
    product = Kind((first * (second**-1 if call.operation == "/" else second)).powers)
    return None if product == PURE else product


def _of_function(call: Call, found: list[Kind | None]) -> Kind | None:
    operation = call.operation
    if operation in _ALIKE or operation in _COMPARING or operation == "if":
        known = [kind for kind in found[operation == "if" :] if kind is not None]
        if known and known[0].powers != known[-1].powers:
            raise SceneError(tr("{first} and {second} cannot be added or compared", first=known[0], second=known[-1]))
        return known[0] if known and operation not in _COMPARING else None
    if operation in _OF_PURE_NUMBERS and found[0] is not None and found[0].powers != PURE.powers:
        raise SceneError(
            tr("{operation}() takes a pure number or an angle, not {found}", operation=operation, found=found[0])
        )
    if operation == "sqrt" and found[0] is not None:
        return Kind((found[0] ** 0.5).powers)
    if operation == "^" and found[0] is not None and is_arithmetic(call.arguments[1]):
        power = float(evaluate(call.arguments[1], {}, lambda: math.nan))
        return Kind((found[0] ** power).powers) if math.isfinite(power) else None
    return None


def check_kind(expression: Expression, wanted: Unit | None, kinds: Kinds) -> None:
    """Raises SceneError if the expression is known not to be of the kind of `wanted`."""
    kind = kind_of(expression, kinds)
    if kind is None or wanted is None:
        return
    expected = tr("{kind}, as in {text}", kind=wanted.kind, text=wanted.text) if wanted.text else str(wanted.kind)
    if kind.powers != wanted.kind.powers:
        raise SceneError(
            tr(
                "expected {expected}, not {kind}{product_hint}",
                expected=expected,
                kind=kind,
                product_hint=_product_hint(expression, kinds),
            )
        )
    if kind.cycles and wanted.kind.angle > 0:
        raise SceneError(
            tr("expected {text}, and hertz count whole turns; write rev/s, or multiply by 2*pi", text=wanted.text)
        )
    if kind.angle > 0 and wanted.kind.cycles:
        raise SceneError(tr("expected {text}, which counts whole turns, not an angle in a time", text=wanted.text))
    if kind == ANGLE and wanted.kind == PURE:
        raise SceneError(tr("expected {expected}, not an angle", expected=expected))


def _product_hint(expression: Expression, kinds: Kinds) -> str:
    for node in nodes(expression):
        if isinstance(node, Quantity) and (name := node.unit.text.replace("/", "*").split("*")[-1].strip()) in kinds:
            return tr(
                "; '{name}' was read as a unit. For the parameter, write as in 2*{name} or (2 cm)*{name}", name=name
            )
    return ""


def expressions_in(value: Any) -> Iterator[Expression]:
    """All those in a key's value, which may be a vector, a list of ends and so on."""
    if isinstance(value, Expression):
        yield value
    elif isinstance(value, tuple | list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from expressions_in(entry)
    elif is_dataclass(value):
        yield from expressions_in([getattr(value, field.name) for field in fields(value)])
