"""A loop that can be put back as it was when the window stops it half way through a step or an edit."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from sandbox.errors import SceneError
from sandbox.interrupt import is_supervised
from sandbox.session.commands import Command, Physical
from sandbox.session.history import Watchlist
from sandbox.session.loop import Loop
from sandbox.session.moments import Moment
from sandbox.session.solver_run import SolverRun
from sandbox.world.build import Build

Argument = TypeVar("Argument")


class StoppableLoop(Loop):
    _before: tuple[Moment, Build, Watchlist] | None = None  # what the change under way began from

    def run(self, steps: int) -> None:
        if self.is_blank:  # the window has not got it
            super().run(steps)
        else:
            self._change(super().run, steps)

    def apply(self, command: Command) -> None:
        if not self.is_blank and isinstance(command, Physical):
            self._change(super().apply, command)
            return
        super().apply(command)
        if self._before and self._before[0].steps == self.steps:  # the window paused or looked round during a step
            moment, build, watchlist = self._before
            self._before = replace(moment, applied=self.applied, look=self.look, show=self.show), build, watchlist

    def restore(self, moment: Moment) -> None:
        self._change(super().restore, moment)

    def roll_back(self) -> None:
        """Undoes a change that never finished. The solvers are new ones: a stopped thread may still hold the old."""
        if self._before:
            moment, self.build, self.watchlist = self._before
            super().restore(moment)
            self._before = self._advice = None

    def _change(self, change: Callable[[Argument], None], argument: Argument) -> None:
        if is_supervised():
            self._before = self.moment(SolverRun.snapshot), self.build, self.watchlist
        try:
            change(argument)
        except SceneError:  # refused before anything changed
            self._before = None
            raise
        self._before = None
