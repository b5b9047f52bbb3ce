"""Implicit Euler: v′ = v + h·a(x′, v′) and x′ = x + h·v′."""

import math

from sandbox.physics.bundle import Bundle, Vectors
from sandbox.physics.compiler import implements
from sandbox.physics.dynamics import accelerate
from sandbox.physics.forces import book_work, does_work
from sandbox.physics.joints.projection import has_joints, move_anchor, settle
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace
from sandbox.physics.state import TIME, State
from sandbox.physics.steppers.fixed_point import FixedPoint, improve, solve_motion
from sandbox.physics.steppers.step import NOT_CONVERGED, OK, step
from sandbox.physics.vectors import add_scaled, assign
from sandbox.physics.workspace import Workspace


class ImplicitEuler(Bundle):
    implicit: FixedPoint
    trial: State


@implements(step, ImplicitEuler)
def _step(method: ImplicitEuler, model: Model, state: State, work: Workspace, until: float, duration: float) -> int:
    state.ledger[TIME] = until
    if not solve_motion(method, model, state, work, duration):
        return NOT_CONVERGED
    assign(state.values, method.trial.values)
    move_anchor(work)
    if does_work(model, state, work):
        book_work(state, work, state.motion, duration)
    return OK


@implements(improve, ImplicitEuler)
def _improve(
    method: ImplicitEuler, model: Model, state: State, work: Workspace, duration: float, motion: Vectors
) -> None:
    trial = method.trial
    assign(trial.values, state.values)
    assign(trial.motion, motion)
    displace(model, trial, motion, duration)
    closed = not has_joints(model) or settle(model, trial, work)
    accelerate(model, trial, work, work.current)
    assign(motion, state.motion)
    add_scaled(motion, work.acceleration, duration if closed else math.nan)
