"""How each body is free to move, and with what inertia."""

import numpy as np

from sandbox.formula.laws import Pairs, Stores
from sandbox.formula.leaves import ATTRIBUTES
from sandbox.physics.bundle import Flags
from sandbox.physics.model import Bodies
from sandbox.world.changing_mass import CORE
from sandbox.world.colliders import has_friction
from sandbox.world.components import BALL, WALL, Pairing
from sandbox.world.recipes import turned_bodies
from sandbox.world.world import World

WALL_REACH = 1e6  # scene sizes: a moving wall may be struck at any distance from its own point
POINT_INERTIA = 1e-9  # of mass × size²: what a point mass gets where a joint must turn it


def turning_bodies(world: World, solid: Flags) -> Flags:
    """The bodies that need a rotor. A ball that nothing can turn is a particle, which is cheaper."""
    bodies = world.bodies
    turning = (bodies.shape != BALL) | bodies.spin.any(axis=1) | bodies.orientation[:, 1:].any(axis=1)
    turning |= world.can_change  # so that its State stays the same
    return (turning | (solid & has_friction(world))) & ~bodies.fixed & bodies.inertia.any(axis=1)


def twisted_bodies(world: World) -> Flags:
    """The bodies that a law can turn."""
    twisted = np.zeros(len(world.bodies), dtype=bool)
    for term in world.terms:
        for rows in turned_bodies([Stores(term.energy)] if isinstance(term, Pairs) else term.laws):
            twisted[np.concatenate(term.sets) if isinstance(term, Pairs) else rows] = True
    twisted[world.joint_points.body[np.repeat(world.joints.kind != Pairing.STRUT, world.joints.end_count)]] = True
    for solid in world.solids:
        twisted[solid.carriers[solid.carriers != solid.rows_in_table]] = True
    return (twisted & ~world.bodies.fixed) | world.bodies.given


def build_bodies(world: World, turning: Flags) -> Bodies:
    table = world.bodies
    mass = np.where(table.given, world.lent_mass, table.mass)
    inertia = np.where(table.inertia > 0, table.inertia, POINT_INERTIA * mass[:, None] * world.size**2)
    reach = world.size * np.where(table.shape[table.given] == WALL, WALL_REACH, 1.0)
    inertia[table.given] = world.lent_mass * reach[:, None] ** 2
    for changing in world.changing_masses:
        mass[changing.rows] *= CORE
    inverse_mass = np.divide(1, mass, out=np.zeros(len(table)), where=~table.fixed | table.given)
    tables = np.pad(world.tables, (0, -len(world.tables) % len(table))).reshape(-1, len(table))
    # A 2D world has no freedom out of its plane.
    slides, turns = ([1, 1, 0], [0, 0, 1]) if world.settings.dimensions == 2 else ([1, 1, 1], [1, 1, 1])
    controllers = np.tile([1.0, 1.0, 0.0], (len(world.controllers), 1))
    return Bodies(
        mass=table.mass,
        is_driven=table.given,
        rotor=np.where(turning, np.cumsum(turning) - 1, -1),
        inverse_mass=np.vstack([np.outer(inverse_mass, slides), turns / inertia[turning], controllers]),
        inertia=inertia[turning],
        attributes=np.vstack([*map(world.attribute, ATTRIBUTES), tables]),
    )
