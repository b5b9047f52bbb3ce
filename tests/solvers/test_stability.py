import re

import pytest
from support import WEIGHTLESS, scene

import sandbox


def stiff(**spring):
    return scene(
        world=WEIGHTLESS,
        run={"dt": 1 / 60},
        ball={"name": "b", "position": [1.1, 0]},
        spring={"between": [[0, 0], "b"], "length": 1, "stiffness": 20_000} | spring,
    )


@pytest.mark.parametrize(
    ("method", "spring", "limit"),
    [
        ("symplectic-euler", {}, 0.01414),
        ("verlet", {}, 0.01414),
        ("pymunk", {}, 0.01414),
        ("rk4", {"stiffness": 80_000}, 0.01),
        ("euler", {"stiffness": 0, "damping": 400}, 0.005),
    ],
)
def test_a_method_past_its_limit_is_announced_with_a_step_that_works(method, spring, limit):
    with pytest.warns(UserWarning, match="past its stability limit") as caught:
        stiff(**spring).start([method])
    found, suggestion = re.search(r"limit of (\S+) s.* (\S+) would work", str(caught[0].message)).groups()
    assert float(found) == pytest.approx(limit, rel=2e-3)
    simulation = stiff(**spring).start([suggestion])
    simulation.advance(10)
    assert simulation.notices == []
    assert abs(simulation.value("b.x") - 1) < 0.15


@pytest.mark.filterwarnings("ignore:.*is past")
def test_one_that_diverges_is_stopped_and_the_others_go_on():
    simulation = stiff().start(["symplectic-euler", "auto"])
    simulation.advance(2)
    assert simulation.value("energy.total", "auto") == pytest.approx(100)
    assert "symplectic-euler diverged at t = 0." in simulation.notices[-1]
    with pytest.raises(sandbox.RunError):
        simulation.value("b.x")


@pytest.mark.parametrize("solver", ["auto", "verlet", "pymunk"])
def test_a_force_that_stops_being_a_number_is_named(solver):
    subject = scene(
        ball={"name": "b", "position": [0, 0]}, force={"name": "push", "on": "b", "value": ["sqrt(1 - t)", 0]}
    )
    with pytest.raises(sandbox.RunError, match=r"t = 1\.?\d* s: the value of 'push' is not a finite number"):
        subject.run(solver)
