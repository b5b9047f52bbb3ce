"""Damaged input either works or raises SceneError. FUZZ=10000 in the environment tries that many of each."""

import json
import os
import random
import re
from contextlib import suppress
from pathlib import Path

from support import build, shipped

import sandbox
from sandbox.edit.draft import Draft
from sandbox.resources import shipped_scenes
from sandbox.scene.source import Source
from sandbox.session.mistakes import all_mistakes

ROUNDS = int(os.environ.get("FUZZ", 150))
VALUES = [
    *("0", "-1", "1e308", "1e-320", "nan", "inf", "true", '""', '"t"', '"9^9^9^9"', '"0/0"', '"i"', "1e12", "0.5"),
    *(
        "[]",
        "[[]]",
        "{}",
        "[0, 0]",
        "[1, 2, 3]",
        '["a", 1]',
        "{ body = 1 }",
        "1979-05-27",
        '"{"',
        '"a{i}"',
        '"\\u0000"',
    ),
    *('"random()"', '"ground"', '"energy.total"', "[[0, 0], [0, 0]]", '"__import__(1)"', "9" * 400),
]
TOKENS = [
    *"()+-*/^%,.<>={}[]1209e _²π−×'",
    "if ",
    " else ",
    "sin(",
    "max(",
    "t",
    "bob1.",
    "rod.",
    "x",
    "fx",
    "random()",
    "{i}",
]
SMALL = [path.read_text("utf-8") for name, path in shipped_scenes().items() if len(shipped(name).world.names) < 60]


def damaged(text, chance):
    lines = text.split("\n")
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(lines)), chance.choice(chance.choice(SMALL).split("\n"))
        key, line, value = lines[at].partition("=")[0], lines[at], chance.choice(VALUES)
        numbers = list(re.finditer(r'-?\d+\.?\d*|"[^"]*"', line)) or [re.match("", line)]
        swapped = (number := chance.choice(numbers)) and line[: number.start()] + value + line[number.end() :]
        lines[at] = chance.choice(["", other, f"{line}\n{other}", f"{key}= {value}", swapped, swapped, line[:-1]])
    return "\n".join(lines)


def test_damaged_scenes():
    loaded = 0
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        text = damaged(chance.choice(SMALL), chance)
        try:
            scene = sandbox.Scene(build(text))
        except sandbox.SceneError:
            with suppress(sandbox.SceneError):
                assert all(mistake.startswith("fuzz") for mistake in all_mistakes(Source("fuzz", text), {}))
            continue
        loaded += 1
        assert Draft(text).text.strip() == text.strip()
        with suppress(sandbox.SceneError, sandbox.RunError):
            scene.start(["verlet"]).advance(0)
    assert 0.1 * ROUNDS < loaded < 0.9 * ROUNDS


def test_random_expressions():
    simulation, read = sandbox.load("rod-pendulum").start(["auto"]), 0
    for seed in range(20 * ROUNDS):
        chance = random.Random(seed)
        with suppress(sandbox.SceneError):
            read += isinstance(simulation.value("".join(chance.choices(TOKENS, k=chance.randint(1, 7)))), float)
    assert read > ROUNDS / 3


def test_damaged_sessions(tmp_path):
    fixtures = sorted((Path(__file__).parents[1] / "session" / "fixtures").glob("*.session"))
    odd = [None, -1, 0, 1e300, "", "x", [], [1e308] * 3, {}, {"m1": "1/0"}, ["pymunk@0"], True, 10**30, "\ud800"]
    played = 0
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        lines = [json.loads(line) for line in chance.choice(fixtures).read_text("utf-8").splitlines()]
        line = chance.choice([lines[0], *chance.choices(lines, k=3)])
        line[chance.choice([*line, "keep"])] = chance.choice(odd)
        (path := tmp_path / "damaged.session").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
        with suppress(sandbox.SceneError, sandbox.RunError):
            sandbox.load(path).start().advance(1.5)
            played += 1
    assert 0.1 * ROUNDS < played < 0.9 * ROUNDS
