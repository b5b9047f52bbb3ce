import numpy as np
import pytest
from support import WEIGHTLESS, bar, scene

import sandbox

SOLVERS = ["auto", "verlet", "reference", "pymunk"]


def free_ball(mass):
    return scene(world=WEIGHTLESS, ball={"name": "b", "position": [0, 0], "mass": mass}).start(SOLVERS)


def test_light_and_heavy_balls_follow_alike_and_stay_where_they_are_left():
    paths = []
    for mass in (0.01, 100):
        simulation, path = free_ball(mass), []
        simulation.grab("b")
        simulation.move_hand([1, 0])
        for _ in range(30):
            simulation.advance(1 / 30)
            path.append([simulation.value("b.x", solver) for solver in SOLVERS])
        simulation.release()
        simulation.advance(5)
        assert [simulation.value("b.x", solver) for solver in SOLVERS] == pytest.approx([1] * 4, abs=1e-6)
        paths.append(path)
    assert np.abs(np.subtract(*paths)).max() < 1e-9
    assert np.diff(paths[0], axis=0).min() > -1e-9  # no jitter


def test_letting_go_while_moving_throws():
    simulation = free_ball(1)
    simulation.grab("b")
    for step in range(240):
        simulation.move_hand([2 * step / 240, 0])
        simulation.advance(1 / 240)
    simulation.release()
    simulation.advance(1)
    assert [simulation.value("b.vx", solver) for solver in SOLVERS] == pytest.approx([2] * 4, rel=0.01)


def test_the_hands_work_is_what_the_spring_gained():
    simulation = sandbox.load("ten-ball-ring", r0=30).start(SOLVERS)
    simulation.grab("ball1")
    for step in range(100):
        simulation.move_hand([30 + 0.15 * step, 0])
        simulation.advance(0.01)
    simulation.advance(2)
    for solver, tolerance in zip(SOLVERS, (1e-8, 0.02, 1e-10, 0.02), strict=True):
        gained = simulation.value("k*spring1.stretch^2/2", solver)
        assert gained > 900
        assert simulation.value("energy.input", solver) == pytest.approx(gained, rel=tolerance)
        assert simulation.value("hand.ball1.fx + spring1.ball1.fx", solver) == pytest.approx(0, abs=1e-6)


def test_joints_hold_against_the_hand():
    simulation = sandbox.load("rod-pendulum").start(SOLVERS)
    simulation.grab("bob2")
    simulation.move_hand([-3, -4])
    simulation.advance(2)
    for solver in SOLVERS:
        assert simulation.value("hypot(bob2.x, bob2.y)", solver) == pytest.approx(
            1, abs=1e-4 if solver == "pymunk" else 1e-12
        )
        assert simulation.value("bob2.x", solver) == pytest.approx(-0.6, abs=0.01)


def test_a_bar_pinned_at_its_centre_turns_when_held_by_its_end():
    simulation = scene(bar=bar("b", [-1, 0], [1, 0]), hinge={"joins": ["b"], "at": [0, 0]}).start(SOLVERS)
    simulation.grab("b", at=[1, 0])
    simulation.move_hand([0.6, 0.8])
    simulation.advance(2)
    assert [simulation.value("b.angle", solver) for solver in SOLVERS] == pytest.approx(
        [np.arctan2(0.8, 0.6)] * 4, abs=1e-3
    )


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda sim: sim.grab("pivot"), "fixed"),
        (lambda sim: sim.grab("bob3"), "did you mean"),
        (lambda sim: sim.move_hand([0, 0]), "grab a body first"),
        (lambda sim: sim.move_hand([0, float("nan")]), "finite"),
        (lambda sim: sim.advance(-1), "seconds"),
        (lambda sim: sim.value("bob1.x", "rk4"), "not running"),
    ],
)
def test_misuse_is_a_scene_error(misuse, message):
    with pytest.raises(sandbox.SceneError, match=message):
        misuse(sandbox.load("rod-pendulum").start())
