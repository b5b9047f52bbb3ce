"""`sandbox sweep`: a row of CSV for each run, and a plot."""

import math
from pathlib import Path

import numpy as np

from sandbox.analysis.sweep import check_count, sweep
from sandbox.cli.options import number
from sandbox.cli.output import check_plot, check_table, tell, text_output
from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.progress import progress_bar
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import in_own_unit
from sandbox.scene.parser import normalise
from sandbox.tables import write_cells
from sandbox.world.build import Build, Setup


def write_sweep(
    setup: Setup,
    vary: list[str],
    measures: list[str],
    start: float,
    path: Path | None,
    plot: Path | None,
    at: str | None,
) -> None:
    check_plot(plot, setup.file.source.label)
    check_table(path, setup.file.source.label)
    axes = dict(_axis(setup.file, given) for given in vary)
    if len(axes) < len(vary):
        raise SceneError(tr("--vary names one parameter twice"))
    with progress_bar("Sweeping") as progress:
        table = sweep(build := Build(setup), axes, [measure.strip() for measure in measures], start, None, progress, at)
    with text_output(path) as stream:
        write_cells(stream, names := list(table))
        for row in zip(*(table[name][table.rows].tolist() for name in names), strict=True):
            write_cells(stream, row)
    if plot:
        from sandbox.analysis.sweep_plot import draw_sweep

        draw_sweep(table, build.world, plot)
    if failures := [error for error in table.errors.ravel() if error]:
        if len(failures) == table.errors.size:
            raise RunError(tr("every run failed; the first: {failures}", failures=failures[0]))
        tell(
            [
                tr(
                    "{count} of {size} runs failed, and are marked. The first: {failures}",
                    count=len(failures),
                    size=table.errors.size,
                    failures=failures[0],
                )
            ]
        )


def _axis(file: SceneFile, given: str) -> tuple[str, Floats]:
    name, _, span = given.replace("＝", "=").replace("：", ":").partition("=")
    if span.count(":") != 2:
        raise SceneError(tr("--vary takes NAME=FIRST:LAST:COUNT, such as w=1:20:200, not '{given}'", given=given))
    *ends, steps = span.split(":")
    first, last = (in_own_unit(file, name, end) for end in ends)
    count = number("--vary", steps, "") or 0.0
    check_count(count)
    if not (count >= 1 and count.is_integer() and math.isfinite(last - first)):
        raise SceneError(tr("--vary needs finite ends and a whole count from 1 up, unlike '{given}'", given=given))
    return normalise(name), np.array([float(f"{value:.15g}") for value in np.linspace(first, last, int(count))])
