"""--language, which every command takes, and help in that language."""

from inspect import cleandoc
from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

from sandbox.errors import SceneError, suggest
from sandbox.language import languages, matching, tr, use_language


def _choose(context: object, option: object, name: str | None) -> None:
    if name is None:
        return
    if not matching(name):
        raise SceneError(tr("there is no language '{name}'", name=name) + suggest(name, languages()))
    use_language(name)


class _Translated:
    params: list[Any]

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        option = TyperOption(
            param_decls=["--language"],
            metavar="CODE",
            help="Such as en or ja. [default: the system's]",
            callback=_choose,
            is_eager=True,
            expose_value=False,
        )
        self.params.append(option)

    def format_help(self, context: Any, formatter: Any) -> None:
        for part in (self, *self.params, *getattr(self, "commands", {}).values()):
            part.help = part.help and tr(cleandoc(part.help))
        super().format_help(context, formatter)  # type: ignore[misc]


class Command(_Translated, TyperCommand):
    pass


class Commands(_Translated, TyperGroup):
    pass
