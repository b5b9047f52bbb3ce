"""Turns solver names, such as `verlet@0.001`, into solvers."""

from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.physics.state import State
from sandbox.scene.fields import fold
from sandbox.scene.parser import constant
from sandbox.solvers.custom import CustomSolver, FixedStepSolver
from sandbox.solvers.event_driven import EventDrivenSolver
from sandbox.solvers.methods import METHODS, Controlled, Kicks, Method, Tableau, verlet_steps
from sandbox.solvers.pymunk_limits import pymunk_obstacle
from sandbox.solvers.solver import Solver
from sandbox.world.build import Build, seconds

PYMUNK = "pymunk"
MAX_STEPS = 1e12


def methods(build: Build) -> dict[str, Method]:
    known = dict(METHODS)
    for index, given in enumerate(build.world.settings.methods):
        if given.name in (*known, PYMUNK):
            raise build.setup.file.source.error(
                ("method", index, "name"), tr("there is already a solver '{name}'", name=given.name)
            )
        summary = tr("This scene's own method.")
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
                raise SceneError(tr("there is no solver '{method}'{hint}", method=method, hint=suggest(method, known)))
            if build.duration / dt > MAX_STEPS:
                raise SceneError(
                    tr(
                        "{name} would take more than {max_steps:g} steps; use a longer dt",
                        name=name,
                        max_steps=MAX_STEPS,
                    )
                )
    except SceneError as error:
        if asked and not build.setup.solvers:
            raise file.source.error(("run", "solvers"), error) from None
        raise
    obstacle = pymunk_obstacle(build) if any(split(build, name)[0] == PYMUNK for name in names) else None
    able = [name for name in names if not obstacle or split(build, name)[0] != PYMUNK]
    notices = [
        tr("{name} cannot run this scene: {obstacle}.", name=name, obstacle=obstacle)
        for name in names
        if name not in able
    ]
    if not able:
        raise SceneError(notices[0])
    return able, notices if asked or build.model.planar else []


def canonical(name: str) -> str:
    return "@".join(part.strip() for part in fold(str(name)).split("@"))


def split(build: Build, name: str) -> tuple[str, float]:
    """The method and the step."""
    method, at, step = name.partition("@")
    return method, seconds(tr("the step of '{name}'", name=name), constant(step, "s")) if at else build.dt


def make_solver(build: Build, name: str, state: State | None = None) -> Solver:
    """From the scene's start, or from another state of it."""
    (method, dt), state = split(build, name), build.start if state is None else state
    if method == PYMUNK:
        from sandbox.solvers.pymunk_solver import PymunkSolver  # loads pymunk only for those who use it

        return PymunkSolver(name, dt, build, state)
    chosen = methods(build)[method]
    kind: type[CustomSolver] = (
        EventDrivenSolver if isinstance(chosen, Controlled) or build.cuts_fixed_steps else FixedStepSolver
    )
    return kind(name, dt, build, state, chosen)
