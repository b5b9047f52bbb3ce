"""`sandbox record`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options
from sandbox.cli.options import Assignments, Duration, Solvers, Source, Step
from sandbox.cli.startup import compiling
from sandbox.errors import SceneError
from sandbox.language import tr


def record_video(
    source: Source,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="An .mp4, .mov, .webm, .gif or .png file; frame%04d.png for numbered frames.",
        ),
    ],
    size: Annotated[str, typer.Option(metavar="WxH")] = "1280x720",
    fps: Annotated[float | None, typer.Option(help="[default: 60, or 25 for a GIF]")] = None,
    start: Annotated[float, typer.Option("--from", metavar="SECONDS", help="Where the clip starts.")] = 0.0,
    end: Annotated[float | None, typer.Option("--to", metavar="SECONDS", help="Where it ends.")] = None,
    speed: Annotated[float, typer.Option(help="0.25 is slow motion.")] = 1.0,
    view: Annotated[str | None, typer.Option(metavar="2d|3d", help="[default: as played, or the scene's]")] = None,
    orbit: Annotated[float, typer.Option(metavar="DEGREES", help="How far the camera circles each second.")] = 0.0,
    panes: Annotated[bool, typer.Option("--panes", help="Solvers side by side, in place of ghosts.")] = False,
    show: Annotated[
        str,
        typer.Option(
            metavar="LIST",
            help="Overlays to add: plots, forces, slope, inertia, velocity, acceleration, momentum, components, "
            "tension, paths, strobe, names, axes, center, zero, stopwatch.",
        ),
    ] = "",
    hide: Annotated[
        str, typer.Option(metavar="LIST", help="To leave out: title, clock, legend, notes, ghosts, trails, hand.")
    ] = "",
    body: Annotated[str | None, typer.Option(metavar="NAME", help="Draw this body's free-body diagram.")] = None,
    theme: Annotated[str | None, typer.Option(metavar="dark|light", help="[default: to suit the background]")] = None,
    background: Annotated[
        str | None, typer.Option(metavar="COLOUR", help="transparent or a colour, with no floor or grid.")
    ] = None,
    pace: Annotated[
        str, typer.Option(metavar="played|even", help="With the played and the shots' speeds and pauses, or without.")
    ] = "played",
    blur: Annotated[
        float, typer.Option(metavar="SHARE", help="Motion blur: 0.5 is a film camera's, 1 the most.")
    ] = 0.0,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Render a video or a picture, with no window."""
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", size)):
        raise SceneError(tr("--size takes WIDTHxHEIGHT, such as 1280x720, not '{size}'", size=size))
    recording = options.source(source, assignments, solvers, dt, duration)
    from sandbox.cli.output import tell
    from sandbox.progress import console, progress_bar
    from sandbox.record.export import export
    from sandbox.record.options import ExportOptions

    looks = view, orbit, panes, show, hide, body, theme, background
    chosen = ExportOptions(output, (int(sides[1]), int(sides[2])), fps, start, end, speed, *looks, pace, blur)
    with compiling(), progress_bar("Recording") as progress:
        if supervised:  # by the window's export dialog, which reads these lines
            video, notices = export(
                recording,
                chosen,
                lambda done: print(done, flush=True),
                lambda partial: print(f"partial\t{partial}", file=sys.stderr, flush=True),
            )
        else:
            video, notices = export(recording, chosen, progress)
    tell(notices)
    frames = f"{video.frames} frame{'s' * (video.frames != 1)}"
    console().print(
        tr(
            "Wrote {path} ({width}x{height}, {frames})",
            path=video.path.resolve(),
            width=video.size[0],
            height=video.size[1],
            frames=frames,
        )
    )
