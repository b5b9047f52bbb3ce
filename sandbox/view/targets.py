"""Where a controller's target is in the scene: the place at which its measured body would meet it."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.frames import bare_frames
from sandbox.physics.state import ANGLE, State, offsets
from sandbox.world.build import Build

MOST_BODIES = 40
NUDGE = 1e-6


@dataclass(frozen=True)
class Target:
    controller: str
    body: int
    centre: Floats
    measure: float
    value: float
    slopes: Floats  # of the measure: along x, y and z, and with the body's angle
    arm: Floats  # for an angle: from the centre to the flag, were the target met

    @property
    def point(self) -> Floats:
        miss, along = self.value - self.measure, self.slopes[:3]
        if along.any():
            return self.centre + along * miss / (along @ along)
        swept = miss / self.slopes[3]
        return self.centre + np.cos(swept) * self.arm + np.sin(swept) * np.cross([0, 0, 1], self.arm)

    def value_at(self, point: Floats) -> float:
        offset = point - self.centre
        swept = np.arctan2(np.cross(self.arm, offset)[2], self.arm @ offset)
        return float(self.measure + (self.slopes[:3] @ offset if self.slopes[:3].any() else self.slopes[3] * swept))


def targets(build: Build, state: State) -> list[Target]:
    """None for a controller of a speed or a force, which has no place."""
    world, bodies = build.world, build.world.moving
    if not world.controllers or not 0 < len(bodies) <= MOST_BODIES:
        return []
    states, starts = np.tile(state.values, (4 * len(bodies) + 1, 1)), offsets(build.model.bodies)
    rotors, rows = build.model.bodies.rotor[bodies], 4 * np.arange(len(bodies))
    for axis in range(3):
        states[rows + axis, starts.position + 3 * bodies + axis] += NUDGE
    states[rows[rotors >= 0] + 3, starts.orientation + 5 * rotors[rotors >= 0] + ANGLE] += NUDGE
    found = []
    for name in list(world.controllers)[:8]:
        values = build.observe(build.kept_program(f"{name}.measure", f"{name}.target"), bare_frames(states))
        slopes = np.nan_to_num(values[:-1, 0] - values[-1, 0]).reshape(-1, 4) / NUDGE
        if slopes.any():
            place = int(np.abs(slopes).max(axis=1).argmax())
            body, angle = int(bodies[place]), state.orientation[rotors[place], ANGLE] if rotors[place] >= 0 else 0.0
            arm = 1.5 * world.bodies.extent[body].max() * np.array([np.cos(angle), np.sin(angle), 0])
            found.append(
                Target(name, body, state.position[body].copy(), values[-1, 0], values[-1, 1], slopes[place], arm)
            )
    return found
