"""What a Loop can be put back to."""

from dataclasses import dataclass

from sandbox.session.commands import Grab, Look, Show
from sandbox.session.solver_run import RunCheckpoint
from sandbox.world.build import Setup


@dataclass(frozen=True)
class Take:
    """Where the scene last started."""

    setup: Setup
    played: float = 0.0
    applied: int = 0
    state: tuple[float, ...] | None = None  # where not the file's own


@dataclass(frozen=True)
class Moment:
    played: float
    take: Take
    setup: Setup
    steps: int
    applied: int
    hand: Grab | None
    look: Look | None
    solver_runs: tuple[RunCheckpoint, ...]
    show: Show | None
