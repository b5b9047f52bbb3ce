"""What machines look like: checked on the shapes that are handed to the renderer."""

import numpy as np
import pytest
from lessons import ball, box, hinge, link, rail
from scipy.spatial.distance import cdist
from support import build

from sandbox.physics.state import view_state
from sandbox.session.session import Session
from sandbox.solvers.lineup import make_solver
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush
from sandbox.view.fixtures import Fixtures
from sandbox.view.gears import TOOTH
from sandbox.view.machines import MachineFigures
from sandbox.view.picking import hits
from sandbox.view.picture import Picture
from sandbox.view.stage import Stage
from sandbox.world.pose import pose_of


def drawn(mesh, times, **tables):
    """At each time, where the machines' shapes of that mesh are in the world, and their colours."""
    made = build(run={"duration": times[-1]}, **tables)
    stage = Stage(made)
    bodies = BodyFigures(made, stage)
    machines = MachineFigures(made, bodies, Fixtures(made, bodies))
    for values in make_solver(made, "auto").advance(np.array(times, float)).states:
        brush = Brush(stage, stage.drawlist(0.0))
        machines.draw(brush, pose_of(made.world, made.model, view_state(made.model, values)))
        rows = (brush.drawlist.glass if mesh == "box" else brush.drawlist.solid).rows(mesh)
        yield np.array([stage.world_point(place) for place in rows["place"]]), rows, stage


def test_teeth_fall_between_each_other():
    tables = {
        "cylinder": [ball("a", [0, 0], 0.1), ball("b", [0.15, 0.2], 0.15)],
        "box": [box("rack", [0.15, 0.4], [1, 0.1])],
        "hinge": [hinge("h", "a", [0, 0], speed=1), hinge("k", "b", [0.15, 0.2])],
        "rail": [rail("r", "rack", [1, 0])],
        "gear": [{"joins": ["h", "k"], "ratio": "-2/3"}, {"joins": ["k", "r"], "ratio": -0.15}],
    }
    pitch = 2 * np.pi * 0.1 / 12
    for places, rows, _ in drawn(TOOTH, [0, 0.13, 0.4, 2], **tables):
        first, second, rack = (places[rows["color"][:, 0] == red] for red in dict.fromkeys(rows["color"][:, 0]))
        assert (len(first), len(second)) == (12, 18)
        for teeth in (first, rack):
            assert cdist(second, teeth).min() == pytest.approx(pitch / 2, rel=0.1)


def test_a_rope_lies_on_its_pulley_and_never_inside():
    masses = [ball("a", [-0.2, -2], mass=2), ball("b", [0.5, -2])]
    rope = link("a", {"over": "wheel"}, "b")
    for places, *_ in drawn("cylinder", [0, 0.5], pole=[ball("wheel", [0, 0], 0.2)], ball=masses, rope=[rope]):
        radii = np.linalg.norm(places, axis=1)
        assert radii.min() > 0.198 and (radii[places[:, 1] > 0.05] < 0.201).all() and places[:, 1].max() > 0.198


def test_a_belts_slats_move_at_its_speed():
    belt = box("belt", [0, 0], [2, 0.2], fixed=True, belt=0.5)
    before, after = (places[places[:, 1] > 0.095] for places, *_ in drawn("cylinder", [0, 0.02], box=[belt]))
    assert np.abs(after[:, 0, None] - before[:, 0] - 0.01).min(axis=1)[1:-1].max() < 1e-3


def test_water_reaches_its_level():
    ((places, rows, stage),) = drawn("box", [0.1], fluid=[{"level": 0.3}], ball=[ball("b", [0, 0.2], 0.2)])
    assert places[0, 1] + rows["extent"][0, 0] * stage.radius == pytest.approx(0.3, abs=1e-6)


def test_the_pointer_goes_through_a_hoop_and_past_a_cups_hollow():
    tables = {
        "world": {"gravity": [0, 0], "collisions": False},
        "view": {"mode": "2d"},
        "cylinder": [ball("hoop", [0, 0], 1, bore=0.8, length=1)],
        "polygon": [{"name": "cup", "vertices": [[2, -1], [4, -1], [4, 1], [3, -0.5], [2, 1]], "depth": 1}],
        "ellipsoid": [{"name": f"egg{x}", "position": [x, 0.3], "radii": [0.3, 0.1]} for x in (0, 3)],
    }
    made = build(**tables)
    stage = Stage(made)
    picture, camera = Picture(Session(made), stage), stage.camera()

    def picked(x, y):
        found = hits(picture, camera, camera.project(stage.place(np.array([[x, y, 0]])))[0])
        return found and made.world.names_in(made.world.bodies)[found[0].body]

    assert [picked(0.2, 0.3), picked(0, 0.9), picked(3, 0.3), picked(3, -0.8)] == ["egg0", "hoop", "egg3", "cup"]
    assert not picked(0.95, 0.95)
