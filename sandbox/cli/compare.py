"""`sandbox compare`: the comparison as a table or as JSON."""

import json
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from sandbox.analysis.comparison import Comparison, Entry, compare
from sandbox.cli.output import check_plot, tell
from sandbox.language import tr
from sandbox.progress import progress_bar
from sandbox.world.build import Build, Setup


def report_comparison(setup: Setup, plot: Path | None, as_json: bool) -> None:
    check_plot(plot, setup.file.source.label)
    with progress_bar("Comparing") as progress:
        comparison = compare(Build(setup), progress)
    tell(comparison.notices)
    if as_json:
        print(json.dumps({"solvers": [_summary(entry) for entry in comparison.entries]}, indent=2))
    else:
        Console(markup=False, highlight=False, emoji=False).print(_table(comparison))
        for entry in comparison.entries:
            print(f"  {entry.name}: {tr(entry.description)}")
    if plot:
        from sandbox.analysis.comparison_plot import draw_comparison

        with progress_bar(tr("Measuring work against precision")) as progress:
            draw_comparison(comparison, plot, progress)


def _summary(entry: Entry) -> dict[str, object]:
    keys = ("name", "position_error", "energy_error", "seconds", "diverged_at")
    return {key: getattr(entry, key) for key in keys}


def _table(comparison: Comparison) -> Table:
    build = comparison.build
    table = Table(
        title=tr(
            "{title}: {duration:g} s against the reference", title=build.setup.file.title, duration=build.duration
        ),
        title_justify="left",
        box=box.SIMPLE_HEAD,
    )
    table.add_column("Solver", no_wrap=True)
    for heading in (tr("Step (s)"), tr("Position error (m)"), tr("Energy error (J)"), tr("Cost (ms)")):
        table.add_column(heading, justify="right")
    for entry in comparison.entries:
        errors = [f"{entry.position_error:.2e}", f"{entry.energy_error:.2e}"]
        if entry.diverged_at is not None:
            errors = [tr("diverged at {diverged_at:.4g} s", diverged_at=entry.diverged_at), ""]
        table.add_row(entry.name, f"{entry.dt:.4g}", *errors, f"{entry.seconds * 1e3:.2f}")
    return table
