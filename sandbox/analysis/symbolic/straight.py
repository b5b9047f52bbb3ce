"""Coordinates that the start leaves at rest for good, and without which a textbook writes the equations."""

from collections.abc import Mapping

import numpy as np

from sandbox.analysis.symbolic.algebra import Expr
from sandbox.analysis.symbolic.kinematics import Coordinate, Kinematics

STILL = 1e-9  # relative


def hanging_straight(kinematics: Kinematics, constraints: list[Mapping[Coordinate, Expr]]) -> list[Coordinate]:
    """The swings of what hangs from a rope. `constraints` have their slopes, which these make 0 only as they start."""
    found = []
    for each in (each for own in kinematics.square.values() for each in own):
        slopes = [constraint[each] for constraint in constraints if each in constraint]
        found += [each] * bool(slopes and np.abs(kinematics.reader.numbers(slopes)).max() < STILL)
    return [each for each in _resting(kinematics) if each in found] if found else []


def rolling_straight(kinematics: Kinematics) -> list[Coordinate]:
    """3D: the ways in which a body that rolls or slides on a fixed one does not move."""
    pairs = [contact.rows for contact in kinematics.regime.contacts.values()]
    bodies = {row for pair in pairs for row in pair if kinematics.world.bodies.fixed[list(pair)].any()}
    resting = _resting(kinematics) if bodies else []
    moving = {each.body for each in kinematics.coordinates if each not in resting}
    return [each for each in resting if each.body in bodies & moving]


def _resting(kinematics: Kinematics) -> list[Coordinate]:
    """Those with no rate and no acceleration at the start."""
    regime, world, reader, start = kinematics.regime, kinematics.world, kinematics.reader, kinematics.regime.build.start
    weights, rotors = np.repeat([1.0, world.size], 3), regime.build.model.bodies.rotor[regime.moving]
    slopes = [
        [
            reader.numbers([*kinematics.positions[row].diff(place), *kinematics.attitudes[row].spin.diff(rate)])
            * weights
            for row in regime.moving
        ]
        for place, rate, _ in (each.symbols for each in kinematics.coordinates)
    ]
    spins = np.where(rotors[:, None] >= 0, start.motion[len(start.position) + rotors], 0)
    given = [
        np.hstack([start.motion[regime.moving], spins]) / world.settings.duration,
        regime.accelerations(start, regime.moving),
    ]
    matrix = np.reshape(slopes, (len(slopes), -1)).T * [each.scale for each in kinematics.coordinates]
    changes = np.abs(np.linalg.lstsq(matrix, (np.array(given) * weights).reshape(2, -1).T, rcond=1e-9)[0]).max(axis=1)
    least = STILL * max(changes.max(), regime.acceleration / world.size)
    return [each for each, change in zip(kinematics.coordinates, changes, strict=True) if change <= least]
