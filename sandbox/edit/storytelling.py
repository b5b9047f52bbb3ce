"""Edits to a scene's notes and shots. They change no motion, so they keep the take that is being looked at."""

import math
from collections.abc import Callable
from typing import Any

from sandbox.edit.draft import Draft
from sandbox.edit.editor import Editor
from sandbox.language import phrase, tr
from sandbox.session.story import Note
from sandbox.world.build import Build
from sandbox.world.world import World

NOTE_SECONDS = 3.0  # of play, for which a new note shows
NEW_TEXT = phrase("Type the note here")


def retell(editor: Editor, edit: Callable[[Draft, World], object]) -> Build:
    """Makes the edit at the take's end and comes back, since one made in the past would start a new take.

    Returns the scene as edited.
    """
    session = editor.session
    position, in_past = session.position, session.has_future
    if in_past:
        session.scrub(session.end)
        session.prepare()
    try:
        editor.change(edit)
        return session.loop.build
    finally:
        if in_past:
            session.scrub(position + session.loop.build.dt / 2)


def tidy(time: float, world: World) -> float:
    """Rounded down to what a person would type, so that what starts then has started."""
    digits = 2 - math.floor(math.log10(world.settings.speed))
    return round(math.floor(max(time, 0) * 10.0**digits + 1e-6) / 10.0**digits, digits)


def add_note(draft: Draft, world: World, time: float, on: str | None) -> None:
    """A label on that body, or else a caption."""
    times = {"from": tidy(time, world), "to": tidy(time + NOTE_SECONDS * world.settings.speed, world)}
    draft.add("note", times | ({"on": on, "text": on} if on else {"text": tr(NEW_TEXT)}))


def add_shot(draft: Draft, world: World, time: float, camera: dict[str, Any]) -> None:
    draft.add("shot", {"from": tidy(time, world), **camera})


def move_note(draft: Draft, world: World, note: Note, start: float, end: float) -> None:
    """An end that has not moved keeps what is written for it, which may be an expression."""
    for key, old, new in (("from", note.start, start), ("to", note.end, end)):
        if new != old:
            draft.set(("note", note.index), key, tidy(new, world))
