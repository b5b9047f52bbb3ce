"""Where every body is and how it is turned, as columns."""

from dataclasses import dataclass, field

import numpy as np

from sandbox.physics.bundle import Bundle, Flags, Floats, Ints, Vectors
from sandbox.physics.model import Model
from sandbox.physics.rotations import inverted, rotated
from sandbox.physics.state import ANGLE, State, offsets
from sandbox.world.components import Points
from sandbox.world.store import ComponentStore


class Ends(Bundle):
    body: Ints
    arm: Vectors  # m, from the centre of mass, in the body's axes


@dataclass(frozen=True)
class Pose:
    position: Floats
    orientation: Floats
    turning: Flags  # arms on these bodies are in their own axes, and on the rest in the world's
    values: Floats = field(default_factory=lambda: np.zeros(0))  # of the whole state, of which `position` is a part

    def arms(self, bodies: Ints, own: Floats) -> Floats:
        turning = self.turning[bodies]
        return np.where(turning[:, None], rotated(self.orientation[bodies], own), own) if turning.any() else own

    def points(self, ends: Ends) -> Floats:
        return self.position[ends.body] + self.arms(ends.body, ends.arm)


def pose_of(world: ComponentStore, model: Model, state: State) -> Pose:
    turning, orientation = model.bodies.rotor >= 0, world.bodies.orientation
    if len(state.orientation):
        own = state.orientation[:, :ANGLE]
        own = own / np.sqrt(np.einsum("ij,ij->i", own, own))[:, None]
        rows = np.where(turning, len(orientation) + model.bodies.rotor, np.arange(len(orientation)))
        orientation = np.concatenate([orientation, own]).take(rows, axis=0)  # several times as quick as a mask
    values, start = state.values.copy(), offsets(model.bodies).position
    return Pose(values[start : start + state.position.size].reshape(-1, 3), orientation, turning, values)


def ends_of(world: ComponentStore, model: Model, points: Points) -> Ends:
    arms, turning = points.at - world.bodies.position[points.body], model.bodies.rotor[points.body, None] >= 0
    return Ends(points.body, np.where(turning, rotated(inverted(world.bodies.orientation[points.body]), arms), arms))
