"""Evaluates a program of quantities on stored states, whichever solver made them."""

from sandbox.physics.bundle import Floats, Matrix
from sandbox.physics.compiler import entry, kernel
from sandbox.physics.contacts.store import FIRST, LOAD, SECOND, SHAPES, SOURCE
from sandbox.physics.contacts.touches import apply_touches
from sandbox.physics.dynamics import accelerate
from sandbox.physics.frames import Frames
from sandbox.physics.joints.linear import factorise, is_delicate, linearise
from sandbox.physics.joints.projection import constrain
from sandbox.physics.measure import ACCELERATION, CONTACT_FORCE, JOINT_FORCE, ROPE_FORCE, read_inputs
from sandbox.physics.model import DISTANCE, Model
from sandbox.physics.program import Program, execute
from sandbox.physics.rigid import respond_all
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, add, add_scaled, assign, clear, dot, get, scale
from sandbox.physics.workspace import Workspace

_QUIET_SHIFT = 1e-9  # shares a load evenly among redundant joints, where rounding would otherwise decide


@entry
def observe(model: Model, state: State, work: Workspace, program: Program, frames: Frames, out: Matrix) -> None:
    """A row of outputs for each frame, using `state` as scratch."""
    needs_forces = False
    for kind in program.input_kind:
        needs_forces = needs_forces or kind >= ACCELERATION
    for row in range(len(frames.states)):
        assign(state.values, frames.states[row])
        read_inputs(model, state, program)
        if needs_forces:
            touches = frames.touches[frames.touch_start[row] : frames.touch_start[row + 1]]
            assign(work.load, model.bodies.weight)
            apply_touches(model, touches, work.load)
            _find_forces(model, state, work)
            if frames.measured.shape[1] and frames.measured[row, 0] == frames.measured[row, 0]:
                _explain(model, state, work, frames.measured[row])
            _read_forces(model, work, program, touches)
        execute(program, 0, len(program.operation))
        for column in range(len(program.outputs)):
            out[row, column] = program.registers[program.outputs[column]]


@kernel
def _find_forces(model: Model, state: State, work: Workspace) -> None:
    linearise(model, state, work, work.current)
    if is_delicate(work.current):
        factorise(model.sparsity, work, work.current, work.current.response, _QUIET_SHIFT)
    accelerate(model, state, work, work.current)


@kernel
def _explain(model: Model, state: State, work: Workspace, acceleration: Floats) -> None:
    """Finds the joint forces that best account for m·a less the applied forces."""
    respond_all(model, state, work.force, work.push)
    add_scaled(work.push, acceleration, -1.0)
    clear(work.bias)
    constrain(model, work, work.current, work.push)
    assign(work.acceleration, acceleration)


@kernel
def _read_forces(model: Model, work: Workspace, program: Program, touches: Matrix) -> None:
    for index in range(len(program.input_kind)):
        kind, subjects = program.input_kind[index], program.input_subject
        subject, joint, axis = int(subjects[index, 0]), int(subjects[index, 1]), int(subjects[index, 2])
        if kind < ACCELERATION:
            continue
        if kind == ACCELERATION:
            value = work.acceleration[subject, axis]
        elif kind >= CONTACT_FORCE:
            value = 0.0
            for touch in range(len(touches)):
                first, second, load = touches[touch, FIRST], touches[touch, SECOND], touches[touch, LOAD + axis]
                if kind == ROPE_FORCE:
                    value -= load * (touches[touch, SOURCE] == subject)
                elif touches[touch, SOURCE] == SHAPES:
                    value += load * ((first == joint and second == subject) - (first == subject and second == joint))
        else:
            force, outward = _joint_force(model, work, joint, subject)
            value = force[axis] if kind == JOINT_FORCE else -dot(force, outward)
        program.registers[program.input_register[index]] = value


@kernel
def _joint_force(model: Model, work: Workspace, joint: int, body: int) -> tuple[Vector, Vector]:
    """The joint's force on the body and, if the body ends a rod, the direction out of the rod there."""
    sparsity, force, outward = model.sparsity, ZERO, ZERO
    for row in range(len(work.multiplier)):
        if model.rows.joint[row] == joint:
            for place in range(sparsity.entry_start[row], sparsity.entry_start[row + 1]):
                if sparsity.entry_slot[place] == body:
                    force = add(force, scale(get(work.current.jacobian, place), -work.multiplier[row]))
                    if model.rows.kind[row] == DISTANCE:
                        outward = get(work.current.jacobian, place)
    return force, outward
