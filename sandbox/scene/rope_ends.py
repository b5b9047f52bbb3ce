"""The entries of a rope: ends as any link has, and bodies that it goes over or is wound on."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PlainValidator

from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.scene.expression import Expression
from sandbox.scene.fields import Attachment, fold, fold_keys, read_end, read_scalar

SENSES = {"counterclockwise": 1, "clockwise": -1}
_KEYS = {"over": ("over", "radius", "winds"), "wound": ("wound", "radius", "winds", "turns")}


@dataclass(frozen=True)
class Wrap(Attachment):
    is_wound: bool
    radius: Expression | None
    winds: str | None
    turns: Expression | None


def read_sense(word: Any) -> str:
    sense = fold(str(word)).replace("-", "").replace("anti", "counter")
    if sense not in SENSES:
        raise SceneError(tr("'{word}' is not a way to wind{hint}", word=word, hint=suggest(str(word), SENSES)))
    return sense


def _entry(value: Any) -> Attachment:
    keys = fold_keys(value) if isinstance(value, dict) else {}
    kind = next((kind for kind in _KEYS if kind in keys), None)
    if kind is None and keys and "body" not in keys:
        raise SceneError(tr('an entry is an end, { over = "wheel" } or { wound = "drum", radius = 0.01 }'))
    if kind is None:
        return read_end(value)
    for key in keys.keys() - _KEYS[kind]:
        raise SceneError(
            tr("an entry with '{kind}' has no key '{key}'{hint}", kind=kind, key=key, hint=suggest(key, _KEYS[kind]))
        )
    if not isinstance(keys[kind], str):
        raise SceneError(tr("'{kind}' takes a body's name in quotes", kind=kind))
    radius, turns = (read_scalar(keys[key]) if key in keys else None for key in ("radius", "turns"))
    winds = read_sense(keys["winds"]) if "winds" in keys else None
    return Wrap(read_end(keys[kind]).body, None, kind == "wound", radius, winds, turns)


RopeEntry = Annotated[Attachment, PlainValidator(_entry)]
