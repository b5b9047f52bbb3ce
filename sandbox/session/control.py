"""A controller written in Python: sampled at its own rate, and turned into commands."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.errors import SceneError
from sandbox.session.commands import Actuate, Point, as_point
from sandbox.session.loop import Loop
from sandbox.world.world import World


@dataclass(frozen=True)
class Sensors:
    """The scene at this moment. Index it by any quantity or expression."""

    _loop: Loop
    _solver: str | None

    def __getitem__(self, quantity: str) -> float:
        return self._loop.value(quantity, self._solver)


Law = Callable[[Sensors], Mapping[str, Any]]


@dataclass(frozen=True)
class Control:
    law: Law
    every: float
    solver: str | None

    def steps_to_sample(self, loop: Loop, after: int = 0) -> int:
        """To the first sample that is `after` or more steps away. Each is at the step nearest to its time."""
        period = self.every / loop.build.dt
        return max(math.floor(math.ceil((loop.steps + after - 0.5) / period) * period + 0.5) - loop.steps, after)

    def sample(self, loop: Loop) -> Actuate:
        outputs = self.law(Sensors(loop, self.solver))
        if not isinstance(outputs, Mapping):
            raise SceneError(f"a controller returns the forces to set, as in {{'push': 2.5}}, not {outputs!r}")
        world = loop.build.world
        return Actuate({name: _vector(world, name, value) for name, value in outputs.items()}, self.solver)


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
