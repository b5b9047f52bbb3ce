"""One solver's run through a session: its last two states, and its history."""

import numpy as np

from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.frames import Frames
from sandbox.physics.state import State, blank_state
from sandbox.session.build import Build
from sandbox.session.history import History, Watchlist
from sandbox.session.lineup import make_solver


class Lane:
    def __init__(self, build: Build, name: str, watchlist: Watchlist) -> None:
        self.name = name
        self.solver = make_solver(build, name)
        self.history = History(watchlist.width)
        self.latest = self.solver.advance(np.zeros(1))
        self.history.append(build.observe(watchlist.program, self.latest))
        self._previous: Floats = self.latest.states[0]
        self._shown = blank_state(build.model)

    def advance(self, steps: Ints, dt: float) -> Frames:
        """Runs through rising step counts, which must end with the last two of the batch."""
        frames = self.solver.advance(steps * dt)
        if len(frames):
            self._previous = frames.states[-2] if len(frames) > 1 else self.latest.states[0]
            self.latest = frames[-1:]
        return frames

    def refresh(self, time: float) -> None:
        """Takes in a change made to the solver between steps."""
        if len(frames := self.solver.advance(np.array([time]))):
            self.latest = frames

    def shown(self, lag: float = 0.0) -> State:
        """The state `lag` of a step ago, so that motion is even at any frame rate. The next call reuses it."""
        latest = self.latest.states[0]
        self._shown.values[:] = latest
        if lag and self.solver.failure is None:
            moving = len(self._shown.integrated)
            self._shown.integrated[:] += lag * (self._previous[:moving] - latest[:moving])
        return self._shown
