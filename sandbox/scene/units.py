"""Units as sizes in SI and kinds of quantity. Pint knows them, and is loaded only when a rare one is met."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from sandbox.language import phrase, tr

BASES = {"kilogram": "kg", "meter": "m", "second": "s", "ampere": "A"}
# Pint reads these as a yarn count, an absorbance, or not at all.
_SPELLINGS = {
    "Nm": "N m",
    "Ns": "N s",
    "Nms": "N m s",
    "kNm": "kN m",
    "kgm": "kg m",
    "Kg": "kg",
    "AU": "au",
    "rev": "turn",
    "°": "degree",
}


@dataclass(frozen=True)
class Kind:
    """What a quantity is, whatever its unit."""

    powers: tuple[float, ...] = (0.0,) * len(BASES)
    angle: float = 0.0  # the power of radians. SI leaves it out, and so would take 30° for a coefficient of friction.
    cycles: bool = False  # in hertz, which SI would likewise take for rad/s

    def __mul__(self, other: "Kind") -> "Kind":
        powers = tuple(round(a + b, 9) for a, b in zip(self.powers, other.powers, strict=True))
        return Kind(powers, self.angle + other.angle, self.cycles or other.cycles)

    def __pow__(self, power: float) -> "Kind":
        return Kind(tuple(round(own * power, 9) for own in self.powers), self.angle * power, self.cycles)

    def __str__(self) -> str:
        if self.powers in _NAMES:
            return tr("an angle") if self == ANGLE else tr(_NAMES[self.powers])
        powers = zip(BASES.values(), self.powers, strict=True)
        return tr("a quantity in ") + " ".join(base + f"^{power:g}" * (power != 1) for base, power in powers if power)


PURE, ANGLE = Kind(), Kind(angle=1)
ACCELERATION = Kind((0, 1, -2, 0))
_NAMES: dict[tuple[float, ...], str] = {
    (0, 0, 0, 0): phrase("a pure number"),
    (1, 0, 0, 0): phrase("a mass"),
    (0, 1, 0, 0): phrase("a length"),
    (0, 0, 1, 0): phrase("a time"),
    (0, 2, 0, 0): phrase("an area"),
    (0, 3, 0, 0): phrase("a volume"),
    (0, 0, -1, 0): phrase("a rate"),
    (0, 1, -1, 0): phrase("a speed"),
    (0, 1, -2, 0): phrase("an acceleration"),
    (1, 1, -2, 0): phrase("a force"),
    (1, 1, -1, 0): phrase("an impulse"),
    (1, 2, -2, 0): phrase("an energy or a torque"),
    (1, 0, -2, 0): phrase("a stiffness"),
    (1, 0, -1, 0): phrase("a damping coefficient"),
    (1, 2, 0, 0): phrase("a moment of inertia"),
    (1, -3, 0, 0): phrase("a density"),
    (0, 0, 1, 1): phrase("a charge"),
}


@dataclass(frozen=True)
class Unit:
    text: str = ""
    size: float = 1.0  # in SI
    kind: Kind = PURE

    def __mul__(self, other: "Unit") -> "Unit":
        return Unit("", self.size * other.size, self.kind * other.kind)

    def __pow__(self, power: float) -> "Unit":
        return Unit("", self.size**power, self.kind**power)

    def to_si(self, number: float) -> float:
        return number if self.size == 1 else _tidy(number * self.size)

    def from_si(self, value: float) -> float:
        return value if self.size == 1 else _tidy(value / self.size)


def _common_units() -> dict[str, Unit]:
    def unit(*powers: float) -> Unit:
        return Unit("", 1.0, Kind(tuple(map(float, powers))))

    metre, second, radian, turn = unit(0, 1, 0, 0), unit(0, 0, 1, 0), Unit("", 1.0, ANGLE), Unit("", math.tau, ANGLE)
    gram, degree = Unit("", 1e-3) * unit(1, 0, 0, 0), Unit("", math.pi / 180, ANGLE)
    prefixed = {"m": metre, "s": second, "g": gram, "N": unit(1, 1, -2, 0), "J": unit(1, 2, -2, 0)}
    prefixed |= {"C": unit(0, 0, 1, 1), "V": unit(1, 2, -3, -1), "T": unit(1, 0, -2, -1)}
    prefixes = {"": 1.0, "k": 1e3, "m": 1e-3, "u": 1e-6, "μ": 1e-6, "n": 1e-9}
    found = {prefix + name: Unit("", size) * own for name, own in prefixed.items() for prefix, size in prefixes.items()}
    found |= {"cm": Unit("", 0.01) * metre, "min": Unit("", 60.0) * second, "h": Unit("", 3600.0) * second}
    found |= {"rad": radian, "deg": degree, "degree": degree, "turn": turn, "rpm": turn * found["min"] ** -1}
    return found | {"Hz": Unit("", 1.0, Kind((0.0, 0.0, -1.0, 0.0), cycles=True))}


COMMON_UNITS = _common_units()


def _tidy(number: float) -> float:
    """Sheds a conversion's error in the last bit or two, so that 35 cm is 0.35 and not 0.35000000000000003."""
    short = float(f"{number:.12g}")
    return short if math.isclose(short, number, rel_tol=5e-16) else number


@cache
def _registry() -> Any:
    import pint  # half a second, with its definitions

    return pint.UnitRegistry()


@lru_cache(1024)
def unit_named(word: str) -> Unit | None:
    """None unless the word is a unit of mechanics or electricity."""
    if word in _SPELLINGS:
        return math.prod((unit_named(part) or Unit() for part in _SPELLINGS[word].split()), start=Unit())
    return COMMON_UNITS.get(word) or known_to_pint(word)


def known_to_pint(word: str) -> Unit | None:
    from pint import PintError

    try:
        name = _registry().get_name(word)
        zero, one = (_registry().Quantity(number, name).to_base_units() for number in (0.0, 1.0))
    except (PintError, ValueError):
        return None
    powers = dict(one.unit_items())
    if zero.magnitude or powers.keys() - {*BASES, "radian"} or any(power % 1 for power in powers.values()):
        return None  # such as °C, decibels, bytes or Gaussian units
    kind = Kind(tuple(powers.get(base, 0) for base in BASES), powers.get("radian", 0), name.endswith("hertz"))
    return Unit("", one.magnitude, kind)


def as_typed(value: Any) -> Any:
    """A quantity of a caller's own Pint registry as text, such as "50.0 cm"; anything else as it is."""
    if not hasattr(value, "unit_items"):
        return value
    if getattr(value.magnitude, "ndim", 0):
        return [as_typed(entry) for entry in value]
    symbols = ((f"{type(value)(1, name).units:~}", power) for name, power in value.unit_items())
    return " ".join(
        [repr(float(value.magnitude)), *(symbol + f"^{power:g}" * (power != 1) for symbol, power in symbols)]
    )
