"""A proposed step: one of any method, as dense output, which an event may then cut short."""

import math
from typing import Any

from sandbox.physics.bundle import Bundle, Flags, Floats
from sandbox.physics.compiler import implements, kernel
from sandbox.physics.joints.linear import linearise
from sandbox.physics.model import Model
from sandbox.physics.state import TIME, State
from sandbox.physics.steppers.composition import Composition
from sandbox.physics.steppers.dense import Dense, fit_cubic, fit_line
from sandbox.physics.steppers.driver import ON_STEP, prime
from sandbox.physics.steppers.implicit_euler import ImplicitEuler
from sandbox.physics.steppers.runge_kutta import RungeKutta, find_slope
from sandbox.physics.steppers.step import step
from sandbox.physics.vectors import assign
from sandbox.physics.workspace import Workspace


class Proposal(Bundle):
    """What a method is told."""

    origin: float  # s: a fixed step ends a whole number of `dt` after this
    dt: float
    fixed: bool  # whether the method has a fixed step
    straight: bool  # it is of first order, so that a line is as good as a cubic
    longest: Floats  # s: for a method that chooses its own step
    unread_until: Floats  # s: a step that ends before this is followed at once by another, and nobody looks inside it
    at_rest: Flags  # all that touches lies still, and work.acceleration is that of the start
    slope: State  # scratch
    last_slope: State


def propose(method: Any, model: Model, work: Workspace, dense: Dense, terms: Proposal) -> int:
    """Fills `dense` from dense.start on, and returns an outcome. work.anchor must be the joints at the start."""
    raise TypeError("propose() exists only inside kernels")


def step_aside(method: Any, model: Model, state: State, work: Workspace, until: float) -> None:
    """Takes `state` on to a time within the step, where the method itself is more exact than its dense output."""
    raise TypeError("step_aside() exists only inside kernels")


@kernel
def next_step_end(terms: Proposal, time: float) -> float:
    return terms.origin + (math.floor((time - terms.origin) / terms.dt + ON_STEP) + 1) * terms.dt


def _propose_fixed(method: Any, model: Model, work: Workspace, dense: Dense, terms: Proposal) -> int:
    start, end = dense.start, dense.end
    until = next_step_end(terms, start.ledger[TIME])
    duration = until - start.ledger[TIME]
    dense.duration[0] = duration = terms.dt if abs(duration - terms.dt) < ON_STEP * terms.dt else duration
    assign(end.values, start.values)
    prime(model, start, work)
    outcome = step(method, model, end, work, until, duration)
    fit_line(dense, len(start.integrated))
    return outcome


@kernel
def bend(model: Model, work: Workspace, dense: Dense, terms: Proposal) -> None:
    """Makes a fixed step's line a cubic. That takes two more sets of forces, so it waits until something is near."""
    for state, slope in ((dense.start, terms.slope), (dense.end, terms.last_slope)):
        linearise(model, state, work, work.current)
        find_slope(model, state, work, work.current, slope.integrated, True)
    fit_cubic(dense, len(dense.start.integrated), terms.slope.integrated, terms.last_slope.integrated)


def _step_aside(method: Any, model: Model, state: State, work: Workspace, until: float) -> None:
    prime(model, state, work)
    step(method, model, state, work, until, until - state.ledger[TIME])


for _family in (RungeKutta, Composition, ImplicitEuler):
    implements(propose, _family)(_propose_fixed)
    implements(step_aside, _family)(_step_aside)
