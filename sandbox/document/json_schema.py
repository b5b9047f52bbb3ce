"""A JSON Schema of scene files, with which editors complete and check them."""

from typing import Any, get_args

from sandbox.document.reference import CHOICES
from sandbox.document.schema import Document, Table, table_class
from sandbox.scene import fields, keys, rope_ends

_SCALAR = {"type": ["number", "string"]}
_VECTOR = {"type": "array", "items": _SCALAR}
_POINT_OF_BODY = {"type": "object", "properties": {"body": {"type": "string"}, "at": _VECTOR}, "required": ["body"]}
_WRAPS = [{"type": "object", "required": [kind]} for kind in ("over", "wound")]
_MEMBERS = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}
_BY_READER = {
    fields.Scalar: _SCALAR,
    fields.Labelled: _SCALAR,
    fields.Flag: {"type": ["boolean", "number", "string"]},
    fields.Vector: _VECTOR,
    fields.Scalars: {"anyOf": [_SCALAR, _VECTOR]},
    fields.Identifier: {"type": "string"},
    keys.Members: _MEMBERS,
    keys.Target: {"anyOf": [_MEMBERS, _POINT_OF_BODY]},
    fields.End: {"anyOf": [{"type": "string"}, _VECTOR, _POINT_OF_BODY]},
    rope_ends.RopeEntry: {"anyOf": [{"type": "string"}, _VECTOR, _POINT_OF_BODY, *_WRAPS]},
}


def json_schema() -> dict[str, Any]:
    """Of a tidy file: the sandbox itself also forgives letter case and a lone `[ball]`."""
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Physics sandbox scene", **_table(Document)}


def _table(table: type[Table]) -> dict[str, Any]:
    properties = {}
    for key, name in table.attributes().items():
        field = table.model_fields[name]
        if meaning := table.meaning_of(key):
            kind = {"enum": list(CHOICES[key])} if key in CHOICES else _value(field.rebuild_annotation())
            properties[key] = {"description": meaning, **kind}
        elif key == "params":
            properties[key] = {
                "type": "object",
                "additionalProperties": {"anyOf": [_value(fields.Flag), _table(table_class(key))]},
            }
        else:
            inner = _table(table_class(key))
            properties[key] = {"type": "array", "items": inner} if field.default == () else inner
    required = [key for key, name in table.attributes().items() if table.model_fields[name].is_required()]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _value(annotation: Any) -> dict[str, Any]:
    for reader, schema in _BY_READER.items():
        if annotation == reader or get_args(annotation)[:2] == get_args(reader):  # it may add checks of its own
            return schema  # type: ignore[return-value]
    if annotation in (str, int, bool):
        return {"type": {str: "string", int: "integer", bool: "boolean"}[annotation]}
    inner = _value(get_args(annotation)[0])
    if fields.OneOrMore in get_args(annotation):
        return {"anyOf": [inner, inner["items"]]}
    return {"type": "array", "items": inner} if getattr(annotation, "__origin__", None) is list else inner
