"""pymunk is given a faithful model: it matches where the schemes are the same, and converges elsewhere."""

import pytest
from support import SMOOTH, SPACE, bar, scene, vectors, worst

import sandbox


def test_on_the_ring_it_is_symplectic_euler():
    ours, theirs = (sandbox.load("ten-ball-ring").run(solver) for solver in ("symplectic-euler", "pymunk"))
    assert max(worst(vectors(ours, f"ball{i}.") - vectors(theirs, f"ball{i}.")) for i in range(1, 11)) < 1e-8


@pytest.mark.parametrize(
    ("name", "quantity"),
    [
        ("rod-pendulum", "theta"),
        ("rod-pendulum", "f1"),
        ("coupled-oscillators", "x2"),
        ("four-bar", "tracer.x"),
        ("figure-eight", "star1.x"),
        ("hanging-chain", "bead10.y"),
    ],
)
def test_it_converges_as_the_step_falls(name, quantity):
    subject = sandbox.load(name)
    truth = subject.run(duration=2, every=0.1)[quantity]
    coarse, fine = (worst(subject.run("pymunk", duration=2, dt=dt, every=0.1)[quantity] - truth) for dt in (2e-3, 2e-4))
    assert fine < coarse / 6
    assert fine < 2e-3 * worst(truth)


def test_a_rod_may_carry_bodies_that_turn():
    subject = scene(
        world=SMOOTH,
        box={"name": "a", "position": [0.5, 0], "size": [0.1, 0.1], "spin": 3},
        bar=bar("b", [1, 0], [1.3, -0.3]),
        rod={"between": [[0, 0], "a", {"body": "b", "at": [1, 0]}]},
    )
    ours, theirs = subject.run(duration=1), subject.run("pymunk@0.0001", duration=1)
    assert worst(vectors(ours, "b.") - vectors(theirs, "b.")) < 5e-3
    assert worst(theirs["a.spin"] - 3) < 1e-9


def test_it_says_why_it_cannot_run_a_3d_scene_and_the_others_go_on():
    subject = scene(world=SPACE, ball={"position": [0, 0, 0]})
    assert subject.start().solvers == ["auto"]
    with pytest.warns(UserWarning, match="pymunk cannot run this scene: it is a 2D engine"):
        assert subject.start(["pymunk", "verlet"]).solvers == ["verlet"]
    with pytest.raises(sandbox.SceneError, match="2D engine"):
        subject.run("pymunk")


@pytest.mark.parametrize("value", [-1, "0/0", "1/0", 1e300])
@pytest.mark.parametrize(
    ("table", "key"),
    [
        *(("ball", key) for key in ("mass", "inertia", "radius", "friction", "restitution", "drag")),
        ("spring", "damping"),
        ("spring", "stiffness"),
        ("pymunk", "iterations"),
        ("pymunk", "error_bias"),
    ],
)
def test_values_that_would_abort_it_are_refused_first(table, key, value):
    tables = {
        "ball": {"name": "b", "position": [1, 0]},
        "spring": {"between": [[0, 0], "b"], "stiffness": 1},
        "pymunk": {},
    }
    tables[table][key] = value
    with pytest.raises(sandbox.SceneError, match=f"key '{key}'"):
        scene(**tables).run("pymunk")


@pytest.mark.filterwarnings("ignore:.*is past")
@pytest.mark.parametrize(("mass", "stiffness"), [(1e-50, 1e50), (1, 1e9)])
def test_extreme_values_end_as_divergence(mass, stiffness):
    subject = scene(
        ball={"name": "b", "position": [1, 0], "mass": mass},
        spring={"between": [[0, 0], "b"], "stiffness": stiffness, "length": 0.5},
    )
    with pytest.raises(sandbox.RunError, match="pymunk diverged"):
        subject.run("pymunk")
