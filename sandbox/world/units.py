"""The units of quantities, and of expressions where they follow."""

from collections.abc import Mapping
from functools import lru_cache

from sandbox.scene.expression import Call, Expression, Name, Number, names_in
from sandbox.scene.parser import normalise, parse
from sandbox.world.body_quantities import BODY_QUANTITIES
from sandbox.world.quantities import FORCE_PARTS
from sandbox.world.world import World

_parsed = lru_cache(256)(parse)


def unit_of(world: World, expression: str) -> str:
    """Empty where it is not known. A bare factor may be a conversion, so it leaves the unit unknown."""
    return unit_of_tree(world, _parsed(expression))


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def unit_of_tree(world: World, tree: Expression) -> str:
    match tree:
        case Name(text=name):
            owner, _, part = name.rpartition(".")
            if name in world.probes:
                probe = world.probes[name]  # one level only, as probes may nest without end
                return probe.unit or (
                    ""
                    if world.probes.keys() & set(names_in(probe.value.tree))
                    else unit_of_tree(world, probe.value.tree)
                )
            if owner in world.controllers:
                measure = world.controllers[owner].keys["measure"].tree
                return unit_of_tree(world, measure) if part in ("measure", "target", "error") else ""
            if name in world.parameters:
                return next(spec.unit for key, spec in world.file.document.params.items() if normalise(key) == name)
            return _unit_of_part(world, owner, part.lower())
        case Call("+" | "-" | "abs" | "min" | "max" | "hypot" | "mean" | "last", arguments):
            units = {unit_of_tree(world, argument) for argument in arguments if not isinstance(argument, Number)}
            return units.pop() if len(units) == 1 else ""
        case Call("asin" | "acos" | "atan" | "atan2"):
            return "rad"
        case Call("*" | "/" as sign, (first, second)) if (a := unit_of_tree(world, first)) and (
            b := unit_of_tree(world, second)
        ):
            return f"{a} {b}" if sign == "*" else "" if a == b else f"{a}/{b}" if b.isalpha() else f"{a}/({b})"
    return ""


def _unit_of_part(world: World, owner: str, part: str) -> str:
    units: Mapping[str, str] = FORCE_PARTS if "." in owner else BODY_QUANTITIES
    if not owner:
        return "s" if part == "t" else ""
    if owner in world.ids and owner not in world.body_rows:
        units = world.element(world.ids[owner])[0].quantities
    elif owner.lower() == "energy" and owner not in world.ids:
        return "J"
    return next((unit for name, unit in units.items() if name.lower() == part), "")
