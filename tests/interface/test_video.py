import numpy as np
import pytest
from PIL import Image
from support import WEIGHTLESS, decode, toml

import sandbox
from sandbox.document.load import read_scene
from sandbox.record.export import export
from sandbox.record.options import ExportOptions
from sandbox.record.video import Video
from sandbox.resources import shipped_scenes
from sandbox.session.file import open_source

BARE = "title,clock,legend,notes"


def record(path, name="rod-pendulum", duration=0.4, solvers=(), **options):
    """Returns the notices."""
    recording = open_source(str(name)).changed({}, solvers, None).lasting(duration)
    return export(recording, ExportOptions(path, **{"size": (320, 180)} | options), lambda _: None)[1]


def picture(path, *arguments, **options):
    record(path, *arguments, **options)
    return np.asarray(Image.open(path)).astype(int)


@pytest.mark.parametrize(
    ("suffix", "size", "frames"), [(".mp4", (322, 182), 24), (".webm", (321, 181), 24), (".gif", (321, 181), 10)]
)
def test_frames_are_duration_times_rate(suffix, size, frames, tmp_path):
    record(tmp_path / f"out{suffix}", size=(321, 181))
    video = decode(tmp_path / f"out{suffix}")
    assert (len(video), video[0].shape[1::-1]) == (frames, size)
    assert np.abs(video[0].astype(int) - video[-1]).max() > 100
    assert not list(tmp_path.glob("*.partial.*"))


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
@pytest.mark.parametrize("color", [(230, 40, 30), (20, 200, 90), (40, 60, 220)])
def test_colours_survive_encoding(suffix, color, tmp_path):
    video = Video(tmp_path / f"flat{suffix}", (64, 64), 30)
    video.add(bytes([*color, 255]) * 64 * 64, (64, 64), copies=3)
    video.finish()
    assert np.abs(decode(video.path)[0].astype(int) - color).max() <= 4


@pytest.mark.parametrize("view", ["2d", "3d"])
@pytest.mark.parametrize("name", shipped_scenes())
def test_every_shipped_scene_runs_and_renders(name, view, tmp_path):
    notices = record(tmp_path / "out.png", name, duration=0.3, view=view, hide=BARE)
    expected = {"integrator-race": "", "wrecking-ball": "is approximate", "galton-board": "is approximate"}
    assert all(name in expected and expected[name] in notice for notice in notices)
    assert read_scene(name).document.params and read_scene(name).document.description
    # The backdrop is a dim blue-grey, so anything bright or warm is the scene.
    pixels = np.asarray(Image.open(tmp_path / "out.png")).astype(int)
    assert ((pixels.max(axis=2) > 150) | (pixels[..., 0] > pixels[..., 2])).sum() > 40


def test_a_ghost_shows_only_where_its_solver_differs(tmp_path):
    def with_ghost(solver):
        return picture(tmp_path / "out.png", "ten-ball-ring", 3.5, ["auto", solver], hide=BARE)

    alone = with_ghost("auto")
    assert np.array_equal(with_ghost("reference"), alone)
    assert (np.abs(with_ghost("euler") - alone).max(axis=2) > 40).sum() > 200


def test_a_clip_in_slow_motion_moves_evenly_between_steps(tmp_path):
    path = tmp_path / "glide.toml"
    ball = {"position": [0, 0], "velocity": [1, 0], "color": "lime"}
    path.write_text(toml(world=WEIGHTLESS, run={"dt": 0.25, "duration": 2, "solvers": "auto"}, ball=ball))
    record(
        tmp_path / "out.webm", path, None, start=0.5, end=1.5, speed=0.5, fps=10, view="2d", hide=BARE, size=(640, 200)
    )
    places = [
        np.nonzero(frame[..., 1].astype(int) - frame[..., 2] > 60)[1].mean() for frame in decode(tmp_path / "out.webm")
    ]
    assert len(places) == 20
    assert np.diff(places).min() > 10 and np.ptp(np.diff(places)) < 1.5


@pytest.mark.parametrize(
    "option",
    [
        {"show": "plots"},
        {"show": "forces"},
        {"panes": True},
        {"orbit": 30},
        *({"hide": name} for name in ("title", "clock", "legend", "trails", "hand")),
    ],
)
def test_each_option_changes_the_picture_of_a_session(option, tmp_path):
    simulation = sandbox.load("rod-pendulum").start()
    simulation.advance(0.6)
    simulation.grab("bob1")
    simulation.move_hand([-0.8, -0.8])
    simulation.advance(0.1)
    pictures = []
    for options in ({}, option):
        simulation.record(tmp_path / "out.png", size=(640, 360), **options)
        pictures.append(np.asarray(Image.open(tmp_path / "out.png")).astype(int))
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 30).sum() > 30
