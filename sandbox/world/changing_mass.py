"""A mass that changes with time, as m(t)·a = F.

The solver's masses are constant. So the body keeps a small core, and the rest of its inertia is that of an unseen
flywheel of mass M, geared to it by s(t), where core + M·s² = m. That gives m·a + ½·ṁ·v = F. A force of ½·ṁ·v cancels
the second term, and its work is the kinetic energy that the flow of mass carries.

Potentials read the mass off a clock, a body whose motion is given, so that what they gain by it is input too.
"""

from functools import cached_property

import numpy as np

from sandbox.formula.derivatives import Load, rate
from sandbox.formula.graph import TIME, Node, apply, rewritten, total, where
from sandbox.formula.laws import Account, Acts, Holds, Law, Term
from sandbox.formula.leaves import Body, Taken, parameter
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.physics.bundle import Ints
from sandbox.world.components import NOTHING, BodyTable, ChangingMass
from sandbox.world.counters import located
from sandbox.world.element import Element
from sandbox.world.store import ComponentStore

CORE = 1e-4  # of its mass at the start, which it may not fall below
MOST_CHANGING = 100  # bodies: every formula that reads a mass has a term for each


class _Inertia(Term):
    """Part of m·a, and so no force in a diagram."""

    @cached_property
    def loads(self) -> dict[Body, Load]:
        return {}


def changing_mass(owner: Element, table: BodyTable, rows: Ints, mass: Node) -> ChangingMass:
    world, block, body = owner.world, owner.block, owner.body(rows)
    block.require("mass", ~table.fixed, tr("only a body that can move may have a mass that changes"))
    count = block.count + sum(len(each.rows) for each in world.changing_masses)
    block.require(
        "mass",
        count <= MOST_CHANGING,
        tr("at most {most_changing} masses may change with time", most_changing=MOST_CHANGING),
    )
    (mass,), switches = located([mass])
    gearing = apply("sqrt", (mass - parameter(CORE * table.mass)) / parameter(world.lent_mass))
    velocity = table.velocity * owner.values(gearing)[:, None]
    flywheel = owner.body(world.add_points(owner, "flywheel", NOTHING, table.position, velocity))
    # The clock runs so slowly that it stays within the scene.
    speed = parameter(table.extent.max() / world.settings.duration)
    clock = owner.body(world.add_given_points(owner, "clock", NOTHING, Vector(speed * TIME)))
    (by_clock,) = rewritten([mass], {TIME: clock.position.x / speed}.get)
    laws = list[Law]()
    for own, geared in list(zip(body.velocity, flywheel.velocity, strict=True))[: owner.dimensions]:
        laws += [Holds(rate=geared - gearing * own), Acts(own, rate(mass) * own / 2, Account.INPUT)]
    return ChangingMass(owner.entities, rows, by_clock, _Inertia(owner.entities, laws, key="mass", counters=switches))


def mass_of(world: ComponentStore, body: Body, anyone: bool = False) -> Node:
    """With `anyone`, the Body stands in for others than its rows."""
    changes = []
    for each in world.changing_masses:
        for copy in np.flatnonzero(np.isin(each.rows, body.rows) | anyone):
            is_it = apply("==", body.attribute("entity"), parameter(each.entities[copy]))
            changes.append(where(is_it, Taken(np.array([copy])).nodes([each.by_clock])[0] - body.mass, 0))
    return body.mass + total(changes)
