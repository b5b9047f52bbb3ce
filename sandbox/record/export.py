"""Renders a scene or a session to a file, with no window."""

from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.physics.steppers.driver import ON_STEP
from sandbox.record.composer import Composer
from sandbox.record.options import ExportOptions
from sandbox.record.pace import Pace
from sandbox.record.stopping import deferred_interrupt
from sandbox.record.video import Size, Video
from sandbox.render.context import Flush
from sandbox.render.exposure import Exposure
from sandbox.render.headless import headless_context
from sandbox.scene.parser import normalise
from sandbox.session.edits import latest_build
from sandbox.session.file import Recording
from sandbox.session.sampling import Progress
from sandbox.session.session import Session
from sandbox.session.story import read_story
from sandbox.ui.screen import Screen
from sandbox.world.build import Build

MOST_FRAMES = 10_000_000
EXPOSURES = 12  # that make a blurred frame


def export(
    recording: Recording, options: ExportOptions, progress: Progress, on_open: Callable[[Path], None] = lambda _: None
) -> tuple[Video, list[str]]:
    """Returns the finished video and the session's notices. Ctrl+C finishes the file early."""
    build = Build(recording.setup)
    latest = latest_build(build, recording.log)
    if options.body:
        latest.world.movable_body(normalise(options.body))
    span = options.span(build.duration if recording.end is None else recording.end)
    pace = Pace(recording.log, read_story(latest), span, options.speed, even=options.is_still or not options.as_played)
    if pace.seconds * options.rate > MOST_FRAMES:
        raise SceneError(
            tr(
                "that would be more than {most_frames:,} frames; raise the speed or shorten the clip",
                most_frames=MOST_FRAMES,
            )
        )
    session, video = (
        Session(build, recording),
        Video(options.path, options.size, options.rate, alpha=options.is_transparent),
    )
    whole = False
    try:
        on_open(video.partial)
        script = None if latest is build else latest
        with (
            headless_context() as context,
            closing(Composer(context, session, options, script)) as composer,
            deferred_interrupt() as stop_if_asked,
        ):

            def take(pixels: bytes, copies: int) -> None:
                video.add(pixels, video.size, copies)
                progress(min(video.frames / options.frames(pace.seconds), 1.0))

            _draw_frames(composer, video.size, pace, take, stop_if_asked)
        whole = True
    except BaseException as error:
        if not (isinstance(error, KeyboardInterrupt) and video.frames):
            video.abandon()
            raise
    return video, [*session.notices(), *video.finish(whole)]


def _draw_frames(
    composer: Composer, size: Size, pace: Pace, take: Callable[[bytes, int], None], stop_if_asked: Callable[[], None]
) -> None:
    """Gives `take` each picture, and for how many frames it stays."""
    context, screen, options = composer.renderer.context, composer.screen, composer.options
    exposure = Exposure(context, size) if options.blur else None
    target, flush = context.framebuffer(context.renderbuffer(size), context.depth_renderbuffer(size)), Flush(context)
    shown, copies = (np.nan, 0), 0

    def take_last() -> None:
        """Only once the next is prepared, which then overlaps with the rasterising of this one."""
        if copies:
            take(target.read(components=4), copies)

    for index in count():
        if index >= options.frames(pace.seconds):
            break
        seconds = index / options.rate
        moment = played, commands = pace.at(seconds)
        if moment == shown and screen.settled and not options.orbit:
            copies += 1
            continue
        if exposure and played > shown[0]:
            for time in played - options.blur * (played - shown[0]) * np.linspace(1, 0, EXPOSURES + 1)[1:]:
                lag = _advance(screen, time, commands)
                screen.sync()
                screen.aim(lag)
                screen.draw(composer.renderer, exposure.plate, size, lag)
                exposure.add(1 / EXPOSURES)
            take_last()
            exposure.develop(target)
            composer.gui.draw(composer.lay_out(size, lag, seconds, 1 / options.rate), target)
            shown = played, -1  # were time to stop here, the picture would be sharp
        else:
            composer.draw(target, size, _advance(screen, played, commands), seconds, 1 / options.rate, take_last)
            shown = moment
        flush()
        pace.note_start(screen.loop.take.played)
        copies = 1
        stop_if_asked()
    take_last()


def _advance(screen: Screen, played: float, commands: int) -> float:
    """To the step at or after a time, within the log's first `commands`. Returns how far past it that is, in steps.

    The loop alone is run, storing no moments, so that memory does not grow with the length.
    """
    loop, log = screen.loop, screen.session.log
    log = log if commands == len(log) else log[:commands]
    while (frame := screen.picture.stage.reference) and loop.played + max(frame.spacing, loop.build.dt) < played:
        screen.aim(0.0)  # trails need to know where the frame of reference has been
        loop.follow(log, loop.played + max(frame.spacing, loop.build.dt), then=True)
        screen.sync()
    loop.follow(log, played + (0.5 - ON_STEP) * loop.build.dt, then=True)
    return min(max((loop.played - played) / loop.build.dt, 0.0), 1.0)
