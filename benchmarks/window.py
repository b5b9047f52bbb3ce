"""Frame rates in the real window at 1280×720, with the panel open and the plots full. Needs a display."""

import os
from collections.abc import Iterator
from tempfile import TemporaryDirectory

import numpy as np
import pygame

import sandbox
from benchmarks.scenes import ATOMS, GAS
from benchmarks.timing import Row, best_of, scene_from
from sandbox.app.window import Window
from sandbox.document.load import FOUNDING
from sandbox.session.commands import Restart

FRAMES = 100


def rows() -> Iterator[Row]:
    scenes = {"The 50 × 50 cloth": sandbox.load("cloth", n=50), "10,000 colliding balls": scene_from(GAS)}
    scenes["2,000 Lennard-Jones atoms"] = scene_from(ATOMS)
    scenes |= {f"`{name}`": sandbox.load(name) for name in FOUNDING}
    with TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:  # keeps these plays out of the saved sessions
        window = Window(most_fps=0)
        for name, scene in scenes.items():
            simulation, founding = scene.start(), name.strip("`") in FOUNDING
            simulation.advance(20 if founding else 0.2)
            window.open(lambda simulation=simulation: simulation._session)
            rate = FRAMES / best_of(lambda: [window.frame() for _ in range(FRAMES)], 2)
            pace = f"{window.desk.driver.clock.pace:.0%} of real time"
            shown = _frames_to_show_a_drag(window) if founding else None
            latency = f"; a drag shows in frame {shown}" if shown else "; a drag did not show" * founding
            yield f"{name} in the window", f"{rate:.0f} frames a second", "", "", pace + latency
        window.close()


def _frames_to_show_a_drag(window: Window) -> int | None:
    screen = window.desk.screen
    window.desk.driver.later(lambda: screen.session.submit(Restart()))  # so that the body is all but still
    window.frame()
    place = screen.project(screen.pose.position[screen.loop.build.world.moving[-1]]).round().astype(int)
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=tuple(place), button=1))
    for _ in range(3):
        window.frame()
    pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=tuple(place + np.array([-30, 0]))))
    frames = next((count for count in range(1, 60) if window.frame() or screen.loop.hand), None)
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONUP, pos=tuple(place), button=1))
    window.frame()
    return frames
