"""Methods made of kicks and drifts: symplectic Euler, Verlet, and compositions of them.

A stage is an opening kick, a drift and a closing kick. With joints the drift is RATTLE's. Where forces depend
on velocity the closing kick is implicit, the mirror image of the opening one: that keeps the order.
RATTLE knows only joints that stand still. With motors, rolling or contact, all reactions act as forces instead.
"""

from sandbox.physics.bundle import Bundle, Floats, Vectors
from sandbox.physics.compiler import implements, inline, kernel
from sandbox.physics.dynamics import accelerate, add_gyroscopic_term
from sandbox.physics.forces import apply_forces, book_work, does_work
from sandbox.physics.joints.linear import factorise_here, linearise
from sandbox.physics.joints.projection import CLOSED, close_joints, has_joints, move_anchor, project_motion, settle
from sandbox.physics.model import Model
from sandbox.physics.rigid import coast
from sandbox.physics.state import TIME, State
from sandbox.physics.steppers.fixed_point import FixedPoint, improve, solve_motion
from sandbox.physics.steppers.step import JOINTS_OPEN, NOT_CONVERGED, OK, step
from sandbox.physics.vectors import add_scaled, assign
from sandbox.physics.workspace import Workspace, is_touching

LOW_ORDER_CLOSED = 1e-12  # a single stage errs by far more, and this saves it an iteration


class Composition(Bundle):
    opening: Floats  # by stage, as fractions of the step
    closing: Floats
    split_drift: bool  # drift once for each kick, which unequal kicks need where the drift is not exact
    mirrored: bool
    implicit: FixedPoint


@implements(step, Composition)
def _step(method: Composition, model: Model, state: State, work: Workspace, until: float, duration: float) -> int:
    working, stages = does_work(model, state, work), len(method.opening)
    merged = not working and not has_joints(model)  # each closing kick then takes in the next opening one
    for stage in range(stages):
        opening, closing = method.opening[stage] * duration, method.closing[stage] * duration
        if opening != 0 and working:
            _working_kick(model, state, work, opening)
        elif opening != 0 and not (merged and stage):
            add_scaled(state.motion, work.acceleration, opening)  # the drift's impulse undoes what joints forbid

        if method.split_drift:
            closed = _drift(method, model, state, work, opening) and _drift(method, model, state, work, closing)
        else:
            closed = _drift(method, model, state, work, opening + closing)
        if not closed:
            return JOINTS_OPEN
        state.ledger[TIME] = until if stage == stages - 1 else state.ledger[TIME] + opening + closing

        if not working:
            apply_forces(model, state, work)
            ahead = method.opening[stage + 1] * duration if merged and stage + 1 < stages else 0.0
            _kick(model, work, state.motion, closing + ahead)
        elif not method.mirrored:
            _working_kick(model, state, work, closing)
        elif closing != 0 and not _implicit_kick(method, model, state, work, closing):
            return NOT_CONVERGED
    if _by_reactions(model, work) and has_joints(model):
        if not settle(model, state, work):
            return JOINTS_OPEN
        move_anchor(work)
    return OK


@inline
def _by_reactions(model: Model, work: Workspace) -> bool:
    return not model.rows.holonomic or is_touching(work)


@inline
def _rattles(model: Model, work: Workspace) -> bool:
    return has_joints(model) and not _by_reactions(model, work)


@kernel
def _find_working_forces(model: Model, state: State, work: Workspace) -> None:
    if _by_reactions(model, work):
        linearise(model, state, work, work.current)
        accelerate(model, state, work, work.current)
        add_gyroscopic_term(model, state, work, -1.0)  # the drift has it
    else:
        apply_forces(model, state, work)


@inline
def _drift(method: Composition, model: Model, state: State, work: Workspace, duration: float) -> bool:
    if not _rattles(model, work):
        coast(model, state, duration)
        return True
    closed = close_joints(model, state, work, duration, CLOSED if len(method.opening) > 1 else LOW_ORDER_CLOSED)
    assign(work.anchor.jacobian, work.current.jacobian)
    factorise_here(model, state, work, work.anchor)
    if does_work(model, state, work):  # otherwise nothing reads the velocities before the next impulse mends them
        project_motion(model, work, work.anchor, state.motion)
    return closed


@inline
def _kick(model: Model, work: Workspace, motion: Vectors, duration: float) -> None:
    add_scaled(motion, work.acceleration, duration)
    if _rattles(model, work):
        project_motion(model, work, work.anchor, motion)


@kernel
def _working_kick(model: Model, state: State, work: Workspace, duration: float) -> None:
    """Books work at the mean of the velocities before and after, which is exactly what a kick does."""
    _find_working_forces(model, state, work)
    book_work(state, work, state.motion, duration / 2)
    _kick(model, work, state.motion, duration)
    book_work(state, work, state.motion, duration / 2)


@kernel
def _implicit_kick(method: Composition, model: Model, state: State, work: Workspace, duration: float) -> bool:
    solved = solve_motion(method, model, state, work, duration)
    book_work(state, work, method.implicit.start, duration / 2)
    book_work(state, work, state.motion, duration / 2)
    return solved


@implements(improve, Composition)
def _improve(
    method: Composition, model: Model, state: State, work: Workspace, duration: float, motion: Vectors
) -> None:
    assign(state.motion, motion)
    _find_working_forces(model, state, work)
    assign(motion, method.implicit.start)
    _kick(model, work, motion, duration)
