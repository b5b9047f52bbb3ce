"""Quantities and parameters as a class would write them: θ₀ and kinetic energy, not theta0 and energy.kinetic."""

import re
import unicodedata
from functools import lru_cache

from sandbox.language import phrase, tr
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
    "t": phrase("time"),
    "energy.kinetic": phrase("kinetic energy"),
    "energy.potential": phrase("potential energy"),
    "energy.total": phrase("total energy"),
    "energy.input": phrase("work put in"),
    "energy.lost": phrase("energy lost"),
    "energy.error": phrase("energy error"),
}
_PARTS = {
    "kinetic": phrase("kinetic energy of {owner}"),
    "potential": phrase("potential energy of {owner}"),
    "energy": phrase("energy of {owner}"),
    "speed": phrase("speed of {owner}"),
    "spin": phrase("angular velocity of {owner}"),
    "alpha": phrase("angular acceleration of {owner}"),
    "angle": phrase("angle of {owner}"),
    "mass": phrase("mass of {owner}"),
    "tension": phrase("tension in {owner}"),
    "stretch": phrase("stretch of {owner}"),
    "length": phrase("length of {owner}"),
}
_VECTORS = {
    "v": phrase("{axis} velocity of {owner}"),
    "a": phrase("{axis} acceleration of {owner}"),
    "p": phrase("{axis} momentum of {owner}"),
    "w": phrase("angular velocity of {owner} about {axis}"),
    "l": phrase("angular momentum of {owner} about {axis}"),
}
_FORCES = {
    "normal": phrase("normal force of {source} on {body}"),
    "friction": phrase("friction of {source} on {body}"),
    "torque": phrase("torque of {source} on {body}"),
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
        words = _FORCES.get(part.lower(), phrase("{axis} force of {source} on {body}"))
        return tr(words, source=owners[0], body=owners[1], axis=part[-1])
    if expression.lower() in _WHOLE and (owners or [part])[0] not in world.ids:
        return tr(_WHOLE[expression.lower()])
    if not owners:
        return symbol(part)
    owner, part = tr("the system") if owners[0] == "system" and "system" not in world.ids else owners[0], part.lower()
    if len(part) == 2 and part[0] in _VECTORS and part[1] in "xyz":
        return tr(_VECTORS[part[0]], owner=owner, axis=part[1])
    return tr(_PARTS.get(part, phrase("{part} of {owner}")), owner=owner, part=re.sub(r"(?<=\D)(\d+)$", r" \1", part))


@lru_cache(512)
def _formula(expression: str) -> str:
    def short(found: re.Match[str]) -> str:
        *owners, part = found[0].split(".")
        if not owners:
            return "√" if part == "sqrt" else symbol(part)
        return tr(_WHOLE.get(found[0], "")) or f"{_LETTERS.get(part, part)}({' on '.join(owners)})"

    written = _NAME.sub(short, expression.replace("**", "^"))
    written = re.sub(r"\s*\^\s*(\d+)(?![\d.])", lambda found: found[1].translate(_RAISED), written)
    return re.sub(r"(?<!\de)-", "−", re.sub(r"\s*\*\s*", "·", written))
