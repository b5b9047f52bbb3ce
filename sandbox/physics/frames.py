"""Frames: what a solver gives for a list of times, and all that quantities are worked out from."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix
from sandbox.physics.touches import TOUCH_WIDTH


class Frames(Bundle):
    states: Matrix  # a row of State.values for each time
    measured: Matrix  # the accelerations of an engine that has its own; otherwise no columns
    touches: Matrix  # see touches.py
    touch_start: Ints  # frame n has touches touch_start[n] to touch_start[n + 1]

    def __getitem__(self, rows: Any) -> Self:
        first, last, _ = rows.indices(len(self))
        starts = self.touch_start[first : last + 1]
        return type(self)(
            self.states[rows], self.measured[rows], self.touches[starts[0] : starts[-1]], starts - starts[0]
        )

    def __len__(self) -> int:
        return len(self.states)

    @property
    def nbytes(self) -> int:
        return self.states.nbytes + self.measured.nbytes + self.touches.nbytes

    def copy(self) -> Self:
        """Lets go of the larger arrays that a slice is a view of."""
        return type(self)(self.states.copy(), self.measured.copy(), self.touches.copy(), self.touch_start.copy())

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        counts = np.concatenate([[0], *(np.diff(part.touch_start) for part in parts)])
        states, measured, touches = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("states", "measured", "touches")
        )
        return cls(states, measured, touches, np.cumsum(counts))


def bare_frames(states: Floats) -> Frames:
    """States alone, with nothing touching."""
    return Frames(states, np.empty((len(states), 0)), np.empty((0, TOUCH_WIDTH)), np.zeros(len(states) + 1, int))
