"""Rigid bodies: where their points are, how they answer a force, and how they move when left alone."""

import math
from typing import Any

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.internals.bundles import flat
from sandbox.physics.model import Model
from sandbox.physics.state import ANGLE, State
from sandbox.physics.vectors import (
    UNTURNED,
    ZERO,
    Quaternion,
    Vector,
    accumulate,
    add,
    add_scaled,
    compose,
    cross,
    get,
    invert,
    multiply,
    put,
    rotate,
    scale,
    turn_by,
)


@inline
def get_turn(state: State, rotor: int) -> Quaternion:
    return state.turn[rotor, 0], state.turn[rotor, 1], state.turn[rotor, 2], state.turn[rotor, 3]


@inline
def _put_turn(state: State, rotor: int, turn: Quaternion) -> None:
    state.turn[rotor, 0], state.turn[rotor, 1], state.turn[rotor, 2], state.turn[rotor, 3] = turn


@inline
def turn_of(model: Model, state: State, body: Any) -> Quaternion:
    rotor = model.bodies.rotor[body]
    return UNTURNED if rotor < 0 else get_turn(state, rotor)


@inline
def spin_of(model: Model, state: State, body: Any) -> Vector:
    rotor = model.bodies.rotor[body]
    return ZERO if rotor < 0 else get(state.motion, len(state.position) + rotor)


@inline
def locate(model: Model, state: State, body: Any, own_arm: Vector) -> tuple[Vector, Vector, Vector]:
    """A point of a body: its arm in world axes, its position and its velocity."""
    arm, velocity, rotor = own_arm, get(state.motion, body), model.bodies.rotor[body]
    if rotor >= 0:
        arm = rotate(get_turn(state, rotor), own_arm)
        velocity = add(velocity, cross(get(state.motion, len(state.position) + rotor), arm))
    return arm, add(get(state.position, body), arm), velocity


@inline
def apply_torque(model: Model, forces: Vectors, body: Any, torque: Vector) -> None:
    if model.bodies.rotor[body] >= 0:
        accumulate(forces, len(model.bodies.mass) + model.bodies.rotor[body], torque)


@inline
def apply_force(model: Model, forces: Vectors, body: Any, arm: Vector, force: Vector) -> None:
    accumulate(forces, body, force)
    apply_torque(model, forces, body, cross(arm, force))


@inline
def _about_own_axes(state: State, rotor: int, factors: Vector, vector: Vector) -> Vector:
    turn = get_turn(state, rotor)
    return rotate(turn, multiply(factors, rotate(invert(turn), vector)))


@inline
def respond(model: Model, state: State, slot: Any, force: Vector) -> Vector:
    """M⁻¹·force, for one slot."""
    inverse_mass = get(model.bodies.inverse_mass, slot)
    if model.planar or slot < len(state.position):
        return multiply(inverse_mass, force)
    return _about_own_axes(state, slot - len(state.position), inverse_mass, force)


@inline
def respond_all(model: Model, state: State, forces: Vectors, accelerations: Vectors) -> None:
    inverse_mass, force, acceleration = flat(model.bodies.inverse_mass), flat(forces), flat(accelerations)
    for index in range(len(force)):
        acceleration[index] = inverse_mass[index] * force[index]
    if not model.planar:
        for slot in range(len(state.position), len(state.position) + len(state.turn)):
            put(accelerations, slot, respond(model, state, slot, get(forces, slot)))


@inline
def angular_momentum(model: Model, state: State, rotor: int) -> Vector:
    spin = get(state.motion, len(state.position) + rotor)
    return _about_own_axes(state, rotor, get(model.bodies.inertia, rotor), spin)


@inline
def mend_turn(model: Model, state: State, rotor: int) -> None:
    """Makes a quaternion a rotation again, after arithmetic on the state."""
    if model.planar:
        half = state.turn[rotor, ANGLE] / 2
        _put_turn(state, rotor, (math.cos(half), 0.0, 0.0, math.sin(half)) if half != 0 else UNTURNED)
    else:
        w, x, y, z = get_turn(state, rotor)
        size = math.sqrt(w * w + x * x + y * y + z * z)
        _put_turn(state, rotor, (w / size, x / size, y / size, z / size))


@kernel
def mend_turns(model: Model, state: State) -> None:
    for rotor in range(len(state.turn)):
        mend_turn(model, state, rotor)


@inline
def turn_rotor(model: Model, state: State, rotor: int, rotation: Vector) -> None:
    if model.planar:
        state.turn[rotor, ANGLE] += rotation[2]
    else:
        _put_turn(state, rotor, compose(turn_by(rotation), get_turn(state, rotor)))
    mend_turn(model, state, rotor)


@kernel
def displace(model: Model, state: State, motion: Vectors, duration: float) -> None:
    """Moves the pose along `motion` and leaves the state's own velocities alone."""
    add_scaled(state.position, motion, duration)
    for rotor in range(len(state.turn)):
        turn_rotor(model, state, rotor, scale(get(motion, len(state.position) + rotor), duration))


@inline
def coast(model: Model, state: State, duration: float) -> None:
    """Free flight: straight lines, and tumbling that keeps each body's angular momentum."""
    if len(state.turn) and model.planar:
        displace(model, state, state.motion, duration)
    else:
        add_scaled(state.position, state.motion, duration)
        if len(state.turn):
            _tumble(model, state, duration)


@kernel
def _tumble(model: Model, state: State, duration: float) -> None:
    """A sphere of the median inertia turns exactly; the other two axes add theirs, split symmetrically.

    So spheres and symmetric tops are exact, and any other body is second order and reversible.
    """
    for rotor in range(len(state.turn)):
        slot = len(state.position) + rotor
        inverse_mass, momentum = get(model.bodies.inverse_mass, slot), angular_momentum(model, state, rotor)
        x, y, z = inverse_mass
        median = max(min(x, y), min(max(x, y), z))
        turn = compose(turn_by(scale(momentum, median * duration)), get_turn(state, rotor))
        for part in range(6):
            axis = part if part < 3 else 5 - part
            if inverse_mass[axis] != median:
                angle = rotate(invert(turn), momentum)[axis] * (inverse_mass[axis] - median) * duration / 2
                turn = compose(turn, turn_by((angle * (axis == 0), angle * (axis == 1), angle * (axis == 2))))
        _put_turn(state, rotor, turn)
        put(state.motion, slot, respond(model, state, slot, momentum))
    mend_turns(model, state)
