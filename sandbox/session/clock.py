"""Turns time on the wall into whole steps, so that the motion does not depend on the frame rate."""

import math
import time

from sandbox.session.commands import Pause
from sandbox.session.session import Session

FRAME_BUDGET = 0.04  # seconds of solving before a frame must be drawn
SMOOTH_FRAME, HOPELESS = 1 / 33, 0.7  # when real time is out of reach anyway, frames come at least this often
CATCH_UP_BUDGET = 0.012
LONGEST_FRAME = 0.25  # a longer stall is not caught up


class Clock:
    def __init__(self) -> None:
        self.lag = 0.0  # how far the loop is ahead of the moment to show, in steps: 0 to 1
        self.pace = 1.0  # the share of the wanted speed that the solvers manage
        self._step_cost, self._solving = FRAME_BUDGET, 0.0

    def tick(self, session: Session, elapsed: float) -> None:
        loop = session.loop
        if (session.paused and not session.is_seeking) or not session.prepare(FRAME_BUDGET) or session.paused:
            self.lag = 0.0
        else:
            self._run(
                session,
                min(elapsed, LONGEST_FRAME) * session.speed * loop.build.world.settings.speed / loop.build.dt,
                elapsed,
            )
        session.catch_up(CATCH_UP_BUDGET)

    def _run(self, session: Session, wanted: float, elapsed: float) -> None:
        owed = math.ceil(wanted - self.lag)
        if session.replaying and owed >= (left_to_replay := session.loop.steps_to(session.end)):
            pauses = session.pauses_at_end and session.has_future
            session.run(left_to_replay)
            if pauses:
                session.submit(Pause(True))
            session.replaying = session.pauses_at_end = False
            return
        steps, began = 0, time.perf_counter()
        spare = SMOOTH_FRAME - (elapsed - self._solving)
        budget = (
            max(spare, 1e-3)
            if spare > -SMOOTH_FRAME / 3 and self._step_cost * wanted > HOPELESS * elapsed
            else FRAME_BUDGET
        )
        while steps < owed and (left := budget - (time.perf_counter() - began)) > self._step_cost * bool(steps) / 2:
            batch = min(owed - steps, max(1, int(left / self._step_cost)))
            before = time.perf_counter()
            session.run(batch)
            self._step_cost = max(time.perf_counter() - before, 1e-9) / batch
            steps += batch
        self._solving = time.perf_counter() - began
        self.lag = self.lag + owed - wanted if steps >= owed else 0.0
        self.pace += 0.1 * ((steps / owed if owed > 0 else 1.0) - self.pace)
