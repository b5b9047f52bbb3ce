import numpy as np
import pytest
from scipy import signal
from support import WEIGHTLESS, scene, worst

import sandbox
from sandbox.solvers.methods import METHODS

TOLERANCES = {"auto": 1e-9, "reference": 1e-11, "rk4": 1e-5, "verlet": 1e-3, "midpoint": 2e-3}


def exact_step(times):
    """PID 100/300/20 with a filter of 0.01 s, on the first cart."""
    gains, lag = np.polyadd(np.polymul([100, 300], [0.01, 1]), [20, 0, 0]), [0.01, 1, 0]
    above, below = np.polymul(gains, [1, 0.5, 100]), np.polymul(lag, [1, 1.5, 300.25, 100, 10000])
    return signal.step((above, np.polyadd(above, below)), T=times)[1]


@pytest.mark.parametrize("solver", [*METHODS, "pymunk"])
def test_pid_follows_its_transfer_function_in_every_solver(solver):
    result = sandbox.load("pid-oscillators", target=0.1).run(solver, duration=3, dt=1e-3, every=0.01)
    error = worst(result["x1"] - 0.1 * exact_step(result["t"]))
    assert error < TOLERANCES.get(solver, 1e-6 if getattr(METHODS.get(solver), "order", 1) > 2 else 3e-3)


def test_the_controllers_work_is_input():
    result = sandbox.load("pid-oscillators").run(duration=5)
    assert result["energy.input"][-1] > 4
    assert worst(result["energy.error"]) < 1e-8


@pytest.mark.parametrize("solver", ["auto", "verlet", "pymunk"])
def test_no_wind_up_at_the_limit(solver):
    pid = {"name": "c", "measure": "ball1.vx", "target": 10, "kp": 2, "ki": 1, "limit": 1}
    force = {"on": "ball1", "direction": [1, 0], "value": "c.output"}
    result = scene(world=WEIGHTLESS, ball={"position": [0, 0]}, pid=pid, force=force).run(solver, duration=20)
    saturated = result["t"] < 9.4
    assert (worst(result["c.output"][saturated] - 1), worst(result["c.integral"][saturated])) == (0, 0)
    assert 10 < result["ball1.vx"].max() < 10.1


def test_gains_are_live():
    simulation = sandbox.load("pid-oscillators").start()
    simulation.advance(1)
    simulation.set(target=-0.2, ki=400)
    simulation.advance(12)
    assert [simulation.value("x1", solver) for solver in simulation.solvers] == pytest.approx([-0.2, -0.2], abs=1e-4)


def test_a_python_controller_is_sampled_held_and_replayed(tmp_path):
    calls = []

    def balance(now):
        calls.append(now["t"])
        return {"push": 70.7 * now["cart.x"] + 37.8 * now["cart.vx"] - 105.5 * now["phi"] - 20.9 * now["pole.spin"]}

    simulation = sandbox.load("cart-pole", gain=0).start(["auto"])
    simulation.control(balance, every=0.01)
    simulation.advance(1)
    simulation.grab("pole")
    simulation.advance(0.05)
    simulation.release()
    simulation.advance(3.95)
    assert calls == pytest.approx(np.arange(500) / 100, abs=1 / 480)
    assert abs(simulation.value("phi")) < 1e-4

    simulation.save(tmp_path / "balanced.session")
    replayed = sandbox.load(tmp_path / "balanced.session").run()
    assert replayed["phi"][-1] == simulation.value("phi")
    assert len(set(replayed["push.cart.fx"][:24])) == 10
    assert worst(replayed["energy.error"]) < 1e-8
    assert len(calls) == 500


def test_each_solver_closes_its_own_loop_with_its_own_memory(tmp_path):
    def play(solvers):
        area = 0.0

        def balance(now):
            nonlocal area
            area += 0.01 * now["cart.x - 0.2"]
            return {"push": 40 * area + now["70.7*cart.x + 37.8*cart.vx - 105.5*phi - 20.9*pole.spin"]}

        simulation = sandbox.load("cart-pole", gain=0).start(solvers)
        simulation.control(balance, every=0.01)
        simulation.advance(10)
        return simulation

    both = play(["auto", "pymunk"])
    both.save(tmp_path / "both.session")
    replayed = sandbox.load(tmp_path / "both.session").start()
    replayed.advance(10)
    for solver in both.solvers:
        assert both.value("cart.x", solver) == pytest.approx(0.2, abs=1e-3)
        assert both.value("cart.x", solver) == replayed.value("cart.x", solver)
        assert both.value("cart.x", solver) == pytest.approx(play([solver]).value("cart.x"), abs=1e-12)


def test_a_controller_that_cannot_be_copied_says_what_to_do():
    simulation = sandbox.load("cart-pole").start(["auto", "pymunk"])
    simulation.control(lambda _: {"push": simulation.time}, every=0.02)
    with pytest.raises(sandbox.SceneError, match="start with one solver"):
        simulation.advance(1)


@pytest.mark.parametrize(
    ("outputs", "message"), [(3.0, "returns the forces"), ({"psh": 1}, "'push'"), ({"push": np.nan}, "finite")]
)
def test_a_controllers_bad_output_is_named(outputs, message):
    simulation = sandbox.load("cart-pole").start(["auto"])
    simulation.control(lambda _: outputs, every=0.02)
    with pytest.raises(sandbox.SceneError, match=message):
        simulation.advance(1)


def test_modes_under_state_feedback_are_those_of_the_closed_loop():
    found = sandbox.load("cart-pole").modes()
    poles = sorted((pole for pole in found.poles if pole.imag > 0), key=abs)
    assert [mode.frequency for mode in found.modes] == pytest.approx(np.abs(poles))
    assert [mode.damping_ratio for mode in found.modes] == pytest.approx(-np.real(poles) / np.abs(poles))
