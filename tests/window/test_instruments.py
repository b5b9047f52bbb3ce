from pathlib import Path

import numpy as np
import pygame
import pytest
from imgui_bundle import icons_fontawesome_6 as icons
from support import SMOOTH, toml

BALL = {"name": "ball", "position": [0, 0], "velocity": ["v", 4]}


def open_paused(user, **tables):
    Path("throw.toml").write_text(
        toml(params={"v": 3}, world=SMOOTH, run={"duration": 1, "solvers": "auto"}, ball=BALL, **tables)
    )
    user.open("throw.toml")
    user.press("space", "home")
    user.settle()


def test_a_saved_scene_reopens_with_its_camera_arrows_and_instruments(user):
    open_paused(user, view={"mode": "2d", "show": "velocity"})
    screen = user.scene.screen
    scales = dict(screen.annotations.arrows.scales)
    user.wait(3)
    assert screen.annotations.arrows.scales == scales  # they hold still in a pause

    user.post(pygame.MOUSEMOTION, pos=(700, 300))
    for label in ("Measure", "Add a photogate", icons.ICON_FA_EYE, "Lock the arrows' scale"):
        user.click(label)
    user.press("escape", "x")
    user.drag((60, 250), (90, 230))
    user.press("ctrl+s")
    user.settle()
    seen, aids, show = user.place_of_body(1), screen.aids, screen.show
    assert aids.scales == pytest.approx(scales, rel=0.01) and len(aids.instruments) == 1 and "ghosts" not in show

    user.open("throw.toml")
    user.press("space")
    screen = user.scene.screen
    assert (screen.aids, screen.show) == (aids, show)
    assert user._points(screen.project(np.zeros(3))) == pytest.approx(seen, abs=2)
    user.press("f")
    user.settle()
    assert user._points(screen.project(np.zeros(3))) != pytest.approx(seen, abs=10)


def test_dropped_data_lies_over_a_run_that_follows_the_sliders(user):
    open_paused(user)
    Path("track.csv").write_text("t;x (cm)\n" + "".join(f"0,{tenth};{20 * tenth}\n" for tenth in range(10)))
    Path("notes.txt").write_text("nothing was measured")
    measured = user.scene.measured
    for name in ("track.csv", "notes.txt"):  # the second is refused, and the first stays
        user.post(pygame.DROPFILE, file=name)
        user.settle()
    user.until(lambda: measured.run)
    assert measured.laid.quantity == "ball.x"
    assert measured.run[3] == pytest.approx(np.sqrt(np.mean((np.arange(10) / 10) ** 2)))
    user.scene.context.later(lambda: user.scene.context.editor.set_parameters({"v": 2}))
    user.until(lambda: measured.run and measured.run[3] < 1e-9, seconds=20)
