"""Stored moments of a session, in bounded memory. They thin out with age, so the recent past stays dense."""

from bisect import bisect_right

import numpy as np

from sandbox.session.moments import Moment


class Timeline:
    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._moments: list[Moment] = []
        self._times: list[float] = []
        self._bytes = 0
        self.end = -np.inf  # the time of the last

    def add(self, moment: Moment) -> None:
        """It takes the place of one of the same time."""
        if moment.played <= self.end:
            self._times.pop()
            self._bytes -= _size(self._moments.pop())
        self._moments.append(moment)
        self._times.append(moment.played)
        self._bytes, self.end = self._bytes + _size(moment), moment.played
        while self._bytes > self.most_bytes and len(self._times) > 2:
            self._thin()

    def at(self, played: float) -> Moment:
        """The last moment that is not after this time."""
        return self._moments[max(bisect_right(self._times, played) - 1, 0)]

    def forget_after(self, played: float) -> None:
        if self._times:
            self._keep(range(max(bisect_right(self._times, played), 1)))

    def _thin(self) -> None:
        """Drops those of every second moment whose loss leaves the least gap for its age."""
        times = np.array(self._times)
        inner = np.arange(1, len(times) - 1, 2)
        harm = (times[inner + 1] - times[inner - 1]) / np.sqrt(times[-1] - times[inner])
        self._keep(np.setdiff1d(np.arange(len(times)), inner[np.argsort(harm)[: len(times) // 10 + 1]]).tolist())

    def _keep(self, indices: range | list[int]) -> None:
        self._moments = [self._moments[index] for index in indices]
        self._times = [moment.played for moment in self._moments]
        self._bytes, self.end = sum(map(_size, self._moments)), self._times[-1]


def _size(moment: Moment) -> int:
    return sum(each.nbytes for each in moment.solver_runs)
