"""The window draws and answers during any work, and rests when there is none. Here work is stuck, not merely slow."""

from threading import Event, current_thread, main_thread

import numpy as np
import pygame
import pytest
from support import toml

from sandbox.app import clipboard, opening
from sandbox.app.job import Job
from sandbox.app.opening import new_session
from sandbox.edit.copying import copied
from sandbox.elements.ball import Ball
from sandbox.session import loop
from sandbox.solvers.custom import CustomSolver, FixedStepSolver
from sandbox.ui import scene_arrows
from sandbox.view import stage
from sandbox.view.arrow_scales import ArrowScales
from sandbox.view.preview import preview


@pytest.fixture
def stick(monkeypatch):
    """Makes the next call of a function block until the test is over."""
    freed = Event()

    def stick(owner, name):
        stuck, function = Event(), getattr(owner, name)

        def block(*arguments):
            if not stuck.is_set():
                stuck.set()
                assert freed.wait(120)
            return function(*arguments)

        monkeypatch.setattr(owner, name, block)
        return stuck

    yield stick
    freed.set()


def press_on_the_card(user, key, monkeypatch):
    """As a frame does not return while the card is up."""
    waiting = user.window._waiting
    draw = type(waiting)._draw
    monkeypatch.setattr(waiting, "_draw", lambda *shown: (user.post_key(key), draw(waiting, *shown))[1])


def test_a_stuck_step_leaves_the_window_alive_and_gives_way(user, stick):
    user.open("rod-pendulum")
    for key in ("space", "escape", "home"):
        stuck = stick(CustomSolver, "advance")
        user.until(stuck.is_set)
        user.until(lambda: user.scene.driver.is_slow)
        flat, end = user.scene.screen.camera.flat, user.session.end
        user.drag((100, 100), (160, 120))
        assert not user.scene.screen.follows_scene and user.scene.screen.camera.flat == flat
        user.press(key)
        if key != "home":
            user.settle()
            assert user.session.paused and user.session.end == end
            user.press("space")
        user.until(lambda end=end: user.session.end > end)
    user.until(stick(CustomSolver, "advance").is_set)
    user.press("ctrl+q")
    assert not user.window.running


def test_heavy_solvers_run_while_frames_are_drawn_and_move_as_they_would_alone(user, monkeypatch):
    user.open("rod-pendulum")
    driver, alongside = user.scene.driver, []
    monkeypatch.setattr("sandbox.app.driver.HEAVY_SECONDS", 0.0)
    show = user.window._show_scene
    monkeypatch.setattr(user.window, "_show_scene", lambda *frame: (alongside.append(driver._job), show(*frame)))
    user.until(lambda: sum(job is not None for job in alongside) > 10 and user.session.end > 0.5)
    user.press("space")
    user.settle()
    alone = new_session("rod-pendulum")
    alone.run(user.session.loop.steps)
    assert [each.digest() for each in user.session.loop.solver_runs] == [
        each.digest() for each in alone.loop.solver_runs
    ]


def test_a_stuck_reload_or_opening_can_be_stopped(user, stick, tmp_path, monkeypatch):
    (path := tmp_path / "scene.toml").write_text(toml(ball={"position": [0, 0]}))
    user.window.display.software = False  # with a GPU, frames are shown at another moment
    user.open(path)
    scene, stuck = user.scene, stick(loop, "edited")
    press_on_the_card(user, "escape", monkeypatch)
    path.write_text(toml(ball={"position": [0, 0], "mass": 3}))
    user.until(stuck.is_set)
    user.settle()
    assert user.scene.context.world.bodies.mass.max() == 1 and user.scene.context.editor.has_unseen_edit()

    stick(opening, "open_source")
    assert user.window.open(lambda: new_session("cart-pole")) is None and user.scene is scene

    stuck = stick(user.scene.driver, "_settle")  # here it is not aside, so it cannot be left behind
    press_on_the_card(user, "ctrl+q", monkeypatch)
    user.until(lambda: not user.window.running)
    assert stuck.is_set()


def test_a_run_ahead_that_is_stopped_does_not_start_again(user, stick, monkeypatch):
    user.open("rod-pendulum")
    user.press("space")
    user.settle()
    stuck, reaches = stick(FixedStepSolver, "_run_slice"), []
    monkeypatch.setattr(stage, "preview", lambda build: (reaches.append(build), preview(build))[1])
    press_on_the_card(user, "escape", monkeypatch)
    user.scene.screen._held_still = True  # as on leaving Build
    user.wait(3)
    user.settle()
    assert stuck.is_set() and len(reaches) == 1


def test_a_paused_or_minimised_window_draws_nothing(user, monkeypatch):
    def comes_to_rest():
        drawn.clear()
        for _ in range(10):
            user.frame()
        return not drawn

    user.open("rod-pendulum")
    drawn, finish = [], user.window.display.finish_frame
    monkeypatch.setattr(user.window.display, "finish_frame", lambda: drawn.append(finish()))
    user.post(pygame.WINDOWMINIMIZED)
    user.until(comes_to_rest)
    end = user.session.end
    assert comes_to_rest() and user.session.end == end
    user.window.toggle_recording()
    assert not comes_to_rest()
    user.window.toggle_recording()
    user.post(pygame.WINDOWRESTORED)
    end = user.session.end
    user.until(lambda: user.session.end > end)
    user.press("space")
    user.until(comes_to_rest)
    user.post(pygame.MOUSEMOTION, pos=(50, 50))
    assert not comes_to_rest()


def test_a_stuck_copy_leaves_the_window_alive_and_a_paste_waits_for_it(user, monkeypatch):
    reached, freed = Event(), Event()

    def slow(*arguments):
        reached.set()
        assert current_thread() is not main_thread() and freed.wait(120)
        return copied(*arguments)

    monkeypatch.setattr(clipboard, "copied", slow)
    user.open("rod-pendulum")
    user.press("b")
    user.settle()
    pygame.scrap.put_text("from another program")
    count = len(user.scene.context.world.names) - 1
    monkeypatch.setattr(user.window._waiting, "_draw", lambda *_: freed.set())
    for key in ("ctrl+a", "ctrl+c", "ctrl+v"):
        user.post_key(key)
    user.settle()
    assert reached.is_set() and len(user.scene.context.world.names) - 1 == 2 * count
    assert "[[rod]]" in pygame.scrap.get_text()
    pygame.scrap.put_text('[[ball]]\nname = "guest"\nposition = [5, 5]')
    user.press("ctrl+v")
    user.settle()
    assert user.scene.context.world.names[-1] == "guest"


def test_without_a_gpu_a_deep_crowd_is_drawn_coarsely_and_in_its_place(user, tmp_path):
    def picture(depth):
        boxes = {"repeat": depth, "size": [1, 1, 0.005], "position": [0.2, 0, "i/100"], "color": "lime", "fixed": True}
        view = {"mode": "2d", "center": [0, 0, 0], "height": 2}
        (path := tmp_path / f"{depth}.toml").write_text(toml(world={"dimensions": 3}, box=boxes, view=view))
        user.open(path)
        size = user.window.display.size
        pixels = np.frombuffer(user.window.display.context.screen.read((0, 0, *size)), np.uint8).reshape(*size[::-1], 3)
        return np.nonzero(pixels[..., 1].astype(int) - pixels[..., 0] > 80), user.window.renderer._coarse._image

    user.window.renderer.thrifty = True
    (sharp, unused), (coarse, small) = picture(1), picture(3000)
    assert unused is None and small.width <= user.window.display.size[0] / 3
    assert len(coarse[0]) == pytest.approx(len(sharp[0]), rel=0.15)
    assert np.mean(coarse, axis=1) == pytest.approx(np.mean(sharp, axis=1), abs=4)


def test_a_scene_that_is_given_up_is_not_built_on_behind_the_window(tmp_path, monkeypatch):
    reached, freed, read, read_ball = Event(), Event(), [], Ball.read

    def slow(ball):
        read.append(current_thread())
        reached.set()
        assert freed.wait(120)
        read_ball(ball)

    monkeypatch.setattr(Ball, "read", slow)
    (path := tmp_path / "balls.toml").write_text(toml(ball=[{"position": [x, 0]} for x in range(5)]))
    job = Job(lambda: new_session(str(path)))
    assert reached.wait(120)
    job.stop()
    assert job.wait(0)
    freed.set()
    read[0].join(120)
    assert len(read) == 1


def test_the_arrows_of_many_bodies_are_prepared_between_frames_and_for_the_preview_too(user, tmp_path, monkeypatch):
    threads = []
    monkeypatch.setattr(
        scene_arrows, "ArrowScales", lambda *given: threads.append(current_thread()) or ArrowScales(*given)
    )
    (path := tmp_path / "rain.toml").write_text(toml(ball={"repeat": 40, "position": ["i", 0]}))
    user.window.display.window.size = 1100, 640
    user.open(path)
    screen = user.scene.screen
    screen.toggle("forces")
    user.until(lambda: screen.annotations.arrows.scales)
    user.window.actions["export"].perform()
    user.until(lambda: screen.preview and screen.preview.annotations.arrows.scales)
    assert len(threads) == 2 and main_thread() not in threads
