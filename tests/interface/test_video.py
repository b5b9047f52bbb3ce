import numpy as np
import pytest
from PIL import Image
from support import decode

from sandbox.record.export import Shot, export
from sandbox.record.video import Video
from sandbox.resources import shipped_scenes
from sandbox.scene.load import read_scene
from sandbox.session.build import Build, Setup
from sandbox.session.loop import Loop


def record(path, name="rod-pendulum", duration=0.4, solvers=(), **shot):
    loop = Loop(Build(Setup(read_scene(name), solvers=solvers, duration=duration)))
    export(loop, Shot(path, **{"size": (320, 180)} | shot), lambda _: None)
    return loop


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


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("name", shipped_scenes())
def test_every_shipped_scene_runs_and_renders(name, flat, tmp_path):
    loop = record(tmp_path / "out.png", name, duration=0.3, flat=flat, show=())
    assert loop.notices() == [] or name == "integrator-race"
    assert loop.build.sliders and loop.build.setup.file.document.description
    # The backdrop is a dim blue-grey, so anything bright or warm is the scene.
    pixels = np.asarray(Image.open(tmp_path / "out.png")).astype(int)
    assert ((pixels.max(axis=2) > 150) | (pixels[..., 0] > pixels[..., 2])).sum() > 40


def test_a_ghost_shows_only_where_its_solver_differs(tmp_path):
    def with_ghost(solver):
        return picture(tmp_path / "out.png", "ten-ball-ring", 3.5, ["auto", solver], show=())

    alone = with_ghost("auto")
    assert np.array_equal(with_ghost("reference"), alone)
    assert (np.abs(with_ghost("euler") - alone).max(axis=2) > 40).sum() > 200
