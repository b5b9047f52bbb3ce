"""What pymunk has no faithful part for. It needs no pymunk, so the answer is instant."""

import numpy as np

from sandbox.formula.laws import Reacts, Term
from sandbox.language import name_text, tr
from sandbox.physics.shapes import STICK, FeatureKind
from sandbox.world.build import Build


def pymunk_obstacle(build: Build) -> str | None:
    """Why it must stand aside, if it must. Forces that it lacks are applied from outside, and are no obstacle."""
    world, shapes = build.world, build.model.shapes
    if not build.model.planar:
        return tr("it is a 2D engine, and the scene is 3D")
    for actions in world.events:
        if actions.added or actions.removed:
            name = world.names[actions.entity]
            if actions.breaks:
                return tr("its bodies and joints are fixed from the start, and '{name}' can break", name=name)
            return tr(
                "its bodies and joints are fixed from the start, and '{name}' adds or removes something", name=name
            )
    if not world.present.all():
        return tr("it runs whole scenes only, and '{name}' is not active", name=world.names[world.present.argmin()])
    for changing in world.changing_masses:
        return tr("its masses are constant, and that of '{name}' changes", name=world.names[changing.entities[0]])
    for term in world.terms:
        if isinstance(term, Term) and not term.in_pymunk and term.of_kind(Reacts):
            entity = int(term.entity[0])
            part = world.element(entity)[0].unlike_pymunk
            return tr(part, kind=name_text(world.origin(entity)[0].kind), name=world.names[entity])
    surface, solid = shapes.surfaces, np.isin(np.arange(len(world.bodies)), shapes.owner)
    ellipses = shapes.body[shapes.features.kind[shapes.starts[:, 0]] == FeatureKind.ELLIPSOID]
    for lacking, bodies in (
        (tr("ellipses"), np.isin(np.arange(len(solid)), ellipses)),
        (tr("rolling friction"), surface.rolling_friction > 0),
        (tr("static friction"), surface.static_friction > np.nan_to_num(surface.friction)),
    ):
        if (bodies & solid).any():
            return tr(
                "it has no {lacking}, which '{name}' needs",
                lacking=lacking,
                name=world.names_in(world.bodies[bodies & solid])[0],
            )
    for rule in world.contact_rules:
        friction, static, rolling, *_ = rule.values
        if static > np.nan_to_num(friction) or rolling > 0 or rule.values[STICK] == 1:
            return tr("it has no static friction, rolling friction or sticking, which a [[contact]] asks for")
    return None
