"""Laws that users state for themselves, against integrations of the textbook's equations."""

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp
from support import SMOOTH, SPACE, WEIGHTLESS, G, build, scene, vectors, worst

from sandbox.errors import RunError, SceneError
from sandbox.session.commands import ChooseSolvers

TIMES = np.linspace(0, 10, 21)


def integrated(slope, start):
    return solve_ivp(lambda _, y: slope(*y), (0, 10), start, "DOP853", TIMES, rtol=1e-13, atol=1e-14).y


def point(name="b", position=(1, 0), **keys):
    return {"name": name, "position": position, "radius": 0.01, **keys}


def bead(**keys):
    return scene(
        world=SMOOTH, ball=point(position=[1, 1]), constraint={"name": "wire", "holds": "b.y == b.x^2"}, **keys
    )


def test_a_bead_on_a_parabola():
    x, v = integrated(lambda x, v: [v, -2 * x * (G + 2 * v * v) / (1 + 4 * x * x)], [1, 0])
    result = bead().run(times=TIMES)
    assert result["b.x"] == approx(x, abs=1e-6)
    assert result["wire.force"] == approx((G + 2 * v * v) / (1 + 4 * x * x), rel=1e-6)


@pytest.mark.parametrize(("solver", "order"), [("verlet", 2), ("rk4", 4)])
def test_a_constraint_keeps_a_methods_order(solver, order):
    exact = bead().run("reference", times=[1])["b.x"][0]
    coarse, fine = (abs(bead().run(solver, dt=dt, times=[1])["b.x"][0] - exact) for dt in (1 / 300, 1 / 600))
    assert np.log2(coarse / fine) == approx(order, abs=0.35)


@pytest.mark.parametrize("power", [-2.5, -1, 0.5, 3])
@pytest.mark.parametrize("table", ["force", "potential"])
def test_a_central_force_of_any_power(power, table):
    def slope(x, y, vx, vy):
        return [vx, vy, *(-np.array([x, y]) * np.hypot(x, y) ** (power - 1))]

    r = "hypot(self.x, self.y)"
    energy = f"ln({r})" if power == -1 else f"{r}^(n + 1)/(n + 1)"
    law = {"on": "b*", "value": energy if table == "potential" else [f"-self.{a}*{r}^(n - 1)" for a in "xy"]}
    result = scene(params={"n": power}, world=WEIGHTLESS, ball=point(velocity=[0, 0.9]), **{table: law}).run(
        times=TIMES
    )
    assert vectors(result, "b.", "xy") == approx(integrated(slope, [1, 0, 0, 0.9])[:2].T, abs=1e-6)
    assert worst(result["energy.error"]) < 1e-7


@pytest.mark.parametrize("size", [1, 3.4e-10])
@pytest.mark.parametrize(
    "law",
    [
        {"potential": {"between": ["b*"], "value": "4*s^2*((s/distance)^12 - (s/distance)^6)"}},
        {"spring": {"between": ["b0", "b1"], "length": 0, "tension": "24*s*((s/stretch)^7 - 2*(s/stretch)^13)"}},
    ],
)
def test_a_lennard_jones_pair(law, size):
    r, _ = integrated(lambda r, v: [v, 48 * (2 * r**-13 - r**-7)], [1.3, 0])
    atoms = {"repeat": 2, "name": "b{i}", "position": ["1.3*s*i", 0], "radius": "s/10"}
    result = scene(params={"s": size}, world=WEIGHTLESS, ball=atoms, **law).run(times=TIMES)
    assert result["(b1.x - b0.x)/s"] == approx(r, abs=1e-6)
    assert worst(result["energy.error"]) < 1e-7 * size**2


def test_neighbour_lists_find_every_pair_within_the_cutoff():
    atoms = {
        "repeat": [8, 8],
        "name": "b{8*i + j}",
        "position": ["1.15*i", "1.15*j"],
        "velocity": ["random()", "random()"],
    }
    law = {"between": ["b*"], "value": "4*(distance^-12 - distance^-6)", "cutoff": 2.5}
    result = scene(world=WEIGHTLESS, ball=atoms, potential=law).run(times=[0, 3])
    places = np.array([vectors(result, f"b{number}.", "xy")[-1] for number in range(64)])
    r = np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(64, 1)]
    assert result["energy.potential"][-1] == approx(4 * (r**-12 - r**-6 - 2.5**-12 + 2.5**-6)[r < 2.5].sum())
    assert worst(result["energy.error"]) < 1e-5


def test_wilberforces_pendulum_trades_bounce_for_twist():
    law = {"value": "5*b.y^2/2 + 0.05*b.angle^2/2 + 0.03*b.y*b.angle"}
    result = scene(world=WEIGHTLESS, ball=point(position=[0, 0.1], inertia=0.01), potential=law).run(times=TIMES)
    slow, fast = np.cos(np.outer(np.sqrt([4.7, 5.3]), TIMES))
    assert result["b.y"] == approx(0.05 * (slow + fast), abs=1e-7)
    assert result["b.angle"] == approx(0.5 * (fast - slow), abs=1e-6)


def test_a_sleigh_on_a_knife_edge():
    def slope(x, y, angle, speed, spin):
        along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
        return [*(speed * along + 0.3 * spin * across), spin, 0.3 * spin**2, -0.3 * speed * spin / (0.1 + 0.09)]

    sleigh = {"name": "b", "position": [0, 0], "size": [1, 0.2], "inertia": 0.1, "velocity": [-1, 0.3], "spin": 1}
    edge = {"holds": "b.vy*cos(b.angle) - b.vx*sin(b.angle) == 0.3*b.spin"}
    result = scene(world=WEIGHTLESS, box=sleigh, constraint=edge).run(times=TIMES)
    assert vectors(result, "b.", ["x", "y", "angle"]) == approx(integrated(slope, [0, 0, 0, -1, 1])[:3].T, abs=1e-6)


def test_an_inequality_bounces_and_lets_go():
    bounce = {"holds": "b.y >= 0", "restitution": 0.5}
    result = scene(world=SMOOTH, ball=point(position=[0, 1]), constraint=bounce).run(times=[1.5 * (2 / G) ** 0.5, 3])
    assert result["b.y"] == approx([0.25, 0], abs=1e-7)
    top = point(position=[0, 1, 0], velocity=[0.1, 0, 0])
    left = scene(world=SPACE, ball=top, constraint={"holds": "b.x^2 + b.y^2 + b.z^2 >= 1"}).run(times=[3])
    assert left["b.vx"][0] == approx(G**0.5 * ((2 + 0.01 / G) / 3) ** 1.5, rel=1e-6)


def test_a_force_that_resists_counts_as_lost_and_pymunk_takes_it():
    drag = {"on": "b*", "value": ["-self.vx", 0], "resists": True}
    slowed = scene(world=WEIGHTLESS, ball=point(velocity=[2, 0]), force=drag)
    for solver, error in (("auto", 1e-7), ("pymunk", 0.01)):
        assert slowed.run(solver, times=[1])["energy.lost"][0] == approx(2 * (1 - np.exp(-2)), abs=error)
    with pytest.raises(SceneError, match="constraint 'wire'"):
        bead().run("pymunk")


@pytest.mark.parametrize("holds", ["b.x^2 + 1 == 0", "t == 1", "b.vx^2 == 1", "b.x + 1"])
def test_a_constraint_that_cannot_serve_is_named(holds):
    with pytest.raises(SceneError, match="constraint"):
        build(ball=point(), constraint={"name": "c", "holds": holds})


def test_a_named_method_that_starts_from_auto_still_meets_later_jumps():
    pushed = scene(world=WEIGHTLESS, ball=point(), force={"on": "b", "value": ["1 if t < 1 else -2", 0]})
    simulation = pushed.start(["auto"])
    simulation.advance(0.5)
    simulation._session.submit(ChooseSolvers(("rk4",)))
    simulation.advance(1.5)
    assert simulation.value("b.vx") == approx(-1, abs=3 / 240)


def test_the_account_closes_across_a_kink_that_the_motion_does_not_have():
    """The force lets go when its damping cancels its spring, and the stored energy ends later, at no stretch."""
    balls = {"repeat": 20, "name": "b{i}", "position": ["i", 0], "velocity": ["i == 0", 0]}
    pads = {"repeat": 19, "between": ["b{i}", "b{i+1}"], "length": 1, "tension": "min(500*stretch + 5*rate, 0)"}
    assert worst(scene(world=WEIGHTLESS, ball=balls, spring=pads).run(every=1)["energy.error"]) < 1e-8


def test_friction_with_no_direction_at_rest_ends_with_a_message():
    puck = {"name": "b", "position": [0.3, 1], "velocity": [3, 4]}
    force = {"on": "b", "value": [f"-2*b.v{axis}/b.speed - 9*b.{axis}" for axis in "xy"]}
    with pytest.raises(RunError, match="v/speed"):
        scene(world=WEIGHTLESS, ball=puck, force=force).run()
