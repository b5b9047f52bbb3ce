"""Runs a scene over a grid of one or two parameters, and reduces each run to a few numbers."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.analysis.sweep_job import Job, Outcomes, Points, count_of, padded, reduces, taken
from sandbox.errors import SceneError
from sandbox.formula.lockstep import LANES
from sandbox.language import tr
from sandbox.physics.bundle import Flags, Floats
from sandbox.scene.expression import Call, Expression, Name, names_in
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import in_own_unit, resolve
from sandbox.scene.parser import normalise, parse
from sandbox.scene.units import as_typed
from sandbox.session.file import Recording
from sandbox.session.sampling import Progress
from sandbox.session.watching import watching
from sandbox.solvers.lineup import lineup
from sandbox.world.build import Build, seconds

MOST_RUNS = 1_000_000
MOST_TASKS = 200
WORTH_PROCESSES = 12.0  # seconds of work. Threads start at once, and run side by side while in the solver.
MOST_ENTITIES, MOST_STEPS = 20_000, 10_000_000  # in all the runs of a task that go side by side: a second or two


@dataclass(frozen=True, eq=False)
class Sweep(Mapping[str, Any]):
    """Index it by a parameter, a measure or "error", for an array with an axis for each parameter.

    If it was measured at an event's firings, they lie along one more axis, which NaN fills out.
    """

    axes: dict[str, Floats]
    measures: dict[str, Floats]  # NaN where the run failed
    errors: Any  # "" where it did not

    def __getitem__(self, name: str) -> Any:
        grids = dict(zip(self.axes, np.meshgrid(*self.axes.values(), indexing="ij"), strict=True))
        if name in self.measures:
            return self.measures[name]
        found = ({"error": self.errors} | grids)[name]
        return np.broadcast_to(found[..., None], self.rows.shape) if self.has_firings else found

    @property
    def has_firings(self) -> bool:
        return next(iter(self.measures.values())).ndim > len(self.axes)

    @property
    def rows(self) -> Flags:
        """Which entries count: those with values, and one for each run that has none."""
        counted = ~np.isnan(next(iter(self.measures.values()))) | (not self.has_firings)
        counted[..., 0] = True
        return counted

    def __iter__(self) -> Iterator[str]:
        return iter([*self.axes, *self.measures, "error"])

    def __len__(self) -> int:
        return len(self.axes) + len(self.measures) + 1


def sweep(
    build: Build,
    vary: Mapping[str, Any],
    measures: Sequence[str],
    start: float,
    executor: Executor | None,
    progress: Progress,
    at: str | None = None,
) -> Sweep:
    build, _, at = watching(build, Recording(build.setup), None, at)
    axes = {normalise(name): _values(build.setup.file, name, values) for name, values in vary.items()}
    if not 1 <= len(axes) <= 2 or not measures:
        raise SceneError(tr("a sweep varies one or two parameters, and needs something to measure"))
    check_count(math.prod(map(len, axes.values())))
    if seconds(tr("the start of measuring"), start, allow_zero=True) > build.duration:
        raise SceneError(
            tr(
                "the runs last {duration:g} s, so measuring cannot start at {start:g} s",
                duration=build.duration,
                start=start,
            )
        )
    for name in axes.keys() - build.world.parameters.keys():
        resolve(build.setup.file, {name: 0})
    lineup(build)
    for measure in measures:
        build.program(names_in(tree := parse(measure, over_time=True)))
        if _varies(tree, build) and at is None:
            raise SceneError(
                tr(
                    "'{measure}' changes with time; reduce it with max, min, mean or last, as in max(abs(x1))",
                    measure=measure,
                )
            )

    shape = [len(values) for values in axes.values()]
    points = dict(zip(axes, (grid.ravel() for grid in np.meshgrid(*axes.values(), indexing="ij")), strict=True))
    parts = _run_in_tasks(build, Job(build.setup, tuple(measures), start, at), points, executor, progress)
    rows = max(numbers.shape[1] for numbers, _ in parts)
    numbers = np.concatenate([padded(numbers, rows) for numbers, _ in parts])
    errors = np.concatenate([errors for _, errors in parts]).reshape(shape)
    shape += [-1] * any(_varies(parse(measure, over_time=True), build) for measure in measures)
    return Sweep(axes, {name: numbers[..., place].reshape(shape) for place, name in enumerate(measures)}, errors)


def _run_in_tasks(
    build: Build, job: Job, points: Points, executor: Executor | None, progress: Progress
) -> list[Outcomes]:
    from loky import ProcessPoolExecutor, cpu_count  # its count heeds a container's limits

    runs, cores, parts = count_of(points), cpu_count(), list[Outcomes]()
    job, size = job.for_lanes(build, list(points)), math.ceil(runs / MOST_TASKS)
    if job.side_by_side:
        most = min(MOST_ENTITIES / len(build.world.names), MOST_STEPS * build.dt / build.duration)
        size = LANES * math.ceil(min(size if executor else runs / cores, most) / LANES)
        kind: Any = ThreadPoolExecutor
    else:
        parts.append(job.run(taken(points, slice(1))))  # here, so that any compiling is done once
        began = time.perf_counter()
        parts.append(job.run(taken(points, slice(1, 2))))
        is_long = (time.perf_counter() - began) * runs > WORTH_PROCESSES / cores * 2
        kind = ProcessPoolExecutor if is_long else ThreadPoolExecutor
    shares = [taken(points, slice(first, first + size)) for first in range(len(parts), runs, size)]
    with nullcontext(executor) if executor else kind(cores) as pool:
        tasks = [pool.submit(job.run, share) for share in shares]
        try:
            for done, _ in enumerate(as_completed(tasks), 1):
                progress(done / len(tasks))
        finally:
            for task in tasks:
                task.cancel()
    for share, task in zip(shares, tasks, strict=True):
        error = task.exception()
        parts.append(
            job.failed(count_of(share), tr("its worker failed: {error!r}", error=error)) if error else task.result()
        )
    return parts


def check_count(runs: float) -> None:
    if runs > MOST_RUNS:
        raise SceneError(tr("a sweep may have at most {most_runs:,} runs", most_runs=MOST_RUNS))


def _varies(tree: Expression, build: Build) -> bool:
    if isinstance(tree, Call):
        return not reduces(tree) and any(_varies(argument, build) for argument in tree.arguments)
    return isinstance(tree, Name) and tree.text not in build.world.parameters


def _values(file: SceneFile, name: str, given: Any) -> Floats:
    """In the parameter's own unit."""
    given = as_typed(given)
    if isinstance(given, str | list | tuple):
        typed = map(as_typed, [given] if isinstance(given, str) else given)
        given = [in_own_unit(file, name, value) if isinstance(value, str) else value for value in typed]
    try:
        values = np.atleast_1d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        values = np.zeros(0)
    if values.ndim > 1 or not len(values) or not np.isfinite(values).all():
        raise SceneError(tr("the values of '{name}' must be a list of finite numbers", name=name))
    return values
