"""Laws that act on every body: uniform gravity, mutual gravitation and drag."""

from collections.abc import Iterator

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.laws import Account, Acts, Pairs, Stores, Term
from sandbox.formula.leaves import Body, Written, parameter
from sandbox.formula.vector import Vector
from sandbox.world.changing_mass import mass_of
from sandbox.world.store import ComponentStore

GRAVITY, DRAG = -1, -2  # in place of an entity
FIELDS = {"gravity": GRAVITY, "drag": DRAG}


def height_energy(world: ComponentStore, body: Body) -> Node:
    """Zero at the scene's zero of height, and for a fixed body."""
    pulls = world.settings.gravity * ~world.bodies.fixed[body.rows, None]
    gravity = Vector(*(parameter(pulls[:, axis], Written("gravity", axis), True) for axis in range(body.dimensions)))
    descent = gravity.dot(body.position)
    if (written := world.file.document.world.zero_height) is not None:
        descent += gravity.length * parameter(world.settings.zero_height, Written(None, written))
    return 0 - mass_of(world, body) * descent


def field_terms(world: ComponentStore) -> Iterator[Term | Pairs]:
    settings, bodies = world.settings, world.bodies
    if settings.gravity.any() and len(world.moving):
        weighed = Body(world.moving, settings.dimensions)
        yield Term(np.full(len(world.moving), GRAVITY), [Stores(height_energy(world, weighed))], in_pymunk=True)
    if settings.gravitation:
        first, second = (Body(np.zeros(1, int), settings.dimensions) for _ in range(2))
        constant = parameter(settings.gravitation, Written(None, world.file.document.world.gravitation))
        energy = -constant * mass_of(world, first, True) * mass_of(world, second, True) / distance(first, second)
        yield Pairs(GRAVITY, [np.flatnonzero(bodies.mass > 0)], first, second, energy)
    if len(dragged := np.flatnonzero((bodies.drag + bodies.quadratic_drag) * ~bodies.fixed)):
        body = Body(dragged, settings.dimensions)
        drag = body.attribute("drag")
        if bodies.quadratic_drag[dragged].any():
            drag += body.attribute("quadratic_drag") * body.velocity.length
        laws = [Acts(velocity, -drag * velocity, Account.LOST) for velocity in body.velocity]
        yield Term(np.full(len(dragged), DRAG), laws[: settings.dimensions])


def distance(first: Body, second: Body) -> Node:
    return (second.position - first.position).length
