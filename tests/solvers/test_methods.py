"""Every method has its declared order, with joints, dampers and forces that depend on time."""

import numpy as np
import pytest
from support import SMOOTH, SPACE, bar, scene, vectors, worst

import sandbox
from sandbox.solvers.methods import METHODS, Controlled

pytestmark = pytest.mark.filterwarnings("ignore:.*is past")

OWN_METHODS = [
    {"name": "Heun3", "a": [[], ["1/3"], [0, "2/3"]], "b": [0.25, 0, 0.75]},
    {"name": "yoshida", "weights": ["1/(2 - 2^(1/3))", "-2^(1/3)/(2 - 2^(1/3))", "1/(2 - 2^(1/3))"]},
]
ORDERS = {name: method.order for name, method in METHODS.items() if not isinstance(method, Controlled)} | {
    "heun3": 3,
    "yoshida": 4,
}
STEPS = {1: 2000, 2: 200, 3: 100, 4: 64, 6: 30, 8: 14}  # past the first terms of the error, short of rounding

MECHANISMS = {
    "particle": {
        "world": SMOOTH,
        "ball": {"name": "b", "position": [1, -0.5], "drag": 0.3},
        "spring": {"between": [[0, 0], "b"], "stiffness": 30, "damping": 0.5},
        "force": {"on": "b", "value": ["3*sin(4*t)", "b.vx"]},
    },
    "planar": {
        "world": SMOOTH,
        "bar": bar("a", [0, 0], [0.8, -0.6]),
        "ball": {"name": "b", "position": [1.3, -1.5]},
        "hinge": {"joins": ["a"], "at": [0, 0], "damping": 0.2},
        "rod": {"between": [{"body": "a", "at": [0.8, -0.6]}, "b"]},
        "damper": {"between": [[-1, -1], "b"], "damping": 0.7},
        "force": {"on": "b", "value": ["3*sin(4*t)", 0]},
    },
    "spatial": {
        "world": SPACE,
        "box": {"name": "b", "position": [0.5, -0.4, 0.2], "size": [0.9, 0.5, 0.7], "spin": [2.5, -2, 1]},
        "hinge": {"joins": ["b"], "at": [0, 0, 0]},
        "damper": {"between": [[1, 1, 1], {"body": "b", "at": [0.7, -0.3, 0]}], "damping": 0.5},
        "torque": {"on": "b", "value": [0, "cos(3*t)", 0]},
    },
}


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("name", ORDERS)
def test_order(name, mechanism):
    subject = scene(**MECHANISMS[mechanism], method=OWN_METHODS)

    def outcome(solver, dt):
        result = subject.run(solver, duration=1, dt=dt, every=0.5)
        return np.column_stack(
            [vectors(result, "b."), vectors(result, "b.v") / 4, result["energy.input"], result["energy.lost"]]
        )

    truth, steps = outcome("reference", 0.01), STEPS[ORDERS[name]]
    if mechanism == "planar":  # it moves fastest
        steps = max(steps, 30)
    coarse, fine = (np.linalg.norm(outcome(name, 1 / count) - truth) for count in (steps, 2 * steps))
    if name == "dop853":  # its leading error is tuned to be so small that the next one can show instead
        assert 7.7 < np.log2(coarse / fine) < 9.3
    else:
        assert np.log2(coarse / fine) == pytest.approx(ORDERS[name], abs=0.3)


def test_a_solver_can_have_its_own_step():
    ring = sandbox.load("ten-ball-ring")
    assert np.array_equal(
        ring.run("Verlet @ 0.001", duration=1)["ball1.x"],
        ring.run("verlet", duration=1, dt=0.001, every=0.01)["ball1.x"],
    )


@pytest.mark.parametrize("solver", [*METHODS, "pymunk"])
def test_asking_for_output_never_changes_the_run(solver):
    subject = scene(**MECHANISMS["planar"])
    assert (
        subject.run(solver, duration=1, every=0.0137)["b.x"][-1] == subject.run(solver, duration=1, every=1)["b.x"][-1]
    )


def test_rows_between_steps_are_as_accurate_as_the_steps():
    result = sandbox.load("ten-ball-ring").run("kahan-li8", duration=1, every=0.0037)
    assert worst(result["r1 - r1_theory"]) < 1e-10


@pytest.mark.parametrize("stiffness", [1e4, 1e8])
def test_implicit_euler_is_the_textbook_step_however_stiff(stiffness):
    result = scene(
        world={"gravity": [0, 0]},
        ball={"name": "b", "position": [1.1, 0]},
        spring={"between": [[0, 0], "b"], "length": 1, "stiffness": stiffness},
    ).run("implicit-euler", duration=0.1, dt=0.01)
    step = np.linalg.inv([[1, -0.01], [0.01 * stiffness, 1]])
    assert worst(result["b.x"] - [1 + 0.1 * np.linalg.matrix_power(step, n)[0, 0] for n in range(11)]) < 1e-9
