"""Joints and stops in a heap. Joints are projected exactly between sweeps, and stops are rigid rows.

Before a drift both aim at where they will be after it, as in RATTLE, so that a swing keeps its energy.
"""

import math

from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.dynamics import evaluate_bias
from sandbox.physics.heap.store import DURATION, SLOWEST_BLOW, SUBSTEP, Heap, LinkTask
from sandbox.physics.joints.linear import linearise
from sandbox.physics.joints.projection import close_joints, constrain, has_joints
from sandbox.physics.model import BIAS, GAP, RATE, SETTING, Account, Model, StopKind
from sandbox.physics.rigid import respond
from sandbox.physics.state import IMPACTS, INPUT, LOST, State
from sandbox.physics.touches import evaluate_stops, stop_rate
from sandbox.physics.vectors import accumulate, dot, get, scale
from sandbox.physics.workspace import Workspace

MOST_SWEEPS, SETTLED = 40, 1e-4  # over the stops, until no impulse changes by more than this share of the greatest
RECOVERY = 0.2  # the share of a stop's overshoot that one substep takes back
CLOSED = 1e-10  # of the scene's size, for a joint


@entry
def hold_links(heap: Heap, task: int, state: State, work: Workspace) -> int:
    model, rows, substep = heap.model, heap.stops, heap.terms[SUBSTEP]
    if task == LinkTask.BEGIN or task == LinkTask.MOVED:
        if has_joints(model):
            if task == LinkTask.MOVED:
                close_joints(model, state, work, 0.0, CLOSED)
            linearise(model, state, work, work.anchor)
            evaluate_bias(model, state, work)
            for row in range(len(work.bias)):
                work.bias[row] = work.anchor.offset[row] + work.bias[row] * (
                    substep / 2 if task == LinkTask.BEGIN else 0.0
                )
        evaluate_stops(model, state, work)
        for stop in range(len(rows.force)):
            _aim(heap, state, work, stop, task == LinkTask.BEGIN)
    if task == LinkTask.BEGIN:
        return 0
    for stop in range(len(rows.force) if task == LinkTask.WARM else 0):
        _push(model, state, work, stop, rows.impulse[stop])
    _project(model, state, work)
    for _ in range(MOST_SWEEPS if len(rows.force) else 0):
        change = greatest = 0.0
        for stop in range(len(rows.force)):
            rate, bound = stop_rate(model, work, stop, state.motion) + rows.offset[stop], rows.bound[stop]
            impulse = min(rows.impulse[stop] + rows.mass[stop] * (rows.target[stop] - rate), bound)
            impulse = max(impulse, -bound if model.stops.kind[stop] == StopKind.DRY else 0.0)
            _push(model, state, work, stop, impulse - rows.impulse[stop])
            change, greatest = max(change, abs(impulse - rows.impulse[stop])), max(greatest, abs(impulse))
            rows.impulse[stop] = impulse
        if change > 0:
            _project(model, state, work)
        if change <= SETTLED * greatest:
            break
    for stop in range(len(rows.force) if task == LinkTask.END else 0):
        _book(heap, state, work, stop)
    return 0


@kernel
def _project(model: Model, state: State, work: Workspace) -> None:
    if has_joints(model):
        constrain(model, work, work.anchor, state.motion)
        for row in model.rows.driven:
            state.ledger[INPUT] += work.multiplier[row] * work.anchor.offset[row]


@kernel
def _push(model: Model, state: State, work: Workspace, stop: int, impulse: float) -> None:
    for place in range(model.stops.entry_start[stop], model.stops.entry_start[stop + 1]):
        slot = model.stops.entry_slot[place]
        accumulate(state.motion, slot, respond(model, state, slot, scale(get(work.stop_jacobian, place), impulse)))


@inline
def _is_struck(heap: Heap, stop: int) -> bool:
    rows = heap.stops
    return rows.force[stop] == 0 and rows.impulse[stop] > 0 and rows.arrival[stop] < -heap.terms[SLOWEST_BLOW]


@inline
def _aim(heap: Heap, state: State, work: Workspace, stop: int, beginning: bool) -> None:
    model, rows, substep, table, inverse = heap.model, heap.stops, heap.terms[SUBSTEP], work.stop_table, 0.0
    for place in range(model.stops.entry_start[stop], model.stops.entry_start[stop + 1]):
        jacobian = get(work.stop_jacobian, place)
        inverse += dot(jacobian, respond(model, state, model.stops.entry_slot[place], jacobian))
    rows.mass[stop] = 1 / inverse if inverse > 0 else 0.0
    rows.offset[stop] = table[stop, RATE] - stop_rate(model, work, stop, state.motion)
    gap, setting = table[stop, GAP], table[stop, SETTING]
    if beginning:
        rows.arrival[stop], rows.impulse[stop] = table[stop, RATE], rows.force[stop] * substep
    rows.bound[stop] = setting * substep if model.stops.kind[stop] == StopKind.DRY else math.inf
    if model.stops.kind[stop] == StopKind.DRY:
        rows.target[stop] = 0.0
    elif beginning:
        rows.target[stop] = -gap / substep * (1.0 if gap > 0 else RECOVERY) - table[stop, BIAS] * substep / 2
    elif _is_struck(heap, stop):
        rows.target[stop] = -setting * rows.arrival[stop]
    else:
        rows.target[stop] = 0.0 if rows.impulse[stop] > 0 else -math.inf


@inline
def _book(heap: Heap, state: State, work: Workspace, stop: int) -> None:
    model, rows, impulse = heap.model, heap.stops, heap.stops.impulse[stop]
    rate = (rows.arrival[stop] + stop_rate(model, work, stop, state.motion) + rows.offset[stop]) / 2
    struck = model.stops.kind[stop] == StopKind.LIMIT and _is_struck(heap, stop)
    state.ledger[INPUT] -= impulse * rows.offset[stop]
    if model.stops.account[stop] == Account.INPUT:
        state.ledger[INPUT] += impulse * rate
    elif struck or model.stops.kind[stop] == StopKind.DRY:
        state.ledger[LOST] += max(-impulse * rate, 0.0)
    state.ledger[IMPACTS] += struck
    rows.force[stop] = 0.0 if struck else impulse / heap.terms[SUBSTEP]
    rows.mean_force[stop] += impulse / heap.terms[DURATION]
