"""`sandbox run`: one solver's quantities as CSV."""

from pathlib import Path

import numpy as np

from sandbox.cli.output import check_plot, check_table, tell, text_output
from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.progress import progress_bar
from sandbox.session.columns import Columns
from sandbox.session.edits import latest_build
from sandbox.session.file import Recording
from sandbox.session.replay import Replay
from sandbox.session.watching import watching
from sandbox.tables import write_cells, write_rows
from sandbox.world.build import Build
from sandbox.world.quantities import default_columns


def write_run(
    recording: Recording,
    every: float | None,
    asked: list[str] | None,
    path: Path | None,
    plot: Path | None,
    until: str | None,
    at: str | None,
) -> None:
    check_plot(plot, recording.setup.file.source.label)
    if plot and not asked:
        raise SceneError(tr("--plot draws the quantities that --column names; give one or more"))
    check_table(path, recording.setup.file.source.label)
    build, recording, at = watching(Build(recording.setup), recording, until, at)
    replay, done, fault, kept = Replay(build, recording, every, at=at), 0, None, []
    known = latest_build(build, recording.log)
    names = [column.strip() for column in asked if column.strip() != "t"] if asked else default_columns(known.world)
    try:
        columns = Columns(known, names)
    except SceneError as error:
        raise SceneError(f"--column: {error}") from None
    with text_output(path) as stream, progress_bar("Running") as progress:
        tell(replay.advice())
        write_cells(stream, ["t", *names])
        for build, frames in replay.batches((lambda _: None) if stream.isatty() else progress):
            values = columns.read(build, frames)
            rows, fault = columns.sound_rows(values, frames)
            write_rows(stream, table := np.column_stack([replay.times[done : done + rows], values[:rows]]))
            kept += [table] if plot else []
            done += rows
            if fault:
                break
    if fault:
        raise fault
    tell(replay.conclude())
    if plot:
        from sandbox.analysis.run_plot import draw_run

        draw_run(known.world, names, np.vstack(kept), at is not None, plot)
