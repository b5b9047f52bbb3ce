"""Forces that act at a distance or through a medium: gravity, mutual gravitation and drag."""

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.model import Model
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, accumulate, add, dot, get, norm, scale, subtract
from sandbox.physics.workspace import Workspace


@inline
def height_energy(model: Model, state: State, body: int) -> float:
    return 0.0 - dot(get(model.bodies.weight, body), get(state.position, body))


@inline
def _attraction(model: Model, state: State, body: int, other: int) -> tuple[Vector, float]:
    """The force on `body`, G·m·m′/r² towards the other, and the pair's energy −G·m·m′/r."""
    strength = model.gravitation * model.bodies.mass[body] * model.bodies.mass[other]
    if strength == 0:
        return ZERO, 0.0
    span = subtract(get(state.position, other), get(state.position, body))
    nearness = 1 / norm(span)
    return scale(span, strength * nearness * nearness * nearness), -strength * nearness


@kernel
def attract(model: Model, state: State, work: Workspace) -> None:
    for body in range(len(state.position)):
        for other in range(body):
            force = _attraction(model, state, body, other)[0]
            accumulate(work.force, body, force)
            accumulate(work.force, other, scale(force, -1.0))


@kernel
def gravity_on(model: Model, state: State, body: int) -> Vector:
    total = get(model.bodies.weight, body)
    for other in range(len(state.position) if model.gravitation else 0):
        if other != body:
            total = add(total, _attraction(model, state, body, other)[0])
    return total


@kernel
def field_energy(model: Model, state: State) -> float:
    total = 0.0
    for body in range(len(state.position)):
        total += height_energy(model, state, body)
        for other in range(body if model.gravitation else 0):
            total += _attraction(model, state, body, other)[1]
    return total


@inline
def drag_on(model: Model, state: State, body: int) -> Vector:
    return scale(get(state.motion, body), -model.bodies.drag[body])
