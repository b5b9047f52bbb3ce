"""Shorthand for tests: scenes from dictionaries, and the command as a user runs it."""

import json
import subprocess
import sys

import av
import numpy as np

from sandbox.api import Scene
from sandbox.document.load import parse_scene, read_scene
from sandbox.scene.source import Source
from sandbox.world.build import Build, Setup

G = 9.81
WEIGHTLESS = {"gravity": [0, 0], "collisions": False}
SMOOTH = {"collisions": False}
SPACE = {"dimensions": 3, "collisions": False}


def _toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(entry)}" for key, entry in value.items()) + " }"
    if isinstance(value, list | tuple | np.ndarray):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value.item() if isinstance(value, np.generic) else value, ensure_ascii=False)


def toml(**tables):
    return "".join(f"{name} = {_toml(table)}\n" for name, table in tables.items())


def build(text="", **tables):
    return Build(Setup(parse_scene(Source("test.toml", text + toml(**tables)), "test")))


def scene(text="", **tables):
    return Scene(build(text, **tables))


def shipped(name, solvers=(), **parameters):
    return Build(Setup(read_scene(name), parameters, solvers))


def bar(name, start, end, **keys):
    return {"name": name, "from": start, "to": end, **keys}


def vectors(result, prefix, axes="xyz"):
    """Rows of, say, (bob.vx, bob.vy, bob.vz) for the prefix "bob.v"."""
    return np.column_stack([result[prefix + axis] for axis in axes])


def worst(values):
    return np.abs(values).max()


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "sandbox", *map(str, arguments)], capture_output=True, text=True, **options
    )


def decode(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
