"""Each element's tool, resting on surfaces, placing by hand, and the inspector's words."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import toml

from sandbox.document.load import parse_scene
from sandbox.edit import freehand
from sandbox.edit.copying import copied, paste
from sandbox.edit.draft import Draft
from sandbox.edit.editor import Editor
from sandbox.edit.making import Maker
from sandbox.edit.placing import Placing
from sandbox.edit.resting import Shape, rested
from sandbox.edit.typed import in_degrees, understood, with_degrees
from sandbox.elements import ELEMENTS
from sandbox.errors import SceneError
from sandbox.scene.source import Source
from sandbox.session.session import Session
from sandbox.world.build import Build, Setup
from sandbox.world.drawing import Form, Gesture, Spot
from sandbox.world.world import World


def world_of(text):
    return World(parse_scene(Source("scene", text), "scene"), {})


def session_of(**tables):
    return Session(Build(Setup(parse_scene(Source("scene", toml(run={"solvers": "auto"}, **tables)), "scene"))))


def spot(x, y, body=None):
    return Spot(np.array([x, y, 0.0]), body)


def made(world, kind, *spots):
    draft = Draft(world.file.source.text)
    Maker(draft, world, magnet=0.05).add(kind, Gesture(spots[0], spots[-1], np.eye(3), 0.5, spots[1:-1]))
    return world_of(draft.text)


def wheels(dimensions=2, apart=0.75):
    places = [[x, 0, 0][:dimensions] for x in (0, apart)]
    balls = [{"position": place, "radius": radius} for place, radius in zip(places, (0.25, 0.5), strict=True)]
    return world_of(toml(world={"dimensions": dimensions}, ball=balls))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_every_element_has_a_tool_that_makes_one_which_can_be_copied(dimensions):
    world = wheels(dimensions)
    for kind, element in ELEMENTS.items():
        spots = [spot(0, 0, "ball1"), spot(0.75, 0, "ball2") if element.tool.form is Form.PAIR else spot(1, 2)]
        if issubclass(element.Keys, ELEMENTS["track"].Keys.__base__) and kind != "contact":
            spots = [spot(3, 3), spot(4, 3), spot(4, 4), spot(3, 3) if kind == "polygon" else spot(3.5, 5)]
        if dimensions == 2 or not element.tool.only_2d:
            after = made(world, kind, *spots)
            assert after.terms
            paste(draft := Draft(after.file.source.text), after, copied(after, after.names), np.array([9.0, 0, 0]))
            kinds = [[block.kind for block in each.blocks].count(kind) for each in (world, after, world_of(draft.text))]
            assert kinds[1:] == [kinds[0] + 1, 2 * kinds[0] + 2]


@pytest.mark.parametrize(("apart", "ratio"), [(0.75, -0.5), (2, 0.5)])
def test_geared_wheels_gain_axles_and_the_ratio_of_their_rims(apart, ratio):
    world = made(wheels(2, apart), "gear", spot(0, 0, "ball1"), spot(apart, 0, "ball2"))
    assert len(world.joints) == 2
    assert world.file.document.gear[0].ratio.value == ratio


def test_a_ball_put_on_a_track_that_crosses_itself_is_threaded_on():
    s = np.linspace(-4.5, 4.5, 400)
    trail = np.column_stack([0.3 * s + np.sin(s + np.pi), np.cos(s) + 1, 0 * s])
    points = freehand.curve(trail + np.random.default_rng(1).normal(0, 0.004, trail.shape) * [1, 1, 0], 0.008)
    assert len(points) < 40
    assert max(np.linalg.norm(trail - point, axis=1).min() for point in points) < 0.03
    world = made(made(world_of(""), "track", *map(Spot, points)), "ball", spot(0, 2.1))
    assert world.element(world.ids["track1"])[0].beads.tolist() == [world.body_rows["ball1"]]


def test_a_shaky_triangle_has_three_corners():
    corners = np.array([[0, 0, 0], [2, 0, 0], [2, 1, 0], [0.05, 0.02, 0]])
    trail = np.vstack([np.linspace(a, b, 40) for a, b in itertools.pairwise(corners)])
    found = freehand.outline(trail + np.random.default_rng(1).normal(0, 0.005, trail.shape) * [1, 1, 0], 0.01)
    assert found[:-1] == pytest.approx(corners[:3], abs=0.04)


@given(
    slope=st.floats(-1.2, 1.2), tilt=st.floats(-3, 3), height=st.floats(-0.3, 0.2), size=st.sampled_from([1e-4, 1, 1e3])
)
def test_a_box_comes_to_lie_flat_on_a_slope(slope, tilt, height, size):
    normal = np.array([-np.sin(slope), np.cos(slope), 0])
    box = {"position": (size * height * normal[:2]).tolist(), "size": [size, 0.4 * size], "angle": tilt}
    world = world_of(toml(wall={"position": [0, 0], "normal": normal[:2].tolist()}, box=box))
    motion = rested(world, world.bodies, Shape.of(world, 2), 0.05 * size, [2])
    axes = np.array([[np.cos(tilt), np.sin(tilt), 0], [-np.sin(tilt), np.cos(tilt), 0]])
    corners = world.bodies.position[2] + np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * [0.5, 0.2] * size @ axes
    assert np.sort(motion.of(corners) @ normal)[:2] / size == pytest.approx([0, 0], abs=1e-9)


def test_placing_one_of_atwoods_masses_lifts_the_other_and_turns_the_wheel():
    session = session_of(
        cylinder={"position": [0, 0], "radius": 0.2},
        hinge={"joins": "cylinder1", "at": [0, 0]},
        ball=[{"position": [-0.2, -1]}, {"position": [0.2, -1]}],
        rope={"between": ["ball1", {"over": "cylinder1"}, "ball2"]},
    )
    placing = Placing(session.loop, session.loop.build.world.body_rows["ball1"])
    for height, other in ((-1.3, -0.7), (-0.8, -1.2)):
        session.submit(placing.put(np.array([-0.2, height, 0])))
        found = [session.loop.value(name) for name in ("ball1.y", "ball2.y", "ball2.x", "cylinder1.angle")]
        assert found == pytest.approx([height, other, 0.2, (-1 - height) / 0.2], abs=1e-4)


def test_placing_stops_at_a_hinges_limit_and_keeps_a_bead_on_its_wire():
    session = session_of(
        bar={"from": [0, 0], "to": [1, 0]},
        hinge={"joins": "bar1", "at": [0, 0], "limits": [-0.5, 0.5]},
        ball={"position": [3, 0]},
        track={"path": ["3 + s", "s^2"], "range": [-2, 2], "beads": "ball1"},
    )
    rows, value = session.loop.build.world.body_rows, session.loop.value
    session.submit(Placing(session.loop, rows["bar1"], np.array([1.0, 0, 0])).put(np.array([0.2, 1.0, 0])))
    session.submit(Placing(session.loop, rows["ball1"]).put(np.array([4.2, 0.9, 0])))
    assert value("hinge1.angle") == pytest.approx(0.5, abs=1e-7)
    assert value("ball1.y - (ball1.x - 3)^2") == pytest.approx(0, abs=1e-9)
    assert (value("ball1.x"), value("ball1.y")) == pytest.approx((4, 1), abs=1e-3)  # the foot of the perpendicular


def test_the_inspector_takes_degrees_and_units_and_speaks_of_the_thing():
    editor = Editor(session_of(box={"name": "crate", "position": [0, 0], "size": [1, 1]}))
    for key, typed, quantity, value in (("angle", "30", "angle", np.pi / 6), ("mass", "250 g", "mass", 0.25)):
        entered = understood("box", key, typed)
        editor.set_key(("box", 0), key, with_degrees(entered) if key == "angle" else entered)
        assert editor.session.loop.value(f"crate.{quantity}") == pytest.approx(value)
    assert in_degrees(["30 deg", np.pi, "2*a"]) == [30, 180, "2*a"]
    for typed, message in ((-1, "^crate, mass: must be greater than 0"), ("2 +", "^crate, mass: [^\n]*$")):
        with pytest.raises(SceneError, match=message):
            editor.set_key(("box", 0), "mass", typed)


def test_a_lesson_cannot_hide_what_is_no_parameter():
    with pytest.raises(SceneError, match="no parameter 'kk'; did you mean 'k'"):
        session_of(params={"k": 1}, lesson={"hidden": ["kk"]})
