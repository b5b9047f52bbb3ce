"""A scene file that has been read and checked."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from sandbox.language import ENGLISH, language, phrase, scene_text, tr
from sandbox.resources import shipped_scenes
from sandbox.scene.settings import Settings
from sandbox.scene.source import Source

UNTITLED = phrase("Untitled")  # the title of a new scene


@dataclass(frozen=True)
class SceneFile:
    name: str
    source: Source
    document: Settings  # with the elements' tables too
    path: Path | None = None  # if it is a user's own file

    def with_tables(self, kind: str, tables: tuple[Any, ...]) -> "SceneFile":
        """More than its text has."""
        more = {kind: (*getattr(self.document, kind), *tables)}
        return replace(self, document=self.document.model_copy(update=more)) if tables else self

    def sharing_tables_with(self, earlier: "SceneFile") -> "SceneFile":
        """The same, but in little more memory: a session keeps the file as each edit left it."""

        def shared(own: tuple[Any, ...], known: tuple[Any, ...]) -> tuple[Any, ...]:
            gained = len(own) - len(known)  # a table has kept its place, as counted from one end or the other
            return tuple(
                next(
                    (known[at] for at in (index, index - gained) if 0 <= at < len(known) and known[at] == table), table
                )
                for index, table in enumerate(own)
            )

        kinds = {
            kind: shared(tables, getattr(earlier.document, kind))
            for kind, tables in self.document
            if isinstance(tables, tuple) and tables
        }
        return replace(self, document=self.document.model_copy(update=kinds))

    @property
    def title(self) -> str:
        title = tr(UNTITLED) if self.document.title == UNTITLED else self.shown(self.document.title or self.name)
        return "".join(filter(str.isprintable, " ".join(title.split())))

    def shown(self, text: str) -> str:
        """One of its texts, translated only if that is as we shipped it."""
        if language() == ENGLISH or self.source.label.lower().endswith(".toml"):
            return text
        ours = shipped_texts(self.name)
        return scene_text(text) if self.document.description in ours and text in ours else text


@cache
def shipped_texts(name: str) -> tuple[str, ...]:
    """Those that are ours to translate, if a scene of that name is shipped."""
    if name not in shipped_scenes():
        return ()
    keys = tomllib.loads(shipped_scenes()[name].read_text(encoding="utf-8"))
    texts = [
        *(keys[key] for key in ("title", "description", "try")),
        *(parameter.get("label") for parameter in keys.get("params", {}).values() if isinstance(parameter, dict)),
        *(plot.get("title") for plot in keys.get("plot", ())),
        *(note.get("text") for note in keys.get("note", ())),
        *keys.get("lesson", {}).get("steps", ()),
    ]
    return tuple(filter(None, texts))
