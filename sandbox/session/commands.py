"""Everything that can be done to a running scene. A session is its scene and a log of these."""

from collections.abc import Iterable
from dataclasses import dataclass

Point = tuple[float, float, float]


def as_point(values: Iterable[float]) -> Point:
    x, y, z = map(float, values)
    return x, y, z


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


@dataclass(frozen=True)
class Look:
    """A point of the camera's track."""

    flat: bool
    azimuth: float
    elevation: float
    target: Point | None  # in world coordinates; None where the camera frames the scene by itself
    distance: float  # m


@dataclass(frozen=True)
class Check:
    """Hashes of each solver's state, by which a replay can tell that it is the same."""

    hashes: dict[str, str]


Physical = Grab | MoveHand | Release | SetParameters | Restart  # these change the motion
Command = Physical | Pause | SingleStep | SetSpeed | Look | Check


@dataclass(frozen=True)
class Stamped:
    time: float  # seconds played before it, restarts included; its place in the log gives the sequence
    command: Command
