import csv
import io
import json
import os
import sys

import pytest
from support import WEIGHTLESS, command, toml

import sandbox

NO_DISPLAY = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}


@pytest.fixture
def stiff(tmp_path):
    path = tmp_path / "stiff.toml"
    spring = {"between": [[0, 0], "b"], "length": 1, "stiffness": 20_000}
    path.write_text(
        toml(
            title="$5 or $6",
            world=WEIGHTLESS,
            run={"dt": "1/60", "duration": 1},
            ball={"name": "b", "position": [1.1, 0]},
            spring=spring,
        )
    )
    return path


def test_run_writes_csv_at_full_precision():
    done = command(
        "run",
        "rod-pendulum",
        "--set",
        "m2=3",
        "--duration",
        0.25,
        "--every",
        0.1,
        "--column",
        "theta",
        "--column",
        "-atan2(bob1.x, 1)",
    )
    header, *rows = csv.reader(io.StringIO(done.stdout))
    assert header == ["t", "theta", " -atan2(bob1.x, 1)"]
    assert [row[0] for row in rows] == ["0.0", "0.1", "0.2", "0.25"]
    assert [float(row[1]) for row in rows] == list(
        sandbox.load("rod-pendulum", m2=3).run(duration=0.25, every=0.1)["theta"]
    )


def test_run_defaults_to_states_energies_and_probes(tmp_path):
    assert command("run", "coupled-oscillators", "--duration", 1, "-o", tmp_path / "out.csv").returncode == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert len(rows) == 241
    assert {"t", "cart1.x", "cart2.vy", "energy.error", "x2"} <= rows[0].keys()


def test_a_diverged_run_exits_with_one_and_keeps_its_rows(stiff):
    done = command("run", stiff, "--solver", "symplectic-euler")
    assert done.returncode == 1
    assert "limit of 0.01414 s" in done.stderr and "diverged" in done.stderr
    assert len(done.stdout.splitlines()) > 3 and "nan" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "rod-pendlum"], "did you mean 'rod-pendulum'"),
        (["run", "rod-pendulum", "--set", "m1=-1"], "'bob1', key 'mass'"),
        (["run", "rod-pendulum", "--dt", "0"], "dt must be"),
        (["run", "rod-pendulum", "--column", "bob3.x"], "--column"),
        (["run", "rod-pendulum", "-o", "missing/out.csv"], "cannot write"),
        (["play", "rod-pendulum", "--solver", "rk5"], "did you mean 'rk4'"),
        (["record", "rod-pendulum", "-o", "out.avi"], "extension"),
        (["record", "rod-pendulum", "-o", "out.mp4", "--size", "big"], "WIDTHxHEIGHT"),
    ],
)
def test_bad_input_exits_with_two(arguments, message, tmp_path):
    done = command(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_compare_reports_errors_and_divergence(stiff, tmp_path):
    solvers = [part for name in ("auto", "verlet@0.001", "symplectic-euler") for part in ("--solver", name)]
    done = command("compare", stiff, *solvers, "--json", "--plot", tmp_path / "plot.svg")
    auto, verlet, euler = json.loads(done.stdout)["solvers"]
    assert done.returncode == 0
    assert 0 < auto["position_error"] < 1e-7 and auto["diverged_at"] is None and auto["seconds"] > 0
    # Verlet's frequency is high by (ω·h)²/24.
    assert verlet["position_error"] == pytest.approx(0.1 * 20_000**1.5 * 1e-6 / 24, rel=0.1)
    assert 0 < euler["diverged_at"] < 0.3
    assert "$5 or $6" in (tmp_path / "plot.svg").read_text()


def test_compare_prints_a_table():
    rows = command("compare", "rod-pendulum", "--duration", 1).stdout
    assert "Position error (m)" in rows and "error_bias 0" in rows


def test_new_copies_a_scene_and_never_overwrites(tmp_path):
    assert command("new", tmp_path / "mine.toml", "--from", "four-bar").returncode == 0
    assert command("new", tmp_path / "mine.toml").returncode == 2
    assert command("check", tmp_path / "mine.toml").returncode == 0
    assert sandbox.load(tmp_path / "mine.toml").title in command("list").stdout


def test_with_no_display_it_says_what_to_do_or_records(tmp_path):
    done = command(env=NO_DISPLAY)
    assert done.returncode == 1 and "sandbox record" in done.stderr
    done = command("play", "--or-record", tmp_path / "ring.mp4", "--duration", 0.1, env=NO_DISPLAY)
    assert done.returncode == 0 and str(tmp_path / "ring.mp4") in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="hides the EGL drivers")
def test_with_no_opengl_it_says_what_to_do(tmp_path):
    hidden = NO_DISPLAY | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    done = command("record", "rod-pendulum", "-o", tmp_path / "out.mp4", env=hidden)
    assert done.returncode == 1 and "OpenGL 3.3 is not available" in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.glob("out*"))
