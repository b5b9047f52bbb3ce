"""Kernels that serve pymunk: its bodies become a State, and it gets the forces that it lacks."""

import math

from sandbox.physics.bundle import Bundle, Floats, Ints, Vectors
from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.forces import apply_forces, apply_some_forces, book_work, does_work
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace, normalise_orientations
from sandbox.physics.state import ANGLE, TIME, State
from sandbox.physics.steppers.driver import Watchdog, has_blown_up
from sandbox.physics.vectors import Vector, accumulate, assign, clear, cross, get, put, scale
from sandbox.physics.workspace import Workspace

HEADING, X, Y, VX, VY, SPIN = range(6)
READING = 6


class Bridge(Bundle):
    readings: Floats  # for each of the engine's bodies: heading, x, y, vx, vy, spin
    loads: Vectors  # and what to apply to it: fx, fy, torque
    host: Ints  # for each of our bodies, the engine's body that carries it; -1 if it is fixed
    offset: Vectors  # and its place there
    ahead: State


@inline
def _arm(bridge: Bridge, body: int, heading: float) -> Vector:
    x, y, _ = get(bridge.offset, body)
    if x == 0 and y == 0:
        return 0.0, 0.0, 0.0
    cosine, sine = math.cos(heading), math.sin(heading)
    return cosine * x - sine * y, sine * x + cosine * y, 0.0


@entry
def adopt(
    model: Model, state: State, work: Workspace, bridge: Bridge, watchdog: Watchdog, time: float, dt: float
) -> bool:
    """Reads the engine's bodies after a step, booking the work of the forces that `prepare` found.

    Returns whether the state is still sound.
    """
    working = does_work(model, state, work)
    if working:
        book_work(state, work, state.motion, dt / 2)
    for body in range(len(bridge.host)):
        if bridge.host[body] >= 0:
            reading = bridge.readings[READING * bridge.host[body] :]
            x, y, _ = _arm(bridge, body, reading[HEADING])
            put(state.position, body, (reading[X] + x, reading[Y] + y, 0.0))
            put(state.motion, body, (reading[VX] - reading[SPIN] * y, reading[VY] + reading[SPIN] * x, 0.0))
            rotor = model.bodies.rotor[body]
            if rotor >= 0:
                state.orientation[rotor, ANGLE] = reading[HEADING]
                state.motion[len(bridge.host) + rotor, 2] = reading[SPIN]
    for slot in range(len(state.motion) - model.controllers, len(state.motion)):
        accumulate(state.motion, slot, scale(get(work.force, slot), dt))
    normalise_orientations(model, state)
    state.ledger[TIME] = time
    if working:
        book_work(state, work, state.motion, dt / 2)
    return not has_blown_up(model, state, work, watchdog)


@entry
def prepare(model: Model, state: State, work: Workspace, bridge: Bridge, time: float, dt: float) -> None:
    """Fills bridge.loads for the next step. The engine moves its bodies first, so forces are found there."""
    ahead = bridge.ahead
    assign(ahead.values, state.values)
    displace(model, ahead, state.motion, dt)
    ahead.ledger[TIME] = time

    apply_some_forces(model, ahead, work, model.forces_in_pymunk)
    _gather_loads(model, work.force, bridge, dt)
    apply_forces(model, ahead, work)  # the energy account needs the engine's own dampers too


@kernel
def _gather_loads(model: Model, forces: Vectors, bridge: Bridge, dt: float) -> None:
    clear(bridge.loads)
    for body in range(len(bridge.host)):
        host, rotor = bridge.host[body], model.bodies.rotor[body]
        if host >= 0:
            reading, force = bridge.readings[READING * host :], get(forces, body)
            torque = cross(_arm(bridge, body, reading[HEADING] + dt * reading[SPIN]), force)[2]
            if rotor >= 0:
                torque += forces[len(bridge.host) + rotor, 2]
            accumulate(bridge.loads, host, (force[0], force[1], torque))
