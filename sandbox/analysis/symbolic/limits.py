"""Which scenes are small enough for symbols. It needs no SymPy, so the answer is instant."""

from sandbox.errors import SceneError
from sandbox.formula.graph import Node, ordered
from sandbox.world.build import Build
from sandbox.world.tracing import reads_reactions

MOST_BODIES, MOST_ATTRACTING, MOST_CONNECTIONS = 20, 7, 60
MOST_WRITTEN = 100_000  # operations of a probe, with each of those that it reads written out in its place


class NoEquationsError(SceneError):
    def __init__(self, reason: str) -> None:
        super().__init__(reason if reason.startswith("This") else f"This scene is too large for symbols: {reason}.")


def check_size(build: Build) -> None:
    world = build.world
    most = MOST_ATTRACTING if world.settings.gravitation else MOST_BODIES
    if not len(world.moving):
        raise NoEquationsError("This scene has no equations: nothing in it can move.")
    if len(world.moving) > most:
        raise NoEquationsError(f"it has {len(world.moving):,} moving bodies, and the limit is {most}")
    if (
        len(world.names) - len(world.bodies) - len(world.probes) - len(world.plots) > MOST_CONNECTIONS
        or len(world.bodies) > 500
    ):
        raise NoEquationsError(f"it has more than {MOST_CONNECTIONS} links, joints and other laws, or 500 fixed bodies")
    for name in world.probes:
        if (
            not reads_reactions([formula := world.vocabulary.meaning(name, {})])
            and _written_size(formula) > MOST_WRITTEN
        ):
            raise NoEquationsError(f"the probe '{name}' is too long to write out")


def _written_size(formula: Node) -> int:
    sizes: dict[Node, int] = {}
    for node in ordered([formula]):
        sizes[node] = 1 + sum(sizes[operand] for operand in node.operands)
    return sizes[formula]
