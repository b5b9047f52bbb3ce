"""When an explicit method should hand over to the implicit one, and when it takes over again.

Both choices follow from the steps alone, so they are the same in every replay.
"""

from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import kernel
from sandbox.physics.model import Model
from sandbox.physics.steppers.runge_kutta import RungeKutta, combine
from sandbox.physics.vectors import add_scaled, assign, largest

# The record: whether steps are implicit now; whether any have been asked for; by how many the explicit steps that
# stiffness held back outnumber the rest; how many more than FIRST_PATIENCE that takes; and how long the last was.
# CREDIT is the work that implicit steps have saved of late, in explicit steps.
IMPLICIT, ASKED, HELD_BACK, PATIENCE, EXPLICIT_STEP, CREDIT, RECORD_WIDTH = range(7)
MANY_STEPS = 2e4  # over the scene's duration: fewer take less time than compiling the implicit method would
MANY_NOISY_STEPS = 2e5  # as noise has other causes too
UNRESOLVED = 1.5  # rate × step. A motion that a step follows to our tolerances has less.
FIRST_PATIENCE = 50
RESERVE = 20  # implicit steps that may fail to pay, before they are given up


@kernel
def notice_stiffness(record: Floats, pair: RungeKutta, model: Model, duration: float, is_noisy: bool) -> None:
    """After an explicit step that was as long as its error allowed.

    A stiff spring also magnifies the rounding in its ends' places, and that noise may hold steps back first.
    """
    steps = model.duration / duration
    if (is_noisy and steps > MANY_NOISY_STEPS) or (steps > MANY_STEPS and _is_held_back(pair, duration)):
        record[HELD_BACK] += 1
    else:
        record[HELD_BACK] = max(record[HELD_BACK] - 1, 0.0)
    if record[HELD_BACK] > FIRST_PATIENCE + record[PATIENCE]:
        record[IMPLICIT], record[HELD_BACK], record[EXPLICIT_STEP], record[CREDIT] = 1.0, 0.0, duration, -1.0


@kernel
def _is_held_back(pair: RungeKutta, duration: float) -> bool:
    """Hairer's test: the last stage and the solution are at one time, and differ mostly in the fastest motion.

    Its rate r meets Δa = r·Δv + r²·Δx.
    """
    change, last = pair.slope, pair.stages - 1
    combine(pair, last, last, -duration, change.integrated)
    for stage in range(pair.stages):
        add_scaled(change.integrated, pair.slopes[stage, : pair.length[0]], duration * pair.tableau[pair.stages, stage])
    rate = UNRESOLVED / duration
    slower = rate * largest(change.motion) + rate**2 * max(largest(change.position), largest(change.orientation))
    assign(change.integrated[: pair.length[0]], pair.slopes[pair.stages])
    add_scaled(change.integrated, pair.slopes[last, : pair.length[0]], -1.0)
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
