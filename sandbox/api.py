"""The Python interface."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sandbox.analysis.sweep import Sweep, sweep
from sandbox.analysis.symbolic.limits import check_size
from sandbox.errors import RunError, SceneError
from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import watch_compilation
from sandbox.physics.frames import Frames
from sandbox.physics.rigid import locate, turn_of
from sandbox.physics.vectors import invert, rotate
from sandbox.progress import compilation_bar, progress_bar
from sandbox.scene.parser import normalise
from sandbox.session.build import Build, seconds
from sandbox.session.columns import Columns
from sandbox.session.commands import Grab, MoveHand, Release, Restart, SetParameters, as_point
from sandbox.session.control import Control, Law
from sandbox.session.edits import latest_build
from sandbox.session.file import Recording, is_session, open_source, write_session
from sandbox.session.lineup import lineup
from sandbox.session.replay import Replay
from sandbox.session.session import Session
from sandbox.world.quantities import default_columns

if TYPE_CHECKING:  # these are slow to import
    from sandbox.analysis.linear.study import Findings, Study
    from sandbox.analysis.linear.system import System
    from sandbox.analysis.symbolic.sheet import Sheet
    from sandbox.record.inline import InlineVideo

MAX_RESULT_BYTES = 8_000_000_000


def load(scene: str | os.PathLike[str], /, **parameters: float | str) -> "Scene":
    """Opens a scene file, a shipped scene by name, or a .session file. Keywords set its parameters."""
    recording = open_source(os.fspath(scene)).changed(parameters, (), None)
    with watch_compilation(compilation_bar):
        return Scene(Build(recording.setup), recording)


def _warn(notices: Iterable[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)


class Scene:
    """Loaded from a session, it replays that session's commands."""

    def __init__(self, build: Build, recording: Recording | None = None) -> None:
        self._build, self._recording = build, recording or Recording(build.setup)

    @property
    def title(self) -> str:
        return self._build.setup.file.title

    @property
    def parameters(self) -> dict[str, float]:
        return dict(self._build.world.parameters)

    def run(
        self,
        solver: str | None = None,
        duration: float | None = None,
        dt: float | None = None,
        every: float | None = None,
    ) -> "Result":
        """Runs one solver, by default the scene's first. Raises RunError if it diverges."""
        recording = self._recording.changed({}, () if solver is None else (solver,), dt).lasting(duration)
        with watch_compilation(compilation_bar), progress_bar("Running") as progress:
            replay = Replay(build := self._build.with_choices(recording.setup), recording, every)
            if len(replay.times) * self._build.start.values.nbytes > MAX_RESULT_BYTES:
                raise SceneError(
                    f"that result would need more than {MAX_RESULT_BYTES // 10**9} GB; use a longer 'every'"
                )
            _warn(replay.advice())
            known, batches = latest_build(build, recording.log), []
            probes = Columns(known, list(known.world.probes))
            for batch in replay.batches(progress):
                if known.world.probes:
                    probes.read_soundly(*batch)
                batches.append(batch)
        _warn(replay.conclude())
        return Result(
            replay.times, known, batches, recording if solver else recording.changed({}, lineup(build)[0][:1], None)
        )

    def equations(self) -> "Sheet":
        """The Lagrangian, the equations of motion and the force balances, in SymPy. Print it, or ask for `.latex()`."""
        check_size(self._build)
        from sandbox.analysis.symbolic.derivation import derive

        with watch_compilation(compilation_bar):
            return derive(self._build).sheet

    def modes(self) -> "Findings":
        """The linear model at its equilibrium: `.coordinates`, `.matrices` (M, C, K), `.poles` and `.modes`."""
        with watch_compilation(compilation_bar):
            return self._study().findings(guess=False)

    def linearize(self, input: str | None = None, output: str | None = None) -> "System":
        """From a force, a torque or a PID's target to any expression: `.A .B .C .D`, `.to_control()`, `.to_scipy()`."""
        with watch_compilation(compilation_bar):
            return self._study().system(input, output)

    def _study(self) -> "Study":
        from sandbox.analysis.linear.study import Study

        return Study(self._build)

    def sweep(
        self,
        vary: Mapping[str, Any],
        measure: str | Sequence[str],
        solver: str | None = None,
        duration: float | None = None,
        dt: float | None = None,
        start: float = 0.0,
        executor: Executor | None = None,
    ) -> Sweep:
        """One run for each value of one or two parameters, measured from the time `start`. By default on all cores."""
        setup = (
            Recording(self._build.setup).changed({}, () if solver is None else (solver,), dt).lasting(duration).setup
        )
        with watch_compilation(compilation_bar), progress_bar("Sweeping") as progress:
            measures = [measure] if isinstance(measure, str) else measure
            return sweep(self._build.with_choices(setup), vary, measures, start, executor, progress)

    def start(self, solvers: str | Sequence[str] = (), dt: float | None = None) -> "Simulation":
        """The loop that the window drives, at time 0."""
        recording = self._recording.changed({}, [solvers] if isinstance(solvers, str) else solvers, dt)
        with watch_compilation(compilation_bar):
            session = Session(self._build.with_choices(recording.setup), recording)
            session.run(0)
            _warn(session.notices())
        return Simulation(session)


class Result:
    """A finished run. Index it by any quantity or expression: `result["bob1.x"]`."""

    def __init__(self, times: Floats, build: Build, batches: list[tuple[Build, Frames]], recording: Recording) -> None:
        self._times, self._build, self._batches, self._recording = times, build, batches, recording

    def __getitem__(self, quantity: str) -> Floats:
        if quantity == "t":
            return self._times.copy()
        columns = Columns(self._build, [str(quantity)])
        with watch_compilation(compilation_bar):
            return np.concatenate([columns.read_soundly(*batch)[:, 0] for batch in self._batches])

    def keys(self) -> list[str]:
        """The columns that `sandbox run` writes, so that `dict(result)` is a table."""
        return ["t", *default_columns(self._build.world)]

    def video(self, **options: Any) -> "InlineVideo":
        """For a notebook to show. The options are those of `Simulation.record`."""
        from sandbox.record.inline import inline_video

        with watch_compilation(compilation_bar), progress_bar("Recording") as progress:
            return inline_video(self._recording, self._times[-1], self._build.world.settings.speed, options, progress)

    def _repr_html_(self) -> str | None:
        with suppress(RunError):  # without OpenGL, a notebook shows the plain text
            return self.video()._repr_html_()
        return None


class Simulation:
    def __init__(self, session: Session) -> None:
        self._session, self._loop = session, session.loop
        self._remainder = 0.0  # seconds asked for and not yet played: within half a step of zero

    @property
    def time(self) -> float:
        """Seconds played. The quantity `t` is the same until the scene restarts."""
        return self._loop.played

    @property
    def solvers(self) -> list[str]:
        return [lane.name for lane in self._loop.lanes]

    @property
    def notices(self) -> list[str]:
        return self._session.notices()

    def advance(self, duration: float) -> None:
        """Runs on for `duration` seconds, to the nearest step. The remainder is carried to the next call."""
        owed, dt = self._remainder + seconds("duration", duration, allow_zero=True), self._loop.build.dt
        steps = max(0, round(owed / dt))
        with watch_compilation(compilation_bar):
            self._session.run(steps)
        self._remainder = owed - steps * dt

    def rewind(self, time: float) -> None:
        """Goes to the nearest step to `time`, before anything done then. Going on drops the later commands."""
        session = self._session
        if seconds("time", time, allow_zero=True) > session.end + self._loop.build.dt / 2:
            raise SceneError(f"only {session.end:.6g} s have been played, so there is no {time:g} s to go to")
        session.seek(time)
        session.replaying, self._remainder = False, 0.0

    def value(self, quantity: str, solver: str | None = None) -> float:
        """Any quantity or expression, now. Raises RunError if that solver has diverged."""
        return self._loop.value(quantity, solver)

    def control(self, law: Law, every: float) -> None:
        """From now on calls `law(sensors)` every so many seconds, and holds the forces that it returns by name.

        Each solver after the first runs a copy of the law, made at its first sample.
        """
        dt = self._loop.build.dt
        if seconds("every", every) < dt * (1 - 1e-9):
            raise SceneError(f"a controller cannot sample faster than the step of {dt:.4g} s; start with dt={every:g}")
        self._session.control = Control(law, every)

    def grab(self, body: str, at: Sequence[float] | None = None) -> None:
        """Takes hold of a body at its centre, or at a point in world coordinates."""
        loop, name = self._loop, normalise(str(body))
        row, model, state = loop.build.world.movable_body(name), loop.build.model, loop.leader.shown()
        arm = np.zeros(3)
        if at is not None and model.bodies.rotor[row] >= 0:
            arm = self._point(at) - state.position[row]
        grip = as_point(rotate(invert(turn_of(model, state, row)), as_point(arm)))
        self._session.submit(Grab(name, grip, as_point(locate(model, state, row, grip)[1])))

    def move_hand(self, target: Sequence[float]) -> None:
        self._session.submit(MoveHand(as_point(self._point(target))))

    def release(self) -> None:
        self._session.submit(Release())

    def set(self, /, **parameters: float | str) -> None:
        """Changes parameters at once. One that sets a starting position, velocity or `repeat` restarts the scene."""
        self._session.submit(SetParameters(parameters))

    def restart(self) -> None:
        self._session.submit(Restart())

    def save(self, path: str | os.PathLike[str]) -> None:
        if not is_session(Path(path)):
            raise SceneError(f"a session's file name ends in .session, unlike '{path}'")
        write_session(Path(path), self._session.setup, self._session.log, self._session.end)

    def record(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Exports all that has been played. The options are the fields of `sandbox.record.shot.Shot`."""
        from sandbox.record.export import export
        from sandbox.record.shot import Shot

        session = self._session
        with watch_compilation(compilation_bar), progress_bar("Recording") as progress:
            export(Recording(session.setup, tuple(session.log), session.end), Shot(Path(path), **options), progress)

    def play(self) -> None:
        """Opens the window on this simulation, and returns when it is closed."""
        from sandbox.app.window import play

        play(lambda: self._session)
        self._session.seek(self._session.position)

    def _point(self, given: Sequence[float]) -> Floats:
        dimensions = self._loop.build.world.settings.dimensions
        try:
            point = np.array(given, dtype=float).reshape(dimensions)
        except (TypeError, ValueError):
            point = np.full(dimensions, np.nan)
        if not np.isfinite(point).all():
            raise SceneError(f"a point needs {dimensions} finite numbers in this scene, not {given!r}")
        return np.append(point, [0.0] * (3 - dimensions))
