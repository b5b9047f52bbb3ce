"""Turns solver names, such as `verlet@0.001`, into solvers."""

from sandbox.errors import SceneError, suggest
from sandbox.physics.state import State
from sandbox.physics.steppers.step import BLEW_UP, JOINTS_OPEN, NOT_CONVERGED, STALLED
from sandbox.physics.workspace import NO_FAULT
from sandbox.scene.fields import fold
from sandbox.scene.parser import constant
from sandbox.session.build import Build, seconds
from sandbox.solvers.custom import CustomSolver
from sandbox.solvers.methods import METHODS, Kicks, Method, Tableau, verlet_steps
from sandbox.solvers.solver import Failure, Solver

PYMUNK = "pymunk"
MAX_STEPS = 1e12

_CAUSES = {
    BLEW_UP: "its energy blew up",
    JOINTS_OPEN: "its step is too long for the joints to be closed",
    NOT_CONVERGED: "its implicit equations have no solution nearby at this step",
    STALLED: "no substep is short enough, as when point masses collide or a force is infinite",
}


def methods(build: Build) -> dict[str, Method]:
    known = dict(METHODS)
    for index, given in enumerate(build.world.settings.methods):
        if given.name in (*known, PYMUNK):
            raise build.setup.file.source.error(("method", index, "name"), f"there is already a solver '{given.name}'")
        summary = "This scene's own method."
        known[given.name] = (
            Tableau(summary, None, given.tableau)
            if given.tableau
            else Kicks(summary, None, verlet_steps(*given.weights))
        )
    return known


def lineup(build: Build) -> tuple[list[str], list[str]]:
    """The names of the solvers that can run the scene, and a notice for each one asked for that cannot."""
    file = build.setup.file
    known = [*methods(build), PYMUNK]
    asked = build.setup.solvers or file.document.run.solvers
    names = list(dict.fromkeys(map(canonical, asked or ("auto", PYMUNK))))
    try:
        for name in names:
            method, dt = split(build, name)
            if method not in known:
                raise SceneError(f"there is no solver '{method}'{suggest(method, known)}")
            if build.duration / dt > MAX_STEPS:
                raise SceneError(f"{name} would take more than {MAX_STEPS:g} steps; use a longer dt")
    except SceneError as error:
        if asked and not build.setup.solvers:
            raise file.source.error(("run", "solvers"), error) from None
        raise
    able = [name for name in names if build.model.planar or split(build, name)[0] != PYMUNK]
    notices = [
        f"{name} cannot run this scene: it is a 2D engine, and the scene is 3D." for name in names if name not in able
    ]
    if not able:
        raise SceneError(notices[0])
    return able, notices if asked else []


def canonical(name: str) -> str:
    return "@".join(part.strip() for part in fold(str(name)).split("@"))


def split(build: Build, name: str) -> tuple[str, float]:
    """The method and the step."""
    method, at, step = name.partition("@")
    return method, seconds(f"the step of '{name}'", constant(step)) if at else build.dt


def make_solver(build: Build, name: str, state: State | None = None) -> Solver:
    """From the scene's start, or from another state of it."""
    (method, dt), state = split(build, name), build.start if state is None else state
    if method == PYMUNK:
        from sandbox.solvers.pymunk_solver import PymunkSolver  # loads pymunk only for those who use it

        return PymunkSolver(name, dt, build.model, build.start, build.world.settings.pymunk, state)
    return CustomSolver(name, dt, build.model, state, methods(build)[method])


def explain_failure(build: Build, name: str, failure: Failure) -> str:
    world, cause = build.world, _CAUSES[failure.outcome]
    for table, row, key in ((world.drives, failure.drive, "value"), (world.links, failure.link, "tension")):
        if NO_FAULT < row < len(table):
            cause = f"the {key} of '{world.names[table.entity[row]]}' is not a finite number"
    return f"{name} diverged at t = {failure.time:.6g} s: {cause}."
