"""Whole runs of things that fall and pile up, beside other engines at their defaults and at our overlap."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import sandbox
from benchmarks.rigid_peers import LOOKS, Run, run_box2d, run_jolt, run_mujoco, run_pymunk, solids_of
from benchmarks.scenes import BIN, BRICKS
from benchmarks.timing import Row, best_of, ratio, scene_from
from sandbox.physics.state import ANGLE, copy_state, view_state
from sandbox.world.overlaps import near_points

Peers = dict[str, Callable[..., Run | None]]  # from the quickest setting to the most careful
ALIKE = 1.25  # overlaps within this factor count as the same

PYMUNK: Peers = {"pymunk": run_pymunk} | {f"pymunk at {rate} Hz": partial(run_pymunk, rate=rate) for rate in (480, 960)}
# Its contacts can be as stiff as an eighth of its substep rate.
BOX2D: Peers = {"Box2D 3": run_box2d} | {
    f"Box2D 3, {count} substeps at {30 * count} Hz": partial(run_box2d, substeps=count, hertz=30 * count)
    for count in (4, 8, 16)
}
MUJOCO: Peers = {"MuJoCo": run_mujoco}
JOLT: Peers = {"Jolt": run_jolt}


def rows() -> Iterator[Row]:
    yield from race("600 balls and boxes poured into a 2D bin", scene_from(BIN), 5, PYMUNK, BOX2D)
    yield from race("`galton-board`", sandbox.load("galton-board"), 5, PYMUNK, BOX2D)
    yield from race("A ball through 60 bricks in 3D", scene_from(BRICKS), 4, MUJOCO, JOLT)
    yield from race("`wrecking-ball`", sandbox.load("wrecking-ball"), 6, MUJOCO, JOLT)


def race(work: str, scene: sandbox.Scene, seconds: float, *engines: Peers, repeats: int = 3) -> Iterator[Row]:
    """A row for each engine's first setting, and for the first that overlaps no more than ours, or else its last."""
    run, solids = partial(scene.run, "auto", seconds, every=1 / LOOKS), solids_of(scene)
    states = np.vstack([frames.states for _, frames in run()._batches])[1:]
    ours, own = best_of(run, repeats), _overlap(scene, [view_state(scene._build.model, each) for each in states])
    for peers in engines:
        for number, (name, peer) in enumerate(peers.items()):
            if (found := peer(solids, seconds, False)) is None:
                break
            overlap = _overlap(scene, [_posed(scene, poses) for poses in found[1]])
            if number == 0 or overlap <= ALIKE * own or number == len(peers) - 1:
                theirs = min(found[0], peer(solids, seconds, True)[0])
                accuracy = f"overlaps {own * 1e3:.2g} and {overlap * 1e3:.2g} mm"
                yield ratio(f"{work}, {seconds} s", ours, name, theirs, accuracy)
            if overlap <= ALIKE * own:
                break


def _posed(scene: sandbox.Scene, poses: np.ndarray) -> object:
    model = scene._build.model
    state, moves = copy_state(model, scene._build.start), model.bodies.inverse_mass[1 : len(model.bodies), 0] > 0
    state.position[1:][moves], state.orientation[:, :ANGLE] = poses[moves, :3], poses[model.bodies.rotor[1:] >= 0, 3:]
    return state


def _overlap(scene: sandbox.Scene, states: list) -> float:
    """The deepest at each look, averaged. Our exact routine measures it, whichever engine gave the poses."""
    return float(np.mean([-near_points(scene._build.model, state).gap.min(initial=0) for state in states]))
