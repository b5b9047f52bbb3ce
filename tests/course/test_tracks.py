"""The course: tracks, as wires and as surfaces."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import NO_GRAVITY, agree, ball, box, hinge, integrate, rail, run
from numpy import cos, pi, sin, sqrt
from support import SPACE, G, build, vectors

from sandbox import SceneError


def circle(radius=1.0, **keys):
    return {"name": "w", "path": [f"{radius}*cos(s)", f"{radius}*sin(s)"], "range": [0, "2*pi"], **keys}


@pytest.mark.parametrize(("rolls", "least"), [(False, 5), (True, 27 / 7)])
@pytest.mark.parametrize("margin", [1.001, 0.9])
def test_loop_the_loop(rolls, least, margin):
    speed, inertia = sqrt(margin * least * G), 1 + 0.4 * rolls
    r = run(
        1.3,
        ball=[ball("b", [0, -1], velocity=[speed, 0], spin=-speed / 0.05 * rolls)],
        track=[circle(1.05, friction=1e3 * rolls)],
    )
    angle, rate = integrate(lambda _, a, w: (w, -G * sin(a) / inertia), [0, speed], r)
    on = np.minimum.accumulate(rate**2 + G * cos(angle)) > 0.02 * (margin < 1)
    agree(r["b.x"][on], sin(angle[on]))
    agree(r["w.b.normal"][on], (rate**2 + G * cos(angle))[on])
    assert on.all() == (margin > 1) and (margin > 1 or r["w.b.normal"][~on][1] == 0)


@given(st.sampled_from([0.0, 0.01, 1.0, 2.5]), st.sampled_from([1e-3, 1.0, 50.0]))
def test_brachistochrone(start, a):
    cycloid = {"path": [f"{a}*(s - sin(s))", f"{a}*(cos(s) - 1)"], "range": [0, "2*pi"], "beads": "b"}
    r = run(
        pi * sqrt(a / G), ball=[ball("b", [a * (start - sin(start)), a * (cos(start) - 1)], a / 20)], track=[cycloid]
    )
    agree([r["b.x"][-1], r["b.y"][-1]], [pi * a, -2 * a])


def test_bead_on_a_rotating_hoop():
    hub = ball("hub", [0, 0, 0], fixed=True, angle=[0, "5*t", 0])
    hoop = {"path": ["sin(s)", "-cos(s)", 0], "range": [0, "2*pi"], "beads": "b", "body": "hub"}
    r = run(2, world=SPACE, ball=[hub, ball("b", [sin(0.5), -cos(0.5), 0])], track=[hoop])
    angle = integrate(lambda _, a, w: (w, sin(a) * (25 * cos(a) - G)), [0.5, 0], r)[0]
    agree(vectors(r, "b.").T, [sin(angle) * cos(5 * r["t"]), -cos(angle), -sin(angle) * sin(5 * r["t"])])


def test_cam_and_follower():
    cam = {"name": "cam", "path": ["0.3*cos(s)", "0.2*sin(s)"], "range": [0, "2*pi"], "body": "hub", "friction": 0}
    tables = {"cylinder": [ball("hub", [0, 0])], "hinge": [hinge("h", "hub", [0, 0], speed=3)], "track": [cam]}
    r = run(2, box=[box("f", [0, 0.25], [0.8, 0.1])], rail=[rail("r", "f", [0, 1])], **tables)
    agree(r["f.y"], 0.05 + np.hypot(0.3 * sin(3 * r["t"]), 0.2 * cos(3 * r["t"])))
    agree(r["cam.f.normal"], G + r["f.ay"])


def test_a_ball_rolls_in_a_concave_bowl():
    """Its centre keeps to the parallel of a parabola."""
    x0, radius = 0.8, 0.1
    centre = [x0 - radius * x0 / np.hypot(1, x0), x0**2 / 2 + radius / np.hypot(1, x0)]
    r = run(3, ball=[ball("b", centre, radius)], track=[{"path": ["s", "s^2/2"], "range": [-1, 1]}])

    def slopes(_, x, v):
        stretch = np.hypot(1, x)
        return v / (stretch - radius / stretch**2), -G * x / stretch / 1.4

    x = integrate(slopes, [x0, 0], r)[0]
    agree(r["b.x"], x - radius * x / np.hypot(1, x))


@pytest.mark.parametrize("inside", [True, False])
def test_a_box_slides_on_its_corners_in_a_bowl_and_on_its_face_on_a_dome(inside):
    arm = sqrt(1 - 0.1**2) - 0.05 if inside else -1.05
    if inside:
        block = box("b", [arm * sin(1), -arm * cos(1)], [0.2, 0.1], angle=1)
        r = run(1.5, box=[block], track=[circle(friction=0)])
        agree(r["b.angle"], integrate(lambda _, a, w: (w, -G * arm * sin(a) / (arm**2 + 0.05 / 12)), [1, 0], r)[0])
    else:
        r = run(0.5, box=[box("b", [0, 1.05], [0.8, 0.1], spin=0.2, velocity=[-0.01, 0])], track=[circle(friction=5)])

        def slopes(_, a, w):  # it rocks without slipping
            return w, -(a * w**2 + G * (a * cos(a) - 0.05 * sin(a))) / (a**2 + 0.05**2 + 0.65 / 12)

        agree(r["b.angle"], integrate(slopes, [0, 0.2], r)[0])


@pytest.mark.parametrize("radius", [0, 0.02])
def test_a_box_tumbles_over_hills_and_never_sinks_in(radius):
    """The energy account, which `run` checks, shows any overlap that was missed and then undone."""
    hills = {"path": ["s", "0.3*cos(2*s) - 0.25*s"], "range": [-3.2, 12], "friction": 0.05, "restitution": 0}
    r = run(3, box=[box("b", [-2.8, 1.3], [0.2, 0.1], angle=-0.4)], track=[hills | {"radius": radius}])
    assert r["b.x"][-1] > 3 and (r["b.y"] > 0.3 * cos(2 * r["b.x"]) - 0.25 * r["b.x"] + 0.049 + radius).all()


def test_a_bead_keeps_to_its_branch_of_a_figure_of_eight():
    eight = {"path": ["cos(s)", "sin(2*s)/2"], "range": [0, "2*pi"], "beads": "b"}
    r = run(6, world=NO_GRAVITY, ball=[ball("b", [1, 0], velocity=[0, 2])], track=[eight])
    agree(r["b.x"], cos(integrate(lambda _, s: [2 / np.hypot(sin(s), cos(2 * s))], [0], r)[0]))


def test_friction_on_a_wire_follows_its_normal_force():
    r = run(2, world=NO_GRAVITY, ball=[ball("b", [1, 0], velocity=[0, 3])], track=[circle(beads="b", friction=0.2)])
    agree(r["b.speed"], 3 / (1 + 0.6 * r["t"]))
    agree(r["w.b.friction"], 0.2 * r["b.speed"] ** 2)


def test_a_bead_stops_at_the_end_of_a_wire_through_points():
    r = run(2, ball=[ball("b", [0, 0])], track=[{"points": [[0, 0], [1, -1], [2, -2]], "beads": "b"}])
    agree(r["b.x"], np.minimum(G / 4 * r["t"] ** 2, 2))


def test_pymunk_rolls_a_ball_round_a_chain_of_segments():
    tables = {"ball": [ball("b", [0, -1], velocity=[3, 0])], "track": [circle(1.05, friction=0)]}
    agree(run(1, "pymunk@0.001", **tables)["b.x"], run(1, **tables)["b.x"], 0.02)


@pytest.mark.parametrize(
    ("track", "words"),
    [
        (circle(beads="b"), r"'b' starts 0.5 m off this track; put its centre on it, as at \[1, 0\]"),
        ({"path": ["s", "abs(s)"], "range": [-1, 2]}, r"has a corner at \(0, 0\)"),
        ({"path": ["s", "sqrt(s)"], "range": [-1, 1]}, "is not a finite number near s = "),
        ({"path": ["s", "sin(1e5*s)"], "range": [0, 1]}, "winds too much"),
        ({"path": ["s", "t"], "range": [0, 1]}, "may use s and parameters, but not 't'"),
        ({"path": [1, 2], "range": [0, 1]}, "does not move"),
        ({"path": ["s", 0]}, "needs the first and the last s"),
        ({"points": [[0, 0], [0, 0], [1, 1]]}, "same point twice"),
        ({}, "either 'path' or 'points'"),
    ],
)
def test_a_track_that_cannot_be_laid_is_refused(track, words):
    with pytest.raises(SceneError, match=words):
        build(ball=[ball("b", [0.5, 0])], track=[track])
