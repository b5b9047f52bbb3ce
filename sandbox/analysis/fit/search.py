"""Finds the least sum of squares, and not just the nearest dip in it.

With a wrong frequency, a long record drifts out of phase, and the sum has a dip for every cycle that is lost. So the
first few rows are fitted first, and the span is doubled from there.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import least_squares

from sandbox.analysis.fit.problem import Problem
from sandbox.analysis.fit.statistics import follows_a_pattern, spread
from sandbox.errors import RunError, SceneError
from sandbox.physics.bundle import Floats

STEP = 1e-5  # of a parameter's scale, for a derivative: far above the solver's error, and far below any curvature
LINEAR = 1e-4  # of the data's spread: the step is cut if it moves the curve by much more
MOST_CUTS = 2  # a third would leave it near rounding error
FEWEST_ROWS = 6  # in the first span, beyond one for each parameter
SHORTEST = 1 / 200  # and its least share of all the rows
QUICK_GROWTH, SLOW_GROWTH = 2.0, 1.2  # of the span. Chaos needs the slow one.
ROUGH, FINE = 1e-3, 1e-9  # tolerances: on the way, and at the end
ANCHOR = 0.1  # in a short span, moving a parameter by its scale costs as much as one miss of this share of the spread
NOISE_FLOOR = 1e-7  # of a column's spread: exact data must not get an endless weight
SCAN = np.geomspace(0.5, 2, 71)  # factors on one guess at a time, 2 % apart


class Search:
    def __init__(self, problem: Problem, on_run: Callable[[], None]) -> None:
        self.problem, self._on_run = problem, on_run
        self.converged = True
        self._spread = spread(problem.measured)
        self.weights = 1 / self._spread
        self._known = ~np.isnan(problem.measured)
        self._last: tuple[bytes, int, Floats] | None = None
        self._lowest = np.array([0.0 if self._refuses_negative(at) else -np.inf for at in range(len(problem.names))])

    def best(self) -> Floats:
        problem, rows = self.problem, len(self.problem.times)
        problem.simulate(
            problem.guess, problem.times[: self._spans(QUICK_GROWTH)[0]]
        )  # a scene that cannot start says why
        found = []
        for start, spans in self._attempts():
            for span in spans:
                start = self._descend(start, span, ROUGH, ANCHOR if span < rows else 0.0)
            found.append(start)
            misses = self.misses(start, rows)
            if np.isfinite(misses[self._known]).all() and not any(map(follows_a_pattern, misses.T, problem.measured.T)):
                break
        values = min(found, key=self.cost)
        problem.simulate(values, problem.times)
        for _ in range(1 if len(problem.matches) == 1 else 2):  # each column comes to weigh by its own noise
            self._weigh(values)
            values = self._descend(values, rows, FINE, 0.0)
        self._weigh(values)
        return values

    def misses(self, values: Floats, rows: int) -> Floats:
        """Data less model: NaN at a gap in the data, and infinite if the scene cannot run."""
        if self._last is None or self._last[:2] != (values.tobytes(), rows):
            self._on_run()
            try:
                model = self.problem.simulate(values, self.problem.times[:rows])
            except (SceneError, RunError):
                model = np.full((rows, 1), np.inf)
            self._last = values.tobytes(), rows, self.problem.measured[:rows] - model
        return self._last[2]

    def residuals(self, values: Floats, rows: int) -> Floats:
        return (self.misses(values, rows) * self.weights)[self._known[:rows]]

    def cost(self, values: Floats) -> float:
        return float(np.sum(self.residuals(values, len(self.problem.times)) ** 2))

    def jacobian(self, values: Floats, rows: int, stretch: float = 1.0, central: bool = False) -> Floats:
        """By differences over `stretch` times the usual step. One-sided at the edge of what the scene allows."""
        middle, columns = self.residuals(values, rows), []
        allowed = stretch * LINEAR * self.signal(rows)
        for direction, size in zip(np.eye(len(values)), np.maximum(self.problem.scale, np.abs(values)), strict=True):
            step = stretch * STEP * size
            for _ in range(MOST_CUTS + 1):  # for a long record, or chaos
                slope = self._slope(values, middle, rows, direction, step, central)
                if (response := float(step * np.linalg.norm(slope))) <= 10 * allowed:
                    break
                step *= allowed / response
            columns.append(slope)
        return np.column_stack(columns)

    def signal(self, rows: int) -> float:
        """The norm that the residuals would have if the scene explained none of the data."""
        counts = np.count_nonzero(self._known[:rows], axis=0)
        return float(np.linalg.norm(np.sqrt(counts) * self._spread * self.weights))

    def _slope(
        self, values: Floats, middle: Floats, rows: int, direction: Floats, step: float, central: bool
    ) -> Floats:
        slopes = []
        for change in (step, -step):
            if np.isfinite(moved := self.residuals(values + change * direction, rows)).all():
                slopes.append((moved - middle) / change)
                if not central:
                    break
        return np.mean(slopes, axis=0) if slopes else np.zeros_like(middle)

    def _attempts(self) -> Iterator[tuple[Floats, list[int]]]:
        """Where to start, and the spans to go through. Each is tried only while the fit is poor."""
        guess, rows = self.problem.guess, len(self.problem.times)
        yield guess, self._spans(QUICK_GROWTH)
        yield guess, [rows]
        yield guess, self._spans(SLOW_GROWTH)
        for at in np.flatnonzero(guess):  # for data that starts too late to have an early part
            trials = [np.where(np.arange(len(guess)) == at, guess * factor, guess) for factor in SCAN]
            yield min(trials, key=self.cost), [rows]

    def _spans(self, growth: float) -> list[int]:
        """Counts of rows, each `growth` times the last."""
        spans = [len(self.problem.times)]
        while (shorter := int(spans[0] / growth)) >= max(FEWEST_ROWS + len(self.problem.names), SHORTEST * spans[-1]):
            spans.insert(0, shorter)
        return spans

    def _descend(self, start: Floats, rows: int, tolerance: float, anchor: float) -> Floats:
        if not np.isfinite(self.residuals(start, rows)).all():
            return start
        # SciPy's first step is as long as its starting point, so that is put at a quarter of the scale.
        scale, origin = self.problem.scale, np.full(len(start), 0.25)

        def values(point: Floats) -> Floats:
            return start + (point - origin) * scale

        solution = least_squares(
            lambda point: np.append(self.residuals(values(point), rows), anchor * (point - origin)),
            origin,
            lambda point: np.vstack([self.jacobian(values(point), rows) * scale, anchor * np.eye(len(start))]),
            bounds=(origin + (self._lowest - start) / scale, np.inf),
            ftol=tolerance,
            xtol=FINE,
            gtol=1e-14,
            max_nfev=20 if tolerance == ROUGH else 100,
        )
        self.converged = solution.status > 0
        return np.maximum(values(solution.x), self._lowest)

    def _weigh(self, values: Floats) -> None:
        noise = np.sqrt(np.nanmean(self.misses(values, len(self.problem.times)) ** 2, axis=0))
        self.weights = 1 / np.maximum(noise, NOISE_FLOOR * self._spread)

    def _refuses_negative(self, at: int) -> bool:
        """As a mass or a damping does. A slider's ends are no limits: the truth may lie beyond them."""
        values = self.problem.guess.copy()
        values[at] = -1e-3 * self.problem.scale[at]
        try:
            self.problem.build(values)
        except SceneError:
            return bool(self.problem.guess[at] >= 0)
        return False
