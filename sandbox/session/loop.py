"""The fixed-step loop: commands in, every solver stepped, plots and trails recorded."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sandbox.errors import SceneError, suggest
from sandbox.physics.bundle import Floats
from sandbox.physics.model import GROUND
from sandbox.session.build import Build, Setup
from sandbox.session.commands import Check, Command, Grab, Look, MoveHand, Release, Restart, SetParameters, Stamped
from sandbox.session.history import Watchlist
from sandbox.session.lane import Lane, LaneMoment
from sandbox.session.lineup import canonical, explain_failure, lineup, split
from sandbox.session.sampling import batch_rows
from sandbox.session.stability import stability_notices
from sandbox.solvers.custom import Snapshot
from sandbox.solvers.solver import Solver

HAND_FREQUENCY = 40.0  # rad/s on the clock at the scene's own speed: brisk, but not twitchy
HAND_STABILITY = 0.3  # at most this many radians a step, which every explicit method can follow


@dataclass(frozen=True)
class Take:
    """Where the scene last started."""

    setup: Setup
    played: float = 0.0
    applied: int = 0


@dataclass(frozen=True)
class Moment:
    played: float
    take: Take
    setup: Setup
    steps: int
    applied: int
    hand: Grab | None
    look: Look | None
    lanes: tuple[LaneMoment, ...]


class Loop:
    def __init__(self, build: Build, take: Take | None = None, only: str | None = None) -> None:
        """With `only`, that one solver runs, just as it would beside the rest."""
        self.build, self.take, self._only = build, take or Take(build.setup), only
        self.applied = self.take.applied  # commands
        self.steps = 0  # since the scene last started
        self.lanes: list[Lane] = []
        self.hand: Grab | None = None
        self.look: Look | None = None
        self._checked = 0.0
        self._mismatches: dict[str, tuple[float, float]] = {}  # the checks between which a solver left its recording
        self._advice: list[str] | None = None
        self._start()

    @property
    def time(self) -> float:
        """Seconds since the scene last started."""
        return self.steps * self.build.dt

    @property
    def played(self) -> float:
        """Seconds since the session began."""
        return self.take.played + self.time

    def steps_to(self, played: float) -> int:
        return math.floor((played - self.played) / self.build.dt + 0.5)

    def run(self, steps: int) -> None:
        """How the steps are split between calls makes no difference to the result."""
        stride, running = self.watchlist.stride, [lane for lane in self.lanes if lane.solver]
        while steps > 0:
            batch = min(steps, batch_rows(self.build.start) * stride)
            first, last = self.steps + 1, self.steps + batch
            sampled = np.arange(math.ceil(first / stride) * stride, last + 1, stride)
            wanted = np.union1d(sampled, [max(first, last - 1), last])
            for lane in running:
                frames = lane.advance(wanted, self.build.dt)
                values = self.build.observe(self.watchlist.program, frames)
                lane.history.append(values[wanted[: len(frames)] % stride == 0])
            for lane in self.lanes:
                lane.behind = lane.solver is None and lane.failure is None
            self.steps, steps = last, steps - batch

    def apply(self, command: Command) -> None:
        """Between two steps. A command that raises SceneError changes nothing."""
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
                self._restart(self.build)
            case Look():
                self.look = command
            case Check(hashes):
                for lane in self.lanes:
                    if lane.is_current and hashes.get(lane.name) not in (None, lane.digest()):
                        self._mismatches.setdefault(lane.name, (min(self._checked, self.played), self.played))
                self._checked = self.played
        self.applied += 1

    def follow(
        self, log: Sequence[Stamped], until: float, run: Callable[[int], None] | None = None, then: bool = False
    ) -> None:
        """Runs to the time `until`, applying the log's commands on the way; and with `then`, those of that time too."""
        while True:
            steps = self.steps_to(until)
            if self.applied < len(log) and (steps > 0 or then):
                if self.steps_to(log[self.applied].time) <= 0:
                    self.apply(log[self.applied].command)
                    continue
                steps = min(steps, self.steps_to(log[self.applied].time))
            if steps <= 0:
                return
            (run or self.run)(steps)

    def moment(self, resume: Callable[[Lane], Solver | Snapshot | None] = lambda _: None) -> Moment:
        lanes = tuple(lane.moment(resume(lane)) for lane in self.lanes)
        return Moment(self.played, self.take, self.build.setup, self.steps, self.applied, self.hand, self.look, lanes)

    def restore(self, moment: Moment) -> None:
        if moment.setup != self.build.setup:
            self.build, self._advice = Build(moment.setup), None
            self.watchlist = Watchlist(self.build)
        self.take, self.steps, self.applied = moment.take, moment.steps, moment.applied
        self.hand, self.look = moment.hand, moment.look
        self.lanes = [Lane(self.build, lane) for lane in moment.lanes if self._only in (None, lane.name)]

    def lane(self, solver: str | None = None) -> Lane:
        lanes = {lane.name: lane for lane in self.lanes}
        if solver is not None and canonical(solver) not in lanes:
            raise SceneError(f"the solver '{solver}' is not running{suggest(str(solver), lanes)}")
        return self.lanes[0] if solver is None else lanes[canonical(solver)]

    @property
    def leader(self) -> Lane:
        """The solver that is drawn solid: the first that has not diverged."""
        return next((lane for lane in self.lanes if lane.is_current), self.lanes[0])

    def recent(self, lane: Lane) -> Floats:
        """The lane's history over the span that plots show, a row for each column of the watchlist."""
        return lane.history.between(self.time - self.watchlist.span, self.time)

    def notices(self) -> list[str]:
        if self._advice is None:
            names, refusals = lineup(self.build)
            self._advice = refusals + stability_notices(self.build, names)
        failures = [explain_failure(self.build, lane.name, lane.failure) for lane in self.lanes if lane.failure]
        return [*self.build.notices, *self._advice, *failures]

    def mismatches(self) -> list[str]:
        return [
            f"{name} differs from its recording, from between {agreed:.6g} s and {seen:.6g} s on. "
            "Replay is exact only with the same libraries on the same kind of processor."
            for name, (agreed, seen) in self._mismatches.items()
        ]

    def movable_body(self, name: str) -> int:
        world = self.build.world
        body = world.row(world.bodies, name)
        if body is None:
            known = world.names_in(world.bodies[world.moving])
            raise SceneError(f"there is no body '{name}'{suggest(str(name), known)}")
        if world.bodies.fixed[body]:
            raise SceneError(f"'{name}' is fixed, so it cannot be dragged")
        return body

    def _start(self) -> None:
        self.watchlist = Watchlist(self.build)
        names = [name for name in lineup(self.build)[0] if self._only in (None, name)]
        self.lanes = [Lane.start(self.build, name, self.watchlist) for name in names]

    def _restart(self, build: Build) -> None:
        self.take = Take(build.setup, self.played, self.applied + 1)
        self.build, self.steps, self.hand = build, 0, None
        self._start()

    def _edit(self, build: Build) -> None:
        lineup(build)  # its errors must come before anything changes
        watchlist, self._advice = Watchlist(build), None
        if not build.starts_like(self.build) or watchlist.width != self.watchlist.width:
            self._restart(build)
            return
        self.build, self.watchlist = build, watchlist
        for lane in self.lanes:
            if lane.solver and lane.failure is None:
                lane.solver.edit(build.model)
        self._hold(self.hand)

    def _hold(self, hand: Grab | None) -> None:
        build, self.hand = self.build, hand
        longest_step = max(build.dt, *(split(build, name)[1] for name in lineup(build)[0]))
        frequency = min(HAND_FREQUENCY / build.world.settings.speed, HAND_STABILITY / longest_step)
        body = self.movable_body(hand.body) if hand else GROUND
        points: Floats = np.array([hand.grip, hand.target]) if hand else np.zeros((2, 3))
        points[:, build.world.settings.dimensions :] = 0
        for lane in self.lanes:
            if lane.solver:
                lane.solver.hold(body, points[0], points[1], frequency)
                lane.refresh(self.time)
