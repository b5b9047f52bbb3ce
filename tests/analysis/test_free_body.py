import numpy as np
import pytest
from support import SMOOTH, G, bar, build, shipped

from sandbox.analysis.free_body import FreeBodies
from sandbox.analysis.signals import period, spectrum
from sandbox.physics.state import view_state
from sandbox.resources import shipped_scenes
from sandbox.session.commands import Grab
from sandbox.session.loop import Loop


def diagrams(loop, solver=None):
    found = FreeBodies(loop.build, loop.build.world.moving).diagrams(loop.solver_run(solver).latest)
    return {loop.build.world.names[loop.build.world.bodies.entity[diagram.body]]: diagram for diagram in found}


def forces(diagram):
    return {load.name: load.force for load in diagram.loads}


@pytest.mark.parametrize("name", shipped_scenes())
def test_the_arrows_on_each_body_sum_to_mass_times_acceleration(name):
    loop = Loop(shipped(name, ["auto"]))
    world = loop.build.world
    loop.run(60)
    held = world.moving[-1]
    loop.apply(Grab(world.names[world.bodies.entity[held]], (0, 0, 0), tuple(loop.leader.shown().position[held])))
    loop.run(5)
    found, frames = diagrams(loop).values(), loop.leader.latest
    largest = max(np.abs(load.force).max() for diagram in found for load in diagram.loads)
    for diagram in found:
        assert sum(load.force for load in diagram.loads) == pytest.approx(diagram.mass_acceleration, abs=1e-6 * largest)

    if not len(frames.touches) and name != "gas":  # and that acceleration is the one with which it moves on
        later = loop.leader.solver.advance(np.array([loop.time + 1e-5 * loop.build.dt]))
        change = np.subtract(*(view_state(loop.build.model, each.states[0]).motion for each in (later, frames)))
        for diagram in found:
            force = diagram.mass * change[diagram.body] / (1e-5 * loop.build.dt)
            assert force == pytest.approx(diagram.mass_acceleration, abs=1e-4 * largest)


def test_the_first_cart_has_six_horizontal_arrows():
    loop = Loop(shipped("coupled-oscillators"))
    loop.run(300)
    x1, x2, v1, v2, t = map(loop.value, ("x1", "x2", "cart1.vx", "cart2.vx", "t"))
    cart = diagrams(loop)["cart1"]
    laws = {"f1": 4 * np.sin(5 * t), "spring1": -100 * x1, "spring2": 100 * (x2 - x1)}
    laws |= {"damper1": -0.5 * v1, "damper2": 0.5 * (v2 - v1)}
    assert {name: force[0] for name, force in forces(cart).items() if abs(force[0]) > 1e-9} == pytest.approx(laws)
    assert cart.inertial.force[0] == pytest.approx(-sum(laws.values()))


def test_the_rod_splits_along_and_across_and_carries_power():
    loop = Loop(shipped("rod-pendulum"))
    assert [forces(bob)["rod, across"][1] for bob in diagrams(loop).values()] == pytest.approx([3.924, -1.962])
    loop.run(60)
    first, second = diagrams(loop).values()
    flow = loop.value("f2*omega*h2")
    assert [first.powers["rod"], second.powers["rod"]] == pytest.approx([-flow, flow])
    assert flow > 1


def test_pymunk_shows_the_sum_of_joints_that_it_cannot_tell_apart():
    loop = Loop(shipped("double-pendulum"))
    loop.run(100)
    upper, lower = diagrams(loop, "pymunk").values()
    assert (list(forces(upper)), list(forces(lower))) == (["gravity", "sum of joints"], ["gravity", "lower"])
    exact = forces(diagrams(loop)["bob1"])
    assert forces(upper)["sum of joints"] == pytest.approx(exact["upper"] + exact["lower"], abs=1)


def test_only_redundant_joints_are_called_indeterminate():
    pins = [{"name": "left", "joins": "beam", "at": [0, 0]}, {"name": "right", "joins": "beam", "at": [2, 0]}]
    rod = {"name": "hanger", "between": ["beam", "load"]}
    loop = Loop(
        build(
            world=SMOOTH,
            bar=bar("beam", [0, 0], [2, 0]),
            ball={"name": "load", "position": [1, -1]},
            hinge=pins,
            rod=rod,
        )
    )
    beam = diagrams(loop)["beam"]
    assert {load.name for load in beam.loads if load.indeterminate} == {"left", "right"}
    assert forces(beam)["left"] == pytest.approx([0, G, 0], abs=1e-5)


def test_the_period_timer_and_the_spectrum_read_the_pendulum():
    loop = Loop(shipped("rod-pendulum", ["auto"]))
    loop.run(1200)
    times, omega = loop.recent(loop.leader)[[0, loop.watchlist.labels.index("omega")]]
    assert period(times, omega) == (pytest.approx(2.161534, abs=2e-6), True)
    rates, sizes = spectrum(times := np.linspace(0, 20, 2000), 5 + 3 * np.sin(2 * np.pi * 1.7 * times))
    assert (rates[sizes.argmax()], sizes.max()) == pytest.approx((1.7, 3), rel=0.01)


def test_a_body_under_hundreds_of_forces_shows_the_largest_and_the_sum_of_the_rest():
    tray = {"name": "tray", "size": [101, 1], "position": [0, -0.5], "mass": 50}
    balls = {"name": "b{i}", "repeat": 40, "radius": 0.5, "position": ["2*i - 39", 0.5], "mass": "1 + abs(i - 19.5)"}
    springs = {"repeat": 30, "between": ["tray", [0, "5 + i"]], "stiffness": "1 + i", "length": "4.5 + i"}
    floor = {"name": "floor", "position": [0, -1], "normal": [0, 1]}
    loop = Loop(build(box=tray, ball=balls, spring=springs, wall=floor, run={"solvers": "auto"}))
    loop.run(100)
    found = forces(diagrams(loop)["tray"])
    assert len(found) == 2 * 13 and {"floor", "gravity", "b0", "b39", "spring30"} <= found.keys()
    assert found["19 other forces"][1] == pytest.approx(sum(range(1, 20)), rel=1e-2)
    assert found["29 other contacts"][1] == pytest.approx(
        -G * np.sort(1 + abs(np.arange(40) - 19.5))[:29].sum(), rel=1e-2
    )
    assert sum(found.values())[1] == pytest.approx(0, abs=1)
