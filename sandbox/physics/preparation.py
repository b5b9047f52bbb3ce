"""Kernels for the moments outside a run: its start, an edit, and analysis."""

from sandbox.physics.bundle import Floats, Vectors
from sandbox.physics.compiler import entry
from sandbox.physics.contact.reporting import arm_events
from sandbox.physics.energy import kinetic_energy, potential_energy
from sandbox.physics.forces import apply_forces
from sandbox.physics.joints.linear import evaluate_rows, linearise, solve, subtract_response
from sandbox.physics.joints.projection import ITERATIONS, STALLED_BUT_CLOSED, project_motion, project_velocity
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace
from sandbox.physics.state import State
from sandbox.physics.vectors import assign, clear, largest
from sandbox.physics.workspace import Workspace


@entry
def obey_joints(model: Model, state: State, work: Workspace, driven: bool) -> None:
    """Removes any velocity that would break a joint. Motors are `driven`, or else taken to stand still."""
    linearise(model, state, work, work.current)
    if driven:
        project_velocity(model, work, work.current, state.motion)
    else:
        project_motion(model, work, work.current, state.motion)


@entry
def energies(model: Model, state: State, work: Workspace) -> tuple[float, float]:
    """Kinetic and potential."""
    return kinetic_energy(model, state, work), potential_energy(model, state, work)


@entry
def arm(state: State, conditions: Floats) -> bool:
    """Marks the events that are due, and returns whether there are any."""
    return arm_events(state, conditions)


@entry
def nudge(model: Model, state: State, shift: Vectors) -> None:
    """Moves and turns each slot by its row of `shift`."""
    displace(model, state, shift, 1.0)


@entry
def survey(model: Model, state: State, work: Workspace) -> None:
    """Fills work.force with the applied forces, and work.gap and work.current.jacobian with the joints."""
    apply_forces(model, state, work)
    evaluate_rows(model, state, work, work.current)


@entry
def close_start(model: Model, state: State, work: Workspace, gaps: Floats) -> bool:
    """Moves the bodies onto their joints, however far off. `gaps` are as they were. Returns whether they closed."""
    linearise(model, state, work, work.anchor)
    assign(gaps, work.gap)
    for _ in range(ITERATIONS):
        solve(model.sparsity, work.anchor.factors, work.gap)
        clear(work.push)
        subtract_response(model.sparsity, work.anchor.response, work.gap, work.push)
        displace(model, state, work.push, 1.0)
        linearise(model, state, work, work.anchor)
        if largest(work.gap) <= STALLED_BUT_CLOSED * max(model.size, largest(state.position)):
            return True
    return False
