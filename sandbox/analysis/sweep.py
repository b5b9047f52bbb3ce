"""Runs a scene over a grid of one or two parameters, and reduces each run to a few numbers."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from sandbox.document.load import SceneFile
from sandbox.errors import RunError, SceneError
from sandbox.physics.bundle import Flags, Floats
from sandbox.scene.expression import Call, Expression, Name, evaluate, names_in
from sandbox.scene.parameters import in_own_unit, resolve
from sandbox.scene.parser import REDUCTIONS, normalise, parse
from sandbox.scene.units import as_typed
from sandbox.session.columns import Columns
from sandbox.session.file import Recording
from sandbox.session.replay import Replay
from sandbox.session.sampling import Progress
from sandbox.session.watching import watching
from sandbox.solvers.lineup import lineup
from sandbox.world.build import Build, Setup, seconds

MOST_RUNS = 1_000_000
MOST_TASKS = 200
WORTH_PROCESSES = 12.0  # seconds of work. Threads start at once, and run side by side while in the solver.

Outcome = tuple[Floats, str]  # a row of the measures, or one for each firing; and why the run failed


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
        raise SceneError("a sweep varies one or two parameters, and needs something to measure")
    check_count(math.prod(map(len, axes.values())))
    if seconds("the start of measuring", start, allow_zero=True) > build.duration:
        raise SceneError(f"the runs last {build.duration:g} s, so measuring cannot start at {start:g} s")
    for name in axes.keys() - build.world.parameters.keys():
        resolve(build.setup.file, {name: 0})
    lineup(build)
    for measure in measures:
        build.program(names_in(tree := parse(measure, over_time=True)))
        if _varies(tree, build) and at is None:
            raise SceneError(
                f"'{measure}' changes with time; reduce it with max, min, mean or last, as in max(abs(x1))"
            )

    points = [dict(zip(axes, point, strict=True)) for point in product(*(values.tolist() for values in axes.values()))]
    outcomes = run_all(build.setup, points[:1], measures, start, at)  # here, so that any compiling is done once
    began = time.perf_counter()
    outcomes += run_all(build.setup, points[1:2], measures, start, at)
    size = math.ceil(len(points) / MOST_TASKS)
    with _pool(executor, (time.perf_counter() - began) * len(points)) as pool:
        tasks = [
            pool.submit(run_all, build.setup, points[first : first + size], measures, start, at)
            for first in range(2, len(points), size)
        ]
        try:
            for done, _ in enumerate(as_completed(tasks), 1):
                progress(done / len(tasks))
        finally:
            for task in tasks:
                task.cancel()
    for first, task in zip(range(2, len(points), size), tasks, strict=True):
        lost = [(np.empty((0, len(measures))), f"its worker failed: {task.exception()!r}")] * len(
            points[first : first + size]
        )
        outcomes += lost if task.exception() else task.result()
    shape = [len(values) for values in axes.values()]
    numbers = np.full((len(points), max(1, *(len(rows) for rows, _ in outcomes)), len(measures)), np.nan)
    for own, (rows, _) in zip(numbers, outcomes, strict=True):
        own[: len(rows)] = rows
    errors = np.array([error for _, error in outcomes], dtype=object).reshape(shape)
    shape += [-1] * any(_varies(parse(measure, over_time=True), build) for measure in measures)
    return Sweep(axes, {name: numbers[..., place].reshape(shape) for place, name in enumerate(measures)}, errors)


def check_count(runs: float) -> None:
    if runs > MOST_RUNS:
        raise SceneError(f"a sweep may have at most {MOST_RUNS:,} runs")


def run_all(
    setup: Setup, points: list[dict[str, float]], measures: Sequence[str], start: float, at: str | None
) -> list[Outcome]:
    trees, outcomes = [parse(measure, over_time=True) for measure in measures], list[Outcome]()
    for point in points:
        try:
            outcomes.append((_run(setup.with_parameters(point), trees, start, at), ""))
        except (SceneError, RunError) as error:
            outcomes.append((np.empty((0, len(trees))), str(error)))
    return outcomes


def _run(setup: Setup, trees: list[Expression], start: float, at: str | None) -> Floats:
    build, names = Build(setup), list(dict.fromkeys(["t", *(name for tree in trees for name in names_in(tree))]))
    replay, columns = Replay(build, Recording(setup), None, at=at), Columns(build, names)
    values = np.vstack([columns.read_soundly(*batch) for batch in replay.batches(lambda _: None)])
    replay.conclude()
    if not len(values := values[values[:, 0] >= start * (1 - 1e-12)]):
        raise RunError(f"'{at}' did not fire from {start:g} s on" if at else f"the run ended before {start:g} s")
    scope = dict(zip(names, values.T, strict=True)) | build.world.parameters
    results = np.column_stack(np.broadcast_arrays(*(_reduced(tree, scope) for tree in trees)))
    if np.isnan(results).any():
        raise RunError("a measure is not a number")
    return results


def _reduced(tree: Expression, scope: dict[str, Any]) -> Any:
    if not isinstance(tree, Call):
        return evaluate(tree, scope, lambda: math.nan)
    arguments = {str(place): _reduced(argument, scope) for place, argument in enumerate(tree.arguments)}
    if tree.operation not in REDUCTIONS or len(arguments) > 1:
        return evaluate(Call(tree.operation, tuple(Name((name,)) for name in arguments)), arguments, lambda: math.nan)
    times, values = scope["t"], np.broadcast_to(arguments["0"], scope["t"].shape)
    if tree.operation == "mean" and len(times) > 1:
        return np.trapezoid(values, times) / np.ptp(times)
    return {"max": values.max(), "min": values.min()}.get(tree.operation, values[-1])


def _varies(tree: Expression, build: Build) -> bool:
    if isinstance(tree, Call):
        reduces = tree.operation in REDUCTIONS and len(tree.arguments) == 1
        return not reduces and any(_varies(argument, build) for argument in tree.arguments)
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
        raise SceneError(f"the values of '{name}' must be a list of finite numbers")
    return values


@contextmanager
def _pool(executor: Executor | None, work: float) -> Iterator[Executor]:
    from loky import ProcessPoolExecutor, cpu_count  # its count heeds a container's limits

    if executor:
        yield executor
    else:
        with (ProcessPoolExecutor if work > WORTH_PROCESSES / cpu_count() * 2 else ThreadPoolExecutor)(
            cpu_count()
        ) as pool:
            yield pool
