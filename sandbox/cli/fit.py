"""`sandbox fit`: parameters from measured data."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sandbox.cli import options
from sandbox.cli.options import Assignments, Chart, Scene, Solvers, Step
from sandbox.cli.startup import compiling

if TYPE_CHECKING:
    from sandbox.analysis.fit.fitting import Fit


def fit_data(
    scene: Scene,
    data: Annotated[Path, typer.Argument(help="A table of measurements: text, .xlsx, .xls or .ods.")],
    vary: Annotated[list[str], typer.Option(metavar="NAME", help="A parameter to find. Repeatable.")],
    match: Annotated[
        list[str], typer.Option(metavar="COLUMN=EXPR", help="A column of the data, and what it measures. Repeatable.")
    ],
    time: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="[default: one called t or time, or else the first]")
    ] = None,
    start: Annotated[str, typer.Option(metavar="SECONDS", help="The data's time at which the scene starts.")] = "0",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")] = False,
    plot: Chart = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the fit and its residuals as CSV.")
    ] = None,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
) -> None:
    """Find the parameters that best match measured data, starting from the scene's or those of --set."""
    setup = options.scene(scene, assignments, solvers, dt, None)
    from sandbox.analysis.fit.data import read_data
    from sandbox.analysis.fit.fitting import fit, read_matches
    from sandbox.analysis.fit.problem import Problem
    from sandbox.cli.output import check_plot, check_table, tell
    from sandbox.progress import progress_bar
    from sandbox.world.build import Build

    check_plot(plot, scene, data)
    check_table(output, scene, data)
    table, matches, zero = read_data(data), read_matches(match), options.number("--start", start) or 0.0
    with compiling():
        with progress_bar("Fitting") as progress:
            found = fit(Problem(Build(setup), table, vary, matches, time, zero), lambda: progress(None))
        print(json.dumps(found.as_json(), indent=2, ensure_ascii=False) if as_json else found)
        tell(found.notices)
        if output:
            _write_residuals(found, output)
        if plot:
            found.plot(plot)


def _write_residuals(found: "Fit", path: Path) -> None:
    from sandbox.cli.output import text_output
    from sandbox.tables import write_cells

    columns = {"t": found.times}
    for (name, residuals), measured in zip(found.residuals.items(), found.problem.measured.T, strict=True):
        columns |= {f"{name} measured": measured, f"{name} fitted": measured - residuals, f"{name} residual": residuals}
    with text_output(path) as stream:
        write_cells(stream, columns)
        for row in zip(*(column.tolist() for column in columns.values()), strict=True):
            write_cells(stream, ("" if math.isnan(cell) else cell for cell in row))
