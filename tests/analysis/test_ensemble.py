"""Sweeps whose runs go side by side in vector lanes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import ellipj
from support import SMOOTH, WEIGHTLESS, G, bar, scene

from sandbox.analysis.sweep_job import Job


@pytest.fixture
def only_lanes(monkeypatch):
    monkeypatch.setattr(Job, "_alone", lambda *_: pytest.fail("a run went alone"))


def swing(start, rate, time):
    """The angle of a pendulum let go from rest."""
    k = np.sin(start / 2)
    _, cn, dn, _ = ellipj(rate * time, k**2)
    return 2 * np.arcsin(k * cn / dn)


def test_pendulums_of_very_different_sizes_in_any_company(only_lanes):
    pendulum = scene(
        params={"a": "30 deg", "L": 1, "x": "L*sin(a)"},
        world=SMOOTH,
        run={"duration": 3},
        ball={"name": "bob", "position": ["x", "-L*cos(a)"], "radius": "L/10"},
        rod={"between": [[0, 0], "bob"]},
    )
    grid, measures = {"a": np.linspace(10, 150, 7), "L": [0.01, 1, 1000]}, ["last(bob.x)/L", "mean(bob.y/L)"]
    swept, times = pendulum.sweep(grid, measures), np.linspace(0, 3, 721)
    angles = swing(np.radians(swept["a"])[..., None], np.sqrt(G / swept["L"])[..., None], times)
    assert swept[measures[0]] == pytest.approx(np.sin(angles[..., -1]), abs=1e-7)
    assert swept[measures[1]] == pytest.approx(np.trapezoid(-np.cos(angles), times) / 3, abs=1e-7)
    with ThreadPoolExecutor(1) as pool:
        alone = pendulum.sweep({"a": grid["a"][3:4], "L": [1]}, measures, executor=pool)
    assert [alone[measure][0, 0] for measure in measures] == [swept[measure][3, 1] for measure in measures]


def test_a_hinged_bar(only_lanes):
    swept = scene(
        params={"a": 1},
        world=SMOOTH,
        bar=bar("arm", [0, 0], ["sin(a)", "-cos(a)"], inertia=0.25),
        hinge={"joins": "arm", "at": [0, 0]},
    ).sweep({"a": [0.5, 1.5, 2.5]}, "last(arm.x)", duration=2)
    assert swept["last(arm.x)"] == pytest.approx(np.sin(swing(swept["a"], np.sqrt(G), 2)) / 2, abs=1e-7)


def test_a_reduction_within_another():
    falling = scene(params={"v": 1}, world=SMOOTH, ball={"name": "stone", "position": [0, 5], "velocity": [0, "-v"]})
    swept = falling.sweep({"v": [1, 2]}, measure := "max(stone.y - min(stone.y))", duration=1)
    assert swept[measure] == pytest.approx(swept["v"] + G / 2)


def test_runs_that_differ_in_kind_or_fail_spoil_no_others():
    coasting = scene(
        params={"b": 1, "m": 1},
        world=WEIGHTLESS,
        ball={"name": "puck", "position": [0, 0], "velocity": [1, 0], "drag": "b", "mass": "m"},
    )
    swept = coasting.sweep({"b": [0, 1], "m": [-1, 2]}, "last(puck.vx)", duration=2)
    assert swept["last(puck.vx)"][:, 1] == pytest.approx([1, np.exp(-1)], abs=1e-8)
    assert [["greater than 0" in error for error in row] for row in swept["error"]] == [[True, False]] * 2
