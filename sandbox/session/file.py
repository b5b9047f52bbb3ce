"""The .session file: lines of JSON, appended as play goes on, so that any beginning of one is a session too.

The first line holds the format, the whole scene and the library versions. Each later line is a command with
its time, a rewind that starts a new take from the first so many commands, a return to an earlier take, or the time
played so far.
"""

import json
import platform
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from sandbox.document.load import parse_scene, read_scene
from sandbox.errors import SceneError
from sandbox.files import write_text
from sandbox.language import tr
from sandbox.scene.source import Source
from sandbox.session.commands import Check, ChooseSolvers, Command, Stamped
from sandbox.session.takes import Branch, Takes
from sandbox.world.build import Setup, seconds

SUFFIX = ".session"
FORMAT = 2  # it adds to format 1, whose lines all keep their meaning
MAX_BYTES = 1_000_000_000
_LIBRARIES = ("physics-sandbox", "numpy", "numba", "pymunk")
_COMMANDS = {kind.__name__: kind for kind in get_args(Command)}
_STRICT = ConfigDict(allow_inf_nan=False, extra="forbid")


class _Header(BaseModel):
    model_config = _STRICT
    session: int
    name: str
    scene: str
    parameters: dict[str, float | str]
    solvers: list[str]
    dt: float | None
    duration: float | None
    versions: dict[str, str]


class _Line(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="allow")
    time: float = Field(ge=0, le=1e30)
    command: str | None = None
    keep: int | None = Field(None, ge=0)
    take: int | None = Field(None, ge=1)


@dataclass(frozen=True)
class Recording:
    """A scene with a log. A plain scene is one whose log is empty, and which has no end."""

    setup: Setup
    log: tuple[Stamped, ...] = ()
    end: float | None = None
    takes: tuple[Branch, ...] = ()  # all of them, where it was read from a file
    take: int = 0  # which of those the log is

    def changed(self, parameters: dict[str, Any], solvers: Iterable[str], dt: float | None) -> "Recording":
        """The same hand movements under other choices, for which the recorded hashes say nothing."""
        if not (parameters or solvers or dt is not None):
            return self
        setup = self.setup.with_parameters(parameters)
        setup = replace(setup, solvers=tuple(solvers) or setup.solvers, dt=setup.dt if dt is None else dt)
        void = (Check, ChooseSolvers) if solvers else Check
        return Recording(setup, tuple(entry for entry in self.log if not isinstance(entry.command, void)), self.end)

    def lasting(self, duration: float | None) -> "Recording":
        """A session keeps the duration that it was played with, as that sets `auto`'s error budget."""
        if duration is None:
            return self
        if self.end is None:
            return replace(self, setup=replace(self.setup, duration=duration))
        return replace(self, end=seconds("duration", duration, allow_zero=True))


def _line(**fields: Any) -> str:
    return json.dumps(fields, separators=(",", ":"), default=float) + "\n"


def header_line(setup: Setup) -> str:
    return _line(
        session=FORMAT,
        name=setup.file.name,
        scene=setup.file.source.text,
        parameters=dict(setup.parameters),
        solvers=list(setup.solvers),
        dt=setup.dt,
        duration=setup.duration,
        versions={"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}},
    )


def command_line(entry: Stamped) -> str:
    return _line(time=entry.time, command=type(entry.command).__name__, **asdict(entry.command))


def rewind_line(kept: int, played: float) -> str:
    return _line(time=played, keep=kept)


def take_line(index: int, end: float) -> str:
    return _line(time=end, take=index + 1)


def saved_line(played: float) -> str:
    return _line(time=played, saved=True)


def end_line(played: float) -> str:
    return _line(time=played)


def write_session(path: Path, setup: Setup, log: Iterable[Stamped], end: float) -> None:
    write_takes(path, setup, [Branch(tuple(log), end)], 0)


def write_takes(path: Path, setup: Setup, takes: Sequence[Branch], current: int) -> None:
    lines = [header_line(setup)]
    for index, take in enumerate(takes):
        shared, parted = take.parting(takes[index - 1]) if index else (0, 0.0)
        lines += [rewind_line(shared, parted)] * bool(index)
        lines += [*map(command_line, take.log[shared:]), end_line(take.end)]
    lines += [take_line(current, takes[current].end)] * (current < len(takes) - 1)
    write_text(path, "".join(lines))


def holds_unsaved_edits(path: Path) -> bool:
    """Quotes within a scene's text are escaped, so only our own lines can match."""
    content = path.read_bytes()
    return content.rfind(b'"command":"Rewrite"') > content.rfind(b'"saved":true')


def is_session(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_session(path: Path) -> Recording:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SceneError(
                tr("{path}: a session file may have at most {max_bytes} GB", path=path, max_bytes=MAX_BYTES // 10**9)
            )
        first, *lines = path.read_text(encoding="utf-8-sig", errors="replace").rstrip().split("\n")
    except OSError as error:
        raise SceneError(f"{path}: {error.strerror}") from None
    setup = _read_header(path, first)
    log: list[Stamped] = []
    end, takes = 0.0, Takes()
    for number, text in enumerate(lines, 2):
        try:
            line = _Line.model_validate_json(text)
            if line.keep is not None:
                takes.branch(log, end)
                log, end = log[: line.keep], 0.0
            elif line.take is not None:
                log, end = list(takes.choose(line.take - 1, log, end).log), 0.0
            elif line.command is not None:
                log.append(Stamped(line.time, _checker(line.command)(command=line.model_extra).command))
            end = max(end, line.time)
        except (ValidationError, LookupError):
            if number <= len(lines) and text.strip():  # the last line may have been cut off
                raise SceneError(
                    tr("{path}, line {number}: this session file is damaged here", path=path, number=number)
                ) from None
    return Recording(setup, tuple(log), end, takes.listed(log, end), takes.current)


@cache
def _checker(command: str) -> Any:
    return create_model("Checked", __config__=_STRICT, command=(_COMMANDS[command], ...))


def _read_header(path: Path, text: str) -> Setup:
    try:
        found = json.loads(text)["session"]
        if found not in range(1, FORMAT + 1):
            raise SceneError(
                tr(
                    "{path}: this version reads session formats up to {format}, not {found}; upgrade the sandbox",
                    path=path,
                    format=FORMAT,
                    found=found,
                )
            )
        header = _Header.model_validate_json(text)
    except SceneError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise SceneError(tr("{path}: this is not a session file, or its first line is cut off", path=path)) from None
    file = parse_scene(Source(str(path), header.scene), header.name)
    return Setup(file, header.parameters, tuple(header.solvers), header.dt, header.duration)


def open_source(source: str) -> Recording:
    """A session file, a scene file, or the name of a shipped scene."""
    return read_session(Path(source)) if is_session(Path(source)) else Recording(Setup(read_scene(source)))
