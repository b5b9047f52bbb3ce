"""A scene that is ready to run, analyse or play."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sandbox.analysis.sweep import Sweep, sweep
from sandbox.analysis.symbolic.limits import check_size
from sandbox.api.arguments import array_in_si, in_si, overrides
from sandbox.api.result import Result, replayed, warn
from sandbox.api.simulation import Simulation
from sandbox.edit.saving import scene_from_tables, text_with_values
from sandbox.errors import SceneError
from sandbox.files import check_suffix, write_text
from sandbox.language import tr
from sandbox.physics.compiler import CompilationWatch
from sandbox.progress import compilation_bar, progress_bar
from sandbox.scene.parameters import resolve
from sandbox.session.file import Recording, open_source
from sandbox.session.sampling import checked_times
from sandbox.session.session import Session
from sandbox.session.watching import watching
from sandbox.world.build import Build, Setup

if TYPE_CHECKING:  # these are slow to import
    from sandbox.analysis.fit.fitting import Fit
    from sandbox.analysis.linear.study import Findings, Study
    from sandbox.analysis.linear.system import System
    from sandbox.analysis.symbolic.sheet import Sheet


def load(scene: str | os.PathLike[str] | Mapping[str, Any], /, **parameters: Any) -> "Scene":
    """Opens a scene file, a shipped scene by name, a .session file, or a dict that is shaped like a scene file.

    Keywords set its parameters.
    """
    if isinstance(scene, Mapping):
        recording = Recording(Setup(scene_from_tables(scene)))
    else:
        recording = open_source(os.fspath(scene))
    recording = recording.changed(overrides(parameters), (), None)
    with CompilationWatch(compilation_bar):
        return Scene(Build(recording.setup), recording)


class Scene:
    """Loaded from a session, it replays that session's commands."""

    def __init__(self, build: Build, recording: Recording | None = None) -> None:
        self._build, self._recording = build, recording or Recording(build.setup)

    @property
    def title(self) -> str:
        return self._build.setup.file.title

    @property
    def parameters(self) -> dict[str, float]:
        """Each in its own unit, as keywords and sliders have it."""
        values = resolve(self._build.setup.file, self._build.setup.parameters)
        return {name: values.shown(name) for name in values}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the scene's file, with its parameters at their present values."""
        check_suffix(Path(path), (".toml",))
        write_text(Path(path), text_with_values(self._build.setup.file, self._build.setup.parameters))

    def run(
        self,
        solver: str | None = None,
        duration: float | str | None = None,
        dt: float | str | None = None,
        every: float | str | None = None,
        times: Any = None,
        until: str | None = None,
        at: str | None = None,
    ) -> Result:
        """Runs one solver, by default the scene's first, for a row `every` so often or at each of the `times`.

        It ends where the comparison `until` turns true. With `at`, an event or a comparison, there is a row at each
        firing. Raises RunError if it diverges.
        """
        if times is not None:
            if every is not None:
                raise SceneError(tr("give either 'times' or 'every', not both"))
            times = checked_times(array_in_si("times", times), in_si("duration", duration))
            duration = float(times[-1]) if duration is None else duration
        recording = _chosen(self._recording, solver, dt, duration)
        with CompilationWatch(compilation_bar):
            build, recording, at = watching(self._build.with_choices(recording.setup), recording, until, at)
        return replayed(build, recording, in_si("every", every), times, at)

    def equations(self) -> "Sheet":
        """The Lagrangian, the equations of motion and the force balances, in SymPy. Print it, or ask for `.latex()`."""
        check_size(self._build)
        from sandbox.analysis.symbolic.derivation import derive

        with CompilationWatch(compilation_bar):
            sheet = derive(self._build).sheet
        warn(sheet.notices)
        return sheet

    def modes(self) -> "Findings":
        """The linear model at its equilibrium: `.coordinates`, `.matrices` (M, C, K), `.poles` and `.modes`."""
        with CompilationWatch(compilation_bar):
            found = self._study().findings(guess=False)
        warn(found.notices)
        return found

    def linearize(
        self, input: str | Sequence[str] | None = None, output: str | Sequence[str] | None = None
    ) -> "System":
        """From forces, torques, given motions or PID targets to any expressions: `.A .B .C .D`, `.to_control()`."""
        with CompilationWatch(compilation_bar):
            system = (study := self._study()).system(input, output)
        warn(study.notices)
        return system

    def _study(self) -> "Study":
        from sandbox.analysis.linear.study import Study

        return Study(self._build)

    def sweep(
        self,
        vary: Mapping[str, Any],
        measure: str | Sequence[str],
        solver: str | None = None,
        duration: float | str | None = None,
        dt: float | str | None = None,
        start: float | str = 0.0,
        executor: Executor | None = None,
        at: str | None = None,
    ) -> Sweep:
        """One run for each value of one or two parameters, measured from the time `start`. By default on all cores.

        With `at`, an event or a comparison, the measures are taken at each firing, along one more axis.
        """
        setup = _chosen(Recording(self._build.setup), solver, dt, duration).setup
        with CompilationWatch(compilation_bar), progress_bar("Sweeping") as progress:
            measures = [measure] if isinstance(measure, str) else measure
            return sweep(self._build.with_choices(setup), vary, measures, in_si("start", start), executor, progress, at)

    def fit(
        self,
        data: Any,
        vary: str | Sequence[str],
        match: str | Sequence[str] | Mapping[str, str],
        time: str | None = None,
        start: float | str = 0.0,
        solver: str | None = None,
        dt: float | str | None = None,
    ) -> "Fit":
        """Finds the parameters `vary`, from their present values, so that quantities match columns: {"x": "bob.x"}.

        `data` is a file's path or a mapping of arrays. The scene starts at its time `start`.
        """
        from sandbox.analysis.fit.data import data_from, read_data
        from sandbox.analysis.fit.fitting import fit, read_matches
        from sandbox.analysis.fit.problem import Problem

        table = read_data(data) if isinstance(data, str | os.PathLike) else data_from(data)
        build = self._build.with_choices(_chosen(Recording(self._build.setup), solver, dt).setup)
        names = [vary] if isinstance(vary, str) else list(vary)
        with CompilationWatch(compilation_bar), progress_bar("Fitting") as progress:
            problem = Problem(build, table, names, read_matches(match), time, in_si("start", start))
            found = fit(problem, lambda: progress(None))
        warn(found.notices)
        return found

    def start(self, solvers: str | Sequence[str] = (), dt: float | str | None = None) -> Simulation:
        """The loop that the window drives, at time 0."""
        recording = _chosen(self._recording, solvers, dt)
        with CompilationWatch(compilation_bar):
            session = Session(self._build.with_choices(recording.setup), recording, watched=False)
            session.run(0)
            warn(session.notices())
        return Simulation(session)


def _chosen(recording: Recording, solvers: str | Sequence[str] | None, dt: Any, duration: Any = None) -> Recording:
    names = [solvers] if isinstance(solvers, str) else solvers or ()
    return recording.changed({}, names, in_si("dt", dt)).lasting(in_si("duration", duration))
