"""The values of a scene's plots and trails over time, in bounded memory."""

import math
from copy import deepcopy

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.scene.parser import parse
from sandbox.session.build import Build
from sandbox.world.components import Formula, Plot, Series

SAMPLES = 2400  # across the scene's duration
MAX_TRAILS = 200
HISTORY_BYTES = 4_000_000


def sparseness(build: Build) -> int:
    """The fewest steps between samples at which copying a large state costs little beside stepping it."""
    return min(16, build.start.values.nbytes // 30_000)


class Watchlist:
    """The columns that a History holds: the time, each plot's x and y, then each trail's x, y and z."""

    def __init__(self, build: Build) -> None:
        world = build.world
        self.plots = world.plots or [_energy_plot()]
        self.trails = np.flatnonzero(world.bodies.trail & ~world.bodies.fixed)[:MAX_TRAILS]
        self.span = build.duration or world.settings.duration
        self.stride = max(1, math.ceil(self.span / build.dt / SAMPLES), sparseness(build))  # in steps
        columns: list[str | Formula] = ["t"]
        self.plot_start = []
        for plot in self.plots:
            self.plot_start.append(len(columns))
            columns += [series.value for series in (plot.x, *plot.y)]
        self.trail_start = len(columns)
        columns += [f"{name}.{axis}" for name in world.names_in(world.bodies[self.trails]) for axis in "xyz"]
        self.width = len(columns)
        self.program = build.program(columns)


def _energy_plot() -> Plot:
    time, *energies = (
        Series(name, Formula(parse(name), ())) for name in ("t", "energy.kinetic", "energy.potential", "energy.total")
    )
    return Plot("Energy", time, tuple(energies))


class History:
    """Every sample since the scene started, until memory runs short; then the older half is thinned."""

    def __init__(self, width: int) -> None:
        self._buffer = np.empty((width, 16))  # a contiguous row for each quantity, the time first
        self._end = 0

    def between(self, start: float, end: float) -> Floats:
        times, rounding = self._buffer[0, : self._end], 1e-12 * abs(end)
        first, last = np.searchsorted(times, [start - rounding, end + rounding], side="right")
        return self._buffer[:, max(min(first, last - 1) - (first > 0), 0) : max(last, 1)]

    def append(self, rows: Floats) -> None:
        """Times that it already has, as in a replay, are passed over."""
        if self._end:
            rows = rows[rows[:, 0] > self._buffer[0, self._end - 1]]
        if self._end + len(rows) > self._buffer.shape[1]:
            kept = self._buffer[:, : self._end]
            if kept.nbytes > HISTORY_BYTES and self._end > 2 * SAMPLES:
                kept = np.hstack([kept[:, : self._end // 2 : 2], kept[:, self._end // 2 :]])
            self._end = kept.shape[1]
            self._buffer = np.empty((len(kept), (self._end + len(rows)) * 5 // 4))
            self._buffer[:, : self._end] = kept
        self._buffer[:, self._end : self._end + len(rows)] = rows.T
        self._end += len(rows)

    def forget_after(self, time: float) -> None:
        self._end = max(int(np.searchsorted(self._buffer[0, : self._end], time * (1 + 1e-12), side="right")), 1)

    def copy(self) -> "History":
        return deepcopy(self)
