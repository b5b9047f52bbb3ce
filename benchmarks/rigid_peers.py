"""One of our scenes of balls, boxes, bars and walls, built and run in other engines.

Each runner gives the seconds that its stepping took, and the bodies' poses as rows of (x, y, z, w, i, j, k).
`other` picks a second way to the same accuracy, which may be quicker: two threads, or another search or solver.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import mujoco
import numpy as np
import pyb2d3 as box2d
import pymunk

import sandbox
from sandbox.physics.rotations import rotated
from sandbox.physics.shapes import pair_values
from sandbox.world.components import BALL, BAR, BOX, WALL

RATE, LOOKS = 240, 4  # steps, and looks at the poses, in a second
SLAB = 50.0  # m: half the side of the box that stands in for a wall
Run = tuple[float, np.ndarray]


@dataclass
class Solid:
    shape: str
    half: list[float]
    position: list[float]
    orientation: list[float]
    angle: float
    velocity: list[float]
    mass: float  # 0 if it is fixed
    inertia: list[float]
    drag: float  # 1/s
    friction: float  # against the scene's last body, as is the restitution
    restitution: float
    rope: list[float]  # the point that it hangs from, if any


def solids_of(scene: sandbox.Scene) -> list[Solid]:
    world, shapes, solids = scene._build.world, scene._build.model.shapes, []
    bodies, ropes = (
        world.bodies,
        dict(zip(world.links.second.body.tolist(), world.links.first.at.tolist(), strict=True)),
    )
    for row in range(1, len(bodies)):
        shape = {BALL: "ball", BOX: "box", BAR: "bar", WALL: "wall"}[bodies.shape[row]]
        friction, _, _, restitution = pair_values(shapes, row, len(bodies) - 1)
        mass = 0.0 if bodies.fixed[row] else float(bodies.mass[row])
        pose = (
            bodies.extent[row],
            bodies.position[row],
            bodies.orientation[row],
            bodies.angle[row],
            bodies.velocity[row],
        )
        drag = float(bodies.drag[row] / (mass or 1))
        rest = bodies.inertia[row].tolist(), drag, float(friction), float(restitution), ropes.get(row, [])
        solids.append(Solid(shape, *(each.tolist() for each in pose), mass, *rest))
    return solids


def _slab(solid: Solid) -> Solid:
    if solid.shape != "wall":
        return solid
    behind = solid.position + rotated(np.array(solid.orientation), np.array([-SLAB, 0, 0]))
    return Solid(**asdict(solid) | {"shape": "box", "half": [SLAB] * 3, "position": behind.tolist()})


def _timed(step: Callable[[int], object], poses: Callable[[], object], seconds: float, rate: int) -> Run:
    spent, seen = 0.0, []
    for _ in range(round(seconds * LOOKS)):
        began = time.perf_counter()
        step(rate // LOOKS)
        spent += time.perf_counter() - began
        seen.append(poses())
    return spent, np.array(seen)


def _flat_poses(bodies: list) -> list[list[float]]:
    return [[*body.position, 0, np.cos(body.angle / 2), 0, 0, np.sin(body.angle / 2)] for body in bodies]


def run_pymunk(solids: list[Solid], seconds: float, other: bool, rate: int = RATE) -> Run:
    space, bodies, size = pymunk.Space(), [], solids[-1].half[0]
    space.gravity, space.collision_slop = (0, -9.81), size / 100
    if other:
        space.use_spatial_hash(2 * size, 10 * len(solids))
    space.sleep_time_threshold, space.damping = 0.5, np.exp(-solids[-1].drag)
    for solid in solids:
        body = pymunk.Body(solid.mass, solid.inertia[2]) if solid.mass else pymunk.Body(body_type=pymunk.Body.STATIC)
        body.position, body.angle, (x, y, _) = solid.position[:2], solid.angle, solid.half
        if solid.shape == "wall":  # a slab would fill the spatial hash
            shape = pymunk.Segment(body, (-3 * size, -SLAB / 2), (-3 * size, SLAB / 2), 3 * size)
        elif solid.shape == "box":
            shape = pymunk.Poly.create_box(body, (2 * x, 2 * y))
        else:
            shape = pymunk.Circle(body, x) if solid.shape == "ball" else pymunk.Segment(body, (-x, 0), (x, 0), y)
        shape.friction, shape.elasticity = solid.friction**0.5, solid.restitution**0.5  # it multiplies them
        space.add(body, shape)
        bodies.append(body)
    return _timed(
        lambda steps: [space.step(1 / rate) for _ in range(steps)], lambda: _flat_poses(bodies), seconds, rate
    )


def run_box2d(solids: list[Solid], seconds: float, other: bool, substeps: int = 4, hertz: float = 30) -> Run:
    """Its tolerances are for bodies of about a metre, so the scene is scaled up to that."""
    zoom, bodies = 0.5 / solids[-1].half[0], []
    pool = box2d.ThreadPool(2) if other else None
    world = box2d.World(pool, gravity=(0, -9.81 * zoom), contact_hertz=hertz, restitution_threshold=0.2 * zoom)
    for solid in map(_slab, solids):
        create, (x, y, _) = world.create_dynamic_body if solid.mass else world.create_static_body, solid.half
        body = create(position=tuple(zoom * np.array(solid.position[:2])), linear_damping=solid.drag)
        body.set_transform(body.position, solid.angle)
        x, y = zoom * x, zoom * y
        if solid.shape == "box":
            shape, area = box2d.box(x, y), 4 * x * y
        elif solid.shape == "ball":
            shape, area = box2d.circle(radius=x), np.pi * x * x
        else:
            shape, area = box2d.capsule(center1=(-x, 0), center2=(x, 0), radius=y), 4 * x * y
        material = box2d.surface_material(friction=solid.friction, restitution=solid.restitution)
        body.create_shape(box2d.shape_def(density=(solid.mass or 1) / area, material=material), shape)
        bodies.append(body)

    def step(steps: int) -> None:
        for _ in range(steps):
            world.step(1 / RATE, substeps)

    spent, poses = _timed(step, lambda: _flat_poses(bodies), seconds, RATE)
    poses[..., :3] /= zoom
    return spent, poses


def _text(numbers: list[float]) -> str:
    return " ".join(map(str, numbers))


def run_mujoco(solids: list[Solid], seconds: float, other: bool) -> Run:
    """Its contacts are as stiff as its step allows, and have no restitution."""
    parts, anchors, tendons, rate = [], [], [], RATE
    solver = "Newton" if other and len(solids) < 200 else "CG"  # Newton's is far slower on a large heap
    for number, solid in enumerate(solids):
        x, y, _ = solid.half
        geometry = {
            "ball": f'size="{x}"',
            "box": f'type="box" size="{_text(solid.half)}"',
            "bar": f'type="capsule" size="{y}" fromto="{-x} 0 0 {x} 0 0"',
            "wall": 'type="plane" size="0 0 1" zaxis="1 0 0"',
        }[solid.shape]
        inner = f'<geom {geometry} mass="{solid.mass or 1}" friction="{solid.friction}"/>' + "<freejoint/>" * bool(
            solid.mass
        )
        if solid.rope:
            inner += f'<site name="end{number}"/>'
            anchors.append(f'<site name="top{number}" pos="{_text(solid.rope)}"/>')
            length = np.linalg.norm(np.subtract(solid.rope, solid.position))
            tendons.append(
                f'<spatial range="0 {length}"><site site="top{number}"/><site site="end{number}"/></spatial>'
            )
        parts.append(f'<body pos="{_text(solid.position)}" quat="{_text(solid.orientation)}">{inner}</body>')
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{1 / rate}" gravity="0 -9.81 0" solver="{solver}" iterations="20" tolerance="1e-6" '
        f'jacobian="sparse"><flag sleep="enable"/></option><size memory="1G"/>'
        f'<default><geom solref="{2 / rate} 1"/></default>'
        f"<worldbody>{''.join(parts + anchors)}</worldbody><tendon>{''.join(tendons)}</tendon></mujoco>"
    )
    data = mujoco.MjData(model)
    data.qvel.reshape(-1, 6)[:, :3] = [solid.velocity for solid in solids if solid.mass]
    return _timed(
        lambda steps: mujoco.mj_step(model, data, steps), lambda: np.hstack([data.xpos, data.xquat])[1:], seconds, rate
    )


def run_jolt(solids: list[Solid], seconds: float, other: bool) -> Run | None:
    """Its binding needs Python 3.12, which JOLT_PYTHON may name."""
    if sys.version_info < (3, 12) and "JOLT_PYTHON" not in os.environ:
        return None
    command = [os.environ.get("JOLT_PYTHON", sys.executable), "-I", Path(__file__).with_name("jolt.py")]
    job = json.dumps(
        [[asdict(_slab(solid)) for solid in solids], round(seconds * LOOKS), RATE // LOOKS, 1 / RATE, 1 + other]
    )
    spent, poses = json.loads(subprocess.run(command, input=job, text=True, capture_output=True, check=True).stdout)
    return spent, np.array(poses)
