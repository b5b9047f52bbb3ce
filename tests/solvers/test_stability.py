import re

import numpy as np
import pytest
from support import WEIGHTLESS, G, scene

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


def tightrope(far, sag, size):
    ball = {"name": "b", "position": [-size, -sag * size], "radius": size / 10}
    rods = [{"name": "near", "between": [[0, 0], "b"]}, {"between": [[far * size, 0], "b"]}]
    return scene(ball=ball, rod=rods, run={"duration": size**0.5, "dt": size**0.5 / 240})


@pytest.mark.parametrize(("far", "size"), [(-2, 1), (-3.3, 1e-3), (1, 1), (2.1, 100)])
def test_a_load_across_rods_in_one_line_is_refused_and_not_given_some_finite_tension(far, size):
    with pytest.raises(sandbox.RunError, match="infinite force to bear the load"):
        tightrope(far, 0, size).run()


@pytest.mark.parametrize("sag", [0.1, 1e-3])
def test_rods_that_sag_a_little_bear_the_load_as_statics_says(sag):
    assert tightrope(-2, sag, 1).run()["near.tension"] == pytest.approx(G * (1 + sag**2) ** 0.5 / (2 * sag), rel=1e-6)


def test_contact_never_depends_on_what_memory_held_before(monkeypatch):
    post = {"size": [0.15, 0.7], "position": [7.5, 0.35], "fixed": True}
    falling, runs = scene(box=[post, {"size": [0.15, 0.7], "position": [7.65, 0.35]}], run={"duration": 5}), []
    for litter in (0, 7):
        monkeypatch.setattr(np, "empty", lambda shape, dtype=float, litter=litter: np.full(shape, litter, dtype))
        simulation = falling.start("auto")
        simulation.advance(0.12)
        runs.append(simulation._loop.leader.digest())
    assert runs[0] == runs[1]
