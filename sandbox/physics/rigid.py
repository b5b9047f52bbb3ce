"""Rigid bodies: where their points are, how they answer a force, and how they move when left alone."""

import math
from typing import Any

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.internals.bundles import flat
from sandbox.physics.model import Model
from sandbox.physics.state import ANGLE, State
from sandbox.physics.vectors import (
    IDENTITY,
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
    quaternion_of,
    rotate,
    scale,
)


@inline
def get_orientation(state: State, rotor: int) -> Quaternion:
    return (
        state.orientation[rotor, 0],
        state.orientation[rotor, 1],
        state.orientation[rotor, 2],
        state.orientation[rotor, 3],
    )


@inline
def _put_orientation(state: State, rotor: int, orientation: Quaternion) -> None:
    (
        state.orientation[rotor, 0],
        state.orientation[rotor, 1],
        state.orientation[rotor, 2],
        state.orientation[rotor, 3],
    ) = orientation


@inline
def orientation_of(model: Model, state: State, body: Any) -> Quaternion:
    rotor = model.bodies.rotor[body]
    return IDENTITY if rotor < 0 else get_orientation(state, rotor)


@inline
def spin_of(model: Model, state: State, body: Any) -> Vector:
    rotor = model.bodies.rotor[body]
    return ZERO if rotor < 0 else get(state.motion, len(state.position) + rotor)


@inline
def locate(model: Model, state: State, body: Any, own_arm: Vector) -> tuple[Vector, Vector, Vector]:
    """A point of a body: its arm in world axes, its position and its velocity."""
    arm, velocity, rotor = own_arm, get(state.motion, body), model.bodies.rotor[body]
    if rotor >= 0:
        arm = rotate(get_orientation(state, rotor), own_arm)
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
    orientation = get_orientation(state, rotor)
    return rotate(orientation, multiply(factors, rotate(invert(orientation), vector)))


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
        for slot in range(len(state.position), len(state.position) + len(state.orientation)):
            put(accelerations, slot, respond(model, state, slot, get(forces, slot)))


@inline
def angular_momentum(model: Model, state: State, rotor: int) -> Vector:
    spin = get(state.motion, len(state.position) + rotor)
    return _about_own_axes(state, rotor, get(model.bodies.inertia, rotor), spin)


@inline
def normalise_orientation(model: Model, state: State, rotor: int) -> None:
    """Makes a quaternion a rotation again, after arithmetic on the state."""
    if model.planar:
        half = state.orientation[rotor, ANGLE] / 2
        _put_orientation(state, rotor, (math.cos(half), 0.0, 0.0, math.sin(half)) if half != 0 else IDENTITY)
    else:
        w, x, y, z = get_orientation(state, rotor)
        size = math.sqrt(w * w + x * x + y * y + z * z)
        _put_orientation(state, rotor, (w / size, x / size, y / size, z / size))


@kernel
def normalise_orientations(model: Model, state: State) -> None:
    for rotor in range(len(state.orientation)):
        normalise_orientation(model, state, rotor)


@inline
def turn_rotor(model: Model, state: State, rotor: int, rotation: Vector) -> None:
    if model.planar:
        state.orientation[rotor, ANGLE] += rotation[2]
    else:
        _put_orientation(state, rotor, compose(quaternion_of(rotation), get_orientation(state, rotor)))
    normalise_orientation(model, state, rotor)


@kernel
def displace(model: Model, state: State, motion: Vectors, duration: float) -> None:
    """Moves the pose along `motion` and leaves the state's own velocities alone."""
    add_scaled(state.position, motion, duration)
    for rotor in range(len(state.orientation)):
        turn_rotor(model, state, rotor, scale(get(motion, len(state.position) + rotor), duration))


@inline
def coast(model: Model, state: State, duration: float) -> None:
    """Free flight: straight lines, and tumbling that keeps each body's angular momentum."""
    if len(state.orientation) and model.planar:
        displace(model, state, state.motion, duration)
    else:
        add_scaled(state.position, state.motion, duration)
        if len(state.orientation):
            _tumble(model, state, duration)


@kernel
def _tumble(model: Model, state: State, duration: float) -> None:
    """A sphere of the median inertia turns exactly; the other two axes add theirs, split symmetrically.

    So spheres and symmetric tops are exact, and any other body is second order and reversible.
    """
    for rotor in range(len(state.orientation)):
        slot = len(state.position) + rotor
        inverse_mass, momentum = get(model.bodies.inverse_mass, slot), angular_momentum(model, state, rotor)
        x, y, z = inverse_mass
        median = max(min(x, y), min(max(x, y), z))
        orientation = compose(quaternion_of(scale(momentum, median * duration)), get_orientation(state, rotor))
        for part in range(6):
            axis = part if part < 3 else 5 - part
            if inverse_mass[axis] != median:
                angle = rotate(invert(orientation), momentum)[axis] * (inverse_mass[axis] - median) * duration / 2
                orientation = compose(
                    orientation, quaternion_of((angle * (axis == 0), angle * (axis == 1), angle * (axis == 2)))
                )
        _put_orientation(state, rotor, orientation)
        put(state.motion, slot, respond(model, state, slot, momentum))
    normalise_orientations(model, state)
