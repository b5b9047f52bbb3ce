"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sandbox.errors import SceneError
from sandbox.language import tr

if TYPE_CHECKING:
    from sandbox.session.file import Recording
    from sandbox.world.build import Setup

Scene = Annotated[str, typer.Argument(help="A scene file, or the name of a shipped scene.", show_default=False)]
Source = Annotated[str, typer.Argument(help="A scene file, the name of a shipped scene, or a .session file.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter. Repeatable.")
]
Solvers = Annotated[
    list[str] | None,
    typer.Option("--solver", metavar="NAME", help="A solver, such as rk4 or verlet@0.001. Repeatable."),
]
Step = Annotated[str | None, typer.Option("--dt", metavar="SECONDS", help="The step, such as 0.01, 1/60 or 5ms.")]
Table = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="[default: standard output]")]
Chart = Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="Draw it as .png, .svg or .pdf.")]
At = Annotated[
    str | None, typer.Option("--at", metavar="EVENT", help="A row at each firing of this event or comparison.")
]
Duration = Annotated[str | None, typer.Option("--duration", metavar="SECONDS", help="How long to run.")]


def number(option: str, text: str | None, unit: str = "s") -> float | None:
    """Options take arithmetic and units, as scenes do."""
    from sandbox.scene.parser import constant

    try:
        return None if text is None else constant(text, unit)
    except SceneError as error:
        raise SceneError(f"{option}: {error}") from None


def parameters(assignments: list[str] | None) -> dict[str, str]:
    values = {}
    for assignment in assignments or ():
        name, equals, value = assignment.replace("＝", "=").partition("=")
        if not equals:
            raise SceneError(tr("--set takes NAME=VALUE, not '{assignment}'", assignment=assignment))
        values[name] = value
    return values


def scene(
    given: str, assignments: list[str] | None, solvers: list[str] | None, dt: str | None, duration: str | None
) -> "Setup":
    if given.lower().endswith(".session"):
        raise SceneError(tr("this command takes a scene; a session can be given to play, run or record"))
    return source(given, assignments, solvers, dt, duration).setup


def source(
    given: str, assignments: list[str] | None, solvers: list[str] | None, dt: str | None, duration: str | None
) -> "Recording":
    from sandbox.session.file import open_source

    recording = open_source(given).changed(parameters(assignments), solvers or (), number("--dt", dt))
    return recording.lasting(number("--duration", duration))
