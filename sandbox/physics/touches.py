"""Touches: the forces of contact and of stops at one moment, as any solver reports them."""

from enum import IntEnum

from sandbox.physics.batches import run_all
from sandbox.physics.bundle import Matrix, Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.model import Model
from sandbox.physics.rigid import apply_force, apply_torque
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, accumulate, add, cross, dot, get, norm, scale, subtract
from sandbox.physics.workspace import Workspace

# A touch is a row of these. Between SHAPES, the load is the force on the second body, and the couple is that of
# rolling friction. Otherwise the source is a stop, and the load is its multiplier alone.
FIRST, SECOND, SOURCE, LOAD, FIRST_ARM, SECOND_ARM, NORMAL, COUPLE, TOUCH_WIDTH = 0, 1, 2, 3, 6, 9, 12, 15, 18
SHAPES = -1


class ContactPart(IntEnum):
    """Of what one body does to another. The first three are the force's components."""

    X, Y, Z, NORMAL, FRICTION, TORQUE = range(6)


@inline
def read(touches: Matrix, touch: int, column: int) -> Vector:
    return touches[touch, column], touches[touch, column + 1], touches[touch, column + 2]


@inline
def write(touches: Matrix, touch: int, column: int, vector: Vector) -> None:
    touches[touch, column], touches[touch, column + 1], touches[touch, column + 2] = vector


@kernel
def write_contact(
    touches: Matrix, touch: int, first: int, second: int, first_arm: Vector, second_arm: Vector, normal: Vector,
    load: Vector, couple: Vector,
) -> None:  # fmt: skip
    touches[touch, FIRST], touches[touch, SECOND], touches[touch, SOURCE] = first, second, SHAPES
    for column, vector in (
        (LOAD, load),
        (FIRST_ARM, first_arm),
        (SECOND_ARM, second_arm),
        (NORMAL, normal),
        (COUPLE, couple),
    ):
        write(touches, touch, column, vector)


@inline
def write_stop(touches: Matrix, touch: int, stop: int, multiplier: float) -> None:
    write_contact(touches, touch, 0, 0, ZERO, ZERO, ZERO, (multiplier, 0.0, 0.0), ZERO)
    touches[touch, SOURCE] = stop


@inline
def evaluate_stops(model: Model, state: State, work: Workspace) -> None:
    run_all(model.stops.batches, model, state, work.derived, work.stop_table, work.stop_jacobian, work.stop_action)


@kernel
def apply_stop(model: Model, work: Workspace, stop: int, multiplier: float, forces: Vectors) -> None:
    for entry in range(model.stops.entry_start[stop], model.stops.entry_start[stop + 1]):
        accumulate(forces, model.stops.entry_slot[entry], scale(get(work.stop_action, entry), multiplier))


@kernel
def stop_rate(model: Model, work: Workspace, stop: int, motion: Vectors) -> float:
    """J·motion"""
    rate = 0.0
    for entry in range(model.stops.entry_start[stop], model.stops.entry_start[stop + 1]):
        rate += dot(get(work.stop_jacobian, entry), get(motion, model.stops.entry_slot[entry]))
    return rate


@kernel
def apply_touches(model: Model, state: State, work: Workspace, touches: Matrix, forces: Vectors) -> None:
    evaluate_stops(model, state, work)
    for touch in range(len(touches)):
        if touches[touch, SOURCE] != SHAPES:
            apply_stop(model, work, int(touches[touch, SOURCE]), touches[touch, LOAD], forces)
            continue
        for column, arm, sign in ((FIRST, FIRST_ARM, -1.0), (SECOND, SECOND_ARM, 1.0)):
            body = int(touches[touch, column])
            apply_force(model, forces, body, read(touches, touch, arm), scale(read(touches, touch, LOAD), sign))
            apply_torque(model, forces, body, scale(read(touches, touch, COUPLE), sign))


@kernel
def contact_sum(touches: Matrix, body: int, other: int, part: int) -> float:
    """Of what `other` does to `body`, over all the points at which they touch."""
    total = ZERO
    for touch in range(len(touches)):
        first, second = touches[touch, FIRST], touches[touch, SECOND]
        if touches[touch, SOURCE] != SHAPES or min(first, second) != min(body, other) or first + second != body + other:
            continue
        load, normal = read(touches, touch, LOAD), read(touches, touch, NORMAL)
        if part == ContactPart.NORMAL:
            load = scale(normal, dot(load, normal))
        elif part == ContactPart.FRICTION:
            load = subtract(load, scale(normal, dot(load, normal)))
        elif part == ContactPart.TORQUE:
            arm = read(touches, touch, SECOND_ARM if second == body else FIRST_ARM)
            load = add(cross(arm, load), read(touches, touch, COUPLE))
        total = add(total, scale(load, 1.0 if second == body else -1.0))
    if part == ContactPart.NORMAL or part == ContactPart.FRICTION:
        return norm(total)
    return total[min(part, 2)]
