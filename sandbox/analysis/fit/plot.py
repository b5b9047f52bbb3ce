"""Draws a fit: each column of data with the scene's curve through it, and the residuals below."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sandbox.analysis.charts import COLORS, chart
from sandbox.analysis.fit.problem import Problem
from sandbox.analysis.fit.statistics import Estimate
from sandbox.language import tr
from sandbox.world.units import with_unit

CURVE_POINTS = 3000  # about two for each pixel


def draw_fit(problem: Problem, estimates: Mapping[str, Estimate], path: Path) -> None:
    values, times = np.array([estimate.value for estimate in estimates.values()]), problem.times
    dense = np.union1d(np.linspace(times[0], times[-1], CURVE_POINTS), times)
    curves, count = problem.simulate(values, dense), len(problem.matches)
    residuals = problem.measured - curves[np.searchsorted(dense, times)]
    dots = {"marker": "o", "linestyle": "", "markersize": 3 if len(times) < 500 else 1.5, "color": COLORS[0]}
    with chart(path, (9, 1 + 4 * count)) as figure:
        found = "     ".join(f"{name} = {estimate}" for name, estimate in estimates.items())
        figure.suptitle(f"{problem.title}\n{found}", fontsize=12, wrap=True)
        panels = figure.subplots(2 * count, sharex=True, height_ratios=[3, 1] * count)
        for at, match in enumerate(problem.matches):
            above, below = panels[2 * at : 2 * at + 2]
            drawn = above.plot(times, problem.measured[:, at] / match.factor, **dots)
            drawn += above.plot(dense, curves[:, at] / match.factor, color=COLORS[1], linewidth=1.2, zorder=1.9)
            above.legend(
                drawn,
                [tr("measured"), tr("fitted {quantity}", quantity=match.quantity)],
                loc="lower right",
                bbox_to_anchor=(1, 1),
                ncols=2,
            )
            above.set(ylabel=with_unit(match.name, match.unit))
            below.axhline(0, color=COLORS[1], linewidth=1)
            below.plot(times, residuals[:, at] / match.factor, **dots)
            below.set(ylabel=with_unit("residual", match.unit))
        panels[-1].set(xlabel="t (s)")
