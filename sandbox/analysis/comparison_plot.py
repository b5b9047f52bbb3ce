"""Draws a comparison: trajectories, errors over time, and work against precision."""

from pathlib import Path
from typing import Any

import numpy as np

from sandbox.analysis.charts import COLORS, chart, logarithmic
from sandbox.analysis.comparison import Comparison, Entry, work_precision
from sandbox.language import tr
from sandbox.session.sampling import Progress


def draw_comparison(comparison: Comparison, path: Path, progress: Progress) -> None:
    curves = work_precision(comparison, progress)
    with chart(path, (12, 8)) as figure:
        figure.suptitle(comparison.build.setup.file.title, fontsize=15)
        paths, position, energy, work = figure.subplots(2, 2).ravel()
        _draw_paths(paths, comparison)
        for index, entry in enumerate(comparison.entries):
            color, series = COLORS[index % len(COLORS)], entry.series
            times = comparison.times[: len(series)]
            label = entry.name + (
                ""
                if entry.diverged_at is None
                else tr(" (diverged at {diverged_at:.3g} s)", diverged_at=entry.diverged_at)
            )
            for axes, column in ((position, 0), (energy, 1)):
                axes.plot(*_envelope(times, np.abs(series[:, column])), color=color, label=label if column else None)
            points = [(run.seconds, run.position_error) for run in curves[entry.name] if run.position_error > 0]
            work.plot(*np.reshape(points, (-1, 2)).T, "o-", color=color, markersize=4)
            if entry.diverged_at is None and entry.position_error > 0:
                work.plot(entry.seconds, entry.position_error, "o", color=color, markersize=10, fillstyle="none")
        position.set(title=tr("Position error"), xlabel="t (s)", ylabel=tr("largest over bodies (m)"))
        energy.set(title=tr("Energy that the solver made up"), xlabel="t (s)", ylabel="|energy.error| (J)")
        work.set(
            title=tr("Work against precision (ringed: the step compared)"),
            xlabel="cost (s)",
            ylabel=tr("position error (m)"),
        )
        for axes, axis in ((position, "y"), (energy, "y"), (work, "x"), (work, "y")):
            if any(np.any(line.get_ydata() > 0) for line in axes.lines):
                logarithmic(axes, axis)
        figure.legend(loc="outside lower center", ncols=7)


def _envelope(times: Any, values: Any) -> tuple[Any, Any]:
    """The peak of each short stretch: on a log axis every zero crossing would be a spike."""
    starts = np.arange(1, len(values), max(1, len(values) // 300))
    peaks = np.maximum.reduceat(values, starts) if len(starts) else values[:0]
    return times[starts], np.where(peaks > 0, peaks, np.nan)


def _draw_paths(axes: Any, comparison: Comparison) -> None:
    """In the two coordinates that vary most; against time where the motion is along a line."""

    def places(entry: Entry) -> Any:
        return entry.series[:, 2:].reshape(len(entry.series), -1 if entry.series.shape[1] > 2 else 0, 3)

    truth = places(comparison.reference)
    spread = np.ptp(truth, axis=0).max(axis=0, initial=0)
    first, second = sorted(np.argsort(-spread, kind="stable")[:2])
    on_line = np.sort(spread)[1] <= 1e-6 * spread.max()
    main = int(spread.argmax())

    def draw(entry: Entry, **style: Any) -> list[Any]:
        points = places(entry)
        x, y = (
            (comparison.times[: len(points)], points[..., main])
            if on_line
            else (points[..., first], points[..., second])
        )
        return axes.plot(x, y, **style)

    for line in draw(comparison.reference, color="0.8", linewidth=4)[:1]:
        line.set_label("reference")
    axes.margins(0.15)
    if not on_line:
        axes.set_aspect("equal")
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())  # a solver that runs away does not set the scale
    for index, entry in reversed(list(enumerate(comparison.entries))):
        draw(entry, color=COLORS[index % len(COLORS)], linewidth=0.9)
    labels = ("t (s)", f"{'xyz'[main]} (m)") if on_line else (f"{'xyz'[first]} (m)", f"{'xyz'[second]} (m)")
    axes.set(title=tr("Trajectories"), xlabel=labels[0], ylabel=labels[1])
