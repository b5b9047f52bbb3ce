"""Measures solvers against the reference: how wrong each one is, and what it costs."""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from sandbox.errors import RunError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames
from sandbox.physics.state import offsets
from sandbox.session.sampling import Progress, batch_rows, row_times
from sandbox.solvers.failures import approximation_notices, explain_failure
from sandbox.solvers.lineup import lineup, make_solver, split
from sandbox.solvers.stability import stability_notices
from sandbox.world.build import Build

MOST_SAMPLES = 20_000
TRACED_BODIES = 12
BATCHES = 50


@dataclass
class Entry:
    """One solver's record. Errors are the largest over bodies and times, up to where it diverged."""

    name: str
    dt: float
    description: str
    seconds: float = 0.0
    diverged_at: float | None = None
    _rows: list[Floats] = field(default_factory=list)

    @property
    def series(self) -> Floats:
        """A row for each time: position error, energy error, then x, y and z of each traced body."""
        return np.vstack(self._rows)

    @property
    def position_error(self) -> float:
        return float(self.series[:, 0].max())

    @property
    def energy_error(self) -> float:
        return float(np.abs(self.series[:, 1]).max())


@dataclass(frozen=True)
class Comparison:
    build: Build
    times: Floats
    reference: Entry
    entries: list[Entry]
    notices: list[str]


def compare(build: Build, progress: Progress) -> Comparison:
    names, refusals = lineup(build)
    notices = [*build.notices, *refusals, *stability_notices(build, names)]
    times = row_times(build, build.dt * max(1, math.ceil(build.duration / build.dt / MOST_SAMPLES)))
    (reference, *entries), failures = measure(build, names, times, progress)
    for entry in entries:
        entry.seconds = cost(build, entry)
    return Comparison(build, times, reference, entries, notices + failures)


def measure(build: Build, names: list[str], times: Floats, progress: Progress) -> tuple[list[Entry], list[str]]:
    """The reference's entry and then each solver's, and notices such as why one stopped. All run side by side."""
    solvers = [make_solver(build, name) for name in ("reference", *names)]
    entries = [Entry(solver.name, solver.dt, solver.description) for solver in solvers]
    energy, traced = build.program(["energy.error"]), build.world.moving[:TRACED_BODIES]

    starts = offsets(build.model.bodies)

    def positions(frames: Frames) -> Floats:
        return frames.states[:, starts.position : starts.motion].reshape(len(frames), len(build.model.bodies), 3)

    batch = min(batch_rows(build.start), math.ceil(len(times) / BATCHES))
    for start in range(0, len(times), batch):
        runs = [solver.advance(times[start : start + batch]) for solver in solvers]
        if solvers[0].failure:
            raise RunError(
                tr(
                    "there is nothing to compare with: {failure}",
                    failure=explain_failure(build, "reference", solvers[0].failure),
                )
            )
        for entry, frames in zip(entries, runs, strict=True):
            places = positions(frames)
            error = np.linalg.norm(places - positions(runs[0])[: len(frames)], axis=2).max(axis=1)
            paths = places[:, traced].reshape(len(frames), 3 * len(traced))
            entry._rows.append(np.column_stack([error, build.observe(energy, frames), paths]))
        progress((start + batch) / len(times))
    for entry, solver in zip(entries, solvers, strict=True):
        entry.diverged_at = solver.failure.time if solver.failure else None
    failures = [explain_failure(build, solver.name, solver.failure) for solver in solvers if solver.failure]
    return entries, [notice for solver in solvers for notice in approximation_notices(solver)] + failures


def cost(build: Build, entry: Entry) -> float:
    """Seconds for a run with no output, so that the steps alone are timed. A short run is timed three times."""
    timings: list[float] = []
    while len(timings) < 3 and sum(timings) < 0.2:
        solver = make_solver(build, entry.name)
        began = time.perf_counter()
        solver.advance(np.array([build.duration]))
        timings.append(time.perf_counter() - began)
    return min(timings)


def work_precision(comparison: Comparison, progress: Progress) -> dict[str, list[Entry]]:
    """Each fixed-step solver again at other steps, by the name it was compared under."""
    build = comparison.build
    variants: dict[str, str] = {}
    for entry in comparison.entries:
        method, dt = split(build, entry.name)
        if method not in ("auto", "reference"):
            factors = [4, 2, *(factor for factor in (1 / 2, 1 / 4, 1 / 8) if entry.seconds / factor < 2)]
            variants |= {f"{method}@{dt * factor!r}": entry.name for factor in factors}
    # Sampled on whole steps of the longest variant, so that no solver is charged for interpolation.
    every = 4 * build.dt * max(1, math.ceil(build.duration / build.dt / 2000))
    (_, *runs), _ = measure(build, list(variants), row_times(build, every), progress)
    curves = {entry.name: [entry] for entry in comparison.entries}
    for run in runs:
        run.seconds = cost(build, run)
        curves[variants[run.name]].append(run)
    return {
        name: sorted((e for e in curve if e.diverged_at is None), key=lambda e: -e.dt) for name, curve in curves.items()
    }
