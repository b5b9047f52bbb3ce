"""Kernels that serve an outside 2D engine: its bodies become a State, and it gets the forces that it lacks."""

import math

from sandbox.physics.bundle import Bundle, Flags, Floats, Ints, Vectors
from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.forces.fields import attract
from sandbox.physics.forces.links import pull_link
from sandbox.physics.forces.total import apply_forces, apply_outside_forces, book_work, does_work
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace, mend_turns
from sandbox.physics.state import ANGLE, TIME, State
from sandbox.physics.steppers.driver import Watchdog, has_blown_up
from sandbox.physics.vectors import Vector, accumulate, assign, clear, cross, get, put, scale
from sandbox.physics.workspace import Workspace

HEADING, X, Y, VX, VY, SPIN = range(6)
READING = 6


class Guest(Bundle):
    readings: Floats  # for each of the engine's bodies: heading, x, y, vx, vy, spin
    loads: Vectors  # and what to apply to it: fx, fy, torque
    host: Ints  # for each of our bodies, the engine's body that carries it; -1 if it is fixed
    offset: Vectors  # and its place there
    native_link: Flags  # whether the engine has this link itself
    ahead: State


@inline
def _arm(guest: Guest, body: int, heading: float) -> Vector:
    x, y, _ = get(guest.offset, body)
    if x == 0 and y == 0:
        return 0.0, 0.0, 0.0
    cosine, sine = math.cos(heading), math.sin(heading)
    return cosine * x - sine * y, sine * x + cosine * y, 0.0


@entry
def adopt(
    model: Model, state: State, work: Workspace, guest: Guest, watchdog: Watchdog, time: float, dt: float
) -> bool:
    """Reads the engine's bodies after a step, booking the work of the forces that `prepare` found.

    Returns whether the state is still sound.
    """
    working = does_work(model, state)
    if working:
        book_work(state, work, state.motion, dt / 2)
    for body in range(len(guest.host)):
        if guest.host[body] >= 0:
            reading = guest.readings[READING * guest.host[body] :]
            x, y, _ = _arm(guest, body, reading[HEADING])
            put(state.position, body, (reading[X] + x, reading[Y] + y, 0.0))
            put(state.motion, body, (reading[VX] - reading[SPIN] * y, reading[VY] + reading[SPIN] * x, 0.0))
            rotor = model.bodies.rotor[body]
            if rotor >= 0:
                state.turn[rotor, ANGLE] = reading[HEADING]
                state.motion[len(guest.host) + rotor, 2] = reading[SPIN]
    for slot in range(len(state.motion) - model.drives.controllers, len(state.motion)):
        accumulate(state.motion, slot, scale(get(work.force, slot), dt))
    mend_turns(model, state)
    state.ledger[TIME] = time
    if working:
        book_work(state, work, state.motion, dt / 2)
    return not has_blown_up(model, state, watchdog)


@entry
def prepare(model: Model, state: State, work: Workspace, guest: Guest, time: float, dt: float) -> None:
    """Fills guest.loads for the next step. The engine moves its bodies first, so forces are found there."""
    ahead = guest.ahead
    assign(ahead.values, state.values)
    displace(model, ahead, state.motion, dt)
    ahead.ledger[TIME] = time

    clear(work.force)
    clear(work.resisting)
    for link in range(len(guest.native_link)):
        if not guest.native_link[link]:
            pull_link(model, ahead, work, link)
    if model.gravitation:
        attract(model, ahead, work)
    apply_outside_forces(model, ahead, work)
    _gather_loads(model, work.force, guest, dt)
    apply_forces(model, ahead, work)  # the energy account needs the engine's own dampers too


@kernel
def _gather_loads(model: Model, forces: Vectors, guest: Guest, dt: float) -> None:
    clear(guest.loads)
    for body in range(len(guest.host)):
        host, rotor = guest.host[body], model.bodies.rotor[body]
        if host >= 0:
            reading, force = guest.readings[READING * host :], get(forces, body)
            torque = cross(_arm(guest, body, reading[HEADING] + dt * reading[SPIN]), force)[2]
            if rotor >= 0:
                torque += forces[len(guest.host) + rotor, 2]
            accumulate(guest.loads, host, (force[0], force[1], torque))
