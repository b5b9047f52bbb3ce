"""Settled piles: 5,000 discs, and 1,000 balls and boxes in 3D."""

from collections.abc import Iterator

import mujoco
import numpy as np
import pyb2d3 as box2d
import pymunk
from scipy.spatial import KDTree

import sandbox
from benchmarks.scenes import HEAP, HEAP_WIDTH, PILE, PILE_WIDTH
from benchmarks.springs import pymunk_time
from benchmarks.timing import Row, best_of, ratio, scene_from

SETTLING = 6
WALLS = (((0, -0.1), (PILE_WIDTH, -0.1)), ((-0.1, 0), (-0.1, 12)), ((PILE_WIDTH + 0.1, 0), (PILE_WIDTH + 0.1, 12)))


def rows() -> Iterator[Row]:
    simulation, work = scene_from(PILE).start(["auto"]), "Settled pile of 5,000 discs, 1/240 s"
    start = _places(simulation, "ball", 5000, "xy")
    simulation.advance(SETTLING)
    ours, own = best_of(lambda: simulation.advance(1), 3) / 240, _overlap(_places(simulation, "ball", 5000, "xy"))

    def row(peer: str, theirs: float, overlap: float) -> Row:
        return ratio(work, ours, peer, theirs, f"deepest overlaps {own * 1e3:.1f} and {overlap * 1e3:.1f} mm")

    for iterations in (10, 3):
        yield row(f"pymunk, {iterations} iterations", *_pymunk_pile(start, iterations))
    yield row("Box2D 3, default", *_box2d_pile(start, 4, 30))
    for substeps in (2, 4, 8, 16):  # its contacts can be as stiff as an eighth of its substep rate
        if (found := _box2d_pile(start, substeps, 30 * substeps))[1] <= own or substeps == 16:
            yield row(f"Box2D 3, {substeps} substeps at {30 * substeps} Hz", *found)
            break
    yield _heap()


def _places(simulation: sandbox.Simulation, kind: str, count: int, axes: str) -> np.ndarray:
    return np.array([[simulation.value(f"{kind}{n + 1}.{axis}") for axis in axes] for n in range(count)])


def _overlap(places: np.ndarray) -> float:
    return float(0.2 - KDTree(places).query(places, k=2)[0][:, 1].min())


def _pymunk_pile(places: np.ndarray, iterations: int) -> tuple[float, float]:
    space, bodies = pymunk.Space(), []
    space.gravity, space.iterations, space.collision_slop = (0, -9.81), iterations, 1e-3
    space.use_spatial_hash(0.2, 50_000)  # faster here than its tree
    for ends in WALLS:
        space.add(wall := pymunk.Segment(space.static_body, *ends, 0.1))
        wall.friction = 1
    for place in places.tolist():
        bodies.append(body := pymunk.Body(1, 0.004))
        body.position = place
        space.add(body, disc := pymunk.Circle(body, 0.1))
        disc.friction = 0.5
    pymunk_time(space, 1 / 240, 80 * SETTLING)
    return pymunk_time(space, 1 / 240, 120), _overlap(np.array([body.position for body in bodies]))


def _box2d_pile(places: np.ndarray, substeps: int, hertz: float) -> tuple[float, float]:
    world = box2d.World(thread_pool=box2d.ThreadPool(), gravity=(0, -9.81), contact_hertz=hertz)
    shape = box2d.shape_def(density=1 / (0.01 * np.pi), material=box2d.surface_material(friction=0.25))
    for first, second in WALLS:
        world.create_static_body().create_shape(shape, box2d.capsule(center1=first, center2=second, radius=0.1))
    bodies = [world.create_dynamic_body(position=tuple(place), enable_sleep=False) for place in places.tolist()]
    for body in bodies:
        body.create_shape(shape, box2d.circle(radius=0.1))

    def run(steps: int) -> None:
        for _ in range(steps):
            world.step(1 / 240, substeps)

    run(240 * SETTLING)
    return best_of(lambda: run(120), 3) / 120, _overlap(np.array([tuple(body.position) for body in bodies]))


def _heap() -> Row:
    simulation = scene_from(HEAP).start(["auto"])
    starts = {kind: _places(simulation, kind, 500, "xyz") for kind in ("ball", "box")}
    simulation.advance(3)
    ours = best_of(lambda: simulation.advance(0.25), 3) / 60

    geoms = {"ball": 'size="0.1"', "box": 'type="box" size="0.09 0.09 0.09"'}
    bodies = "".join(
        f'<body pos="{x} {y} {z}"><freejoint/><geom {geoms[kind]} mass="1"/></body>'
        for kind in geoms
        for x, y, z in starts[kind]
    )
    walls = [
        ("0 0 0", "0 1 0"),
        ("0 0 0", "1 0 0"),
        ("0 0 0", "0 0 1"),
        (f"{HEAP_WIDTH} 0 0", "-1 0 0"),
        (f"0 0 {HEAP_WIDTH}", "0 0 -1"),
    ]
    planes = "".join(f'<geom type="plane" size="0 0 1" pos="{at}" zaxis="{normal}"/>' for at, normal in walls)
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{1 / 240}" gravity="0 -9.81 0" solver="CG" iterations="20" '
        'jacobian="sparse"/><size memory="2G"/>'
        f'<default><geom friction="0.25"/></default><worldbody>{planes}{bodies}</worldbody></mujoco>'
    )
    mujoco.mj_step(model, data := mujoco.MjData(model), 480)
    theirs = best_of(lambda: mujoco.mj_step(model, data, 20), 3) / 20
    overlaps = _overlap(_places(simulation, "ball", 500, "xyz")), _overlap(data.qpos.reshape(-1, 7)[:500, :3])
    accuracy = "balls overlap by {:.1f} and {:.1f} mm".format(*np.multiply(overlaps, 1e3))
    return ratio("1,000 balls and boxes piled in 3D, 1/240 s", ours, "MuJoCo CG, 20 iterations", theirs, accuracy)
