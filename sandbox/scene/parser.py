"""Text to expression trees. The grammar is arithmetic alone, so nothing a user types can run as code."""

import math
import re
import unicodedata
from dataclasses import replace
from functools import lru_cache, reduce

from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.scene.expression import (
    CONSTANTS,
    FUNCTIONS,
    Call,
    Expression,
    Name,
    Number,
    Quantity,
    evaluate,
    is_arithmetic,
)
from sandbox.scene.kinds import check_kind
from sandbox.scene.unit_syntax import UnitReader
from sandbox.scene.units import Unit

REDUCTIONS = ("max", "min", "mean", "last")
MAX_LENGTH = 2000
MAX_DEPTH = 64
MAX_TOKENS = 500  # a long sum is a deep tree too

_NAME = r"[^\W\d](?:\w|\{[^{}]*\})*"
_TOKEN = re.compile(rf"(\s*)((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|{_NAME}(?:\.{_NAME})*|\*\*|[<>=!]=|\S)")
# Applied before NFKC, which would turn 10² into 102.
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴-⁹]+")
_TYPOGRAPHY = str.maketrans("−–×·⋅÷", "--***/")
_DEGREE_SIGNS = str.maketrans("º˚", "°°")  # look-alikes that keyboards offer, which NFKC would turn into others
_BINDING = {"+": 3, "-": 3, "*": 4, "/": 4, "%": 4}
_COMPARISON, _SIGN = 2, 5
_FOLDING = ("min", "max", "hypot")
_ARITY = {name: function.nin for name, function in FUNCTIONS.items()} | {
    "clip": 3,
    "step": 1,
    "random": 0,
    "ln": 1,
    "log10": 1,
}
_UNSPACED_UNITS = ("m", "s", "h", "N", "J", "°")  # other single letters need a space: 2g and 2k have lost a *


def normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).strip()


def parse(text: str, over_time: bool = False) -> Expression:
    """With `over_time`, the REDUCTIONS take one argument."""
    if len(text) > MAX_LENGTH:
        raise SceneError(tr("an expression may have at most {max_length} characters", max_length=MAX_LENGTH))
    parser = _Parser(text, over_time)
    tree = parser.conditional()
    parser.expect("")
    return tree


def constant(text: str, unit: str | None = None) -> float:
    """The value in SI of text with no names, such as 1/60 or 5 ms. A unit in it must be of the kind of `unit`."""
    tree = parse(text)
    if not is_arithmetic(tree):
        check_kind(tree, None if unit is None else parse_unit(unit), {})
    return _value(tree)


@lru_cache(256)
def parse_unit(text: str) -> Unit | None:
    """None if the text is not wholly a unit. No text is the unit of pure numbers."""
    try:
        parser = _Parser(text, False)
    except SceneError:
        return None
    unit = parser.unit() if parser.next else Unit()
    return None if parser.next else unit


def _value(tree: Expression) -> float:
    return float(evaluate(tree, {}, lambda: math.nan))


def parse_name(text: str) -> Name:
    """An entity's name, which may hold `{expression}` holes."""
    text = normalise(text)
    if not re.fullmatch(_NAME, text):
        raise SceneError(tr("'{text}' is not a name: use letters, digits and _, starting with a letter", text=text))
    return _template(text)


def _template(text: str) -> Name:
    parts = re.split(r"\{([^{}]*)\}", text)
    return Name(tuple(parts[::2]), tuple(parse(hole) for hole in parts[1::2]))


def _call(operation: str, *arguments: Expression) -> Call:
    return Call(operation, arguments)


def _product(sign: str, left: Expression, right: Expression) -> Expression:
    """A unit belongs to all the arithmetic before it, so 1/60 s is a time. But 2*pi*5 Hz is no longer in hertz."""
    if isinstance(right, Quantity) and is_arithmetic(left) and sign in ("/" if right.unit.kind.cycles else "*/"):
        return Quantity.of(_value(_call(sign, left, Number(right.unit.from_si(right.value)))), right.unit)
    return _call(sign, left, right)


class _Parser:
    def __init__(self, text: str, over_time: bool) -> None:
        self.text = normalise(_SUPERSCRIPTS.sub(r"^(\g<0>)", text.translate(_DEGREE_SIGNS)))
        self.reductions = REDUCTIONS * over_time
        found = [("", ""), *reversed(_TOKEN.findall(self.text))]
        self.spaces, self.tokens = [space for space, _ in found], [token for _, token in found]
        self.previous = ""
        self.depth = 0
        if len(self.tokens) > MAX_TOKENS:
            raise SceneError(
                tr("an expression may have at most {max_tokens} numbers, names and signs", max_tokens=MAX_TOKENS)
            )

    @property
    def next(self) -> str:
        return self.tokens[-1].lower()

    def take(self) -> str:
        self.previous = self.tokens.pop()
        return self.previous

    def expect(self, token: str) -> None:
        if self.next != token:
            raise self.unexpected()
        self.take()

    def unexpected(self) -> SceneError:
        token, after_number = self.tokens[-1], self.previous[-1:].isdigit()
        if not token:
            cause = tr("it ends too soon")
        elif token == "," and after_number:
            cause = tr("write decimals with a point, not a comma")
        elif after_number and (token[0].isalpha() or token in "(°"):
            name = token if token[0].isalpha() else "k"
            cause = tr(
                "write a product with *, as in {previous}*{name}, or a known unit after a space, as in 5 cm",
                previous=self.previous,
                name=name,
            )
        elif token[0].isalpha() and self.previous[-1:].isalpha():
            cause = tr(
                "'{token}' is out of place; a unit goes after a number or a bracket, as in (2*x) cm", token=token
            )
        else:
            cause = tr("'{token}' is out of place", token=token)
        return SceneError(tr('cannot read "{text}": {cause}', text=self.text, cause=cause))

    def conditional(self) -> Expression:
        value = self.comparison()
        if self.next != "if":
            return value
        self.take()
        condition = self.comparison()
        self.expect("else")
        return _call("if", condition, value, self.conditional())

    def comparison(self) -> Expression:
        left = self.arithmetic(_COMPARISON)
        tests: list[Expression] = []
        while self.next in ("<", "<=", ">", ">=", "==", "!="):
            sign = self.take()
            right = self.arithmetic(_COMPARISON)
            tests.append(_call(sign.replace(">", "<"), right, left) if ">" in sign else _call(sign, left, right))
            left = right
        return reduce(lambda a, b: _call("*", a, b), tests) if tests else left

    def arithmetic(self, binding: int, units: bool = True) -> Expression:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise SceneError(tr("an expression may nest at most {max_depth} deep", max_depth=MAX_DEPTH))
        left = self.with_unit(self.signed()) if units else self.signed()
        while _BINDING.get(self.next, 0) > binding:
            sign = self.take()
            combine = _call if self.next == "(" else _product  # 1/(2 s) is a rate
            left = combine(sign, left, self.arithmetic(_BINDING[sign]))
        self.depth -= 1
        return left

    def signed(self) -> Expression:
        if self.next in ("-", "+"):
            return _call(self.take(), Number(0.0), self.arithmetic(_SIGN, units=False))
        base = self.atom()
        if self.next in ("^", "**"):
            self.take()
            return _call("^", base, self.arithmetic(_SIGN, units=False))
        return base

    def with_unit(self, number: Expression) -> Expression:
        """With the unit that follows, if one does."""
        word, is_spaced = self.tokens[-1], bool(self.spaces[len(self.tokens) - 1])
        may_start = word[:1].isalpha() or word in ("°", "1", "%")
        if not may_start or (len(word) == 1 and not is_spaced and word not in (*_UNSPACED_UNITS, "%")):
            return number
        if is_arithmetic(number):
            unit = self.unit()
            return Quantity.of(_value(number), unit) if unit else number
        unit = self.unit() if self.previous == ")" else None
        return _call("*", number, Quantity.of(1.0, unit)) if unit else number

    def unit(self) -> Unit | None:
        reader = UnitReader(self.tokens[::-1])
        unit = reader.unit()
        if unit is None or not 0 < unit.size < math.inf:
            return None
        text = "".join(self.spaces[len(self.tokens) - 1][:1] + self.take() for _ in range(reader.at))
        return replace(unit, text=re.sub(r"\((-?\d)\)", r"\1", text.strip()))

    def atom(self) -> Expression:
        if self.next == "(":
            self.take()
            inner = self.conditional()
            self.expect(")")
            return inner
        if re.match(r"\.?\d", self.next):
            return Number(float(self.take()))
        if not re.match(_NAME, self.next):
            raise self.unexpected()
        word = self.take()
        if self.next == "(":
            return self.function(word.lower())
        constant = CONSTANTS.get(word.lower().replace("π", "pi"))
        return _template(word) if constant is None else Number(constant)

    def function(self, name: str) -> Expression:
        if name not in _ARITY and name not in self.reductions:
            raise SceneError(tr("'{name}' is not a function{hint}", name=name, hint=suggest(name, _ARITY)))
        self.take()
        arguments = [] if self.next == ")" else [self.conditional()]
        while self.next == ",":
            self.take()
            arguments.append(self.conditional())
        self.expect(")")
        if name in self.reductions and len(arguments) == 1:
            return _call(name, *arguments)
        if name in _FOLDING and len(arguments) >= 2:
            return reduce(lambda a, b: _call(name, a, b), arguments)
        if len(arguments) != _ARITY.get(name):
            raise SceneError(
                tr(
                    "{name}() takes {arity} argument(s), not {count}",
                    name=name,
                    arity=_ARITY.get(name, 1),
                    count=len(arguments),
                )
            )
        if name in ("ln", "log10"):
            logarithm = _call("log", *arguments)
            return logarithm if name == "ln" else _call("/", logarithm, _call("log", Number(10.0)))
        if name == "clip":
            return _call("min", _call("max", *arguments[:2]), arguments[2])
        return _call("<=", Number(0.0), *arguments) if name == "step" else _call(name, *arguments)
