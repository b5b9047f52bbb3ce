"""Takes, recovery and saving, through the window."""

from support import toml

from sandbox.session import archive
from sandbox.session.commands import Grab, SetSpeed


def test_a_glance_leaves_nothing_and_a_take_is_chosen_again_after_a_rewind(user):
    user.open("coupled-oscillators")
    user.press("page up")
    user.wait(3)
    assert user.session.setup.file.name == "rod-pendulum" and not archive.saved_sessions()
    user.scene.context.submit(SetSpeed(1e-3))  # or the bob could swing out from under the pointer
    user.wait(3)
    user.drag(user.place_of_body(user.scene.context.world.movable_body("bob2")), (100, 100), (120, 110))
    user.scene.context.submit(SetSpeed(1))
    user.until(lambda: user.session.end > 0.6)
    user.press("space")
    user.settle()
    first = list(user.session.log), user.session.end
    user.click("timeline", across=0.01)
    user.press(".")
    user.settle()
    assert (user.session.log, user.session.end) == first and len(user.session.takes) == 1
    user.press("home")
    user.settle()
    assert user.session.end < first[1]
    user.click("take")
    user.click("0")
    user.settle()
    assert (user.session.log, user.session.end) == first  # which is what the export is given
    assert any(isinstance(entry.command, Grab) for entry in first[0])


def test_unsaved_edits_are_recovered_and_save_asks_about_an_outside_edit(user, tmp_path):
    (path := tmp_path / "scene.toml").write_text(text := toml(ball={"position": [0, 0]}))
    user.open(path)
    user.until(lambda: user.session.end > 0.2)
    user.press("space")
    user.scene.context.later(lambda: user.scene.context.editor.set_key(("ball", 0), "mass", 5))
    user.settle()
    end = user.session.end
    assert not archive.left_unsaved()  # its window is still open
    user.open("rod-pendulum")  # without asking, as a kill would
    path.write_text(outside := text + "# from outside\n")

    user.window.offer.look()
    user.click("Recover")
    user.settle()
    assert (user.scene.context.world.bodies.mass.max(), user.session.position) == (5, end)
    assert user.scene.context.editor.unsaved and not archive.left_unsaved()
    user.press("ctrl+s")
    user.settle()
    assert path.read_text() == outside
    user.click("Save")
    user.settle()
    assert "mass = 5" in path.read_text() and (tmp_path / "scene-1.toml").read_text() == outside
    assert not list(archive.sessions_folder().glob("*.unsaved"))

    user.scene.context.later(lambda: user.scene.context.editor.set_key(("ball", 0), "mass", 6))
    user.settle()
    user.press("page down")
    user.click("Discard")
    assert user.session.setup.file.name != "scene" and not archive.left_unsaved()
