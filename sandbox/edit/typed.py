"""Values as they are typed into the inspector: as in a file, but with no need for quotes or outer brackets."""

import math
import re
from contextlib import suppress
from typing import Any

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.parser import MAX_DEPTH, normalise

WORDS = ("title", "description", "try", "unit", "label", "color", "material")
LISTS = (
    *("position", "velocity", "size", "from", "to", "vertices", "normal", "between", "direction", "joins", "at"),
    *("axis", "limits", "gravity", "solvers", "y", "a", "b", "weights", "radii", "path", "range", "points", "electric"),
    *("center", "show", "hide", "hidden", "tabs", "rulers", "protractors", "photogates"),
)
ONE_OR_MORE = ("repeat", "spin", "inertia", "angle", "on", "beads", "belt", "magnetic", "remove", "add")
_DEGREES = re.compile(r"(-?\d+\.?\d*) ?(?:\* ?)?(?:deg|°)")


def shown(value: Any, outer: bool = True) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {shown(entry, False)}" for key, entry in value.items()) + "}"
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, list):
        entries = ", ".join(shown(entry, False) for entry in value)
        return entries if outer else f"[{entries}]"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def understood(kind: str, key: str, text: str) -> Any:
    """None where nothing was typed."""
    if not text.strip():
        return None
    if key in WORDS:
        return text.strip()
    if key == "steps":
        return [step.strip() for step in text.split("|") if step.strip()]
    text = text.replace("，", ",").replace("、", ",")
    if key in LISTS or key in ONE_OR_MORE or (key == "value" and kind in ("force", "torque")):
        entries = [_value(part, 0) for part in _parts(text)]
        return entries[0] if len(entries) == 1 and (key not in LISTS or isinstance(entries[0], list)) else entries
    return _value(text, 0)


def in_degrees(value: Any) -> Any:
    """An angle of the file as the inspector shows it. A formula stays as it is, in radians."""
    if isinstance(value, list):
        return list(map(in_degrees, value))
    if isinstance(value, str) and (found := _DEGREES.fullmatch(value.strip())):
        return float(found[1])
    return round(math.degrees(value), 9) if isinstance(value, int | float) else value


def with_degrees(value: Any) -> Any:
    """The other way: a plain number that is typed for an angle is in degrees."""
    if isinstance(value, list):
        return list(map(with_degrees, value))
    return f"{value:.12g} deg" if isinstance(value, float) and value else value


def _value(text: str, depth: int) -> Any:
    text = text.strip()
    if depth > MAX_DEPTH:
        raise SceneError(tr("brackets may nest at most {max_depth} deep", max_depth=MAX_DEPTH))
    if text[:1] + text[-1:] == "[]" or (text[:1] + text[-1:] == "()" and len(_parts(text[1:-1])) > 1):
        return [_value(part, depth + 1) for part in _parts(text[1:-1])]
    if text[:1] + text[-1:] == "{}":
        pairs = (part.partition("=") for part in _parts(text[1:-1]))
        return {key.strip(): _value(entry, depth + 1) for key, _, entry in pairs}
    text = text.strip("\"'")
    if normalise(text).lower() in ("true", "false"):
        return normalise(text).lower() == "true"
    with suppress(ValueError):
        if "_" not in text and math.isfinite(number := float(text.replace("−", "-"))):
            return number
    return text


def _parts(text: str) -> list[str]:
    """Split at the commas that are outside every bracket."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in parts if part.strip()]
