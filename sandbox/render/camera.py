"""An orbiting camera in stage space, with a flat view. Screen places run from −1 to 1, with y up."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SPREAD = math.tan(math.radians(15))  # of half the vertical field of view
STEEPEST = math.radians(89.5)


class Bounds(NamedTuple):
    """A rectangle of screen places."""

    left: float
    bottom: float
    right: float
    top: float


USUAL_BOUNDS = Bounds(-0.9, -0.82, 0.9, 0.82)  # for framing: the window's controls lie along the bottom


@dataclass
class Camera:
    azimuth: float = 0.0
    elevation: float = 0.0
    flat: bool = False
    flat_elevation: float = 0.0  # the flat view looks along −z, or straight down on a table top
    aspect: float = 16 / 9
    distance: float = 4.0
    target: Array = field(default_factory=lambda: np.zeros(3))

    @property
    def axes(self) -> Array:
        """Rows: right, up, and back towards the viewer."""
        azimuth, elevation = (0.0, self.flat_elevation) if self.flat else (self.azimuth, self.elevation)
        sine, cosine, rise, run = (math.sin(azimuth), math.cos(azimuth), math.sin(elevation), math.cos(elevation))
        return np.array([[cosine, 0, -sine], [-rise * sine, run, -rise * cosine], [run * sine, rise, run * cosine]])

    @property
    def eye(self) -> Array:
        return self.target + self.axes[2] * self.distance

    @property
    def spread(self) -> Array:
        return np.array([SPREAD * self.aspect, SPREAD])

    def matrix(self) -> Array:
        """Stage space to clip space."""
        view = np.vstack([np.column_stack([self.axes, -self.axes @ self.eye]), [0, 0, 0, 1]])
        near, far = self.distance / 40, self.distance * 4 + 20
        lens = np.diag([*(1 / self.spread), -1.0, 1.0])
        if self.flat:
            lens[2, 2], lens[3, 3] = -self.distance / far, self.distance
        else:
            lens[2:, 2:] = [[(far + near) / (near - far), 2 * far * near / (near - far)], [-1, 0]]
        return lens @ view

    def project(self, points: Array) -> Array:
        """Screen places; NaN behind the viewer."""
        matrix = self.matrix()
        clip = points @ matrix[:, :3].T + matrix[:, 3]
        return clip[..., :2] / np.where(clip[..., 3:] > 0, clip[..., 3:], np.nan)

    def ray(self, screen: Array) -> tuple[Array, Array]:
        """The origin and unit direction of the ray through a screen place."""
        aside = (screen * self.spread) @ self.axes[:2]
        if self.flat:
            return self.target + aside * self.distance + self.axes[2] * 20, -self.axes[2]
        direction = aside - self.axes[2]
        return self.eye, direction / np.linalg.norm(direction)

    def orbit(self, shift: Array) -> None:
        self.azimuth -= 1.5 * shift[0] * self.aspect
        self.elevation = min(max(self.elevation - 1.5 * shift[1], -0.2), STEEPEST)

    def pan(self, shift: Array) -> None:
        self.target = self.target - (shift * self.spread * self.distance) @ self.axes[:2]

    def zoom(self, factor: float, screen: Array) -> None:
        """Moves nearer by `factor`, keeping what is under `screen` in place."""
        self.pan(-screen)
        self.distance = min(max(self.distance / factor, 1e-3), 1e4)
        self.pan(screen)

    def frame(self, centres: Array, radii: Array, bounds: Bounds) -> None:
        """Comes as near as it can with every sphere within the bounds."""
        local, corners = centres @ self.axes.T, np.reshape(bounds, (2, 2))
        depths, (least, most) = 0 if self.flat else local[:, 2:], corners * self.spread  # slopes of the bounds' sides
        low = (local[:, :2] + depths * least - radii[:, None] * np.hypot(1, least * (not self.flat))).min(axis=0)
        high = (local[:, :2] + depths * most + radii[:, None] * np.hypot(1, most * (not self.flat))).max(axis=0)
        needed, middle = (high - low) / (most - least), (local[:, 2].max() + local[:, 2].min()) / 2
        self.distance = max(float(needed.max()) - (0 if self.flat else middle), 1e-3)
        self.target = np.append((high + low - needed.max() * (most + least)) / 2, middle) @ self.axes
        for _ in range(0 if self.flat else 3):  # centres what is seen, in the direction that has room to spare
            seen = self.project(centres)
            self.pan((corners.sum(axis=0) - seen.max(axis=0) - seen.min(axis=0)) / 2 * (needed < 0.999 * needed.max()))
