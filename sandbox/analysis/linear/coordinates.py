"""Chooses minimal coordinates as a textbook would: angles first, then travel along rails, then positions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import null_space

from sandbox.analysis.linear.statics import TURNS, Statics
from sandbox.physics.bundle import Floats
from sandbox.physics.state import State
from sandbox.world.components import Pairing, Points
from sandbox.world.pose import pose_of

INDEPENDENT = 1e-4


@dataclass(frozen=True)
class Coordinate:
    name: str
    unit: str
    body: int
    terms: tuple[tuple[int, Floats], ...]  # its change is Σ vector·(that slot's displacement)


def minimal_coordinates(statics: Statics, state: State) -> tuple[list[Coordinate], Floats]:
    """In the file's order; and a column for each, of how the mechanical axes move when it alone changes by 1."""
    axes, joints = statics.axes[statics.mechanical], statics.joints(state)[0][:, statics.mechanical]
    scales = np.where(statics.slides, statics.model.size, 1.0)[statics.mechanical]
    allowed = np.zeros((state.motion.size, 0))
    if len(axes):
        free = null_space(joints.toarray() * scales, 1e-9) if joints.shape[0] else np.eye(len(axes))
        allowed = np.zeros((state.motion.size, free.shape[1]))
        allowed[axes] = scales[:, None] * free
    chosen, spanned = list[tuple[Coordinate, Floats]](), np.zeros((allowed.shape[1],) * 2)
    for coordinate in _candidates(statics, state):
        row = sum((vector @ allowed[3 * slot : 3 * slot + 3] for slot, vector in coordinate.terms), start=np.zeros(1))
        fresh = row - (spanned @ row) @ spanned
        if np.linalg.norm(fresh) > INDEPENDENT * (statics.model.size if coordinate.unit == "m" else 1):
            spanned[len(chosen)] = fresh / np.linalg.norm(fresh)
            chosen.append((coordinate, row))
        if len(chosen) == len(spanned):
            break
    chosen.sort(key=lambda pair: (pair[0].body, pair[0].unit != "m"))
    rows = np.reshape([row for _, row in chosen], spanned.shape)
    shapes = allowed[axes] @ np.linalg.inv(rows)
    sizes = np.abs(shapes) / scales[:, None]
    return [coordinate for coordinate, _ in chosen], shapes * (sizes > 1e-13 * sizes.max(axis=0, initial=0))


def _candidates(statics: Statics, state: State) -> Iterator[Coordinate]:
    world, model = statics.build.world, statics.model
    pose, rotor, bodies = pose_of(world, model, state), model.bodies.rotor, world.names_in(world.bodies)
    turning = [("angle", np.eye(3)[2])] if model.planar else list(zip(TURNS, np.eye(3), strict=True))
    spans = [world.joint_points[start : start + 2] for start in world.joint_start[:-1]]
    struts = [(world.joints.entity[row], spans[row]) for row in np.flatnonzero(world.joints.kind == Pairing.STRUT)]
    for term in statics.regime.terms:  # a link that is held is taut
        for law in (law for law in term.laws if law in statics.rows):
            for entity in term.entity[statics.rows[law] >= 0]:
                if len(link := world.links[world.links.entity == entity]) == 1:
                    struts.append((entity, Points.concatenate([link.first, link.second])))

    for entity, points in struts:
        name, ends = world.names[entity], statics.build.ends(points)
        span, arms = np.diff(pose.points(ends), axis=0)[0], pose.arms(ends.body, ends.arm)
        lengthwise = np.abs(span).argmax()
        for axis, (part, about) in enumerate(turning):
            if model.planar or axis != lengthwise:
                across, terms = np.cross(about, span) / (span @ span), []
                for body, arm, sign in zip(ends.body.tolist(), arms, (-1, 1), strict=True):
                    terms.append((body, sign * across))
                    terms += [(len(bodies) + rotor[body], sign * np.cross(arm, across))] * int(rotor[body] >= 0)
                yield Coordinate(
                    f"{name}.{part}", "rad", int((ends.body * ~world.bodies.fixed[ends.body]).max()), tuple(terms)
                )
    for body in np.flatnonzero(rotor >= 0).tolist():
        for part, about in turning:
            yield Coordinate(f"{bodies[body]}.{part}", "rad", body, ((len(bodies) + rotor[body], about),))
    for rail in np.flatnonzero(world.joints.kind == Pairing.SLIDER):
        body, direction = int(spans[rail].body[1]), world.joints.direction[rail]
        if np.count_nonzero(direction) == 1:
            yield Coordinate(f"{bodies[body]}.{'xyz'[direction.nonzero()[0][0]]}", "m", body, ((body, abs(direction)),))
        else:
            yield Coordinate(f"{bodies[body]}.along", "m", body, ((body, direction),))
    for body in world.moving.tolist():
        for part, along in zip("xyz", np.eye(3), strict=True):
            yield Coordinate(f"{bodies[body]}.{part}", "m", body, ((body, along),))
