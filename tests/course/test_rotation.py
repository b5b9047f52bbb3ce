"""The course: tops, and bodies that roll."""

import numpy as np
from lessons import NO_GRAVITY, SOLID_SPACE, agree, ball, box, floor, hinge, integrate, rail, run
from numpy import cos, sin, sqrt
from scipy.spatial.transform import Rotation
from support import SPACE, G, vectors


def test_heavy_top_precesses_steadily():
    a, spin, polar, across = 1.0, 60.0, 0.02, 0.01 + 0.3**2
    rate = min(np.roots([across * cos(a), -polar * spin, G * 0.3]))
    axis = np.array([sin(a), cos(a), 0])
    turning = np.array([0, rate, 0]) + (spin - rate * cos(a)) * axis
    top = ball(
        "top", 0.3 * axis, axis=axis, inertia=[0.01, 0.01, polar], spin=turning, velocity=np.cross(turning, 0.3 * axis)
    )
    r = run(1, world=SPACE, cylinder=[top], hinge=[hinge("h", "top", [0, 0, 0])])
    agree(r["top.z"], -0.3 * sin(a) * sin(rate * r["t"]))


def own_spin(result, name):
    turns = Rotation.from_quat(vectors(result, f"{name}.q", "xyzw"))
    return turns.inv().apply(vectors(result, f"{name}.w"))


def test_intermediate_axis_flip():
    inertia, start = np.array([1.0, 2, 2.5]), [0.05, 5, 0.05]
    r = run(5, world=SPACE, box=[box("b", [0, 0, 0], [1, 1, 1], inertia=inertia, spin=start)])
    spin = integrate(lambda _, *w: np.cross(inertia * w, w) / inertia, start, r)
    agree(own_spin(r, "b").T, spin)
    assert spin[1].min() < -4


def rolling(result, mass, inertia, contact, spin, up):
    """Spins in the body's axes, for rolling on a plane. `contact` gives the point from the upward direction."""

    def slopes(_, *state):
        w, up = np.array(state[:3]), np.array(state[3:])
        tipping, arm = np.cross(up, w), contact(up)
        moving = contact(up + 1e-20j * tipping).imag / 1e-20
        about = inertia + mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        torque = np.cross(about @ w, w) + mass * np.cross(arm, G * up - np.cross(w, moving))
        return *np.linalg.solve(about, torque), *tipping

    return integrate(slopes, [*spin, *up], result)


def test_rolling_coin():
    radius, half, lean = 0.1, 0.001, 0.2
    orientation = Rotation.from_rotvec([lean, 0, 0])

    def contact(up):
        return np.array([*(-radius * up[:2] / sqrt(up[0] ** 2 + up[1] ** 2)), half])

    up, spin = orientation.inv().apply([0, 1, 0]), np.array([0, 0, -12.0])
    arm, world_spin = orientation.apply(contact(up)), orientation.apply(spin)
    coin = ball(
        "c", -arm, radius, length=2 * half, angle=[lean, 0, 0], spin=world_spin, velocity=np.cross(arm, world_spin)
    )
    r = run(1.5, world=SOLID_SPACE, wall=[floor(3, friction=2)], cylinder=[coin])
    across = radius**2 / 4 + half**2 / 3
    agree(own_spin(r, "c").T, rolling(r, 1, np.diag([across, across, radius**2 / 2]), contact, spin, up)[:3])


def test_rattleback_reverses():
    radii, spin, skew = np.array([0.2, 0.03, 0.05]), np.array([0.3, 4.0, 0]), Rotation.from_rotvec([0, 0.25, 0])
    arm, ballast = np.array([0, -0.03, 0]), np.array([0.0002, 0.012, 0.012])
    moving = {"spin": spin, "velocity": np.cross(arm, spin)}
    tables = {
        "ellipsoid": [{"name": "e", "position": -arm, "radii": radii, **moving}],
        "box": [box("w", -arm, [0.3, 0.01, 0.01], angle=skew.as_rotvec(), inertia=ballast, collide=False, **moving)],
    }
    r = run(4, world=SOLID_SPACE, wall=[floor(3, friction=5)], weld=[{"joins": ["e", "w"]}], **tables)
    inertia = np.diag(radii @ radii - radii**2) / 5 + skew.as_matrix() * ballast @ skew.as_matrix().T
    exact = rolling(r, 2, inertia, lambda up: -(radii**2) * up / sqrt(radii**2 @ up**2), spin, [0, 1, 0])
    agree(own_spin(r, "e").T, exact[:3])
    assert r["e.wy"].min() < -1


def test_tippe_top_keeps_jelletts_invariant_as_it_tips():
    axis = np.array([sin(0.3), cos(0.3), 0])
    centre, turning = np.array([0, 0.02, 0]), {"spin": [0, 150, 0], "mass": 0.01}
    sweep = np.cross(turning["spin"], 0.003 * axis)  # of the shell, round their common centre
    parts = [
        ball("shell", centre, 0.02, inertia=[3e-6] * 3, velocity=sweep, **turning),
        ball("weight", centre - 0.006 * axis, 0.005, collide=False, velocity=-sweep, **turning),
    ]
    r = run(2.5, world=SOLID_SPACE, wall=[floor(3, friction=0.3)], ball=parts, weld=[{"joins": ["shell", "weight"]}])
    middle, speed = vectors(r, "system."), vectors(r, "system.v")
    own = vectors(r, "system.L") - 0.02 * np.cross(middle, speed)
    invariant = (own * (vectors(r, "shell.") * [1, 0, 1] - middle)).sum(axis=1)
    agree(invariant, invariant[0])
    assert r["weight.y"][-1] > r["weight.y"][0] + 0.006


def test_bead_on_a_rotating_rod():
    arm = box("arm", [0, 0], [2, 0.02], fixed=True, angle="2*t")
    r = run(1, world=NO_GRAVITY, box=[arm], ball=[ball("b", [0.1, 0])], rail=[rail("r", ["arm", "b"], [1, 0])])
    agree(0.1 + r["r.travel"], 0.1 * np.cosh(2 * r["t"]))


def test_ball_and_beam():
    tilt = "0.1*sin(t)^2"
    beam = box("beam", [f"0.1*sin({tilt})", f"-0.1*cos({tilt})"], [4, 0.1], fixed=True, angle=tilt)
    r = run(2, box=[beam], ball=[ball("b", [0.5, 0])])

    def slopes(t, s, v):
        return v, (s * (0.1 * sin(2 * t)) ** 2 - G * sin(0.1 * sin(t) ** 2) + 0.4 * 0.05 * 0.2 * cos(2 * t)) / 1.4

    agree(r["b.x"], integrate(slopes, [0.5, 0], r)[0] * cos(0.1 * sin(r["t"]) ** 2))
