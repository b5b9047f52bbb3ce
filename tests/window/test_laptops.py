"""Keyboards, input methods and screens other than this machine's, from the events and sizes that SDL gives for them."""

import pygame
import pytest
from imgui_bundle import imgui

from sandbox.app import sdl
from sandbox.app.display import opening_size


def test_keys_of_other_keyboards(user):
    user.open("rod-pendulum")
    user.press("shift+;", "shift+-")  # + and = on a Japanese keyboard
    assert user.session.speed == 4
    user.post_key(ord("ф"), pygame.KSCAN_A)
    user.press("space")
    assert "forces" in user.scene.screen.show
    user.settle()
    user.scene.screen.selected, time = "bob2", user.session.loop.time
    user.press("backspace")  # a MacBook's delete
    user.settle()
    assert user.session.loop.time == time > 0
    user.scene.screen.selected = "rod"
    user.press("backspace")
    user.settle()
    assert "rod" not in user.scene.context.world.ids


def test_japanese_is_composed_in_a_text_box_and_only_there(user, monkeypatch):
    calls = []
    for name in ("start_text_input", "stop_text_input", "set_text_input_rect"):
        monkeypatch.setattr(pygame.key, name, lambda *box, name=name: calls.append((name, *box)))
    user.open("rod-pendulum")
    user.press("space", "p", "ctrl+shift+s")
    assert not calls
    user.click("file", across=0.01)
    assert calls[-1] == ("start_text_input",)
    assert calls[0][1].centery == pytest.approx(user.place("file")[1], abs=3)
    user.press("ctrl+a")
    layers = len(imgui.get_draw_data().cmd_lists)
    user.post(pygame.TEXTEDITING, text="ふりこ", start=0, length=3)
    user.wait()
    assert len(imgui.get_draw_data().cmd_lists) == layers + 1 and user.window.text_input.composing == "ふりこ"
    user.press("escape", "return")  # on macOS the confirming Enter comes before the text
    user.type("振り子")
    user.wait(2)
    assert user.scene.saver.is_open
    user.press("return")
    user.until(lambda: not user.scene.saver.is_open)
    user.wait(2)
    assert user.scene.context.editor.path.name == "振り子.toml" and calls[-1] == ("stop_text_input",)


@pytest.mark.parametrize(
    ("desktop", "usable", "size"),
    [
        ((1024, 640), (1024, 600), (1024, 568)),
        ((1280, 720), (1280, 680), (1280, 648)),  # 1080p at 150 %
        ((1440, 900), (1440, 805), (1280, 720)),
        ((3840, 2160), (3840, 2100), (2560, 1440)),
    ],
)
def test_the_window_opens_within_the_desktop(desktop, usable, size):
    assert opening_size(desktop, usable) == size


def test_small_and_dense_screens(user, monkeypatch):
    user.open("rod-pendulum")
    window = user.window
    assert pygame.display.get_allow_screensaver()
    for size in ((1024, 640), (640, 400)):
        window.display.window.size = size
        user.wait(3)
        assert window.display.size == size
        ends = [user.place(label, across)[0] for label, across in (("Restart", 0), ("Help", 1))]
        assert 0 < ends[0] < ends[1] < window.scene.screen.area[0] * window.gui.scale
    scale = window.scale
    monkeypatch.setattr(sdl, "drawable_size", lambda: (1280, 800))
    user.click("Measure")
    assert window.scale == 2 * scale and user.scene.tab == "Measure"
    user.post(pygame.MOUSEWHEEL, precise_x=1.0, precise_y=0.0)
    wheel, take_input = [], user.scene.take_input
    monkeypatch.setattr(user.scene, "take_input", lambda: (wheel.append(window.gui.io.mouse_wheel_h), take_input()))
    user.wait(2)
    assert sum(wheel) == -1
