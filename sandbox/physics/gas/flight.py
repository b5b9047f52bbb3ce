"""A ball's path between impacts, in closed form, and what an impact does to it."""

import math

from sandbox.physics.bundle import Matrix
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.gas.store import FIRST, GAIN, IMPULSE, LOSS, NORMAL, SECOND, WHEN, Gas
from sandbox.physics.model import Model
from sandbox.physics.rigid import spin_of, turn_rotor
from sandbox.physics.state import GRAB_POINT, HAND_DAMPING, HELD, IMPACTS, INPUT, LOST, TARGET, State
from sandbox.physics.touches import read
from sandbox.physics.vectors import Vector, accumulate, add, cross, dot, get, multiply, norm, put, scale, subtract


@inline
def is_held(state: State, body: int) -> bool:
    return 0 < body == state.ledger[HELD]


@inline
def path(gas: Gas, model: Model, state: State, body: int, time: float) -> tuple[Vector, Vector]:
    """Its position and velocity."""
    if is_held(state, body):
        place, velocity, _ = held_path(gas, model, state, body, time)
        return place, velocity
    gone, velocity, pull = time - gas.since[body], get(state.motion, body), get(gas.pull, body)
    mean = add(velocity, scale(pull, gone / 2))
    return add(get(state.position, body), scale(mean, gone)), add(velocity, scale(pull, gone))


@kernel
def held_path(gas: Gas, model: Model, state: State, body: int, time: float) -> tuple[Vector, Vector, float]:
    """On the hand's critically damped spring. Also gives a bound on its acceleration from then on."""
    rate, gone = state.ledger[HAND_DAMPING] * model.bodies.inverse_mass[body, 0] / 2, time - gas.since[body]
    rest = add(subtract(get(state.hand, TARGET), get(state.hand, GRAB_POINT)), scale(get(gas.pull, body), rate**-2))
    offset, fading = subtract(get(state.position, body), rest), math.exp(-rate * gone)
    growth = add(get(state.motion, body), scale(offset, rate))
    offset, growth = scale(add(offset, scale(growth, gone)), fading), scale(growth, fading)
    velocity = subtract(growth, scale(offset, rate))
    return add(rest, offset), velocity, rate * (norm(add(growth, velocity)) + norm(growth) / math.e)


@kernel
def fly(gas: Gas, model: Model, state: State, body: int, time: float) -> None:
    place, velocity = path(gas, model, state, body, time)
    if is_held(state, body):
        before, fall = get(state.motion, body), dot(get(gas.pull, body), subtract(place, get(state.position, body)))
        state.ledger[INPUT] += model.bodies.mass[body] * ((dot(velocity, velocity) - dot(before, before)) / 2 - fall)
    put(state.position, body, place)
    put(state.motion, body, velocity)
    if model.bodies.rotor[body] >= 0:
        turn_rotor(model, state, model.bodies.rotor[body], scale(spin_of(model, state, body), time - gas.since[body]))
    gas.since[body] = time


@kernel
def replay(gas: Gas, model: Model, state: State, log: Matrix, row: int) -> None:
    """One impact."""
    bodies, impulse = model.bodies, read(log, row, IMPULSE)
    for side in range(2):
        shape = int(log[row, SECOND if side else FIRST])
        body = model.shapes.body[shape]
        if bodies.inverse_mass[body, 0] > 0:
            fly(gas, model, state, body, log[row, WHEN])
            accumulate(state.motion, body, scale(impulse, (2 * side - 1) * bodies.inverse_mass[body, 0]))
            if bodies.rotor[body] >= 0:
                slot, twist = len(bodies.mass) + bodies.rotor[body], cross(impulse, read(log, row, NORMAL))
                accumulate(
                    state.motion,
                    slot,
                    multiply(get(bodies.inverse_mass, slot), scale(twist, model.shapes.bound[shape])),
                )
    state.ledger[LOST] += log[row, LOSS]
    state.ledger[INPUT] += log[row, GAIN]
    state.ledger[IMPACTS] += log[row, GAIN] == 0
