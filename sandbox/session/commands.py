"""Everything that can be done to a running scene. A session is its scene and a log of these."""

from dataclasses import dataclass

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Grab:
    body: str
    grip: Point  # in the body's own axes, so that every solver holds the same point of it
    target: Point


@dataclass(frozen=True)
class MoveHand:
    target: Point  # in world coordinates


@dataclass(frozen=True)
class Release:
    pass


@dataclass(frozen=True)
class SetParameters:
    values: dict[str, float | str]


@dataclass(frozen=True)
class Restart:
    pass


@dataclass(frozen=True)
class Pause:
    paused: bool


@dataclass(frozen=True)
class SingleStep:
    pass


@dataclass(frozen=True)
class SetSpeed:
    factor: float


Command = Grab | MoveHand | Release | SetParameters | Restart | Pause | SingleStep | SetSpeed


@dataclass(frozen=True)
class Stamped:
    step: int  # steps played before it, restarts included; its place in the log gives the sequence
    command: Command
