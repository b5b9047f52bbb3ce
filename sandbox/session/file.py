"""The .session file: lines of JSON, appended as play goes on, so that any beginning of one is a session too.

The first line holds the format, the whole scene and the library versions. Each later line is a command with
its time, a rewind that drops the commands after a given count, or the time played so far.
"""

import json
import platform
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from sandbox.errors import SceneError
from sandbox.files import write_text
from sandbox.scene.load import parse_scene, read_scene
from sandbox.scene.source import Source
from sandbox.session.commands import Check, ChooseSolvers, Command, Stamped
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


@dataclass(frozen=True)
class Recording:
    """A scene with a log. A plain scene is one whose log is empty, and which has no end."""

    setup: Setup
    log: tuple[Stamped, ...] = ()
    end: float | None = None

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


def end_line(played: float) -> str:
    return _line(time=played)


def write_session(path: Path, setup: Setup, log: Iterable[Stamped], end: float) -> None:
    write_text(path, "".join([header_line(setup), *map(command_line, log), end_line(end)]))


def is_session(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_session(path: Path) -> Recording:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SceneError(f"{path}: a session file may have at most {MAX_BYTES // 10**9} GB")
        first, *lines = path.read_text(encoding="utf-8-sig", errors="replace").rstrip().split("\n")
    except OSError as error:
        raise SceneError(f"{path}: {error.strerror}") from None
    setup = _read_header(path, first)
    log: list[Stamped] = []
    end = 0.0
    for number, text in enumerate(lines, 2):
        try:
            line = _Line.model_validate_json(text)
            if line.keep is not None:
                del log[line.keep :]
            elif line.command is not None:
                log.append(Stamped(line.time, _checker(line.command)(command=line.model_extra).command))
            end = line.time if line.keep is not None else max(end, line.time)
        except (ValidationError, KeyError):
            if number <= len(lines) and text.strip():  # the last line may have been cut off
                raise SceneError(f"{path}, line {number}: this session file is damaged here") from None
    return Recording(setup, tuple(log), end)


@cache
def _checker(command: str) -> Any:
    return create_model("Checked", __config__=_STRICT, command=(_COMMANDS[command], ...))


def _read_header(path: Path, text: str) -> Setup:
    try:
        found = json.loads(text)["session"]
        if found not in range(1, FORMAT + 1):
            raise SceneError(
                f"{path}: this version reads session formats up to {FORMAT}, not {found}; upgrade the sandbox"
            )
        header = _Header.model_validate_json(text)
    except SceneError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise SceneError(f"{path}: this is not a session file, or its first line is cut off") from None
    file = parse_scene(Source(str(path), header.scene), header.name)
    return Setup(file, header.parameters, tuple(header.solvers), header.dt, header.duration)


def open_source(source: str) -> Recording:
    """A session file, a scene file, or the name of a shipped scene."""
    return read_session(Path(source)) if is_session(Path(source)) else Recording(Setup(read_scene(source)))
