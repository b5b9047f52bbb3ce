"""The values of a scene's plots and trails over time, in bounded memory."""

import math
from collections import deque
from contextlib import suppress
from copy import copy
from functools import cache
from weakref import ref

import numpy as np

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Flags, Floats
from sandbox.physics.frames import Frames
from sandbox.physics.state import TIME
from sandbox.scene.parser import parse
from sandbox.session.columns import Columns
from sandbox.world.build import Build, Setup
from sandbox.world.components import Formula, Plot, Series

SAMPLES = 2400  # across the scene's duration
MAX_TRAILS = MOST_PROBES = 200
FEW_BODIES = 24  # up to which every body has a trail ready
HISTORY_BYTES = 4_000_000
RECENT_BYTES = 4_000_000


def sparseness(build: Build) -> int:
    """The fewest steps between samples at which reading a large state costs little beside stepping it."""
    return min(16, build.start.values.nbytes // 12_000)


class Watchlist:
    """The columns that a History holds: the time, each plot's x and y, the probes, the turns of the bodies whose
    whole pose is kept, and then each trail's x, y and z."""

    def __init__(self, build: Build, blank: bool = False) -> None:
        world = build.world
        self.plots = [] if blank else world.plots or [_energy_plot()]
        few = len(world.moving) <= FEW_BODIES
        self.trails = np.flatnonzero((world.bodies.trail | few) & ~world.bodies.fixed)[: MAX_TRAILS * (not blank)]
        self.span = build.duration or world.settings.duration
        self.stride = max(1, math.ceil(self.span / build.dt / SAMPLES), sparseness(build))  # in steps
        columns: list[str | Formula] = ["t"]
        self.plot_start = []
        for plot in self.plots:
            self.plot_start.append(len(columns))
            columns += [series.value for series in (plot.x, *plot.y)]
        self.probes = list(world.probes)[: MOST_PROBES * (not blank)]  # watched, so that one which turns NaN is noticed
        columns += self.probes
        self.posed, self.orientations_offset = self.trails[:FEW_BODIES], len(columns)
        orientation = ["angle"] if world.settings.dimensions == 2 else ["qw", "qx", "qy", "qz"]
        names = [world.names[entity] for entity in world.bodies.entity[self.trails]]
        columns += [f"{name}.{part}" for name in names[:FEW_BODIES] for part in orientation]
        self.trail_start = len(columns)
        columns += [f"{name}.{axis}" for name in names for axis in "xyz"]
        labels = [series.label for plot in self.plots for series in (plot.x, *plot.y)]
        self.labels = ["t", *labels, *map(str, columns[len(labels) + 1 :])]
        self.width = len(columns)
        self.program = None if blank else build.program(columns)

    def has_fault(self, build: Build, frames: Frames) -> bool:
        """Whether a plot or a probe is not a number in any of them, after t = 0."""
        return self.program is not None and bool(self.faults(build.observe(self.program, frames)).any())

    def faults(self, values: Floats) -> Flags:
        return np.isnan(values[:, : self.orientations_offset]) & (values[:, :1] > 0)


def _energy_plot() -> Plot:
    time, *energies = (
        Series(name, Formula(parse(name), ())) for name in ("t", "energy.kinetic", "energy.potential", "energy.total")
    )
    return Plot(tr("Energy"), time, tuple(energies))


class _Origin:
    """The Build that made some frames. A history outlives it, and makes it again rather than keep it alive."""

    def __init__(self, build: Build) -> None:
        self.setup: Setup = build.setup
        self.alive = ref(build)

    def build(self) -> Build:
        return self.alive() or Build(self.setup)


class History:
    """Every sample since the scene started, until memory runs short; then the older half is thinned."""

    def __init__(self, width: int) -> None:
        self._buffer = np.empty((width, 16))  # a contiguous row for each quantity, the time first
        self._end = 0
        self._recent: deque[tuple[_Origin, Frames, int]] = deque()  # with their size. New plots get their past here.
        self._recent_bytes = 0
        self.fault: tuple[str, float] | None = None  # the first quantity that turned NaN, and when

    def record(self, build: Build, watchlist: Watchlist, frames: Frames, sampled: Flags | slice) -> None:
        if not len(frames) or watchlist.program is None:
            return
        values = build.observe(watchlist.program, frames)
        self.append(values[sampled])
        if self.fault is None and np.isnan(values[:, : watchlist.orientations_offset].sum()):
            for row, column in np.argwhere(watchlist.faults(values))[:1]:
                self.fault = watchlist.labels[column], values[row, 0]
        recent, size = self._recent, 1500 + frames.nbytes
        if recent and frames.states[0, TIME] <= recent[-1][1].states[-1, TIME]:
            return
        origin = recent[-1][0] if recent and recent[-1][0].alive() is build else _Origin(build)
        if recent and origin is not recent[-1][0]:
            size += 100 * build.start.values.nbytes  # so that few need be made again
        recent.append((origin, frames, size))
        self._recent_bytes += size
        while self._recent_bytes > RECENT_BYTES:
            self._recent_bytes -= recent.popleft()[2]

    def under(self, old: Watchlist, new: Watchlist, build: Build) -> "History":
        """The same past with the columns of another watchlist, which is that of `build`."""
        other, times = self.copy(), self._buffer[0, : self._end]
        other.fault, other._buffer = None, np.full((new.width, self._end), np.nan)
        build_of = cache(_Origin.build)
        for row, label in enumerate(new.labels):
            if label in old.labels:
                other._buffer[row] = self._buffer[old.labels.index(label), : self._end]
            elif self._recent and row < new.orientations_offset:
                with suppress(SceneError):  # a label that uses `i` means nothing outside its table
                    columns = Columns(build, ["t", label])
                    past = np.vstack([columns.read(build_of(then), frames) for then, frames, _ in self._recent])
                    other._buffer[row] = np.interp(times, past[:, 0], past[:, 1], left=np.nan)
        return other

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
        self.fault = self.fault if self.fault and self.fault[1] <= time else None
        while self._recent and self._recent[-1][1].states[-1, TIME] > time * (1 + 1e-12):
            self._recent_bytes -= self._recent.pop()[2]

    def copy(self) -> "History":
        other = copy(self)
        other._buffer, other._recent = self._buffer.copy(), self._recent.copy()
        return other
