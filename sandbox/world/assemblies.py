"""Which bodies are tied together by joints."""

import numpy as np

from sandbox.physics.bundle import Flags, Ints
from sandbox.world.store import ComponentStore


def assemblies(world: ComponentStore, joints: Flags, through_fixed: bool) -> Ints:
    """A label for each body, shared by those that the chosen joints tie together. The ground ties none."""
    ends, counts, bodies = world.joint_points.body, world.joints.end_count, len(world.bodies)
    tied = np.repeat(joints, counts) & (ends != 0) & (through_fixed | ~world.bodies.fixed[ends])
    owners, labels = bodies + np.repeat(np.arange(len(counts)), counts), np.arange(bodies + len(counts))
    first, second = ends[tied], owners[tied]
    # SciPy has this, but importing it would hold up a window's first edit for a third of a second.
    while (labels[first] != labels[second]).any():
        np.minimum.at(labels, np.maximum(labels[first], labels[second]), np.minimum(labels[first], labels[second]))
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return labels[:bodies]
