"""Frame rates in the real window at 1280×720, with the panel open and the plots full. Needs a display."""

import os
import time
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pygame
from imgui_bundle import imgui

import sandbox
from benchmarks.scenes import ATOMS, GAS
from benchmarks.timing import Row, best_of, scene_from
from sandbox.app.window import Window
from sandbox.document.load import FOUNDING
from sandbox.session.commands import Pause, Restart

FRAMES = 100


def rows() -> Iterator[Row]:
    crowds = {"10,000 colliding balls": scene_from(GAS), "2,000 Lennard-Jones atoms": scene_from(ATOMS)}
    plays = [("The 50 × 50 cloth", sandbox.load("cloth", n=50), ["auto"])]
    for name, scene in crowds.items():
        plays += [(name, scene, ["auto"]), (f"{name}, with pymunk beside,", scene, None)]
    plays += [(f"`{name}`", sandbox.load(name), None) for name in FOUNDING]
    with TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:  # keeps these plays out of the saved sessions
        window = Window(most_fps=0)
        for name, scene, solvers in plays:
            simulation, founding = scene.start(solvers), name.strip("`") in FOUNDING
            simulation.advance(20 if founding else 0.2)
            window.open(lambda simulation=simulation: simulation._session)
            window.scene.driver.later(partial(simulation._session.submit, Pause(False)))  # it may open paused
            _play(window)  # which compiles the shaders
            rate, share = _play(window)
            pace = f"{share:.0%} of real time"
            shown = _frames_to_show_a_drag(window) if founding else None
            latency = f"; a drag shows in frame {shown}" if shown else "; a drag did not show" * founding
            yield f"{name} in the window", f"{rate:.0f} frames a second", "", "", pace + latency
        window.close()


def _play(window: Window) -> tuple[float, float]:
    """Frames, and seconds of the scene, for each second."""
    loop = window.scene.session.loop
    played, seconds = loop.played, best_of(lambda: [_draw(window) for _ in range(FRAMES)], 1)
    return FRAMES / seconds, (loop.played - played) / seconds


def _draw(window: Window) -> None:
    """A turn of the window's loop draws nothing while the solvers have the scene."""
    drawn, patience = imgui.get_frame_count(), time.monotonic() + 1
    while imgui.get_frame_count() == drawn and time.monotonic() < patience:
        window.frame()


def _frames_to_show_a_drag(window: Window) -> int | None:
    screen = window.scene.screen
    window.scene.driver.later(lambda: screen.session.submit(Restart()))  # so that the body is all but still
    for _ in range(3):
        _draw(window)
    place = screen.project(screen.pose.position[screen.loop.build.world.moving[-1]]).round().astype(int)
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=tuple(place), button=1))
    for _ in range(3):
        _draw(window)
    pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=tuple(place + np.array([-30, 0]))))
    frames = next((count for count in range(1, 60) if _draw(window) or screen.loop.hand), None)
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONUP, pos=tuple(place), button=1))
    _draw(window)
    return frames
