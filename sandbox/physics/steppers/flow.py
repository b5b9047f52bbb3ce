"""The event-driven loop. Each step is proposed as dense output, and ends early where something changes.

    prepare    impacts; then which contacts are closed, and which of them stick
    propose    the method's own step, with those contacts as constraints
    cut        the first moment at which a gap closes, a slip ends, an expression jumps or an event is due

Rows are read off the dense output, so asking for them changes nothing. A heap or a gas takes its own step
in place of all three.
"""

import math
from enum import IntEnum
from typing import Any

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix
from sandbox.physics.compiler import inline, kernel, vectorised_entry
from sandbox.physics.internals.calls import call_entry
from sandbox.physics.joints.linear import linearise
from sandbox.physics.joints.projection import has_joints, settle
from sandbox.physics.model import Model
from sandbox.physics.state import IMPACTS, STRIDE, TIME, State
from sandbox.physics.steppers.dense import TERMS, Dense, interpolate
from sandbox.physics.steppers.driver import ON_STEP, Watchdog, has_blown_up
from sandbox.physics.steppers.proposal import Proposal, propose, step_aside
from sandbox.physics.steppers.step import BLEW_UP, CROWDED, NOT_CONVERGED, OK, PAUSED, STALLED
from sandbox.physics.vectors import assign, get, inner, norm
from sandbox.physics.workspace import CLOSED, UNSOLVED, Workspace, is_touching

# The clock: when the step in hand ends, and at what share of its dense output; and how long the next may be.
END, SHARE, HORIZON = range(3)
# The status: the step's Phase; how many more steps the heap takes, and how many it took last; whether it ever has;
# how many steps in a row have been next to nothing, and how many fixed ones were cut short with no blow;
# how many touches were last reported; and the Origin of the start.
PHASE, HEAP_STEPS, HEAP_SPELL, APPROXIMATE, CRAWLS, CHATTER, TOUCHES, ORIGIN, STATUS_WIDTH = range(9)
FIRST_SPELL = 8  # steps, which doubles each time that the exact path gives up again
MANY_SHAPES = 200
CRAWL, MOST_CRAWLS = 1e-9, 5000  # of dt; and in a row, which no dying bounce needs
EARLY_CUT, LONGEST_SKIP = 1 / 16, 1 / 4  # of dt: a cut that may be chatter, and the most that is then passed over
SKIP_SPACING, MOST_CHATTER = 3, 18  # such cuts: from one skip to the next, and until skips are that long
HOPELESS = 1e-11  # of the scene's duration: at so short a stride it would take days
LONGEST = 1 / 16  # of the scene's duration: a longer step would save nothing


class Phase(IntEnum):
    FRESH = 0  # dense.start is where to go on from
    EXACT = 1  # `dense` holds a step
    HEAP = 2
    GAS = 3


class Origin(IntEnum):
    """Where a step's start came from."""

    STEP = 0  # from within an exact step, whose contacts still hold
    HEAP = 1  # or a gas
    OUTSIDE = 2  # the file, an edit or an event
    PROPOSED = 3  # the step is there already, but the search of it ran out of room


class Task(IntEnum):
    """What a stepper for contact is asked to do."""

    PREPARE = 0
    CUT = 1
    STEP = 2  # of a heap or a gas
    REPORT = 3  # the touches at a state within the step
    WATCH = 4  # whether an event is due
    SAMPLE = 5  # the state within a gas's step


class Flow(Bundle):
    dense: Dense
    terms: Proposal
    clock: Floats
    status: Ints
    touches: Matrix  # as last reported
    steppers: Ints  # by Phase, twice: the address of the entry for contact, and of its store; 0 where there is none


class Tape(Bundle):
    """Where the driver writes: a state for each time, and the touches of each, one after another."""

    states: Matrix
    touches: Matrix
    touch_end: Ints  # by time


@inline
def _ask(flow: Flow, phase: int, task: int, model: Model, state: State, work: Workspace) -> int:
    return call_entry(flow.steppers[2 * phase], (flow.steppers[2 * phase + 1], task, model, state, work, flow))


@vectorised_entry
def advance_flow(
    method: Any, model: Model, now: State, work: Workspace, watchdog: Watchdog, flow: Flow, most_steps: int,
    times: Floats, tape: Tape,
) -> tuple[int, int]:  # fmt: skip
    """Records the state at each of the rising `times`, and leaves the last in `now`. Returns (rows, outcome)."""
    written, status, dt = 0, flow.status, flow.terms.dt
    for row in range(len(times)):
        if written + len(flow.touches) > len(tape.touches):
            return row, PAUSED
        # The forces of contact are known only within a step, so a fresh start takes one in any case.
        while times[row] > flow.clock[END] + _leeway(flow) or (status[PHASE] == Phase.FRESH and model.one_sided):
            if most_steps == 0:
                return row, PAUSED
            most_steps -= 1
            flow.terms.unread_until[0] = times[row] if most_steps else -math.inf
            outcome = _take_step(method, model, work, flow)
            if outcome == OK and has_blown_up(model, flow.dense.end, work, watchdog):
                outcome = BLEW_UP
            if outcome != OK:
                return row, outcome
        if times[row] > now.ledger[TIME] + ON_STEP * dt * flow.terms.fixed and status[PHASE] != Phase.FRESH:
            _sample(method, model, work, flow, times[row], now)
        if model.one_sided:
            _ask(flow, status[PHASE], Task.REPORT.value, model, now, work)
            assign(tape.touches[written : written + status[TOUCHES]], flow.touches)
            written += status[TOUCHES]
        assign(tape.states[row], now.values)
        tape.touch_end[row] = written
    return len(times), OK


@inline
def _leeway(flow: Flow) -> float:
    return ON_STEP * flow.terms.dt if flow.terms.fixed or flow.status[PHASE] == Phase.HEAP else 0.0


@kernel
def _sample(method: Any, model: Model, work: Workspace, flow: Flow, time: float, out: State) -> None:
    dense = flow.dense
    share = min(max((time - dense.start.ledger[TIME]) / dense.duration[0], 0.0), flow.clock[SHARE])
    if time >= flow.clock[END] - _leeway(flow):
        share = flow.clock[SHARE]
    if flow.terms.fixed and flow.status[PHASE] == Phase.EXACT and share < 1 and dense.shape[TERMS] == 1:
        assign(out.values, dense.start.values)
        step_aside(method, model, out, work, time)
    else:
        _state_at(model, work, flow, share, out)
    out.ledger[TIME] = time


@kernel
def _state_at(model: Model, work: Workspace, flow: Flow, share: float, out: State) -> None:
    if share < 1 and flow.status[PHASE] == Phase.GAS:
        assign(out.values, flow.dense.start.values)
        out.ledger[TIME] += share * flow.dense.duration[0]
        _ask(flow, Phase.GAS.value, Task.SAMPLE.value, model, out, work)
        return
    interpolate(model, flow.dense, share, out)
    if share < 1 and has_joints(model):
        settle(model, out, work)


@kernel
def _take_step(method: Any, model: Model, work: Workspace, flow: Flow) -> int:
    """If it has to stop for Python, it leaves the Flow FRESH."""
    dense, status, clock = flow.dense, flow.status, flow.clock
    if status[PHASE] != Phase.FRESH:
        if clock[SHARE] < 1:
            _state_at(model, work, flow, clock[SHARE], flow.terms.slope)
        assign(dense.start.values, (flow.terms.slope if clock[SHARE] < 1 else dense.end).values)
        dense.start.ledger[TIME], status[PHASE] = clock[END], Phase.FRESH.value
    outcome, phase = CROWDED, Phase.GAS.value
    if flow.steppers[2 * phase]:
        touching, work.contact[CLOSED], clock[SHARE] = work.contact[CLOSED], 0, 1.0
        outcome = _ask(flow, phase, Task.STEP.value, model, dense.start, work)
        work.contact[CLOSED] = 0 if outcome == OK else touching
    if outcome == CROWDED and not status[HEAP_STEPS]:
        outcome, phase = _take_exact_step(method, model, work, flow), Phase.EXACT.value
        if outcome == CROWDED:
            status[HEAP_STEPS] = status[HEAP_SPELL] = max(2 * status[HEAP_SPELL], FIRST_SPELL)
    if outcome == CROWDED:
        phase, work.contact[CLOSED], status[CRAWLS], clock[SHARE] = Phase.HEAP.value, 0, 0, 1.0
        if not flow.steppers[2 * phase]:
            return CROWDED
        outcome = _watch(model, work, flow, phase)
        if outcome == OK:
            outcome = _ask(flow, phase, Task.STEP.value, model, dense.start, work)
        status[HEAP_STEPS] -= outcome == OK
        status[APPROXIMATE] = 1
    if outcome == OK:
        began = dense.start.ledger[TIME]
        clock[END] = dense.end.ledger[TIME] if clock[SHARE] == 1 else began + clock[SHARE] * dense.duration[0]
        status[PHASE], status[ORIGIN] = phase, Origin.STEP.value if phase == Phase.EXACT else Origin.HEAP.value
    return outcome


@kernel
def _watch(model: Model, work: Workspace, flow: Flow, phase: int) -> int:
    if not model.events.width:
        return OK
    sample, flow.terms.at_rest[0] = flow.terms.slope, False
    assign(sample.values, flow.dense.start.values)
    if model.events.reads_reactions:
        _ask(flow, phase, Task.REPORT.value, model, sample, work)
    outcome = _ask(flow, Phase.EXACT.value, Task.WATCH.value, model, sample, work)
    assign(flow.dense.start.events, sample.events)
    return outcome


@inline
def _time_to_mingle(model: Model, state: State) -> float:
    """In a longer step, each of many shapes could reach a great many others."""
    count, velocities = len(model.shapes.body), state.motion[: len(state.position)]
    if count < MANY_SHAPES:
        return math.inf
    way = model.size / count ** (1 / 2 if model.planar else 1 / 3) / 4
    return way / math.sqrt(inner(velocities, velocities) / count + way * norm(get(model.gravity, 0)))


@kernel
def _take_exact_step(method: Any, model: Model, work: Workspace, flow: Flow) -> int:
    dense, status, clock, terms = flow.dense, flow.status, flow.clock, flow.terms
    longest = min(LONGEST * model.duration, _time_to_mingle(model, dense.start))
    terms.longest[0], clock[SHARE] = min(clock[HORIZON], max(longest, terms.dt)), 1.0
    # The heap's step cannot fail, so it also takes over where contact has no exact answer.
    stalled = CROWDED if len(model.shapes.body) or len(model.stops.kind) > model.switches else STALLED
    if status[CRAWLS] > MOST_CRAWLS:
        return stalled
    impacts = math.nan if status[ORIGIN] == Origin.OUTSIDE else dense.start.ledger[IMPACTS]
    outcome = OK if status[ORIGIN] == Origin.PROPOSED else _propose_exact_step(method, model, work, flow, stalled)
    if outcome == OK and model.one_sided:
        outcome = _ask(flow, Phase.EXACT.value, Task.CUT.value, model, dense.start, work)
        status[ORIGIN] = Origin.PROPOSED.value
    if outcome == OK and terms.fixed:
        _skip_chatter(flow, dense.start.ledger[IMPACTS] == impacts)
    if outcome == OK:
        gone = clock[SHARE] * dense.duration[0]
        stride = max(dense.duration[0], dense.end.ledger[STRIDE])
        crawls = gone < CRAWL * terms.dt or stride < min(HOPELESS * model.duration, 100 * CRAWL * terms.dt)
        status[CRAWLS] = status[CRAWLS] + 1 if crawls else 0
        # Where events come thick and fast, a long step would be searched in vain.
        clock[HORIZON] = max(dense.duration[0] / 2, 4 * gone, CRAWL * terms.dt)
    return outcome


@kernel
def _skip_chatter(flow: Flow, is_quiet: bool) -> None:
    """A fixed step's own error may close a gap or end a slip at once, again and again, though the forces would not.

    Some such steps then go further and further past their cuts. Those between them find the blows that this has passed.
    """
    duration, dt, status, clock = flow.dense.duration[0], flow.terms.dt, flow.status, flow.clock
    if not is_quiet or clock[SHARE] * duration > EARLY_CUT * dt:
        status[CHATTER] = 0
    elif clock[SHARE] < 1:
        status[CHATTER] += 1
        if status[CHATTER] % SKIP_SPACING == 0:
            skip = LONGEST_SKIP * 4.0 ** min(status[CHATTER] - MOST_CHATTER, 0)
            clock[SHARE] = max(clock[SHARE], min(skip * dt / duration, 1.0))


@kernel
def _propose_exact_step(method: Any, model: Model, work: Workspace, flow: Flow, stalled: int) -> int:
    dense, terms, work.contact[UNSOLVED] = flow.dense, flow.terms, 0
    outcome = _ask(flow, Phase.EXACT.value, Task.PREPARE.value, model, dense.start, work) if model.one_sided else OK
    if outcome == OK:
        outcome = _watch(model, work, flow, Phase.EXACT.value)
    if outcome != OK:
        return outcome
    if has_joints(model):
        linearise(model, dense.start, work, work.anchor)
    outcome = propose(method, model, work, dense, terms)
    is_stuck = outcome in (STALLED, NOT_CONVERGED) and is_touching(work) and math.isnan(work.faulty[0])
    if work.contact[UNSOLVED] or is_stuck:
        return stalled
    return outcome
