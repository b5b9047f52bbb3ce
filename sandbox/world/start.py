"""Brings a scene's starting state onto its joints and constraints, and says what that changed."""

import numpy as np

from sandbox.language import tr
from sandbox.physics.bundle import Flags
from sandbox.physics.model import Model
from sandbox.physics.preparation import close_start, energies, obey_joints
from sandbox.physics.state import ANGLE, ARMED, INPUT, READINESS, WAITING, State, blank_state
from sandbox.physics.workspace import Workspace
from sandbox.world.world import World

ROUNDING = 1e-6  # a smaller share than this comes of typing six digits, and needs no notice
FARTHEST_OFF = 0.25  # of the scene's size: a start further off than this is a mistake


def starting_state(world: World, model: Model) -> State:
    """The state as the file gives it. It may still break a joint."""
    state, bodies = blank_state(model), world.bodies
    turning = model.bodies.rotor >= 0
    state.position[:] = bodies.position
    state.orientation[:, :ANGLE], state.orientation[:, ANGLE] = bodies.orientation[turning], bodies.angle[turning]
    state.motion[: len(bodies) + turning.sum()] = np.vstack([bodies.velocity, bodies.spin[turning]])
    state.events[:, READINESS] = [ARMED if actions.breaks else WAITING for actions in world.events]
    return state


def make_consistent(world: World, model: Model, start: State, work: Workspace) -> list[str]:
    notices = _close(world, model, start, work) if model.typed else []
    given = start.motion.copy()
    if not (given.any() or len(model.rows.driven)):
        return notices
    obey_joints(model, start, work, True)
    changed = np.abs(start.motion - given).max(axis=1) > ROUNDING * np.abs(given).max()
    if len(model.rows.driven):
        # A motor brings its bodies up to speed at once. That is its work, and no fault of the file.
        driven, after = start.motion.copy(), energies(model, start, work)[0]
        start.motion[:] = given
        start.ledger[INPUT] = after - energies(model, start, work)[0]
        start.motion[:] = driven
        changed &= given.any(axis=1)
    if names := _names(world, model, changed):
        notices.append(
            tr("The starting velocities broke a joint, so those of {names} were projected onto it.", names=names)
        )
    return notices


def _close(world: World, model: Model, start: State, work: Workspace) -> list[str]:
    before, gaps = start.position.copy(), np.zeros(len(model.rows))
    closed = close_start(model, start, work, gaps)
    row = int(np.abs(gaps).argmax())
    entity, moved = int(model.rows.entity[row]), np.linalg.norm(start.position - before, axis=1)
    if not closed or moved.max() > FARTHEST_OFF * model.size:
        block = world.origin(entity)[0]
        problem = tr(
            "cannot be met near where the bodies start; place them on it, and see that nothing else forbids it"
        )
        raise block.error(world.element(entity)[0].typed_key or "name", problem)
    if abs(gaps[row]) <= ROUNDING * model.size:
        return []
    distance = max(moved.max(), abs(gaps[row]))
    return [
        tr(
            "The start was off '{names}', so it was moved onto it, by {distance:.3g} m.",
            names=world.names[entity],
            distance=distance,
        )
    ]


def _names(world: World, model: Model, slots: Flags) -> str:
    rotor = model.bodies.rotor
    bodies = np.flatnonzero(slots[: len(rotor)] | ((rotor >= 0) & slots[len(rotor) + rotor]))
    return ", ".join(world.names_in(world.bodies[bodies[:5]])) + tr(" and others") * (len(bodies) > 5)
