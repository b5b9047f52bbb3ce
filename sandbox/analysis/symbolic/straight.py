"""Coordinates that the start leaves at rest for good, and without which a textbook writes the equations."""

import numpy as np

from sandbox.analysis.mechanism.moment import Moment
from sandbox.analysis.symbolic.kinematics import Coordinate, Kinematics
from sandbox.analysis.symbolic.rows import Row
from sandbox.formula.derivatives import loads
from sandbox.formula.graph import ONE
from sandbox.physics.bundle import Floats

STILL = 1e-9  # relative


def hanging_straight(kinematics: Kinematics, ropes: list[Row]) -> list[Coordinate]:
    """The swings of all that hangs from ropes: at first they neither take up any rope nor lift anything."""
    regime, world = kinematics.regime, kinematics.world
    if not ropes or not kinematics.coordinates:
        return []
    moves, moment = _partial_velocities(kinematics), Moment(regime.build, regime.build.start)
    pulls = np.zeros((len(ropes), len(world.bodies), 6))
    for pull, row in zip(pulls, ropes, strict=True):
        for role, load in loads([(row.law.rate, ONE)]).items():
            body = np.broadcast_to(role.rows, len(row.term))[row.copy]
            pull[body] += moment.values([*load.force, *load.torque], len(row.term))[:, row.copy]
    taken = np.abs(np.einsum("cbk,rbk->cr", moves, pulls[:, regime.moving])).max(axis=1)
    lifted = np.abs(moves[:, :, :3] @ world.settings.gravity).max(axis=1) / regime.acceleration
    hanging = {body for row in ropes for body in row.bodies} & set(regime.moving)
    ties = [
        set(rows) & set(regime.moving)
        for term in regime.terms
        for rows in zip(*(np.broadcast_to(role.rows, len(term)) for role in term.loads), strict=True)
    ]
    for _ in regime.moving:
        hanging = hanging.union(*(tie for tie in ties if tie & hanging))
    idle = dict(zip(kinematics.coordinates, taken + lifted < STILL * world.size, strict=True))
    return [each for each in _resting(kinematics) if idle[each] and each.body in hanging]


def rolling_straight(kinematics: Kinematics) -> list[Coordinate]:
    """3D: the ways in which a body that rolls or slides on a fixed one does not move."""
    pairs = [contact.rows for contact in kinematics.regime.contacts.values()]
    bodies = {row for pair in pairs for row in pair if kinematics.world.bodies.fixed[list(pair)].any()}
    resting = _resting(kinematics) if bodies else []
    moving = {each.body for each in kinematics.coordinates if each not in resting}
    return [each for each in resting if each.body in bodies & moving]


def _partial_velocities(kinematics: Kinematics) -> Floats:
    """At the start, by coordinate and moving body: its velocity and spin, for a rate of the coordinate's scale."""
    parts = [(kinematics.positions[row], kinematics.attitudes[row].spin) for row in kinematics.regime.moving]
    numbers = kinematics.reader.numbers
    return np.array(
        [
            [each.scale * numbers([*place.diff(each.symbols[0]), *spin.diff(each.symbols[1])]) for place, spin in parts]
            for each in kinematics.coordinates
        ]
    )


def _resting(kinematics: Kinematics) -> list[Coordinate]:
    """Those with no rate and no acceleration at the start."""
    regime, world, start = kinematics.regime, kinematics.world, kinematics.regime.build.start
    weights, rotors = np.repeat([1.0, world.size], 3), regime.build.model.bodies.rotor[regime.moving]
    spins = np.where(rotors[:, None] >= 0, start.motion[len(start.position) + rotors], 0)
    speeds = np.hstack([start.motion[regime.moving], spins]) / world.settings.duration
    given = (np.array([speeds, regime.accelerations(start, regime.moving)]) * weights).reshape(2, -1)
    matrix = (_partial_velocities(kinematics) * weights).reshape(len(kinematics.coordinates), -1)
    changes = np.abs(np.linalg.lstsq(matrix.T, given.T, rcond=1e-9)[0]).max(axis=1)
    least = STILL * max(changes.max(), regime.acceleration / world.size)
    return [each for each, change in zip(kinematics.coordinates, changes, strict=True) if change <= least]
