"""What touches or overlaps as a scene starts."""

import numpy as np

from sandbox.errors import RunError
from sandbox.language import tr
from sandbox.physics.collision.detection import find_points_now, new_detector
from sandbox.physics.collision.manifold import COUNT, Points
from sandbox.physics.model import Model
from sandbox.physics.state import State
from sandbox.world.world import World

MOST_POINTS = 5_000_000
MOST_AT_ONE_PLACE = 100  # bodies, which make 5,000 pairs. No one stacks more on purpose.
OVERLAP = 0.01  # of the thinner shape: less than this is rounding in the file


def usual_room(model: Model) -> int:
    """For points of contact."""
    return 64 + 6 * len(model.shapes) + len(model.stops)


def more_room(room: int) -> int:
    if room > MOST_POINTS:
        raise RunError(
            tr(
                "more than {most_points:,} pairs are close at once: are many bodies at one place, or very fast?",
                most_points=MOST_POINTS,
            )
        )
    return 2 * room


def refuse_crowding(world: World, model: Model) -> None:
    bodies = np.unique(model.shapes.body[np.isfinite(model.shapes.bound)])
    if len(bodies) <= MOST_AT_ONE_PLACE:
        return
    # Those in one cell, as wide as a typical body is thick, all overlap.
    cells = np.floor(world.bodies.position[bodies] / np.median(model.shapes.thickness) * 2)
    _, first, counts = np.unique(cells @ np.sqrt([1, 2, 3]), return_index=True, return_counts=True)
    if counts.max() > MOST_AT_ONE_PLACE:
        block = world.origin(int(world.bodies.entity[bodies[first[counts.argmax()]]]))[0]
        key = next(key for key in ("position", "from", "vertices") if key in block.spec.attributes())
        cure = tr("does it leave out i, j or k, the number of the copy?") if block.shape else tr("move them apart")
        raise block.error(
            key, tr("{counts:,} bodies that collide start at one place: {cure}", counts=counts.max(), cure=cure)
        )


def near_points(model: Model, state: State) -> Points:
    """Where shapes touch or overlap as they stand."""
    room = usual_room(model)
    while len(model.shapes):
        if find_points_now(model, state, detector := new_detector(model, state, room)):
            return detector.found.points[: detector.found.tally[COUNT]]
        room = more_room(room)
    return Points.zeros(0)


def starting_overlaps(model: Model, state: State) -> list[tuple[int, int]]:
    """Pairs of bodies."""
    points, shapes = near_points(model, state), model.shapes
    points = points[points.gap < -OVERLAP * np.minimum(shapes.thickness[points.first], shapes.thickness[points.second])]
    return list(
        dict.fromkeys(zip(shapes.body[points.first].tolist(), shapes.body[points.second].tolist(), strict=True))
    )


def overlap_notices(world: World, model: Model, start: State) -> list[str]:
    if not (pairs := starting_overlaps(model, start)):
        return []
    first, second = world.names_in(world.bodies[sorted(pairs[0])])
    others = tr(", as do {count} other pairs", count=len(pairs) - 1) * (len(pairs) > 1)
    return [
        tr(
            "{first} and {second} overlap at the start{others}; they will part without gaining speed.",
            first=first,
            second=second,
            others=others,
        )
    ]
