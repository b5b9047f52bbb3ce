"""What can drive a linear model, and the system from such inputs to any outputs."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from sandbox.analysis.linear.model import LinearModel, product
from sandbox.analysis.linear.slopes import Change
from sandbox.analysis.linear.statics import Stack, constrained
from sandbox.analysis.linear.system import System
from sandbox.errors import SceneError, suggest
from sandbox.formula.graph import Node
from sandbox.formula.leaves import reads
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.state import MUTE, State
from sandbox.scene.parser import normalise
from sandbox.world.given_motion import GivenMotion
from sandbox.world.units import unit_of
from sandbox.world.world import World


@dataclass(frozen=True)
class Input:
    name: str
    row: int  # of the state's orders; or for a given motion, of the bodies
    direction: Floats
    unit: str
    is_given: bool = False

    @property
    def turns(self) -> bool:
        return self.unit in ("N m", "rad")


def input_named(world: World, given: str | None) -> Input:
    """By default a controller's target, or else the first drive, or else the first given motion."""
    motions: dict[str, tuple[GivenMotion, int]] = {}
    for motion in world.given_motions:
        for entity, row in zip(motion.entities.tolist(), motion.rows(world.bodies).tolist(), strict=True):
            block, copy = world.origin(entity)
            motions |= dict.fromkeys([world.names_from(block)[copy], world.names[entity]], (motion, row))
    if not (known := [*world.controllers, *world.inputs, *motions]):
        raise SceneError(tr("this scene has no [[force]], [[torque]], [[pid]] or given motion to be the input"))
    given = normalise(given or known[0])
    name, _, axis = given.partition(".")
    if name not in known:
        raise SceneError(
            tr(
                "there is no force, torque, controller or given motion '{name}'{hint}",
                name=name,
                hint=suggest(name, known),
            )
        )
    if name in world.controllers:
        return Input(f"{name}.target", world.inputs.index(name), np.eye(3)[0], unit_of(world, f"{name}.target"))
    if name in motions:
        motion, row = motions[name]
        turns = ["", "", "angle"] if world.settings.dimensions == 2 else [f"angle_{each}" for each in "xyz"]
        parts = [*"xyz"[: world.settings.dimensions], "", ""][:3] + turns
        timed = [part for part, node in zip(parts, [*motion.position, *motion.rotation], strict=True) if reads(node)]
        if (axis := axis or timed[0]) not in parts:
            raise SceneError(
                tr(
                    "'{given}' is not an input; choose an axis, as in '{name}.{timed}'",
                    given=given,
                    name=name,
                    timed=timed[0],
                )
            )
        return Input(f"{name}.{axis}", row, np.eye(3)[parts.index(axis) % 3], "rad" if axis in turns else "m", True)
    direction = world.drives.direction[row := world.inputs.index(name)]
    if axis or not direction.any():
        if axis not in ("", *"xyz"):
            raise SceneError(tr("'{given}' is not an input; choose an axis, as in '{name}.x'", given=given, name=name))
        given, direction = f"{name}.{axis or 'x'}", np.eye(3)["xyz".index(axis)]
    return Input(given, row, direction, "N m" if world.drives.is_torque[row] else "N")


def usual_output(world: World, source: Input) -> str:
    if not source.is_given and source.row >= len(world.drives):
        return source.name.replace(".target", ".measure")
    row, axis = (
        world.moving[0] if source.is_given else world.drives.on.body[source.row],
        np.abs(source.direction).argmax(),
    )
    part = "xyz"[axis] if not source.turns else "angle" if world.settings.dimensions == 2 else f"w{'xyz'[axis]}"
    return f"{world.names[world.bodies.entity[row]]}.{part}"


def system_of(model: LinearModel, state: State, sources: list[Input], outputs: dict[str, Node]) -> System:
    """A given motion acts through its rate too, which shifting the states by a share of it takes out."""
    statics, size, count = model.statics, model.size, len(sources)
    forces, a = statics.slopes(state, model.multipliers, with_given=True), model.dynamics(*model.resistance(state))
    changes = _changes(model, state, sources)
    pushes = product(model.basis.T, product(sparse.hstack(forces), np.vstack(changes))[:, len(a) :])
    b = np.vstack([np.zeros((size, 3 * count)), product(linalg.inv(model.mass), pushes)])

    free, own = len(statics.axes), model.basis[:, :size]
    changes[Change.ACCELERATION][:free] += product(own, np.hstack([a, b])[size : 2 * size])
    rows = [(np.array([row]), node) for row, node in enumerate(outputs.values())]
    slopes = statics.slopes(state, model.multipliers, Stack(statics.variables, len(rows), [(1, rows)]), with_given=True)
    if slopes[Change.REACTION].nnz:
        both = sparse.hstack([model.masses, *(-each for each in forces)])
        unmet = product(both, np.vstack([changes[Change.ACCELERATION][:free], *changes]))
        changes[Change.REACTION] = product(np.linalg.pinv(statics.joints(state)[0].toarray().T, 1e-10), unmet)
    c, d = np.hsplit(product(sparse.hstack(slopes), np.vstack(changes)), [len(a)])
    (b, by_rate, _), (d, *ahead) = np.hsplit(b, 3), np.hsplit(d, 3)
    for name, improper in zip(outputs, np.hstack(ahead), strict=True):
        if improper.any():
            raise SceneError(
                tr("'{name}' grows without limit with the frequency of a given motion; choose a position", name=name)
            )
    b, d = (product(np.hstack([own, by]), np.vstack([np.eye(count), by_rate])) for own, by in ((b, a), (d, c)))
    return System(a, b, c, d, model.states, [source.name for source in sources], list(outputs))


def _changes(model: LinearModel, state: State, sources: list[Input]) -> list[Floats]:
    """How each kind of variable changes with the states, the inputs, their rates and the rates of those."""
    statics, size, count, states = model.statics, model.size, len(sources), len(model.states)
    orders, moved = np.zeros((*state.orders.shape, count)), np.zeros((*state.motion.shape, count))
    for number, source in enumerate(sources):
        if source.is_given:
            slot = len(state.position) + statics.model.bodies.rotor[source.row] if source.turns else source.row
            moved[slot, :, number] = source.direction
        else:
            orders[source.row, :MUTE, number] = source.direction
    given = moved.reshape(-1, count)[statics.given_axes]
    # The free bodies follow as far as their joints make them, in the way that takes no force along a coordinate.
    follow, pulls = constrained(model.masses, statics.joints(state)[0]), statics.joints(state, statics.given_axes)[0]
    following = np.transpose([follow(np.zeros(len(statics.axes)), gaps)[0] for gaps in (pulls @ given).T])
    following *= np.abs(following) > 1e-12 * np.abs(following).max()

    whole, still = np.eye(states + 3 * count), np.zeros((len(given), states + 3 * count))
    pose = model.basis @ np.delete(whole[:states], np.s_[size : 2 * size], axis=0)
    speeds = model.basis[:, :size] @ whole[size : 2 * size]
    own = pose, speeds + model.precession @ pose, model.precession @ speeds
    inputs = np.vsplit(whole[states:], 3)
    changes = [
        np.vstack([each, still]) + np.vstack([following, given]) @ by for each, by in zip(own, inputs, strict=True)
    ]
    return [*changes, np.zeros((statics.row_count, len(whole))), orders.reshape(-1, count) @ inputs[0]]
