"""Timing, and the rows of the table."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import sandbox

Row = tuple[str, str, str, str, str]


def best_of(work: Callable[[], object], repeats: int = 5) -> float:
    timings = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)


def duration(seconds: float) -> str:
    unit, size = next(
        (unit, size) for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= size
    )
    return f"{seconds / (size or 1e-9):.3g} {unit}"


def ratio(work: str, ours: float, peer: str, theirs: float, accuracy: str = "") -> Row:
    return work, duration(ours), f"{peer}: {duration(theirs)}", f"{theirs / ours:.3g}×", accuracy


def scene_from(text: str) -> sandbox.Scene:
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "scene.toml").write_text(text, encoding="utf-8")
        return sandbox.load(path)
