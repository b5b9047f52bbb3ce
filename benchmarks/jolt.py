"""Runs solids from `rigid_peers` in Jolt. It is a script, so that another Python can run it."""

import json
import math
import sys
import time

import culverin

SHAPES = {
    "ball": culverin.SHAPE_SPHERE,
    "box": culverin.SHAPE_BOX,
    "bar": culverin.SHAPE_BOX,
}  # bars are out of the way

solids, looks, steps, dt, threads = json.load(sys.stdin)
world, handles = culverin.PhysicsWorld({"penetration_slop": 1e-3, "num_threads": threads}), []
for solid in solids:
    handles.append(
        world.create_body(
            tuple(solid["position"]),
            (*solid["orientation"][1:], solid["orientation"][0]),
            solid["half"][0] if solid["shape"] == "ball" else tuple(solid["half"]),
            SHAPES[solid["shape"]],
            culverin.MOTION_DYNAMIC if solid["mass"] else culverin.MOTION_STATIC,
            mass=solid["mass"] or -1,
            friction=solid["friction"],
            restitution=solid["restitution"],
        )
    )
tops = {
    n: world.create_body(tuple(s["rope"]), size=0.01, shape=SHAPES["ball"], motion=0)
    for n, s in enumerate(solids)
    if s["rope"]
}
world.step(0)
for number, top in tops.items():
    length, centre = math.dist(solids[number]["rope"], solids[number]["position"]), (0.0, 0.0, 0.0)
    world.create_constraint(culverin.CONSTRAINT_DISTANCE, top, handles[number], (centre, centre, 0.0, length))
for solid, handle in zip(solids, handles, strict=True):
    if any(solid["velocity"]):
        world.set_linear_velocity(handle, *solid["velocity"])

spent, poses = 0.0, []
for _ in range(looks):
    began = time.perf_counter()
    for _ in range(steps):
        world.step(dt)
    spent += time.perf_counter() - began
    turns = map(world.get_rotation, handles)
    poses.append(
        [[*world.get_position(handle), w, x, y, z] for handle, (x, y, z, w) in zip(handles, turns, strict=True)]
    )
json.dump([spent, poses], sys.stdout)
