import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import scene

import sandbox
from sandbox.scene.expression import FUNCTIONS, OPERATORS
from sandbox.scene.parser import constant, parse


@pytest.fixture(scope="module")
def simulation():
    return scene().start(["verlet"])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1", 0.5),
        ("1 - 2 - 3", -4),
        ("8/4/2", 1),
        ("-7 % 3", 2),
        ("2*-3 + 1", -5),
        ("1 if 2 > 3 else 4 if 0 else 5", 5),
        ("0 < 1 <= 1 != 2", 1),
        ("(1 < 2) + (2 >= 2)", 2),
        ("SIN(90*deg) + Pi", 1 + math.pi),
        ("clip(5, 0, 2) + min(3, 2, 1) + max(1, 2)", 5),
        ("step(0) + step(-1e-9)", 1),
        ("1 if 1 else sqrt(-1)", 1),
        ("−２×１０²", -200),
        (" .5e1 ", 5),
        ("ln(exp(2)) + log10(1000)", 5),
        ("36 km/h + 2*(50 cm)/(1 s)", 11),
    ],
)
def test_values_when_loading_and_when_running(text, value, simulation):
    assert constant(text) == simulation.value(text) == pytest.approx(value)


@given(a=st.floats(-3, 3), b=st.floats(-3, 3))
def test_both_evaluators_agree_on_every_operation(a, b, simulation):
    calls = [f"{name}({', '.join(map(repr, (a, b)[: function.nin]))})" for name, function in FUNCTIONS.items()]
    for text in calls + [f"({a!r}) {sign} ({b!r})" for sign in OPERATORS if sign != "if"]:
        assert simulation.value(text) == pytest.approx(constant(text), nan_ok=True, rel=1e-14), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2k", r"2\*k"),
        ("1,5", "point, not a comma"),
        ("9.81 blorps", "a known unit"),
        ("sqr(2)", "did you mean 'sqrt'"),
        ("atan2(1)", "takes 2"),
        ("(1 + 2", "ends too soon"),
        ("__import__('os')", "not a function"),
        ("[1]", "out of place"),
        ("(" * 100 + "1" + ")" * 100, "nest"),
        ("1+" * 2000 + "1", "at most"),
    ],
)
def test_mistakes_name_their_cure(text, message):
    with pytest.raises(sandbox.SceneError, match=message):
        parse(text)


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*"19x.e+-*/^(){},<= ²", "if", "else", "sin(", "random()", "9^9^9", " m", "s", "°", "%"]),
        max_size=12,
    ).map("".join)
)
def test_any_text_gives_a_number_or_a_scene_error(text):
    try:
        assert isinstance(constant(text), float)
    except sandbox.SceneError as error:
        assert str(error)
