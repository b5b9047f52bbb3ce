"""Reads the unit that follows a number, as in 2 N/(m s), and decides where it ends."""

import math
import re
from collections.abc import Sequence

from sandbox.scene.units import Unit, unit_named

MAX_POWER = 9  # of one unit: higher ones are slips, and could overflow
MAX_WORDS = 8

_WORD = re.compile(r"[^\W\d]\w*|°")
_EXPONENT = re.compile(r"\^ (?:\( )?(- )?(\d(?:\.\d+)?) (?:\) )?")
# After * or /, only these go on with a unit, so that 2 kg*g is a weight and 1 m/N a spacing.
_AFTER_TIMES = {"m", "s", "kg", "cm", "mm", "km", "ms", "ft", "in", "rad", "sec", "meter", "metre", "second"}
_AFTER_SLASH = _AFTER_TIMES | {
    *("h", "hr", "min", "C", "μm", "nm", "μs", "kN", "lb", "inch", "deg", "°", "rev", "turn"),
    *("minute", "hour", "day", "year", "yr", "kilogram", "radian", "degree"),
}


class UnitReader:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens, self.at, self._words = [*tokens, "", ""], 0, 0

    def unit(self) -> Unit | None:
        """The longest unit at the start of the tokens, after which `at` is how many of them it takes."""
        if self.tokens[:2] == ["1", "/"] and self.tokens[2] in _AFTER_SLASH:
            self.at = 1
            return self._product(Unit())
        if self.tokens[:2] == ["%", ""]:
            self.at = 1
            return Unit("", 0.01)
        first = self._power(None)
        return first and self._product(first)

    def _product(self, unit: Unit) -> Unit:
        while True:
            start, sign = self.at, self.tokens[self.at]
            self.at += sign in ("*", "/")
            factor = self._power({"*": _AFTER_TIMES, "/": _AFTER_SLASH}.get(sign))
            if factor is None:
                self.at = start
                return unit
            unit *= factor**-1 if sign == "/" else factor

    def _power(self, allowed: set[str] | None) -> Unit | None:
        base = self._bracket(allowed) if allowed and self.tokens[self.at] == "(" else self._word(allowed)
        following = "".join(f"{token.replace('**', '^')} " for token in self.tokens[self.at : self.at + 5])
        if base and (exponent := _EXPONENT.match(following)):
            taken = exponent[0].split()
            if "(" not in taken and ")" in taken:  # that one closes an outer bracket
                taken.pop()
            if ("(" in taken) == (")" in taken) and float(exponent[2]) <= MAX_POWER:
                self.at += len(taken)
                try:
                    return base ** math.copysign(float(exponent[2]), -1 if exponent[1] else 1)
                except ArithmeticError:
                    return None
        return base

    def _bracket(self, allowed: set[str]) -> Unit | None:
        self.at += 1
        first = self._power(allowed)
        inner = first and self._product(first)
        if self.tokens[self.at] != ")":
            return None
        self.at += 1
        return inner

    def _word(self, allowed: set[str] | None) -> Unit | None:
        word = self.tokens[self.at]
        is_call = self.tokens[self.at + 1] == "("
        if not _WORD.fullmatch(word) or word.lower() in ("if", "else") or is_call or self._words >= MAX_WORDS:
            return None
        unit = unit_named(word) if allowed is None or word in allowed else None
        self.at += unit is not None
        self._words += 1
        return unit
