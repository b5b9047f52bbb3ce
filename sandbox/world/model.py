"""Builds the physics Model, and its starting State, from a World."""

import numpy as np

from sandbox.physics.bundle import Flags, Floats
from sandbox.physics.joints.sparsity import arrange
from sandbox.physics.model import ROD, Bodies, Drives, Ends, Joints, Links, Model, Torsions
from sandbox.physics.program import JUMPS
from sandbox.physics.rotations import composed, inverted, rotated
from sandbox.physics.state import ANGLE, State, blank_state
from sandbox.physics.vectors import UNTURNED
from sandbox.scene.expression import Number
from sandbox.world.assembler import Assembler, assemble_laws
from sandbox.world.components import BALL, ROPE, Points
from sandbox.world.controllers import STATES
from sandbox.world.joint_rows import joint_rows
from sandbox.world.quantities import Meaning, Vocabulary
from sandbox.world.shapes import build_shapes, can_touch, joined_pairs
from sandbox.world.world import World


def build_model(world: World) -> Model:
    joined = joined_pairs(world)
    solid = can_touch(world, joined)
    twisted = twisted_bodies(world)
    turning = _turning(world, solid) | twisted
    turns = np.where(turning[:, None], world.bodies.turn, UNTURNED)
    bodies = _bodies(world, turning)

    def ends(points: Points) -> Ends:
        return Ends(points.body, rotated(inverted(turns[points.body]), points.at - world.bodies.position[points.body]))

    table = world.links
    first, second = ends(table.first), ends(table.second)
    plain = ~(first.arm.any(axis=1) | second.arm.any(axis=1) | table.direction.any(axis=1)) & (table.law < 0)
    links = Links(first, second, table.stiffness, table.rest_length, table.damping, table.direction, table.law, plain)

    vocabulary = Vocabulary(world, bodies)
    laws, feedback = assemble_laws(vocabulary, world.laws), Assembler(vocabulary, feedback=True)
    outputs: list[Meaning] = list(world.drive_values)
    for parts in map(vocabulary.controller, world.controllers):
        outputs += [*(parts[f"{state}_rate"] for state in STATES), Number(0.0)]
    program = feedback.program(map(feedback.register, outputs))
    drives = Drives(ends(world.drives.on), world.drives.is_torque, program, len(world.controllers))

    joints = Joints(world.joints.kind, world.joint_start, ends(world.joint_points), world.joints.direction)
    rows, sparsity = arrange(joint_rows(world, turns, turning), joints.ends, bodies)
    torsions = _torsions(world, turns, turning)
    working = (bodies.drag, links.damping, torsions.damping, links.law >= 0, world.drives.entity)
    ropes = np.flatnonzero(table.kind == ROPE)
    stopped = np.isfinite(torsions.lowest).any() or torsions.max_torque.any()
    tumbling = world.settings.dimensions == 3 and np.ptp(bodies.inertia, axis=1).any()
    sprung = links.stiffness.any() or torsions.stiffness.any() or world.settings.gravitation
    conservative = not any(column.any() for column in working) and not world.controllers
    return Model(
        bodies=bodies,
        links=links,
        laws=laws,
        torsions=torsions,
        drives=drives,
        joints=joints,
        rows=rows,
        sparsity=sparsity,
        shapes=build_shapes(world, solid, turning, joined, links[ropes]),
        ropes=ropes,
        gravity=world.settings.gravity,
        gravitation=world.settings.gravitation,
        planar=world.settings.dimensions == 2,
        conservative=conservative,
        one_sided=bool(solid.any() or len(ropes) or stopped),
        ballistic=conservative and not (sprung or tumbling or len(rows)),
        twisted=bool(twisted.any() or world.controllers),
        smooth=not np.isin([*laws.program.operation, *drives.program.operation], JUMPS).any(),
        size=world.size,
        duration=world.settings.duration,
    )


def starting_state(world: World, model: Model) -> State:
    """The state as the file gives it. Its velocities may still break a joint."""
    state, bodies = blank_state(model), world.bodies
    turning = model.bodies.rotor >= 0
    state.position[:] = bodies.position
    state.turn[:, :ANGLE], state.turn[:, ANGLE] = bodies.turn[turning], bodies.angle[turning]
    state.motion[: len(bodies) + turning.sum()] = np.vstack([bodies.velocity, bodies.spin[turning]])
    return state


def _turning(world: World, solid: Flags) -> Flags:
    """The bodies that need a rotor. A ball that nothing can turn is a particle, which is cheaper."""
    bodies = world.bodies
    turning = (bodies.shape != BALL) | bodies.spin.any(axis=1) | bodies.turn[:, 1:].any(axis=1)
    turning |= solid & (bodies.friction > 0)
    return turning & ~bodies.fixed


def twisted_bodies(world: World) -> Flags:
    """The bodies that a link, joint or drive can turn."""
    bodies = world.bodies
    twisted = np.zeros(len(bodies), dtype=bool)
    for points in (world.links.first, world.links.second, world.joint_points, world.drives.on):
        twisted[points.body[(points.at != bodies.position[points.body]).any(axis=1)]] = True
    twisted[world.joint_points.body[np.repeat(world.joints.kind != ROD, world.joints.end_count)]] = True
    twisted[world.drives.on.body[world.drives.is_torque]] = True
    return twisted & ~bodies.fixed


def _bodies(world: World, turning: Flags) -> Bodies:
    table = world.bodies
    inverse_mass = np.divide(1, table.mass, out=np.zeros(len(table)), where=~table.fixed)
    # A 2D world has no freedom out of its plane.
    slides, turns = ([1, 1, 0], [0, 0, 1]) if world.settings.dimensions == 2 else ([1, 1, 1], [1, 1, 1])
    controllers = np.tile([1.0, 1.0, 0.0], (len(world.controllers), 1))
    return Bodies(
        mass=table.mass,
        drag=table.drag,
        rotor=np.where(turning, np.cumsum(turning) - 1, -1),
        inverse_mass=np.vstack([np.outer(inverse_mass, slides), turns / table.inertia[turning], controllers]),
        weight=np.vstack(
            [np.outer(table.mass * ~table.fixed, world.settings.gravity), np.zeros((turning.sum(), 3)), 0 * controllers]
        ),
        inertia=table.inertia[turning],
    )


def _torsions(world: World, turns: Floats, turning: Flags) -> Torsions:
    table = world.joints
    rows = np.flatnonzero(
        (table.stiffness > 0) | (table.damping > 0) | (table.max_torque > 0) | np.isfinite(table.lowest)
    )
    first, second = (world.joint_points.body[world.joint_start[rows] + end] for end in (0, 1))
    angles, hinges = world.bodies.angle * turning, table[rows]
    return Torsions(
        first=first,
        second=second,
        rest_angle=angles[second] - angles[first],
        rest_turn=composed(inverted(turns[first]), turns[second]),
        stiffness=hinges.stiffness,
        damping=hinges.damping,
        axis=rotated(inverted(turns[first]), hinges.direction + np.array([0, 0, world.settings.dimensions == 2])),
        lowest=hinges.lowest,
        highest=hinges.highest,
        speed=hinges.speed,
        max_torque=hinges.max_torque,
    )
