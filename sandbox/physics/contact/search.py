"""Finds the first moment in a step at which any guard falls through 0, on the step's dense output."""

import math

from sandbox.physics.bundle import Floats
from sandbox.physics.collision.detection import TOLERANCE, clearance, list_pairs
from sandbox.physics.collision.manifold import OVERFLOWED
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contact.guards import APART, THE_REST, Subject, other_margins, pair_margins, set_depths
from sandbox.physics.contact.store import CONTACTS, NO_STOP, Store
from sandbox.physics.model import Model
from sandbox.physics.shapes import END, OUTLINE
from sandbox.physics.state import ANGLE, FIRST_POSITION
from sandbox.physics.steppers.dense import TERMS, Dense, orientations_start, travel
from sandbox.physics.steppers.flow import SHARE, Flow
from sandbox.physics.steppers.proposal import bend
from sandbox.physics.steppers.step import NO_ROOM, OK
from sandbox.physics.vectors import assign, get, largest, norm, subtract
from sandbox.physics.workspace import Workspace

MOST_TURN = 0.25  # rad between two looks at a shape with corners
NUDGE = 1e-4  # of an interval, over which slopes are measured
FINEST_DIP, FINEST_WAVE = 1e-7, 1e-3  # of a step: the shortest intervals that are split to look for each
CLEAR_SLOPE = 100  # depths over an interval: a gentler slope may be rounding
RESOLUTION = 2e-16  # of a step
ROOT_STEPS = 200
MOST_LOOKS = 2000  # after which the step ends where the search has got to, so that no step is long in the making


@kernel
def _look(
    store: Store, model: Model, work: Workspace, dense: Dense, subject: Subject, share: float, out: Floats
) -> float:
    """Fills `out` with the margins above their levels. Returns a pair's distance."""
    distance = 0.0
    if subject[0] < 0:
        other_margins(store, model, work, dense, share, out)
    else:
        distance = pair_margins(store, model, dense, subject, share, out)
    for guard in range(len(out)):
        out[guard] -= store.margins.level[guard]
    return distance


@kernel
def _find_slopes(
    store: Store,
    model: Model,
    work: Workspace,
    dense: Dense,
    subject: Subject,
    share: float,
    nudge: float,
    values: Floats,
    slopes: Floats,
) -> None:
    _look(store, model, work, dense, subject, share + nudge, slopes)
    for guard in range(len(slopes)):
        slopes[guard] = (slopes[guard] - values[guard]) / nudge


@inline
def _has_crossed(margins: Floats) -> bool:
    crossed = False
    for margin in margins:
        crossed |= margin < 0
    return crossed


@kernel
def _refine(
    store: Store, model: Model, work: Workspace, dense: Dense, subject: Subject, count: int, low: float, high: float
) -> float:
    """Just past the first crossing between the two, by the Illinois method."""
    margins = store.margins
    left, right, probe = margins.left[:count], margins.right[:count], margins.probe[:count]
    weight, side = 1.0, 0
    for step in range(ROOT_STEPS):
        share, is_near = 1.0, True
        for guard in range(count):
            if right[guard] < 0:
                is_near &= right[guard] >= -margins.slack[guard] / 10
                share = min(
                    share, weight * left[guard] / (weight * left[guard] - right[guard] - margins.slack[guard] / 20)
                )
        if is_near or high - low <= 2 * RESOLUTION:
            break
        trial = low + (high - low) * (share if 0 <= share <= 1 and step % 4 != 3 else 0.5)
        trial = min(max(trial, low + RESOLUTION), high - RESOLUTION)
        _look(store, model, work, dense, subject, trial, probe)
        if _has_crossed(probe):
            high, weight, side = trial, weight / 2 if side > 0 else 1.0, 1
            assign(right, probe)
        else:
            low, weight, side = trial, weight * 2 if side < 0 else 1.0, -1
            assign(left, probe)
    return high


@kernel
def _doubtful_place(store: Store, count: int, width: float, watches_waves: bool) -> float:
    """Where within an interval a guard might have dipped through 0 and back, as a share of it; 1 if nowhere."""
    margins, place = store.margins, 1.0
    for guard in range(count):
        left, right = margins.left[guard], margins.right[guard]
        fall, rise = width * margins.left_slope[guard], width * margins.right_slope[guard]
        # At the steeper slope all the way, as a gap need not be convex: it is not where a face ends in a corner.
        if fall < 0 < rise and width > FINEST_DIP and left + right < max(-fall, rise):
            meeting = (left - right + rise) / (rise - fall)  # of the tangents
            place = min(place, min(max(meeting, 0.05), 0.95) if 0 < meeting < 1 else 0.5)
        # Whatever the other end shows, as that may be the gap of other features.
        noise = CLEAR_SLOPE * margins.slack[guard]
        if width > FINEST_DIP and left + noise < -fall / 2:
            place = min(place, max(1.5 * left / -fall, 0.05))
        if width > FINEST_DIP and right + noise < rise / 2:
            place = min(place, min(1 - 1.5 * right / rise, 0.95))
        if (
            watches_waves
            and width > FINEST_WAVE
            and abs(right - left - (fall + rise) / 2) > (left + right) / 4 + margins.slack[guard]
        ):
            place = min(place, 0.45)
    return place


@kernel
def _search(
    store: Store,
    model: Model,
    work: Workspace,
    dense: Dense,
    subject: Subject,
    end: float,
    speed: float,
    shortest: float,
    longest: float,
) -> float:
    """The share of the step at which the subject's first event comes, or `end`.

    A pair whose distance changes by at most `speed` needs no look until it could have closed that. Other looks are
    from `shortest` to `longest` apart.
    """
    margins = store.margins
    count = 2 if subject[0] >= 0 else len(model.stops.kind) + model.events.width + 2 * store.tally[CONTACTS]
    left, right, left_slope, right_slope = (
        margins.left[:count],
        margins.right[:count],
        margins.left_slope[:count],
        margins.right_slope[:count],
    )
    for guard in range(count):
        margins.level[guard] = 0.0
    distance = _look(store, model, work, dense, subject, 0.0, left)
    set_depths(store, model, work, dense, subject)
    for guard in range(count):
        margins.level[guard] = min(left[guard], 0.0) - margins.slack[guard]
        left[guard] -= margins.level[guard]
    low, has_slopes = 0.0, False
    for _ in range(MOST_LOOKS):
        if not (low < end and low + distance / speed < end):
            return end
        is_clear = distance / speed >= shortest
        high = min(low + (distance / speed * 0.9 if is_clear else min(shortest, longest)), end)
        while True:
            further = _look(store, model, work, dense, subject, high, right)
            if _has_crossed(right):
                return _refine(store, model, work, dense, subject, count, low, high)
            if is_clear:
                break
            if not has_slopes:
                _find_slopes(store, model, work, dense, subject, low, NUDGE * (high - low), left, left_slope)
            _find_slopes(store, model, work, dense, subject, high, -NUDGE * (high - low), right, right_slope)
            place, has_slopes = (
                _doubtful_place(store, APART + 1 if subject[0] >= 0 else count, high - low, subject[0] < 0),
                True,
            )
            if place == 1:
                break
            high = low + place * (high - low)
        low, distance, has_slopes = high, max(further, 0.0) if subject[3] == subject[2] else 0.0, not is_clear
        assign(left, right)
        assign(left_slope, right_slope)
    return low


@kernel
def _turning(model: Model, dense: Dense, shape: int) -> float:
    """A bound on how fast a shape with corners turns, in radians for the whole step."""
    rotor = model.bodies.rotor[model.shapes.body[shape]]
    if rotor < 0 or model.shapes.lever[shape] == 0:
        return 0.0
    start = orientations_start(dense.start) + 5 * rotor
    return travel(dense, start + ANGLE, -1, 1) if model.planar else 2.5 * travel(dense, start, -1, 4)


@kernel
def _find_reaches(store: Store, model: Model, dense: Dense) -> None:
    shapes, rounding = model.shapes, 2 * TOLERANCE * max(model.size, 0.03 * largest(dense.start.position))
    for shape in range(len(shapes.body)):
        body, reach = shapes.body[shape], 0.0
        if not store.detector.near.passive[shape]:
            reach = travel(dense, FIRST_POSITION + 3 * body, -1, 3) + shapes.lever[shape] * min(
                _turning(model, dense, shape), 2.0
            )
            if dense.shape[TERMS] == 1:  # a line, which is yet to be bent
                change = norm(subtract(get(dense.end.motion, body), get(dense.start.motion, body)))
                reach = 2 * reach + change * dense.duration[0]
        store.detector.reach[shape] = reach + rounding


@kernel
def cut(store: Store, model: Model, work: Workspace, flow: Flow) -> int:
    """Sets the share of the step that holds."""
    dense, detector, shapes, point, end, contact = (
        flow.dense,
        store.detector,
        model.shapes,
        store.contacts.point,
        1.0,
        0,
    )
    _find_reaches(store, model, dense)
    detector.found.tally[OVERFLOWED] = 0
    if not list_pairs(model, dense.start, detector):
        return NO_ROOM
    for pair in range(detector.pair_count[0]):  # all are measured before any shape is placed elsewhere in the step
        store.clearance[pair] = clearance(
            model, detector.found, int(detector.pairs[pair, 0]), int(detector.pairs[pair, 1])
        )
    watches = len(model.stops.kind) > (model.switches if flow.terms.fixed else 0) or model.events.width > 0
    for is_essential in model.stops.is_essential:
        watches |= is_essential
    for each in range(store.tally[CONTACTS]):
        watches |= norm(get(store.contacts.slipping, each)) > 0
    if flow.terms.fixed and not flow.terms.straight and (watches or detector.pair_count[0]):
        bend(model, work, dense, flow.terms)
    longest = 1.0 if dense.shape[TERMS] <= 3 else 0.25  # a long step of high order may hold most of a swing
    if watches:
        end = _search(store, model, work, dense, THE_REST, end, 1.0, longest, longest)
    for pair in range(detector.pair_count[0]):
        first, second, closed = int(detector.pairs[pair, 0]), int(detector.pairs[pair, 1]), contact
        while contact < store.tally[CONTACTS] and store.contacts.stop[contact] == NO_STOP:
            if point.first[contact] != first or point.second[contact] != second:
                break
            contact += 1
        first_turning, second_turning = _turning(model, dense, first), _turning(model, dense, second)
        speed = travel(dense, FIRST_POSITION + 3 * shapes.body[second], FIRST_POSITION + 3 * shapes.body[first], 3)
        speed += shapes.lever[first] * first_turning + shapes.lever[second] * second_turning
        is_simple = (
            max(
                shapes.starts[first, END] - shapes.starts[first, OUTLINE],
                shapes.starts[second, END] - shapes.starts[second, OUTLINE],
            )
            == 1
        )
        if speed * end <= max(store.clearance[pair], 0.0) or (is_simple and contact > closed):
            continue
        # Nothing passes through a wall. Other shapes are looked at before either has moved by its thickness.
        thickness = (
            math.inf if shapes.bound[first] == math.inf else min(shapes.thickness[first], shapes.thickness[second])
        )
        shortest = min(thickness / speed, MOST_TURN / (first_turning + second_turning), longest)
        end = _search(store, model, work, dense, (first, second, closed, contact), end, speed, shortest, longest)
    flow.clock[SHARE] = end
    return NO_ROOM if detector.found.tally[OVERFLOWED] else OK
