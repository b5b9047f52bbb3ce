"""A session: a loop, the log of what was done to it, and the means to go back in time."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from sandbox.interrupt import disposable
from sandbox.session.commands import (
    Check,
    ChooseSolvers,
    Command,
    Pause,
    Physical,
    Rewrite,
    SetSpeed,
    SingleStep,
    Stamped,
)
from sandbox.session.control import Control
from sandbox.session.file import Recording
from sandbox.session.history import Watchlist, sparseness
from sandbox.session.loop import Loop, alone
from sandbox.session.moments import Moment
from sandbox.session.notices import all_notices
from sandbox.session.solver_run import SolverRun
from sandbox.session.stoppable import StoppableLoop
from sandbox.session.takes import Branch, Takes
from sandbox.session.timeline import Timeline
from sandbox.world.build import Build

VIEW_INTERVAL, CHECK_INTERVAL = 1 / 30, 1.0  # seconds on the clock at the scene's own speed
VIEW_BYTES, CHECKPOINT_BYTES = 24_000_000, 16_000_000
MOST_STOPS = 300  # to store moments in one long run
LEAST_WORK = 1_000_000  # steps times the size of the state: what makes a stop worth while, if nobody looks
SLICE_SECONDS = 0.01


@dataclass
class Follower:
    """Another loop that replays a log: a solver catching up, or the future that a rewind left behind."""

    loop: Loop
    log: list[Stamped]
    end: float = math.inf


class Session:
    """The loop has applied the first `loop.applied` commands of the log. The rest, up to `end`, are its future.

    Running on leaves that future, unless the session is `replaying`. A command that changes the motion always does.
    If the session `keeps_takes`, what was left can be chosen again.
    """

    def __init__(self, build: Build, recording: Recording | None = None, watched: bool = True) -> None:
        """Until it is `watched`, it keeps nothing that only a picture needs: no plots, trails, views or ghost."""
        self.setup, self._stoppable = build.setup, StoppableLoop(build, blank=not watched)
        self.loop: Loop = self._stoppable
        self.log: list[Stamped] = list(recording.log) if recording else []
        self.end = (recording and recording.end) or 0.0
        self.replaying = self.pauses_at_end = self.has_future
        self.takes, self.keeps_takes = Takes(recording.takes, recording.take) if recording else Takes(), False
        self.paused, self.speed = False, 1.0
        self._paused_at = 0.0  # on the wall
        self.former: Follower | None = None
        self.control: Control | None = None
        self.on_append: Callable[[Stamped], None] = lambda _: None
        self.on_rewind: Callable[[int, float], None] = lambda kept, played: None
        self.on_take: Callable[[int, float], None] = lambda index, end: None
        self._views, self._checkpoints = Timeline(VIEW_BYTES), Timeline(CHECKPOINT_BYTES)
        self._present: Moment | None = None  # the newest moment with its solvers, while an earlier one is shown
        self._goal: float | None = None  # a time to be reached before going on
        self._shown_only = False
        self._catching_up: dict[str, Follower] = {}
        self._store()

    @property
    def position(self) -> float:
        return self.loop.played if self._goal is None else self._goal

    @property
    def has_future(self) -> bool:
        return self.loop.steps_to(self.end) > 0 or self.loop.applied < len(self.log)

    @property
    def is_seeking(self) -> bool:
        return self._goal is not None

    @property
    def is_catching_up(self) -> bool:
        return not self._shown_only and any(
            each.solver is None and each.failure is None for each in self.loop.solver_runs
        )

    def submit(self, command: Command) -> None:
        """Applies a command and logs it. One that raises SceneError changes nothing."""
        match command:
            case Pause(paused):
                if paused == self.paused:
                    return
                if not paused:
                    command = Pause(False, round(time.monotonic() - self._paused_at, 3))
                self._pause(paused)
            case SetSpeed(factor):
                self.speed = factor
            case SingleStep():
                self._pause(True)
                self.run(1)
        if isinstance(command, Physical):
            self.prepare()
            if isinstance(command, Rewrite | ChooseSolvers):  # new solvers must start from where a replay has them
                self.catch_up()
            self._drop_future(command)
            if isinstance(command, Rewrite):  # going back to this time shows what was built
                self._checkpoints.add(self.loop.moment(SolverRun.snapshot))
                self._views.add(self.loop.moment())
        elif not self.has_future and self._goal is None:
            self._append(command)

    def run(self, steps: int) -> None:
        loop = self.loop
        self.prepare()
        if not self.has_future:
            self._run(steps)
        else:
            if not self.replaying:
                self._drop_future(None)
            loop.follow(self.log, loop.played + steps * loop.build.dt, self._run, then=True)
        if self.former:
            self.former.loop.follow(self.former.log, min(loop.played, self.former.end), then=True)
            if loop.steps_to(self.former.end) < 0:
                self.former = None

    def scrub(self, played: float) -> None:
        """Shows the stored moment nearest before this time, at once. Beyond the last one, `prepare` must get there."""
        self._park()
        assert self._present is not None
        unreached = played > self._present.played or (played >= self.end and self._present.applied < len(self.log))
        moment = self._present if played >= self._present.played else self._views.at(played)
        self.loop.restore(moment)
        self._shown_only = moment is not self._present
        self._goal, self.replaying = played if unreached else None, self.has_future
        if not self._shown_only:
            self._present = None

    def choose_take(self, index: int) -> None:
        """Goes to where that take parts from the current one. The stored moments were the current one's."""
        left = Branch(tuple(self.log), self.end)
        self._start_again()
        chosen = self.takes.choose(index, self.log, self.end)
        self.on_take(index, chosen.end)
        self.log, self.end = list(chosen.log), chosen.end
        self.pauses_at_end = True
        self.scrub(chosen.parting(left)[1])

    def watch(self) -> None:
        """From now on it keeps what a picture needs. That of the past comes of playing it again."""
        if (loop := self.loop).is_blank:
            past, played = self.log[: loop.applied], loop.played
            loop.is_blank, loop.watchlist = False, Watchlist(loop.build)
            self._start_again()
            loop.follow(past, played, self._run, then=True)

    def _start_again(self) -> None:
        with disposable():
            start = Loop(Build(self.setup), blank=self.loop.is_blank)
        self.loop.restore(start.moment(lambda each: each.solver))
        self._views, self._checkpoints = Timeline(VIEW_BYTES), Timeline(CHECKPOINT_BYTES)
        self._present, self._shown_only = None, False
        self._store()

    def recover(self, keep_seeking: bool) -> None:
        """After work on it was stopped or failed. What that had not finished is undone, and can be done again."""
        self._stoppable.roll_back()
        self._catching_up.clear()
        self.former, self._goal = None, self._goal if keep_seeking else None
        self.replaying = self.has_future
        for solver_run in () if self.has_future else self.loop.solver_runs:
            solver_run.history.forget_after(self.loop.time)

    def seek(self, played: float) -> None:
        """Goes exactly to a time, in every solver. Commands of that very time lie in its future."""
        if self.loop.steps_to(played) or self._shown_only:
            self._park()
            self._shown_only, self._goal = True, played
        self.prepare()
        self.catch_up()

    def prepare(self, seconds: float = math.inf) -> bool:
        """Makes the moment shown one that can go on, working for about `seconds` at most. Returns whether it is."""
        if not self._shown_only and self._goal is None and self.loop.solver_runs[0].solver:
            return True
        loop, deadline = self.loop, time.perf_counter() + seconds
        if self._shown_only:
            self._goal, self._shown_only = self.position, False
            present, nearly = self._present, self._goal + loop.build.dt / 2
            if present and present.played <= nearly:
                loop.restore(present)
                self._present = None
            else:
                loop.restore(self._checkpoints.at(nearly))
        if self._goal is not None:
            to_the_end = self.replaying and self._goal >= self.end
            if not _follow_for(loop, self.log, self._goal, deadline, self._run, then=to_the_end):
                return False
            self._goal = None
        # With nothing else to run, there is no going on without the solvers that must catch up.
        return any(each.solver for each in loop.solver_runs) or self.catch_up(deadline - time.perf_counter())

    def catch_up(self, seconds: float = math.inf) -> bool:
        """Replays from the scene's start each solver that cannot be restored. Returns whether all are back."""
        loop, deadline = self.loop, time.perf_counter() + seconds
        for index, solver_run in enumerate(loop.solver_runs if not self._shown_only and self._goal is None else ()):
            if solver_run.solver is None and solver_run.failure is None:
                follower = self._catching_up.get(solver_run.name)
                if follower is None or follower.loop.take != loop.take:
                    only = alone(solver_run.name, self.log[loop.take.applied :])
                    with disposable():
                        follower = Follower(Loop(Build(loop.take.setup), loop.take, only, loop.is_blank), [])
                    self._catching_up[solver_run.name] = follower
                follower.log = self.log[: loop.applied]
                if not _follow_for(follower.loop, follower.log, loop.played, deadline, None, then=True):
                    return False
                loop.solver_runs[index] = self._catching_up.pop(solver_run.name).loop.solver_run(solver_run.name)
        return True

    def progress_of(self, solver_run: SolverRun) -> float:
        follower = self._catching_up.get(solver_run.name)
        return min(follower.loop.time / self.loop.time, 1.0) if follower and self.loop.time else 0.0

    def notices(self) -> list[str]:
        return all_notices(self.loop)

    def _pause(self, paused: bool) -> None:
        if not self.paused:
            self._paused_at = time.monotonic()
        self.paused = paused

    def _park(self) -> None:
        self._catching_up.clear()
        self.former = None
        if not self._shown_only and (self._present is None or self.loop.played >= self._present.played):
            self._present = self.loop.moment(lambda each: each.solver)

    def _run(self, steps: int) -> None:
        loop, control = self.loop, self.control
        batch = steps if steps < 2 else max(self._steps_between_moments(), steps // MOST_STOPS)
        wait: int | None = None  # steps to the controller's next sample, once there is no future to replay
        while steps > 0:
            taken = min(batch, steps)
            if control and wait is None and not self.has_future:
                wait = control.steps_to_sample(loop)
            if control and wait is not None:
                if not wait:
                    for command in control.sample(loop):
                        self._append(command)
                    wait = control.steps_to_sample(loop, after=1)
                taken = min(taken, wait)
                wait -= taken
            loop.run(taken)
            steps -= taken
            if (played := loop.played) > self.end:
                self.end = played
            self._store()

    def _steps_between_moments(self) -> int:
        build = self.loop.build
        interval = CHECK_INTERVAL if self.loop.is_blank else VIEW_INTERVAL
        usual = max(1, round(interval * build.world.settings.speed / build.dt), 3 * sparseness(build))
        return max(usual, LEAST_WORK // len(build.start.values)) if self.loop.is_blank else usual

    def _store(self) -> None:
        loop = self.loop
        played, speed = loop.played, loop.build.world.settings.speed
        if played >= self._checkpoints.end + CHECK_INTERVAL * speed * 0.999:
            if not self.has_future and played > 0:
                self._append(Check({each.name: each.digest() for each in loop.solver_runs if each.is_current}))
            self._checkpoints.add(loop.moment(SolverRun.snapshot))
        if not loop.is_blank and played >= self._views.end + VIEW_INTERVAL * speed * 0.9:
            self._views.add(loop.moment())

    def _append(self, command: Command) -> None:
        entry = Stamped(self.loop.played, command)
        self.loop.apply(command)
        self._record(entry)

    def _record(self, entry: Stamped) -> None:
        self.log.append(entry)
        self.on_append(entry)

    def _drop_future(self, command: Command | None) -> None:
        """Then logs the command. It is applied first, so that a bad one leaves the future alone."""
        loop = self.loop
        kept, played, scene_time, solver_runs = loop.applied, loop.played, loop.time, loop.solver_runs
        branch = loop.moment(SolverRun.snapshot) if self.has_future else None
        differs = command or any(isinstance(entry.command, Physical) for entry in self.log[kept:])
        ghost = self._ghost_of(branch) if branch and differs and not loop.is_blank else self.former
        if command:
            loop.apply(command)
        if branch:
            if self.keeps_takes:
                self.takes.branch(self.log, self.end)
            self.on_rewind(kept, played)
            self.log, self.end, self.former, self._present = self.log[:kept], played, ghost, None
            self.replaying = self.pauses_at_end = False
            for timeline in (self._views, self._checkpoints):
                timeline.forget_after(played + loop.build.dt / 2)
            for solver_run in solver_runs:
                solver_run.history.forget_after(scene_time)
        if command:
            self._record(Stamped(played, command))

    def _ghost_of(self, branch: Moment) -> Follower:
        solver_run = next((each for each in branch.solver_runs if each.resume), branch.solver_runs[0])
        with disposable():
            ghost = Loop(Build(branch.take.setup), branch.take, solver_run.name)
        if solver_run.resume:
            ghost.restore(branch)
            ghost.solver_runs[0].history = solver_run.history.copy()
        return Follower(ghost, self.log, self.end)


def _follow_for(
    loop: Loop, log: list[Stamped], until: float, deadline: float, run: Callable[[int], None] | None, then: bool
) -> bool:
    """Returns whether it got there before the deadline."""
    steps = 1
    while deadline < math.inf and loop.steps_to(until) > steps:
        began = time.perf_counter()
        if began > deadline:
            return False
        loop.follow(log, loop.played + steps * loop.build.dt, run)
        steps = max(1, round(steps * min(4.0, SLICE_SECONDS / max(time.perf_counter() - began, 1e-9))))
    loop.follow(log, until, run, then)
    return True
