"""Each ball's next event, and the soonest of them all, after Lubachevsky's event-driven molecular dynamics."""

import math

from sandbox.physics.collision.detection import TOLERANCE
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.gas.flight import held_path, is_held, path
from sandbox.physics.gas.store import LEAVES, Gas
from sandbox.physics.model import Model
from sandbox.physics.shapes import OUTLINE
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, dot, get, norm, subtract

ROUNDING = 1e-13  # of their speeds: two that approach more slowly do not


@kernel
def list_partners(gas: Gas) -> None:
    """From the detector's pairs."""
    pairs, start, count = gas.detector.pairs, gas.partner_start, gas.detector.pair_count[0]
    for shape in range(len(start)):
        start[shape] = 0
    for pair in range(count):
        start[pairs[pair, 0]] += 1
        start[pairs[pair, 1]] += 1
    for shape in range(1, len(start)):
        start[shape] += start[shape - 1]
    for pair in range(count):
        for side in range(2):
            start[pairs[pair, side]] -= 1
            gas.partners[start[pairs[pair, side]]] = pairs[pair, 1 - side]


@inline
def wall_normal(gas: Gas, model: Model, wall: int) -> Vector:
    return get(gas.detector.found.placed.axis, model.shapes.starts[wall, OUTLINE])


@inline
def skin(gas: Gas, model: Model) -> float:
    """m: how far a pair on a curved path may overlap before that is seen."""
    return TOLERANCE / 10 * min(model.size, 1e3 * gas.radius)


@inline
def _time_to_close(gap: float, rate: float, pressing: float) -> float:
    """The first root of gap + rate·t − pressing·t²/2."""
    squared = rate * rate + 2 * pressing * gap
    if rate < 0 and squared >= 0:
        return 2 * gap / (math.sqrt(squared) - rate)
    return (rate + math.sqrt(squared)) / pressing if pressing > 0 else math.inf


@inline
def swerve(gas: Gas, model: Model, state: State, body: int, time: float) -> float:
    """A bound on how far the hand makes its acceleration differ from its own."""
    return held_path(gas, model, state, body, time)[2] + norm(get(gas.pull, body)) if is_held(state, body) else 0.0


@kernel
def foresee(gas: Gas, model: Model, state: State, ball: int, now: float, end: float) -> None:
    """Between paths that curve against each other this is never late, and looking again converges on the impact."""
    shapes, body = model.shapes, model.shapes.body[ball]
    place, velocity = path(gas, model, state, body, now)
    pull, own_swerve = get(gas.pull, body), swerve(gas, model, state, body, now)
    squared, gone = dot(velocity, velocity), subtract(place, get(gas.detector.found.centre, ball))
    reach = gas.detector.reach[ball] - (norm(pull) + own_swerve) * (end - now) ** 2 / 2
    room, partner, slowest = reach * abs(reach) - dot(gone, gone), LEAVES, ROUNDING * math.sqrt(squared)
    soonest = _time_to_close(room, -2 * dot(gone, velocity), 2 * squared) if room > 0 else 0.0
    for other in gas.partners[gas.partner_start[ball] : gas.partner_start[ball + 1]]:
        theirs = shapes.body[other]
        where, speed = path(gas, model, state, theirs, now)
        span, closing, reach = (
            subtract(place, where),
            subtract(velocity, speed),
            shapes.bound[ball] + shapes.bound[other],
        )
        unknown, bend = own_swerve + swerve(gas, model, state, theirs, now), subtract(get(gas.pull, theirs), pull)
        if reach < math.inf and unknown == 0 and bend == ZERO:
            gap, rate, pressing = dot(span, span) - reach * reach, 2 * dot(span, closing), -2 * dot(closing, closing)
            if rate >= -2 * slowest * reach:
                continue
        elif reach < math.inf:
            gap, rate, pressing = norm(span) - reach, dot(span, closing) / norm(span), unknown + norm(bend)
            unknown = pressing
        else:
            normal = wall_normal(gas, model, other)
            gap, rate, pressing = (
                dot(span, normal) - shapes.bound[ball],
                dot(closing, normal),
                unknown + dot(bend, normal),
            )
        if gap <= 0 and rate < -slowest:
            time = 0.0
        else:
            gap = max(gap, 0.0) + (skin(gas, model) if unknown > 0 else 0.0)
            time = _time_to_close(gap, rate if gap > 0 or rate > 0 else 0.0, pressing)
        if time < soonest:
            soonest, partner = time, other
    gas.due[ball], gas.partner[ball], gas.seen[ball] = now + soonest, partner, gas.impacts[max(partner, 0)]


@inline
def play_off(gas: Gas, node: int) -> None:
    first, second = gas.winners[2 * node], gas.winners[2 * node + 1]
    gas.winners[node] = second if gas.due[second] < gas.due[first] else first


@kernel
def reschedule(gas: Gas, model: Model, state: State, ball: int, now: float, end: float) -> None:
    foresee(gas, model, state, ball, now, end)
    node = (len(gas.due) + ball) // 2
    while node:
        play_off(gas, node)
        node //= 2
