"""--language, which every command takes, and help in that language."""

from inspect import cleandoc
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from sandbox.errors import SceneError, suggest
from sandbox.language import languages, matching, tr, use_language


def _choose(name: str | None) -> None:
    if name is None:
        return
    if not matching(name):
        raise SceneError(tr("there is no language '{name}'", name=name) + suggest(name, languages()))
    use_language(name)


_OPTION = typer.Option(
    metavar="CODE",
    help="Such as en or ja. [default: the system's]",
    callback=_choose,
    is_eager=True,
    expose_value=False,
)
_carrier = typer.Typer(add_completion=False)  # Typer makes options only from a function's signature


@_carrier.command()
def _carry(language: Annotated[str | None, _OPTION] = None) -> None:
    pass


class _Translated:
    params: list[Any]
    help: str | None

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.params += typer.main.get_command(_carrier).params

    def format_help(self, context: Any, formatter: Any) -> None:
        for part in (self, *self.params, *getattr(self, "commands", {}).values()):
            part.help = part.help and tr(cleandoc(part.help))
        super().format_help(context, formatter)  # type: ignore[misc]


class Command(_Translated, TyperCommand):
    pass


class Commands(_Translated, TyperGroup):
    pass
