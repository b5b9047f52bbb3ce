"""Turns time on the wall into whole steps, so that the motion does not depend on the frame rate."""

import math
import time

from sandbox.session.loop import Loop

FRAME_BUDGET = 0.04  # seconds of solving before a frame must be drawn
LONGEST_FRAME = 0.25  # a longer stall is not caught up


class Clock:
    def __init__(self) -> None:
        self.lag = 0.0  # how far the loop is ahead of the moment to show, in steps: 0 to 1
        self.pace = 1.0  # the share of the wanted speed that the solvers manage
        self._step_cost = FRAME_BUDGET

    def tick(self, loop: Loop, elapsed: float) -> None:
        if loop.paused:
            self.lag = 0.0
            return
        wanted = min(elapsed, LONGEST_FRAME) * loop.speed * loop.build.world.settings.speed / loop.build.dt
        owed = math.ceil(wanted - self.lag)
        steps, began = 0, time.perf_counter()
        while steps < owed and (left := FRAME_BUDGET - (time.perf_counter() - began)) > 0:
            batch = min(owed - steps, max(1, int(left / self._step_cost)))
            before = time.perf_counter()
            loop.run(batch)
            self._step_cost = max(time.perf_counter() - before, 1e-9) / batch
            steps += batch
        self.lag = self.lag + owed - wanted if steps >= owed else 0.0
        self.pace += 0.1 * ((steps / owed if owed > 0 else 1.0) - self.pace)
