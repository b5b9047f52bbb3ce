"""The quantities of a body, and of all moving bodies together."""

from collections.abc import Callable

from sandbox.formula.graph import Node
from sandbox.formula.leaves import Body, summed
from sandbox.formula.vector import Vector, invert, rotate
from sandbox.world.changing_mass import mass_of
from sandbox.world.fields import height_energy
from sandbox.world.store import ComponentStore


def spin_momentum(body: Body) -> Vector:
    """About its centre of mass."""
    moments = [body.attribute(f"inertia_{axis}") for axis in "xyz"]
    if body.dimensions == 2:
        return body.spin * moments[2]
    own = rotate(invert(body.orientation), body.spin)
    return rotate(body.orientation, Vector(*(moment * part for moment, part in zip(moments, own, strict=True))))


def kinetic_energy(world: ComponentStore, body: Body) -> Node:
    return (mass_of(world, body) * body.velocity.dot(body.velocity) + body.spin.dot(spin_momentum(body))) / 2


_VECTORS: dict[str, tuple[str, Callable[[ComponentStore, Body], Vector]]] = {
    "": ("m", lambda _, body: body.position),
    "v": ("m/s", lambda _, body: body.velocity),
    "a": ("m/s²", lambda _, body: body.acceleration),
    "p": ("kg m/s", lambda world, body: body.velocity * mass_of(world, body)),
    "w": ("rad/s", lambda _, body: body.spin),
    "L": (
        "kg m²/s",
        lambda world, body: body.position.cross(body.velocity) * mass_of(world, body) + spin_momentum(body),
    ),
    "q": ("", lambda _, body: body.orientation[1]),
}
_SCALARS: dict[str, tuple[str, Callable[[ComponentStore, Body], Node]]] = {
    "angle": ("rad", lambda _, body: body.angle),
    "spin": ("rad/s", lambda _, body: body.spin.z),
    "alpha": ("rad/s²", lambda _, body: body.angular_acceleration.z),
    "qw": ("", lambda _, body: body.orientation[0]),
    "speed": ("m/s", lambda _, body: body.velocity.length),
    "kinetic": ("J", kinetic_energy),
    "potential": ("J", height_energy),
    "energy": ("J", lambda world, body: kinetic_energy(world, body) + height_energy(world, body)),
    "mass": ("kg", mass_of),
    "charge": ("C", lambda _, body: body.attribute("charge")),
}
BODY_QUANTITIES = {prefix + axis: unit for prefix, (unit, _) in _VECTORS.items() for axis in "xyz"} | {
    part: unit for part, (unit, _) in _SCALARS.items()
}
_PLANAR_ONLY, _SPATIAL_ONLY = {"angle", "spin", "alpha"}, {"qw", "qx", "qy", "qz"}
_OUT_OF_PLANE = {"z", "vz", "az", "pz", "wx", "wy", "wz", "Lx", "Ly"}  # known in 2D too, but not worth offering


def body_parts(dimensions: int, every: bool = False) -> list[str]:
    unwanted = _PLANAR_ONLY if dimensions == 3 else _SPATIAL_ONLY if every else _SPATIAL_ONLY | _OUT_OF_PLANE
    return [part for part in BODY_QUANTITIES if part not in unwanted]


def body_quantity(world: ComponentStore, body: Body, part: str) -> Node:
    if part in _SCALARS:
        return _SCALARS[part][1](world, body)
    return _VECTORS[part[:-1]][1](world, body)["xyz".index(part[-1])]


def system_parts(dimensions: int) -> list[str]:
    vectors = [prefix + axis for prefix in ("", "v", "p", "L") for axis in "xyz"]
    return ["mass", *(part for part in vectors if dimensions == 3 or part not in _OUT_OF_PLANE)]


def system_quantity(world: ComponentStore, part: str) -> Node:
    rows = world.moving[world.present[world.bodies.entity[world.moving]]]
    body = Body(rows, world.settings.dimensions)

    def over_all(each: Node) -> Node:
        return summed([(len(rows), each)])

    own, mass = body_quantity(world, body, part), mass_of(world, body)
    return over_all(own) if part[0] in "mpL" else over_all(mass * own) / over_all(mass)
