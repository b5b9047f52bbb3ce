"""What to draw in one frame, in stage space: y is up, and the scene lies within about a unit of the origin."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Instances = NDArray[np.void]
Color = tuple[float, float, float, float]


def _floats(**widths: int) -> np.dtype[np.void]:
    return np.dtype([(name, "f4", (width,)) for name, width in widths.items()])


# The field names are the shaders' inputs. finish is (metallic, roughness, markings).
SOLID = _floats(place=3, orientation=4, extent=3, color=4, finish=3)
PRISM = np.dtype(SOLID.descr + _floats(outline=2).descr)  # where its corners start in the table, and how many
COIL = _floats(start=3, end=3, form=3, color=4, finish=3)
LINE = _floats(start=3, end=3, color=4, width=1)


class Prisms:
    """Outlines that go anticlockwise within ±1, drawn out from z = −1 to 1. One shader draws them all."""

    def __init__(self, outlines: Sequence[NDArray[np.float64]], are_convex: bool) -> None:
        counts = np.array(list(map(len, outlines)))
        self.corners, self.are_convex = np.concatenate(outlines)[:, :2], are_convex
        self.spans = np.column_stack([np.cumsum(counts) - counts, counts])


# "sphere", "ellipsoid", "box", "cylinder", "cone" and "tube" span ±1, the last three along z; or "coil".
# A tube's extent is its radius, its bore and half its length.
Mesh = str | Prisms


def instances(kind: np.dtype[np.void], count: int, **columns: Any) -> Instances:
    rows = np.empty(count, dtype=kind)
    for name, values in columns.items():
        rows[name] = values
    return rows


def joined(parts: list[Instances]) -> Instances:
    """As plain floats, since NumPy is slow to join records."""
    return parts[0] if len(parts) == 1 else np.concatenate([part.view("f4") for part in parts]).view(parts[0].dtype)


@dataclass
class Layer:
    parts: dict[Mesh, list[Instances]] = field(default_factory=lambda: defaultdict(list))
    lines: list[Instances] = field(default_factory=list)

    def add(self, mesh: Mesh, rows: Instances) -> None:
        if len(rows):
            self.parts[mesh].append(rows)

    def rows(self, mesh: Mesh) -> Instances:
        self.parts[mesh] = [rows := joined(self.parts[mesh])]
        return rows


@dataclass
class DrawList:
    floor_height: float
    grid_origin: NDArray[np.float64]
    grid_spacing: float
    ghost_sink: float
    has_floor: bool = True
    light: bool = False  # the theme
    background: Color | None = None  # plain, with no floor or grid; opaque, or all zero
    solid: Layer = field(default_factory=Layer)  # casts shadows
    glass: Layer = field(default_factory=Layer)
    ghost: Layer = field(default_factory=Layer)

    def include(self, other: "DrawList") -> None:
        for own, theirs in ((self.solid, other.solid), (self.glass, other.glass), (self.ghost, other.ghost)):
            for mesh in theirs.parts:
                own.add(mesh, theirs.rows(mesh))
