"""Turns time on the wall into whole steps, so that the motion does not depend on the frame rate."""

import math
import time
from collections.abc import Callable

from sandbox.session.commands import Pause
from sandbox.session.session import Session

FRAME_BUDGET = 0.025  # seconds of solving for each frame: the one before is drawn meanwhile, so over 30 come a second
CATCH_UP_BUDGET = 0.012
MOST_ARREARS = 2  # frames' worth of steps, which later frames make up, so that one dear frame loses no time
MEMORY = 0.9  # of the pace, from one frame to the next
LONGEST_FRAME = 0.25  # a longer stall is not caught up


class Clock:
    def __init__(self, working_time: Callable[[], float] = time.perf_counter) -> None:
        """`working_time` stands still while the solvers are kept waiting."""
        self._now, self.working = working_time, 0.0  # the seconds of it that a tick has lately taken
        self.lag = 0.0  # how far the loop is ahead of the moment to show, in steps: 0 to 1
        self.pace = 1.0  # the share of the wanted speed that the solvers manage
        self._step_cost = FRAME_BUDGET
        self._arrears = self._wanted = self._lost = 0.0  # steps: still to be made up; and lately asked for and given up

    def tick(self, session: Session, elapsed: float) -> None:
        loop = session.loop
        if (session.paused and not session.is_seeking) or not session.prepare(FRAME_BUDGET) or session.paused:
            self.lag = self._arrears = 0.0
        else:
            speed = session.speed * loop.build.world.settings.speed
            self._run(session, min(elapsed, LONGEST_FRAME) * speed / loop.build.dt)
        session.catch_up(CATCH_UP_BUDGET)

    def _run(self, session: Session, wanted: float) -> None:
        arrears = min(self._arrears, MOST_ARREARS * wanted)
        owed = math.ceil(wanted + arrears - self.lag)
        if session.replaying and owed >= (left_to_replay := session.loop.steps_to(session.end)):
            pauses = session.pauses_at_end and session.has_future
            session.run(left_to_replay)
            if pauses:
                session.submit(Pause(True))
            session.replaying = session.pauses_at_end = False
            return
        steps, began = 0, self._now()
        while steps < owed and (left := FRAME_BUDGET - (self._now() - began)) > self._step_cost * bool(steps) / 2:
            batch = min(owed - steps, max(1, int(left / self._step_cost)))
            before = self._now()
            session.run(batch)
            cost = max(self._now() - before, 1e-9) / batch
            self._step_cost = max(math.sqrt(self._step_cost * cost), cost / 2)  # smoothed, but quick to rise
            steps += batch
        self.working += 0.3 * (self._now() - began - self.working)
        ahead, lost = self.lag + steps - wanted - arrears, self._arrears - arrears
        self.lag, self._arrears = max(ahead, 0.0), max(-ahead, 0.0)
        self._wanted, self._lost = MEMORY * self._wanted + wanted, MEMORY * self._lost + lost
        self.pace = max(1 - self._lost / self._wanted, 0.0) if self._wanted > 0 else 1.0
