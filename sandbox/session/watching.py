"""The events that a run's own options ask for: where it stops, and where it has rows."""

from dataclasses import replace

from sandbox.elements.event import Event
from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.scene.parser import normalise, parse
from sandbox.scene.source import Mistake
from sandbox.session.commands import Check
from sandbox.session.file import Recording
from sandbox.world.build import Build


def watching(
    build: Build, recording: Recording, until: str | None, at: str | None
) -> tuple[Build, Recording, str | None]:
    """Each option is a comparison, and `at` may instead name an event. Also returns the name of that event."""
    if until is not None:
        build, _ = _with_event(build, "until", str(until), stop=True)
    if at is not None and set("<>") & set(at := normalise(str(at).strip())):
        build, at = _with_event(build, "at", at, stop=False)
    elif at is not None and at not in (events := [build.world.names[each.entity] for each in build.world.events]):
        raise SceneError(
            tr("there is no event '{at}'{hint}; name one, or give a comparison", at=at, hint=suggest(at, events))
        )
    if build.setup.events:  # an event ends a step, so the run is no longer the recording's to the last bit
        log = tuple(each for each in recording.log if not isinstance(each.command, Check))
        recording = replace(recording, setup=build.setup, log=log)
    return build, recording, at


def _with_event(build: Build, option: str, when: str, stop: bool) -> tuple[Build, str]:
    name = option
    while name in build.world.ids:
        name += "_"
    try:
        parse(when)
        event = Event.Keys.model_validate({"name": name, "when": when, "stop": stop})
        return Build(replace(build.setup, events=(*build.setup.events, event))), name
    except SceneError as error:
        raise SceneError(f"{option}: {error.problem if isinstance(error, Mistake) else error}") from None
