"""Impacts: instant changes of velocity, by Poisson's law of restitution with Coulomb friction.

All points that are closing are resolved together, which keeps symmetry. Points that this sets closing are
resolved in the next round, which carries a blow down Newton's cradle.
"""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.impulses import choose, rate_at, solve_impulses, strike
from sandbox.physics.contacts.store import CHOSEN, LIMIT, MOTOR, POINTS, WORKED, Contacts
from sandbox.physics.joints.projection import has_joints, project_motion
from sandbox.physics.measure import all_kinetic
from sandbox.physics.model import Model
from sandbox.physics.state import IMPACTS, LOST, State
from sandbox.physics.vectors import get, scale
from sandbox.physics.workspace import Workspace

TOUCHING = 1e-5  # of a point's slop
LIVELY = 0.9  # a loaded point at least this elastic passes a blow on; any other just bears it
ROUNDS, CROWDED_ROUNDS, DULL_ROUNDS = 2000, 24, 2  # in a crowd, only lively points get more than the last
MOST_WORK = 100_000
GIVE = 400.0  # slops
CROWD_CALM = 12.0  # a crowd jostles, and its dull points must not take that for blows


@kernel
def find_rest_speeds(model: Model, state: State, contacts: Contacts, dt: float) -> None:
    """A bounce that the forces would undo within a step is no bounce: so a dying one ends in finite work."""
    points = contacts.points
    for point in range(contacts.tally[POINTS]):
        first, second = points.first[point], points.second[point]
        if points.source[point] <= LIMIT:
            first, second = contacts.spin_slot[first], contacts.spin_slot[second]
        urge = (1 - points.restitution[point]) * max(contacts.urge[first], contacts.urge[second])
        if points.restitution[point] >= 0.5:
            urge = max(urge, -rate_at(model, contacts, contacts.free, point))
        speed = abs(state.motion[second, 0]) + abs(state.motion[second, 1]) + abs(state.motion[second, 2])
        points.rest_speed[point] = urge * dt / 2 + 1e-9 * speed + 1e-7 * points.slop[point] / dt


@inline
def would_sink(contacts: Contacts, point: int, approach: float) -> bool:
    """In a crowd a lively point bounces late, slightly overlapped, as one caught between two could not bounce early."""
    points = contacts.points
    return points.gap[point] + approach < -(GIVE * points.slop[point] if points.restitution[point] >= LIVELY else 0.0)


@kernel
def crowd_time(model: Model, state: State, contacts: Contacts) -> float:
    """How long a segment may be if no lively point is to sink deeper than it may."""
    points, longest = contacts.points, math.inf
    for point in range(contacts.tally[POINTS]):
        if points.restitution[point] >= LIVELY:
            longest = min(longest, GIVE * points.slop[point] / abs(rate_at(model, contacts, state.motion, point)))
    return longest


@inline
def _is_touching(contacts: Contacts, point: int) -> bool:
    points = contacts.points
    return points.source[point] != MOTOR and points.gap[point] <= points.slop[point] * (
        1.0 if points.pressure[point] > 0 else TOUCHING
    )


@inline
def _is_struck(model: Model, state: State, contacts: Contacts, point: int, early: float, lively_only: bool) -> bool:
    points, rest = contacts.points, contacts.points.rest_speed[point]
    if points.source[point] == MOTOR:
        return False
    if early > 0 and points.restitution[point] < LIVELY:
        if lively_only or points.pressure[point] > 0:
            return False
        rest *= CROWD_CALM
    rate = rate_at(model, contacts, state.motion, point)
    return rate < -rest and (_is_touching(contacts, point) or (early > 0 and would_sink(contacts, point, rate * early)))


@kernel
def resolve_impacts(model: Model, state: State, work: Workspace, contacts: Contacts, early: float) -> bool:
    """Returns whether there were any. In a crowd, points that would meet within `early` seconds bounce now."""
    points, count, before = contacts.points, contacts.tally[POINTS], math.nan
    contacts.tally[WORKED] = 0
    for turn in range(CROWDED_ROUNDS if early > 0 else ROUNDS):
        fastest, lively, pair, contacts.tally[CHOSEN] = 0.0, False, -1, 0
        for point in range(count):
            if _is_struck(model, state, contacts, point, early, turn >= DULL_ROUNDS):
                choose(contacts, point, 0.0)
                fastest = max(fastest, -rate_at(model, contacts, state.motion, point))
                state.ledger[IMPACTS] += points.key[point] != pair
                pair, lively = points.key[point], lively or points.restitution[point] >= LIVELY
        struck = contacts.tally[CHOSEN]
        if not struck:
            break
        contacts.tally[WORKED] += count
        if before != before:
            before = all_kinetic(model, state)
        if early == 0:
            _choose_supports(contacts)
        effort, tolerance = (
            contacts.effort * (1 if early > 0 else 4),
            fastest * (1e-13 if lively or early == 0 else 1e-2),
        )
        solve_impulses(model, work, contacts, state.motion, True, tolerance, effort)
        for point in contacts.chosen[:struck]:
            rebound = points.restitution[point] * points.impulse[point]
            strike(model, contacts, state.motion, point, scale(get(points.normal, point), rebound))
            points.least[point] = points.impulse[point] = points.impulse[point] + rebound
            points.target[point], points.pressure[point] = -math.inf, 0.0  # if it still closes, that is a new blow
        if has_joints(model):
            project_motion(model, work, work.anchor, state.motion)
        solve_impulses(model, work, contacts, state.motion, True, tolerance, effort)
        if early == 0 and contacts.tally[WORKED] > MOST_WORK * contacts.effort:
            break
    if before != before:
        return False
    state.ledger[LOST] += before - all_kinetic(model, state)  # the work of the impulses
    return True


@kernel
def _choose_supports(contacts: Contacts) -> None:
    """Adds what the struck bodies rest on: a blow on a box standing on the floor is borne by the floor."""
    points, struck, next_struck = contacts.points, contacts.tally[CHOSEN], 0
    for point in range(contacts.tally[POINTS]):
        if next_struck < struck and contacts.chosen[next_struck] == point:
            next_struck += 1
        elif points.pressure[point] > 0 and points.restitution[point] < LIVELY and _is_touching(contacts, point):
            choose(contacts, point, 0.0)
