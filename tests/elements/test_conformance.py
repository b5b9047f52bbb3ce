"""Every element of the registry is held to the same rules, each in a small scene."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from support import G, bar, scene, worst

import sandbox
from sandbox.document import load
from sandbox.elements import ELEMENTS
from sandbox.formula.laws import Pairs
from sandbox.physics.frames import bare_frames
from sandbox.physics.preparation import nudge
from sandbox.physics.state import TIME, copy_state

BALL = {"name": "b", "position": [0.6, 0.2], "velocity": [-0.1, 0.3]}
BOX = {"name": "b", "position": [0.6, 0.2], "size": [0.4, 0.2]}
HUNG = {"spring": {"between": [[0, 1], {"body": "b", "at": [0.65, 0.25]}], "stiffness": 30}}
WHEELS = [{"name": name, "position": [x, 0], "radius": 0.2} for name, x in (("b", 0), ("c", 0.4))]
SCENES = {
    "ball": {"ball": BALL | {"drag": 0.2}, **HUNG},
    "box": {"box": BOX, **HUNG},
    "bar": {"bar": bar("b", [0.3, 0], [0.9, 0.4]), **HUNG},
    "cylinder": {"cylinder": BALL | {"bore": 0.05}, **HUNG},
    "ellipsoid": {"ellipsoid": BALL | {"radii": [0.2, 0.1]}, **HUNG},
    "polygon": {"polygon": {"name": "b", "vertices": [[0.4, 0], [0.9, 0], [0.7, 0.2], [0.6, 0.5]]}, **HUNG},
    "pole": {
        "pole": {"name": "p", "position": [0, 1]},
        "ball": BALL,
        "spring": {"between": ["p", "b"], "stiffness": 9},
    },
    "wall": {"wall": {"position": [0.6, 0.1], "normal": [0, 1], "friction": 0.1}, "box": BOX | {"velocity": [1, 0]}},
    "spring": {"ball": BALL, "spring": {"between": [[0, 1], "b"], "tension": "40*stretch^3 + 0.3*rate"}},
    "damper": {"ball": BALL, "damper": {"between": [[0, 1], "b"], "damping": 2}},
    "rod": {"ball": BALL, "rod": {"between": [[0, 0], "b"]}},
    "rope": {"ball": BALL | {"velocity": [0, 0]}, "rope": {"between": [[0, 1], "b"]}},
    "hinge": {"box": BOX, "hinge": {"joins": "b", "at": [0.4, 0.2], "stiffness": 2, "damping": 0.02}},
    "rail": {"box": BOX, "rail": {"joins": "b", "direction": [2, 1]}},
    "weld": {"box": BOX, "ball": {"name": "c", "position": [1, 0.2]}, "weld": {"joins": ["b", "c"]}, **HUNG},
    "gear": {
        "cylinder": WHEELS,
        "hinge": [{"name": f"h{each['name']}", "joins": each["name"], "at": each["position"]} for each in WHEELS],
        "gear": {"joins": ["hb", "hc"], "ratio": -1},
        "torque": {"on": "c", "value": 0.1},
    },
    "track": {
        "ball": {"name": "b", "position": [1, 1]},
        "track": {"path": ["s", "s^2"], "range": [-2, 2], "beads": "b"},
    },
    "force": {"ball": BALL, "force": {"on": "b", "value": ["sin(3*t)", "-self.vy"]}},
    "torque": {"box": BOX, "torque": {"on": "b", "value": "0.1*cos(t) - 0.2*self.angle"}},
    "potential": {"ball": BALL, "potential": {"on": "b", "value": "5*self.y^4 + self.x*self.y"}},
    "constraint": {"ball": {"name": "b", "position": [1, 1]}, "constraint": {"holds": "b.y == b.x^2"}},
    "contact": {
        "wall": {"name": "w", "position": [0.6, 0.1], "normal": [0, 1]},
        "box": BOX | {"velocity": [1, 0]},
        "contact": {"between": ["w", "b"], "friction": 0.1},
    },
    "fluid": {"ball": BALL | {"mass": 2}, "fluid": {"level": 0.22, "drag": 1}},
    "event": {"ball": BALL, "event": {"when": "b.y < 0", "kick": {"b": [0, 1]}}},
    "pid": {
        "ball": BALL,
        "pid": {"name": "c", "measure": "b.x", "kp": 9, "ki": 1, "kd": 2, "filter": 0.1},
        "force": {"on": "b", "value": ["c.output", 0]},
    },
    "probe": {"ball": BALL, "probe": {"name": "p", "value": "b.x"}, "force": {"on": "b", "value": ["-p", 0]}},
    "plot": {"ball": BALL, "plot": {"y": "b.x"}},
}
every_element = pytest.mark.parametrize("kind", ELEMENTS)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@cache
def example(kind):
    assert kind in SCENES[kind]
    return scene(run={"duration": 0.5}, **SCENES[kind])


def place(result):
    return np.array([result[f"b.{part}"][-1] for part in ("x", "y", "angle")])


def check_rates(build, astray=0.02, measures=("energy", "measure", "gap")):
    """From a state that breaks every joint, as the motion itself would test a held measure with 0 = 0."""
    random, states = np.random.default_rng(1), []
    middle = copy_state(build.model, build.start)
    free = build.model.bodies.inverse_mass > 0
    nudge(build.model, middle, astray * random.normal(size=free.shape) * free)
    middle.motion[:] = random.normal(size=free.shape) * free
    for step in (-1e-5, 0, 1e-5):
        nudge(build.model, state := copy_state(build.model, middle), step * middle.motion)
        state.ledger[TIME] += step
        states.append(state.values)
    for term in (each.term() if isinstance(each, Pairs) else each for each in build.world.terms):
        for law in term.laws:
            for measure in filter(None, (getattr(law, name, None) for name in measures)):
                program = build.compiled.program([(len(term), [measure, law.rate])])
                before, now, after = build.observe(program, bare_frames(np.array(states)))
                assert now[1::2] == approx((after - before)[::2] / 2e-5, rel=1e-6, abs=1e-8)


@every_element
def test_derivatives_match_finite_differences(kind):
    if kind == "track":  # a bead's measures hold only on it, and the gaps to its ends are measured along chords
        check_rates(example(kind)._build, 0, ["energy", "measure"])
    else:
        check_rates(example(kind)._build)


@every_element
def test_the_account_closes_and_a_saved_copy_runs_alike(kind, tmp_path):
    result = example(kind).run(every=0.05)
    assert worst(result["energy.error"]) < 1e-7 * G
    assert np.diff(result["energy.lost"]).min() > -1e-12
    assert worst(place(result) - place(example(kind).run(duration=0))) > 0.01
    example(kind).save(tmp_path / "copy.toml")
    assert place(sandbox.load(tmp_path / "copy.toml").run()).tolist() == place(result).tolist()


@every_element
def test_symbols_agree_with_numbers(kind):
    """`equations` refuses whatever fails its own comparison with the solver's accelerations."""
    assert example(kind).equations().motion


@every_element
def test_pymunk_converges_or_stands_aside(kind):
    exact = place(example(kind).run())
    if kind in ("track", "constraint"):
        with pytest.raises(sandbox.SceneError, match=f"pymunk cannot run.*{kind}"):
            example(kind).run("pymunk")
        return
    coarse, fine = (worst(place(example(kind).run("pymunk", dt=dt, every=0.5)) - exact) for dt in (1 / 200, 1 / 1600))
    assert fine < max(coarse / 3, 1e-5)


@every_element
def test_it_is_drawn(kind, tmp_path):
    simulation = example(kind).start("auto")
    simulation.advance(0.1)
    simulation.record(tmp_path / "still.png", size=(160, 90), background="transparent", hide="title,legend,clock")
    assert 0.005 < (np.asarray(Image.open(tmp_path / "still.png"))[..., 3] > 0).mean() <= 1


def test_the_manuals_new_element(monkeypatch):
    from pydantic import create_model

    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")
    code, names = re.search(r"```element\n(.*?)```", page, re.S)[1], {}
    assert len(code.splitlines()) < 60
    exec(code, names)
    keys = names["Bumper"].Keys
    table = (tuple[keys, ...], ())
    monkeypatch.setattr(load, "Document", create_model("Document", __base__=load.Document, bumper=table))
    ball = {"name": "b", "position": [0, 0.5]}
    elastic, damped = (
        scene(ball=ball, bumper=[{"name": "s", "on": "b", "stiffness": 1e4, "damping": c}]) for c in (0, 90)
    )
    depth = elastic.run(until="b.vy > 0")["s.depth"][-1]
    assert 1e4 * depth**2.5 / 2.5 == approx(G * (0.5 + depth))
    result = damped.run(duration=1)
    assert result["energy.lost"][-1] > 0.1
    assert worst(result["energy.error"]) < 1e-6
    assert damped.run("pymunk", dt=1e-3, duration=0.5)["b.y"][-1] == approx(result["b.y"][120], abs=0.01)
    check_rates(scene(ball=ball, bumper=[{"on": "b", "stiffness": 1, "level": 1}])._build)
