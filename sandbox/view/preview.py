"""A rough run ahead, to find the space that a motion needs.

It takes a counted number of fixed steps, so its work is bounded and its result the same on a slow machine. An
adaptive method can spend any time on one step, as when point masses meet.
"""

import math

import numpy as np

from sandbox.physics.frames import Frames, bare_frames
from sandbox.physics.state import view_state
from sandbox.solvers.custom import CustomSolver
from sandbox.solvers.lineup import make_solver
from sandbox.solvers.stability import fastest_rate
from sandbox.world.build import Build

MOST_POSES, MOST_POINTS = 300, 40_000
MOST_WORK = 1_500_000  # steps times the cost of each, in free bodies: under half a second
STEP_COST, JOINT_COST, PAIR_COST = 20, 8, 0.1  # measured, against a free body
COLLIDER_COSTS = {2: 16, 3: 100}  # by the number of dimensions
STEP_PIECES, MOST_EVENTS = 3, 300  # that events may cut each step into; and more between two poses, for a dying bounce
RK4_LIMIT = 2.6  # of step × rate: its region of stability reaches that far in every direction
REFINEMENTS = (1, 8, 64, 512)  # of the scene's step, until the stiffest motion is stable


def preview(build: Build) -> list[Frames]:
    """It stops where bodies fly so far that they would be specks, or where the steps make up energy."""
    world, model = build.world, build.model
    moments = [bare_frames(build.start.values[None])]
    steps = (build.dt / refinement for refinement in REFINEMENTS if len(world.moving))
    if (step := next((step for step in steps if step * fastest_rate(build) < RK4_LIMIT), None)) is None:
        return moments
    solver = make_solver(build, f"rk4@{step!r}")
    reach = max(3 * world.size, 120 * world.bodies.extent[world.moving].max(initial=0))
    affordable = min(world.settings.duration / step, MOST_WORK // _cost_of_step(build))
    count = max(4, min(MOST_POSES, MOST_POINTS // len(world.bodies)))
    assert isinstance(solver, CustomSolver)
    most_kinetic, most_steps = 0.0, math.ceil(affordable / (count - 1)) * STEP_PIECES + MOST_EVENTS
    for time in np.unique(np.linspace(0, affordable, count).round())[1:] * step:
        if (frames := solver.reach_within(time, most_steps)) is None:
            break
        travel = np.abs(view_state(model, frames.states[0]).position - build.start.position).max()
        kinetic, made_up = build.read(frames, "energy.kinetic", "energy.error")
        most_kinetic = max(most_kinetic, kinetic)
        if made_up > most_kinetic / 2 > 0 or not travel <= reach:
            break
        moments.append(frames.copy())
    return moments


def _cost_of_step(build: Build) -> float:
    world, bodies = build.world, len(build.world.bodies)
    each = 1 + PAIR_COST * bodies * bool(world.settings.gravitation)
    each += COLLIDER_COSTS[world.settings.dimensions] * world.settings.collisions
    return STEP_COST + bodies * each + len(world.links) + JOINT_COST * len(world.joints)
