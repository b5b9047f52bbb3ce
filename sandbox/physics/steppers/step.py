"""What every stepper shares: its signature and its outcomes."""

from typing import Any

from sandbox.physics.model import Model
from sandbox.physics.state import State
from sandbox.physics.workspace import Workspace

OK, BLEW_UP, JOINTS_OPEN, NOT_CONVERGED, STALLED, WEDGED = range(6)
# These are not failures. The driver stops for Python to act, and can then go on.
NO_ROOM, PAUSED, FIRED, CROWDED, STIFF = range(6, 11)


def step(method: Any, model: Model, state: State, work: Workspace, until: float, duration: float) -> int:
    """Advances `state` by `duration`, to the time `until`, and returns an outcome.

    On entry and on return work.anchor is the joints at `state`. For a conservative model, a composition
    also finds and leaves its forces in `work`. Each family supplies its own version through `implements`.
    """
    raise TypeError("step() exists only inside kernels")
