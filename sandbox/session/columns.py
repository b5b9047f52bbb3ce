"""Reads named quantities from frames, through a session's edits."""

from collections.abc import Sequence

import numpy as np

from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames
from sandbox.physics.state import TIME
from sandbox.world.build import Build


class Columns:
    """A quantity that the scene lacks at some time, because of an edit, reads NaN then."""

    def __init__(self, build: Build, quantities: Sequence[str]) -> None:
        self._quantities, self._build, self._program = quantities, build, build.kept_program(*quantities)
        self._known = np.ones(len(quantities), dtype=bool)

    def read(self, build: Build, frames: Frames) -> Floats:
        if build is not self._build:
            self._known = np.array([_is_known(build, quantity) for quantity in self._quantities], dtype=bool)
            self._build = build
            self._program = build.program(np.where(self._known, self._quantities, "0/0").tolist())
        return build.observe(self._program, frames)

    def sound_rows(self, values: Floats, frames: Frames) -> tuple[int, RunError | None]:
        """How many rows of what was just read come before a NaN. One at t = 0, as in x/t, is let be."""
        faults = np.isnan(values) & self._known & (frames.states[:, TIME, None] > 0)
        if not faults.any():
            return len(values), None
        row, column = np.argwhere(faults)[0]
        return int(row), RunError(not_a_number(self._quantities[column], frames.states[row, TIME]))

    def read_soundly(self, build: Build, frames: Frames) -> Floats:
        values = self.read(build, frames)
        if fault := self.sound_rows(values, frames)[1]:
            raise fault
        return values


def not_a_number(quantity: str, time: float) -> str:
    return tr(
        "'{quantity}' is not a number at t = {time:.6g} s, as after 0/0 or the root of a negative number.",
        quantity=quantity,
        time=time,
    )


def _is_known(build: Build, quantity: str) -> bool:
    try:
        build.program([quantity])
    except SceneError:
        return False
    return True
