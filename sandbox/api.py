"""The Python interface."""

import os
import warnings
from collections.abc import Iterable, Sequence

import numpy as np

from sandbox.errors import RunError, SceneError
from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import watch_compilation
from sandbox.physics.frames import Frames
from sandbox.physics.rigid import locate, turn_of
from sandbox.physics.vectors import invert, rotate
from sandbox.progress import compilation_bar, progress_bar
from sandbox.scene.load import read_scene
from sandbox.scene.parser import normalise
from sandbox.session.build import Build, Setup, seconds
from sandbox.session.commands import Grab, MoveHand, Point, Release, Restart, SetParameters
from sandbox.session.lineup import explain_failure, lineup, make_solver
from sandbox.session.loop import Loop
from sandbox.session.sampling import row_times, sample
from sandbox.session.stability import stability_notices
from sandbox.world.quantities import default_columns

MAX_RESULT_BYTES = 8_000_000_000


def load(scene: str | os.PathLike[str], /, **parameters: float | str) -> "Scene":
    """Opens a scene file, or a shipped scene by name. Keywords set its parameters."""
    with watch_compilation(compilation_bar):
        return Scene(Build(Setup(read_scene(scene), parameters)))


def _warn(notices: Iterable[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)


class Scene:
    def __init__(self, build: Build) -> None:
        self._build = build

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
        with watch_compilation(compilation_bar), progress_bar("Running") as progress:
            build = self._build.run_with(() if solver is None else (solver,), dt, duration)
            name = lineup(build)[0][0]
            times = row_times(build, every)
            if len(times) * build.start.values.nbytes > MAX_RESULT_BYTES:
                raise SceneError(
                    f"that result would need more than {MAX_RESULT_BYTES // 10**9} GB; use a longer 'every'"
                )
            _warn([*build.notices, *stability_notices(build, [name])])
            engine = make_solver(build, name)
            batches = list(sample(engine, times, progress))
        if engine.failure:
            raise RunError(explain_failure(build, engine))
        return Result(build, times, batches)

    def start(self, solvers: str | Sequence[str] = (), dt: float | None = None) -> "Simulation":
        """The loop that the window drives, at time 0."""
        with watch_compilation(compilation_bar):
            loop = Loop(self._build.run_with([solvers] if isinstance(solvers, str) else solvers, dt, None))
            _warn(loop.notices())
        return Simulation(loop)


class Result:
    """A finished run. Index it by any quantity or expression: `result["bob1.x"]`."""

    def __init__(self, build: Build, times: Floats, batches: list[Frames]) -> None:
        self._build, self._times, self._batches = build, times, batches

    def __getitem__(self, quantity: str) -> Floats:
        if quantity == "t":
            return self._times.copy()
        program = self._build.program([str(quantity)])
        with watch_compilation(compilation_bar):
            return np.concatenate([self._build.observe(program, frames)[:, 0] for frames in self._batches])

    def keys(self) -> list[str]:
        """The columns that `sandbox run` writes, so that `dict(result)` is a table."""
        return ["t", *default_columns(self._build.world)]


class Simulation:
    def __init__(self, loop: Loop) -> None:
        self._loop = loop

    @property
    def time(self) -> float:
        return self._loop.time

    @property
    def solvers(self) -> list[str]:
        return [lane.name for lane in self._loop.lanes]

    @property
    def notices(self) -> list[str]:
        return self._loop.notices()

    def advance(self, duration: float) -> None:
        """Runs on for `duration` seconds, rounded to the nearest step."""
        with watch_compilation(compilation_bar):
            self._loop.run(round(seconds("duration", duration, allow_zero=True) / self._loop.build.dt))

    def value(self, quantity: str, solver: str | None = None) -> float:
        """Any quantity or expression, now. Raises RunError if that solver has diverged."""
        build, lane = self._loop.build, self._loop.lane(solver)
        if lane.solver.failure:
            raise RunError(explain_failure(build, lane.solver))
        return float(build.observe(build.program([str(quantity)]), lane.latest)[0, 0])

    def grab(self, body: str, at: Sequence[float] | None = None) -> None:
        """Takes hold of a body at its centre, or at a point in world coordinates."""
        loop, name = self._loop, normalise(str(body))
        row, model, state = loop.movable_body(name), loop.build.model, loop.leader.shown()
        arm = np.zeros(3)
        if at is not None and model.bodies.rotor[row] >= 0:
            arm = self._point(at) - state.position[row]
        grip = _as_point(rotate(invert(turn_of(model, state, row)), _as_point(arm)))
        loop.submit(Grab(name, grip, _as_point(locate(model, state, row, grip)[1])))

    def move_hand(self, target: Sequence[float]) -> None:
        self._loop.submit(MoveHand(_as_point(self._point(target))))

    def release(self) -> None:
        self._loop.submit(Release())

    def set(self, /, **parameters: float | str) -> None:
        """Changes parameters at once. One that sets a starting position, velocity or `repeat` restarts the scene."""
        self._loop.submit(SetParameters(parameters))

    def restart(self) -> None:
        self._loop.submit(Restart())

    def play(self) -> None:
        """Opens the window on this simulation, and returns when it is closed."""
        from sandbox.app.window import play

        play(lambda: self._loop)

    def _point(self, given: Sequence[float]) -> Floats:
        dimensions = self._loop.build.world.settings.dimensions
        try:
            point = np.array(given, dtype=float).reshape(dimensions)
        except (TypeError, ValueError):
            point = np.full(dimensions, np.nan)
        if not np.isfinite(point).all():
            raise SceneError(f"a point needs {dimensions} finite numbers in this scene, not {given!r}")
        return np.append(point, [0.0] * (3 - dimensions))


def _as_point(values: Iterable[float]) -> Point:
    x, y, z = map(float, values)
    return x, y, z
