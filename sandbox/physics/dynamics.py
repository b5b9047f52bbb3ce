"""The equations of motion: the acceleration of every slot at a given State."""

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.forces.total import apply_forces
from sandbox.physics.joints.projection import constrain, has_joints
from sandbox.physics.joints.rows import evaluate_bias
from sandbox.physics.model import Model
from sandbox.physics.rigid import angular_momentum, respond
from sandbox.physics.state import State
from sandbox.physics.vectors import accumulate, cross, get
from sandbox.physics.workspace import Linearisation, Workspace


@kernel
def _add_gyroscopic_term(model: Model, state: State, work: Workspace) -> None:
    for rotor in range(len(state.turn)):
        slot = len(state.position) + rotor
        torque = cross(angular_momentum(model, state, rotor), get(state.motion, slot))
        accumulate(work.acceleration, slot, respond(model, state, slot, torque))


@inline
def accelerate(model: Model, state: State, work: Workspace, linear: Linearisation) -> None:
    """Fills work.acceleration and work.multiplier. `linear` must be the joints at this state."""
    apply_forces(model, state, work)
    if not model.planar:
        _add_gyroscopic_term(model, state, work)
    if has_joints(model):
        evaluate_bias(model, state, work.bias)
        constrain(model, work, linear, work.acceleration)
