"""The language of the interface and the messages. Each but English is one gettext file in languages/."""

import locale
import os
from functools import cache
from pathlib import Path

CATALOGUES = Path(__file__).parent / "languages"
CHOICE = "SANDBOX_LANGUAGE"  # kept in the environment, so that child processes follow it
ENGLISH = "en"
SCENE, NAME = "scene", "name"  # the gettext contexts of the shipped scenes' texts, and of keys and the like


def tr(english: str, /, **values: object) -> str:
    """In the user's language, with `values` put in as by `str.format`. It is never given a user's own words."""
    text = _catalogue().get((None, english), english)
    return text.format(**values) if values else text


def phrase(english: str) -> str:
    """Marks, for the catalogues, a text that is kept in English and goes through `tr` where it is shown."""
    return english


def scene_text(english: str) -> str:
    return _catalogue().get((SCENE, " ".join(english.split())), english)


def name_text(name: str) -> str:
    """A key, a kind of table or an overlay as a label. In files and commands it stays as it is."""
    return _catalogue().get((NAME, name), name.replace("_", " "))


def languages() -> list[str]:
    return [ENGLISH, *sorted(path.stem for path in CATALOGUES.glob("*.po"))]


def matching(name: str) -> str | None:
    """The language that we have for a name such as ja, ja_JP.UTF-8, pt-BR or Windows' Japanese_Japan."""
    tag = name.replace("-", "_").partition(".")[0].lower()
    known = {language.lower(): language for language in languages()}
    return known.get(tag) or known.get(locale.normalize(tag.partition("_")[0]).partition("_")[0])


@cache
def language() -> str:
    settings = map(os.environ.get, (CHOICE, "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    wanted = next(filter(None, settings), None) or locale.setlocale(locale.LC_CTYPE)
    return next(filter(None, map(matching, wanted.split(":"))), ENGLISH)


def use_language(name: str) -> None:
    os.environ[CHOICE] = name
    language.cache_clear()
    _catalogue.cache_clear()


@cache
def _catalogue() -> dict[tuple[str | None, str], str]:
    if language() == ENGLISH:
        return {}
    from babel.messages.pofile import read_po

    with (CATALOGUES / f"{language()}.po").open("rb") as stream:
        entries = [entry for entry in read_po(stream) if entry.id and entry.string and not entry.fuzzy]
    return {(entry.context, str(entry.id)): str(entry.string) for entry in entries}
