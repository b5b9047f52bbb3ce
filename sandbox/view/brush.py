"""Adds shapes, given in world coordinates, to a draw list: solid, or as one solver's tinted ghost."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.physics.bundle import Floats, Ints
from sandbox.render.drawlist import COIL, LINE, PRISM, SOLID, DrawList, Layer, Mesh, Prisms, instances
from sandbox.view.stage import Stage
from sandbox.world.looks import materials, rgb
from sandbox.world.world import World

GHOST_OPACITY = 0.72


@dataclass(frozen=True)
class Paint:
    color: Floats  # RGBA, one row or one for each shape
    finish: Floats  # metallic, roughness, markings

    def __getitem__(self, rows: Any) -> "Paint":
        return Paint(self.color[rows], self.finish[rows])


def paint_of(world: World, entities: Ints) -> Paint:
    looks, count = world.looks[entities], len(entities)
    return Paint(
        np.column_stack([looks.color, np.ones(count)]),
        np.column_stack([looks.metallic, looks.roughness, np.zeros(count)]),
    )


def material(name: str, opacity: float = 1.0, marked: bool = False) -> Paint:
    found = materials()[name]
    return Paint(np.array([*rgb(found["color"]), opacity]), np.array([found["metallic"], found["roughness"], marked]))


class Brush:
    def __init__(
        self, stage: Stage, drawlist: DrawList, tint: tuple[float, ...] | None = None, opacity: float = 1.0
    ) -> None:
        """What has a `tint`, or an `opacity` below 1, shows only where it stands clear of what is solid."""
        self.stage, self.drawlist, self.tint, self.opacity = stage, drawlist, tint, opacity

    def solids(
        self, mesh: Mesh, places: Floats, orientations: Floats, extents: Any, paint: Paint, outlines: Any = 0
    ) -> None:
        """`outlines` says which of a mesh of prisms each is."""
        if len(places):
            stage = self.stage
            columns = {
                "place": stage.place(places),
                "orientation": stage.orientation(orientations),
                "extent": extents / stage.radius,
            }
            kind, own = (PRISM, {"outline": mesh.spans[outlines]}) if isinstance(mesh, Prisms) else (SOLID, {})
            self._layer(paint).add(
                mesh, instances(kind, len(places), **columns, **own, color=self._color(paint), finish=paint.finish)
            )

    def spheres(self, places: Floats, radii: Any, paint: Paint) -> None:
        self.solids("sphere", places, np.array([[1.0, 0, 0, 0]]), np.reshape(radii, (-1, 1)), paint)

    def tubes(self, starts: Floats, ends: Floats, radii: Any, paint: Paint, mesh: str = "cylinder") -> None:
        span = ends - starts
        length = np.linalg.norm(span, axis=1)
        # The half-way quaternion from z to the span; the speck of x settles a span along −z.
        orientations = np.column_stack(
            [length + span[:, 2], 1e-9 * length - span[:, 1] + 1e-100, span[:, 0], 0 * length]
        )
        extents = np.column_stack(np.broadcast_arrays(radii, radii, np.maximum(length / 2, 1e-6 * self.stage.radius)))
        self.solids(
            mesh,
            (starts + ends) / 2,
            orientations / np.linalg.norm(orientations, axis=1, keepdims=True),
            extents,
            paint,
        )

    def coils(self, starts: Floats, ends: Floats, forms: Floats, paint: Paint) -> None:
        stage = self.stage
        columns = {
            "start": stage.place(starts),
            "end": stage.place(ends),
            "form": forms / [stage.radius, stage.radius, 1],
        }
        self._layer(paint).add(
            "coil", instances(COIL, len(starts), **columns, color=self._color(paint), finish=paint.finish)
        )

    def lines(self, starts: Floats, ends: Floats, colors: Floats, width: float) -> None:
        rows = instances(
            LINE, len(starts), start=self.stage.place(starts), end=self.stage.place(ends), color=colors, width=width
        )
        if self.tint:
            rows["color"][:, :3] = self.tint
            rows["color"][:, 3] *= GHOST_OPACITY * self.opacity
        if len(rows):
            (self.drawlist.ghost if self.tint else self.drawlist.solid).lines.append(rows)

    def _layer(self, paint: Paint) -> Layer:
        if self.tint or self.opacity < 1:
            return self.drawlist.ghost
        return self.drawlist.glass if (paint.color[..., 3] < 1).any() else self.drawlist.solid

    def _color(self, paint: Paint) -> Any:
        return (*self.tint, GHOST_OPACITY * self.opacity) if self.tint else paint.color * [1, 1, 1, self.opacity]
