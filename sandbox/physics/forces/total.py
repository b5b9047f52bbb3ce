"""Sums every applied force, keeping apart those whose work is input or lost."""

import math

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.forces.fields import attract, drag_on
from sandbox.physics.forces.hand import hand_pull
from sandbox.physics.forces.links import pull_links
from sandbox.physics.forces.torsions import twist_hinges
from sandbox.physics.measure import read_inputs
from sandbox.physics.model import Drives, Model
from sandbox.physics.program import execute
from sandbox.physics.rigid import apply_force, apply_torque, locate_end, respond_all
from sandbox.physics.state import FREQUENCY, HELD, INPUT, LOST, MUTE, TIME, State
from sandbox.physics.vectors import Vector, accumulate, add, add_scaled, assign, clear, get, inner, largest, put, scale
from sandbox.physics.workspace import Workspace


@inline
def does_work(model: Model, state: State) -> bool:
    """Whether any force may depend on velocity or time."""
    return not model.conservative or state.ledger[HELD] != 0


@kernel
def apply_forces(model: Model, state: State, work: Workspace) -> None:
    """Fills work.force, and work.acceleration with M⁻¹ times it."""
    working = does_work(model, state)
    assign(work.force, work.load)
    if working:
        clear(work.resisting)
    pull_links(model, state, work)
    if len(model.torsions.first):
        twist_hinges(model, state, work)
    if model.gravitation:
        attract(model, state, work)
    if working:
        apply_outside_forces(model, state, work)
    respond_all(model, state, work.force, work.acceleration)


@kernel
def apply_outside_forces(model: Model, state: State, work: Workspace) -> None:
    """Adds drag, drives and the hand, then folds all working forces into work.force."""
    clear(work.driving)
    for body in range(len(state.position)):
        accumulate(work.resisting, body, drag_on(model, state, body))
    drives = model.drives
    if len(state.orders):
        read_inputs(model, state, drives.program)
        execute(drives.program, 0, len(drives.program.operation))
    for drive in range(len(drives.is_torque)):
        value = _drive_value(drives, state, drive)
        if not math.isfinite(value[0] + value[1] + value[2]) and largest(state.values) < 1e100:
            work.faulty[0] = drive
        if drives.is_torque[drive]:
            apply_torque(model, work.driving, drives.on.body[drive], value)
        else:
            apply_force(
                model, work.driving, drives.on.body[drive], locate_end(model, state, drives.on, drive)[0], value
            )
    if state.ledger[HELD] != 0:
        arm, pull = hand_pull(model, state)
        apply_force(model, work.driving, int(state.ledger[HELD]), arm, pull)
    add_scaled(work.force, work.driving, 1.0)
    add_scaled(work.force, work.resisting, 1.0)
    for row in range(drives.controllers):
        put(work.force, len(work.force) - drives.controllers + row, _output(drives, len(drives.is_torque) + row))


@inline
def _drive_value(drives: Drives, state: State, drive: int) -> Vector:
    order, frequency = get(state.orders, drive), state.orders[drive, FREQUENCY]
    if frequency != 0:
        order = scale(order, math.cos(frequency * state.ledger[TIME]))
    return order if state.orders[drive, MUTE] else add(_output(drives, drive), order)


@inline
def _output(drives: Drives, drive: int) -> Vector:
    registers, outputs = drives.program.registers, drives.program.outputs
    return registers[outputs[3 * drive]], registers[outputs[3 * drive + 1]], registers[outputs[3 * drive + 2]]


@kernel
def book_work(state: State, work: Workspace, motion: Vectors, duration: float) -> None:
    """Enters in the ledger what the last applied forces do on `motion` in `duration`."""
    state.ledger[INPUT] += duration * inner(work.driving, motion)
    state.ledger[LOST] -= duration * inner(work.resisting, motion)
