"""Shapes of frame, backgrounds, alpha and blur."""

import numpy as np
import pytest
from PIL import Image

from sandbox.errors import SceneError
from sandbox.record.options import ExportOptions
from sandbox.record.video import Video
from sandbox.render import programs
from sandbox.render.context import program
from sandbox.render.patches import patches
from sandbox.session.commands import Look, Stamped
from sandbox.view.stage import _outermost

SOLID = {"view": {"elevation": 0.6}, "run": {"duration": 1, "solvers": "auto"}}


@pytest.mark.parametrize("name", ["clip.png", "clip.mov", "clip.webm"])
def test_a_transparent_clip_over_a_colour_is_the_clip_on_that_colour(studio, name):
    clear = studio.film(name, end=0, tables=SOLID, background="transparent")[0]
    alpha = clear[..., 3:] / 255
    shadow = (clear[..., :3].max(axis=2) < 20) & (alpha[..., 0] > 0.15)
    assert alpha[:5].max() < 0.02 and alpha.max() > 0.98 and shadow.sum() > 50
    for name_of_color, level in (("white", 255), ("black", 0)):
        plain = studio.still(0, SOLID, background=name_of_color)[..., :3]
        errors = np.abs(clear[..., :3] * alpha + level * (1 - alpha) - plain)
        assert (plain[:5] == level).all()
        assert errors.max() <= 3 if name == "clip.png" else errors.mean() < 1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", {"background": "transparent"}, r"cannot be transparent; use \.mov"),
        ("a.mp4", {"background": "whte"}, "white"),
        ("a.mp4", {"pace": "evn"}, "even"),
        ("a.mp4", {"blur": 2}, "from 0 to 1"),
    ],
)
def test_impossible_choices_are_refused(name, options, message, tmp_path):
    with pytest.raises(SceneError, match=message):
        ExportOptions(tmp_path / name, **options)


def test_numbered_frames_include_those_that_are_held(studio):
    frames = studio.film("f%04d.png", end=0.3, tables={"shot": {"from": 0.1, "hold": 0.3}})
    assert sorted(path.name for path in studio.folder.glob("f*")) == [f"f000{number}.png" for number in range(1, 7)]
    assert studio.times(frames) == pytest.approx([0, 0.1, 0.1, 0.1, 0.1, 0.2], abs=0.03)


def test_interrupted_frames_leave_the_whole_ones(tmp_path):
    for shade, whole in ((10, True), (200, False)):
        video = Video(tmp_path / "f%d.png", (16, 16), 1)
        video.add(bytes([shade]) * 1024, (16, 16))
        video.finish(whole)
    assert [Image.open(folder / "f1.png").getpixel((0, 0))[0] for folder in (tmp_path, video.path)] == [10, 200]


def test_blur_spreads_a_body_along_its_path_and_keeps_its_light(studio):
    sharp, blurred = (studio.film("f%d.png", end=2, fps=1, blur=blur)[1, ..., 1] for blur in (0, 1))
    widths = [np.ptp(np.nonzero(picture > 5)[1]) for picture in (sharp, blurred)]
    assert widths[1] - widths[0] == pytest.approx(20 * 11 / 12, abs=2)
    assert blurred.sum() == pytest.approx(sharp.sum(), rel=0.02)


@pytest.mark.parametrize("size", [(270, 480), (300, 300), (480, 270)])
def test_the_action_is_whole_and_clear_of_the_legend_the_plots_and_the_caption(studio, size):
    corners = {"repeat": [2, 2], "position": [f"i*{size[0] / 100}", "j*3"], "radius": 0.3, "color": "lime"}
    tables = {"view": {"mode": "2d"}, "ball": corners, "note": {"text": "A caption"}, "run": {"duration": 1}}
    picture = studio.still(0.5, tables, size=size, show="plots", hide="", background="transparent")
    balls = studio.green(picture) & (picture[..., 0] < 90) & (picture[..., 1] > 120)
    rows, columns = np.nonzero(balls)
    middle = (rows.min() + rows.max()) // 2, (columns.min() + columns.max()) // 2
    areas = [part.sum() for half in np.split(balls, [middle[0]]) for part in np.split(half, [middle[1]], axis=1)]
    assert min(areas) > 0.85 * max(areas) > 50
    backed = picture[..., 3] > 150
    assert (backed[-1].all(), backed[:, -1].all()) == (size[0] <= size[1], size[0] > size[1])
    plots = picture[-size[1] // 4 :] if size[0] <= size[1] else picture[:, -size[0] // 5 :]
    assert (plots[..., :3].max(axis=2) > 120).sum() > 100


def test_an_upright_frame_keeps_what_a_wide_window_showed(studio):
    look = Look(True, 0, 0, (3.5, 0.0, 0.0), 4.5 / 2 / np.tan(np.radians(15)))  # 8 m across, in a 16:9 window
    picture = studio.film("still.png", [Stamped(0.0, look)], 0.0, size=(160, 284))[0]
    assert studio.centre(picture) == pytest.approx([10, 142], abs=1)


def test_patches_cover_what_is_used_and_a_margin_once():
    used = np.random.default_rng(1).random((40, 64)) > 0.995
    covered = np.zeros(used.shape, int)
    for (left, top), (right, bottom) in (patches(used).reshape(-1, 6, 2)[:, [0, 5]] * [64, 40]).round().astype(int):
        covered[top:bottom, left:right] += 1
    assert covered.max() == 1 and covered.mean() < 0.8
    assert all(covered[max(y - 4, 0) : y + 5, max(x - 4, 0) : x + 5].all() for y, x in np.argwhere(used))


def test_a_crowd_is_framed_by_a_few_spheres_that_reach_as_far():
    random = np.random.default_rng(3)
    centres, radii = random.normal(size=(60_000, 3)) * [1, 0.3, 0.6], random.uniform(0.01, 0.03, 60_000)
    few, sizes = _outermost(centres, radii)
    ways = random.normal(size=(3, 50))
    ways /= np.linalg.norm(ways, axis=0)
    spare = (few @ ways + sizes[:, None]).max(axis=0) - (centres @ ways + radii[:, None]).max(axis=0)
    assert len(few) < 13_000
    assert spare.min() >= 0 and spare.max() < 0.02 * np.ptp(centres)


def test_any_number_of_outlines_take_the_same_few_shaders_and_each_keeps_its_area(studio, monkeypatch):
    compiled, heights = [], 0.3 + 0.1 * np.arange(12)  # of the top of a house: the first six are notches
    monkeypatch.setattr(programs, "program", lambda *given: compiled.append(given[1:]) or program(*given))
    corners = [["i - 6", 0], ["i - 5.2", 0], ["i - 5.2", 0.85], ["i - 5.6", "0.3 + 0.1*i"], ["i - 6", 0.85]]
    tables = {
        "ball": {"position": [0, 9]},
        "polygon": {"repeat": 12, "vertices": corners, "color": "lime"},
        "view": {"mode": "2d", "center": [-0.1, 0.5], "height": 3},
    }
    green = studio.green(studio.still(0, tables, size=(1200, 300)))
    areas = green.reshape(300, 12, 100).sum(axis=(0, 2)) / 100**2
    assert areas == pytest.approx(0.8 * (0.85 + heights) / 2, rel=0.03)
    assert sum("PRISM" in "".join(each) for each in compiled) == 2
