"""Whole commands: ten seconds of the ring as video. Matplotlib needs `ffmpeg` on the path."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, best_of, python, ratio


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        video, work = Path(folder) / "ring.mp4", "Ring, 10 s of 720p at 30 frames a second"
        ours = best_of(
            lambda: python("-m", "sandbox", "record", "ten-ball-ring", "-o", video, "--fps", 30, "--duration", 10), 1
        )
        for peer, script in (("Matplotlib and ffmpeg", "matplotlib_ring"), ("MuJoCo's renderer", "mujoco_ring")):
            yield ratio(
                work, ours, peer, best_of(lambda s=script: python("-m", f"benchmarks.{s}", video, MUJOCO_GL="egl"), 1)
            )
