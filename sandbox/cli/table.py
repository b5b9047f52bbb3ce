"""`sandbox run`: one solver's quantities as CSV."""

from pathlib import Path

import numpy as np

from sandbox.cli.output import tell, text_output, write_header, write_rows
from sandbox.errors import RunError, SceneError
from sandbox.progress import progress_bar
from sandbox.session.build import Build, Setup
from sandbox.session.lineup import explain_failure, lineup, make_solver
from sandbox.session.sampling import row_times, sample
from sandbox.session.stability import stability_notices
from sandbox.world.quantities import default_columns


def write_run(setup: Setup, every: float | None, asked: list[str] | None, path: Path | None) -> None:
    build = Build(setup)
    (name, *_), refusals = lineup(build)
    columns = [column.strip() for column in asked if column.strip() != "t"] if asked else default_columns(build.world)
    try:
        program = build.program(columns)
    except SceneError as error:
        raise SceneError(f"--column: {error}") from None
    times, done = row_times(build, every), 0
    with text_output(path) as stream, progress_bar("Running") as progress:
        tell([*build.notices, *refusals, *stability_notices(build, [name])])
        solver = make_solver(build, name)
        write_header(stream, ["t", *columns])
        for frames in sample(solver, times, None if stream.isatty() else progress):
            write_rows(stream, np.column_stack([times[done : done + len(frames)], build.observe(program, frames)]))
            done += len(frames)
    if solver.failure:
        raise RunError(explain_failure(build, solver))
