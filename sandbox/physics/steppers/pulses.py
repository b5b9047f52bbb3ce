"""Tells whether a step may have passed over a narrow pulse in a typed law. See `formula/pulses.py`."""

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Matrix
from sandbox.physics.compiler import entry
from sandbox.physics.model import Model
from sandbox.physics.programs import find_results
from sandbox.physics.state import State, blank_state
from sandbox.physics.steppers.dense import Dense, interpolate
from sandbox.physics.workspace import Workspace

SHARES = (0.0, 1e-7, 0.5, 1 - 1e-7, 1.0)  # the pairs at the ends show which way an indicator is going there
DEEP = 0.7  # of the greatest sample. Wherever the tip of a cusp √|t| lies, a sample is below 0.58.
MOST_PHASE = 1.5  # rad, so that a step holds one crest at most


class PulseSearch(Bundle):
    samples: Matrix  # of the indicators, a row for each share
    derived: Floats
    state: State


def pulse_search(model: Model) -> PulseSearch:
    indicators = model.pulse_indicators
    derived = np.zeros(indicators.derived_size if indicators.width else 0)
    return PulseSearch(np.zeros((len(SHARES), indicators.width)), derived, blank_state(model))


@entry
def may_hide_pulse(search: PulseSearch, model: Model, work: Workspace, dense: Dense) -> int:
    samples, last = search.samples, len(SHARES) - 1
    for row, share in enumerate(SHARES):
        interpolate(model, dense, share, search.state)
        find_results(model.pulse_indicators, model, search.state, work, search.derived, samples[row])
    for dip in range(model.first_phase):
        side = 1.0 if samples[0, dip] + samples[last, dip] > 0 else -1.0
        greatest, lowest, is_clamped = 0.0, np.inf, False
        for row in range(last + 1):
            value = side * samples[row, dip]
            greatest = max(greatest, value)
            is_clamped |= value == 0  # as by max(x, 0), whose own indicator shows when that lets go
            if 0 < row < last and side * samples[row - 1, dip] > value <= side * samples[row + 1, dip]:
                lowest = min(lowest, value)
        if lowest < DEEP * greatest and samples[0, dip] * samples[last, dip] > 0 and not is_clamped:
            return 1
    for phase in range(model.first_phase, samples.shape[1]):
        middle = samples[last // 2, phase]
        if abs(middle - samples[0, phase]) + abs(samples[last, phase] - middle) > MOST_PHASE:
            return 1
    return 0
