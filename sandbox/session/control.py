"""A controller written in Python: sampled at its own rate, and turned into commands."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import cloudpickle
import numpy as np

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.session.commands import Actuate, Point, as_point
from sandbox.session.loop import Loop
from sandbox.session.solver_run import SolverRun
from sandbox.world.world import World


class Sensors:
    """The scene at this moment. Index it by any quantity or expression."""

    def __init__(self, loop: Loop, solver_run: SolverRun) -> None:
        self._loop, self._solver_run = loop, solver_run

    def __getitem__(self, quantity: str) -> float:
        return self._loop.build.reader(str(quantity))(self._solver_run.newest)


Law = Callable[[Sensors], Mapping[str, Any]]


@dataclass(frozen=True)
class Control:
    """Closes the loop round every solver. One runs the law itself and the rest run copies, each with its own memory."""

    law: Law
    every: float
    _laws: dict[str, Law] = field(default_factory=dict)  # by solver

    def steps_to_sample(self, loop: Loop, after: int = 0) -> int:
        """To the first sample that is `after` or more steps away. Each is at the step nearest to its time."""
        period = self.every / loop.build.dt
        return max(math.floor(math.ceil((loop.steps + after - 0.5) / period) * period + 0.5) - loop.steps, after)

    def sample(self, loop: Loop) -> list[Actuate]:
        solver_runs, laws = [each for each in loop.solver_runs if each.is_current], self._laws
        commands: list[Actuate] = []
        for solver_run in solver_runs:
            if solver_run.name not in laws:
                taken = any(laws.get(other.name) is self.law for other in solver_runs)
                laws[solver_run.name] = _copy(self.law, solver_run.name) if taken else self.law
        for solver_run in solver_runs:
            # The first solver's forces go to all, for the sake of any that cannot be read just now.
            forces = _forces(loop.build.world, laws[solver_run.name](Sensors(loop, solver_run)))
            commands.append(Actuate(forces, solver_run.name if commands else None))
        return commands


def _copy(law: Law, solver: str) -> Law:
    """With the variables that it closes over and the globals that it uses, which `copy.deepcopy` would share."""
    module = inspect.getmodule(law) if inspect.isfunction(law) else None
    try:
        if module:
            cloudpickle.register_pickle_by_value(module)
        return cloudpickle.loads(cloudpickle.dumps(law))
    except Exception as error:  # an object may refuse in any way
        raise SceneError(
            tr(
                "'{solver}' needs its own copy of the controller, which uses something that cannot be copied "
                "({error}); leave that out, or start with one solver, as in scene.start('auto')",
                solver=solver,
                error=error,
            )
        ) from None
    finally:
        if module:
            cloudpickle.unregister_pickle_by_value(module)


def _forces(world: World, outputs: Any) -> dict[str, Point]:
    if type(outputs) is not dict and not isinstance(outputs, Mapping):
        raise SceneError(
            tr("a controller returns the forces to set, as in {{'push': 2.5}}, not {outputs!r}", outputs=outputs)
        )
    return {name: _vector(world, name, value) for name, value in outputs.items()}


def _vector(world: World, name: str, value: Any) -> Point:
    drive = world.drive(name)
    (x, y, z), dimensions = world.drives.direction[drive].tolist(), world.settings.dimensions
    try:
        numbers = [float(value)] if isinstance(value, float) else np.array(value, dtype=float).ravel().tolist()
    except (TypeError, ValueError):
        numbers = []
    if all(map(math.isfinite, numbers)):
        if len(numbers) == 1 and (x or y or z):
            return numbers[0] * x, numbers[0] * y, numbers[0] * z
        if len(numbers) == dimensions and (dimensions == 3 or not world.drives.is_torque[drive]):
            return as_point([*numbers, 0.0][:3])
    wanted = tr("a finite number") if x or y or z else tr("{dimensions} finite numbers", dimensions=dimensions)
    raise SceneError(
        tr("the controller must give '{name}' {wanted}, not {value!r}", name=name, wanted=wanted, value=value)
    )
