"""Kernels for the moments outside a run: its start, an edit, and analysis."""

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import entry
from sandbox.physics.forces.total import apply_forces
from sandbox.physics.joints.linear import linearise
from sandbox.physics.joints.projection import project_motion
from sandbox.physics.joints.rows import evaluate_rows
from sandbox.physics.measure import all_kinetic, all_potential
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace
from sandbox.physics.state import State
from sandbox.physics.workspace import Workspace


@entry
def obey_joints(model: Model, state: State, work: Workspace) -> None:
    """Removes any velocity that would break a joint."""
    linearise(model, state, work, work.current)
    project_motion(model, work, work.current, state.motion)


@entry
def energies(model: Model, state: State) -> tuple[float, float]:
    """Kinetic and potential."""
    return all_kinetic(model, state), all_potential(model, state)


@entry
def nudge(model: Model, state: State, shift: Vectors) -> None:
    """Moves and turns each slot by its row of `shift`."""
    displace(model, state, shift, 1.0)


@entry
def survey(model: Model, state: State, work: Workspace) -> None:
    """Fills work.force with the applied forces, and work.gap and work.current.jacobian with the joints."""
    apply_forces(model, state, work)
    evaluate_rows(model, state, work.gap, work.current.jacobian)
