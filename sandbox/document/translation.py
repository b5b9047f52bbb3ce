"""Which texts of a scene are ours to translate."""

import tomllib
from functools import cache

from sandbox.resources import shipped_scenes


@cache
def shipped_texts(name: str) -> tuple[str, ...]:
    """Of the shipped scene of that name, if there is one."""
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
