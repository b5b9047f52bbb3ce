"""The data comes from closed forms, never from the sandbox."""

import csv
import json
import math

import numpy as np
import pytest
from PIL import Image
from scipy.optimize import curve_fit
from scipy.special import ellipj, ellipk

import sandbox
from sandbox.analysis.fit.statistics import Estimate
from sandbox.cli import main

PENDULUM = {
    "params": {"L": {"value": "80 cm", "max": 70}, "theta0": "20 deg", "m": "200 g", "c": 0, "N": 1, "on": True},
    "world": {"collisions": False},
    "ball": {"name": "bob", "mass": "m", "drag": "c", "position": ["L*sin(theta0)", "-L*cos(theta0)"], "repeat": "N"},
    "rod": {"between": [[0, 0], "bob"]},
}
THROW = {
    "params": {"u": 1, "w": 1, "m": 2, "c": 0.5},
    "ball": {"name": "b", "position": [0, 0], "velocity": ["u", "w"], "mass": "m", "drag": "c"},
}


def swing(t, centimetres=80, degrees=20):
    """x of a simple pendulum, by Jacobi's elliptic functions."""
    length, k = centimetres / 100, math.sin(math.radians(degrees) / 2)
    return length * np.sin(2 * np.arcsin(k * ellipj(ellipk(k * k) - math.sqrt(9.81 / length) * t, k * k)[0]))


def noisy(values, noise, seed=0):
    return values + np.random.default_rng(seed).normal(0, noise, len(values))


def coasting(t, rate=0.5):
    return {"t": t, "x": noisy(3 * -np.expm1(-rate * t) / rate, 0.01)}


@pytest.mark.parametrize("guess", [60, 100])
def test_a_length_is_found_from_a_guess_that_is_a_quarter_off(guess):
    t = np.linspace(0, 20, 300)
    x = noisy(swing(t), 0.005)
    fit = sandbox.load(PENDULUM, L=guess, theta0=25).fit({"t": t, "x": x}, ["L", "theta0"], "x=bob.x")
    values, covariance = curve_fit(swing, t, x, [80, 20])
    for (value, error, _), truth, best, variance in zip(
        fit.parameters.values(), (80, 20), values, np.diag(covariance), strict=True
    ):
        assert abs(value - truth) < 3 * error and abs(value - best) < 0.01 * error
        assert error == pytest.approx(math.sqrt(variance), rel=0.01)
    assert fit.residuals["x"] == pytest.approx(x - swing(t, *values), abs=1e-5)
    assert fit.rms == pytest.approx(0.005, rel=0.1) and not fit.notices


def test_each_column_weighs_by_its_own_noise_and_gaps_are_skipped():
    t = np.linspace(0, 2, 200)
    data = {"t": t, "x": noisy(3 * t, 0.5), "vx": noisy(np.full(200, 3.0), 0.001, seed=1), "y": 2 * t - 9.81 * t**2 / 2}
    data["vx"][::2] = np.nan
    fit = sandbox.load(THROW, c=0).fit(data, ["u", "w"], {"x": "b.x", "vx": "b.vx", "y": "b.y"})
    value, error, _ = fit.parameters["u"]
    assert error == pytest.approx(0.001 / math.sqrt(100), rel=0.2) and abs(value - 3) < 3 * error
    assert fit.values["w"] == pytest.approx(2, rel=1e-7)


def test_a_parameter_may_come_to_rest_at_the_least_that_the_scene_allows():
    fit = sandbox.load(THROW).fit(coasting(np.linspace(0, 2, 40), rate=-0.001), ["u", "c"], "x=b.x")
    assert fit.values == pytest.approx({"u": 3, "c": 0}, abs=0.01) and fit.values["c"] >= 0


def test_parameters_that_the_data_cannot_determine_are_named():
    with pytest.warns(UserWarning, match="cannot determine"):
        fit = sandbox.load(THROW).fit(coasting(np.linspace(0, 4, 40)), ["u", "w", "m", "c"], "x=b.x")
    assert [math.isinf(error) for _, error, _ in fit.parameters.values()] == [False, True, True, True]
    assert "determine w:" in fit.notices[0] and "m and c apart" in fit.notices[1]
    assert fit.values["w"] == 1 and fit.values["c"] / fit.values["m"] == pytest.approx(0.5, rel=0.02)
    assert abs(fit.values["u"] - 3) < 3 * fit.parameters["u"].error
    assert json.loads(json.dumps(fit.as_json(), allow_nan=False))["parameters"]["m"]["error"] is None


def test_a_scene_that_leaves_something_out_is_not_passed_as_a_fit():
    with pytest.warns(UserWarning, match="does not match 'x'"):
        sandbox.load(THROW, c=0).fit(coasting(np.linspace(0, 4, 20), rate=0.1), "u", "x=b.x")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vary": "l"}, "did you mean 'L'"),
        ({"vary": ["L", "L"]}, "twice"),
        ({"vary": "N"}, "whole values"),
        ({"vary": "on"}, "whole values"),
        ({"match": "xx=bob.x"}, "did you mean 'x'"),
        ({"match": "x=bob.q"}, "no quantity 'q'"),
        ({"match": "x="}, "COLUMN=QUANTITY"),
        ({"match": "x=bob.vx"}, "is a length, where a speed is needed"),
        ({"match": "t=bob.x"}, "taken for the time"),
        ({"start": 2.5}, "has 1 values"),
        ({"start": -1e9}, "over 5,000,000 steps"),
        ({"data": {"t": [0, 1], "x": [1]}}, "one length"),
        ({"data": 7}, "a mapping"),
    ],
)
def test_a_fit_that_cannot_be_made_says_why(changes, message):
    arguments = {"data": {"t": [0, 1, 2, 3], "x (cm)": [1, 2, 3, 4]}, "vary": "L", "match": "x=bob.x"} | changes
    with pytest.raises(sandbox.SceneError, match=message):
        sandbox.load(PENDULUM).fit(**arguments)


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [(80.0123, 0.0456, "80.012 ± 0.046 cm"), (123456, 789, "1.2346e+05 ± 7.9e+02 cm"), (2, math.inf, "undetermined")],
)
def test_an_estimate_is_rounded_to_its_error(value, error, text):
    assert str(Estimate(value, error, "cm")) == text


def test_the_command_fits_a_file_as_a_european_spreadsheet_saves_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    t = np.arange(-5, 100) / 25
    rows = [
        f"{1000 * (a + 3):.0f};{100 * b:.2f}".replace(".", ",") for a, b in zip(t, noisy(swing(t), 0.002), strict=True)
    ]
    (tmp_path / "lab.csv").write_text("\r\n".join(["Pendel;", "Zeit [ms];x [cm]", *rows, "9000;"]), "utf-8-sig")
    sandbox.load(PENDULUM, L=100).save("p.toml")
    arguments = ["fit", "p.toml", "lab.csv", "--vary", "L", "--match", "x=bob.x", "--start", "3 s"]
    main.app([*arguments, "--json", "--plot", "fit.png", "-o", "fit.csv"], standalone_mode=False)
    printed = json.loads(capsys.readouterr().out)
    assert abs(printed["parameters"]["L"]["value"] - 80) < 3 * printed["parameters"]["L"]["error"] < 0.1
    assert printed["rms"] == pytest.approx(0.002, rel=0.2) and "5 rows" in printed["notices"][0]
    fitted = [float(row["x fitted"]) for row in csv.DictReader((tmp_path / "fit.csv").read_text().splitlines())]
    assert fitted == pytest.approx(swing(t[5:]), abs=0.002)
    with Image.open("fit.png") as picture:
        assert np.asarray(picture.convert("L")).std() > 10
    with pytest.raises(sandbox.SceneError, match="own input"):
        main.app([*arguments, "-o", "lab.csv"], standalone_mode=False)
