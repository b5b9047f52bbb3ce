"""Reads a scene file into a checked document."""

import os
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sandbox.document.schema import Document, table_class
from sandbox.errors import SceneError, suggest
from sandbox.language import phrase, scene_text, tr
from sandbox.resources import shipped_scenes
from sandbox.scene.fields import fold
from sandbox.scene.file import SceneFile
from sandbox.scene.settings import FORMAT
from sandbox.scene.source import Mistake, Source

MAX_FILE_BYTES = 50_000_000
FOUNDING = ("ten-ball-ring", "rod-pendulum", "coupled-oscillators")
TOPICS = {  # by the folder that their scenes are in
    "scenes": phrase("Start here"),
    "motion": phrase("Forces and motion"),
    "collisions": phrase("Momentum and collisions"),
    "machines": phrase("Ropes, tracks and machines"),
    "rotation": phrase("Rolling and spinning"),
    "oscillations": phrase("Oscillations"),
    "fields": phrase("Orbits and fields"),
    "crowds": phrase("Many bodies"),
    "control": phrase("Control and numerical methods"),
    "explainers": phrase("Told as videos"),
}


class Summary(NamedTuple):
    title: str
    description: str
    suggestion: str
    topic: str


def shipped_summaries() -> dict[str, Summary]:
    """By name, topic by topic, and the founding three first."""
    scenes, found = shipped_scenes(), {}
    for name in sorted(
        dict.fromkeys([*FOUNDING, *scenes]), key=lambda name: list(TOPICS).index(scenes[name].parent.name)
    ):
        keys = tomllib.loads(scenes[name].read_text(encoding="utf-8"))
        title, description, suggestion = (
            " ".join(scene_text(keys[key]).split()) for key in ("title", "description", "try")
        )
        found[name] = Summary(title, description, suggestion, tr(TOPICS[scenes[name].parent.name]))
    return found


def read_scene(scene: str | os.PathLike[str]) -> SceneFile:
    """`scene` is a path, or the name of a shipped scene."""
    source, path = read_source(scene)
    return replace(parse_scene(source, path.stem), path=path.absolute() if path == Path(scene) else None)


def read_source(scene: str | os.PathLike[str]) -> tuple[Source, Path]:
    path, shipped = Path(scene), shipped_scenes()
    try:
        if not path.is_file():
            if fold(str(scene)) not in shipped:
                raise SceneError(
                    tr(
                        "'{scene}' is neither a file nor a shipped scene{hint}",
                        scene=scene,
                        hint=suggest(str(scene), shipped),
                    )
                )
            path = shipped[fold(str(scene))]
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SceneError(
                tr(
                    "{scene}: a scene file may have at most {max_file_bytes} MB",
                    scene=scene,
                    max_file_bytes=MAX_FILE_BYTES // 10**6,
                )
            )
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SceneError(
            tr("{scene}: this is not UTF-8 text; save it again with the encoding UTF-8", scene=scene)
        ) from None
    except OSError as error:
        raise SceneError(f"{scene}: {error.strerror}") from None
    if not text.strip():
        raise SceneError(tr("{scene}: this file is empty", scene=scene))
    return Source(str(scene), text), path


def read_tables(source: Source) -> dict[str, Any]:
    try:
        tables = tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise SceneError(
            tr(
                "{label}: this is not valid TOML: {error}{toml_hint}",
                label=source.label,
                error=error,
                toml_hint=_toml_hint(source, error),
            )
        ) from None
    version = next((str(value) for key, value in tables.items() if fold(key) == "format"), str(FORMAT))
    if version.strip().removesuffix(".0") not in map(str, range(1, FORMAT + 1)):
        raise source.error(
            ("format",),
            tr(
                "this version reads formats up to {format}, not {version}; upgrade the sandbox",
                format=FORMAT,
                version=version,
            ),
        )
    return _from_format_1(tables) if float(version) == 1 else tables


def _from_format_1(tables: dict[str, Any]) -> dict[str, Any]:
    """There a pair's friction and restitution were products."""
    name = next((key for key in tables if fold(key) == "world"), "world")
    world = tables.get(name, {})
    if isinstance(world, dict) and "combine" not in map(fold, world):
        tables[name] = world | {"combine": "product"}
    return tables


def parse_scene(source: Source, name: str) -> SceneFile:
    try:
        return SceneFile(name, source, Document.model_validate(read_tables(source)))
    except ValidationError as invalid:
        first, *_ = mistakes = schema_mistakes(source, invalid)
        first.args = ("\n".join(map(str, mistakes)),)
        raise first from None


def schema_mistakes(source: Source, invalid: ValidationError) -> list[Mistake]:
    mistakes = sorted(invalid.errors(), key=lambda mistake: source.line(mistake["loc"]))
    return [source.error(mistake["loc"], _explain(mistake)) for mistake in mistakes]


def _toml_hint(source: Source, error: Exception) -> str:
    at = re.search(r"at line (\d+)", str(error))
    line = source.text.rstrip().split("\n")[int(at[1]) - 1 if at else -1 :][:1]
    for pattern, hint in (
        ("^```", tr("remove the ``` lines around the scene")),
        ("[“”‘’]", tr('use straight quotes ("), not curly ones')),
        ("[\u3000\uff01-\uff5e\u00a0−]", tr("outside quotes, type plain ASCII digits, signs and spaces")),
        (r"=\s*-?\d+,\d", tr("write decimals with a point, not a comma")),
        (r"[=\[,]\s*-?(\.\d|\d+\.(?!\d))", tr("put a digit on each side of a decimal point, as in 0.5")),
        (r"=\s*-?[\d.]+\s*[^\W\d]", tr("put a number with a unit, or an expression, in quotes")),
        (r"=.*[*/^(]|=\s*\[?\s*[^\W\d]", tr("put names and expressions in quotes")),
    ):
        if line and re.search(pattern, line[0]):
            return f"; {hint}"
    return ""


def _explain(mistake: ErrorDetails) -> str:
    location, context = mistake["loc"], mistake.get("ctx", {})
    match mistake["type"]:
        case "value_error":
            return str(context["error"])
        case "missing":
            return tr("this key is required")
        case "extra_forbidden":
            table = table_class(str(location[0])) if len(location) > 1 else Document
            return tr("unknown key{hint}", hint=suggest(str(location[-1]), table.attributes()))
        case "model_type" | "dict_type":
            return tr("expected a table of keys")
        case "too_short":
            return tr("needs at least {count} entries", count=context["min_length"])
        case "too_long":
            return tr("takes at most {count} entries", count=context["max_length"])
    return mistake["msg"].replace("Input should", "should")
