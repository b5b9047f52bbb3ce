"""Makes positions, velocities and accelerations obey the joints."""

import math

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.joints.linear import (
    SHIFT,
    add_rates,
    evaluate_rows,
    factorise,
    factorise_here,
    is_delicate,
    linearise,
    solve,
    subtract_response,
)
from sandbox.physics.model import Model
from sandbox.physics.rigid import coast, displace
from sandbox.physics.state import State
from sandbox.physics.vectors import add_scaled, assign, clear, largest
from sandbox.physics.workspace import Linearisation, Workspace

CLOSED = 4e-15  # gaps relative to the largest coordinate
STALLED_BUT_CLOSED = 1e-12
ITERATIONS = 30


@inline
def has_joints(model: Model) -> bool:
    return len(model.rows.entity) > 0


@kernel
def constrain(model: Model, work: Workspace, linear: Linearisation, motion: Vectors) -> None:
    """Changes `motion` as little as the masses allow, so that J·motion + work.bias = 0.

    work.multiplier is then −λ: for an acceleration, the joints' force is Jᵀ·λ.
    """
    clear(work.multiplier)
    for _ in range(3 if is_delicate(linear) else 1):
        assign(work.gap, work.bias)
        add_rates(model.sparsity, linear.jacobian, motion, work.gap)
        solve(model.sparsity, linear.factors, work.gap)
        subtract_response(model.sparsity, linear.response, work.gap, motion)
        add_scaled(work.multiplier, work.gap, 1.0)


@kernel
def project_motion(model: Model, work: Workspace, linear: Linearisation, motion: Vectors) -> None:
    """For a change of motion: removes what the joints forbid."""
    clear(work.bias)
    constrain(model, work, linear, motion)


@kernel
def project_velocity(model: Model, work: Workspace, linear: Linearisation, motion: Vectors) -> None:
    """For the motion itself, which must also keep up with motors and whatever else moves with time."""
    assign(work.bias, linear.offset)
    constrain(model, work, linear, motion)


@kernel
def close_joints(model: Model, state: State, work: Workspace, flight: float, closed: float) -> bool:
    """Pushes along the joint forces of work.anchor until every gap is closed. Leaves only J in work.current.

    With a `flight` time this is SHAKE: the push is an impulse, after which the bodies coast for that time.
    With 0 it moves the bodies directly.
    """
    assign(work.base.integrated, state.integrated)
    reach = max(model.size, largest(state.position))
    # Near a singular position a small gap hides a large displacement, so go on until rounding stops us.
    newton = is_delicate(work.anchor)
    tolerance = 0.0 if newton else closed * reach
    previous = math.inf
    for iteration in range(2 * ITERATIONS):
        if iteration % ITERATIONS == 0:
            clear(work.push)
            previous = math.inf
        if iteration:
            assign(state.integrated, work.base.integrated)
        if flight != 0:
            add_scaled(state.motion, work.push, 1 / flight)
            coast(model, state, flight)
        elif iteration:
            displace(model, state, work.push, 1.0)
        evaluate_rows(model, state, work, work.current)
        gap = largest(work.gap)
        slow = gap > previous / 4
        if gap <= tolerance or (slow and gap < STALLED_BUT_CLOSED * reach):
            return True
        previous, newton = gap, newton or slow
        solver = direction = work.anchor
        if iteration >= ITERATIONS:  # an anchor exactly at a singular position lacks a direction that we need
            solver = direction = work.current
            linearise(model, state, work, solver)
        elif newton:
            solver = work.current
            factorise(model.sparsity, work, solver, direction.response, SHIFT)
        solve(model.sparsity, solver.factors, work.gap)
        subtract_response(model.sparsity, direction.response, work.gap, work.push)
    return False


@kernel
def settle(model: Model, state: State, work: Workspace) -> bool:
    """Closes the joints, then removes any velocity that would open them. Leaves work.current at the result."""
    closed = close_joints(model, state, work, 0.0, CLOSED)
    factorise_here(model, state, work, work.current)
    project_velocity(model, work, work.current, state.motion)
    return closed


@kernel
def move_anchor(work: Workspace) -> None:
    assign(work.anchor.jacobian, work.current.jacobian)
    assign(work.anchor.offset, work.current.offset)
    assign(work.anchor.response, work.current.response)
    assign(work.anchor.factors, work.current.factors)
    assign(work.anchor.weakest, work.current.weakest)
