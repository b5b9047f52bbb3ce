"""Timing, and the rows of the table."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sandbox

Row = tuple[str, ...]
TOLERANCE = 1e-6
HIGH_ORDER = ("dop853", "blanes-moan6", "kahan-li8")
warnings.simplefilter("ignore")  # the search for a step tries unstable ones


def best_of(work: Callable[[], object], repeats: int = 5) -> float:
    timings = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)


def quickest(
    run: Callable[[str, int], Any], error: Callable[[Any], float], methods: Iterable[str], fewest: int
) -> tuple[float, str, float]:
    """The time, name and error of the method that gets within the tolerance soonest, at its fewest steps.

    The next two finer steps must be within it too, so that a lucky cancellation does not count.
    """
    found = []
    for method in methods:
        counts, errors = [round(fewest * 1.1**power) for power in range(75)], []
        for steps in counts:
            errors.append(float("inf"))
            with suppress(sandbox.RunError):
                errors[-1] = error(run(method, steps))
            if len(errors) > 2 and all(each <= TOLERANCE for each in errors[-3:]):
                found.append((best_of(partial(run, method, counts[len(errors) - 3]), 30), method, errors[-3]))
                break
    return min(found)


def duration(seconds: float) -> str:
    unit, size = next(pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= pair[1])
    return f"{float(f'{seconds / (size or 1e-9):.3g}'):g} {unit}"


def ratio(work: str, ours: float, peer: str, theirs: float, accuracy: str = "") -> Row:
    return work, duration(ours), f"{peer}: {duration(theirs)}", f"{theirs / ours:.3g}×", accuracy


def scene_from(text: str, **parameters: float) -> sandbox.Scene:
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "scene.toml").write_text(text, encoding="utf-8")
        return sandbox.load(path, **parameters)


def step_time(scene: sandbox.Scene, solver: str, dt: float, steps: int, repeats: int = 3) -> float:
    """Through `scene.run`, its set-up included."""
    return best_of(lambda: scene.run(solver, duration=steps * dt, dt=dt, every=steps * dt), repeats) / steps


def python(*arguments: object, **environment: str) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=os.environ | environment).stdout
