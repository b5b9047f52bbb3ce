"""Takes what is absent out of the physics and the picture. The State keeps its layout, so a run can go on."""

from dataclasses import replace

import numpy as np

from sandbox.formula.graph import Node, where
from sandbox.formula.laws import Acts, Holds, Law, Limits, Pairs, Restores, Slips, Stores, Term
from sandbox.formula.leaves import parameter
from sandbox.physics.bundle import Flags
from sandbox.world.components import NOTHING
from sandbox.world.store import ComponentStore


def take_out(world: ComponentStore) -> None:
    """A link or a joint goes with any of its bodies."""
    present, bodies, links, joints = world.present, world.bodies, world.links, world.joints
    here = present[bodies.entity]
    present[links.entity] &= here[links.first.body] & here[links.second.body]
    np.logical_and.at(present, np.repeat(joints.entity, joints.end_count), here[world.joint_points.body])
    world.joint_points = world.joint_points[np.repeat(present[joints.entity], joints.end_count)]
    world.links, world.joints = links[present[links.entity]], joints[present[joints.entity]]
    still = ~here[:, None] & ~bodies.given[:, None]
    world.bodies = replace(
        bodies,
        shape=np.where(here, bodies.shape, NOTHING),
        velocity=np.where(still, 0, bodies.velocity),
        spin=np.where(still, 0, bodies.spin),
    )


def where_present(present: Flags, formula: Node, otherwise: float = 0.0) -> Node:
    return formula if present.all() else where(parameter(present, often_zero=True), formula, otherwise)


def among_present(world: ComponentStore, term: Term | Pairs) -> Term | Pairs:
    if world.present.all():
        return term
    here = world.present[world.bodies.entity]
    if isinstance(term, Pairs):
        return replace(term, sets=[rows[here[rows] & world.present[max(term.entity, 0)]] for rows in term.sets])
    present = world.present[np.maximum(term.entity, 0)]
    for body in replace(term).loads:  # of a copy, as the laws are about to change
        present = present & (body.is_controller or here[body.rows])
    return term if present.all() else replace(term, laws=[_gated(law, present) for law in term.laws])


def _gated(law: Law, present: Flags) -> Law:
    """One with a multiplier is changed in place, since quantities know the multiplier by its law."""
    gate = parameter(present, often_zero=True)
    match law:
        case Stores():
            return Stores(gate * law.energy)
        case Acts():
            return replace(law, force=gate * law.force)
        case Restores():
            return replace(law, tension=gate * law.tension, integrand=gate * law.integrand)
        case Holds():
            law.measure = law.measure and gate * law.measure
        case Limits():
            law.gap = where(gate, law.gap, 1)
        case Slips():
            law.bound = gate * law.bound
    law.rate = gate * law.rate
    return law
