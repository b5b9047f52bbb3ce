"""The takes of a session. Acting after a rewind starts a new one, and leaves the old one whole."""

from collections.abc import Sequence
from dataclasses import dataclass

from sandbox.session.commands import Stamped


@dataclass(frozen=True)
class Branch:
    """One take: a whole log, from the session's start."""

    log: tuple[Stamped, ...]
    end: float

    def parting(self, other: "Branch") -> tuple[int, float]:
        """How many commands the two share, and the time at which they part."""
        shared = _shared(self.log, other.log)
        return shared, min(each.log[shared].time if shared < len(each.log) else each.end for each in (self, other))


class Takes:
    """In the order in which they were made. The session has the current one, whose entry here is out of date."""

    def __init__(self, branches: Sequence[Branch] = (), current: int = 0) -> None:
        self._branches, self.current = list(branches) or [Branch((), 0.0)], current

    def __len__(self) -> int:
        return len(self._branches)

    def listed(self, log: Sequence[Stamped], end: float) -> tuple[Branch, ...]:
        """All of them, given the current one."""
        self._branches[self.current] = Branch(tuple(log), end)
        return tuple(self._branches)

    def branch(self, log: Sequence[Stamped], end: float) -> None:
        """Puts the current one by, and starts another."""
        self._branches.append(self.listed(log, end)[self.current])
        self.current = len(self._branches) - 1

    def choose(self, index: int, log: Sequence[Stamped], end: float) -> Branch:
        """Puts the current one by, and goes back to another."""
        chosen, self.current = self.listed(log, end)[index], index
        return chosen


def _shared(first: Sequence[Stamped], second: Sequence[Stamped]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a is not b)
    return next(differing, min(len(first), len(second)))
