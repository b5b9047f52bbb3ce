"""The kinds of value that a scene's keys hold, and how each is read."""

from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, model_validator

from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.scene.expression import Expression, Name, Number, Switch
from sandbox.scene.parser import normalise, parse, parse_name


@dataclass(frozen=True)
class Attachment:
    """A link's end: a body's centre, a fixed point, or a point of a body."""

    body: Name | None
    at: tuple[Expression, ...] | None


@dataclass(frozen=True)
class Captioned:
    """An expression that keeps its text, to be shown as a label."""

    text: str
    tree: Expression


def read_scalar(value: Any) -> Expression:
    if isinstance(value, str):
        return parse(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise SceneError(tr("expected a number, or an expression in quotes"))
    return Number(float(str(value)))  # through text, where an enormous integer is inf and not an exception


def read_flag(value: Any) -> Expression:
    word = normalise(str(value)).lower()
    return Switch(float(word == "true")) if word in ("true", "false") else read_scalar(value)


def _vector(value: Any) -> tuple[Expression, ...]:
    if not isinstance(value, list):
        raise SceneError(tr("expected a vector, such as [1, 0]"))
    return tuple(read_scalar(entry) for entry in value)


def _scalars(value: Any) -> tuple[Expression, ...]:
    return _vector(listed(value))


def _name(value: Any) -> Name:
    if not isinstance(value, str):
        raise SceneError(tr("expected a name in quotes"))
    return parse_name(value)


def read_end(value: Any) -> Attachment:
    if isinstance(value, list):
        return Attachment(None, _vector(value))
    if not isinstance(value, dict):
        return Attachment(_name(value), None)
    keys = fold_keys(value)
    if "body" not in keys or keys.keys() - {"body", "at"}:
        raise SceneError(tr('an end is "name", [x, y] or { body = "name", at = [x, y] }'))
    return Attachment(_name(keys["body"]), _vector(keys["at"]) if "at" in keys else None)


def fold_keys(table: dict[str, Any]) -> dict[str, Any]:
    folded: dict[str, Any] = {}
    for key, value in table.items():
        if fold(key) in folded:
            earlier = folded[fold(key)]
            if not all(isinstance(entry, dict) for entry in [*listed(earlier), *listed(value)]):
                raise SceneError(tr("'{key}' is given twice (keys ignore letter case)", key=key))
            value = listed(earlier) + listed(value)
        folded[fold(key)] = value
    return folded


def fold(word: Any) -> Any:
    return normalise(word).lower() if isinstance(word, str) else word


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def one_of(*words: str) -> BeforeValidator:
    def check(value: Any) -> str:
        if fold(value) not in words:
            raise SceneError(tr("'{value}' is not known{hint}", value=value, hint=suggest(str(value), words)))
        return fold(value)

    return BeforeValidator(check)


Scalar = Annotated[Expression, PlainValidator(read_scalar)]
Flag = Annotated[Expression, PlainValidator(read_flag)]
Vector = Annotated[tuple[Expression, ...], PlainValidator(_vector)]
Scalars = Annotated[tuple[Expression, ...], PlainValidator(_scalars)]  # one number, or a list
Identifier = Annotated[Name, PlainValidator(_name)]
End = Annotated[Attachment, PlainValidator(read_end)]
Labelled = Annotated[Captioned, PlainValidator(lambda value: Captioned(str(value).strip(), read_scalar(value)))]
Word = Annotated[str, BeforeValidator(fold)]
OneOrMore = BeforeValidator(listed)


class Table(BaseModel):
    """A TOML table whose keys ignore letter case, and which refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _ignore_case(cls, table: Any) -> Any:
        return fold_keys(table) if isinstance(table, dict) else table

    @classmethod
    @cache
    def attributes(cls) -> dict[str, str]:
        """The attribute that holds each key."""
        return {field.alias or name: name for name, field in cls.model_fields.items()}

    @classmethod
    def unit_of(cls, key: str) -> str | None:
        """The key's SI unit, such as "N/m": "" for a pure number, and None if it takes any kind."""
        declared: Any = cls.model_fields[cls.attributes()[key]].json_schema_extra
        return declared["unit"] if declared else None

    @classmethod
    def meaning_of(cls, key: str) -> str | None:
        return cls.model_fields[cls.attributes()[key]].description
