"""The fixed-step loop: commands in, every solver stepped, plots and trails recorded."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from sandbox.errors import RunError, SceneError, suggest
from sandbox.interrupt import disposable
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.model import GROUND
from sandbox.physics.state import TIME, copy_state, offsets_of, view_state
from sandbox.session.commands import (
    Actuate,
    Check,
    ChooseSolvers,
    Command,
    Grab,
    Look,
    MoveHand,
    Point,
    Release,
    Restart,
    Rewrite,
    SetParameters,
    Show,
    Stamped,
    StartFrom,
)
from sandbox.session.edits import edited
from sandbox.session.history import Watchlist
from sandbox.session.moments import Moment, Take
from sandbox.session.sampling import batch_rows
from sandbox.session.solver_run import SolverRun
from sandbox.session.systems import BLANK_SYSTEMS, SYSTEMS, Batch
from sandbox.session.transfer import Transfer
from sandbox.solvers.custom import Snapshot
from sandbox.solvers.failures import explain_failure
from sandbox.solvers.firing import stopped_by
from sandbox.solvers.lineup import canonical, lineup, methods, split
from sandbox.solvers.solver import Solver
from sandbox.solvers.stability import stability_notices
from sandbox.world.build import Build

FINEST = 1e-4  # of the scene's step, for a solver added mid-run: a finer one would freeze the window
HAND_FREQUENCY = 40.0  # rad/s on the clock at the scene's own speed: brisk, but not twitchy
HAND_STABILITY = 0.3  # at most this many radians a step, which every explicit method can follow


def alone(name: str, log: Iterable[Stamped]) -> str | None:
    """`name`, if that solver can replay the log without the others: one added on the way starts from theirs."""
    return None if any(isinstance(entry.command, ChooseSolvers | Rewrite) for entry in log) else name


class Loop:
    def __init__(self, build: Build, take: Take | None = None, only: str | None = None, blank: bool = False) -> None:
        """With `only`, that one solver runs, just as it would beside the rest. A `blank` one keeps no history."""
        self.is_blank = blank
        self.build, self.take, self._only = build, take or Take(build.setup), only
        self.applied = self.take.applied  # commands
        self.steps = 0  # since the scene last started
        self.solver_runs: list[SolverRun] = []
        self.hand: Grab | None = None
        self.look: Look | None = None
        self.show: Show | None = None
        self._checked = 0.0
        self.mismatches: dict[str, tuple[float, float]] = {}  # the checks between which a solver left its recording
        self._advice: list[str] | None = None
        self._start()

    @property
    def time(self) -> float:
        """Seconds since the scene last started."""
        return self.steps * self.build.dt

    @property
    def played(self) -> float:
        """Seconds since the session began."""
        return self.take.played + self.steps * self.build.dt

    def steps_to(self, played: float) -> int:
        dt = self.build.dt
        return math.floor((played - (self.take.played + self.steps * dt)) / dt + 0.5)

    def run(self, steps: int) -> None:
        """How the steps are split between calls makes no difference to the result."""
        while steps > 0:
            count = steps if self.is_blank else min(steps, self._longest_batch)
            batch = Batch(self.build, self.watchlist, self.solver_runs, self.steps + 1, self.steps + count)
            for system in BLANK_SYSTEMS if self.is_blank else SYSTEMS:
                system(batch)
            self.steps, steps = batch.last, steps - count

    @property
    def _longest_batch(self) -> int:
        return batch_rows(self.build.start) * self.watchlist.stride

    def apply(self, command: Command) -> None:
        """Between two steps. A command that raises SceneError changes nothing."""
        match command:
            case Actuate():
                self._actuate(command.values, command.solver)
            case Grab():
                self.build.world.movable_body(command.body)
                self._hold(command)
            case MoveHand(target):
                if self.hand is None:
                    raise SceneError(tr("the hand holds nothing; grab a body first"))
                self._hold(Grab(self.hand.body, self.hand.grip, target))
            case Release():
                self._hold(None)
            case SetParameters() | Rewrite():
                with disposable():
                    build = Build(edited(self.build.setup, command))
                self._edit(build, isinstance(command, Rewrite) and command.in_place)
            case ChooseSolvers(names):
                if min((split(self.build, canonical(name))[1] for name in names), default=0) < FINEST * self.build.dt:
                    raise SceneError(
                        tr(
                            "choose at least one solver, and no step under {finest:.2g} s",
                            finest=FINEST * self.build.dt,
                        )
                    )
                self._choose_solvers(self.build.with_choices(edited(self.build.setup, command)))
            case StartFrom(values):
                if not offsets_of(self.build.model).modes <= len(values) <= len(self.build.start.values):
                    raise SceneError(tr("that starting state belongs to another scene, or to other parameters"))
                self._restart(self.build, values)
            case Restart():
                self._restart(self.build)
            case Look():
                self.look = command
            case Show():
                self.show = command
            case Check(hashes):
                for solver_run in self.solver_runs:
                    if solver_run.is_current and hashes.get(solver_run.name) not in (None, solver_run.digest()):
                        self.mismatches.setdefault(solver_run.name, (min(self._checked, self.played), self.played))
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

    def moment(self, resume: Callable[[SolverRun], Solver | Snapshot | None] = lambda _: None) -> Moment:
        solver_runs = tuple(each.moment(resume(each)) for each in self.solver_runs)
        return Moment(
            self.played,
            self.take,
            self.build.setup,
            self.steps,
            self.applied,
            self.hand,
            self.look,
            solver_runs,
            self.show,
        )

    def restore(self, moment: Moment) -> None:
        if moment.setup is not self.build.setup and moment.setup != self.build.setup:
            self.build, self._advice = Build(moment.setup), None
            self.watchlist = Watchlist(self.build, self.is_blank)
        self.take, self.steps, self.applied = moment.take, moment.steps, moment.applied
        self.hand, self.look, self.show = moment.hand, moment.look, moment.show
        self.solver_runs = [
            SolverRun(self.build, each) for each in moment.solver_runs if self._only in (None, each.name)
        ]

    def solver_run(self, solver: str | None = None) -> SolverRun:
        if solver is None:
            return self.solver_runs[0]
        solver_runs = {each.name: each for each in self.solver_runs}
        if canonical(solver) not in solver_runs:
            raise SceneError(
                tr("the solver '{solver}' is not running{hint}", solver=solver, hint=suggest(str(solver), solver_runs))
            )
        return solver_runs[canonical(solver)]

    def value(self, quantity: str, solver: str | None = None) -> float:
        solver_run = self.solver_run(solver)
        if solver_run.failure:
            raise RunError(explain_failure(self.build, solver_run.name, solver_run.failure))
        return self.build.reader(str(quantity))(solver_run.newest)

    @property
    def leader(self) -> SolverRun:
        """The solver that is drawn solid: the first that has not diverged."""
        return next((each for each in self.solver_runs if each.is_current), self.solver_runs[0])

    def recent(self, solver_run: SolverRun) -> Floats:
        """The run's history over the span that plots show, a row for each column of the watchlist."""
        return solver_run.history.between(self.time - self.watchlist.span, self.time)

    @property
    def advice(self) -> list[str]:
        """On the scene's solvers, before they run. It is slow to find."""
        if self._advice is None:
            names, refusals = lineup(self.build)
            self._advice = refusals + stability_notices(self.build, names)
        return self._advice

    @property
    def stopped_by(self) -> int | None:
        """The event that has ended the leader's run."""
        return stopped_by(self.build, view_state(self.build.model, self.leader.latest.states[0]))

    @property
    def current(self) -> Build:
        """The scene as the leader's events have left it."""
        return self.build.under(self.leader.latest.states[0])

    def _names(self, build: Build) -> list[str]:
        names = lineup(build)[0]
        return names if self._only is None else [self._only if self._only in names else names[0]]

    def _start(self) -> None:
        self.watchlist, state = Watchlist(self.build, self.is_blank), None
        if self.take.state is not None:
            state = copy_state(self.build.model, self.build.start)
            state.values[: len(self.take.state)] = self.take.state
            state.ledger[:] = 0
        self.solver_runs = [
            SolverRun.start(self.build, name, self.watchlist, state) for name in self._names(self.build)
        ]

    def _restart(self, build: Build, state: tuple[float, ...] | None = None) -> None:
        self.take = Take(build.setup, self.played, self.applied + 1, state)
        self.build, self.steps, self.hand = build, 0, None
        self._start()

    def _edit(self, build: Build, in_place: bool) -> None:
        lineup(build)  # its errors must come before anything changes
        old, watchlist, self._advice = self.build, Watchlist(build, self.is_blank), None
        if build.setup.file is not old.setup.file:
            self._carry(build, watchlist, in_place)
        elif not build.starts_like(old):
            self._restart(build)
        else:
            self._retune(build, watchlist)

    def _retune(self, build: Build, watchlist: Watchlist) -> None:
        """Goes on with other parameters. A solver that cannot run them stands aside until the next start."""
        names = self._names(build)
        staying = [each for each in self.solver_runs if each.name in names]
        for solver_run in staying:
            if watchlist.labels != self.watchlist.labels:
                solver_run.history = solver_run.history.under(self.watchlist, watchlist, build)
            if solver_run.solver and solver_run.failure is None:
                solver_run.solver.edit(build)
        self.watchlist = watchlist
        if staying:
            self.build, self.solver_runs = build, staying
            self._hold(self.hand)
        else:
            self._choose_solvers(build)

    def _carry(self, build: Build, watchlist: Watchlist, in_place: bool) -> None:
        """Goes on in a scene whose text has changed."""
        old, transfer = self.build, Transfer(self.build, build)
        alike = (old.dt, old.model.planar, methods(old)) == (build.dt, build.model.planar, methods(build))
        if not self.steps or not alike or (transfer.moves_any and not in_place):
            self._restart(build)
            return
        names = self._names(build)
        self.solver_runs = [
            each.carried(transfer, self.watchlist, watchlist, goes_on=each.name in names) for each in self.solver_runs
        ]
        self.watchlist, self.hand = watchlist, None
        self._choose_solvers(build)

    def _choose_solvers(self, build: Build) -> None:
        names, solver_runs = self._names(build), {each.name: each for each in self.solver_runs}
        sound = [each for each in self.solver_runs if each.failure is None]
        leaving = [each for each in sound if each.name not in names]
        for name in (name for name in names if name not in solver_runs):
            former = next((each for each in leaving if split(build, each.name)[0] == split(build, name)[0]), None)
            if (source := former or (sound or self.solver_runs)[0]).behind:  # then so is this, until it is replayed
                solver_runs[name] = SolverRun(build, replace(source.moment(), name=name, history=source.history.copy()))
                continue
            state = view_state(build.model, source.latest.states[0].copy())
            state.ledger[TIME] = self.time
            solver_runs[name] = SolverRun.start(
                build, name, self.watchlist, state, former.history.copy() if former else None
            )
        self.build, self.solver_runs, self._advice = build, [solver_runs[name] for name in names], None
        self._hold(self.hand)

    def _actuate(self, values: dict[str, Point], solver: str | None) -> None:
        orders = [(self.build.world.drive(name), (*value, 1.0, 0.0)) for name, value in values.items()]
        for solver_run in self.solver_runs:
            if solver_run.solver and solver in (None, solver_run.name):
                for row, order in orders:
                    solver_run.solver.order(row, order)
                solver_run.refresh(self.time)

    def _hold(self, hand: Grab | None) -> None:
        build, self.hand = self.build, hand
        longest_step = max(build.dt, *(split(build, name)[1] for name in lineup(build)[0]))
        frequency = min(HAND_FREQUENCY / build.world.settings.speed, HAND_STABILITY / longest_step)
        body = self.build.world.movable_body(hand.body) if hand else GROUND
        points: Floats = np.array([hand.grip, hand.target]) if hand else np.zeros((2, 3))
        points[:, build.world.settings.dimensions :] = 0
        for solver_run in self.solver_runs:
            if solver_run.solver:
                solver_run.solver.hold(body, points[0], points[1], frequency)
                solver_run.refresh(self.time)
