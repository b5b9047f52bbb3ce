"""The scene as its equations see it: with nothing one-sided left in it."""

from dataclasses import dataclass, replace

import numpy as np

from sandbox.edit.draft import Draft
from sandbox.edit.moving import coordinates
from sandbox.edit.references import keep_numbers
from sandbox.physics.model import GHOSTLY, PLANE
from sandbox.scene.load import parse_scene
from sandbox.scene.source import Source
from sandbox.solvers.contact_settings import near_points
from sandbox.world.build import Build
from sandbox.world.components import Pairing

TAUT = 1e-6  # of a rope's length
MOST_RAILS = 50


@dataclass(frozen=True)
class Smooth:
    build: Build
    notices: list[str]
    obstacle: str | None  # why it has no linear model


def smoothed(build: Build) -> Smooth:
    """Taut ropes become rods, and bodies on a frictionless floor get rails. Controllers lose their limits."""
    world, draft, notices = build.world, Draft(build.setup.file.source.text), []
    for block in reversed(world.blocks):
        if block.kind == "pid" and block.spec.limit is not None:
            draft.set(block.location, "limit", None)
            notices.append("This holds while the controller is within its limit.")
        if block.kind == "rope" and block.count:
            keep_numbers(draft, world, block)
            ropes = world.links[[world.row(world.links, name) for name in world.names_from(block)]]
            if np.allclose(np.linalg.norm(ropes.second.at - ropes.first.at, axis=1), ropes.rest_length, TAUT, 0):
                keys = draft.read(block.location)
                draft.remove(block.location)
                draft.add("rod", {key: keys[key] for key in ("name", "repeat", "between") if key in keys})
            notices.append("This holds while each rope stays taut or slack, as it starts.")
    obstacle = _rest_on_rails(draft, build, notices)
    if build.model.torsions.max_torque.any():
        obstacle = "a hinge has a motor or a brake, which is not smooth; drive it with a [[torque]] instead"
        notices.append("Motors and brakes are left out.")
    if np.isfinite(build.model.torsions.lowest).any():
        notices.append("This holds while no hinge is at a limit.")
    if (build.model.shapes.kind != GHOSTLY).any():
        notices.append("This holds while nothing collides.")
    file = build.setup.file
    if draft.text.strip() != file.source.text.strip():
        build = Build(replace(build.setup, file=parse_scene(Source(file.source.label, draft.text), file.name)))
    return Smooth(build, list(dict.fromkeys(notices)), obstacle)


def _rest_on_rails(draft: Draft, build: Build, notices: list[str]) -> str | None:
    world, points = build.world, near_points(build.model, build.start)
    fixed, gravity = world.bodies.fixed, world.settings.gravity
    lifting = (points.normal @ gravity) * np.where(fixed[points.first], -1, 1) > 1e-9 * np.linalg.norm(gravity)
    resting = {}
    for point in np.flatnonzero((fixed[points.first] != fixed[points.second]) & lifting):
        support, body = sorted((points.first[point], points.second[point]), key=lambda row: not fixed[row])
        if body not in world.joint_points.body[np.repeat(world.joints.kind == Pairing.SLIDER, world.joints.end_count)]:
            resting[body, support] = point
    for (body, support), point in resting.items():
        name, floor = world.names_in(world.bodies[[body, support]])
        sliding = build.model.planar and build.model.shapes.kind[support] == PLANE and not points.friction[point]
        if not sliding or len(resting) > MOST_RAILS:
            return f"{name} rests on {floor}, and such contact is not smooth; put it on a [[rail]] instead"
        draft.add("rail", {"joins": [name], "direction": coordinates(world, np.cross(points.normal[point], [0, 0, 1]))})
        notices.append("What starts on a frictionless floor is taken to slide along it.")
    return None
