"""Evaluates a program of quantities on stored states, whichever solver made them."""

from sandbox.physics.bundle import Floats, Matrix
from sandbox.physics.compiler import entry, kernel
from sandbox.physics.dynamics import accelerate
from sandbox.physics.frames import Frames
from sandbox.physics.joints.linear import REDUNDANT, factorise, linearise
from sandbox.physics.joints.projection import constrain
from sandbox.physics.model import Model, Program
from sandbox.physics.programs import derive_reactions, find_results
from sandbox.physics.rigid import respond_all
from sandbox.physics.state import State
from sandbox.physics.touches import apply_touches
from sandbox.physics.vectors import add_scaled, assign, clear
from sandbox.physics.workspace import Workspace

_QUIET_SHIFT = 1e-9  # shares a load evenly among redundant joints, where rounding would otherwise decide


@entry
def observe(
    model: Model, state: State, work: Workspace, program: Program, frames: Frames, derived: Floats, out: Matrix
) -> None:
    """A row of results for each frame, using `state` and `derived` as scratch."""
    for row in range(len(frames.states)):
        assign(state.values, frames.states[row])
        touches = frames.touches[frames.touch_start[row] : frames.touch_start[row + 1]]
        observe_state(model, state, work, program, touches, frames.measured[row], derived, out[row])


@kernel
def observe_state(
    model: Model,
    state: State,
    work: Workspace,
    program: Program,
    touches: Matrix,
    measured: Floats,
    derived: Floats,
    out: Floats,
) -> None:
    if program.reads_reactions:
        apply_touches(model, state, work, touches, work.load)
        _find_reactions(model, state, work)
        clear(work.load)
        if len(measured) and measured[0] == measured[0]:
            _explain(model, state, work, measured)
        derive_reactions(program, model, work, touches, derived)
    find_results(program, model, state, work, derived, out)


@kernel
def _find_reactions(model: Model, state: State, work: Workspace) -> None:
    linearise(model, state, work, work.current)
    if work.current.weakest[0] < REDUNDANT:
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
