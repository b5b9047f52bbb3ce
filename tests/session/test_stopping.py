"""Work that the window stops leaves no trace in the result."""

from threading import Event

import pytest
from support import build, shipped

from sandbox.app.job import Job
from sandbox.interrupt import checkpoint
from sandbox.session.commands import ChooseSolvers, Grab, Pause, Restart, SetParameters
from sandbox.session.session import Session
from sandbox.solvers.custom import CustomSolver
from sandbox.solvers.lineup import make_solver
from sandbox.view.preview import preview

SOLVERS = ("pymunk", "auto", "verlet")


@pytest.mark.parametrize("heeds_checkpoints", [False, True])
@pytest.mark.parametrize(
    "work",
    [
        lambda session: session.run(3),
        lambda session: session.submit(Restart()),
        lambda session: session.submit(SetParameters({"h1": 0.4})),
        lambda session: session.submit(ChooseSolvers(("rk4",))),
    ],
)
def test_stopped_work_is_undone(work, heeds_checkpoints, monkeypatch):
    stopped, plain = (Session(shipped("rod-pendulum", SOLVERS)) for _ in range(2))
    stuck, freed, advance = Event(), Event(), CustomSolver.advance

    def stick(solver, times):
        frames = advance(solver, times)
        stuck.set()
        while not freed.wait(0.01):
            if heeds_checkpoints:
                checkpoint()
        return frames

    for session in (stopped, plain):
        session.run(100)
    with monkeypatch.context() as patch:
        patch.setattr(CustomSolver, "advance", stick)
        job = Job(lambda: work(stopped))
        assert stuck.wait(120)
    if job.borrow():
        stopped.submit(Pause(True))
    job.stop()
    assert job.wait(0)
    stopped.recover(keep_seeking=False)
    freed.set()
    for session in (stopped, plain):
        assert not session.has_future
        session.submit(Grab("bob2", (0, 0, 0), (0.5, -0.5, 0)))
        session.run(100)
        session.catch_up()
    assert [solver_run.digest() for solver_run in stopped.loop.solver_runs] == [
        solver_run.digest() for solver_run in plain.loop.solver_runs
    ]
    histories = [session.loop.recent(session.loop.solver_run("auto")) for session in (stopped, plain)]
    assert histories[0].tobytes() == histories[1].tobytes()


def test_no_step_and_no_run_ahead_is_endless():
    """To follow this graze takes some 1e9 looks in one step, and a kernel cannot be stopped."""
    slab = {"position": [0, -0.5], "size": [1e7, 1], "fixed": True}
    speck = {"position": [-4e6, 0.0011], "radius": 0.001, "velocity": [1e9, 0]}
    built = build(world={"gravity": [0, 0]}, box=slab, ball=speck)
    assert make_solver(built, "auto").reach_within(built.dt, 3) is None
    assert len(preview(built)) == 1
