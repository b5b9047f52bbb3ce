"""What a command makes of a Setup, and the command that turns one Setup into another."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sandbox.document.load import parse_scene
from sandbox.scene.parameters import Overrides
from sandbox.scene.parser import normalise
from sandbox.scene.source import Source
from sandbox.session.commands import ChooseSolvers, Command, Rewrite, SetParameters, Stamped
from sandbox.world.build import Build, Setup


def edited(setup: Setup, command: Command) -> Setup:
    match command:
        case SetParameters(values):
            return setup.with_parameters(values)
        case ChooseSolvers(names):
            return replace(setup, solvers=names)
        case Rewrite(start, end, text, values, forget):
            file, old = setup.file, setup.file.source
            if text or end > start:
                file = parse_scene(Source(old.label, old.text[:start] + text + old.text[end:]), file.name)
                file = file.sharing_tables_with(setup.file)
            known = set(map(normalise, file.document.params))
            kept = {name: value for name, value in setup.parameters.items() if name not in forget}
            return replace(
                setup, file=file, parameters={n: v for n, v in (kept | values).items() if normalise(n) in known}
            )
    return setup


def latest_text(setup: Setup, log: Iterable[Stamped]) -> str:
    """The scene's text after a session's last edit of it."""
    text = setup.file.source.text
    for entry in log:
        if isinstance(change := entry.command, Rewrite):
            text = text[: change.start] + change.text + text[change.end :]
    return text


def latest_build(build: Build, log: Iterable[Stamped]) -> Build:
    """The scene as a session's last edit of its text leaves it."""
    setup = build.setup
    for entry in log:
        setup = edited(setup, entry.command)
    return build if setup.file is build.setup.file else Build(setup)


def rewrite(setup: Setup, text: str, parameters: Overrides, in_place: bool) -> Rewrite:
    """Holds only the stretch that differs, so that a large scene does not swell the log."""
    old = setup.file.source.text
    start = _shared(old, text)
    tail = _shared(old[start:][::-1], text[start:][::-1])
    values = {name: value for name, value in parameters.items() if setup.parameters.get(name) != value}
    forget = tuple(name for name in setup.parameters if name not in parameters)
    return Rewrite(start, len(old) - tail, text[start : len(text) - tail], values, forget, in_place)


def _shared(first: str, second: str) -> int:
    """How many characters they begin with alike."""
    length = min(len(first), len(second))
    a, b = (np.frombuffer(text[:length].encode("utf-32-le"), np.uint32) for text in (first, second))
    return int(np.argmax(np.append(a != b, True)))
