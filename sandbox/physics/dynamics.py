"""The equations of motion: the acceleration of every slot at a given State."""

from sandbox.physics.batches import run_all
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.forces import apply_forces
from sandbox.physics.internals.calls import call_entry
from sandbox.physics.joints.projection import constrain, has_joints
from sandbox.physics.model import Model
from sandbox.physics.rigid import angular_momentum, respond
from sandbox.physics.state import State
from sandbox.physics.vectors import accumulate, cross, get, scale
from sandbox.physics.workspace import CONTACT_ROUTINE, CONTACT_STORE, FED, Linearisation, Workspace, is_touching


@kernel
def add_gyroscopic_term(model: Model, state: State, work: Workspace, share: float) -> None:
    for rotor in range(0 if model.planar else len(state.orientation)):
        slot = len(state.position) + rotor
        torque = cross(angular_momentum(model, state, rotor), get(state.motion, slot))
        accumulate(work.acceleration, slot, respond(model, state, slot, scale(torque, share)))


@inline
def evaluate_bias(model: Model, state: State, work: Workspace) -> None:
    run_all(model.rows.bias, model, state, work.derived, work.bias, work.bias, work.bias)


@kernel
def accelerate(model: Model, state: State, work: Workspace, linear: Linearisation) -> None:
    """Fills work.acceleration and work.multiplier. `linear` must be the joints at this state."""
    apply_forces(model, state, work)
    if not model.planar:
        add_gyroscopic_term(model, state, work, 1.0)
    if is_touching(work):
        call_entry(work.contact[CONTACT_ROUTINE], (work.contact[CONTACT_STORE], model, state, work, linear))
    if has_joints(model):
        evaluate_bias(model, state, work)
        constrain(model, work, linear, work.acceleration)
        for row in model.rows.driven:
            work.power[FED] += work.multiplier[row] * linear.offset[row]
