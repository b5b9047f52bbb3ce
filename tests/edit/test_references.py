import tomllib

import pytest

from sandbox.document.load import parse_scene
from sandbox.edit.draft import Draft
from sandbox.edit.references import delete, rename
from sandbox.scene.source import Source
from sandbox.world.world import World

SCENE = """
params = { a = 2 }
view = { follow = "a", frame = "a", turning = true, rulers = [[[0, 0], "a"], [[0, 0], [1, 0]]] }
ball = [
  { name = "a", position = [-0.2, -1] },
  { name = "b1", position = [0.2, -1], mass = "a" },
  { name = "b2", position = [3, 0] },
]
cylinder = [{ name = "wheel", position = [0, 0], radius = 0.2 }, { name = "cog", position = [0, 1] }]
hinge = [{ name = "axle", joins = "wheel", at = [0, 0] }, { name = "pin", joins = "cog", at = [0, 1] }]
gear = { joins = ["axle", "pin"], ratio = 2 }
rope = { between = ["a", { over = "wheel" }, "b1"] }
track = { points = [[2, 0], [4, 0]], beads = "b2" }
contact = { between = [["a", "cog"], "b*"], friction = 0 }
force = { on = "b*", value = ["a * a.x", 0] }
note = [{ text = "a is at {a.x:.2f}, {{a.x}}" }, { text = "b1", on = "b1" }]
event = { when = "a.y < -3", kick = { a = [1, 0], b2 = ["a.vx", 0] }, remove = ["axle", "b2"], set = { a = 1 } }
shot = { select = "a", zoom = 2 }
"""


def edited(change, *arguments):
    def world_of(text):
        return World(parse_scene(Source("scene", text), "scene"), {})

    change(draft := Draft(SCENE), world_of(SCENE), *arguments)
    assert world_of(draft.text).terms
    return tomllib.loads(draft.text)


def test_renaming_spares_words_and_a_parameter_of_the_same_name():
    tables = edited(rename, "a", "load")
    assert tables["view"] == {
        "follow": "load",
        "frame": "load",
        "turning": True,
        "rulers": [[[0, 0], "load"], [[0, 0], [1, 0]]],
    }
    assert tables["event"]["kick"] == {"load": [1, 0], "b2": ["load.vx", 0]}
    assert (tables["event"]["when"], tables["event"]["set"]) == ("load.y < -3", {"a": 1})
    assert tables["rope"]["between"][0] == tables["shot"]["select"] == tables["contact"]["between"][0][0] == "load"
    assert tables["force"]["value"][0] == "a * load.x"
    assert tables["ball"][1]["mass"] == "a"
    assert tables["note"][0]["text"] == "a is at {load.x:.2f}, {{a.x}}"


@pytest.mark.parametrize(
    ("old", "kind", "key", "value"),
    [
        ("wheel", "rope", "between", ["a", {"over": "new"}, "b1"]),
        ("axle", "gear", "joins", ["new", "pin"]),
        ("axle", "event", "remove", ["new", "b2"]),
        ("b2", "track", "beads", "new"),
        ("b2", "force", "on", ["b*", "new"]),
        ("b2", "contact", "between", [["a", "cog"], ["b*", "new"]]),
    ],
)
def test_renaming_reaches_every_kind_of_key(old, kind, key, value):
    assert edited(rename, old, "new")[kind][key] == value


def test_deleting_shortens_sets_and_takes_what_cannot_stay():
    tables = edited(delete, "a")
    assert not {"rope", "force", "event"} & tables.keys()
    assert (tables["view"], tables["shot"], tables["note"]) == (
        {"rulers": [[[0, 0], [1, 0]]]},
        {"zoom": 2},
        [{"text": "b1", "on": "b1"}],
    )
    assert tables["contact"]["between"] == [["cog"], "b*"]

    tables = edited(delete, "wheel", "b2")
    assert "gear" not in tables
    assert (tables["rope"]["between"], tables["force"]["on"]) == (["a", "b1"], "b*")
    assert (tables["event"]["kick"], "remove" in tables["event"]) == ({"a": [1, 0]}, False)
    assert "beads" not in tables["track"]

    assert not {"force", "contact"} & edited(delete, "b1", "b2").keys()
