import csv

import numpy as np
import pytest
from distributed import Client
from PIL import Image
from support import WEIGHTLESS, command, scene, toml

import sandbox

DRIVEN = {
    "params": {"w": 1, "m": 1},
    "world": WEIGHTLESS,
    "run": {"duration": 14},
    "ball": {"name": "bob", "position": [0, 0], "mass": "m", "drag": 3},
    "spring": {"between": [[0, 0], "bob"], "direction": [1, 0], "stiffness": 25},
    "force": {"on": "bob", "value": ["sin(w*t)", 0]},
}


def resonance(w, m=1):
    return 1 / np.hypot(25 - m * w**2, 3 * w)


def test_a_resonance_curve_and_the_other_reductions():
    measures = ["max(abs(bob.x))", "(max(bob.x) - min(bob.x))/2*w", "mean(t)", "last(t)", "max(max(t, 20))"]
    swept = scene(**DRIVEN).sweep({"w": np.linspace(3, 8, 6)}, measures, start=10)
    assert swept[measures[0]] == pytest.approx(resonance(swept["w"]), rel=2e-4)
    assert swept[measures[1]] == pytest.approx(swept["w"] * resonance(swept["w"]), rel=2e-4)
    assert [swept[measure][0] for measure in measures[2:]] == pytest.approx([12, 14, 20])


def test_on_a_dask_cluster():
    arguments = {"w": [3, 5, 7], "m": [0.5, 1]}, "max(bob.x)"
    with Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        swept = scene(**DRIVEN).sweep(*arguments, start=10, executor=client.get_executor())
    assert swept["max(bob.x)"] == pytest.approx(resonance(swept["w"], swept["m"]), rel=2e-4)
    assert (swept["max(bob.x)"] == scene(**DRIVEN).sweep(*arguments, start=10)["max(bob.x)"]).all()


def test_the_command_marks_failed_runs_and_draws_a_heat_map(tmp_path):
    (tmp_path / "driven.toml").write_text(toml(**DRIVEN))
    options = "--vary", "w=4:6:3", "--vary", "m=0:1:2", "--measure", "-min(bob.x)", "--from", 10
    done = command("sweep", tmp_path / "driven.toml", *options, "--plot", tmp_path / "map.png")
    header, *rows = csv.reader(done.stdout.splitlines())
    assert (done.returncode, header) == (0, ["w", "m", " -min(bob.x)", "error"])
    assert ["must be greater than 0" in row[3] for row in rows] == [True, False] * 3
    assert float(rows[3][2]) == pytest.approx(resonance(5), rel=2e-4)
    assert "3 of 6 runs failed" in done.stderr
    assert Image.open(tmp_path / "map.png").width > 500


@pytest.mark.parametrize(
    ("vary", "measure", "message"),
    [
        ({"w": [1]}, "bob.x", "reduce it with max"),
        ({"W": [1]}, "max(bob.x)", "did you mean 'w'"),
        ({"w": [1]}, "max(bob.q)", "no quantity 'q'"),
        ({"w": range(2000), "m": range(2000)}, "last(t)", "at most 1,000,000 runs"),
    ],
)
def test_bad_input_is_refused_before_any_run(vary, measure, message):
    with pytest.raises(sandbox.SceneError, match=message):
        scene(**DRIVEN).sweep(vary, measure)
