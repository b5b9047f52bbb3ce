"""Drives the real window under Xvfb, as a person would."""

import time

import numpy as np
import pytest
from support import command, decode, toml


def green_ball(screen):
    """The middle of the green ball in pixels, or NaN."""
    red, green, blue = np.moveaxis(screen[:, :920].astype(int), 2, 0)
    rows, columns = np.nonzero((green > red + 70) & (green > blue + 70))
    return np.array([columns.mean(), rows.mean()]) if len(rows) > 200 else np.full(2, np.nan)


def is_near(place):
    return lambda screen: np.linalg.norm(green_ball(screen) - place) < 14


def test_drag_in_each_view_record_and_quit(desktop, tmp_path):
    path = tmp_path / "table.toml"
    posts = {"repeat": [2, 2], "position": ["2*i - 1", "2*j - 1"]}
    path.write_text(toml(view={"up": "z"}, ball={"position": [0, 0], "color": "lime", "radius": 0.12}, pole=posts))
    desktop.launch("play", path)
    desktop.wait_for(lambda screen: np.isfinite(green_ball(screen)).all(), seconds=180)
    desktop.do("mousemove 600 200 sleep 0.5")
    desktop.do("key r")
    screen = desktop.wait_for(lambda screen: screen[3, 400, 0] > 200)  # the red frame
    began, visited = time.monotonic(), [green_ball(screen)]

    for shift in ([170, 60], [-260, -110]):
        start = green_ball(desktop.look()).round()
        desktop.do("mousemove {:.0f} {:.0f} sleep 0.2 mousedown 1 sleep 0.2".format(*start))
        desktop.do("mousemove {:.0f} {:.0f}".format(*start + shift))
        desktop.wait_for(is_near(start + shift))
        desktop.do("sleep 1 mouseup 1 sleep 0.3")
        assert is_near(start + shift)(desktop.look())
        visited.append(start + shift)
        desktop.do("key v")
        desktop.wait_for(lambda screen, old=visited[-1]: not is_near(old)(screen))

    played = time.monotonic() - began
    messages = desktop.quit()
    (video,) = (tmp_path / "videos").iterdir()
    frames = decode(video)
    assert str(video) in messages
    assert frames[0].shape == (720, 1280, 3)
    assert len(frames) / 30 == pytest.approx(played, abs=1.5)
    assert all(any(map(is_near(place), frames[::4])) for place in visited)


@pytest.mark.parametrize("name", ["ten-ball-ring", "rod-pendulum", "coupled-oscillators"])
def test_each_founding_scene_plays_and_records(name, desktop, tmp_path):
    desktop.launch("play", name, "--record", tmp_path / "out.mp4", "--duration", 1)
    assert desktop.program.wait(timeout=180) == 0, desktop.program.stderr.read()
    frames = decode(tmp_path / "out.mp4")
    assert np.abs(frames[2][150:600, :900].astype(int) - frames[-1][150:600, :900]).max() > 100


def count(color, screen):
    return (np.abs(screen[110:640, :920].astype(int) - color).max(axis=2) < 45).sum()


def test_a_mass_on_a_spring_is_built_with_the_mouse_alone(desktop, tmp_path):
    blue, yellow = (60, 135, 205), (215, 175, 45)
    new_scene, ball, spring, undo, redo, save = (770, 31), (1182, 106), (1051, 156), (958, 79), (998, 79), (1207, 79)
    desktop.launch()
    desktop.wait_for(lambda screen: count(yellow, screen) > 300, seconds=60)  # the ring's thumbnail
    desktop.click(*new_scene)
    desktop.wait_for(lambda screen: screen[51, 1212, 2] > 120, seconds=180)  # the Build tab, lit
    desktop.click(*ball)
    desktop.click(465, 420)
    desktop.wait_for(lambda screen: screen[420, 465, 2] > 150)
    desktop.click(*spring)
    desktop.drag((465, 200), (465, 420))
    desktop.wait_for(lambda screen: count(yellow, screen) > 100)
    desktop.click(*undo)
    desktop.click(*undo)
    desktop.wait_for(lambda screen: count(yellow, screen) + count(blue, screen) == 0)
    desktop.click(*redo)
    desktop.click(*redo)
    desktop.wait_for(lambda screen: count(yellow, screen) > 100)
    desktop.do("key ctrl+q sleep 1")
    assert desktop.program.poll() is None  # it asks
    desktop.click(485, 386)  # Cancel
    desktop.click(*save)
    desktop.click(290, 386)
    desktop.wait_for(lambda _: (tmp_path / "documents" / "untitled.toml").exists())
    desktop.quit()

    run = command("run", tmp_path / "documents" / "untitled.toml", "--column", "ball1.vy")
    times, speeds = np.loadtxt(run.stdout.splitlines()[1:], delimiter=",").T
    rate = np.sqrt(40 / 1)  # the palette's spring and ball
    assert np.abs(speeds + 9.81 / rate * np.sin(rate * times)).max() < 1e-8
