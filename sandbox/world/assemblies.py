"""Which bodies are tied together by joints."""

import numpy as np

from sandbox.physics.bundle import Flags, Ints
from sandbox.world.world import World


def assemblies(world: World, joints: Flags, through_fixed: bool) -> Ints:
    """A label for each body, shared by those that the chosen joints tie together. The ground ties none."""
    ends, counts, bodies = world.joint_points.body, world.joints.end_count, len(world.bodies)
    tied = np.repeat(joints, counts) & (ends != 0) & (through_fixed | ~world.bodies.fixed[ends])
    if not tied.any():
        return np.arange(bodies)
    from scipy.sparse import coo_array, csgraph  # slow to import

    owners, nodes = bodies + np.repeat(np.arange(len(counts)), counts), bodies + len(counts)
    graph = coo_array((np.ones(tied.sum()), (ends[tied], owners[tied])), (nodes, nodes))
    return csgraph.connected_components(graph, directed=False)[1][:bodies]
