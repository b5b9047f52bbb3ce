"""A finished run, as a mapping of columns."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import CompilationWatch
from sandbox.physics.frames import Frames
from sandbox.progress import compilation_bar, progress_bar
from sandbox.session.columns import Columns
from sandbox.session.edits import latest_build
from sandbox.session.file import Recording
from sandbox.session.replay import Replay
from sandbox.solvers.lineup import lineup
from sandbox.world.build import Build
from sandbox.world.quantities import default_columns

if TYPE_CHECKING:  # these are slow to import
    from sandbox.record.inline import InlineVideo

MAX_RESULT_BYTES = 8_000_000_000


class UnknownColumnError(SceneError, KeyError):
    __str__ = SceneError.__str__  # KeyError would put the message in quotes


def warn(notices: Iterable[str], depth: int = 0) -> None:
    """Points at the user's call, which is `depth` calls further out than that of this function's caller."""
    for notice in notices:
        warnings.warn(notice, stacklevel=3 + depth)


def replayed(
    build: Build, recording: Recording, every: float | None, times: Floats | None = None, at: str | None = None
) -> "Result":
    """Runs the first solver of the recording."""
    with CompilationWatch(compilation_bar), progress_bar("Running") as progress:
        replay = Replay(build, recording, every, times, at)
        if len(replay.times) * build.start.values.nbytes > MAX_RESULT_BYTES:
            raise SceneError(
                tr(
                    "that result would need more than {max_result_bytes} GB; use a longer 'every'",
                    max_result_bytes=MAX_RESULT_BYTES // 10**9,
                )
            )
        warn(replay.advice(), depth=1)
        known, batches = latest_build(build, recording.log), []
        probes = Columns(known, list(known.world.probes))
        for batch in replay.batches(progress):
            if known.world.probes:
                probes.read_soundly(*batch)
            batches.append(batch)
    warn(replay.conclude(), depth=1)
    if len(recording.setup.solvers) != 1:  # its video shows the solver that ran
        recording = recording.changed({}, lineup(build)[0][:1], None)
    return Result(replay.times, known, batches, recording)


class Result(Mapping[str, Floats]):
    """Its keys are the columns that `sandbox run` writes, but any quantity or expression can be looked up."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # dicts of arrays cannot be compared

    def __init__(self, times: Floats, build: Build, batches: list[tuple[Build, Frames]], recording: Recording) -> None:
        self._times, self._build, self._batches, self._recording = times, build, batches, recording

    def __getitem__(self, quantity: str) -> Floats:
        if quantity == "t":
            return self._times.copy()
        columns = self._columns(quantity)
        with CompilationWatch(compilation_bar):
            return np.concatenate([columns.read_soundly(*batch)[:, 0] for batch in self._batches])

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, quantity: object) -> bool:
        with suppress(UnknownColumnError):
            return bool(self._columns(quantity))
        return False

    def __repr__(self) -> str:
        return f"<Result of {self._build.setup.file.title!r}: {len(self._times)} rows, {len(self)} columns>"

    @cached_property
    def _names(self) -> list[str]:
        return ["t", *default_columns(self._build.world)]

    def _columns(self, quantity: object) -> Columns:
        if not isinstance(quantity, str):
            raise UnknownColumnError(
                tr('a result is indexed by a quantity, as in result["t"], not by {quantity!r}', quantity=quantity)
            )
        try:
            return Columns(self._build, [quantity])
        except SceneError as error:
            raise UnknownColumnError(str(error)) from None

    def video(self, **options: Any) -> "InlineVideo":
        """For a notebook to show. The options are those of `Simulation.record`."""
        from sandbox.record.inline import inline_video

        with CompilationWatch(compilation_bar), progress_bar("Recording") as progress:
            return inline_video(
                self._recording, self._times.max(initial=0), self._build.world.settings.speed, options, progress
            )

    def _repr_html_(self) -> str | None:
        with suppress(RunError):  # without OpenGL, a notebook shows the plain text
            return self.video()._repr_html_()
        return None
