"""Quantities and parameters as a class would write them: θ₀ and kinetic energy, not theta0 and energy.kinetic."""

import re
import unicodedata
from functools import lru_cache

from sandbox.world.world import World

_GREEK = {
    unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda"): chr(code)
    for code in range(ord("α"), ord("ω") + 1)
}
_GREEK |= {name.title(): letter.upper() for name, letter in _GREEK.items()}
_LOWERED = str.maketrans("0123456789aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SYMBOL = re.compile(r"([^\W\d_]+)(?:_?(\d+)|_([aehijklmnoprstuvx]))?")
_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]*")
_WHOLE = {
    "t": "time",
    "energy.kinetic": "kinetic energy",
    "energy.potential": "potential energy",
    "energy.total": "total energy",
    "energy.input": "work put in",
    "energy.lost": "energy lost",
    "energy.error": "energy error",
}
_PARTS = {
    "kinetic": "kinetic energy of {owner}",
    "potential": "potential energy of {owner}",
    "energy": "energy of {owner}",
    "speed": "speed of {owner}",
    "spin": "angular velocity of {owner}",
    "alpha": "angular acceleration of {owner}",
    "angle": "angle of {owner}",
    "mass": "mass of {owner}",
    "tension": "tension in {owner}",
    "stretch": "stretch of {owner}",
    "length": "length of {owner}",
}
_VECTORS = {
    "v": "{axis} velocity of {owner}",
    "a": "{axis} acceleration of {owner}",
    "p": "{axis} momentum of {owner}",
    "w": "angular velocity of {owner} about {axis}",
    "l": "angular momentum of {owner} about {axis}",
}
_FORCES = {
    "normal": "normal force of {source} on {body}",
    "friction": "friction of {source} on {body}",
    "torque": "torque of {source} on {body}",
}
_LETTERS = {"speed": "v", "mass": "m", "spin": "ω", "alpha": "α", "angle": "θ", "kinetic": "K", "potential": "U"}


@lru_cache(512)
def symbol(name: str) -> str:
    """Of a parameter or a probe: mu_s is μₛ, and a_theory is a theory."""
    found = _SYMBOL.fullmatch(name)
    if found and (len(found[1]) == 1 or found[1] in _GREEK):
        return _GREEK.get(found[1], found[1]) + (found[2] or found[3] or "").translate(_LOWERED)
    words = [word for word in name.split("_") if word]
    return " ".join(map(symbol, words)) if len(words) > 1 else name


def spoken(world: World, expression: str) -> str:
    """One quantity in words; a formula in symbols."""
    if not _NAME.fullmatch(expression):
        return _formula(expression)
    *owners, part = expression.split(".")
    if len(owners) == 2:
        words = _FORCES.get(part.lower(), "{axis} force of {source} on {body}")
        return words.format(source=owners[0], body=owners[1], axis=part[-1])
    if expression.lower() in _WHOLE and (owners or [part])[0] not in world.ids:
        return _WHOLE[expression.lower()]
    if not owners:
        return symbol(part)
    owner, part = "the system" if owners[0] == "system" and "system" not in world.ids else owners[0], part.lower()
    if len(part) == 2 and part[0] in _VECTORS and part[1] in "xyz":
        return _VECTORS[part[0]].format(owner=owner, axis=part[1])
    return _PARTS.get(part, "{part} of {owner}").format(owner=owner, part=re.sub(r"(?<=\D)(\d+)$", r" \1", part))


@lru_cache(512)
def _formula(expression: str) -> str:
    def short(found: re.Match[str]) -> str:
        *owners, part = found[0].split(".")
        if not owners:
            return "√" if part == "sqrt" else symbol(part)
        return _WHOLE.get(found[0]) or f"{_LETTERS.get(part, part)}({' on '.join(owners)})"

    written = _NAME.sub(short, expression.replace("**", "^"))
    written = re.sub(r"\s*\^\s*(\d+)(?![\d.])", lambda found: found[1].translate(_RAISED), written)
    return re.sub(r"(?<!\de)-", "−", re.sub(r"\s*\*\s*", "·", written))
