"""Sizes are from NIST Special Publication 811, appendix B."""

import math
import subprocess
import sys

import numpy as np
import pint
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sandbox
from sandbox.cli import main
from sandbox.document.load import read_scene
from sandbox.edit.saving import scene_from_tables
from sandbox.edit.typed import understood
from sandbox.resources import shipped_scenes
from sandbox.scene.expression import evaluate
from sandbox.scene.parameters import resolve, sliders
from sandbox.scene.parser import constant, parse
from sandbox.scene.unit_labels import unit_notices
from sandbox.scene.units import COMMON_UNITS, known_to_pint

PENDULUM = {
    "params": {"L": {"value": "50 cm", "max": 200, "min": "0.1 m"}, "theta0": "30 deg", "m": "200 g"},
    "ball": {"name": "bob", "mass": "m", "position": ["L*sin(theta0)", "-L*cos(theta0)"]},
}


def value(quantity, tables, **parameters):
    return sandbox.load(tables, **parameters).run("verlet", duration=0)[quantity][0]


@pytest.mark.parametrize(
    ("text", "unit", "number"),
    [
        *((text, "rad", math.pi / 6) for text in ("30 deg", "30°", "30º", "30 degrees", "pi/6 rad", "1/12 rev")),
        *((text, "m", 0.05) for text in ("5 cm", "5cm", "５ ｃｍ", "5e4 µm", "(2 + 3) cm", "4 cm + 10 mm", "2*2.5 cm")),
        *((text, "m/s", 10) for text in ("36 km/h", "36 km / h", "10 m s⁻¹", "10 m·s^-1", "36 kilometer/hour")),
        *((text, "m/s^2", -9.81) for text in ("-9.81 m/s²", "-981 cm/s^2", "−9.81 m/s/s", "(-9.81 m/s**2)")),
        *((text, "N m", 2) for text in ("2 N m", "2 N*m", "2 Nm", "200 N·cm", "2 J")),
        ("2 N/mm", "N/m", 2000),
        ("3 N/(m s)", "kg/s^3", 3),
        ("3 1/s", "rad/s", 3),
        ("60 rpm", "rad/s", 2 * math.pi),
        ("2*pi*(1 Hz)", "rad/s", 2 * math.pi),
        ("2*pi*1 Hz", "rad/s", 2 * math.pi),
        ("1/60 s", "s", 1 / 60),
        ("1/(2 s)", "1/s", 0.5),
        ("6.67*10^-11 N m^2/kg^2", "m^3/(kg s^2)", 6.67e-11),
        ("1 lbf", "N", 4.4482216152605),
        ("12 in", "m", 0.3048),
        ("1 AU", "m", 149597870700),
        ("2 μC", "A s", 2e-6),
        ("50 %", "", 0.5),
    ],
)
def test_a_number_with_a_unit_is_in_si(text, unit, number):
    assert constant(text, unit) == pytest.approx(number, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "number"), [("2 kg*g", 20), ("10 N/g", 1), ("1 m/N", 0.25), ("2 g", 0.002), ("(N + 1) cm", 0.05)]
)
def test_a_unit_ends_where_names_begin(text, number):
    assert evaluate(parse(text), {"g": 10, "N": 4}, None) == pytest.approx(number)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"mass": "5 cm"}, "'bob', key 'mass': expected a mass, as in kg, not a length"),
        ({"mass": "L"}, "expected a mass"),
        ({"mass": "2 m"}, "'m' was read as a unit"),
        ({"radius": "2 L"}, "both a unit and a parameter"),
        ({"radius": "5 cm + 1 s"}, "a length and a time cannot be added"),
        ({"radius": "sin(L)"}, "takes a pure number"),
        ({"radius": "sqrt(L/g)"}, "not a time"),
        ({"velocity": ["1 m/s", "1 m"]}, "expected a speed"),
        ({"friction": "30 deg"}, "not an angle"),
        ({"spin": "2 Hz"}, "rev/s"),
        ({"angle": "theta0*deg"}, r"leave out \*deg"),
        ({"mass": "20 degC"}, "a known unit"),
        ({"mass": "2g"}, r"2\*g"),
    ],
)
def test_a_unit_of_the_wrong_kind_is_refused(keys, message):
    with pytest.raises(sandbox.SceneError, match=message):
        sandbox.load(PENDULUM | {"ball": PENDULUM["ball"] | keys})


def test_plain_numbers_may_be_of_any_kind():
    keys = {"position": ["sin(theta0)", "L + 1"], "mass": "2*L", "velocity": ["sqrt(g*L)", "9.81*m"]}
    assert value("bob.y", PENDULUM | {"ball": PENDULUM["ball"] | keys}) == 1.5


def test_live_expressions_take_units():
    tables = PENDULUM | {"force": {"on": "bob", "value": ["400 mN*cos(t)", "m*g"]}}
    result = sandbox.load(tables).run(duration="2 s", every="500 ms")
    assert result["bob.vx/(1 cm/s)"] == pytest.approx(200 * np.sin(result["t"]), abs=1e-6)
    assert result["bob.vy"] == pytest.approx(0, abs=1e-12)
    with pytest.raises(sandbox.SceneError, match="expected a force"):
        sandbox.load(PENDULUM | {"force": {"on": "bob", "value": ["2 kg*cos(t)", 0]}})


@pytest.mark.parametrize("typed", [60, "60", "2*30", "0.6 m", "600 mm", "3*m", pint.Quantity(0.6, "m")])
def test_a_parameter_is_set_and_shown_in_its_own_unit(typed):
    scene = sandbox.load(PENDULUM, L=typed, theta0=90)
    assert scene.parameters == {"L": 60, "theta0": 90, "m": 200}
    assert scene.run("verlet", duration=0)["bob.x"][0] == pytest.approx(0.6, rel=1e-15)


@given(st.integers(1, 10**6), st.sampled_from(["cm", "deg", "km/h", "lb", "rpm"]))
def test_a_value_comes_back_as_it_was_typed(thousandths, unit):
    file = scene_from_tables({"params": {"p": f"1 {unit}"}})
    assert resolve(file, {"p": thousandths / 1000}).shown("p") == thousandths / 1000


def test_a_slider_is_in_its_parameters_unit():
    found = [(s.name, s.unit, s.low, s.high) for s in sliders(scene_from_tables(PENDULUM))]
    assert found == [("L", "cm", 10, 200), ("theta0", "°", 0, 60), ("m", "g", 0, 400)]


def test_a_unit_typed_for_a_labelled_parameter_is_converted_to_the_label():
    tables = {"params": {"a": {"value": 10, "unit": "°"}, "m": {"value": 1, "unit": "kg"}}}
    assert sandbox.load(tables, a="0.25 turn", m="500 g").parameters == {"a": 90, "m": 0.5}
    for scene in (tables, PENDULUM):
        with pytest.raises(sandbox.SceneError, match="expected a mass"):
            sandbox.load(scene, m="5 cm")


def test_sweeps_and_options_take_units(tmp_path, capsys):
    sandbox.load(PENDULUM).save(path := tmp_path / "p.toml")
    arguments = ["--vary", "L=0.2 m:40:2", "--measure", "last(bob.x)", "--set", "theta0=90", "--duration", "10ms"]
    main.app(["sweep", str(path), *arguments], standalone_mode=False)
    assert capsys.readouterr().out.split() == ["L,last(bob.x),error", "20.0,0.2,", "40.0,0.4,"]
    table = sandbox.load(path).sweep({"L": pint.Quantity(np.array([0.1, 1]), "m")}, "last(bob.x)", duration=0)
    assert list(table["L"]) == [10, 100] and table["last(bob.x)"] == pytest.approx([0.05, 0.5])


def test_the_inspector_passes_units_on():
    keys = {"position": understood("ball", "position", "5 cm, -2 in"), "mass": understood("ball", "mass", "1 N/(m/s²)")}
    assert value("b.y", {"ball": {"name": "b", **keys}}) == -0.0508


@pytest.mark.parametrize(
    ("tables", "g"),
    [
        ({}, 9.81),
        ({"world": {"gravity": [3, "-a"]}, "params": {"a": 4}}, 5),
        ({"world": {"gravity": [0, "-g/6"]}}, 9.81 / 6),
        ({"world": {"gravitation": 1}}, 0),
        ({"params": {"g": 2}}, 2),
    ],
)
def test_g_is_the_size_of_gravity_unless_the_scene_has_its_own(tables, g):
    params = tables.get("params", {}) | {"twice": "2*g"}
    tables = tables | {"params": params, "ball": {"name": "b", "position": ["g", "twice"]}}
    assert [value(quantity, tables) for quantity in ("g", "b.x", "b.y/2")] == pytest.approx([g] * 3)
    assert sandbox.load(tables).parameters.keys() == params.keys()


def test_a_probe_may_be_named_g():
    assert value("2*g", {"probe": {"name": "g", "value": "t + 7"}}) == 14


@pytest.mark.parametrize(
    ("label", "use", "noticed"),
    [
        *(("°", use, True) for use in ("sin(p)", "2*p", "0")),
        *(("°", use, False) for use in ("sin(p*deg)", "p*pi/180", "deg*(p + 1)")),
        *(("cm", use, False) for use in ("p/100", "p/200", "p*cm", "0.01*cm^0*p")),
        ("cm", "p/2", True),
        ("km/h", "p/3.6", False),
        *((label, "p", False) for label in ("N s/m", "m/s²", "Hz", "balls")),
    ],
)
def test_a_label_that_nothing_converts_gets_a_notice(label, use, noticed):
    params = {"p": {"value": 30, "unit": label}, "cm": 0.01}
    notices = unit_notices(scene_from_tables({"params": params, "ball": {"position": [use, 0]}}))
    assert [f'value = "30 {label}"' in notice for notice in notices] == [True] * noticed


def test_shipped_scenes_convert_their_labels():
    assert not [notice for name in shipped_scenes() for notice in unit_notices(read_scene(name))]


def test_pint_is_loaded_only_when_a_unit_appears():
    script = """
import sys
from sandbox.edit.saving import scene_from_tables
from sandbox.scene.block import Block
from sandbox.scene.parameters import resolve, sliders
from sandbox.scene.unit_labels import unit_notices
params = {"a": {"value": 30, "unit": "°", "max": 90}, "k": {"value": 1, "unit": "N/m"}}
file = scene_from_tables({"params": params, "ball": {"position": ["g*sin(a*deg)", "1 if k else 7 % k"]}})
Block(file, ("ball", 0), file.document.ball[0], resolve(file, {"a": "45"})).vector("position")
print(len(sliders(file)), unit_notices(file), "pint" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "2 [] False\n", done.stderr


@pytest.mark.parametrize("word", COMMON_UNITS)
def test_the_common_units_are_as_pint_has_them(word):
    own, theirs = COMMON_UNITS[word], known_to_pint(word)
    assert own.kind == theirs.kind and own.size == pytest.approx(theirs.size, rel=1e-15)
