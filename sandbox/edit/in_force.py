"""What a key comes to in the built scene, whether or not the file gives it."""

from contextlib import suppress
from typing import Any

import numpy as np

from sandbox.document.schema import Document, table_class
from sandbox.errors import SceneError
from sandbox.physics.rotations import rotations_of
from sandbox.scene.block import Block
from sandbox.scene.expression import Expression, Number
from sandbox.scene.fields import Captioned
from sandbox.scene.source import Location
from sandbox.world.world import World

UNSTATED_SURFACE = 0.5  # a pair's friction and restitution, where neither states one


def value_of(world: World, place: Location, tree: Expression) -> float | None:
    """In the first copy. None if it changes as the scene runs."""
    block = next((block for block in world.blocks if block.location == place and block.count), None)
    with suppress(SceneError):
        block = block or Block(world.file, ("run",), world.file.document.run, world.parameters)
        return float(block.number("", tree)[0])
    return None


def unstated(world: World, place: Location, key: str) -> Any:
    """The value of a key that is left out; None where that means there is no such thing."""
    table = table_class(str(place[0])) if place else Document
    default = table.model_fields[table.attributes()[key]].get_default(call_default_factory=True)
    if isinstance(default, Number | Captioned):
        return default.value if isinstance(default, Number) else default.text
    if isinstance(default, str | int) or (isinstance(default, tuple) and default):
        return list(default) if isinstance(default, tuple) else default
    block = next((block for block in world.blocks if block.location == place and block.count), None)
    if block:
        return _of_thing(world, world.names_from(block)[0], key)
    settings = world.settings
    return {"gravity": _vector(world, settings.gravity), "zoom": 1.0}.get(key)


def _vector(world: World, values: np.ndarray) -> list[float]:
    return (values[: world.settings.dimensions] + 0.0).tolist()


def _of_thing(world: World, name: str, key: str) -> Any:
    element, _ = world.element(entity := world.ids[name])
    found: dict[str, Any] = {"name": name, "material": element.material, "repeat": 1}
    found["color"] = "#" + bytes((255 * world.looks.color[entity]).round().astype(np.uint8)).hex()
    if hasattr(element, "natural_length"):
        found["length"] = float(element.values(element.natural_length)[0])
    if (row := world.row(world.bodies, name)) is not None:
        body = world.bodies[[row]]
        surface, extent = world.bodies.surface, body.extent[0]

        def about_axes(values: np.ndarray) -> Any:
            return values.tolist() if world.settings.dimensions == 3 else float(values[2])

        def of_pairs(values: np.ndarray) -> float:
            """Its own; or else what everything that it can meet states, if that agrees."""
            meets = world.bodies.collide & (np.arange(len(values)) != row) & ~(world.bodies.fixed & body.fixed[0])
            others = np.unique(np.nan_to_num(values[meets], nan=UNSTATED_SURFACE))
            return float(np.nan_to_num(values[row], nan=others[0] if len(others) == 1 else UNSTATED_SURFACE))

        friction = of_pairs(surface.friction)
        found |= {
            "friction": friction,
            "static_friction": friction,
            "rolling_friction": 0.0,
            "restitution": of_pairs(surface.restitution),
            "collide": bool(body.collide[0]),
            "belt": 0.0,
            "velocity": _vector(world, body.velocity[0]),
            "spin": about_axes(body.spin[0]),
            "angle": about_axes(rotations_of(body.orientation)[0]),
            "inertia": about_axes(body.inertia[0]),
            "radius": float(extent[1]),
            **dict.fromkeys(("depth", "length", "height"), float(2 * extent[2])),
        }
    return ({"collide": True, "active": True} | found).get(key)
