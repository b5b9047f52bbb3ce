"""One step of a heap: its points are found once, and then it takes substeps.

strike   blows, with restitution
kick     the applied forces, and the impulses of the last substep as a warm start
solve    one sweep over the points, which are soft
drift    the bodies move
relax    one more sweep, now rigid, so that parting an overlap leaves no speed
"""

import math

from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import inline, kernel, vectorised_entry
from sandbox.physics.forces import apply_forces, book_work, does_work
from sandbox.physics.heap.ballast import set_masses, weigh
from sandbox.physics.heap.colouring import deal_points
from sandbox.physics.heap.pace import (
    MOST_SUBSTEPS,
    adjust_firmness,
    set_speeds,
    set_terms,
    stable_substep,
    step_end,
    usual_substep,
)
from sandbox.physics.heap.points import find_contacts
from sandbox.physics.heap.sleep import is_asleep, sort_islands, wake_all
from sandbox.physics.heap.store import (
    BEGAN,
    BLOCKS,
    BLOWS,
    ENDED,
    FIRMNESS,
    FIRST,
    FIRST_ARM,
    HORIZON,
    MEAN_COUPLE,
    MEAN_LOAD,
    NORMAL,
    PAIR,
    SECOND,
    SECOND_ARM,
    STABLE,
    START,
    STEPS,
    STOP,
    SUBSTEP,
    Heap,
    LinkTask,
    Sweep,
)
from sandbox.physics.heap.sweeps import TINY
from sandbox.physics.internals.calls import call_entry, call_routine
from sandbox.physics.model import Model
from sandbox.physics.modes import follow_essential_modes
from sandbox.physics.rigid import coast, respond_all
from sandbox.physics.state import HELD, IMPACTS, INPUT, LOST, TIME, State
from sandbox.physics.steppers.dense import fit_line
from sandbox.physics.steppers.flow import HEAP_STEPS, ORIGIN, TOUCHES, Flow, Origin, Task
from sandbox.physics.steppers.step import NO_ROOM, OK
from sandbox.physics.touches import read, write_contact, write_stop
from sandbox.physics.vectors import ZERO, accumulate, add_scaled, assign, clear, get, scale
from sandbox.physics.workspace import Workspace

LONGEST = 4  # dt, for a step of a method that chooses its own
CRUSHED, CRUSHED_SWEEPS = 3.0, 8  # with more ballast than this on some body, each sweep is repeated
REVIEW = 8  # steps between looks at the stiffness of the forces


@vectorised_entry
def run_heap(heap: Heap, task: int, model: Model, state: State, work: Workspace, flow: Flow) -> int:
    if task == Task.STEP:
        return _step(heap, model, state, work, flow)
    points, count = heap.points, 0
    for point in range(heap.tally[START], heap.tally[STOP]):
        if read(points, point, MEAN_LOAD) != ZERO:
            write_contact(
                flow.touches, count, int(points[point, FIRST]), int(points[point, SECOND]),
                read(points, point, FIRST_ARM), read(points, point, SECOND_ARM), read(points, point, NORMAL),
                read(points, point, MEAN_LOAD), read(points, point, MEAN_COUPLE),
            )  # fmt: skip
            count += 1
    for stop in range(len(heap.stops.force)):
        write_stop(flow.touches, count + stop, stop, heap.stops.mean_force[stop])
    flow.status[TOUCHES] = count + len(heap.stops.force)
    return OK


@kernel
def _step(heap: Heap, model: Model, start: State, work: Workspace, flow: Flow) -> int:
    state, clock, dt, time = flow.dense.end, heap.clock, flow.terms.dt, start.ledger[TIME]
    assign(state.values, start.values)
    follow_essential_modes(model, state, work, True)
    apply_forces(model, state, work)
    follows = clock[BEGAN] <= time <= clock[ENDED]  # else another path has had a turn, and the points are stale
    undisturbed, longest = (
        follows and flow.status[ORIGIN] == Origin.HEAP,
        dt if flow.terms.fixed or len(model.rows.driven) else LONGEST * dt,
    )
    if not undisturbed:
        wake_all(heap, model)
    until = step_end(flow.terms, time, min(clock[HORIZON], longest) if follows else dt)
    if not is_asleep(heap, model, state, work):
        horizon, usual = until - time, usual_substep(heap, model, dt)
        set_speeds(heap, model, usual)
        stride = find_contacts(heap, model, state, work, horizon, dt, follows)
        if stride == 0:
            return NO_ROOM
        if not follows:
            clear(heap.stops.force)
        sort_islands(heap, model, state, work, time - clock[BEGAN] if undisturbed else 0.0)
        usual /= clock[FIRMNESS]
        gained, ballast = weigh(heap, model, state, usual) if heap.is_uneven else (False, 1.0)
        if gained:
            stride = min(stride, usual)
        steady = model.ballistic and state.ledger[HELD] == 0
        # Stiffness changes slowly, but for a command, a user's own law or a close encounter.
        if steady:
            clock[STABLE] = math.inf
        elif heap.tally[STEPS] % REVIEW == 0 or time != clock[ENDED] or model.typed or state.ledger[HELD] != 0:
            clock[STABLE] = max(stable_substep(heap, model, state, work, usual), dt / MOST_SUBSTEPS)
            apply_forces(model, state, work)
        until = step_end(flow.terms, time, stride)
        substeps = math.ceil((until - time) / min(clock[STABLE], usual) * (1 - 1e-6))
        clock[HORIZON] = 2 * stride if stride >= horizon * (1 - 1e-6) else stride
        set_terms(heap, model, until - time, (until - time) / substeps, usual)
        set_masses(heap, model, state)
        adjust_firmness(heap, usual, time - clock[BEGAN] if follows else 0.0)
        deal_points(heap)
        _take_substeps(heap, model, state, work, substeps, steady, CRUSHED_SWEEPS if ballast > CRUSHED else 1)
    clock[BEGAN], clock[ENDED], state.ledger[TIME], flow.dense.duration[0] = time, until, until, until - time
    heap.tally[STEPS] += 1
    flow.status[HEAP_STEPS] += heap.is_large
    fit_line(flow.dense, len(state.integrated))
    return OK


@kernel
def _sweep(heap: Heap, sweep: int, state: State, other: Floats) -> float:
    points = heap.points
    arguments = heap.tally[BLOCKS], heap.table, heap.indices, points, state.motion, other, heap.terms
    return call_routine(heap.sweeps[sweep], arguments)


@inline
def _hold(heap: Heap, task: int, state: State, work: Workspace) -> None:
    if heap.links:
        call_entry(heap.links, (heap, task, state, work))


@kernel
def _leap(heap: Heap, state: State, work: Workspace, duration: float) -> None:
    """Puts the velocities of bodies in flight half a substep out of step, or back, which gives Verlet's method."""
    for body in range(len(heap.is_flying)):
        if heap.is_flying[body]:
            accumulate(state.motion, body, scale(get(work.acceleration, body), duration))


@kernel
def _take_substeps(
    heap: Heap, model: Model, state: State, work: Workspace, substeps: int, steady: bool, sweeps: int
) -> None:
    substep, drift, lost = heap.terms[SUBSTEP], heap.drift, 0.0
    bodies, is_twisted = len(state.position), model.twisted or state.ledger[HELD] != 0
    clear(heap.stops.mean_force)
    clear(heap.turned)
    respond_all(heap.model, state, work.force, work.acceleration)
    _leap(heap, state, work, -substep / 2)
    _sweep(heap, Sweep.PREPARE.value, state, heap.inverse)
    for _ in range(substeps):
        for _ in range(heap.rounds):
            loss = _sweep(heap, Sweep.STRIKE.value, state, drift)
            if loss == 0:
                break
            state.ledger[LOST] += loss if loss > 1e9 * TINY else 0.0
            _sweep(heap, Sweep.MEASURE.value, state, drift)
        _hold(heap, LinkTask.BEGIN.value, state, work)
        working = does_work(model, state, work)
        if working:
            assign(heap.probe, state.motion)
        add_scaled(state.motion, work.acceleration, substep)
        _sweep(heap, Sweep.WARM.value, state, drift)
        _hold(heap, LinkTask.WARM.value, state, work)
        for _ in range(sweeps):
            _sweep(heap, Sweep.SOLVE.value, state, drift)
        _hold(heap, LinkTask.SOLVE.value, state, work)
        assign(drift, state.motion)
        if is_twisted:
            coast(heap.model, state, substep)
        else:
            add_scaled(state.position, drift, substep)
            add_scaled(heap.turned[bodies:], drift[bodies:], substep)
        state.ledger[TIME] += substep
        _hold(heap, LinkTask.MOVED.value, state, work)
        for _ in range(sweeps):
            _sweep(heap, Sweep.RELAX.value, state, drift)
        _hold(heap, LinkTask.END.value, state, work)
        lost += _sweep(heap, Sweep.FOLLOW.value, state, drift)
        if heap.is_driven:
            state.ledger[INPUT] += _sweep(heap, Sweep.DRIVE.value, state, drift)
        if working:
            add_scaled(heap.probe, state.motion, 1.0)
            before = state.ledger[LOST]
            book_work(state, work, heap.probe, substep / 2)
            state.ledger[LOST] = max(state.ledger[LOST], before)
        if not steady:
            apply_forces(heap.model, state, work)
    _leap(heap, state, work, substep / 2)
    if not is_twisted and len(state.orientation):
        _rotate_all(heap, state, substeps * substep)
    _sweep(heap, Sweep.FINISH.value, state, drift)
    state.ledger[LOST] += max(lost, 0.0)
    _count_blows(heap, state)


@kernel
def _rotate_all(heap: Heap, state: State, duration: float) -> None:
    """Where no force minds how bodies are turned, they turn once in a step, at their mean spin."""
    assign(heap.probe, state.motion)
    clear(state.motion)
    add_scaled(state.motion, heap.turned, 1 / duration)
    add_scaled(heap.probe, state.motion, -1.0)
    coast(heap.model, state, duration)
    add_scaled(state.motion, heap.probe, 1.0)


@inline
def _count_blows(heap: Heap, state: State) -> None:
    """A face that lands on four corners is one."""
    points, counted = heap.points, 0.0
    for point in range(heap.tally[START], heap.tally[STOP]):
        if points[point, BLOWS] > 0:
            state.ledger[IMPACTS] += points[point, PAIR] != counted
            counted = points[point, PAIR]
