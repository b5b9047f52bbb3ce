"""What pymunk has no faithful part for. It needs no pymunk, so the answer is instant."""

import numpy as np

from sandbox.formula.laws import Reacts, Term
from sandbox.physics.collision.shapes import STICK, FeatureKind
from sandbox.world.build import Build


def pymunk_obstacle(build: Build) -> str | None:
    """Why it must stand aside, if it must. Forces that it lacks are applied from outside, and are no obstacle."""
    world, shapes = build.world, build.model.shapes
    if not build.model.planar:
        return "it is a 2D engine, and the scene is 3D"
    for actions in world.events:
        if actions.added or actions.removed:
            verb = "can break" if actions.breaks else "adds or removes something"
            return f"its bodies and joints are fixed from the start, and '{world.names[actions.entity]}' {verb}"
    if not world.present.all():
        return f"it runs whole scenes only, and '{world.names[world.present.argmin()]}' is not active"
    for changing in world.changing_masses:
        return f"its masses are constant, and that of '{world.names[changing.solid.entities[0]]}' changes"
    for term in world.terms:
        if isinstance(term, Term) and not term.in_pymunk and term.of_kind(Reacts):
            entity = int(term.entity[0])
            part = world.element(entity)[0].unlike_pymunk
            return f"it has nothing like {part}the {world.origin(entity)[0].kind} '{world.names[entity]}'"
    surface, solid = shapes.surfaces, np.isin(np.arange(len(world.bodies)), shapes.owner)
    ellipses = shapes.body[shapes.features.kind[shapes.starts[:, 0]] == FeatureKind.ELLIPSOID]
    for lacking, bodies in (
        ("ellipses", np.isin(np.arange(len(solid)), ellipses)),
        ("rolling friction", surface.rolling_friction > 0),
        ("static friction", surface.static_friction > np.nan_to_num(surface.friction)),
    ):
        if (bodies & solid).any():
            return f"it has no {lacking}, which '{world.names_in(world.bodies[bodies & solid])[0]}' needs"
    for rule in world.contact_rules:
        friction, static, rolling, *_ = rule.values
        if static > np.nan_to_num(friction) or rolling > 0 or rule.values[STICK] == 1:
            return "it has no static friction, rolling friction or sticking, which a [[contact]] asks for"
    return None
