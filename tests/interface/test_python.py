import tomllib
from collections.abc import Mapping

import numpy as np
import pytest

import sandbox


@pytest.mark.parametrize(("calls", "each"), [(720, 1 / 144), (1000, 0.001)])
def test_advance_carries_its_remainder(calls, each):
    simulation = sandbox.load("rod-pendulum").start("verlet")
    for _ in range(calls):
        simulation.advance(each)
    assert simulation.time == pytest.approx(calls * each, abs=1e-9)


def thrown(**more):
    """A ball thrown up at 3 m/s: y = 3 t − g t²/2."""
    return {"ball": [{"name": "b", "position": np.zeros(2), "velocity": (0, np.float32(3)), "color": None}], **more}


def test_a_scene_from_a_dict_gives_rows_at_the_times_asked_for():
    times = np.array([0.013, 0.5, 0.5, 1.2345, 17.0])
    for solver in ("auto", "verlet"):
        result = sandbox.load(thrown()).run(solver, times=times)
        assert list(result["t"]) == list(times)
        assert result["b.y"] == pytest.approx(3 * times - 9.81 * times**2 / 2, rel=1e-10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"times": [1, 0.5]}, "0.5 follows 1"),
        ({"times": [-1, 1]}, "from 0 up"),
        ({"times": []}, "a list of seconds"),
        ({"times": [1], "every": 0.1}, "not both"),
        ({"times": [2], "duration": 1}, "no row at 2"),
        ({"duration": "2 kg"}, "expected a time"),
    ],
)
def test_bad_times_are_refused(options, message):
    with pytest.raises(sandbox.SceneError, match=message):
        sandbox.load(thrown()).run(**options)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"ball": [{"name": "b", "position": [0, 0], "mas": 1}]}, r"^the scene: \[\[ball\]\] 'b', key 'mas': .*'mass'"),
        ({"ball": [{"position": [0, print]}]}, r"scene\['ball'\]\[0\]\['position'\]\[1\] is a builtin"),
    ],
)
def test_a_mistake_in_a_dict_is_pointed_at(tables, message):
    with pytest.raises(sandbox.SceneError, match=message):
        sandbox.load(tables)


def test_a_saved_scene_opens_as_it_was_set(tmp_path):
    params = {"L": {"value": "50 cm", "max": 200}, "θ": 1, "on": True, "w": 2}
    scene = sandbox.load(thrown(params=params, title='A "throw"\n[ball]'), L="0.6 m", θ=0.25, on=False, w="2*θ")
    scene.save(tmp_path / "throw.toml")
    again = sandbox.load(tmp_path / "throw.toml")
    assert again.parameters == scene.parameters == {"L": 60, "θ": 0.25, "on": 0, "w": 0.5}
    assert again.title == scene.title
    saved = tomllib.loads((tmp_path / "throw.toml").read_text("utf-8"))
    assert "format" in saved and saved["params"] == {
        "L": {"value": "60 cm", "max": 200},
        "θ": 0.25,
        "on": False,
        "w": "2*θ",
    }


def test_a_result_is_a_mapping():
    result = sandbox.load(thrown()).run(duration=1, every=0.5)
    assert isinstance(result, Mapping) and len(result) == len(list(result)) == len(dict(result))
    assert list(result)[:3] == ["t", "b.x", "b.y"] and {len(column) for column in result.values()} == {3}
    assert "b.speed" in result and "c.x" not in result and 0 not in result and result.get("c.x") is None
    with pytest.raises(KeyError, match=r"^nothing is named 'c'"):
        result["c.x"]


def test_a_simulation_gives_what_has_been_played():
    simulation = sandbox.load("rod-pendulum").start(["verlet", "pymunk"])
    simulation.advance("250 ms")
    simulation.grab("bob2")
    simulation.move_hand(["80 cm", -0.6])
    simulation.advance(0.5)
    for solver in simulation.solvers:
        result = simulation.result(solver)
        assert (result["t"][-1], result["bob2.x"][-1]) == (0.75, simulation.value("bob2.x", solver))
    simulation.rewind(0.5)
    assert list(simulation.result(every=0.25)["t"]) == [0, 0.25, 0.5]
