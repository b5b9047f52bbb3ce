"""`sandbox run`: one solver's quantities as CSV."""

from pathlib import Path

import numpy as np

from sandbox.cli.output import tell, text_output, write_header, write_rows
from sandbox.errors import SceneError
from sandbox.progress import progress_bar
from sandbox.session.build import Build
from sandbox.session.file import Recording
from sandbox.session.replay import Columns, Replay
from sandbox.world.quantities import default_columns


def write_run(recording: Recording, every: float | None, asked: list[str] | None, path: Path | None) -> None:
    build = Build(recording.setup)
    names = [column.strip() for column in asked if column.strip() != "t"] if asked else default_columns(build.world)
    try:
        columns = Columns(build, names)
    except SceneError as error:
        raise SceneError(f"--column: {error}") from None
    replay, done = Replay(build, recording, every), 0
    with text_output(path) as stream, progress_bar("Running") as progress:
        tell(replay.advice())
        write_header(stream, ["t", *names])
        for current, frames in replay.batches((lambda _: None) if stream.isatty() else progress):
            write_rows(
                stream, np.column_stack([replay.times[done : done + len(frames)], columns.read(current, frames)])
            )
            done += len(frames)
    tell(replay.conclude())
