"""The course: pendulums, oscillators and what is built of them."""

from itertools import pairwise

import numpy as np
from lessons import NO_GRAVITY, agree, ball, box, hinge, integrate, link, rail, run
from numpy import cos, pi, sin, sqrt
from scipy.special import ellipj, ellipk
from support import SMOOTH, SPACE, WEIGHTLESS, G, bar, worst


def test_conical_pendulum():
    rate = sqrt(G / 0.8)
    r = run(2, world=SPACE, ball=[ball("b", [0.6, -0.8, 0], velocity=[0, 0, 0.6 * rate])], rope=[link([0, 0, 0], "b")])
    agree(r["b.x"], 0.6 * cos(rate * r["t"]))


def swing(amplitude, rate, times):
    """The exact angle of a pendulum released from rest."""
    m = sin(amplitude / 2) ** 2
    return 2 * np.arcsin(sqrt(m) * ellipj(ellipk(m) - rate * times, m)[0])


def test_large_angle_pendulum():
    r = run(3, ball=[ball("b", [sin(3), -cos(3)])], rod=[link([0, 0], "b")])
    agree(r["b.x"], sin(swing(3, sqrt(G), r["t"])))


def test_physical_pendulum():
    r = run(2, bar=[bar("b", [0, 0], [sin(1), -cos(1)])], hinge=[hinge("h", "b", [0, 0])])
    agree(1 + r["h.angle"], swing(1, sqrt(1.5 * G), r["t"]))


def test_a_point_mass_on_a_hinge_is_a_simple_pendulum():
    r = run(2, ball=[ball("b", [sin(1), -cos(1)], 0.3, inertia=0)], hinge=[hinge("h", "b", [0, 0])])
    agree(1 + r["h.angle"], swing(1, sqrt(G), r["t"]))


def test_double_pendulum():
    def slopes(_, a, b, wa, wb):
        c, s = cos(a - b), sin(a - b)
        return wa, wb, *np.linalg.solve([[2, c], [c, 1]], [-s * wb**2 - 2 * G * sin(a), s * wa**2 - G * sin(b)])

    r = run(2, world=SMOOTH, ball=[ball("a", [1, 0]), ball("b", [2, 0])], rod=[link([0, 0], "a"), link("a", "b")])
    a, b, *_ = integrate(slopes, [pi / 2, pi / 2, 0, 0], r)
    agree(r["b.x"], sin(a) + sin(b))


def test_spring_pendulum():
    def slopes(_, x, a, v, w):
        return v, w, x * w**2 + G * cos(a) - 30 * (x - 1), -(G * sin(a) + 2 * v * w) / x

    r = run(3, ball=[ball("b", [1.5 * sin(0.3), -1.5 * cos(0.3)])], spring=[link([0, 0], "b", stiffness=30, length=1)])
    x, a, *_ = integrate(slopes, [1.5, 0.3, 0, 0], r)
    agree(r["b.x"], x * sin(a))


def test_driven_pendulum():
    drive = {"on": "b", "value": "5*cos(2*t)"}
    r = run(4, bar=[bar("b", [0, 0], [0, -1])], hinge=[hinge("h", "b", [0, 0], damping=0.2)], torque=[drive])
    agree(r["h.angle"], integrate(lambda t, a, w: (w, 3 * (5 * cos(2 * t) - 0.2 * w - G / 2 * sin(a))), [0, 0], r)[0])


def test_resonance():
    drive = {"on": "b", "value": ["0.1*cos(3*t)", 0]}
    r = run(8, world=NO_GRAVITY, ball=[ball("b", [0, 0])], spring=[link([-1, 0], "b", stiffness=9)], force=[drive])
    agree(r["b.x"], 0.1 * r["t"] * sin(3 * r["t"]) / 6)


def test_rotating_unbalance():
    tables = {
        "world": WEIGHTLESS,
        "box": [box("base", [0, 0], [0.2, 0.2], mass=4)],
        "ball": [ball("lump", [0.1, 0])],
        "rail": [rail("r", "base", [0, 1])],
        "hinge": [hinge("h", ["base", "lump"], [0, 0], speed=7)],
        "spring": [link([0, -1], "base", stiffness=45)],
    }
    r = run(2, **tables)
    forced, first_speed = 0.1 * 49 / (45 - 5 * 49), -0.7 / 5  # the motor starts at once, and the base recoils
    agree(r["base.y"], forced * sin(7 * r["t"]) + (first_speed - 7 * forced) / 3 * sin(3 * r["t"]))


def test_coupled_oscillators():
    springs = [link(*ends, stiffness=k, length=1) for *ends, k in (([0, 0], "a", 4), ("a", "b", 2.5), ("b", [3, 0], 4))]
    r = run(5, world=WEIGHTLESS, ball=[ball("a", [1.2, 0]), ball("b", [2, 0])], spring=springs)
    agree(r["b.x"] - 2, 0.1 * (cos(2 * r["t"]) - cos(3 * r["t"])))


def test_van_der_pol():
    law = {"on": "b", "value": ["2*(1 - b.x^2)*b.vx - b.x", 0]}
    r = run(10, world=NO_GRAVITY, ball=[ball("b", [0.5, 0])], force=[law])
    agree(r["b.x"], integrate(lambda _, x, v: (v, 2 * (1 - x**2) * v - x), [0.5, 0], r)[0])


def test_torsional_shaft():
    discs = [ball("a", [0, 0, 0], 1, mass=2, spin=[0, 0, 3]), ball("b", [0, 0, 2], 1, mass=4)]
    shaft = hinge("h", ["a", "b"], [0, 0, 1], axis=[0, 0, 1], stiffness=6)
    r = run(2, world={**SPACE, "gravity": [0, 0, 0]}, cylinder=discs, hinge=[shaft])
    agree(r["h.angle"], -sin(3 * r["t"]))


def test_cantilever_bends_into_an_arc_under_an_end_moment():
    bars = [bar(f"b{n}", [n / 4, 0], [(n + 1) / 4, 0]) for n in range(4)]
    hinges = [hinge(f"h{n}", [f"b{n - 1}", f"b{n}"][not n :], [n / 4, 0], stiffness=200, damping=20) for n in range(4)]
    r = run(4, world=WEIGHTLESS, bar=bars, hinge=hinges, torque=[{"on": "b3", "value": 40}])
    agree(r["b3.y"][-1], sin(0.2 * np.arange(1, 5)) @ [1, 1, 1, 0.5] / 4)


def test_waves_on_a_string():
    shape = 0.05 * sin(pi * 2 * np.arange(1, 8) / 8)
    names = [[0, 0], *(f"b{n}" for n in range(1, 8)), [8, 0]]
    springs = [link(a, b, stiffness=50, length=0) for a, b in pairwise(names)]
    r = run(2, world=WEIGHTLESS, ball=[ball(f"b{n}", [n, y]) for n, y in enumerate(shape, 1)], spring=springs)
    agree(r["b1.y"], shape[0] * cos(2 * sqrt(50) * sin(pi / 8) * r["t"]))


def test_slider_crank():
    joints = [
        hinge("h", "crank", [0, 0], speed=5),
        hinge("k", ["crank", "rod"], [0.3, 0]),
        hinge("p", ["rod", "s"], [1.3, 0]),
    ]
    bars = [bar("crank", [0, 0], [0.3, 0]), bar("rod", [0.3, 0], [1.3, 0])]
    r = run(
        2, world=SMOOTH, bar=bars, box=[box("s", [1.3, 0], [0.2, 0.1])], hinge=joints, rail=[rail("r", "s", [1, 0])]
    )
    agree(r["s.x"], 0.3 * cos(5 * r["t"]) + sqrt(1 - (0.3 * sin(5 * r["t"])) ** 2))


def test_cart_pole():
    def slopes(_, x, a, v, w):
        mass = [[3, -0.5 * cos(a)], [-0.5 * cos(a), 1 / 3]]
        return v, w, *np.linalg.solve(mass, [2 - 0.5 * w**2 * sin(a), 0.5 * G * sin(a)])

    tables = {"box": [box("cart", [0, 0], [0.3, 0.1], mass=2)], "bar": [bar("pole", [0, 0], [0, 1])]}
    joints = {"rail": [rail("r", "cart", [1, 0])], "hinge": [hinge("h", ["cart", "pole"], [0, 0])]}
    r = run(2, **tables, **joints, force=[{"on": "cart", "value": [2, 0]}])
    x, a, *_ = integrate(slopes, [0, 0, 0, 0], r)
    agree(r["cart.x"], x)
    agree(r["h.angle"], a)


def test_wilberforce_pendulum():
    law = {"value": "2*b.y^2 + 0.02*b.angle^2 + 0.05*b.y*b.angle"}
    r = run(10, world=NO_GRAVITY, ball=[ball("b", [0, 0.1], inertia=0.01)], potential=[law])
    fast, slow = cos(sqrt(4.5) * r["t"]), cos(sqrt(3.5) * r["t"])
    agree(r["b.angle"], 0.5 * (fast - slow))


def test_kapitzas_pendulum():
    r = run(1, ball=[ball("b", [0.4 * sin(0.4), 0.04 + 0.4 * cos(0.4)])], rod=[link([0, "0.04*cos(100*t)"], "b")])
    angle = integrate(lambda t, a, w: (w, (G - 400 * cos(100 * t)) / 0.4 * sin(a)), [0.4, 0], r)[0]
    agree(r["b.x"], 0.4 * sin(angle))
    assert worst(angle) < 0.6


def test_base_excitation():
    r = run(
        3, world=NO_GRAVITY, ball=[ball("b", [1, 0])], spring=[link(["0.1*sin(5*t)", 0], "b", stiffness=9, damping=1)]
    )
    x = integrate(lambda t, x, v: (v, 9 * (0.1 * sin(5 * t) - x) + 0.5 * cos(5 * t) - v), [0, 0], r)[0]
    agree(r["b.x"] - 1, x)
