"""Nothing that a user does raises; and if something does, the work is kept."""

import pytest
from monkey import Monkey
from support import toml

from sandbox.app import open_scene
from sandbox.app.open_scene import TABS
from sandbox.app.rescue import Rescue
from sandbox.edit.draft import Draft
from sandbox.errors import RunError, SceneError
from sandbox.session import archive
from sandbox.session.solver_run import SolverRun
from sandbox.ui.gallery import Gallery
from sandbox.ui.palette import TOOLS


def add_ball(user):
    user.scene.show_tab("Build")
    user.click("Ball")
    user.click((120, 200))
    user.settle()
    assert user.scene.context.editor.unsaved


def test_a_monkey_raises_nothing(user, tmp_path):
    monkey = Monkey(user, 1, tmp_path, ["rod-pendulum", "coupled-oscillators", "cart-pole"])
    monkey.widget()
    user.open("rod-pendulum")
    monkey.tour()
    for _ in range(60):
        monkey.widget()
    assert {*TABS, *TOOLS, *monkey.keys, *monkey.sizes} < set(monkey.used)


def test_what_once_ended_the_window(user):
    user.open("coupled-oscillators")
    user.press("f5", "h", "f5", "p", "escape", "p")
    user.until(lambda: user.session.end > 0.3)
    add_ball(user)
    ball, place = user.scene.screen.selected, user.place_of_body(-1)
    user.click("Move")
    user.press("ctrl+z", "ctrl+y")
    user.drag(place)  # in the very frame that brings it back
    user.click("timeline", across=0.1)
    user.settle()
    assert ball not in user.scene.context.world.ids and user.scene.screen.selected is None
    user.press("e")
    user.click("File", across=0.2)
    user.press("ctrl+a")
    user.type("~x")
    user.wait(3)
    assert user.window.exporter.path == "~x"


def test_an_unforeseen_error_is_said_and_the_work_is_kept(user, tmp_path, monkeypatch, capsys):
    def fail(*_):
        raise ZeroDivisionError("unforeseen")

    (path := tmp_path / "scene.toml").write_text(toml(ball={"position": [0, 0]}))
    user.open(path)
    user.frame = Rescue(user.window).frame
    add_ball(user)
    with monkeypatch.context() as patch:  # in the middle of a panel
        patch.setattr(user.scene.inspector, "draw", fail)
        user.wait(6)
    assert "ZeroDivisionError: unforeseen" in capsys.readouterr().err
    assert "in fail" in (archive.data_folder() / "last-error.txt").read_text()
    user.frame = Rescue(user.window).frame
    with monkeypatch.context() as patch:  # in the middle of a step
        patch.setattr(SolverRun, "solve", fail)
        user.press("space")
        user.until(lambda: user.session.paused)
    end = user.session.end
    user.settle()
    user.press("space")
    user.until(lambda: user.session.end > end)

    text = user.scene.context.editor.version.text
    user.frame = Rescue(user.window).frame
    monkeypatch.setattr(open_scene, "draw_transport", fail)
    user.until(lambda: user.scene is None)
    assert [unsaved.text for _, unsaved in user.window.offer.found] == [text]
    monkeypatch.setattr(Gallery, "draw", fail)
    with pytest.raises(RunError, match="had to close"):
        user.wait(6)
    assert len(archive.left_unsaved()) == 1


@pytest.mark.parametrize("place", [("params", "k"), ("probe", 0)])
def test_removing_what_has_gone_is_refused(place):
    """As when Remove is clicked on a moment before the last edit."""
    with pytest.raises(SceneError, match="no longer in the scene"):
        Draft(toml(params={"m": 1})).remove(place)


def test_tensions_are_shown_where_some_links_and_rods_are_not_active(user, tmp_path):
    balls = {"name": "b{i}", "repeat": 3, "position": ["i", -1], "active": "i != 1"}
    holds = {"repeat": 3, "between": [["i", 0], "b{i}"]}
    springs = {"repeat": 3, "between": [["i", -2], "b{i}"], "stiffness": "1 + i", "length": 0.5}
    (path := tmp_path / "some.toml").write_text(toml(ball=balls, rod=holds, spring=springs, view={"show": ["tension"]}))
    user.open(path)
    links, rods = user.scene.screen.picture._strains(user.session.loop.leader)
    assert links[1] / links[0] == pytest.approx(3**0.5)
    assert rods[1] / rods[0] == pytest.approx(((9.81 + 1.5) / (9.81 + 0.5)) ** 0.5)


@pytest.mark.parametrize("side_by_side", [False, True])
@pytest.mark.parametrize(("key", "value"), [("repeat", 0), ("repeat", 2), ("color", "red")])
def test_the_ghost_from_before_a_rewind_is_not_read_by_the_laws_of_an_edited_scene(user, key, value, side_by_side):
    user.open("yo-yo")
    screen, context = user.scene.screen, user.scene.context
    screen.show |= {"tension", "forces"}
    screen.layout.side_by_side = side_by_side
    context.later(lambda: context.editor.set_key(("rope", 0), "name", None))
    user.until(lambda: user.session.end > 0.3)
    user.press("space")
    context.scrub(0.2)
    user.settle()
    context.later(lambda: context.editor.set_key(("rope", 0), key, value))
    user.settle()
    user.wait(3)
    assert [each.is_of_scene for each in screen.shown_runs] == [True, False]
