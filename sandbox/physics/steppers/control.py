"""How the length of a step follows from its error estimate. The solver and the sweep in vector lanes share it."""

import math

from sandbox.physics.compiler import inline
from sandbox.physics.model import Model

MOST_GROWTH, MOST_SHRINKING, SAFETY = 4.0, 0.2, 0.8  # from one step to the next
HORIZON_STEPS = 1e5  # within so many, a motion has turned back or died away
PULSE_HORIZON = 1e-3  # of the duration, at least: short steps across a pulse do not show that the motion turns
LEAST_HOPE = 0.1  # across a jump or a kink, where the blend is far too hopeful


@inline
def choose(condition: bool, chosen: float, otherwise: float) -> float:
    return chosen if condition else otherwise


@inline
def inverse_eighth_root(value: float) -> float:
    return value**-0.125


@inline
def blend(fifth: float, third: float, is_smooth: bool) -> tuple[float, float]:
    """Dormand and Prince's blend of two estimates; and their hope, which is the share of the fifth that it keeps."""
    hope = choose(fifth > 0, fifth / math.hypot(fifth, 0.1 * third), 1.0)
    return fifth * choose(is_smooth, hope, max(hope, LEAST_HOPE)), hope


@inline
def allowance(step: float, duration: float, budget: float, floor: float) -> float:
    """The step's share of the error that is allowed over the whole duration."""
    return max(floor, budget * step / duration)


@inline
def horizon(step: float, duration: float) -> float:
    """How long an error of velocity has to grow: less than the run, where short steps show that the motion turns."""
    return min(duration, HORIZON_STEPS * step)


@inline
def horizon_in(model: Model, step: float) -> float:
    return max(horizon(step, model.duration), PULSE_HORIZON * model.duration if model.pulse_indicators.width else 0.0)


@inline
def growth(error: float) -> float:
    """Of the next step against this one, for an error as a share of its allowance."""
    factor = min(MOST_GROWTH, max(MOST_SHRINKING, SAFETY * inverse_eighth_root(error)))
    return choose(error < math.inf, factor, MOST_SHRINKING)


@inline
def next_stride(step: float, stride: float, factor: float) -> float:
    """A step that was cut short of the stride says little about the next."""
    return max(step * factor, choose(factor > 2, stride, 0.0))
