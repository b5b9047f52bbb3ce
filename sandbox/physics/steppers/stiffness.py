"""When an explicit method should give up, or hand over to the implicit one or the heap, and when it takes over again.

These choices follow from the steps alone, so they are the same in every replay.
"""

from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import kernel
from sandbox.physics.joints.linear import REDUNDANT
from sandbox.physics.model import Model
from sandbox.physics.state import State
from sandbox.physics.steppers.runge_kutta import RungeKutta, combine, find_last_slope, move_along
from sandbox.physics.vectors import add_scaled, clear, get, largest, norm, subtract
from sandbox.physics.workspace import Workspace, is_touching

# The record: whether steps are implicit now; whether any have been asked for; by how many the explicit steps that
# stiffness held back outnumber the rest; how many more than FIRST_PATIENCE that takes; and how long the last was.
# CREDIT is the work that implicit steps have saved of late, in explicit steps. UNTESTED counts steps, and JITTERS
# by how many of them those that noisy contact forces held back outnumber the rest. SNAGS is the share of
# recent steps in which the joints moved a body further than its speed would.
IMPLICIT, ASKED, HELD_BACK, PATIENCE, EXPLICIT_STEP, CREDIT, UNTESTED, JITTERS, SNAGS, RECORD_WIDTH = range(10)
MANY_STEPS = 2e4  # over the scene's duration: fewer take less time than compiling the implicit method would
MANY_NOISY_STEPS = 2e5  # as noise has other causes too
UNRESOLVED = 1.5  # rate × step. A motion that a step follows to our tolerances has less.
FIRST_PATIENCE = 50
TEST_SPACING = 16  # steps, while none is held back, as the test costs a tenth of one
JITTER, MOST_JITTERS = 1e-3, 500  # of dt; and far more than it takes to close in on a kink
SNAG_MEMORY, MOST_SNAGS = 2000, 0.03  # steps; and far more than a linkage has as it passes through a straight line
ROUNDING = 1e-12  # of a place
RESERVE = 20  # implicit steps that may fail to pay, before they are given up


@kernel
def notice_stiffness(
    record: Floats, pair: RungeKutta, model: Model, work: Workspace, duration: float, is_noisy: bool
) -> None:
    """After an explicit step that was as long as its error allowed.

    A stiff spring also magnifies the rounding in its ends' places, and that noise may hold steps back first.
    """
    steps = model.duration / duration
    record[UNTESTED] = 0.0 if record[HELD_BACK] else (record[UNTESTED] + 1) % TEST_SPACING
    is_tested = steps > MANY_STEPS and not record[UNTESTED]
    if (is_noisy and steps > MANY_NOISY_STEPS) or (is_tested and _is_held_back(pair, model, work, duration)):
        record[HELD_BACK] += 1
    else:
        record[HELD_BACK] = max(record[HELD_BACK] - 1, 0.0)
    if record[HELD_BACK] > FIRST_PATIENCE + record[PATIENCE]:
        record[IMPLICIT], record[HELD_BACK], record[EXPLICIT_STEP], record[CREDIT] = 1.0, 0.0, duration, -1.0


@kernel
def is_indeterminate(record: Floats, work: Workspace, duration: float, dt: float, is_noisy: bool) -> bool:
    """Redundant contacts with friction may share a load in many ways, and then no step is short enough to be smooth."""
    jitters = is_noisy and is_touching(work) and duration < JITTER * dt
    record[JITTERS] = min(record[JITTERS] + 1, MOST_JITTERS) if jitters else max(record[JITTERS] - 1, 0.0)
    return record[JITTERS] == MOST_JITTERS


@kernel
def is_wedged(record: Floats, start: State, end: State, work: Workspace, duration: float) -> bool:
    """A load across joints in one line needs an infinite force. A body sinks and is pulled back, again and again."""
    is_pulled = False
    for body in range(len(start.position) if work.anchor.weakest[0] < REDUNDANT else 0):
        place, speeds = get(start.position, body), norm(get(start.motion, body)) + norm(get(end.motion, body))
        is_pulled |= norm(subtract(get(end.position, body), place)) > 2 * duration * speeds + ROUNDING * norm(place)
    record[SNAGS] += (is_pulled - record[SNAGS]) / SNAG_MEMORY
    return record[SNAGS] > MOST_SNAGS


@kernel
def _is_held_back(pair: RungeKutta, model: Model, work: Workspace, duration: float) -> bool:
    """Hairer's test: the last stage and the solution are at one time, and differ mostly in the fastest motion.

    Its rate r meets Δa = r·Δv + r²·Δx.
    """
    change, last = pair.slope, pair.stages - 1
    clear(change.integrated)
    combine(pair, last, -duration, work.base.integrated)
    move_along(pair, pair.stages, duration, work.base.integrated, change.integrated)
    rate = UNRESOLVED / duration
    slower = rate * largest(change.motion) + rate**2 * max(largest(change.position), largest(change.orientation))
    find_last_slope(pair, model, work)
    add_scaled(change.integrated, pair.slopes[pair.tableau.kept_in[last]], -1.0)
    return largest(change.motion) > slower


@kernel
def settle_account(record: Floats, cost: float, saved: float) -> None:
    """After an implicit attempt. Its `cost`, and the work that it `saved`, are in explicit steps."""
    full = RESERVE * cost
    credit = (full / 2 if record[CREDIT] < 0 else record[CREDIT]) + saved - cost
    record[CREDIT] = min(credit, full)
    if credit >= full:
        record[PATIENCE] = 0.0
    elif credit < 0:
        record[IMPLICIT], record[PATIENCE] = 0.0, 2 * record[PATIENCE] + full
