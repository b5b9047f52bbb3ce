"""A controller written in Python: sampled at its own rate, and turned into commands."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import cloudpickle
import numpy as np

from sandbox.errors import SceneError
from sandbox.session.commands import Actuate, Point, as_point
from sandbox.session.loop import Loop
from sandbox.world.world import World


@dataclass(frozen=True)
class Sensors:
    """The scene at this moment. Index it by any quantity or expression."""

    _loop: Loop
    _solver: str

    def __getitem__(self, quantity: str) -> float:
        return self._loop.value(quantity, self._solver)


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
        names = [lane.name for lane in loop.lanes if lane.is_current]
        for name in names:
            if name not in self._laws:
                taken = any(self._laws.get(other) is self.law for other in names)
                self._laws[name] = _copy(self.law, name) if taken else self.law
        # The first solver's forces go to all, for the sake of any that cannot be read just now.
        return [
            Actuate(_forces(loop.build.world, self._laws[name](Sensors(loop, name))), name if index else None)
            for index, name in enumerate(names)
        ]


def _copy(law: Law, solver: str) -> Law:
    """With the variables that it closes over and the globals that it uses, which `copy.deepcopy` would share."""
    module = inspect.getmodule(law) if inspect.isfunction(law) else None
    try:
        if module:
            cloudpickle.register_pickle_by_value(module)
        return cloudpickle.loads(cloudpickle.dumps(law))
    except Exception as error:  # an object may refuse in any way
        raise SceneError(
            f"'{solver}' needs its own copy of the controller, which uses something that cannot be copied ({error}); "
            "leave that out, or start with one solver, as in scene.start('auto')"
        ) from None
    finally:
        if module:
            cloudpickle.unregister_pickle_by_value(module)


def _forces(world: World, outputs: Any) -> dict[str, Point]:
    if not isinstance(outputs, Mapping):
        raise SceneError(f"a controller returns the forces to set, as in {{'push': 2.5}}, not {outputs!r}")
    return {name: _vector(world, name, value) for name, value in outputs.items()}


def _vector(world: World, name: str, value: Any) -> Point:
    drive = world.drive(name)
    direction, dimensions = world.drives.direction[drive], world.settings.dimensions
    try:
        numbers = np.array(value, dtype=float).ravel()
    except (TypeError, ValueError):
        numbers = np.zeros(0)
    if np.isfinite(numbers).all():
        if len(numbers) == 1 and direction.any():
            return as_point(numbers * direction)
        if len(numbers) == dimensions and (dimensions == 3 or not world.drives.is_torque[drive]):
            return as_point(np.append(numbers, [0.0] * (3 - dimensions)))
    wanted = "a finite number" if direction.any() else f"{dimensions} finite numbers"
    raise SceneError(f"the controller must give '{name}' {wanted}, not {value!r}")
