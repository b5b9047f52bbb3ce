"""Kernels for the moments outside a run: its start, and an edit."""

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import entry
from sandbox.physics.joints.linear import linearise
from sandbox.physics.joints.projection import project_motion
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
