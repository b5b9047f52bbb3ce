"""Errors that are meant for users: each message names a cause and, where there is one, a cure."""

from collections.abc import Iterable
from difflib import get_close_matches

from sandbox.language import tr


class SceneError(ValueError):
    """Bad input: a mistake in a scene, an option or an argument."""


class RunError(RuntimeError):
    """Good input whose run failed: a solver diverged, or the machine lacks something."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The tail of a message about an unknown word: its nearest match, or the choices if they are few."""
    by_folded = {name.casefold(): name for name in known}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return tr("; did you mean '{nearest}'?", nearest=by_folded[close[0]])
    return tr("; choose from {values}", values=", ".join(by_folded.values())) if 0 < len(by_folded) <= 24 else ""
