"""The course: fields, fluids and laws between pairs."""

import numpy as np
import pytest
from lessons import NO_GRAVITY, agree, ball, box, integrate, link, run
from numpy import cos, pi, sin, sqrt
from scipy.spatial.transform import Rotation
from support import SPACE, WEIGHTLESS, G, scene, vectors, worst

COULOMB = 8.9875517862e9


def test_quadratic_drag():
    r = run(2, ball=[ball("b", [0, 0], mass=2, quadratic_drag=0.5)])
    limit = sqrt(2 * G / 0.5)
    agree(r["b.vy"], -limit * np.tanh(G * r["t"] / limit))


def test_magnus_effect():
    lift = {"on": "b*", "value": ["-0.02*self.spin*self.vy", "0.02*self.spin*self.vx"]}
    r = run(2, ball=[ball("b", [0, 0], velocity=[10, 0], spin=50)], force=[lift])
    agree(r["b.vx"] + 1j * r["b.vy"], G + (10 - G) * np.exp(1j * r["t"]))


def test_buoyancy():
    """A sphere bobs by the volume of its cap."""
    r = run(2, fluid=[{"level": 0}], ball=[ball("b", [0, 0.3], 0.1, mass=2)])

    def slopes(_, y, v):
        cap = np.clip(0.1 - y, 0, 0.2)
        return v, G * (1000 * pi * cap**2 * (0.3 - cap) / 3 / 2 - 1)

    agree(r["b.y"], integrate(slopes, [0.3, 0], r)[0])


SHAPES = {
    "box": ({"size": [0.4, 0.2, 0.3]}, lambda p: (np.abs(p) <= [0.2, 0.1, 0.15]).all(axis=1)),
    "ellipsoid": ({"radii": [0.2, 0.1, 0.15]}, lambda p: ((p / [0.2, 0.1, 0.15]) ** 2).sum(axis=1) <= 1),
    "cylinder": (
        {"radius": 0.2, "bore": 0.1, "length": 0.3},
        lambda p: (np.abs(np.hypot(p[:, 0], p[:, 1]) - 0.15) <= 0.05) & (np.abs(p[:, 2]) <= 0.15),
    ),
}
GRID = np.stack(np.meshgrid(*[(np.arange(80) - 39.5) * 0.005] * 3), axis=-1).reshape(-1, 3)


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("angle", [[0, 0, 0], [0.5, 0.2, -0.4], [pi / 2, 0, 0]])
def test_buoyancy_acts_at_the_centroid_of_what_is_under(kind, angle):
    keys, is_inside = SHAPES[kind]
    body = {"name": "b", "position": [0, 0, 0], "angle": angle, "inertia": [1, 1, 1], **keys}
    r = run(1e-5, world=SPACE, fluid=[{"name": "f", "level": 0.03}], **{kind: [body]})
    points = Rotation.from_rotvec(angle).apply(GRID[is_inside(GRID)])
    under, weight = points[points[:, 1] < 0.03], 1000 * G * 0.005**3
    agree(r["f.b.fy"][0], weight * len(under), 3e-3)
    assert worst(vectors(r, "b.w")[-1] / 1e-5 - weight * np.cross(under.sum(axis=0), [0, 1, 0])) < 0.03


def test_a_plank_heaves_and_is_damped_by_the_share_that_is_under():
    plank = box("b", [0, 0.02], [1, 0.2], depth=0.5, mass=50)
    r = run(2, fluid=[{"level": 0, "drag": 80}], box=[plank])
    agree(r["b.y"], integrate(lambda _, y, v: (v, -10 * G * y - 1.6 * (0.5 - 5 * y) * v), [0.02, 0], r)[0])


def test_a_concave_polygon_in_oil_over_water():
    cup = {"name": "b", "vertices": [[0, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]], "depth": 0.1}
    r = run(1e-6, fluid=[{"level": 1.5, "density": 800}, {"level": 0.5}], polygon=[cup])
    agree(r["b.ay"][0], G * (0.1 * (1000 * 1.5 + 800 * 2.5) - 1))


@pytest.mark.parametrize("power", [-2.5, 0.5, 3])
def test_a_central_force(power):
    law = {"on": "b", "value": f"hypot(self.x, self.y)^{power + 1}/({power + 1})"}
    r = run(6, world=NO_GRAVITY, ball=[ball("b", [1, 0], velocity=[0, 0.9])], potential=[law])
    radius, _, angle = integrate(lambda _, x, v, a: (v, 0.81 / x**3 - x**power, 0.9 / x**2), [1, 0, 0], r)
    agree(r["b.x"], radius * cos(angle))


def test_rutherford_scattering_at_its_own_scale():
    mass, charges, speed, miss = 6.64e-27, (3.2e-19, 1.27e-17), 1.5e7, 3e-14
    strength = COULOMB * charges[0] * charges[1]
    alpha = ball("a", [-1e-12, miss], 2e-15, mass=mass, charge=charges[0], velocity=[speed, 0])
    tables = {"world": WEIGHTLESS, "run": {"duration": 2e-19, "dt": 1e-21}}
    r = scene(ball=[alpha, ball("gold", [0, 0], 7e-15, charge=charges[1], fixed=True)], **tables).run("auto")
    # By the Runge-Lenz vector, which holds at any distance.
    place, velocity = (r[f"a.{part}x"] + 1j * r[f"a.{part}y"] for part in ("", "v"))
    lenz = -1j * velocity * (-mass * speed * miss) / strength + place / abs(place)
    agree(lenz, lenz[0])
    far_speed = sqrt(speed**2 + 2 * strength / mass / abs(place[0]))
    orientation = 2 * np.arctan(strength / (mass * far_speed * speed * miss))
    assert np.angle(velocity[-1]) == pytest.approx(orientation, rel=2e-3)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_crossed_fields(dimensions):
    fields = {"electric": [0, 3, 0][:dimensions], "magnetic": 2 if dimensions == 2 else [0, 0, 2]}
    world = {"dimensions": dimensions, "gravity": [0] * dimensions, **fields}
    r = run(5, world=world, ball=[ball("q", [0] * dimensions, charge=1.5)])
    agree(r["q.x"], 1.5 * (r["t"] - sin(3 * r["t"]) / 3))
    agree(r["magnetic.q.fx"], 3 * r["q.vy"])


def test_fields_may_use_time_and_place():
    world = {**NO_GRAVITY, "electric": ["2 if t < 1 else 0", 0], "magnetic": "pi if self.x > 2 else 0"}
    r = run(3, world=world, ball=[ball("q", [0, 0], charge=1)])
    agree([r["q.x"][-1], r["q.y"][-1], r["energy.input"][-1]], [1, -4 / pi, 2])


def test_lennard_jones_gas():
    places = np.array([[x + 0.1 * (x * y % 3), y + 0.05 * x] for x in range(3) for y in range(3)]) * 1.2
    law = {"between": "b*", "value": "4*(distance^-12 - distance^-6)"}
    r = run(1, world=WEIGHTLESS, ball=[ball(f"b{n}", place) for n, place in enumerate(places)], potential=[law])

    def slopes(_, *state):
        x, v = np.reshape(state, (2, 9, 2))
        ways = x[:, None] - x
        inverse = 1 / ((ways**2).sum(axis=2) + np.eye(9))
        return [*v.ravel(), *((48 * inverse**7 - 24 * inverse**4)[..., None] * ways).sum(axis=1).ravel()]

    agree(r["b4.x"], integrate(slopes, [*places.ravel(), *np.zeros(18)], r)[8])


def test_coriolis():
    """In a frame that turns at 1 rad/s, a straight line."""
    apparent = {"on": "b", "value": ["2*b.vy + b.x", "-2*b.vx + b.y"]}
    r = run(3, world=NO_GRAVITY, ball=[ball("b", [0, 0], velocity=[1, 0])], force=[apparent])
    agree(r["b.x"] + 1j * r["b.y"], r["t"] * np.exp(-1j * r["t"]))


def test_foucaults_pendulum():
    """At the pole of an earth that turns at 0.2 rad/s."""
    apparent = {"on": "b", "value": ["-0.4*b.vz + 0.04*b.x", 0, "0.4*b.vx + 0.04*b.z"]}
    r = run(
        4,
        world=SPACE,
        ball=[ball("b", [0.6, -0.8, 0], velocity=[0, 0, 0.12])],
        rod=[link([0, 0, 0], "b")],
        force=[apparent],
    )
    angle = integrate(lambda _, a, w: (w, -G * sin(a)), [np.arcsin(0.6), 0], r)[0]
    agree(r["b.x"] + 1j * r["b.z"], sin(angle) * np.exp(0.2j * r["t"]))
