"""Figures for the cart-pole are from the University of Michigan's Control Tutorials for MATLAB and Simulink."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SMOOTH, WEIGHTLESS, G, bar, build, scene, shipped

import sandbox
from sandbox.analysis.linear.response import bode
from sandbox.analysis.linear.study import Study
from sandbox.analysis.signals import phasor
from sandbox.session.commands import StartFrom
from sandbox.session.loop import Loop

GOLDEN = (1 + 5**0.5) / 2


def frequencies(found):
    return [mode.frequency for mode in found.modes]


def test_the_oscillators_matrices_modes_and_transfer_functions():
    carts = sandbox.load("coupled-oscillators")
    found = carts.modes()
    assert found.coordinates == ["cart1.x", "cart2.x"]
    assert [m.tolist() for m in found.matrices] == [
        [[1, 0], [0, 1]],
        [[1, -0.5], [-0.5, 0.5]],
        [[200, -100], [-100, 100]],
    ]
    assert frequencies(found) == pytest.approx([10 / GOLDEN, 10 * GOLDEN], rel=1e-10)
    assert [mode.shape[1] / mode.shape[0] for mode in found.modes] == pytest.approx([GOLDEN, -1 / GOLDEN])
    for output, above, millimetres in (("x1", [1, 0.5, 100], 0.49813), ("x2", [0.5, 100], 9.97512)):
        system = carts.linearize(input="f1", output=output)
        assert system.transfer[0] == pytest.approx(above, rel=1e-9)
        assert system.transfer[1] == pytest.approx([1, 1.5, 300.25, 100, 10000], rel=1e-9)
        assert 1e3 * bode(system, np.array([10.0]))[0] == pytest.approx(millimetres, abs=1e-5)
        assert 1e3 * abs(system.to_control()(10j)) == pytest.approx(millimetres, abs=1e-5)
        assert system.to_scipy().A.shape == (4, 4)


def test_an_output_may_be_an_acceleration_or_a_force():
    carts = sandbox.load("coupled-oscillators")
    assert carts.linearize("f1", "cart1.ax").transfer[0] == pytest.approx([1, 0.5, 100, 0, 0], abs=1e-6)
    assert carts.linearize("f1", "spring1.tension").transfer[0] == pytest.approx([100, 50, 10000])


def test_undamped_reads_truthfully():
    found = Study(shipped("coupled-oscillators", c1=0, c2=0)).findings("f1", "x1")
    assert bode(found.response.system, np.array([6.1, 6.2, 9.9, 10.1, 16.1, 16.2]))[1] == pytest.approx(
        [0, -180, -180, 0, 0, -180]
    )
    assert (found.verdict, found.response.step.summary) == ("marginal", "Never settles.")


def test_pid_on_the_near_cart_settles_and_on_the_far_one_is_unstable():
    near, far = (Study(shipped("pid-oscillators", far=far)).findings() for far in (0, 1))
    assert (near.response.step.overshoot, near.response.step.settling) == pytest.approx((1.47, 2.47), abs=0.005)
    assert far.poles.real.max() == pytest.approx(3.752, abs=5e-4)
    assert (near.verdict, far.verdict, far.response.step.summary) == ("stable", "unstable", "Unstable.")


def test_margins_are_those_of_python_control():
    import control

    s, gains = control.tf("s"), {"kp": 10, "ki": 15, "kd": 0.2}
    loop = (
        (10 + 15 / s + 0.2 * s / (0.01 * s + 1)) * (0.5 * s + 100) / (s**4 + 1.5 * s**3 + 300.25 * s**2 + 100 * s + 1e4)
    )
    gain, phase, _, at_gain, at_phase, _ = control.stability_margins(loop)
    found = Study(shipped("pid-oscillators", far=1, **gains)).findings().margins
    assert [*found.gain, *found.phase] == pytest.approx([20 * np.log10(gain), at_gain, phase, at_phase], rel=1e-5)


def test_the_published_cart_pole():
    plant = sandbox.load("cart-pole", gain=0, phi0=0)
    found = plant.modes()
    assert "starting pose" in found.equilibrium
    assert sorted(found.poles.real) == pytest.approx([-5.604094, -0.142832, 0, 5.565108], abs=1e-6)
    for output, above, below in (
        ("cart.x", [1.818, 0, -44.55], [1, 0.1818, -31.18, -4.455, 0]),
        ("phi", [4.545, 0], [1, 0.1818, -31.18, -4.455]),
    ):
        transfer = plant.linearize("push", output).transfer
        assert [*transfer[0], *transfer[1]] == pytest.approx([*above, *below], rel=2e-4)

    import control

    system = plant.linearize("push", "cart.x")
    gains = control.lqr(system.A, system.B, np.diag([5000, 100, 0, 0]), 1)[0][0]
    assert gains[[0, 2, 1, 3]] == pytest.approx([-70.7107, -37.8345, 105.5298, 20.9238], abs=1e-4)
    balanced = sandbox.load("cart-pole", goal=0.5).run()
    assert [balanced["cart.x"][-1], balanced["phi"][-1]] == pytest.approx([0.5, 0], abs=1e-8)


@pytest.mark.parametrize("damping", [1, 5])
def test_den_hartogs_fixed_points(damping):
    system = sandbox.load("tuned-mass-damper", K=1, damping=damping).linearize("shaker", "x1")
    assert bode(system, np.array([0.8964619547401694, 1.0493416357246763]))[0] == pytest.approx(41**0.5, rel=1e-8)
    if damping == 1:
        assert bode(system, np.linspace(0.8, 1.2, 40001))[0].max() == pytest.approx(6.408443169668852, rel=1e-7)


@given(m1=st.floats(0.1, 5), h1=st.floats(0.15, 0.85), angle=st.floats(-179, 179))
def test_the_rod_pendulum_is_linearised_hanging(m1, h1, angle):
    found = sandbox.load("rod-pendulum", m1=m1, h1=h1, theta0=angle).modes()
    assert np.ravel(found.matrices) == pytest.approx([m1 * h1**2 + 1, 0, (m1 * h1 + 1) * G], rel=1e-9)


def test_an_upright_start_is_kept_and_is_unstable():
    found = sandbox.load("rod-pendulum", theta0=180).modes()
    assert (found.verdict, found.modes[0].growth) == ("unstable", pytest.approx((1.5 * G / 1.25) ** 0.5))


def test_the_double_pendulums_angles_are_from_the_ground():
    found = sandbox.load("double-pendulum").modes()
    assert np.array(found.matrices) == pytest.approx(
        np.array([[[2, 1], [1, 1]], np.zeros((2, 2)), [[2 * G, 0], [0, G]]])
    )


def test_a_symmetric_start_does_not_stop_on_a_ridge():
    spring = {"between": [[0, 0], "ball1"], "stiffness": 100}
    assert frequencies(scene(ball={"position": [0, 1]}, spring=spring).modes()) == pytest.approx(
        [(G / (1 + G / 100)) ** 0.5, 10]
    )


def test_a_free_pair_has_poles_at_exactly_zero():
    pair = {"repeat": 2, "position": ["0.7*i", "0.3*i"], "mass": "1 + 2.1*i"}
    spring = {"between": ["ball1", "ball2"], "stiffness": 7, "damping": 0.3}
    found = scene(world=WEIGHTLESS, ball=pair, spring=spring).modes()
    assert (np.count_nonzero(found.poles == 0), found.verdict) == (6, "marginal")


def test_a_redundant_loop_has_one_coordinate():
    cranks = {"repeat": 3, **bar("crank{i}", ["i", 0], ["i + 0.6", -0.8])}
    hinges = [
        {"repeat": 3, "joins": "crank{i}", "at": ["i", 0]},
        {"repeat": 3, "joins": ["crank{i}", "beam"], "at": ["i + 0.6", -0.8]},
    ]
    found = scene(world=SMOOTH, bar=[cranks, bar("beam", [0.6, -0.8], [2.6, -0.8])], hinge=hinges).modes()
    assert (found.coordinates, frequencies(found)) == (["crank0.angle"], pytest.approx([(2.5 * G / 2) ** 0.5]))


def test_a_taut_rope_swings_and_a_frictionless_floor_slides():
    assert frequencies(scene(ball={"position": [0, -2]}, rope={"between": [[0, 0], "ball1"]}).modes()) == pytest.approx(
        [(G / 2) ** 0.5]
    )
    tables = {
        "wall": {"position": [0, 0], "normal": [0, 1]},
        "spring": {"between": [[0, 0.1], "ball1"], "stiffness": 9},
    }
    assert frequencies(scene(ball={"position": [1, 0.1], "friction": 0}, **tables).modes()) == pytest.approx([3])
    assert frequencies(scene(ball={"position": [1, 0.1]}, **tables).modes()) == pytest.approx(
        [3 / 1.4**0.5]
    )  # it rolls


def test_falling_has_no_equilibrium():
    with pytest.raises(sandbox.SceneError, match="no equilibrium"):
        scene(ball={"position": [0, 0]}).modes()


def test_the_lowest_modes_of_a_large_lattice():
    n, edge = 40, "(i % 41 == 0) + (j % 41 == 0) > 0"
    springs = [
        {"repeat": [n + 1, n + 2], "between": ["b{i}_{j}", "b{i+1}_{j}"], "stiffness": 100, "length": 0},
        {"repeat": [n + 2, n + 1], "between": ["b{i}_{j}", "b{i}_{j+1}"], "stiffness": 100, "length": 0},
    ]
    balls = {"repeat": [n + 2, n + 2], "name": "b{i}_{j}", "position": ["i", "j"], "fixed": edge}
    along = 400 * np.sin(np.arange(1, 6) * np.pi / (2 * (n + 1))) ** 2
    exact = np.sort(np.sqrt(np.add.outer(along, along)).ravel().repeat(2))[:20]
    assert frequencies(scene(world=WEIGHTLESS, ball=balls, spring=springs).modes()) == pytest.approx(exact, rel=1e-7)


@pytest.mark.parametrize("solver", ["auto", "pymunk"])
def test_started_in_a_mode_it_stays_in_it(solver):
    loop = Loop(pendulums := shipped("beats", [solver]))
    loop.apply(StartFrom(tuple(Study(pendulums).in_mode(0).values)))
    start = loop.value("angle1")
    for _ in range(5):
        loop.run(200)
        assert loop.value("angle1") == pytest.approx(loop.value("angle2"), abs=1e-6)
    assert loop.value("angle1") == pytest.approx(start * np.cos(G**0.5 * loop.time), abs=0.03 * start)


@pytest.mark.parametrize(
    ("name", "output", "frequency"), [("coupled-oscillators", "x2", 6.18), ("pid-oscillators", "x1", 8)]
)
def test_the_shaken_scene_lands_on_the_bode_curve(name, output, frequency):
    study, loop = Study(carts := shipped(name, ["auto"])), Loop(carts)
    state, amplitude = study.shaken(None, frequency)
    loop.apply(StartFrom(tuple(state.values)))
    loop.run(480)
    measured = phasor(*loop.recent(loop.leader)[[0, loop.watchlist.labels.index(output)]], frequency) / amplitude
    (gain,), (phase,) = bode(study.system(None, output), np.array([frequency]))
    assert measured == pytest.approx(gain * np.exp(1j * np.radians(phase)), rel=1e-6)


def test_nothing_is_an_input_without_a_drive():
    with pytest.raises(sandbox.SceneError, match=r"no \[\[force\]\]"):
        Study(build(ball={"position": [0, 0]}, world=WEIGHTLESS)).system(None, None)


def test_a_floppy_nets_lowest_modes_all_have_no_frequency():
    found = scene(
        world={"gravity": [0, 0], "collisions": False},
        ball=[{"repeat": [70, 70], "name": "b{i}_{j}", "position": ["i + 0.1*sin(j)", "j"]}],
        spring=[
            {"repeat": [69, 70], "between": ["b{i}_{j}", "b{i+1}_{j}"], "stiffness": 100, "length": 1},
            {"repeat": [70, 69], "between": ["b{i}_{j}", "b{i}_{j+1}"], "stiffness": 100, "length": 1},
        ],
    ).modes()
    assert [(mode.frequency, mode.growth) for mode in found.modes] == [(0, 0)] * 20  # each row and column can shear


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_long_chain_held_aside_is_found_hanging_with_bessels_frequency():
    place = ["i/100*sin(0.5)", "-i/100*cos(0.5)"]
    chain = scene(
        world=SMOOTH,
        ball={"repeat": 1001, "name": "b{i}", "position": place, "fixed": "i == 0"},
        rod={"repeat": 1000, "between": ["b{i}", "b{i+1}"]},
    )
    assert chain.modes().modes[0].frequency == pytest.approx(2.404826 / 2 * (G / 10) ** 0.5, rel=1e-3)


def test_a_mode_that_an_edit_has_taken_away_is_refused():
    with pytest.raises(sandbox.SceneError, match="no longer has that mode"):
        Study(sandbox.load("rod-pendulum")._build).in_mode(1)
