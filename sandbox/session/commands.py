"""Everything that can be done to a running scene. A session is its scene and a log of these."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sandbox.scene.presentation import INSTRUMENTS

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
class StartFrom:
    """Restarts from a state other than the file's, such as one of its modes."""

    values: tuple[float, ...]


@dataclass(frozen=True)
class Rewrite:
    """Replaces the characters of the scene's text from `start` to `end`."""

    start: int
    end: int
    text: str
    values: dict[str, float | str]  # parameters to set
    forget: tuple[str, ...]  # and those to give back the file's value
    in_place: bool  # what it moves goes to its new start alone; otherwise the whole scene restarts


@dataclass(frozen=True)
class ChooseSolvers:
    """A new one goes on from the solver that it replaces, or else from the leader."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Actuate:
    """Holds forces and torques at these values, in place of their own."""

    values: dict[str, Point]
    solver: str | None  # None for all


@dataclass(frozen=True)
class Pause:
    paused: bool
    lasted: float = 0.0  # on going on: how long the pause took, in seconds on the wall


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
class Pin:
    at: Point  # in world coordinates at the start
    body: str | None = None  # which carries it


@dataclass(frozen=True)
class Instrument:
    kind: str
    ends: tuple[Pin, ...]

    def __post_init__(self) -> None:
        if len(self.ends) != INSTRUMENTS.get(self.kind):
            raise ValueError(f"there is no {self.kind} with {len(self.ends)} ends")


@dataclass(frozen=True)
class Aids:
    """How the diagrams are set, and the instruments that are out. `[view]` gives them, and the window changes them."""

    follow: str | None = None
    frame: str | None = None
    turning: bool = False
    strobe: float | None = None  # seconds between images
    scales: dict[str, float] = field(default_factory=dict)  # those that are locked: metres of arrow for each unit
    instruments: tuple[Instrument, ...] = ()
    clicks: tuple[float, ...] = (0.0,)  # the seconds played at which the stopwatch started and stopped, in turn
    laps: tuple[float, ...] = ()
    whole: bool = False  # the camera takes in all the motion, in place of the scene's saved view

    def __post_init__(self) -> None:
        if any(size is not None and size <= 0 for size in (self.strobe, *self.scales.values())):
            raise ValueError("a scale or a strobe's interval must be greater than 0")


@dataclass(frozen=True)
class Show:
    """What is switched on over the scene from now on."""

    overlays: tuple[str, ...]  # named as in `record --show`
    selected: str | None  # a body that can move
    aids: Aids | None = None  # where they are not the scene's own


@dataclass(frozen=True)
class Check:
    """Hashes of each solver's state, by which a replay can tell that it is the same."""

    hashes: dict[str, str]


# These change the motion.
Physical = Grab | MoveHand | Release | SetParameters | Restart | StartFrom | Rewrite | ChooseSolvers | Actuate
Command = Physical | Pause | SingleStep | SetSpeed | Look | Show | Check


@dataclass(frozen=True)
class Stamped:
    time: float  # seconds played before it, restarts included; its place in the log gives the sequence
    command: Command
