"""One solver's run through a session: its last two states, and its history."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter

import numpy as np

from sandbox.interrupt import disposable
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames, bare_frames
from sandbox.physics.state import TIME, State, blank_state, offsets
from sandbox.session.history import History, Watchlist
from sandbox.session.transfer import Transfer
from sandbox.solvers.custom import CustomSolver, Snapshot
from sandbox.solvers.lineup import make_solver
from sandbox.solvers.solver import Failure, Solver
from sandbox.world.build import Build

MEMORY = 0.98  # of the measured cost, from one batch of steps to the next


@dataclass(frozen=True)
class RunCheckpoint:
    """A run as it was. To go on from it takes the solver itself, a snapshot, or for pymunk a replay."""

    name: str
    description: str
    latest: Frames
    failure: Failure | None
    history: History
    behind: bool
    resume: Solver | Snapshot | None = None

    @property
    def nbytes(self) -> int:
        own = self.resume.nbytes if isinstance(self.resume, Snapshot) else 0
        return 2000 + self.latest.nbytes + own


class SolverRun:
    """A run without a solver can be looked at but not run; once the others move on, it is `behind`."""

    def __init__(self, build: Build, moment: RunCheckpoint) -> None:
        self.name, self.description, self.history = moment.name, moment.description, moment.history
        self._latest, self.failure, self.behind = moment.latest, moment.failure, moment.behind
        self.solver: Solver | None = None
        if not isinstance(moment.resume, Snapshot):
            self.solver = moment.resume
        else:
            self.solver = solver = make_solver(build, moment.name)
            assert isinstance(solver, CustomSolver)
            solver.restore(moment.resume)
        self.newest = moment.latest  # as `latest`, but perhaps on loan from the solver: read it and let it go
        self._previous: Floats = moment.latest.states[0]
        self._model = build.model
        self._spent = self._covered = 0.0  # recent seconds on the clock, and in the scene

    @classmethod
    def start(
        cls, build: Build, name: str, watchlist: Watchlist, state: State | None = None, history: History | None = None
    ) -> "SolverRun":
        history = history or History(watchlist.width)
        with disposable():
            solver = make_solver(build, name, state)
            first = solver.advance(np.array([solver.origin]))
        first = first if first else bare_frames(solver.state.values[None].copy())
        history.record(build, watchlist, first, slice(None))
        return cls(build, RunCheckpoint(name, solver.description, first, solver.failure, history, False, solver))

    def carried(self, transfer: Transfer, old: Watchlist, new: Watchlist, goes_on: bool) -> "SolverRun":
        """This run in an edited scene. Unless it `goes_on`, it has only its state there."""
        build, state = transfer.new, transfer.state(self.latest.states[0])
        history = self.history.under(old, new, build)
        if goes_on and self.solver and self.failure is None:
            return SolverRun.start(build, self.name, new, state, history)
        return SolverRun(build, replace(self.moment(), latest=bare_frames(state.values[None]), history=history))

    @property
    def latest(self) -> Frames:
        if self._latest is not self.newest:
            self._latest = self.newest = self.newest[:1].copy()
        return self._latest

    @cached_property
    def _shown(self) -> State:
        return blank_state(self._model)

    @property
    def is_current(self) -> bool:
        return self.failure is None and not self.behind

    @property
    def cost(self) -> float:
        """Seconds of computing, lately, for each second of the scene."""
        return self._spent / self._covered if self._covered > 0 else 0.0

    def solve(self, times: Floats) -> Frames:
        """Runs through rising times, which end with the last two steps of the batch. Nothing shows until `take`."""
        assert self.solver is not None
        began, frames = perf_counter(), self.solver.advance(times)
        self._spent = MEMORY * self._spent + perf_counter() - began
        self._covered = MEMORY * self._covered + float(times[-1] - self.newest.states[0, TIME])
        return frames

    def take(self, frames: Frames) -> None:
        assert self.solver is not None
        self.failure = self.solver.failure
        if len(frames):
            self._previous = frames.states[-2].copy() if len(frames) > 1 else self.latest.states[0]
            self._latest = self.newest = frames[-1:].copy()

    def reach(self, time: float) -> None:
        """Runs to a time, and keeps nothing of the way there."""
        assert self.solver is not None
        self.refresh(time)
        self.failure = self.solver.failure

    def refresh(self, time: float) -> None:
        """Takes in a change made to the solver between steps."""
        if self.solver and (frame := self.solver.reach(time)) is not None:
            self.newest = frame

    def shown(self, lag: float = 0.0) -> State:
        """The state `lag` of a step ago, so that motion is even at any frame rate. The next call reuses it."""
        latest = self.latest.states[0]
        self._shown.values[:] = latest
        if lag and self.failure is None:
            moving = slice(TIME, TIME + len(self._shown.integrated))
            self._shown.integrated[:] += lag * (self._previous[moving] - latest[moving])
        return self._shown

    def digest(self) -> str:
        """Orders are left out: the log has them."""
        values = self.latest.states[0]
        return hashlib.blake2b(values[: offsets(self._model.bodies).orders].tobytes(), digest_size=8).hexdigest()

    def moment(self, resume: Solver | Snapshot | None = None) -> RunCheckpoint:
        return RunCheckpoint(self.name, self.description, self.latest, self.failure, self.history, self.behind, resume)

    def snapshot(self) -> Snapshot | None:
        """pymunk cannot be copied exactly, so it has none."""
        return self.solver.snapshot() if isinstance(self.solver, CustomSolver) else None
