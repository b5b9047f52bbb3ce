"""The numbers behind the diagrams and instruments, against the textbook."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SMOOTH, G, build, shipped

from sandbox.analysis.free_body import FreeBodies
from sandbox.analysis.trend import fit_trend
from sandbox.errors import SceneError
from sandbox.session.commands import Aids, Instrument, Pin, Show, Stamped
from sandbox.session.file import read_session, write_session
from sandbox.session.loop import Loop
from sandbox.session.story import read_story
from sandbox.ui.stopwatch import reading
from sandbox.ui.wording import spoken, symbol
from sandbox.view.forces import Kind, arrows_of
from sandbox.view.past import Past
from sandbox.view.silhouette import silhouette
from sandbox.view.stage import Stage
from sandbox.world.pose import pose_of

THROWN = {"name": "ball", "position": [0, 0], "velocity": [3, 4], "mass": 2}


def run(made, seconds):
    loop = Loop(made)
    loop.run(loop.steps_to(seconds))
    return loop, pose_of(made.world, made.model, loop.leader.shown())


def arrows(made, seconds, *show):
    (loop, pose), world = run(made, seconds), made.world
    diagrams = FreeBodies(made, world.moving).diagrams(loop.leader.latest)
    return {arrow.name: arrow for arrow in arrows_of(world, diagrams, pose, show, None, np.eye(3))}


def test_a_block_on_a_slope_has_the_textbooks_forces():
    found, slope = arrows(shipped("incline", theta=35, mu=0.25), 0.2, "forces", "components"), np.radians(35)
    along, into = 2 * G * np.sin(slope), 2 * G * np.cos(slope)
    sizes = {"weight": 2 * G, "normal": into, "friction": 0.25 * into, "mg sin θ": along, "mg cos θ": into}
    assert {name: np.linalg.norm(arrow.vector) for name, arrow in found.items()} == pytest.approx(sizes, rel=1e-6)
    assert found["friction"].vector == pytest.approx(0.25 * into * np.array([-np.cos(slope), np.sin(slope), 0]))
    assert [found[name].kind for name in sizes][:3] == [Kind.WEIGHT, Kind.NORMAL, Kind.FRICTION]


def test_velocity_has_components_and_the_system_a_momentum():
    balls = [THROWN, {"name": "other", "position": [3, 0], "velocity": [-1, 0]}]
    found = arrows(build(world=SMOOTH, ball=balls[::-1]), 0.25, "components", "velocity", "momentum", "center")
    assert [found["vx"].vector[0], found["vy"].vector[1]] == pytest.approx([3, 4 - G / 4])
    assert found["total p"].vector == pytest.approx([5, 8 - 3 * G / 4, 0])
    assert found["total p"].tail[0] == pytest.approx((2 * 0.75 + 2.75) / 3)


@pytest.mark.parametrize("size", [1, 1e-3])
def test_photogates_and_strobe_images_find_the_parabola_between_steps(size):
    thrown = THROWN | {"velocity": [3 * size, 4 * size], "spin": 2}
    loop, pose = run(build(world={"gravity": [0, -G * size]}, ball=thrown), 1)
    past, gate = Past(loop, loop.leader), size * np.array([[1.0, -1, 0], [1, 2, 0]])
    (passage,) = past.passages(*gate, loop.time, 5)
    assert (passage.time, passage.speed) == pytest.approx((1 / 3, size * np.hypot(3, 4 - G / 3)))
    assert not past.passages(gate[0], gate[0] * [1, 0, 1], loop.time, 5)  # it flies over a short one
    image = past.pose(0.123, pose)
    assert image.position[1] == pytest.approx(size * np.array([3 * 0.123, 4 * 0.123 - G * 0.123**2 / 2, 0]))
    assert image.orientation[1] == pytest.approx([np.cos(0.123), 0, 0, np.sin(0.123)])


def test_the_body_drawn_apart_has_its_shape_and_tilt():
    world = build(box={"position": [0, 0], "size": [4, 2], "angle": "atan2(3, 4)"}).world
    corners = silhouette(world, 1, world.bodies.orientation[1], np.eye(3)[:2])
    assert np.array(sorted(corners.tolist())) == pytest.approx(np.array([[-2.2, -0.4], [-1, -2], [1, 2], [2.2, 0.4]]))


def test_the_zero_of_height_moves_the_energy_and_not_the_motion():
    made = build(world={"zero_height": "-150 cm"}, ball=THROWN)
    loop, _ = run(made, 0.5)
    height = 2 - G / 8
    assert made.read(loop.leader.latest, "ball.y", "ball.potential", "energy.potential", "energy.error") == (
        pytest.approx([height, 2 * G * (height + 1.5), 2 * G * (height + 1.5), 0], abs=1e-8)
    )


def test_a_floor_is_drawn_only_where_nothing_falls_through_it():
    floor = {"position": [0, -1], "normal": [0, 1]}
    assert not Stage(build(ball=THROWN)).has_floor
    assert Stage(build(ball=THROWN, wall=floor, run={"duration": 0.1})).has_floor
    hung = build(world=SMOOTH, ball=THROWN, spring={"between": ["ball", [0, 1]], "stiffness": 90}, run={"duration": 1})
    stage = Stage(hung)
    assert stage.has_floor
    stage.poses[0].position[1, 1] = stage.floor - 0.01  # as when the hand drags it down
    stage.ride(stage.poses[0], 0.0)
    assert not stage.has_floor


def test_ropes_and_walls_keep_their_size_however_far_a_body_goes():
    near, far = (Stage(build(ball=THROWN | {"velocity": [speed, 0]}, run={"duration": 0.3})) for speed in (0, 30))
    assert far.radius > 5 * near.radius and far.gauge == near.gauge


@given(st.floats(0.3, 3), st.floats(-3, 3), st.sampled_from([1e-3, 1, 1e3]))
def test_each_curve_is_recovered_from_its_points(a, b, unit):
    x = np.linspace(0.5, 6, 300)
    for curve, y, expected in (
        ("line", a * x + b, [a / unit, b]),
        ("parabola", a * x**2 + b * x + 1, [a / unit**2, b / unit, 1]),
        ("sine", 2 * np.exp(-0.2 * x) * np.cos(3 * a * x + b) + 1, [2, 0.2 / unit, 3 * a / unit, b, 1]),
        ("exponential", 2 * np.exp(-a * x) + b, [2, -a / unit, b]),
        ("power", 2 * x**a, [2 / unit**a, a]),
    ):
        assert list(fit_trend(curve, unit * x, y).values.values()) == pytest.approx(expected, rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("curve", ["line", "parabola", "sine", "exponential", "power"])
def test_a_fit_bears_plots_that_are_flat_short_or_broken(curve):
    x = np.arange(20.0)
    assert fit_trend(curve, x, 0 * x).rms == 0
    assert fit_trend(curve, x[:2], x[:2]) is fit_trend(curve, 0 * x, x) is fit_trend(curve, x, x * np.nan) is None


def test_the_stopwatch_adds_up_its_runs_and_goes_back_with_time():
    aids = Aids(clicks=(1, 3, 6))
    assert [reading(aids, played) for played in (0, 2, 5, 7)] == [0, 1, 2, 3]


def test_quantities_are_put_in_words_and_symbols():
    names = ["theta0", "mu_s", "m2", "Omega", "v_theory", "length", "長さ"]
    assert list(map(symbol, names)) == ["θ₀", "μₛ", "m₂", "Ω", "v theory", "length", "長さ"]
    world = build(ball=THROWN).world
    assert {each: spoken(world, each) for each in ("energy.kinetic", "ball.vx", "ball.mass*ball.speed^2/2e-3")} == {
        "energy.kinetic": "kinetic energy",
        "ball.vx": "x velocity of ball",
        "ball.mass*ball.speed^2/2e-3": "m(ball)·v(ball)²/2e-3",
    }


@pytest.mark.parametrize(
    ("view", "problem"),
    [
        ({"strobe": 0}, "greater than 0"),
        ({"strobe": "2 m"}, "time"),
        ({"rulers": [[[0, 0]]]}, "2 ends"),
        ({"photogates": [["bal", [0, 0]]]}, "no body 'bal'"),
    ],
)
def test_mistakes_in_the_view_are_named(view, problem):
    with pytest.raises(SceneError, match=problem):
        read_story(build(ball=THROWN, view=view))


def test_a_session_keeps_its_instruments(tmp_path):
    ruler = Instrument("ruler", (Pin((0, 1, 0)), Pin((0, 0, 0), "ball")))
    log = (Stamped(0.0, Show(("strobe",), None, Aids(strobe=0.1, scales={"force": 0.2}, instruments=(ruler,)))),)
    write_session(tmp_path / "kept.session", build(ball=THROWN).setup, log, 1.0)
    assert read_session(tmp_path / "kept.session").log == log
