"""Drawing and exporting neither crash, nor hang, nor harm a file."""

import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from support import build, decode

from sandbox.app.export_dialog import typed_path
from sandbox.interrupt import on_checkpoint
from sandbox.record.export import export
from sandbox.record.options import ExportOptions
from sandbox.render.headless import headless_context
from sandbox.resources import shipped
from sandbox.session.file import open_source
from sandbox.ui.gui import Gui
from sandbox.view.preview import MOST_POSES, preview
from sandbox.view.stage import Stage

SHADERS = shipped("assets") / "shaders"


def test_a_forgotten_picture_is_released_once():
    with headless_context() as context, closing(Gui(context)) as gui:
        gui.forget([gui.picture(np.zeros((2, 2, 4), np.uint8))])
        assert context.gc() == 0


def test_any_typed_name_is_a_path():
    assert typed_path("~no-such-user.mp4") == Path("~no-such-user.mp4")
    assert typed_path(" ~/clip.mp4 ") == Path.home() / "clip.mp4"


def test_an_interrupted_export_spares_the_whole_one_and_earlier_partial_files(tmp_path):
    for name in ("clip.mp4", "clip.partial.mp4"):
        (tmp_path / name).write_text(name)

    def interrupt(done):
        if done >= 0.5:
            raise KeyboardInterrupt

    video, _ = export(
        open_source("rod-pendulum").lasting(1), ExportOptions(tmp_path / "clip.mp4", (64, 64), 10), interrupt
    )
    assert [(tmp_path / name).read_text() for name in ("clip.mp4", "clip.partial.mp4")] == [
        "clip.mp4",
        "clip.partial.mp4",
    ]
    assert video.path.name == "clip.partial2.mp4" and len(decode(video.path)) == 5


def test_the_preview_stops_where_point_masses_meet():
    """They fall together in π/4 s. No adaptive step gets past that, and a fixed one flings them away."""
    balls = {"repeat": 2, "name": "star{i}", "position": ["i - 0.5", 0]}
    poses = Stage(build(world={"gravitation": 1, "collisions": False}, run={"duration": 3}, ball=balls)).poses
    assert len(poses) / MOST_POSES == pytest.approx(np.pi / 4 / 3, abs=0.01)
    assert max(np.abs(pose.position).max() for pose in poses) <= 0.5


def test_the_preview_of_an_endless_scene_is_bounded_and_can_be_stopped():
    endless = build(run={"duration": 1e6}, world={"gravity": [0, 0]}, ball={"position": [0, 0], "velocity": [1e-3, 0]})
    assert 0.01 < Stage(endless).poses[-1].position[1, 0] < 1

    def stop():
        raise KeyboardInterrupt

    former = on_checkpoint.set(stop)
    with pytest.raises(KeyboardInterrupt):
        preview(endless)
    on_checkpoint.reset(former)


def test_shaders_are_ascii_and_their_smoothsteps_rise():
    sources = "".join(path.read_text(encoding="ascii") for path in SHADERS.iterdir())
    edges = re.findall(r"smoothstep\(([^,]+),([^,]+),", sources)
    assert len(edges) > 5
    for low, high in edges:
        assert all(eval(low, {"blur": blur}) < eval(high, {"blur": blur}) for blur in (0.03, 1.63)), (low, high)


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang-tools")
@pytest.mark.parametrize(
    "defines",
    ["SPHERE,SHADOW", "BOX,GHOST,ON_FLOOR", "TAPER 1.0,PLAIN", "PRISM", "PRISM,CONCAVE,OUTLINE vec2[](vec2(1.0))"],
)
def test_shaders_are_valid_glsl(defines, tmp_path):
    head = "#version 330 core\n" + "".join(f"#define {define}\n" for define in defines.split(","))
    head += (SHADERS / "common.glsl").read_text() + (SHADERS / "studio.glsl").read_text()
    for path in [*SHADERS.glob("*.vert"), *SHADERS.glob("*.frag")]:
        (tmp_path / path.name).write_text(head + path.read_text())
    files = [*tmp_path.glob("*.vert"), *tmp_path.glob("*.frag")]
    checked = subprocess.run(["glslangValidator", *files], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
