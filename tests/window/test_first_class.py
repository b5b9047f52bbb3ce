"""The first month of mechanics, built with the mouse alone, and handed out."""

import numpy as np
import pytest
from monkey import GL_RASTERIZER_DISCARD
from support import G, toml

import sandbox


class Teacher:
    """Counts clicks and drags, from the gallery to Play."""

    def __init__(self, user):
        self.user, self.gestures = user, 0
        user.window.display.window.size = 1024, 640
        user.window.display.context.enable_direct(GL_RASTERIZER_DISCARD)  # no test here looks at pixels
        user.wait(3)
        self.click(next(label for label in user.widgets if label.endswith("New scene")))

    def click(self, *target, across=0.5):
        self.user.click(self.user.at(*target) if len(target) == 2 else target[0], across)
        self._count()

    def drag(self, *points, knob=None):
        self.user.drag(*[self.user.knob(knob) for _ in [knob] if knob is not None], *(self.user.at(*p) for p in points))
        self._count()

    def _count(self):
        self.gestures += 1
        self.user.settle()
        self.user.wait(2)

    def play(self, **options):
        """Returns a run of the scene as it was built."""
        self.user.click("Pause or play")
        assert not self.user.session.paused
        assert self.gestures + 1 <= 12
        assert not self.user.session.notices()
        self.user.press("space")
        self.user.settle()
        self.user.scene.context.editor.save(path := self.user.window.opener.folder / "built.toml")
        return sandbox.load(path).run(**options)


@pytest.fixture
def teacher(user, tmp_path):
    user.window.opener.folder = tmp_path
    return Teacher(user)


def test_atwoods_machine(teacher):
    teacher.click("Wheel")
    teacher.click(0.02, 1.21)
    teacher.click("Box")
    teacher.click(-0.46, -0.4)
    teacher.click(0.35, -0.4)
    teacher.click("slide ('box', 1) mass", across=0.61)
    teacher.click("Rope")
    teacher.drag((-0.42, -0.37), (-0.55, 1.0), (-0.1, 1.8), (0.5, 1.3), (0.43, -0.44))
    run = teacher.play(duration=0.5)
    assert run["box2.mass"][0] == 2
    assert run["box1.ay"] == pytest.approx((2 - 1) * G / (1 + 2 + 1 / 2), rel=1e-8)  # a uniform wheel of 1 kg
    assert run["box2.ay"] == pytest.approx(-run["box1.ay"], rel=1e-8)
    assert run["box2.x"] == pytest.approx(0.4, abs=1e-9)


def test_a_block_on_a_slope_of_thirty_degrees(teacher):
    teacher.click("Wall")
    teacher.drag((-1.5, -1.0), (1.4, 0.55))
    teacher.click("Box")
    teacher.click(0.9, 0.55)
    run = teacher.play(duration=1)
    slope = np.radians(30)
    assert run["box1.speed"] == pytest.approx(G * (np.sin(slope) - 0.5 * np.cos(slope)) * run["t"], abs=1e-8)
    assert run["box1.angle"] == pytest.approx(slope, abs=1e-9)
    assert run["wall1.box1.normal"] == pytest.approx(G * np.cos(slope), rel=1e-8)


def test_a_projectile(teacher):
    teacher.click("Wall")
    teacher.click(0, -1.5)
    teacher.click("Ball")
    teacher.click(-1.5, -1.4)
    teacher.click("Move")
    teacher.drag((-0.2, -0.1), knob=-1)
    velocity = teacher.user.scene.context.world.bodies.velocity[2]
    speed = np.linalg.norm(velocity)
    assert (2 * speed, velocity[0]) == pytest.approx((round(2 * speed), velocity[1]))  # a round speed, at 45°
    run = teacher.play(times=[np.sqrt(2) * speed / G])
    assert (run["ball1.x"][0] + 1.5, run["ball1.y"][0]) == pytest.approx((speed**2 / G, -1.35), abs=1e-8)


def test_a_loop(teacher):
    teacher.click("Track")
    angles = np.linspace(0, 6.4, 14)
    teacher.drag(*((0.92 + 0.03 * np.sin(3 * angles)) * [np.sin(angles), -np.cos(angles)]).T)
    teacher.click("Ball")
    teacher.click(0, -0.8)
    teacher.click("Move")
    teacher.drag((2.35, -0.73), knob=-1)
    radius, speed = 0.9 - 0.15, teacher.user.scene.context.world.bodies.velocity[2, 0]
    assert speed**2 > 5 * G * radius
    run = teacher.play(duration=1)
    height = run["ball1.y"] + radius
    assert height.max() == pytest.approx(2 * radius, abs=1e-3)
    assert run["track1.ball1.normal"] == pytest.approx(speed**2 / radius + G - 3 * G * height / radius, rel=1e-6)


def test_a_polygon_is_clicked_out_and_several_things_are_copied(teacher):
    user = teacher.user
    teacher.click("Polygon")
    corners = [[-1.5, -1], [-0.5, -1], [-1, -0.7], [-1, 0]]
    for corner in [*corners, corners[0]]:
        teacher.click(*corner)
    teacher.click("Spring")
    teacher.drag((-1, 0), (-1, 1))
    teacher.click("Select")
    teacher.drag((-1.9, 1.3), (-0.2, -1.3))
    teacher.click("copy")
    teacher.click("paste")
    teacher.drag((0.05, -0.9), (0.55, -0.4))
    world = user.scene.context.world
    assert world.names[1:] == ["polygon1", "spring1", "polygon2", "spring2"]
    shift = world.bodies.position[2] - world.bodies.position[1]
    assert shift[1] == pytest.approx(0.5)
    assert world.links.second.at[1] - world.links.second.at[0] == pytest.approx(shift)
    assert len(world.outlines[2]) == 4


def test_dragging_while_paused_places_a_pendulum_and_its_knob_throws_it(user, tmp_path):
    (path := tmp_path / "bob.toml").write_text(
        toml(
            lesson={"paused": True},
            view={"mode": "2d", "center": [0, -0.5], "height": 3},
            ball={"name": "bob", "position": [0, -1]},
            rod={"between": [[0, 0], "bob"]},
        )
    )
    user.open(path)
    user.drag(user.at(0, -1), user.at(0.3, -0.7), user.at(0.6, -0.6))
    user.settle()
    value = user.session.loop.value
    assert (value("bob.x"), value("hypot(bob.x, bob.y)")) == (
        pytest.approx(0.5**0.5, abs=0.02),
        pytest.approx(1, 1e-12),
    )
    user.wait(2)
    user.drag(user.knob(-1), user.at(1.3, 0))
    user.settle()
    assert value("bob.speed") > 1
    assert value("bob.x*bob.vx + bob.y*bob.vy") == pytest.approx(0, abs=1e-6)
    assert user.session.paused and not user.scene.context.editor.unsaved


def test_a_lesson_is_opened_from_a_list_hides_its_value_and_is_then_found_in_the_gallery(user, tmp_path):
    lesson = {"paused": True, "steps": ["Time ten swings.", "Find k."], "hidden": "k", "tabs": ["Scene", "Measure"]}
    (tmp_path / "quiz.toml").write_text(
        toml(
            title="Mystery spring",
            lesson=lesson,
            params={"k": "0.4 N/cm", "m": 1},
            ball={"position": [0, 0], "mass": "m"},
            spring={"between": [[0, 1], "ball1"], "stiffness": "k"},
        )
    )

    def labelled(words):
        return next(label for label in user.widgets if label.endswith(words))

    user.window.opener.folder = tmp_path
    user.wait(3)
    user.click(labelled("Open"))
    user.click(labelled("quiz.toml"))
    user.settle()
    user.press("b")
    user.look()
    assert (user.session.paused, user.session.position, user.scene.tab) == (True, 0, "Scene")
    assert {"Measure", "Build", "Model", "##m", "##k"} & user.widgets.keys() == {"Measure", "##m"}
    user.click("next step")
    assert user.scene.lesson.step == 1
    user.click("Measure")
    user.click("##y")
    user.type("2*k")
    user.press("return")
    user.settle()
    assert not user.scene.context.world.plots
    user.click("Scene")
    user.click("answer k")
    user.type("40.5 N/m")
    user.press("return")
    user.settle()
    assert user.scene.lesson.is_right(user.scene.context, "k")

    user.press("g")
    user.click("search")
    user.type("MYSTERY spring")
    user.wait(2)
    assert [label for label, (kind, _) in user.widgets.items() if kind == "invisible_button"] == [
        str(tmp_path / "quiz.toml")
    ]


def test_the_systems_dialogs_open_and_save(user, tmp_path, monkeypatch):
    (helper := tmp_path / "bin" / "zenity").parent.mkdir()
    helper.write_text(f'#!/bin/sh\necho "{tmp_path}/chosen.toml"\n')
    helper.chmod(0o755)
    monkeypatch.setenv("PATH", str(helper.parent), prepend=":")
    monkeypatch.setattr("sandbox.app.file_dialogs._LINUX_HELPERS", ("zenity",))
    user.open("New 3D scene")
    user.click("Ball")
    user.click(user.at(0, 1))
    user.settle()
    user.press("ctrl+s")
    user.until(lambda: user.scene.context.editor.path, seconds=30)
    assert sandbox.load(tmp_path / "chosen.toml").run(duration=1)["ball1.y"].min() > 0  # the floor
    first = user.scene
    user.press("ctrl+o")
    user.until(lambda: user.scene is not first, seconds=30)
    assert user.scene.context.world.names[1:] == ["floor", "ball1"]
