"""A hinge's spring and damper: torque = −k·twist − c·(relative spin)."""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.forces.links import linear_energy
from sandbox.physics.model import Model
from sandbox.physics.rigid import apply_torque, spin_of, turn_of
from sandbox.physics.state import ANGLE, State
from sandbox.physics.vectors import Vector, compose, get, invert, norm, rotate, scale, subtract
from sandbox.physics.workspace import Workspace


@inline
def _angle(model: Model, state: State, body: int) -> float:
    return state.turn[model.bodies.rotor[body], ANGLE] if model.bodies.rotor[body] >= 0 else 0.0


@kernel
def twist(model: Model, state: State, hinge: int) -> Vector:
    """How far the second body has turned against the first. In 3D that is at most a turn either way."""
    torsions = model.torsions
    first, second = torsions.first[hinge], torsions.second[hinge]
    if model.planar:
        return (0.0, 0.0, _angle(model, state, second) - _angle(model, state, first) - torsions.rest_angle[hinge])
    rest = torsions.rest_turn[hinge]
    untwisted = compose(turn_of(model, state, first), (rest[0], rest[1], rest[2], rest[3]))
    w, x, y, z = compose(turn_of(model, state, second), invert(untwisted))
    sine = norm((x, y, z))
    return scale((x, y, z), 2 * math.atan2(sine, w) / sine if sine > 0 else 0.0)


@inline
def hinge_axis(model: Model, state: State, hinge: int) -> Vector:
    return rotate(turn_of(model, state, model.torsions.first[hinge]), get(model.torsions.axis, hinge))


@kernel
def twist_hinges(model: Model, state: State, work: Workspace) -> None:
    torsions = model.torsions
    for hinge in range(len(torsions.first)):
        first, second = torsions.first[hinge], torsions.second[hinge]
        elastic = scale(twist(model, state, hinge), torsions.stiffness[hinge])
        viscous = scale(subtract(spin_of(model, state, second), spin_of(model, state, first)), torsions.damping[hinge])
        for forces, torque in ((work.force, elastic), (work.resisting, viscous)):
            apply_torque(model, forces, first, torque)
            apply_torque(model, forces, second, scale(torque, -1.0))


@kernel
def torsion_energy(model: Model, state: State) -> float:
    total = 0.0
    for hinge in range(len(model.torsions.first)):
        total += linear_energy(model.torsions.stiffness[hinge], norm(twist(model, state, hinge)))
    return total
