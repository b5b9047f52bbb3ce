"""How a table declares its keys, and the keys that every entity has."""

import re
from typing import Annotated, Any, ClassVar

from pydantic import Field, PlainValidator

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.expression import Name, Number
from sandbox.scene.fields import Attachment, Flag, Identifier, Scalars, Table, Word, listed, read_end
from sandbox.scene.parser import normalise, parse_name

MOST_POINTS = 1000  # of a polygon or a rod
REQUIRED = ...


def key(meaning: str, unit: str | None = None, default: Any = None, **limits: Any) -> Any:
    """`unit` is SI, "" for a pure number, or None for any kind. The inspector and editors show the meaning."""
    default = Number(float(default)) if isinstance(default, int | float) else default
    return Field(default, description=meaning, json_schema_extra={"unit": unit}, **limits)


def _member(value: Any) -> Name:
    if not isinstance(value, str):
        raise SceneError(tr('expected a name, a pattern such as "ball*", or a list of those'))
    text = normalise(value)
    holes = parse_name(re.sub(r"\*(?![^{]*\})", "_", text)).holes
    return Name(tuple(re.split(r"\{[^{}]*\}", text)), holes)


def _members(value: Any) -> tuple[Name, ...]:
    if value == []:
        raise SceneError(tr("names nothing"))
    return tuple(map(_member, listed(value)))


def _target(value: Any) -> Attachment | tuple[Name, ...]:
    is_set = "*" in _member(value).text if isinstance(value, str) else all(isinstance(v, str) for v in listed(value))
    return _members(value) if is_set else read_end(value)


Members = Annotated[tuple[Name, ...], PlainValidator(_members)]  # a set of bodies
Target = Annotated[Attachment | tuple[Name, ...], PlainValidator(_target)]  # an end, or a set


class Entity(Table):
    element: ClassVar[Any]  # the class that reads this table

    name: Identifier | None = key("Letters, digits and _. With repeat, {i+1} numbers the copies.")
    material: Word | None = key("How it looks.")
    color: Word | None = key("#rrggbb, or a CSS name.")
    active: Flag | None = key("If false, it waits until an event adds it.", "")
    repeat: Scalars = key("How many copies, with i from 0. Two or three counts give j and k.", "", ())
