import numpy as np
import pytest
from support import build, scene

import sandbox

CLEAN = """\
[params]
k = 10
w = "sqrt(k)"

[[ball]]
name = "bob"
mass = 2
position = [1, 0]

[[spring]]
name = "coil"
between = [[0, 0], "bob"]
stiffness = "k"
"""


def end_of(path):
    return sandbox.load(path).run(duration=0.5)["bob.y"][-1]


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("mass", "Mass").replace("[[ball]]", "[[BALL]]"),
        lambda text: text.replace("mass = 2", 'mass = " 2 "').replace('"bob"]', '" bob "]'),
        lambda text: text.replace("[[ball]]", "[ball]"),
        lambda text: text.replace('= "k"', '= "２＊ｋ − ｋ"'),
    ],
)
def test_files_as_people_type_them(retype, tmp_path):
    clean, typed = tmp_path / "clean.toml", tmp_path / "場面 1.toml"
    clean.write_text(CLEAN)
    typed.write_bytes(retype(CLEAN).encode())
    assert end_of(typed) == end_of(clean)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mass = 2", "mas = 2", r"test.toml, line 7: \[\[ball\]\] 'bob', key 'mas': unknown key; did you mean 'mass'"),
        ("mass = 2", "mass = 0", r"line 7: \[\[ball\]\] 'bob', key 'mass': must be greater than 0"),
        ("mass = 2", "mass = true", "expected a number"),
        ("mass = 2", "mass = 2,5", "point, not a comma"),
        ("mass = 2", "mass = .5", "a digit on each side"),
        ("mass = 2", "mass = 2.", "a digit on each side"),
        ("mass = 2", "mass = 2 kg", "with a unit, or an expression, in quotes"),
        ("mass = 2", 'radius = "t"', "changes with time"),
        ("mass = 2", 'mass = "9^9^9^9"', "finite"),
        ("mass = 2", "repeat = 1e12", "at most 1,000,000"),
        ("mass = 2", "repeat = 2", r"used twice; number the copies"),
        ("mass = 2", 'color = "gren"', "did you mean 'green'"),
        ("mass = 2", 'material = "silvre"', "did you mean 'silver'"),
        ('name = "bob"', "name = “bob”", "straight quotes"),
        ("[1, 0]", "[1, 0, 0]", "needs 2 entries"),
        ("position = [1, 0]", "", "key 'position': this key is required"),
        (
            '"bob"]',
            '"bobb"]',
            r"line 12: \[\[spring\]\] 'coil', key 'between': there is no body 'bobb'; did you mean 'bob'",
        ),
        ('stiffness = "k"', "", "key 'stiffness': this key is required"),
        ('stiffness = "k"', 'stiffness = "K"', "did you mean 'k'"),
        ('stiffness = "k"', 'tension = "bob.x"', "depends on 'stretch'"),
        ("k = 10", 'k = "w"', "circle"),
        ("[params]", "format = 3\n[params]", "upgrade"),
        ("[params]", '[run]\nsolvers = ["verlett"]\n[params]', r"\[run\], key 'solvers'.*did you mean 'verlet'"),
        ("[[spring]]", "[[sprng]]", "did you mean 'spring'"),
        ("[[spring]]", '[[rod]]\nbetween = [[0, 0], [0.5, 0.1], "bob"]\n[[spring]]', "not in line"),
        (
            "[[spring]]",
            '[[probe]]\nname = "p"\nvalue = "q"\n[[probe]]\nname = "q"\nvalue = "p"\n[[spring]]',
            "circle: . → . → .",
        ),
        ("[[spring]]", '[[plot]]\ny = ["bob.xx"]\n[[spring]]', r"\[\[plot\]\] number 1, key 'y'.*did you mean"),
        ("[[spring]]", '[[force]]\non = "bob"\nvalue = ["bob.ax", 0]\n[[spring]]', "depends on the drives"),
        (
            "[[spring]]",
            '[[ball]]\nrepeat = [2, 2, 2]\nposition = ["i", "k"]\n[[spring]]',
            "'k' is both a parameter and an index",
        ),
        ("[[spring]]", "[[polygon]]\nvertices = [[0, 0], [1, 1], [1, 0], [0, 1]]\n[[spring]]", "crossing"),
        ("[[spring]]", '[[method]]\nname = "m"\na = [[0.5]]\nb = [1]\n[[spring]]', "explicit"),
    ],
)
def test_a_mistake_names_its_place_and_its_cure(old, new, message):
    with pytest.raises(sandbox.SceneError, match=message):
        scene(CLEAN.replace(old, new)).run(duration=0)


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "wide.toml").write_text(CLEAN, encoding="utf-16")
    with pytest.raises(sandbox.SceneError, match="UTF-8"):
        sandbox.load(tmp_path / "wide.toml")


def test_repeat_fills_names_places_and_formulas():
    simulation = scene(
        world={"gravity": [0, 0]},
        ball={"repeat": [3, 2], "name": "おもり{i+1}_{j}", "position": ["i", "10*j"]},
        probe={"repeat": 3, "name": "sum{i}", "value": "おもり{i+1}_1.x + おもり{i+1}_1.y + i"},
    ).start()
    assert [simulation.value(f"sum{i}") for i in range(3)] == [10, 12, 14]


def test_random_follows_the_seed_and_differs_between_copies_and_axes():
    def places(seed):
        return build(seed=seed, ball={"repeat": 50, "position": ["random()", "random()"]}).start.position[1:, :2]

    assert np.array_equal(places(1), places(1))
    assert len(np.unique([places(1), places(2)])) == 200


def test_sliders():
    sliders = build(
        params={"a": 3, "b": "2*a", "n": 4, "c": {"value": 1, "min": -1, "max": "a"}, "d": -2},
        ball={"repeat": "n", "position": ["i", 0]},
    ).sliders
    assert [(s.name, s.low, s.high, s.whole) for s in sliders] == [
        ("a", 0, 6, False),
        ("n", 0, 8, True),
        ("c", -1, 3, False),
        ("d", -4, 0, False),
    ]


def test_starting_velocities_are_projected_onto_joints_with_a_notice():
    subject = scene(ball={"name": "b", "position": [1, 0], "velocity": [2, 3]}, rod={"between": [[0, 0], "b"]})
    with pytest.warns(UserWarning, match="those of b were projected"):
        result = subject.run(duration=0)
    assert [result["b.vx"][0], result["b.vy"][0]] == pytest.approx([0, 3])


def test_an_empty_file_is_not_taken_for_an_empty_scene(tmp_path):
    (tmp_path / "lost.toml").write_text("\n")
    with pytest.raises(sandbox.SceneError, match="is empty"):
        sandbox.load(tmp_path / "lost.toml")
