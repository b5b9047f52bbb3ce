"""Renders a scene to a file with no window."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from imgui_bundle import imgui

from sandbox.errors import SceneError, suggest
from sandbox.physics.steppers.driver import ON_STEP
from sandbox.record.video import FASTEST_GIF, LARGEST_SIDE, Size, Video, check_format
from sandbox.render.context import open_context
from sandbox.render.renderer import Renderer
from sandbox.session.loop import Loop
from sandbox.ui.gui import Gui
from sandbox.ui.plots import draw_plots
from sandbox.ui.screen import OVERLAYS, Screen

USUAL_OVERLAYS = ("title", "clock", "legend", "trails")
FASTEST = 1000
MOST_FRAMES = 10_000_000


def overlays(show: str, hide: str) -> set[str]:
    """The usual overlays, changed by two lists of names with commas between."""
    added, removed = (set(names.lower().replace(",", " ").split()) for names in (show, hide))
    for overlay in (added | removed) - set(OVERLAYS):
        raise SceneError(f"there is no overlay '{overlay}'{suggest(overlay, OVERLAYS)}")
    return (added | set(USUAL_OVERLAYS)) - removed


@dataclass(frozen=True)
class Shot:
    path: Path
    size: Size = (1280, 720)
    fps: float | None = None
    flat: bool | None = None
    show: Collection[str] = USUAL_OVERLAYS

    def __post_init__(self) -> None:
        limit = FASTEST_GIF if check_format(self.path) == ".gif" else FASTEST
        if not 0.01 <= self.rate <= limit:
            raise SceneError(f"this format takes from 0.01 to {limit} frames a second, not {self.rate:g}")
        if not all(16 <= side <= LARGEST_SIDE for side in self.size):
            raise SceneError(f"each side of a frame must be from 16 to {LARGEST_SIDE} pixels")

    @property
    def rate(self) -> float:
        return self.fps if self.fps is not None else 25 if check_format(self.path) == ".gif" else 60


def export(loop: Loop, shot: Shot, progress: Callable[[float], None]) -> Video:
    """Frame n shows the time n/fps at the scene's speed; a PNG shows the end. Ctrl+C finishes the file early."""
    build = loop.build
    interval = build.world.settings.speed / shot.rate
    count = max(1, round(build.duration / interval))
    if count > MOST_FRAMES:
        raise SceneError(f"that would be more than {MOST_FRAMES:,} frames; set [run] speed, or a shorter --duration")
    times = [build.duration] if check_format(shot.path) == ".png" else [frame * interval for frame in range(count)]
    video = Video(shot.path, shot.size, shot.rate)
    try:
        _shoot(loop, shot, times, video, progress)
    except KeyboardInterrupt:
        pass
    except BaseException:
        video.abandon()
        raise
    video.finish()
    return video


def _shoot(loop: Loop, shot: Shot, times: list[float], video: Video, progress: Callable[[float], None]) -> None:
    context, size = open_context(headless=True), video.size
    gui, renderer, screen = Gui(context), Renderer(context), Screen(loop, shot.show)
    target = context.framebuffer(context.renderbuffer(size), context.depth_renderbuffer(size))
    screen.camera.flat = screen.camera.flat if shot.flat is None else shot.flat
    try:
        for index, time in enumerate(times):
            steps = time / loop.build.dt
            loop.run(math.ceil(steps - ON_STEP) - loop.steps)
            lag = max(loop.steps - steps, 0.0)
            for _ in range(1 if index else 3):  # ImGui sizes its windows from the frames before
                display = gui.begin(size, min(size[1] / 720, size[0] / 720), 1 / shot.rate)
                screen.lay_out(display, lag)
                if "plots" in screen.show:
                    with screen.side_panel():
                        draw_plots(loop, imgui.get_content_region_avail().y)
                lists = gui.end()
            screen.draw(renderer, target, size, lag)
            gui.draw(lists, target)
            video.add(target.read(components=4), size)
            progress((index + 1) / len(times))
    finally:
        gui.close()
        context.release()
