"""The recent values of a scene's plots and trails, in fixed memory."""

import math

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.scene.parser import parse
from sandbox.session.build import Build
from sandbox.world.components import Formula, Plot, Series

SAMPLES = 2400  # across the scene's duration
MAX_TRAILS = 200


class Watchlist:
    """The columns that a History holds: the time, each plot's x and y, then each trail's x, y and z."""

    def __init__(self, build: Build) -> None:
        world = build.world
        self.plots = world.plots or [_energy_plot()]
        self.trails = np.flatnonzero(world.bodies.trail & ~world.bodies.fixed)[:MAX_TRAILS]
        self.span = build.duration or world.settings.duration
        self.stride = max(1, math.ceil(self.span / build.dt / SAMPLES))  # in steps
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
    def __init__(self, width: int) -> None:
        self._buffer = np.empty((width, 2 * (SAMPLES + 1)))
        self._end = 0

    @property
    def columns(self) -> Floats:
        """One contiguous row for each quantity, oldest sample first."""
        return self._buffer[:, max(0, self._end - SAMPLES - 1) : self._end]

    def append(self, rows: Floats) -> None:
        rows = rows[-SAMPLES - 1 :]
        if self._end + len(rows) > self._buffer.shape[1]:
            kept = self.columns.copy()
            self._end = kept.shape[1]
            self._buffer[:, : self._end] = kept
        self._buffer[:, self._end : self._end + len(rows)] = rows.T
        self._end += len(rows)
