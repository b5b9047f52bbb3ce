"""Linear models that need exact slopes, true poles, a steady spin or a moving base."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SPACE, WEIGHTLESS, G, bar
from textbook import FLOOR, cart, loaded, modes_of, quietly, rails

import sandbox
from sandbox.analysis.linear.study import Study


def on_springs(masses, stiffnesses, dampings, **more):
    names = [f"b{number}" for number in range(len(masses))]
    links = zip([[0, 0], *names], names, stiffnesses, dampings, strict=False)
    return loaded(
        world=WEIGHTLESS,
        box=[cart(name, number + 1, mass=mass) for number, (name, mass) in enumerate(zip(names, masses, strict=True))],
        rail=rails(*names),
        spring=[{"between": [a, b], "stiffness": k, "damping": c} for a, b, k, c in links],
        **more,
    )


def test_damping_ratios_are_those_of_the_poles():
    found = on_springs([1, 0.05], [100, 4.535], [0, 0.5]).modes()
    assert sorted(mode.damping_ratio for mode in found.modes) == pytest.approx([0.0243, 0.514], rel=2e-3)


@settings(max_examples=10)
@given(st.lists(st.floats(0.2, 5), min_size=6, max_size=6))
def test_two_masses_have_the_roots_of_their_determinant(numbers):
    m1, m2, k1, k2, c1, c2 = numbers
    found = on_springs([m1, m2], [k1, k2], [c1, c2]).modes()
    expected = np.polysub(np.polymul([m1, c1 + c2, k1 + k2], [m2, c2, k2]), np.polymul([c2, k2], [c2, k2])) / (m1 * m2)
    assert np.poly(found.poles).real == pytest.approx(expected, rel=1e-5)


def test_time_scales_1e8_apart():
    assert on_springs([1], [1], [1e4]).modes().poles.real == pytest.approx([-1.00000001e-4, -9999.9999], rel=1e-9)
    found = on_springs([1, 1], [1e16, 1], [0, 0]).modes()
    assert [mode.frequency for mode in found.modes] == pytest.approx([1, 1e8], rel=1e-9)


@pytest.mark.parametrize("tau", [1e-3, 1e-4, 1e-7])
def test_a_short_filter_leaves_a_stable_loop_stable(tau):
    """A satellite with a notch filter, from python-control's tests."""
    pushes = [("near", "pd.output - 1.3*0.19*notch.vx"), ("notch", "pd.output")]
    scene = loaded(
        world=WEIGHTLESS,
        box=[cart("near", 0, mass=400), cart("far", 2, mass=1000), cart("notch", 5)],
        rail=rails("near", "far", "notch"),
        spring=[
            {"between": ["near", "far"], "stiffness": 10, "damping": 5},
            {"between": [[4, 0], "notch"], "stiffness": "0.19^2", "damping": "1.4*0.19"},
        ],
        pid={"name": "pd", "measure": "far.x - 2", "kp": 1.64, "kd": 82, "filter": tau},
        force=[{"on": on, "direction": [1, 0], "value": value} for on, value in pushes],
    )
    found = Study(scene._build).findings("pd", "far.x")
    s = np.poly1d([1, 0])
    link, notch = 5 * s + 10, s**2 + 0.19**2
    plant = ((400 * s**2 + link) * (1000 * s**2 + link) - link**2) * (notch + 1.4 * 0.19 * s) * (tau * s + 1)
    expected = (plant + link * (notch + 0.1 * 0.19 * s) * (1.64 * (tau * s + 1) + 82 * s)).roots
    assert found.verdict == "stable"
    assert np.sort_complex(found.poles) == pytest.approx(np.sort_complex(expected), rel=1e-5)
    assert (found.margins.gain[0], found.margins.phase[0]) == pytest.approx((10.42, 46.97), abs=0.01)
    assert found.response.step.final == pytest.approx(1, rel=1e-5)


@pytest.mark.parametrize("inertia", [0, 1e-12])
def test_a_point_mass_on_a_hinge(inertia):
    ball = {"name": "b", "position": [0, -1], "inertia": inertia}
    found = modes_of(ball=ball, hinge={"joins": "b", "at": [0, 0], "damping": 0.5})
    assert np.ravel(found.matrices) == pytest.approx([1, 0.5, G], rel=1e-8)


@pytest.mark.parametrize(("spin", "verdict"), [(300, "marginal"), (30, "unstable")])
def test_a_sleeping_top_stands_if_it_is_fast_enough(spin, verdict):
    top = bar("top", [0, 0, 0], [0, 0.06, 0], radius=0.04, mass=0.1, spin=[0, spin, 0])
    found = modes_of(world=SPACE, bar=top, hinge={"joins": "top", "at": [0, 0, 0]})
    rates = np.roots([0.1 * 0.06**2 / 3, -0.1 * 0.04**2 / 2 * spin, 0.1 * G * 0.03])
    assert found.verdict == verdict
    assert np.abs(found.poles[2::2]) == pytest.approx(np.sort(np.abs(rates)))


def test_spin_about_an_axis_of_no_symmetry_is_refused():
    box = {"size": [0.5, 0.3, 0.1], "position": [0, 0, 0], "spin": [0, 5, 0]}
    with pytest.raises(sandbox.SceneError, match="axis of no symmetry"):
        modes_of(world={"dimensions": 3, "gravity": [0, 0, 0]}, box=box)


def test_a_bar_upright_on_ice_falls():
    found = modes_of(wall=FLOOR, bar=bar("b", [0, 0.01], [0, 2.01], radius=0.01, friction=0))
    assert found.poles.real.max() == pytest.approx((6 * G / 2) ** 0.5)


def test_a_spring_of_no_length_is_stiff_where_its_ends_meet():
    spring = {"between": [[0, 0], "ball1"], "stiffness": 9}
    found = modes_of(world=WEIGHTLESS, ball={"position": [0, 0]}, spring=spring)
    assert [mode.frequency for mode in found.modes] == pytest.approx([3, 3])


def test_several_inputs_and_outputs():
    pushes = [{"name": f"f{k}", "on": f"b{k}", "value": [0, 0]} for k in range(2)]
    system = on_springs([1, 2], [10, 40], [1, 1], force=pushes).linearize(["f0", "f1"], ["b0.x", "b1.x", "b1.ax"])
    assert system.to_control().dcgain() == pytest.approx(np.array([[0.1, 0.1], [0.1, 0.125], [0, 0]]), abs=1e-12)
    assert system[2, 1].D.item() == pytest.approx(0.5)
    with pytest.raises(sandbox.SceneError, match="one input and one output"):
        _ = system.transfer


def test_transmissibility_from_a_given_motion():
    mount = {"name": "mount", "between": [["0.01*sin(3*t)", 0], "b"], "stiffness": 50, "damping": 1}
    scene = loaded(world=WEIGHTLESS, box=cart("b", 1, mass=2), rail=rails("b"), spring=mount)
    assert np.concatenate(quietly(scene.linearize, "mount", "b.x").transfer) == pytest.approx([0.5, 25, 1, 0.5, 25])
    with pytest.raises(sandbox.SceneError, match="grows without limit"):
        scene.linearize("mount", "b.ax")


def test_a_pendulum_follows_its_moving_pivot():
    scene = loaded(ball={"name": "b", "position": [0, -2]}, rod={"name": "rod", "between": [["0.1*sin(t)", 0], "b"]})
    sideways, upward = (quietly(scene.linearize, f"rod.{axis}", f"b.{axis}").transfer for axis in "xy")
    assert np.concatenate([*sideways, *upward]) == pytest.approx([G / 2, 1, 0, G / 2, 1, 1])


def test_a_joints_force_is_an_output():
    tables = {"ball": {"name": "b", "position": [0, -2]}, "rod": {"name": "rod", "between": [[0, 0], "b"]}}
    system = loaded(force={"name": "f", "on": "b", "value": [0, 0]}, **tables).linearize("f.y", "rod.tension")
    assert np.concatenate(system.transfer) == pytest.approx([-1, 1])
