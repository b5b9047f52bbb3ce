"""Renders a scene or a session to a file, with no window."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

from imgui_bundle import imgui

from sandbox.physics.steppers.driver import ON_STEP
from sandbox.record.shot import Shot
from sandbox.record.video import Size, Video
from sandbox.render.context import open_context
from sandbox.render.renderer import Renderer
from sandbox.scene.parser import normalise
from sandbox.session.build import Build
from sandbox.session.edits import latest_build
from sandbox.session.file import Recording
from sandbox.session.sampling import Progress
from sandbox.session.session import Session
from sandbox.ui.gui import Gui
from sandbox.ui.plots import draw_plots
from sandbox.ui.screen import Screen

USUAL_SIDE = 720  # the shorter side of a frame, in ImGui's units


def export(
    recording: Recording, shot: Shot, progress: Progress, on_open: Callable[[Path], None] = lambda _: None
) -> tuple[Video, list[str]]:
    """Returns the finished video and the session's notices. Ctrl+C finishes the file early."""
    build = Build(recording.setup)
    if shot.body:
        latest_build(build, recording.log).world.movable_body(normalise(shot.body))
    first, interval, count = shot.frame_times(
        build.duration if recording.end is None else recording.end, build.world.settings.speed
    )
    session, video = Session(build, recording), Video(shot.path, shot.size, shot.rate)
    try:
        on_open(video.partial)
        for index, pixels in enumerate(
            _frames(session, shot, video.size, (first + n * interval for n in range(count)))
        ):
            video.add(pixels, video.size)
            progress((index + 1) / count)
    except KeyboardInterrupt:
        if not video.frames:
            video.abandon()
            raise
    except BaseException:
        video.abandon()
        raise
    video.finish(whole=video.frames == count)
    return video, session.notices()


def _frames(session: Session, shot: Shot, size: Size, times: Iterator[float]) -> Iterator[bytes]:
    context, loop = open_context(headless=True), session.loop
    gui, renderer, screen = (
        Gui(context, shot.theme.lower()),
        Renderer(context),
        Screen(session, shot.overlays, shot.panes),
    )
    # A frame is read only after the next has been sent, so that preparing and drawing overlap.
    target, drawn = (context.framebuffer(context.renderbuffer(size), context.depth_renderbuffer(size)) for _ in "ab")
    opening = screen.camera.azimuth
    try:
        for index, time in enumerate(times):
            # The loop alone is run, storing no moments, so that memory does not grow with the length.
            loop.follow(session.log, time + (0.5 - ON_STEP) * loop.build.dt, then=True)  # to the step at or after it
            lag = min(max((loop.played - time) / loop.build.dt, 0.0), 1.0)
            screen.selected = shot.body and normalise(shot.body)
            screen.sync()
            if shot.view is not None and screen.camera.flat != (shot.view.lower() == "2d"):
                screen.camera.flat = not screen.camera.flat
                screen.reframe()
            if shot.orbit:
                screen.camera.azimuth, screen.circling = opening + math.radians(shot.orbit) * index / shot.rate, True
            for _ in range(1 if index else 3):  # ImGui sizes its windows from the frames before
                screen.lay_out(gui.begin(size, min(size) / USUAL_SIDE, 1 / shot.rate), lag)
                if "plots" in screen.show:
                    with screen.side_panel():
                        screen.annotations.draw_diagram()
                        draw_plots(loop, screen.runners, imgui.get_content_region_avail().y)
                lists = gui.end()
            screen.draw(renderer, target, size, lag)
            gui.draw(lists, target)
            if index:
                yield drawn.read(components=4)
            target, drawn = drawn, target
        yield drawn.read(components=4)
    finally:
        gui.close()
        context.release()
