"""The commands."""

import atexit
import gc
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options
from sandbox.cli.options import Assignments, Duration, Scene, Solvers, Source, Step
from sandbox.errors import RunError, SceneError

FIRST_SCENE = "ten-ball-ring"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def main() -> None:
    atexit.register(gc.freeze)  # the last collection of Numba's objects would add a third of a second
    try:
        app(prog_name="sandbox")
    except (SceneError, RunError, OSError) as error:
        print(f"sandbox: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SceneError) else 1)


@contextmanager
def _compiling() -> Iterator[None]:
    from sandbox.physics.compiler import watch_compilation
    from sandbox.progress import compilation_bar

    with watch_compilation(compilation_bar):
        yield


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """A mechanics sandbox. With no command it opens the window."""
    if version:
        from importlib.metadata import version as installed

        print(installed("physics-sandbox"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        play()


@app.command()
def play(
    source: Source = FIRST_SCENE,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Record the window from the start.")] = None,
    session: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the session here as well.")] = None,
    otherwise_record: Annotated[
        Path | None, typer.Option("--or-record", metavar="FILE", help="With no display, record to this file.")
    ] = None,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Open a scene or a session in the window. With --duration it closes after that long."""
    recording = options.source(source, assignments, solvers, dt, duration)
    from sandbox.app import display, window
    from sandbox.cli.output import tell
    from sandbox.files import check_writable
    from sandbox.session.build import Build
    from sandbox.session.file import is_session
    from sandbox.session.lineup import lineup
    from sandbox.session.session import Session

    # Bad input is reported before any window opens.
    if session and not is_session(session):
        raise SceneError(f"--session takes a file name that ends in .session, not '{session}'")
    for path in filter(None, (record, session)):
        check_writable(path)
    with _compiling():
        lineup(build := Build(recording.setup))
    try:
        window.play(lambda: Session(build, recording), record, session, options.number("--duration", duration))
    except display.NoDisplayError:
        if otherwise_record is None:
            raise
        tell(["There is no display, so the scene is being recorded instead."])
        record_video(
            source, otherwise_record, show="plots", assignments=assignments, solvers=solvers, dt=dt, duration=duration
        )


@app.command()
def run(
    source: Source,
    every: Annotated[str | None, typer.Option(metavar="SECONDS", help="Time between rows. [default: dt]")] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="EXPR", help="A quantity or expression. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="[default: standard output]")
    ] = None,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Write one solver's run as CSV."""
    recording = options.source(source, assignments, solvers, dt, duration)
    from sandbox.cli.table import write_run

    with _compiling():
        write_run(recording, options.number("--every", every), columns, output)


@app.command("record")
def record_video(
    source: Source,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An .mp4, .webm, .gif or .png file.")],
    size: Annotated[str, typer.Option(metavar="WxH")] = "1280x720",
    fps: Annotated[float | None, typer.Option(help="[default: 60, or 25 for a GIF]")] = None,
    start: Annotated[float, typer.Option("--from", metavar="SECONDS", help="Where the clip starts.")] = 0.0,
    end: Annotated[float | None, typer.Option("--to", metavar="SECONDS", help="Where it ends.")] = None,
    speed: Annotated[float, typer.Option(help="0.25 is slow motion.")] = 1.0,
    view: Annotated[str | None, typer.Option(metavar="2d|3d", help="[default: as played, or the scene's]")] = None,
    orbit: Annotated[float, typer.Option(metavar="DEGREES", help="How far the camera circles each second.")] = 0.0,
    panes: Annotated[bool, typer.Option("--panes", help="Solvers side by side, in place of ghosts.")] = False,
    show: Annotated[str, typer.Option(metavar="LIST", help="Overlays to add: plots, forces.")] = "",
    hide: Annotated[str, typer.Option(metavar="LIST", help="To leave out: title, clock, legend, trails, hand.")] = "",
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Render a video or a picture, with no window."""
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", size)):
        raise SceneError(f"--size takes WIDTHxHEIGHT, such as 1280x720, not '{size}'")
    recording = options.source(source, assignments, solvers, dt, duration)
    from sandbox.cli.output import tell
    from sandbox.progress import console, progress_bar
    from sandbox.record.export import export
    from sandbox.record.shot import Shot

    shot = Shot(output, (int(sides[1]), int(sides[2])), fps, start, end, speed, view, orbit, panes, show, hide)
    with _compiling(), progress_bar("Recording") as progress:
        # The window's export dialog reads the progress from standard output.
        video, notices = export(recording, shot, (lambda done: print(done, flush=True)) if supervised else progress)
    tell(notices)
    frames = f"{video.frames} frame{'s' * (video.frames != 1)}"
    console().print(f"Wrote {output.resolve()} ({video.size[0]}x{video.size[1]}, {frames})")


@app.command()
def compare(
    scene: Scene,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the comparison as .png, .svg or .pdf.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")] = False,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Measure each solver's error and cost against the reference."""
    setup = options.source(scene, assignments, solvers, dt, duration).setup
    if scene.lower().endswith(".session"):
        raise SceneError("compare takes a scene; to compare solvers on a session, play it with --solver")
    from sandbox.cli.report import report_comparison

    with _compiling():
        report_comparison(setup, plot, as_json)


@app.command("list")
def list_scenes() -> None:
    """List the shipped scenes."""
    from sandbox.scene.load import shipped_titles

    titles = shipped_titles()
    for name, title in titles.items():
        print(f"{name:{max(map(len, titles))}}  {title}")


@app.command()
def new(
    file: Annotated[Path, typer.Argument(help="The scene file to make.")],
    source: Annotated[
        str, typer.Option("--from", metavar="SCENE", help="The scene to start from.")
    ] = "spring-pendulum",
) -> None:
    """Start a scene of your own from a copy of another."""
    from sandbox.scene.load import read_scene

    text = read_scene(source).source.text
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise SceneError(f"cannot make '{file}': {error.strerror}") from None
    print(f"Wrote {file}. Open it with: sandbox play {file}", file=sys.stderr)


@app.command()
def check(scene: Scene, assignments: Assignments = None) -> None:
    """Report a scene's mistakes, without running it."""
    setup = options.source(scene, assignments, None, None, None).setup
    from sandbox.cli.output import tell
    from sandbox.session.build import Build
    from sandbox.session.lineup import lineup

    with _compiling():
        build = Build(setup)
        tell([*build.notices, *lineup(build)[1]])
    print(f"{scene}: no mistakes found", file=sys.stderr)
