"""The commands."""

import atexit
import gc
import io
import sys
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options
from sandbox.cli.fit import fit_data
from sandbox.cli.languages import Command, Commands
from sandbox.cli.options import Assignments, At, Chart, Duration, Scene, Solvers, Source, Step, Table
from sandbox.cli.record import record_video
from sandbox.cli.startup import compiling
from sandbox.errors import RunError, SceneError
from sandbox.language import tr

FIRST_SCENE = "ten-ball-ring"

app = typer.Typer(cls=Commands, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
command = partial(app.command, cls=Command)


def main() -> None:
    gc.disable()  # until the libraries are in: collecting as they load would add a fifth of a second
    atexit.register(gc.freeze)  # the last collection of Numba's objects would add a third of a second
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)  # a pipe on Windows would refuse θ and Japanese
    try:
        app(prog_name="sandbox", windows_expand_args=False)  # 2*t is an expression, not a pattern of files
    except (SceneError, RunError, OSError) as error:
        print(f"sandbox: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SceneError) else 1)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """A mechanics sandbox. With no command it opens the gallery."""
    if version:
        from importlib.metadata import version as installed

        print(installed("physics-sandbox"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        from sandbox.app.play import play as open_window

        gc.enable()
        open_window(None)


@command()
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
    from sandbox.app import display
    from sandbox.app.play import play as open_window
    from sandbox.cli.output import tell
    from sandbox.files import check_writable
    from sandbox.session.file import is_session
    from sandbox.session.session import Session
    from sandbox.solvers.lineup import lineup
    from sandbox.world.build import Build

    # Bad input is reported before any window opens.
    if session and not is_session(session):
        raise SceneError(tr("--session takes a file name that ends in .session, not '{session}'", session=session))
    for path in filter(None, (record, session)):
        check_writable(path)
    with compiling():
        lineup(build := Build(recording.setup))
    try:
        open_window(lambda: Session(build, recording), record, session, options.number("--duration", duration))
    except display.NoDisplayError:
        if otherwise_record is None:
            raise
        tell([tr("There is no display, so the scene is being recorded instead.")])
        record_video(
            source, otherwise_record, show="plots", assignments=assignments, solvers=solvers, dt=dt, duration=duration
        )


@command()
def run(
    source: Source,
    every: Annotated[str | None, typer.Option(metavar="SECONDS", help="Time between rows. [default: dt]")] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="EXPR", help="A quantity or expression. Repeatable.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="EXPR", help="Stop as this comparison turns true.")] = None,
    at: At = None,
    output: Table = None,
    plot: Chart = None,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Write one solver's run as CSV."""
    recording = options.source(source, assignments, solvers, dt, duration)
    from sandbox.cli.run import write_run

    with compiling():
        write_run(recording, options.number("--every", every), columns, output, plot, until, at)


command("record")(record_video)


@command()
def compare(
    scene: Scene,
    plot: Chart = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")] = False,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Measure each solver's error and cost against the reference."""
    setup = options.scene(scene, assignments, solvers, dt, duration)
    from sandbox.cli.compare import report_comparison

    with compiling():
        report_comparison(setup, plot, as_json)


@command()
def analyze(
    scene: Scene,
    source: Annotated[
        str | None, typer.Option("--input", metavar="FORCE", help="A force, a torque, or a PID for its target.")
    ] = None,
    output: Annotated[str | None, typer.Option("--output", metavar="EXPR", help="Any quantity or expression.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the linear model as JSON.")] = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print the equations as LaTeX.")] = False,
    page: Annotated[Path | None, typer.Option("-o", metavar="FILE", help="Write a report, as one .html page.")] = None,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Derive a scene's equations, modes and response."""
    if as_json and latex:
        raise SceneError(tr("choose one of --json and --latex"))
    setup = options.scene(scene, assignments, solvers, dt, duration)
    from sandbox.cli import analyze

    with compiling():
        analyze.analyze(setup, source, output, "json" if as_json else "latex" if latex else "text", page)


@command()
def sweep(
    scene: Scene,
    vary: Annotated[
        list[str], typer.Option(metavar="NAME=FIRST:LAST:COUNT", help="A parameter's values. Once or twice.")
    ],
    measures: Annotated[
        list[str], typer.Option("--measure", metavar="EXPR", help="With max, min, mean or last over time. Repeatable.")
    ],
    start: Annotated[str, typer.Option("--from", metavar="SECONDS", help="Measure only from then on.")] = "0",
    at: At = None,
    output: Table = None,
    plot: Chart = None,
    assignments: Assignments = None,
    solvers: Solvers = None,
    dt: Step = None,
    duration: Duration = None,
) -> None:
    """Run a scene over a range of one or two parameters, on all cores."""
    setup = options.scene(scene, assignments, solvers, dt, duration)
    from sandbox.cli.sweep import write_sweep

    with compiling():
        write_sweep(setup, vary, measures, options.number("--from", start) or 0.0, output, plot, at)


command("fit")(fit_data)


@command()
def schema() -> None:
    """Print a JSON Schema of scene files, for an editor."""
    import json

    from sandbox.document.json_schema import json_schema

    print(json.dumps(json_schema(), indent=1, ensure_ascii=False))


@command("list")
def list_scenes() -> None:
    """List the shipped scenes."""
    from sandbox.document.load import shipped_summaries

    scenes = shipped_summaries()
    for place, (topic, names) in enumerate(groupby(scenes, lambda name: scenes[name].topic)):
        print("\n" * bool(place) + topic)
        for name in names:
            print(f"  {name:{max(map(len, scenes))}}  {scenes[name].title}")


@command()
def new(
    file: Annotated[Path, typer.Argument(help="The scene file to make.")],
    source: Annotated[
        str, typer.Option("--from", metavar="SCENE", help="The scene to start from.")
    ] = "spring-pendulum",
) -> None:
    """Start a scene of your own from a copy of another."""
    from sandbox.document.load import read_scene

    text = read_scene(source).source.text
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise SceneError(tr("cannot make '{file}': {strerror}", file=file, strerror=error.strerror)) from None
    print(tr("Wrote {file}. Open it with: sandbox play {file}", file=file), file=sys.stderr)


@command()
def check(scene: Scene, assignments: Assignments = None) -> None:
    """List all of a scene's mistakes, without running it."""
    from sandbox.cli.output import tell
    from sandbox.document.load import read_source
    from sandbox.session.mistakes import all_mistakes
    from sandbox.solvers.lineup import lineup
    from sandbox.world.build import Build

    with compiling():
        try:
            build = Build(options.source(scene, assignments, None, None, None).setup)
            tell([*build.notices, *lineup(build)[1]])
        except SceneError as error:
            mistakes = (
                []
                if scene.lower().endswith(".session")
                else all_mistakes(read_source(scene)[0], options.parameters(assignments))
            )
            raise SceneError("\n".join(mistakes) or error) from None
    print(tr("{scene}: no mistakes found", scene=scene), file=sys.stderr)
