"""Which moment of a scene or a session each frame of a video shows."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sandbox.session.commands import Pause, Restart, SetSpeed, Stamped, StartFrom
from sandbox.session.story import Story

LONGEST_PAUSE = 3.0  # seconds


@dataclass(frozen=True)
class _Change:
    played: float
    clock: str = ""  # whose speed it sets: "user" or "shot"
    speed: float = 1.0
    hold: float = 0.0  # seconds of video
    commands: range | None = None  # of the log, given during a pause


@dataclass(frozen=True)
class _Stretch:
    """Of the video, at one speed."""

    begins: float
    seconds: float
    played: float
    rate: float
    commands: range | None


class Pace:
    """The played speeds and pauses, times the shots' speeds and with their holds. An `even` one has none of these."""

    def __init__(
        self, log: Sequence[Stamped], story: Story, span: tuple[float, float], speed: float, even: bool
    ) -> None:
        self._log, self._story, self._span, self._speed, self._even = log, story, span, speed * story.speed, even
        # When the scene starts again, and whether that was asked for: a slider does it many times a second.
        self._starts = {0.0: True} | {e.time: True for e in log if isinstance(e.command, Restart | StartFrom)}
        self._played = [] if even else list(self._played_changes())
        self._plan()

    def note_start(self, played: float) -> None:
        """Only running a session shows which of its edits start the scene again."""
        if len(self._story.shots) > 1 and all(abs(played - known) > self._story.instant for known in self._starts):
            self._starts[played] = False
            self._plan()

    def at(self, seconds: float) -> tuple[float, int]:
        """The time played, and how many of the log's commands may have been applied."""
        index = max(bisect_right(self._stretches, seconds + 1e-9, key=lambda stretch: stretch.begins) - 1, 0)
        stretch = self._stretches[index]
        into = min(max(seconds - stretch.begins, 0), stretch.seconds)
        if (commands := stretch.commands) is not None:  # what was done in a pause is spread over it
            return stretch.played, min(
                commands.start + int(into / stretch.seconds * (len(commands) + 1)), commands.stop
            )
        coming = (later.commands.start for later in self._stretches[index:] if later.commands is not None)
        return stretch.played + into * stretch.rate, next(coming, len(self._log))

    def _plan(self) -> None:
        (start, end), instant = self._span, self._story.instant
        changes = sorted([*self._played, *(() if self._even else self._shot_changes())], key=lambda c: c.played)
        self._stretches, self.seconds = list[_Stretch](), 0.0
        speeds, played = {"user": 1.0, "shot": 1.0}, start

        def add(seconds: float, rate: float, commands: range | None = None) -> None:
            self._stretches.append(_Stretch(self.seconds, seconds, played, rate, commands))
            self.seconds += seconds

        for change in [*(change for change in changes if change.played <= end + instant), _Change(end)]:
            if (until := min(change.played, end)) > played or not self._stretches:
                rate = max(self._speed * speeds["user"] * speeds["shot"], 1e-300)
                add(max(until - played, 0) / rate, rate)
                played = max(until, played)
            if change.hold and change.played >= start - instant:
                add(change.hold, 0.0, change.commands)
            speeds[change.clock] = change.speed

    def _played_changes(self) -> Iterator[_Change]:
        first, time = 0, 0.0  # the first command since the pause began, or since time last moved
        for index, entry in enumerate(self._log):
            first, time = first if entry.time == time else index, entry.time
            match entry.command:
                case SetSpeed(factor):
                    yield _Change(time, "user", factor)
                case Pause(paused, lasted):
                    if not paused and lasted > 0:
                        yield _Change(time, hold=min(lasted, LONGEST_PAUSE), commands=range(first, index))
                    first = index + 1

    def _shot_changes(self) -> Iterator[_Change]:
        starts = sorted(self._starts)
        for start, following in zip(starts, [*starts[1:], math.inf], strict=True):
            for shot in self._story.shots:
                if start + shot.start < following:
                    yield _Change(start + shot.start, "shot", shot.speed, shot.hold * self._starts[start])
