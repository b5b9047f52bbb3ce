"""What a hinge and a rail share: one coordinate, which may have limits and a motor."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.laws import Account, Holds, Law, Limits, Slips
from sandbox.formula.leaves import Written, parameter
from sandbox.language import tr
from sandbox.world.connectors import Joint
from sandbox.world.counters import located

STALL_FACTOR = 1e6  # of the scene's own forces: what a motor of no stated strength gives against a limit


class Motorised(Joint):
    coordinate_names: ClassVar[tuple[str, str]]  # the quantities that are its coordinate and the rate of that
    strength_key: ClassVar[str]
    slides = False

    def read_motor(self) -> None:
        block, spec, word = self.block, self.spec, self.coordinate_names[0]
        self.strength = None if block.given(self.strength_key) is None else self.number(self.strength_key)
        self.bounds = list[Node]()
        if spec.limits is not None:
            block.require(
                "limits", len(spec.limits) == 2, tr("takes the lowest and the highest {word}, as in [-1, 1]", word=word)
            )
            self.bounds = [parameter(block.number("limits", limit), Written(block, limit)) for limit in spec.limits]
            block.require(
                "limits",
                self.values(self.bounds[1] - self.bounds[0]) >= 0,
                tr("the lowest {word} comes first", word=word),
            )

    @property
    def lever(self) -> float:
        """Metres for each unit of its coordinate, about."""
        return 1.0

    def motor_laws(self) -> Iterator[Law]:
        yield from self.stops
        yield from [self.motor] if self.motor else []

    @cached_property
    def stops(self) -> list[Limits]:
        coordinate = getattr(self, self.coordinate_names[0])
        return [Limits(coordinate - self.bounds[0]), Limits(self.bounds[1] - coordinate)] if self.bounds else []

    @cached_property
    def motor_speed(self) -> Node:
        return parameter(0.0) if self.spec.speed is None else self.given_motion("speed")

    @cached_property
    def motor(self) -> Holds | Slips | None:
        spec, speed, own = self.spec, self.motor_speed, getattr(self, self.coordinate_names[1])
        if spec.speed is None and self.strength is None:
            return None
        (wanted,), switches = located([speed])
        slip, self.counters = own if spec.speed is None else own - wanted, switches
        if self.strength is None and spec.limits is None:
            return Holds(rate=slip)
        is_brake = not self.changes(speed) and not self.values(speed).any()
        return Slips(slip, self.strength or self._stall_strength(), Account.LOST if is_brake else Account.INPUT)

    def _stall_strength(self) -> Node:
        world, size = self.world, self.world.size
        acceleration = (self.values(self.motor_speed) * self.lever) ** 2 / size + size / world.settings.duration**2
        acceleration += np.linalg.norm(world.settings.gravity)
        return parameter(STALL_FACTOR * world.bodies.mass[world.moving].sum() * acceleration * self.lever)
