"""Text to expression trees. The grammar is arithmetic alone, so nothing a user types can run as code."""

import math
import re
import unicodedata
from functools import reduce

from sandbox.errors import SceneError, suggest
from sandbox.scene.expression import CONSTANTS, FUNCTIONS, Call, Expression, Name, Number, evaluate

REDUCTIONS = ("max", "min", "mean", "last")
MAX_LENGTH = 2000
MAX_DEPTH = 64
MAX_TOKENS = 500  # a long sum is a deep tree too

_NAME = r"[^\W\d](?:\w|\{[^{}]*\})*"
_TOKEN = re.compile(rf"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|{_NAME}(?:\.{_NAME})*|\*\*|[<>=!]=|\S)")
# Applied before NFKC, which would turn 10² into 102.
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴-⁹]+")
_TYPOGRAPHY = str.maketrans("−–×·÷", "--**/")
_BINDING = {"+": 3, "-": 3, "*": 4, "/": 4, "%": 4}
_COMPARISON, _SIGN = 2, 5
_FOLDING = ("min", "max", "hypot")
_ARITY = {name: function.nin for name, function in FUNCTIONS.items()} | {"clip": 3, "step": 1, "random": 0}


def normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).strip()


def parse(text: str, over_time: bool = False) -> Expression:
    """With `over_time`, the REDUCTIONS take one argument."""
    if len(text) > MAX_LENGTH:
        raise SceneError(f"an expression may have at most {MAX_LENGTH} characters")
    parser = _Parser(normalise(_SUPERSCRIPTS.sub(r"^(\g<0>)", text)), over_time)
    tree = parser.conditional()
    parser.expect("")
    return tree


def constant(text: str) -> float:
    """The value of plain arithmetic, such as 1/60."""
    return float(evaluate(parse(text), {}, lambda: math.nan))


def parse_name(text: str) -> Name:
    """An entity's name, which may hold `{expression}` holes."""
    text = normalise(text)
    if not re.fullmatch(_NAME, text):
        raise SceneError(f"'{text}' is not a name: use letters, digits and _, starting with a letter")
    return _template(text)


def _template(text: str) -> Name:
    parts = re.split(r"\{([^{}]*)\}", text)
    return Name(tuple(parts[::2]), tuple(parse(hole) for hole in parts[1::2]))


def _call(operation: str, *arguments: Expression) -> Call:
    return Call(operation, arguments)


class _Parser:
    def __init__(self, text: str, over_time: bool) -> None:
        self.text, self.reductions = text, REDUCTIONS * over_time
        self.tokens = ["", *reversed(_TOKEN.findall(text))]
        self.previous = ""
        self.depth = 0
        if len(self.tokens) > MAX_TOKENS:
            raise SceneError(f"an expression may have at most {MAX_TOKENS} numbers, names and signs")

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
            cause = "it ends too soon"
        elif token == "," and after_number:
            cause = "write decimals with a point, not a comma"
        elif after_number and (token[0].isalpha() or token in "(°"):
            cause = f"leave units out (numbers are SI), and write a product with *, as in {self.previous}*k"
        else:
            cause = f"'{token}' is out of place"
        return SceneError(f'cannot read "{self.text}": {cause}')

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

    def arithmetic(self, binding: int) -> Expression:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise SceneError(f"an expression may nest at most {MAX_DEPTH} deep")
        left = self.signed()
        while _BINDING.get(self.next, 0) > binding:
            sign = self.take()
            left = _call(sign, left, self.arithmetic(_BINDING[sign]))
        self.depth -= 1
        return left

    def signed(self) -> Expression:
        if self.next in ("-", "+"):
            return _call(self.take(), Number(0.0), self.arithmetic(_SIGN))
        base = self.atom()
        if self.next in ("^", "**"):
            self.take()
            return _call("^", base, self.arithmetic(_SIGN))
        return base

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
            raise SceneError(f"'{name}' is not a function{suggest(name, _ARITY)}")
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
            raise SceneError(f"{name}() takes {_ARITY.get(name, 1)} argument(s), not {len(arguments)}")
        if name == "clip":
            return _call("min", _call("max", *arguments[:2]), arguments[2])
        return _call("<=", Number(0.0), *arguments) if name == "step" else _call(name, *arguments)
