"""Says why a solver stopped or is not exact, naming the element to blame where there is one."""

import numpy as np

from sandbox.formula.graph import total
from sandbox.formula.laws import Reacts
from sandbox.language import phrase, tr
from sandbox.physics.frames import bare_frames
from sandbox.physics.steppers.step import BLEW_UP, JOINTS_OPEN, NOT_CONVERGED, STALLED, WEDGED
from sandbox.solvers.solver import Failure, Solver
from sandbox.world.build import Build

_CAUSES = {
    BLEW_UP: phrase("its energy blew up"),
    JOINTS_OPEN: phrase("its step is too long for the joints to be closed"),
    NOT_CONVERGED: phrase("its implicit equations have no solution nearby at this step"),
    STALLED: phrase(
        "no substep is short enough, as when point masses collide, a force is infinite, or v/speed comes to rest"
    ),
    WEDGED: phrase(
        "joints in one line would need an infinite force to bear the load across them; let them sag a little"
    ),
}


def approximation_notices(solver: Solver) -> list[str]:
    reasons = {
        tr("too much touches at once, or has no exact answer, so it takes quick, soft steps"): solver.is_approximate,
        tr("so many pairs cross their cutoff that it steps over the jumps in their forces"): solver.skips_cutoffs,
    }
    return [
        tr("{name} is approximate here: {reason}.", name=solver.name, reason=reason)
        for reason, holds in reasons.items()
        if holds
    ]


def explain_failure(build: Build, name: str, failure: Failure) -> str:
    cause = _faulty_law(build, failure) or _broken_constraint(build, failure) or tr(_CAUSES[failure.outcome])
    return tr("{name} diverged at t = {time:.6g} s: {cause}.", name=name, time=failure.time, cause=cause)


def _faulty_law(build: Build, failure: Failure) -> str | None:
    if np.isnan(failure.faulty[0]) or len(failure.faulty) != len(build.start.values):
        return None
    for term in (term for term in build.compiled.terms if term.key and not term.of_kind(Reacts)):
        size = total(part for load in term.loads.values() for part in (*load.force, *load.torque))
        values = build.observe(build.compiled.program([(len(term), [size])]), bare_frames(failure.faulty[None]))[0]
        for entity in term.entity[~np.isfinite(values)]:
            return tr("the {key} of '{names}' is not a finite number", key=term.key, names=build.world.names[entity])
    return None


def _broken_constraint(build: Build, failure: Failure) -> str | None:
    """The typed constraint that was straining hardest."""
    entities, world = build.model.rows.entity, build.world
    if failure.outcome == BLEW_UP or len(entities) != len(failure.multipliers):
        return None
    for row in np.argsort(-np.nan_to_num(np.abs(failure.multipliers), nan=np.inf)):
        if world.element(entities[row])[0].typed_key == "holds":
            return tr(
                "the constraint '{names}' cannot be met from there on, or has no gradient there",
                names=world.names[entities[row]],
            )
    return None
