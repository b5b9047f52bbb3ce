"""The loop that the window drives, driven from Python."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.api.arguments import array_in_si, in_si, overrides
from sandbox.api.result import Result, replayed
from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import CompilationWatch
from sandbox.physics.rigid import locate, orientation_of
from sandbox.physics.vectors import invert, rotate
from sandbox.progress import compilation_bar, progress_bar
from sandbox.scene.parser import normalise
from sandbox.session.commands import Grab, MoveHand, Release, Restart, SetParameters, as_point
from sandbox.session.control import Control, Law
from sandbox.session.file import Recording, is_session, write_session
from sandbox.session.history import Watchlist
from sandbox.session.session import Session
from sandbox.world.build import Build, seconds

_SHOWING_COMPILATION = CompilationWatch(compilation_bar)


class Simulation:
    def __init__(self, session: Session) -> None:
        self._own, self._loop = session, session.loop
        self._remainder = 0.0  # seconds asked for and not yet played: within half a step of zero

    @property
    def _session(self) -> Session:
        """For whoever would look at it."""
        with _SHOWING_COMPILATION:
            self._own.watch()
        return self._own

    @property
    def time(self) -> float:
        """Seconds played. The quantity `t` is the same until the scene restarts."""
        return self._loop.played

    @property
    def solvers(self) -> list[str]:
        return [each.name for each in self._loop.solver_runs]

    @property
    def notices(self) -> list[str]:
        loop = self._loop
        if loop.is_blank and Watchlist(loop.build).has_fault(loop.build, loop.leader.latest):
            self._own.watch()  # which finds when that began
        return self._own.notices()

    def advance(self, duration: float | str) -> None:
        """Runs on for `duration` seconds, to the nearest step. The remainder is carried to the next call."""
        owed = self._remainder + seconds("duration", in_si("duration", duration), allow_zero=True)
        dt = self._loop.build.dt
        steps = max(0, round(owed / dt))
        with _SHOWING_COMPILATION:
            self._own.run(steps)
        self._remainder = owed - steps * dt

    def rewind(self, time: float | str) -> None:
        """Goes to the nearest step to `time`, before anything done then. Going on drops the later commands."""
        session, time = self._own, seconds("time", in_si("time", time), allow_zero=True)
        if time > session.end + self._loop.build.dt / 2:
            raise SceneError(
                tr("only {end:.6g} s have been played, so there is no {time:g} s to go to", end=session.end, time=time)
            )
        session.seek(time)
        session.replaying, self._remainder = False, 0.0

    def value(self, quantity: str, solver: str | None = None) -> float:
        """Any quantity or expression, now. Raises RunError if that solver has diverged."""
        return self._loop.value(quantity, solver)

    def result(self, solver: str | None = None, every: float | str | None = None) -> Result:
        """What has been played up to now, with a row `every` so often: by default, at each step."""
        session = self._own
        recording = Recording(session.setup, tuple(session.log[: self._loop.applied]), self.time)
        if solver is not None and self._loop.solver_run(solver) is not self._loop.solver_run():
            recording = recording.changed({}, [solver], None)
        return replayed(Build(recording.setup), recording, in_si("every", every))

    def control(self, law: Law, every: float | str) -> None:
        """From now on calls `law(sensors)` every so many seconds, and holds the forces that it returns by name.

        Each solver after the first runs a copy of the law, made at its first sample.
        """
        dt, every = self._loop.build.dt, seconds("every", in_si("every", every))
        if every < dt * (1 - 1e-9):
            raise SceneError(
                tr(
                    "a controller cannot sample faster than the step of {dt:.4g} s; start with dt={every:g}",
                    dt=dt,
                    every=every,
                )
            )
        self._own.control = Control(law, every)

    def grab(self, body: str, at: Sequence[float] | None = None) -> None:
        """Takes hold of a body at its centre, or at a point in world coordinates."""
        loop, name = self._loop, normalise(str(body))
        row, model, state = loop.build.world.movable_body(name), loop.build.model, loop.leader.shown()
        arm = np.zeros(3)
        if at is not None and model.bodies.rotor[row] >= 0:
            arm = self._point(at) - state.position[row]
        grip = as_point(rotate(invert(orientation_of(model, state, row)), as_point(arm)))
        self._own.submit(Grab(name, grip, as_point(locate(model, state, row, grip)[1])))

    def move_hand(self, target: Sequence[float]) -> None:
        self._own.submit(MoveHand(as_point(self._point(target))))

    def release(self) -> None:
        self._own.submit(Release())

    def set(self, /, **parameters: Any) -> None:
        """Changes parameters at once. One that sets a starting position, velocity or `repeat` restarts the scene."""
        self._own.submit(SetParameters(overrides(parameters)))

    def restart(self) -> None:
        self._own.submit(Restart())

    def save(self, path: str | os.PathLike[str]) -> None:
        if not is_session(Path(path)):
            raise SceneError(tr("a session's file name ends in .session, unlike '{path}'", path=path))
        write_session(Path(path), self._own.setup, self._own.log, self._own.end)

    def record(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Exports all that has been played. The options are the fields of `sandbox.record.options.ExportOptions`."""
        from sandbox.record.export import export
        from sandbox.record.options import ExportOptions

        session = self._own
        with _SHOWING_COMPILATION, progress_bar("Recording") as progress:
            export(
                Recording(session.setup, tuple(session.log), session.end),
                ExportOptions(Path(path), **options),
                progress,
            )

    def play(self) -> None:
        """Opens the window on this simulation, and returns when it is closed."""
        from sandbox.app.play import play

        play(lambda: self._session)
        self._own.seek(self._own.position)

    def _point(self, given: Sequence[float]) -> Floats:
        dimensions = self._loop.build.world.settings.dimensions
        point = array_in_si(tr("a point"), given, "m").ravel()
        if len(point) != dimensions or not np.isfinite(point).all():
            raise SceneError(
                tr(
                    "a point needs {dimensions} finite numbers in this scene, not {given!r}",
                    dimensions=dimensions,
                    given=given,
                )
            )
        return np.append(point, [0.0] * (3 - dimensions))
