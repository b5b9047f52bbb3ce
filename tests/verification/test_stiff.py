"""`auto` takes stiff scenes implicitly, with nothing tuned, and is as right there as anywhere."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from support import SMOOTH, SPACE, WEIGHTLESS, G, build, scene, vectors, worst

from sandbox.physics.steppers.stiffness import ASKED
from sandbox.solvers.lineup import make_solver

BEADS, MASS, STIFFNESS, DAMPING, LINK = 22, 1e-4, 4e7, 1000, 0.005
WIRE = {
    "world": SMOOTH,
    "ball": {"name": "b{i}", "repeat": BEADS + 1, "mass": MASS, "position": [f"{LINK}*i", 0], "fixed": "i == 0"}
    | {"radius": 0.002},
    "spring": {"repeat": BEADS, "between": ["b{i}", "b{i+1}"], "stiffness": STIFFNESS, "damping": DAMPING},
}


def test_a_steel_wire_falls_as_a_chain_of_rods_does():
    """It stretches by 1e-8 m in all."""
    below = MASS * (BEADS - np.maximum.outer(np.arange(BEADS), np.arange(BEADS)))

    def lagrange(_, state):
        angles, rates = np.split(state, 2)
        apart = angles[:, None] - angles
        forces = -(below * np.sin(apart)) @ rates**2 - G / LINK * below.diagonal() * np.cos(angles)
        return [*rates, *np.linalg.solve(below * np.cos(apart), forces)]

    result = scene(**WIRE).run(duration=0.08, every=0.004)
    angles = solve_ivp(lagrange, (0, 0.08), np.zeros(2 * BEADS), "DOP853", result["t"], rtol=1e-9, atol=1e-9).y[:BEADS]
    for bead in (3, 11, BEADS):
        exact = LINK * np.column_stack([np.cos(angles[:bead]).sum(axis=0), np.sin(angles[:bead]).sum(axis=0)])
        assert worst(vectors(result, f"b{bead}.", "xy") - exact) < 1e-7
    assert worst(result["energy.error"]) < 1e-7 * result["energy.kinetic"].max()


@pytest.mark.parametrize("solver", ["auto", "reference"])
def test_a_pid_with_a_filter_of_a_tenth_of_a_microsecond(solver):
    kp, ki, kd, lag = 20, 10, 3, 1e-7
    result = scene(
        world=WEIGHTLESS,
        ball={"name": "b", "position": [0, 0], "velocity": [1, 0], "radius": 0.5},
        pid={"name": "c", "measure": "b.x", "kp": kp, "ki": ki, "kd": kd, "filter": lag},
        force={"on": "b", "value": ["c.output", 0]},
    ).run(solver, every=0.25)
    # The states: x, v, the integral, and the filtered rate of the error.
    system = np.array([[0, 1, 0, 0], [-kp, 0, 1, kd], [-ki, 0, 0, 0], [0, -1 / lag, 0, -1 / lag]])
    exact = np.array([expm(system * time)[:2, 1] for time in result["t"]])
    assert worst(np.column_stack([result["b.x"], result["b.vx"]]) - exact) < 1e-7
    assert worst(result["energy.error"]) < 1e-7


@pytest.mark.parametrize("length", [1e-3, 1e3])
def test_a_pendulum_with_a_very_stiff_damper_creeps_down(length):
    """Inertia is a part in 1e7 of it, so θ′ = −sin θ."""
    result = scene(
        world={"gravity": [0, -1e7 * length], **SMOOTH},
        ball={"name": "b", "position": [length, 0], "drag": 1e7, "radius": length / 20},
        rod={"between": [[0, 0], "b"]},
    ).run(every=0.1)
    assert worst(result["b.x"] / length - np.sin(2 * np.arctan(np.exp(-result["t"])))) < 3e-7
    assert worst(result["energy.error"]) < 1e-7 * result["energy.lost"][-1]


def test_rows_between_steps_are_right_where_a_stiff_spring_follows_a_force():
    stiffness, damping = 1e12, 2e6
    result = scene(
        world=WEIGHTLESS,
        ball={"name": "b", "position": [1, 0]},
        spring={"between": [[0, 0], "b"], "stiffness": stiffness, "damping": damping},
        force={"on": "b", "value": [f"{stiffness / 2}*sin(7*t)", 0]},
    ).run(duration=3, every=0.01)
    swing = stiffness / 2 / (stiffness - 49 + 7j * damping) * np.exp(7j * result["t"])
    assert worst((result["b.x"] - 1 - swing.imag)[1:]) < 1e-6
    assert worst((result["b.vx"] - 7 * swing.real)[1:]) < 1e-6
    assert worst(result["energy.error"]) < 1e-7 * result["energy.input"].max()


def test_a_box_in_3d_on_a_steel_spring_swings_as_on_a_rod():
    box = {"name": "b", "position": [0.6, -0.5, 0.2], "size": [0.2, 0.3, 0.4], "spin": [0, 0, 0]}
    link = {"between": [[0, 0, 0], {"body": "b", "at": [0.5, -0.35, 0]}]}
    sprung = scene(world=SPACE, box=box, spring={**link, "stiffness": 1e10, "damping": 1e6}).run(duration=1, every=0.1)
    rigid = scene(world=SPACE, box=box, rod=link).run("dop853", duration=1, every=0.1)
    assert worst(vectors(sprung, "b.") - vectors(rigid, "b.")) < 1e-7
    assert worst(vectors(sprung, "b.w") - vectors(rigid, "b.w")) < 1e-5


def test_batching_and_rewinding_change_no_bit():
    wire, times = build(**WIRE), np.geomspace(1e-6, 0.02, 30)
    whole, piecemeal, states, snapshots = make_solver(wire, "auto"), make_solver(wire, "auto"), [], []
    for time in times:
        snapshots.append(piecemeal.snapshot())
        piecemeal.advance(np.array([time]))
        states.append(piecemeal.state.values.copy())
    whole.advance(times[-1:])
    np.testing.assert_array_equal(whole.state.values, states[-1])
    for snapshot in snapshots[::4]:
        piecemeal.restore(snapshot)
        piecemeal.advance(times[-1:])
        np.testing.assert_array_equal(piecemeal.state.values, states[-1])


def test_a_fast_swing_is_not_taken_for_stiffness():
    ball, spring = {"name": "b", "position": [1.1, 0]}, {"between": [[0, 0], "b"], "length": 1, "stiffness": 1e8}
    solver = make_solver(build(world=WEIGHTLESS, ball=ball, spring=spring), "auto")
    solver.advance(np.array([0.1]))
    assert not solver._stepper.stiffness[ASKED]
