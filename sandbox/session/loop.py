"""The fixed-step loop: commands in, every solver stepped, plots and trails recorded."""

import math

import numpy as np

from sandbox.errors import SceneError, suggest
from sandbox.physics.bundle import Floats
from sandbox.physics.model import GROUND
from sandbox.session.build import Build
from sandbox.session.commands import (
    Command,
    Grab,
    MoveHand,
    Pause,
    Release,
    Restart,
    SetParameters,
    SetSpeed,
    SingleStep,
    Stamped,
)
from sandbox.session.history import Watchlist
from sandbox.session.lane import Lane
from sandbox.session.lineup import canonical, explain_failure, lineup
from sandbox.session.sampling import batch_rows
from sandbox.session.stability import stability_notices

HAND_FREQUENCY = 40.0  # rad/s on the clock at the scene's own speed: brisk, but not twitchy
HAND_STABILITY = 0.3  # at most this many radians a step, which every explicit method can follow


class Loop:
    def __init__(self, build: Build) -> None:
        self.setup = build.setup  # as the session began
        self.build = build
        self.log: list[Stamped] = []
        self.played = 0  # steps, restarts included
        self.steps = 0  # since the scene last started
        self.paused, self.speed = False, 1.0
        self._advice: list[str] | None = None
        self._restart()

    @property
    def time(self) -> float:
        """Seconds since the scene last started."""
        return self.steps * self.build.dt

    def run(self, steps: int) -> None:
        """How the steps are split between calls makes no difference to the result."""
        stride = self.watchlist.stride
        while steps > 0:
            batch = min(steps, batch_rows(self.lanes[0].solver) * stride)
            first, last = self.steps + 1, self.steps + batch
            sampled = np.arange(math.ceil(first / stride) * stride, last + 1, stride)
            wanted = np.union1d(sampled, [max(first, last - 1), last])
            for lane in self.lanes:
                frames = lane.advance(wanted, self.build.dt)
                values = self.build.observe(self.watchlist.program, frames)
                lane.history.append(values[wanted[: len(frames)] % stride == 0])
            self.steps, self.played, steps = last, self.played + batch, steps - batch

    def submit(self, command: Command) -> None:
        """Applies a command between two steps and logs it. One that raises SceneError changes nothing."""
        step = self.played
        match command:
            case Grab():
                self.movable_body(command.body)
                self._hold(command)
            case MoveHand(target):
                if self.hand is None:
                    raise SceneError("the hand holds nothing; grab a body first")
                self._hold(Grab(self.hand.body, self.hand.grip, target))
            case Release():
                self._hold(None)
            case SetParameters(values):
                self._edit(Build(self.build.setup.with_parameters(values)))
            case Restart():
                self._restart()
            case Pause(paused):
                self.paused = paused
            case SetSpeed(factor):
                self.speed = factor
            case SingleStep():
                self.paused = True
                self.run(1)
        self.log.append(Stamped(step, command))

    def lane(self, solver: str | None = None) -> Lane:
        lanes = {lane.name: lane for lane in self.lanes}
        if solver is not None and canonical(solver) not in lanes:
            raise SceneError(f"the solver '{solver}' is not running{suggest(str(solver), lanes)}")
        return self.lanes[0] if solver is None else lanes[canonical(solver)]

    @property
    def leader(self) -> Lane:
        """The solver that is drawn solid: the first that has not diverged."""
        return next((lane for lane in self.lanes if lane.solver.failure is None), self.lanes[0])

    def notices(self) -> list[str]:
        if self._advice is None:
            self._advice = stability_notices(self.build, [lane.name for lane in self.lanes])
        failures = [explain_failure(self.build, lane.solver) for lane in self.lanes if lane.solver.failure]
        return [*self.build.notices, *self._refusals, *self._advice, *failures]

    def movable_body(self, name: str) -> int:
        world = self.build.world
        body = world.row(world.bodies, name)
        if body is None:
            raise SceneError(
                f"there is no body '{name}'{suggest(str(name), world.names_in(world.bodies[world.moving]))}"
            )
        if world.bodies.fixed[body]:
            raise SceneError(f"'{name}' is fixed, so it cannot be dragged")
        return body

    def _restart(self) -> None:
        names, self._refusals = lineup(self.build)
        self.watchlist = Watchlist(self.build)
        self.lanes = [Lane(self.build, name, self.watchlist) for name in names]
        self.steps = 0
        self.hand: Grab | None = None
        self._advice = None

    def _edit(self, build: Build) -> None:
        lineup(build)  # its errors must come before anything changes
        old, self.build = self.build, build
        watchlist = Watchlist(build)
        if not build.starts_like(old) or watchlist.width != self.watchlist.width:
            self._restart()
            return
        self.watchlist, self._advice = watchlist, None
        for lane in self.lanes:
            if lane.solver.failure is None:
                lane.solver.edit(build.model)
        self._hold(self.hand)

    def _hold(self, hand: Grab | None) -> None:
        self.hand = hand
        longest_step = max(self.build.dt, *(lane.solver.dt for lane in self.lanes))
        frequency = min(HAND_FREQUENCY / self.build.world.settings.speed, HAND_STABILITY / longest_step)
        body = self.movable_body(hand.body) if hand else GROUND
        points: Floats = np.array([hand.grip, hand.target]) if hand else np.zeros((2, 3))
        points[:, self.build.world.settings.dimensions :] = 0
        for lane in self.lanes:
            lane.solver.hold(body, points[0], points[1], frequency)
            lane.refresh(self.time)
