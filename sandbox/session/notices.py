"""What a user should be told about a run."""

from sandbox.language import tr
from sandbox.physics.state import MUTE, TIME
from sandbox.session.columns import not_a_number
from sandbox.session.loop import Loop
from sandbox.solvers.failures import approximation_notices, explain_failure


def all_notices(loop: Loop) -> list[str]:
    return [*loop.build.notices, *loop.advice, *approximations(loop), *_happenings(loop), *mismatches(loop)]


def approximations(loop: Loop) -> list[str]:
    return [notice for each in loop.solver_runs if each.solver for notice in approximation_notices(each.solver)]


def mismatches(loop: Loop) -> list[str]:
    return [
        tr(
            "{name} differs from its recording, from between {agreed:.6g} s and {seen:.6g} s on. Replay "
            "is exact only with the same libraries on the same kind of processor.",
            name=name,
            agreed=agreed,
            seen=seen,
        )
        for name, (agreed, seen) in loop.mismatches.items()
    ]


def _happenings(loop: Loop) -> list[str]:
    found = [explain_failure(loop.build, each.name, each.failure) for each in loop.solver_runs if each.failure]
    if fault := loop.leader.history.fault:
        found.append(not_a_number(*fault))
    if loop.take.state is not None:
        found.append(
            tr("Started from the linear model, with the scene's timed drives off. Restart undoes this.")
            if loop.leader.shown().orders[:, MUTE].any()
            else tr("This run has a start of its own. Restart goes back to the scene's.")
        )
    if (event := loop.stopped_by) is not None:
        name, time = loop.build.world.names[event], loop.leader.latest.states[0, TIME]
        found.append(tr("The event '{name}' stopped the run at t = {time:.6g} s.", name=name, time=time))
    return found
