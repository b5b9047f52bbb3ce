"""The commands."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options
from sandbox.cli.options import Assignments, Duration, Scene, Solvers, Step
from sandbox.errors import RunError, SceneError

FIRST_SCENE = "ten-ball-ring"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def main() -> None:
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
    scene: Scene = FIRST_SCENE,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Record the window from the start.")] = None,
    otherwise_record: Annotated[
        Path | None, typer.Option("--or-record", metavar="FILE", help="With no display, record to this file.")
    ] = None,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Open a scene in the window. With --duration it closes after that long."""
    setup = options.setup(scene, assignments, solvers, dt, duration)
    from sandbox.app import display, window
    from sandbox.cli.output import tell
    from sandbox.session.build import Build
    from sandbox.session.lineup import lineup
    from sandbox.session.loop import Loop

    with _compiling():
        lineup(build := Build(setup))  # bad input is reported before any window opens
    try:
        window.play(lambda: Loop(build), record, setup.duration)
    except display.NoDisplayError:
        if otherwise_record is None:
            raise
        tell(["There is no display, so the scene is being recorded instead."])
        record_video(
            scene, otherwise_record, show="plots", assignments=assignments, solvers=solvers, dt=dt, duration=duration
        )


@app.command()
def run(
    scene: Scene,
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
    setup = options.setup(scene, assignments, solvers, dt, duration)
    from sandbox.cli.table import write_run

    with _compiling():
        write_run(setup, options.number("--every", every), columns, output)


@app.command("record")
def record_video(
    scene: Scene,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An .mp4, .webm, .gif or .png file.")],
    size: Annotated[str, typer.Option(metavar="WxH")] = "1280x720",
    fps: Annotated[float | None, typer.Option(help="[default: 60, or 25 for a GIF]")] = None,
    view: Annotated[str | None, typer.Option(metavar="2d|3d", help="[default: the scene's]")] = None,
    show: Annotated[str, typer.Option(metavar="LIST", help="Overlays to add, such as plots.")] = "",
    hide: Annotated[
        str, typer.Option(metavar="LIST", help="Overlays to leave out: title, clock, legend, trails.")
    ] = "",
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Render a video or a picture, with no window."""
    setup = options.setup(scene, assignments, solvers, dt, duration)
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", size)):
        raise SceneError(f"--size takes WIDTHxHEIGHT, such as 1280x720, not '{size}'")
    if view is not None and view.lower() not in ("2d", "3d"):
        raise SceneError(f"--view takes 2d or 3d, not '{view}'")
    from sandbox.cli.output import tell
    from sandbox.progress import console, progress_bar
    from sandbox.record.export import Shot, export, overlays
    from sandbox.session.build import Build
    from sandbox.session.loop import Loop

    shot = Shot(
        output,
        (int(sides[1]), int(sides[2])),
        fps,
        None if view is None else view.lower() == "2d",
        overlays(show, hide),
    )
    with _compiling(), progress_bar("Recording") as progress:
        loop = Loop(Build(setup))
        video = export(loop, shot, progress)
        tell(loop.notices())
    console().print(
        f"Wrote {output.resolve()} ({video.size[0]}x{video.size[1]}, {video.frames} frame{'s' * (video.frames != 1)})"
    )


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
    setup = options.setup(scene, assignments, solvers, dt, duration)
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
    setup = options.setup(scene, assignments, None, None, None)
    from sandbox.cli.output import tell
    from sandbox.session.build import Build
    from sandbox.session.lineup import lineup

    with _compiling():
        build = Build(setup)
        tell([*build.notices, *lineup(build)[1]])
    print(f"{scene}: no mistakes found", file=sys.stderr)
