"""What a sweep asks of a worker: some of its runs, each reduced to its measures."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sandbox.analysis.ensemble.copies import CopiedBlock, Ensemble, UnfitError, require
from sandbox.analysis.ensemble.stepping import Rows, Runs
from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.block import Block
from sandbox.scene.expression import Call, Expression, Name, evaluate, names_in, nodes
from sandbox.scene.parser import REDUCTIONS, parse
from sandbox.session.columns import Columns
from sandbox.session.file import Recording
from sandbox.session.replay import Replay
from sandbox.session.sampling import row_times
from sandbox.solvers.lineup import lineup, methods, split
from sandbox.solvers.methods import Controlled
from sandbox.world.build import Build, Setup
from sandbox.world.tracing import Tracer

MOST_ENTITIES = 200  # of a scene whose runs go side by side

Points = Mapping[str, Floats]  # each parameter's value in each run
Outcomes = tuple[Floats, Any]  # the measures, by run and firing; and why each run failed


def count_of(points: Points) -> int:
    return len(next(iter(points.values())))


def taken(points: Points, runs: Any) -> Points:
    return {name: values[runs] for name, values in points.items()}


def padded(numbers: Floats, rows: int) -> Floats:
    return np.pad(numbers, ((0, 0), (0, rows - numbers.shape[1]), (0, 0)), constant_values=np.nan)


def reduces(tree: Expression) -> bool:
    return isinstance(tree, Call) and tree.operation in REDUCTIONS and len(tree.arguments) == 1


@dataclass(frozen=True)
class Job:
    setup: Setup
    measures: tuple[str, ...]
    start: float
    at: str | None
    side_by_side: bool = False

    def for_lanes(self, build: Build, varied: list[str]) -> "Job":
        """With its runs side by side, if the scene as it is written could go beside itself."""
        try:
            self._in_lanes(build, {name: np.full(2, build.world.parameters.shown(name)) for name in varied}).compile()
        except (UnfitError, SceneError):
            return self
        return replace(self, side_by_side=True)

    def failed(self, runs: int, why: str) -> Outcomes:
        return np.full((runs, 1, len(self.measures)), np.nan), np.full(runs, why, dtype=object)

    def run(self, points: Points) -> Outcomes:
        numbers, errors = self.failed(count_of(points), "")
        if self.side_by_side:
            numbers[:, 0] = self._together(Build(self.setup), points)
        for run in np.flatnonzero(np.isnan(numbers).any(axis=(1, 2))):
            try:
                rows = self._alone({name: float(values[run]) for name, values in points.items()})
            except (SceneError, RunError) as error:
                numbers[run], errors[run] = np.nan, str(error)
            else:
                numbers = numbers if len(rows) <= numbers.shape[1] else padded(numbers, len(rows))
                numbers[run, : len(rows)] = rows
        return numbers, errors

    @property
    def _trees(self) -> list[Expression]:
        return [parse(measure, over_time=True) for measure in self.measures]

    @property
    def _reductions(self) -> list[Any]:
        return list(dict.fromkeys(part for tree in self._trees for part in nodes(tree) if reduces(part)))

    def _is_measured(self, times: Floats) -> Any:
        return times >= self.start * (1 - 1e-12)

    def _alone(self, point: dict[str, float]) -> Floats:
        setup, at, trees = self.setup.with_parameters(point), self.at, self._trees
        build, names = Build(setup), list(dict.fromkeys(["t", *(name for tree in trees for name in names_in(tree))]))
        only_ends = at is None and all(part.operation == "last" for part in self._reductions)
        replay = Replay(build, Recording(setup), None, np.array([0.0, build.duration]) if only_ends else None, at)
        columns = Columns(build, names)
        values = np.vstack([columns.read_soundly(*batch) for batch in replay.batches(lambda _: None)])
        replay.conclude()
        if not len(values := values[self._is_measured(values[:, 0])]):
            start = f"{self.start:g} s"
            raise RunError(
                tr("'{at}' did not fire from {start} on", at=at, start=start)
                if at
                else tr("the run ended before {start}", start=start)
            )
        scope = dict(zip(names, values.T, strict=True)) | build.world.parameters

        def reduced(part: Call) -> Any:
            times = np.asarray(scope["t"])
            values = np.broadcast_to(_evaluated(part.arguments[0], scope, reduced), times.shape)
            if part.operation == "mean" and len(times) > 1:
                return np.trapezoid(values, times) / np.ptp(times)
            return {"max": values.max(), "min": values.min()}.get(part.operation, values[-1])

        results = np.column_stack(np.broadcast_arrays(*(_evaluated(tree, scope, reduced) for tree in trees)))
        if np.isnan(results).any():
            raise RunError(tr("a measure is not a number"))
        return results

    def _together(self, build: Build, points: Points) -> Floats:
        """NaN for the runs that must go alone. Those that spoil it for the rest are found by halving."""
        count = count_of(points)
        try:
            # One run by itself would hide what it shares with others by mistake.
            runs = self._in_lanes(build, points if count > 1 else taken(points, [0, 0]))
            values, declined = runs.run()
        except (UnfitError, SceneError):
            if count == 1:
                return np.full((1, len(self.measures)), np.nan)
            halves = slice(count // 2), slice(count // 2, count)
            return np.vstack([self._together(build, taken(points, half)) for half in halves])
        found, scope = dict(zip(self._reductions, values, strict=True)), runs.ensemble.parameters(1)
        columns = [np.where(declined, np.nan, _evaluated(tree, scope, found.__getitem__)) for tree in self._trees]
        return np.column_stack(columns)[:count]

    def _in_lanes(self, build: Build, points: Points) -> Runs:
        name, dt = split(build, lineup(build)[0][0])
        method, world = methods(build).get(name), build.world
        if not isinstance(method, Controlled) or self.at or build.model.one_sided or len(world.names) > MOST_ENTITIES:
            raise UnfitError
        measured = np.flatnonzero(self._is_measured(row_times(build, None)))
        is_nested = any(reduces(inner) for part in self._reductions for inner in nodes(part.arguments[0]))
        require(len(measured) > 1 and not is_nested)
        ensemble = Ensemble(world, points)
        block = CopiedBlock(Block(world.file, ("run",), world.file.document.run, world.parameters), ensemble)
        tracer = Tracer(ensemble.world.vocabulary, block)
        reductions = [(part.operation, tracer.trace(part.arguments[0])) for part in self._reductions]
        rows = Rows(int(measured[0]), int(measured[-1]), build.dt, build.duration)
        return Runs(ensemble, build.model, method, dt, reductions, rows)


def _evaluated(tree: Expression, scope: Mapping[str, Any], reduced: Callable[[Call], Any]) -> Any:
    if not isinstance(tree, Call):
        return evaluate(tree, scope, lambda: math.nan)
    if reduces(tree):
        return reduced(tree)
    arguments = {str(place): _evaluated(argument, scope, reduced) for place, argument in enumerate(tree.arguments)}
    return evaluate(Call(tree.operation, tuple(Name((name,)) for name in arguments)), arguments, lambda: math.nan)
