"""Whole commands: ten seconds of the ring as video, and starting up. Matplotlib needs `ffmpeg` on the path."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, best_of, duration, ratio


def _python(*arguments: object, **environment: str) -> None:
    subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, capture_output=True, env=os.environ | environment
    )


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        video, still = Path(folder) / "ring.mp4", Path(folder) / "ring.png"
        ours = best_of(
            lambda: _python("-m", "sandbox", "record", "ten-ball-ring", "-o", video, "--fps", 30, "--duration", 10), 2
        )
        theirs = best_of(lambda: _python("-m", "benchmarks.matplotlib_ring", video), 2)
        yield ratio("Ring, 10 s of 720p at 30 frames a second", ours, "Matplotlib and ffmpeg", theirs)

        for label, scene in (("without contact", "ten-ball-ring"), ("with contact", "coupled-oscillators")):
            command = "-m", "sandbox", "record", scene, "-o", still, "--duration", 0
            with TemporaryDirectory() as cache:
                first, later = (best_of(lambda c=command, f=cache: _python(*c, NUMBA_CACHE_DIR=f), 1) for _ in range(2))
            yield f"First frame, {label}", f"{duration(later)}; the first time ever, {duration(first)}", "", "", ""
    yield "`sandbox --help`", duration(best_of(lambda: _python("-m", "sandbox", "--help"))), "", "", ""
