import gc
from weakref import WeakSet

import numpy as np
import pytest
from support import scene

import sandbox
from sandbox.document.load import read_scene
from sandbox.session import clock, history
from sandbox.session.commands import Grab, MoveHand, Pause, SetSpeed, SingleStep
from sandbox.session.session import Session
from sandbox.world.build import Build, Setup

SOLVERS = ["auto", "suzuki4", "rk4@0.003", "pymunk", "pymunk@0.007"]


def start(name, solvers=SOLVERS, **parameters):
    return Session(Build(Setup(read_scene(name), parameters, solvers)))


@pytest.mark.parametrize(
    ("name", "body"), [("ten-ball-ring", "ball1"), ("rod-pendulum", "bob2"), ("coupled-oscillators", "cart1")]
)
def test_the_motion_is_the_same_at_any_frame_rate_bit_for_bit(name, body):
    outcomes = []
    for rate in (15, 60, 144):
        session, timer = start(name), clock.Clock()
        loop = session.loop
        for goal, command in ((200, Grab(body, (0, 0, 0), (1, 0, 0))), (400, MoveHand((2, 1, 0)))):
            while loop.steps < goal - 20:
                timer.tick(session, 1 / rate)
            session.run(goal - loop.steps)
            session.submit(command)
        outcomes.append([(solver_run.digest(), loop.recent(solver_run).tobytes()) for solver_run in loop.solver_runs])
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_the_clock_follows_speed_pause_and_single_step():
    session, timer = start("ten-ball-ring", ["verlet"]), clock.Clock()
    session.submit(SetSpeed(0.5))
    for _ in range(144):
        timer.tick(session, 1 / 144)
    assert session.loop.time - timer.lag * 0.01 == pytest.approx(0.5)
    session.submit(Pause(True))
    steps = session.loop.steps
    timer.tick(session, 0.1)
    session.submit(SingleStep())
    assert session.loop.steps == steps + 1
    assert [type(entry.command) for entry in session.log] == [SetSpeed, Pause, SingleStep]


def test_a_solver_that_cannot_keep_up_slows_the_clock(monkeypatch):
    session = start("ten-ball-ring", ["verlet"])
    monkeypatch.setattr(clock.time, "perf_counter", lambda: session.loop.steps * 0.02)  # a step costs twice its length
    timer = clock.Clock(clock.time.perf_counter)
    for _ in range(60):
        timer.tick(session, 0.05)
    assert 0.15 < timer.pace < 0.6


def test_the_clock_makes_up_for_one_dear_frame():
    session = start("ten-ball-ring", ["verlet"])
    timer = clock.Clock(lambda: 1e-4 * session.loop.steps + 0.2 * (session.loop.steps > 50))
    for _ in range(20):
        timer.tick(session, 0.05)
    assert session.loop.time - timer.lag * 0.01 == pytest.approx(1)


@pytest.mark.parametrize("solver", ["auto", "verlet", "pymunk"])
def test_an_edit_keeps_the_motion_and_its_energy_is_input(solver):
    simulation = sandbox.load("rod-pendulum").start([solver])
    simulation.advance(0.4)
    kept = ("t", "bob1.x", "bob1.vy", "bob2.y", "bob2.vx", "energy.error")
    before, energy = [simulation.value(name) for name in kept], simulation.value("bob1.energy")
    simulation.set(m1=3)
    assert [simulation.value(name) for name in kept] == pytest.approx(before, abs=1e-12)
    assert simulation.value("energy.input") == pytest.approx(2 * energy)
    simulation.advance(2)
    assert abs(simulation.value("energy.error")) < {"auto": 1e-10, "verlet": 0.01, "pymunk": 0.4}[solver]


@pytest.mark.parametrize(
    ("change", "restarts"), [({"r0": 25}, True), ({"N": 4}, True), ({"k": 20}, False), ({"L": 25}, False)]
)
def test_only_edits_to_the_start_restart_the_scene(change, restarts):
    simulation = sandbox.load("ten-ball-ring").start()
    simulation.advance(1)
    simulation.set(**change)
    assert simulation.value("t") == (0 if restarts else 1)


def test_a_bad_edit_changes_nothing():
    simulation = sandbox.load("rod-pendulum").start()
    simulation.advance(1)
    with pytest.raises(sandbox.SceneError, match="'bob1', key 'mass'"):
        simulation.set(m1=-1)
    simulation.advance(1)
    assert simulation.value("theta") == sandbox.load("rod-pendulum").run(duration=2)["theta"][-1]


def test_history_keeps_recent_samples_whole_and_thins_old_ones(monkeypatch):
    monkeypatch.setattr(history, "HISTORY_BYTES", 300_000)
    loop = start("ten-ball-ring", ["verlet"]).loop
    for _ in range(40):
        loop.run(1500)
    assert np.allclose(loop.recent(loop.leader)[0, -2000:], 600 - 0.01 * np.arange(2000)[::-1])
    everything = loop.leader.history.between(-1, 600)
    assert everything[0, 0] == 0 and everything.shape[1] < 12_000  # of 60,000


def test_a_large_scenes_earlier_builds_do_not_pile_up_as_it_is_edited(monkeypatch):
    monkeypatch.setattr("sandbox.world.build.MOST_UNCOLLECTED", 1000)
    row = {"repeat": 1000, "position": ["i", 0], "mass": "m"}
    simulation, worlds = scene(params={"m": 1}, world={"collisions": False}, ball=row).start("verlet"), WeakSet()
    gc.disable()
    try:
        for mass in range(2, 10):
            simulation.set(m=mass)
            worlds.add(simulation._loop.build.world)
        assert len(worlds) <= 3
    finally:
        gc.enable()
