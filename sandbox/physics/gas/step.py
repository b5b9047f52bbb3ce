"""One step of a gas: impacts in their order, until a ball might meet one that is not on its list."""

import math

from sandbox.physics.collision.detection import list_pairs
from sandbox.physics.compiler import inline, kernel, vectorised_entry
from sandbox.physics.forces import apply_forces
from sandbox.physics.gas.flight import fly, path, replay
from sandbox.physics.gas.queue import foresee, list_partners, play_off, reschedule, skin, swerve, wall_normal
from sandbox.physics.gas.store import (
    ENDED,
    FIRST,
    GAIN,
    HORIZON,
    IMPULSE,
    LEAVES,
    LOSS,
    NORMAL,
    RETRY,
    SECOND,
    SPAN,
    WAIT,
    WHEN,
    Gas,
)
from sandbox.physics.model import Model
from sandbox.physics.rigid import spin_of
from sandbox.physics.shapes import pair_values
from sandbox.physics.state import GRAB_POINT, HELD, TIME, State
from sandbox.physics.steppers.dense import TERMS
from sandbox.physics.steppers.flow import LONGEST, TOUCHES, Flow, Task
from sandbox.physics.steppers.step import CROWDED, NO_ROOM, OK
from sandbox.physics.touches import write
from sandbox.physics.vectors import (
    ZERO,
    add,
    assign,
    clear,
    cross,
    dot,
    get,
    inner,
    norm,
    scale,
    subtract,
    unit,
    without,
)
from sandbox.physics.workspace import Workspace

FIRST_HORIZON = 4  # dt: a step after a command, as another may follow with the next frame
PAIRS_EACH = 3.0  # that the list aims at
MOST_LOOKS = 500  # at one ball in a step. More is an inelastic collapse, or a ball that is squeezed.
LANDING = 100.0  # skins: a bounce that would rise less than this is the last, and no longer a gas
RATTLE = 1e4  # skins: a ball that the hand presses on something goes on bouncing this high
OVERLAP = 1e-6  # of a radius: more at the start of a step is for the other paths to part


@vectorised_entry
def run_gas(gas: Gas, task: int, model: Model, state: State, work: Workspace, flow: Flow) -> int:
    """A step that it does not take is CROWDED. To SAMPLE, `state` is the step's start but for its time."""
    flow.status[TOUCHES], time, clock = 0, state.ledger[TIME], gas.clock
    if task == Task.SAMPLE:
        gone = time - flow.dense.start.ledger[TIME]
        clear(gas.since)
        for row in range(gas.logged[0]):
            if gas.log[row, WHEN] <= gone:
                replay(gas, model, state, gas.log, row)
        _fly_all(gas, model, state, gone)
    if task != Task.STEP:
        return OK
    held = int(state.ledger[HELD])
    if time < clock[RETRY] or (model.bodies.rotor[held] >= 0 and get(state.hand, GRAB_POINT) != ZERO):
        return CROWDED
    outcome = _step(gas, model, state, work, flow)
    if outcome == CROWDED:
        clock[WAIT] = min(max(2 * clock[WAIT], flow.terms.dt), LONGEST * model.duration)
        clock[RETRY] = time + clock[WAIT]
    return outcome


@kernel
def _fly_all(gas: Gas, model: Model, state: State, time: float) -> None:
    for body in range(len(gas.since)):
        if model.bodies.inverse_mass[body, 0] > 0:
            fly(gas, model, state, body, time)


@kernel
def _step(gas: Gas, model: Model, start: State, work: Workspace, flow: Flow) -> int:
    state, clock, dt, follows = flow.dense.end, gas.clock, flow.terms.dt, gas.clock[ENDED] == start.ledger[TIME]
    assign(state.values, start.values)
    state.ledger[HELD] = 0
    apply_forces(model, state, work)
    state.ledger[HELD] = start.ledger[HELD]
    assign(gas.pull, work.acceleration)
    clear(gas.since)
    longest = clock[HORIZON] if follows else FIRST_HORIZON * dt
    end = _set_reaches(gas, model, state, longest)
    if not list_pairs(model, state, gas.detector):
        return NO_ROOM
    if not follows and _overlaps(gas, model, state):
        return CROWDED
    list_partners(gas)
    end, is_stuck = _run_queue(gas, model, state, end, dt)
    if start.ledger[TIME] + end == start.ledger[TIME] or (is_stuck and end < dt):
        return CROWDED
    _fly_all(gas, model, state, end)
    clock[ENDED] = state.ledger[TIME] = start.ledger[TIME] + end
    clock[HORIZON] = min(2 * longest, max(LONGEST * model.duration, dt))
    crowding = gas.detector.pair_count[0] / (PAIRS_EACH * len(gas.due))
    clock[SPAN] = min(max(clock[SPAN] * min(max(crowding**-0.25, 0.5), 1.5), gas.radius / 4), model.size)
    clock[WAIT] *= 0.5 if end > dt and not is_stuck else 1.0
    flow.dense.duration[0], flow.dense.shape[TERMS] = end, 0
    return OK


@inline
def _set_reaches(gas: Gas, model: Model, state: State, longest: float) -> float:
    """Returns how long the step may be: until a ball at twice the usual speed has gone the span."""
    span, velocities, shapes = gas.clock[SPAN], state.motion[: len(gas.since)], model.shapes
    strongest = swerve(gas, model, state, int(state.ledger[HELD]), 0.0)
    strongest += norm(get(model.gravity, 0))
    end = min(
        longest, span / 2 / math.sqrt(inner(velocities, velocities) / len(velocities)), math.sqrt(span / strongest)
    )
    for shape in range(len(shapes.body)):
        body = shapes.body[shape]
        pull = norm(get(gas.pull, body)) + swerve(gas, model, state, body, 0.0)
        reach = max(1.01 * norm(get(state.motion, body)) * end, span) + pull * end * end
        gas.detector.reach[shape] = 0.0 if gas.detector.near.passive[shape] else reach
    return end


@kernel
def _contact(
    gas: Gas, model: Model, state: State, first: int, second: int, now: float
) -> tuple[float, float, float, float]:
    """The gap and the normal. A wall comes first."""
    shapes = model.shapes
    span = subtract(
        path(gas, model, state, shapes.body[second], now)[0], path(gas, model, state, shapes.body[first], now)[0]
    )
    is_wall = shapes.bound[first] == math.inf
    x, y, z = normal = wall_normal(gas, model, first) if is_wall else unit(span)
    return dot(span, normal) - shapes.bound[second] - (0.0 if is_wall else shapes.bound[first]), x, y, z


@inline
def _overlaps(gas: Gas, model: Model, state: State) -> bool:
    pairs = gas.detector.pairs
    for pair in range(gas.detector.pair_count[0]):
        if _contact(gas, model, state, pairs[pair, 0], pairs[pair, 1], 0.0)[0] < -OVERLAP * gas.radius:
            return True
    return False


@kernel
def _run_queue(gas: Gas, model: Model, state: State, end: float, dt: float) -> tuple[float, bool]:
    """Returns how far it got, and whether it met something that is no gas."""
    count, passive, gas.logged[0] = len(gas.due), gas.detector.near.passive, 0
    for shape in range(count):
        gas.due[shape], gas.impacts[shape], gas.looks[shape], gas.winners[count + shape] = math.inf, 0, 0, shape
    for shape in range(count):
        if not passive[shape]:
            foresee(gas, model, state, shape, 0.0, end)
    for node in range(count - 1, 0, -1):
        play_off(gas, node)
    while gas.due[gas.winners[1]] < end:
        ball = gas.winners[1]
        now, other = gas.due[ball], gas.partner[ball]
        if other == LEAVES or gas.logged[0] == len(gas.log):
            return now, False
        gas.looks[ball] += 1
        if gas.looks[ball] > MOST_LOOKS:
            return now, state.ledger[HELD] == 0 or now < dt / 100
        if gas.seen[ball] == gas.impacts[other]:
            logged = gas.logged[0]
            if not _strike(gas, model, state, other, ball, now):
                return now, True
            if gas.logged[0] > logged:
                gas.impacts[ball] += 1
                if not passive[other]:
                    gas.impacts[other] += 1
                    reschedule(gas, model, state, other, now, end)
        reschedule(gas, model, state, ball, now, end)
    return end, False


@kernel
def _strike(gas: Gas, model: Model, state: State, first: int, second: int, now: float) -> bool:
    """Logs and makes the impact, if they touch and approach. Returns False if it would be their last."""
    shapes, bodies, log, row = model.shapes, model.bodies, gas.log, gas.logged[0]
    (gap, x, y, z), a, b = _contact(gas, model, state, first, second, now), shapes.body[first], shapes.body[second]
    normal, velocity, inverse, turning = (x, y, z), ZERO, 0.0, 0.0
    for shape, sign in ((first, -1.0), (second, 1.0)):
        body = shapes.body[shape]
        velocity, inverse = (
            add(velocity, scale(path(gas, model, state, body, now)[1], sign)),
            inverse + bodies.inverse_mass[body, 0],
        )
        if bodies.rotor[body] >= 0:
            velocity = add(velocity, scale(cross(normal, spin_of(model, state, body)), shapes.bound[shape]))
            turning += shapes.bound[shape] ** 2 * bodies.inverse_mass[len(bodies.mass) + bodies.rotor[body], 2]
    approach, slip = -dot(velocity, normal), without(velocity, normal)
    friction, _, _, restitution = pair_values(shapes, shapes.owner[first], shapes.owner[second])
    held = swerve(gas, model, state, a, now) + swerve(gas, model, state, b, now)
    pressing = held + max(dot(subtract(get(gas.pull, a), get(gas.pull, b)), normal), 0.0)
    if gap > skin(gas, model) + 1e-14 * (abs(approach) * now + norm(get(state.position, b))):
        return True
    if held == 0 and (restitution * approach) ** 2 < 2 * pressing * LANDING * skin(gas, model) and approach >= 0:
        return False
    if approach <= 0:
        return True
    rebound = max(restitution * approach, math.sqrt(2 * held * RATTLE * skin(gas, model)))
    blow = (approach + rebound) / inverse
    rub = min(friction * blow, norm(slip) / (inverse + turning))
    log[row, WHEN], log[row, FIRST], log[row, SECOND], gas.logged[0] = now, first, second, row + 1
    write(log, row, NORMAL, normal)
    write(log, row, IMPULSE, subtract(scale(normal, blow), scale(unit(slip), rub)))
    log[row, LOSS] = (1 - restitution**2) * approach**2 / inverse / 2 + rub * (
        norm(slip) - rub * (inverse + turning) / 2
    )
    log[row, GAIN] = (rebound**2 - (restitution * approach) ** 2) / inverse / 2
    replay(gas, model, state, log, row)
    return True
