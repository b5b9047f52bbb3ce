"""Quantities that follow from a State alone. Feedback may read these."""

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.forces.fields import drag_on, field_energy, gravity_on, height_energy
from sandbox.physics.forces.hand import hand_pull
from sandbox.physics.forces.links import link_energy, link_geometry, tension_parts
from sandbox.physics.forces.torsions import torsion_energy
from sandbox.physics.model import Model
from sandbox.physics.program import Program
from sandbox.physics.rigid import kinetic_energy, locate_end
from sandbox.physics.state import HELD, INPUT, LOST, STARTING_ENERGY, State
from sandbox.physics.vectors import norm, subtract

# A program's inputs are one of these kinds and a subject: (body or link or index, joint or other body, axis).
(
    STORED, KINETIC, HEIGHT_ENERGY, ALL_KINETIC, ALL_POTENTIAL, SPAN, LENGTH, TENSION, LINK_FORCE, GRAVITY, DRAG, HAND,
    # The rest depend on the drives, so only an observer may read them: see observe.py.
    ACCELERATION, JOINT_FORCE, ROD_TENSION, CONTACT_FORCE, ROPE_FORCE,
) = range(17)  # fmt: skip


@kernel
def all_kinetic(model: Model, state: State) -> float:
    total = 0.0
    for body in range(len(state.position)):
        total += kinetic_energy(model, state, body)
    return total


@inline
def all_potential(model: Model, state: State) -> float:
    return field_energy(model, state) + link_energy(model, state) + torsion_energy(model, state)


@kernel
def energy_error(model: Model, state: State) -> float:
    total = all_kinetic(model, state) + all_potential(model, state)
    return total - state.ledger[STARTING_ENERGY] - state.ledger[INPUT] + state.ledger[LOST]


@kernel
def read_inputs(model: Model, state: State, program: Program) -> None:
    for index in range(len(program.input_kind)):
        kind = program.input_kind[index]
        subject, axis = int(program.input_subject[index, 0]), int(program.input_subject[index, 2])
        if kind == STORED:
            value = state.values[subject]
        elif kind == KINETIC:
            value = kinetic_energy(model, state, subject)
        elif kind == HEIGHT_ENERGY:
            value = height_energy(model, state, subject)
        elif kind == ALL_KINETIC:
            value = all_kinetic(model, state)
        elif kind == ALL_POTENTIAL:
            value = all_potential(model, state)
        elif kind == SPAN:
            ends = model.joints.ends
            value = norm(
                subtract(locate_end(model, state, ends, subject + 1)[1], locate_end(model, state, ends, subject)[1])
            )
        elif kind == GRAVITY:
            value = gravity_on(model, state, subject)[axis]
        elif kind == DRAG:
            value = drag_on(model, state, subject)[axis]
        elif kind == HAND:
            value = hand_pull(model, state)[1][axis] if state.ledger[HELD] == subject else 0.0
        elif kind < ACCELERATION:
            value, rate, direction, _, _ = link_geometry(model, state, subject)
            if kind != LENGTH:
                elastic, viscous = tension_parts(model, subject, value, rate)
                value = (elastic + viscous) * (direction[axis] if kind == LINK_FORCE else 1.0)
        else:
            continue
        program.registers[program.input_register[index]] = value
