"""The other jobs, at a usual size and at ten times that."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sandbox
from benchmarks.scenes import CHAIN, LATTICE
from benchmarks.timing import Row, best_of, duration, scene_from
from sandbox.analysis.comparison import compare
from sandbox.cli.run import write_run
from sandbox.edit.editor import Editor
from sandbox.session.file import open_source

HEADING = "| Job | Usual | Ten times | Growth |\n|---|---|---|---|"
Job = Callable[[], object]


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for make in (csv, expressions, plots, scrubbing, edit, typed_out, saving, comparing, modes, chain_modes, sweep):
            small, large = (best_of(make(scale), 2) for scale in (1, 10))
            yield make.__doc__, duration(small), duration(large), f"{large / small:.1f}×"
        os.chdir(Path(__file__).parent)


def csv(scale: int) -> Job:
    """CSV of the ring, 10,000 rows of 69 columns"""
    return lambda: write_run(
        open_source("ten-ball-ring").lasting(100.0 * scale), None, None, Path("ring.csv"), None, None, None
    )


def expressions(scale: int) -> Job:
    """100 forces by expression, 2,400 `verlet` steps"""
    force = 'force = { repeat = "n", on = "b{i}", value = ["sin(t + i) - b{i}.x^3 - b{i}.vx", 0] }'
    balls = "params = { n = 1 }\nworld = { collisions = false }\n"
    balls += 'ball = { repeat = "n", name = "b{i}", position = [0, 0] }\n'
    scene = scene_from(balls + force, n=100 * scale)
    return lambda: scene.run("verlet", every=10)


def _played(minutes: float) -> sandbox.Simulation:
    simulation = sandbox.load("rod-pendulum").start(["auto"])
    simulation.advance(60 * minutes)
    return simulation


def plots(scale: int) -> Job:
    """A frame's steps and plot data, after 6 minutes of play"""
    simulation = _played(6 * scale)
    return lambda: (simulation.advance(1 / 60), simulation._loop.recent(simulation._loop.leader).max(axis=1))


def scrubbing(scale: int) -> Job:
    """Scrubbing to 100 times in those 6 minutes"""
    session = _played(6 * scale)._session
    return lambda: [session.scrub(time) for time in np.linspace(0, session.end, 100)]


def _editing(text: str, **parameters: float) -> Job:
    (simulation := scene_from(text, **parameters).start(["verlet"])).advance(0.1)
    editor, drags = Editor(simulation._session), iter(range(1, 99))
    return lambda: editor.set_key(("ball", 0), "drag", next(drags))


def edit(scale: int) -> Job:
    """An edit in a running lattice of 10,000 bodies"""
    return _editing(LATTICE, n=round(100 * scale**0.5))


def typed_out(scale: int) -> Job:
    """An edit in a file of 100 tables"""
    return _editing(
        "world = { collisions = false }\n" + "".join(f"[[ball]]\nposition = [{n}, 0]\n" for n in range(100 * scale))
    )


def saving(scale: int) -> Job:
    """Saving a session of 2,000 hand movements"""
    (simulation := _played(0)).grab("bob2")
    for step in range(2000 * scale):
        simulation.move_hand([np.sin(step), -1])
    return lambda: simulation.save("dragged.session")


def comparing(scale: int) -> Job:
    """`compare` on 10 s of the rod pendulum"""
    build = sandbox.load("rod-pendulum")._build
    return lambda: compare(build.with_choices(open_source("rod-pendulum").lasting(10.0 * scale).setup), lambda _: None)


def modes(scale: int) -> Job:
    """The lowest 20 modes of a taut lattice of 1,000 bodies"""
    return scene_from(LATTICE, n=round(31.6 * scale**0.5), L=0.7, pinned=1).modes


def chain_modes(scale: int) -> Job:
    """Equilibrium and modes of a chain of 100 rods"""
    return scene_from(CHAIN, n=100 * scale).modes


def sweep(scale: int) -> Job:
    """A sweep of the oscillators, 20 runs"""
    return lambda: sandbox.load("coupled-oscillators").sweep({"w": np.linspace(1, 20, 20 * scale)}, "max(abs(x1))")
