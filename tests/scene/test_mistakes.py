import tomllib

import jsonschema
import pytest
from support import command, scene, toml

import sandbox
from sandbox.document.json_schema import json_schema
from sandbox.resources import shipped_scenes

MANY = """title = "Many mistakes"
[params]
k = "2k"
a = "b"
b = "a"
[[ball]]
name = "one"
position = [0, 0, 0]
[[ball]]
name = "two"
position = [1, 0]
mas = 2
radius = -1
color = "blu"
[[spring]]
between = ["one", "two"]
stiffness = "k"
[[spring]]
between = ["tow", [0, 0]]
stiffness = 1
[[plot]]
y = ["two.speeed"]
[run]
solvers = ["verlett"]
"""


def test_check_lists_every_mistake_and_none_that_only_follows(tmp_path):
    (tmp_path / "many.toml").write_text(MANY)
    done = command("check", tmp_path / "many.toml")
    assert done.returncode == 2
    assert [int(line.split("line ")[1].split(":")[0]) for line in done.stderr.splitlines()] == [
        3,
        4,
        8,
        12,
        13,
        14,
        19,
        22,
        24,
    ]


def test_a_probe_that_turns_nan_stops_the_run_and_is_named(tmp_path):
    tables = {"ball": {"position": [0, 4.91]}, "probe": {"name": "root", "value": "sqrt(ball1.y)"}}
    with pytest.raises(sandbox.RunError, match=r"'root' is not a number at t = 1\.00"):
        scene(**tables).run()
    (tmp_path / "a.toml").write_text(toml(**tables))
    done = command("run", tmp_path / "a.toml", "--every", 0.3)
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 5)
    assert "'root' is not a number at t = 1.2 s" in done.stderr
    simulation = scene(**tables).start()
    simulation.advance(2)
    assert any("'root' is not a number at t = 1.00" in notice for notice in simulation.notices)


def test_the_json_schema_takes_every_shipped_scene_and_no_mistake():
    validator = jsonschema.Draft7Validator(json_schema())
    validator.check_schema(validator.schema)
    for path in shipped_scenes().values():
        validator.validate(tables := tomllib.loads(path.read_text("utf-8")))
        assert tables["description"] and tables["try"] and tables["params"]
    for ball in ({"position": [0, 0], "mas": 1}, {"mass": 1}, {"position": 0}):
        assert not validator.is_valid({"ball": [ball]})


BALL = {"name": "a", "position": [0, 0]}
CORNERS = [[f"cos({n}/99)", f"sin({n}/99)"] for n in range(600)]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"ball": BALL, "force": {"repeat": 999_000, "on": "a", "value": ["sin(i*t)", 0]}}, "too much to repeat"),
        ({"polygon": {"repeat": 100_000, "vertices": CORNERS}}, "too much to repeat"),
        ({"polygon": {"vertices": CORNERS * 2}}, "at most 1000 entries"),
        ({"ball": BALL, "rod": {"repeat": 20_000, "between": ["a", ["cos(i)", "sin(i)"]]}}, "too entangled"),
        ({"ball": {"repeat": 5000, "position": [0, 0]}}, "5,000 bodies .* one place: does it leave out i"),
        ({"params": {f"p{n}": 1 for n in range(10_001)}}, "at most 10000 entries"),
    ],
)
def test_what_would_hang_the_loader_is_refused(tables, message):
    with pytest.raises(sandbox.SceneError, match=message):
        scene(**tables)


@pytest.mark.parametrize("value", ["9^9^9^9", "p40"])
def test_what_would_hang_sympy_is_refused(value):
    probes = [{"name": "p0", "value": "t"}, {"repeat": 40, "name": "p{i+1}", "value": "sin(p{i}) + cos(p{i})"}]
    with pytest.raises(sandbox.SceneError, match="too large for symbols"):
        scene(ball=BALL, probe=probes, force={"on": "a", "value": [value, 0]}).equations()
