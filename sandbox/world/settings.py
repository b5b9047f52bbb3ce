"""A scene's settings, as numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.block import Block
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import usual_gravity


@dataclass(frozen=True)
class UserMethod:
    name: str
    tableau: tuple[tuple[float, ...], ...] = ()  # the rows of a, then b
    weights: tuple[float, ...] = ()


@dataclass(frozen=True)
class Settings:
    dimensions: int
    gravity: Floats
    zero_height: float
    gravitation: float
    collisions: bool
    multiplies: bool  # whether a pair's friction and restitution are the products of its two bodies'
    dt: float
    duration: float
    speed: float
    flat: bool
    up: str
    azimuth: float | None
    elevation: float | None
    pymunk: dict[str, float]
    methods: tuple[UserMethod, ...]


def read_settings(file: SceneFile, parameters: dict[str, float]) -> Settings:
    document = file.document
    world, run, view, pymunk = (
        Block(file, (name,), getattr(document, name), parameters) for name in ("world", "run", "view", "pymunk")
    )
    gravitation, gravity = float(world.not_negative("gravitation")[0]), world.vector("gravity")[0]
    if document.world.gravity is None:
        gravity = np.array([0.0, 0.0 - usual_gravity(file), 0.0])
    methods = [Block(file, ("method", index), spec, parameters) for index, spec in enumerate(document.method)]
    return Settings(
        dimensions=document.world.dimensions,
        gravity=gravity,
        zero_height=float(world.number("zero_height")[0]),
        gravitation=gravitation,
        collisions=bool(world.flag("collisions")[0]),
        multiplies=document.world.combine == "product",
        dt=float(run.positive("dt")[0]),
        duration=float(run.positive("duration")[0]),
        speed=float(run.positive("speed")[0]),
        flat=document.view.mode == "2d",
        up=document.view.up,
        azimuth=None if document.view.azimuth is None else float(view.number("azimuth")[0]),
        elevation=None if document.view.elevation is None else float(view.number("elevation")[0]),
        pymunk=_pymunk(pymunk),
        methods=tuple(map(_method, methods)),
    )


def _pymunk(block: Block[Any]) -> dict[str, float]:
    given = {key: float(block.not_negative(key)[0]) for key, value in block.spec if value is not None}
    iterations = given.get("iterations", 1.0)
    block.require(
        "iterations",
        iterations.is_integer() and 1 <= iterations <= 100_000,
        tr("must be a whole number from 1 to 100,000"),
    )
    block.require("error_bias", given.get("error_bias", 0) <= 1, tr("must be from 0 to 1"))
    return given


def _method(block: Block[Any]) -> UserMethod:
    def numbers(key: str, entries: Any) -> tuple[float, ...]:
        return tuple(float(block.number(key, entry)[0]) for entry in entries)

    spec = block.spec
    block.require("name", spec.name and "@" not in spec.name, tr("a method needs a name without '@'"))
    by_tableau = spec.a is not None and spec.b is not None and spec.weights is None
    by_weights = spec.a is None and spec.b is None and spec.weights is not None
    block.require("name", by_tableau or by_weights, tr("a method needs either 'a' and 'b', or 'weights'"))
    key = "b" if by_tableau else "weights"
    weights = numbers(key, getattr(spec, key))
    block.require(key, abs(sum(weights) - 1) < 1e-6, tr("must add up to 1, not {weights:.9g}", weights=sum(weights)))
    if by_weights:
        return UserMethod(spec.name, weights=weights)
    rows = [numbers("a", row) for row in spec.a]
    if len(rows) == len(weights) - 1:  # books often leave out the empty first row
        rows.insert(0, ())
    block.require(
        "a", len(rows) == len(weights), tr("needs a row for each of the {count} entries of 'b'", count=len(weights))
    )
    explicit = not any(any(row[stage:]) for stage, row in enumerate(rows))
    block.require("a", explicit, tr("must be zero on and above the diagonal: only explicit methods can be given"))
    return UserMethod(spec.name, tableau=(*(row[:stage] for stage, row in enumerate(rows)), weights))
