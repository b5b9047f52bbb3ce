"""Does all that changes the motion as a job between two frames, so that no step or edit can freeze the window.

Timing decides only at which step a command is logged. Work that is stopped is undone, and leaves no trace.
"""

from collections.abc import Callable, Hashable
from functools import partial
from time import perf_counter
from typing import NamedTuple

from sandbox.app.job import Job
from sandbox.errors import RunError, SceneError
from sandbox.interrupt import checkpoint
from sandbox.session.clock import Clock
from sandbox.session.commands import Pause
from sandbox.ui.screen import Screen

SLOW_SECONDS = 0.25  # steps that take longer give way to a pause or an edit
HEAVY_SECONDS = 0.006  # of solving for each frame. Less is hidden behind the rasterising of the frame before.
STOP_SECONDS = 0.3  # the longest that closing waits for work to stop


class Task(NamedTuple):
    action: Callable[[], object]
    kind: Hashable
    urgent: bool


class Driver:
    def __init__(self, screen: Screen, say: Callable[[object], None], after_task: Callable[[], None]) -> None:
        self.screen, self.session, self.clock = screen, screen.session, Clock(self._working_time)
        self._say, self._after_task = say, after_task
        self._job: Job | None = None
        self._tasks: list[Task] = []
        self._posed = self.session.loop.build
        self._elapsed = 0.0  # since the clock last ticked
        self._restage = False  # as the last frame had it
        self._ticking = False  # whether the job is only moving time on
        self._was_paused = False  # as the job began
        self._halted = False  # the user stopped the work: no seeking or catching up until the next action

    @property
    def is_slow(self) -> bool:
        return self.busy_seconds > SLOW_SECONDS

    @property
    def busy_seconds(self) -> float:
        return self._job.age if self._job else 0.0

    @property
    def has_tasks(self) -> bool:
        return bool(self._tasks)

    @property
    def has_work(self) -> bool:
        session = self.session
        behind = session.is_seeking or (session.is_catching_up and not self._halted)
        return self._job is not None or self.has_tasks or not session.paused or behind

    def later(self, action: Callable[[], object], kind: Hashable = None, urgent: bool = True) -> None:
        """It takes the place of one of its `kind` that is last in line. An `urgent` one cuts slow steps short."""
        if kind is not None and self._tasks and self._tasks[-1].kind == kind:
            self._tasks.pop()
        self._tasks.append(Task(action, kind, urgent))

    def attempt(self, action: Callable[[], object]) -> None:
        """A refusal is said, and play goes on."""
        try:
            action()
        except (SceneError, RunError, OSError) as error:
            self._say(error)

    def take_over(self, patience: float, may_borrow: bool) -> bool:
        """Returns whether the session is the window's to draw, until `hand_over`. Raises what a job raised."""
        while (job := self._job) and job.wait(patience):
            self._job = None
            if job.stopped or job.error:
                self._ticking, self._job = False, Job(self._recover)
            if job.error:
                raise job.error
        if job is None:
            return self._work_alongside(patience) if may_borrow and self._is_heavy else True
        paused = self.session.paused and not self._was_paused
        if self._ticking and self.is_slow and (paused or any(task.urgent for task in self._tasks)):
            self._halted |= paused
            job.stop()
            return self.take_over(patience, may_borrow) if job.wait(0) else False
        if may_borrow and job.borrow() and self.screen.picture.build is self.session.loop.current:
            return True
        job.give_back()
        return False

    def hand_over(self, elapsed: float, restage: bool) -> None:
        self._elapsed, self._restage = self._elapsed + elapsed, restage
        if self._job:
            self._job.give_back()
        elif not self._is_heavy or self.has_tasks:
            self._start()

    def rest(self) -> None:
        """In place of `hand_over`, while nothing is shown. Slow steps are cut short, to be taken again later."""
        if self._job and self._ticking:
            self._job.stop()
        elif self._job:
            self._job.give_back()

    def halt(self) -> None:
        """Drops what is under way and what waits."""
        self._tasks, self._halted = [], True
        if self._job:
            self._job.stop()
        else:
            self._job = Job(self._recover)

    def close(self) -> None:
        """Leaves the session whole, for Python to go on with."""
        if job := self._job:
            job.stop()
            if job.wait(STOP_SECONDS):
                self.session.recover(keep_seeking=True)

    @property
    def _is_heavy(self) -> bool:
        """Whether the solvers should run while a frame is drawn, though that shows each state a frame later."""
        is_playing = not (self.session.paused or self.session.is_seeking or self._halted)
        return is_playing and self.clock.working > HEAVY_SECONDS

    def _work_alongside(self, patience: float) -> bool:
        if not self._elapsed:  # nothing has been drawn since the last job
            return True
        self._start().wait_to_borrow(patience)
        return self.take_over(0, may_borrow=True)

    def _start(self) -> Job:
        elapsed, self._elapsed, self._ticking, self._was_paused = self._elapsed, 0.0, False, self.session.paused
        self._job = Job(partial(self._work, elapsed, self._restage))
        return self._job

    def _working_time(self) -> float:
        job = self._job
        return perf_counter() - (job.lent_seconds if job else 0.0)

    def _work(self, elapsed: float, restage: bool) -> None:
        session, tasks = self.session, self._tasks
        while tasks:
            checkpoint()
            self._halted = False
            self.attempt(tasks.pop(0).action)
            self._after_task()
            self._settle(restage=False)
        self._halted &= session.paused
        if not self._halted:
            had_ended, self._ticking = self._has_ended, True
            self.attempt(lambda: self.clock.tick(session, elapsed))
            self._ticking = False
            if self._has_ended and not had_ended:
                session.submit(Pause(True))
        self._settle(restage)

    @property
    def _has_ended(self) -> bool:
        """By a quantity that is no number, or by an event."""
        loop = self.session.loop
        return loop.leader.history.fault is not None or loop.stopped_by is not None

    def _recover(self) -> None:
        self.session.recover(keep_seeking=not self._halted)
        self.clock.lag = 0.0
        if self._halted:
            self.session.submit(Pause(True))
        self._after_task()
        # What the user has just stopped may have been the run ahead, which must not start again.
        self._settle(restage=self._halted, runs_ahead=not self._halted)

    def _settle(self, restage: bool, runs_ahead: bool = True) -> None:
        """Finds now what drawing would otherwise find at its first need."""
        screen, loop = self.screen, self.session.loop
        screen.sync(restage, runs_ahead)
        if self._posed is not loop.build:  # the next click is read before the next frame is laid out
            self._posed, screen.pose = loop.build, screen.picture.pose(loop.leader)
        self.session.notices()
        screen.prepare()
