"""Works out which bodies can touch, and gathers their collision shapes."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.rotations import rotated
from sandbox.physics.shapes import COLLIDE, FRICTION, RULE_WIDTH, STICK, FeatureKind, Features, Shapes
from sandbox.physics.vectors import IDENTITY
from sandbox.world.convex import Convex
from sandbox.world.solid import Solid
from sandbox.world.store import ComponentStore

MOST_GROUPS = 2000  # of bodies that [[contact]] tables tell apart: their table of pairs then takes 200 MB


@dataclass(frozen=True)
class ContactRule:
    first: Ints  # bodies
    second: Ints
    values: Floats  # a row of Shapes.rules


def apart(first: Any, second: Any) -> ContactRule:
    """That two sets of bodies never touch."""
    return ContactRule(np.asarray(first), np.asarray(second), np.where(np.arange(RULE_WIDTH) == COLLIDE, 0.0, np.nan))


def joined_pairs(world: ComponentStore) -> Ints:
    """Rows of (low, high) bodies that share a joint."""
    pairs, counts = [np.zeros((0, 2), dtype=int)], world.joints.end_count
    for count in np.unique(counts):
        starts = world.joint_start[:-1][counts == count]
        pairs += [world.joint_points.body[starts[:, None] + ends] for ends in combinations(range(count), 2)]
    found = np.unique(np.sort(np.vstack(pairs), axis=1), axis=0)
    return found[found[:, 0] != found[:, 1]]


def _ruled(world: ComponentStore, holds: Any) -> Flags:
    """The bodies of the rules for whose values this holds."""
    marked = np.zeros(len(world.bodies), dtype=bool)
    for rule in (rule for rule in world.contact_rules if holds(rule.values)):
        marked[rule.first] = marked[rule.second] = True
    return marked


def can_touch(world: ComponentStore, joined: Ints) -> Flags:
    """Whether each body has any partner that it could collide with."""
    asked = _ruled(world, lambda values: values[COLLIDE] == 1)
    solid, moving = (world.bodies.collide | asked) & world.settings.collisions, ~world.bodies.fixed
    for element in world.elements_of(Solid):
        moving[element.rows_in_table] = moving[element.carriers]
    partners = np.where(moving, solid.sum() - 1, (solid & moving).sum())
    excluded = joined[solid[joined].all(axis=1) & moving[joined].any(axis=1)]
    return solid & (asked | (partners > np.bincount(excluded.ravel(), minlength=len(solid))))


def has_friction(world: ComponentStore) -> Flags:
    """Whether any contact could turn the body."""
    surface = world.bodies.surface
    own = (surface.friction != 0) | (surface.static_friction > 0)
    return own | _ruled(world, lambda values: (values[FRICTION : FRICTION + 2] > 0).any() or values[STICK] == 1)


def _rules(world: ComponentStore) -> tuple[Ints, Floats]:
    """Each body's group, and the values for each pair of groups. A later table overrides an earlier one."""
    group = 1 * world.bodies.collide
    for members in (each for rule in world.contact_rules for each in (rule.first, rule.second)):
        group = np.unique(2 * group + np.isin(np.arange(len(group)), members), return_inverse=True)[1]
    if (count := group.max() + 1) > MOST_GROUPS:
        raise SceneError(
            tr("[[contact]] tables may tell at most {most_groups:,} groups of bodies apart", most_groups=MOST_GROUPS)
        )
    rules, apart = np.full((count, count, RULE_WIDTH), np.nan), np.unique(group[~world.bodies.collide])
    rules[apart, :, COLLIDE] = rules[:, apart, COLLIDE] = 0
    for rule in world.contact_rules:
        first, second, stated = np.unique(group[rule.first]), np.unique(group[rule.second]), ~np.isnan(rule.values)
        rules[np.ix_(first, second, stated)] = rules[np.ix_(second, first, stated)] = rule.values[stated]
    return group, rules.reshape(-1, RULE_WIDTH)


def build_shapes(world: ComponentStore, solid: Flags, turning: Flags, joined: Ints, faceted: bool = False) -> Shapes:
    # What cannot turn has no axes of its own, so its shape is stored as it stands.
    orientations, tables = np.where(turning[:, None], IDENTITY, world.bodies.orientation), list[dict[str, Any]]()
    for element in world.elements_of(Solid):
        rows = element.rows_in_table
        for piece in (element.facets() if faceted else element.colliders()) if solid[rows].any() else ():
            owners, bodies = (each if piece.copies is None else each[piece.copies] for each in (rows, element.carriers))
            if (kept := solid[owners] & (True if piece.kept is None else piece.kept)).any():
                tables.append(_table(piece, bodies, kept, orientations) | {"owner": owners[kept]})

    def column(name: str, empty: Any = ()) -> Any:
        return np.concatenate([table[name] for table in tables]) if tables else np.array(empty)

    starts, bound, (group, rules) = column("starts", np.zeros((0, 5), int)), column("bound"), _rules(world)
    return Shapes(
        **{name: column(name) for name in ("body", "owner", "centre", "rolling_radius", "is_ball")},
        bound=bound,
        lever=column("lever") * turning[column("body").astype(int)],
        thickness=np.minimum(column("thickness"), world.size),
        starts=starts + (np.cumsum(starts[:, -1]) - starts[:, -1])[:, None],
        features=Features.concatenate([table["features"] for table in tables]),
        curves=column("curves"),
        curve_start=np.cumsum(column("curve_rows")) - column("curve_rows"),
        walls=np.flatnonzero(np.isinf(bound)),
        surfaces=world.bodies.surface,
        multiplies=world.settings.multiplies,
        group=group,
        rules=rules,
        groups=group.max() + 1,
        joined=joined @ [len(world.bodies), 1],
    )


def _table(piece: Convex, bodies: Ints, kept: Flags, orientations: Floats) -> dict[str, Any]:
    count, orientation = len(bodies), orientations[bodies[kept]]

    def each(value: Any, *row: int) -> Any:
        return np.broadcast_to(value, (count, *row))[kept]

    def stacked(name: str, *row: int) -> Any:
        return np.stack([each(getattr(part, name), *row) for part in piece.parts], axis=1)

    vectors = {
        name: rotated(orientation[:, None], stacked(name, 3).astype(float)) for name in ("origin", "axis", "tangent")
    }
    columns = {name: stacked(name).ravel() for name in ("kind", "radius", "only_flat")}
    kinds = [part.kind for part in piece.parts]
    outline = sum(part.kind < FeatureKind.EDGE and not part.only_flat for part in piece.parts)
    starts = [
        0,
        outline,
        *(sum(kind < first for kind in kinds) for first in (FeatureKind.EDGE, FeatureKind.FACE)),
        len(kinds),
    ]
    is_ball, centre = kinds == [FeatureKind.VERTEX], each(piece.centre, 3).astype(float)
    has_lever = not is_ball and np.isfinite(piece.bound).all()
    return {
        "body": bodies[kept],
        "centre": rotated(orientation, centre),
        **{name: each(getattr(piece, name)) for name in ("bound", "thickness", "rolling_radius")},
        "lever": np.linalg.norm(centre, axis=1) + (each(piece.bound) if has_lever else 0),
        "is_ball": each(is_ball),
        "curves": np.reshape(piece.polynomials, (-1, 3)),
        "curve_rows": each(len(piece.polynomials)),
        "starts": each(starts, 5),
        "features": Features(**vectors, **columns, size=stacked("size", 3)),
    }
