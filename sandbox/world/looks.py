"""Reads each entity's material and colour."""

import tomllib
from functools import cache
from typing import Any

import numpy as np
from PIL import ImageColor

from sandbox.errors import suggest
from sandbox.language import tr
from sandbox.resources import shipped
from sandbox.scene.block import Block
from sandbox.world.components import LookTable
from sandbox.world.entities import Entities

_BODY_COLORS = ("#3d8fe0", "#ef6c4a", "#3fb984", "#f2b53a", "#a678e2", "#35bccb", "#e8679f", "#9bc53d")


@cache
def materials() -> dict[str, dict[str, Any]]:
    return tomllib.loads((shipped("assets") / "materials.toml").read_text(encoding="utf-8"))


def rgb(color: str) -> list[float]:
    return [channel / 255 for channel in ImageColor.getrgb(color)[:3]]


def read_look(block: Block[Any]) -> tuple[str, list[float]]:
    """Its material's name, and its colour."""
    name = block.spec.material or block.spec.element.material
    if name not in materials():
        raise block.error(
            "material", tr("there is no material '{name}'{hint}", name=name, hint=suggest(name, materials()))
        )
    return name, _color(block, block.spec.color or materials()[name]["color"])


def look_table(entities: Entities) -> LookTable:
    parts, painted = [LookTable(np.zeros((1, 3)), np.zeros(1), np.zeros(1))], 0
    palette = np.array([rgb(color) for color in _BODY_COLORS])
    for block in entities.blocks:
        name, own = read_look(block)
        material, color = materials()[name], np.tile(own, (block.count, 1))
        if name == "plastic" and block.spec.color is None:
            # Copies differ in colour while they are few enough to tell apart.
            places = np.arange(block.count) * (block.count <= 2 * len(palette))
            color = palette[(painted + places) % len(palette)]
            painted += 1 + int(places.max(initial=0))
        parts.append(
            LookTable(color, np.full(block.count, material["metallic"]), np.full(block.count, material["roughness"]))
        )
    unlisted = len(entities.names) - sum(map(len, parts))
    return LookTable.concatenate([*parts, LookTable.zeros(unlisted)])


def _color(block: Block[Any], color: str) -> list[float]:
    try:
        return rgb(color)
    except ValueError:
        problem = tr(
            "'{color}' is not \"#rrggbb\" or a CSS colour name{hint}",
            color=color,
            hint=suggest(color, ImageColor.colormap),
        )
        raise block.error("color", problem) from None
