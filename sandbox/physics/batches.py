"""Runs compiled formulas."""

from typing import Any

from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.internals.calls import call_routine
from sandbox.physics.model import Batches, Model
from sandbox.physics.state import State


@inline
def run_on(
    routine: int, count: int, indices: Any, parameters: Floats, stride: int, model: Model, state: State,
    derived: Floats, outs: Any,
) -> float:  # fmt: skip
    """With a stride of 0, all copies share one row of parameters."""
    bodies = model.bodies
    return call_routine(
        routine,
        (
            count, indices, parameters, stride, state.values, state.motion, state.orientation, derived,
            bodies.rotor, bodies.attributes, len(bodies.rotor), outs[0], outs[1], outs[2],
        ),
    )  # fmt: skip


@inline
def run(batches: Batches, batch: int, model: Model, state: State, derived: Floats, outs: Any) -> float:
    """The sum of its results. `outs` are the three arrays that it may write to."""
    indices, parameters = (
        batches.indices[batches.index_start[batch] :],
        batches.parameters[batches.parameter_start[batch] :],
    )
    return run_on(batches.routine[batch], batches.count[batch], indices, parameters, 1, model, state, derived, outs)


@kernel
def run_all(
    batches: Batches, model: Model, state: State, derived: Floats, first: Any, second: Any, third: Any
) -> float:
    total = 0.0
    for batch in range(len(batches.routine)):
        total += run(batches, batch, model, state, derived, (first, second, third))
    return total


@inline
def sum_of(batches: Batches, model: Model, state: State, derived: Floats) -> float:
    return run_all(batches, model, state, derived, derived, derived, derived)
