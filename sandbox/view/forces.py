"""Every force on every moving body, as arrows in stage space."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.contacts.store import FIRST, FIRST_ARM, LOAD, SECOND, SECOND_ARM, SHAPES, SOURCE
from sandbox.physics.model import Ends
from sandbox.session.lane import Lane
from sandbox.view.picture import Picture

FIELD, LINK, JOINT, DRIVE, CONTACT, HAND = range(6)
MOST_SOURCES = 1500
LONGEST = 0.42  # of the stage
FORGETTING = 0.992  # each frame: the scale follows the largest force up at once, and down slowly


@dataclass(frozen=True)
class Arrows:
    tails: Floats
    spans: Floats
    newtons: Floats
    kinds: Ints
    names: list[str]


class Forces:
    def __init__(self, picture: Picture) -> None:
        self.picture, self._largest = picture, 0.0
        world, model = picture.build.world, picture.build.model
        centres = Ends(world.moving, np.zeros((len(world.moving), 3)))
        owners = np.repeat(world.joints.entity, world.joints.end_count)
        groups = [
            (FIELD, ["gravity"] * len(centres), centres),
            (FIELD, ["drag"] * len(centres), centres),
            (LINK, world.names_in(world.links), model.links.first),
            (LINK, world.names_in(world.links), model.links.second),
            (JOINT, [world.names[entity] for entity in owners.tolist()], model.joints.ends),
            (DRIVE, world.names_in(world.drives), model.drives.on),
        ]
        ends = Ends.concatenate([ends for _, _, ends in groups])
        rows = np.flatnonzero(~world.bodies.fixed[ends.body])
        rows = rows[np.argsort(ends.body[rows], kind="stable")][:MOST_SOURCES]
        names = [name for _, own, _ in groups for name in own]
        self._ends, self._names = ends[rows], [names[row] for row in rows]
        self._kinds = np.concatenate([np.full(len(own), kind) for kind, own, _ in groups])[rows]
        bodies = world.names_in(world.bodies[self._ends.body])
        self._program = picture.build.program(
            f"{source}.{body}.f{axis}" for source, body in zip(self._names, bodies, strict=True) for axis in "xyz"
        )

    def arrows(self, lane: Lane, lag: float) -> Arrows:
        picture, build = self.picture, self.picture.build
        world, pose = build.world, picture.pose(lane, lag)
        tails, forces = [pose.points(self._ends)], [build.observe(self._program, lane.latest).reshape(-1, 3)]
        kinds, names = [self._kinds], list(self._names)

        touches = lane.latest.touches[lane.latest.touches[:, SOURCE] == SHAPES][:MOST_SOURCES]
        for own, other, arm, sign in ((SECOND, FIRST, SECOND_ARM, 1), (FIRST, SECOND, FIRST_ARM, -1)):
            rows = touches[~world.bodies.fixed[touches[:, own].astype(int)]]
            tails.append(pose.position[rows[:, own].astype(int)] + rows[:, arm : arm + 3])
            forces.append(sign * rows[:, LOAD : LOAD + 3])
            kinds.append(np.full(len(rows), CONTACT))
            names += [world.names[entity] for entity in world.bodies.entity[rows[:, other].astype(int)]]
        if hand := picture.loop.hand:
            tails.append(pose.points(Ends(np.array([picture.loop.movable_body(hand.body)]), np.array([hand.grip]))))
            forces.append(build.observe(build.program(f"hand.{hand.body}.f{axis}" for axis in "xyz"), lane.latest))
            kinds.append(np.array([HAND]))
            names.append("hand")

        force, kind = np.nan_to_num(np.vstack(forces)), np.concatenate(kinds)
        newtons = np.linalg.norm(force, axis=1)
        # A jolt of contact or of the hand would shrink every other arrow for seconds, so those are clipped instead.
        steady = newtons[kind < CONTACT].max(initial=0) or np.median(newtons[newtons > 0] if newtons.any() else 0)
        self._largest = max(FORGETTING * self._largest, float(steady), 1e-300)
        lengths = LONGEST * np.minimum(newtons / self._largest, 1.5)
        directions = picture.stage.direction(force / np.maximum(newtons, 1e-300)[:, None])
        return Arrows(picture.stage.place(np.vstack(tails)), directions * lengths[:, None], newtons, kind, names)
