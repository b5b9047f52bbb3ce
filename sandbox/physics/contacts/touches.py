"""The record of loaded points: it reports contact forces, and starts the next solve near its answer."""

import math

from sandbox.physics.bundle import Matrix, Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.store import (
    CHOSEN,
    FIRST,
    FIRST_ARM,
    KEY,
    LIMIT,
    LOAD,
    POINTS,
    SECOND,
    SECOND_ARM,
    SOURCE,
    TOUCHES,
    Contacts,
)
from sandbox.physics.model import Model
from sandbox.physics.rigid import apply_force, apply_torque
from sandbox.physics.vectors import ZERO, Vector, add, dot, get, put, scale, subtract


@inline
def read(touches: Matrix, touch: int, column: int) -> Vector:
    return touches[touch, column], touches[touch, column + 1], touches[touch, column + 2]


@inline
def write(
    touches: Matrix,
    touch: int,
    key: int,
    first: int,
    second: int,
    source: int,
    load: Vector,
    first_arm: Vector,
    second_arm: Vector,
) -> None:
    touches[touch, KEY], touches[touch, FIRST], touches[touch, SECOND], touches[touch, SOURCE] = (
        key,
        first,
        second,
        source,
    )
    touches[touch, LOAD], touches[touch, LOAD + 1], touches[touch, LOAD + 2] = load
    touches[touch, FIRST_ARM], touches[touch, FIRST_ARM + 1], touches[touch, FIRST_ARM + 2] = first_arm
    touches[touch, SECOND_ARM], touches[touch, SECOND_ARM + 1], touches[touch, SECOND_ARM + 2] = second_arm


@kernel
def adopt_impulses(contacts: Contacts, duration: float) -> None:
    """Takes the chosen points' impulses, spread over `duration`, as the only contact forces."""
    points, rate = contacts.points, 1 / duration
    for point in range(contacts.tally[POINTS]):
        points.pressure[point] = 0.0
    for point in contacts.chosen[: contacts.tally[CHOSEN]]:
        points.pressure[point] = points.impulse[point] * rate
        put(points.shear, point, scale(get(points.grip, point), rate))


@kernel
def remember(contacts: Contacts) -> None:
    points, count = contacts.points, 0
    for point in range(contacts.tally[POINTS]):
        if points.pressure[point] != 0:
            load = add(scale(get(points.normal, point), points.pressure[point]), get(points.shear, point))
            first_arm, second_arm = get(points.first_arm, point), get(points.second_arm, point)
            write(
                contacts.touches,
                count,
                points.key[point],
                points.first[point],
                points.second[point],
                points.source[point],
                load,
                first_arm,
                second_arm,
            )
            count += 1
    contacts.tally[TOUCHES] = count


@kernel
def recall(contacts: Contacts) -> None:
    """Gives each touch's load to the nearest new point of the same pair."""
    points, touches, count, start = contacts.points, contacts.touches, contacts.tally[POINTS], 0
    for point in range(count):
        points.pressure[point] = 0.0
        put(points.shear, point, ZERO)
    for touch in range(contacts.tally[TOUCHES]):
        key = int(touches[touch, KEY])
        while start < count and points.key[start] < key:
            start += 1
        point, best, shortest = start, -1, math.inf
        while point < count and points.key[point] == key:
            offset = subtract(get(points.second_arm, point), read(touches, touch, SECOND_ARM))
            if best < 0 or dot(offset, offset) < shortest:
                best, shortest = point, dot(offset, offset)
            point += 1
        if best >= 0:
            normal, load = get(points.normal, best), read(touches, touch, LOAD)
            pressure = dot(load, normal)
            points.pressure[best] += pressure
            if points.source[best] > LIMIT and points.friction[best] > 0:
                put(points.shear, best, add(get(points.shear, best), subtract(load, scale(normal, pressure))))


@kernel
def apply_touches(model: Model, touches: Matrix, forces: Vectors) -> None:
    for touch in range(len(touches)):
        first, second, load = int(touches[touch, FIRST]), int(touches[touch, SECOND]), read(touches, touch, LOAD)
        if touches[touch, SOURCE] <= LIMIT:
            apply_torque(model, forces, first, scale(load, -1.0))
            apply_torque(model, forces, second, load)
        else:
            apply_force(model, forces, first, read(touches, touch, FIRST_ARM), scale(load, -1.0))
            apply_force(model, forces, second, read(touches, touch, SECOND_ARM), load)
