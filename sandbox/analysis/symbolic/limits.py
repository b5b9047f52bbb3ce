"""Which scenes are small enough for symbols. It needs no SymPy, so the answer is instant."""

from sandbox.errors import SceneError
from sandbox.formula.graph import Node, ordered
from sandbox.language import tr
from sandbox.world.build import Build
from sandbox.world.tracing import reads_reactions

MOST_BODIES, MOST_ATTRACTING, MOST_CONNECTIONS = 20, 7, 60
MOST_WRITTEN = 100_000  # operations of a probe, with each of those that it reads written out in its place


class NoEquationsError(SceneError):
    """The scene cannot be put into symbols."""


def too_large(reason: str) -> NoEquationsError:
    return NoEquationsError(tr("This scene is too large for symbols: {reason}.", reason=reason))


def check_size(build: Build) -> None:
    world = build.world
    most = MOST_ATTRACTING if world.settings.gravitation else MOST_BODIES
    if not len(world.moving):
        raise NoEquationsError(tr("This scene has no equations: nothing in it can move."))
    if len(world.moving) > most:
        raise too_large(
            tr("it has {count:,} moving bodies, and the limit is {most}", count=len(world.moving), most=most)
        )
    if (
        len(world.names) - len(world.bodies) - len(world.probes) - len(world.plots) > MOST_CONNECTIONS
        or len(world.bodies) > 500
    ):
        raise too_large(
            tr(
                "it has more than {most_connections} links, joints and other laws, or 500 fixed bodies",
                most_connections=MOST_CONNECTIONS,
            )
        )
    for name in world.probes:
        if (
            not reads_reactions([formula := world.vocabulary.meaning(name, {})])
            and _written_size(formula) > MOST_WRITTEN
        ):
            raise too_large(tr("the probe '{name}' is too long to write out", name=name))


def _written_size(formula: Node) -> int:
    sizes: dict[Node, int] = {}
    for node in ordered([formula]):
        sizes[node] = 1 + sum(sizes[operand] for operand in node.operands)
    return sizes[formula]
