"""The vocabulary of quantities: what each name means, as a formula."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from sandbox.errors import SceneError, suggest
from sandbox.formula.derivatives import Load
from sandbox.formula.graph import TIME, ZERO, Node, apply, where
from sandbox.formula.laws import Pairs, Term
from sandbox.formula.leaves import Body, Taken, derived, parameter, stored, summed
from sandbox.language import tr
from sandbox.physics import model, state
from sandbox.physics.bundle import Ints
from sandbox.physics.touches import ContactPart
from sandbox.scene.source import Mistake
from sandbox.world.absence import where_present
from sandbox.world.body_quantities import BODY_QUANTITIES, body_parts, body_quantity, system_parts, system_quantity
from sandbox.world.components import Formula
from sandbox.world.fields import FIELDS
from sandbox.world.solid import Solid
from sandbox.world.store import ComponentStore
from sandbox.world.tracing import CONTACT, Tracer

ACCOUNT = ("kinetic", "potential", "total", "input", "lost", "error")
LEDGER, MEASURED = "ledger", "measured"  # the regions at the start of the state, and of the derived values
FORCE_PARTS = {"fx": "N", "fy": "N", "fz": "N", "torque": "N m", "normal": "N", "friction": "N"}
KINEMATIC_UNITS = ("m", "m/s", "rad", "rad/s", "s")  # any other quantity of what is absent reads 0
MOST_SOURCES = 200  # tables that the copies of one name with braces may lie in

Maker = Callable[[Ints], Node]  # gives a quantity for chosen copies of its owner


def default_columns(world: ComponentStore) -> list[str]:
    planar = world.settings.dimensions == 2
    parts = ("x", "y", "vx", "vy", "angle", "spin") if planar else ("x", "y", "z", "vx", "vy", "vz", "wx", "wy", "wz")
    bodies = [f"{name}.{part}" for name in world.names_in(world.bodies[world.moving]) for part in parts]
    energies = [f"energy.{part}" for part in ACCOUNT]
    return [*bodies, *energies, *world.probes, *(f"{name}.output" for name in world.controllers)]


def suggestions(world: ComponentStore, selected: str | None) -> list[str]:
    """Quantities to pick from, the selected entity's first."""
    dimensions, found = world.settings.dimensions, []
    for name in dict.fromkeys([selected or "", *world.names[1:40]]):
        if (body := world.row(world.bodies, name)) is not None:
            found += [f"{name}.{part}" for part in body_parts(dimensions) if not world.bodies.fixed[body]]
        elif name in world.ids and name not in world.probes:
            found += [f"{name}.{part}" for part in world.element(world.ids[name])[0].quantities]
    whole = ["t", *list(world.probes)[:40], *(f"energy.{part}" for part in ACCOUNT)]
    whole += [f"system.{part}" for part in system_parts(dimensions) if "system" not in world.ids]
    return found + whole if selected else whole + found


def _energy(part: str) -> Node:
    kinetic, potential = derived(MEASURED, model.KINETIC), derived(MEASURED, model.POTENTIAL)
    fed, lost, start = (stored(LEDGER, entry) for entry in (state.INPUT, state.LOST, state.STARTING_ENERGY))
    total = kinetic + potential
    return dict(zip(ACCOUNT, (kinetic, potential, total, fed, lost, total - start + (lost - fed)), strict=True))[part]


class Vocabulary:
    def __init__(self, world: ComponentStore, field_terms: Callable[[], list[Term | Pairs]]) -> None:
        self.parameters, self._field_terms = world.parameters, field_terms
        self.world, self._open = world, list[tuple[Hashable, str]]()
        self._body = cache(lambda row: Body(np.array([row]), world.settings.dimensions))
        self._meaning = cache(self._find)

    def formula(self, formula: Formula) -> Node:
        """An expression whose indices and random numbers have been filled in."""
        try:
            return Tracer(self).trace(formula.tree)
        except SceneError as error:
            if isinstance(error, Mistake) or not formula.location:
                raise
            raise self.world.file.source.error(formula.location, error) from None

    def meaning(self, name: str, bound: Mapping[str, Node | Body]) -> Node:
        """A user's own name wins over a bound one."""
        owner, _, part = name.partition(".")
        found = bound.get(owner.lower())
        if found is None or owner in (self.world.ids if part else self.world.probes):
            return self._meaning(name)
        if isinstance(found, Body):
            return self._of_body(self._part(owner, part, self._body_parts), found)
        if part:
            raise SceneError(tr("'{owner}' has no parts", owner=owner))
        return found

    def meanings(self, names: list[str]) -> Node:
        """One name for each copy."""
        groups, makers = defaultdict[Hashable, list[tuple[int, int]]](list), dict[Hashable, Maker]()
        for copy, name in enumerate(names):
            group, makers[group], index = self._locate(name)
            groups[group].append((copy, index))
        if len(groups) > MOST_SOURCES:
            raise SceneError(
                tr(
                    "the copies of one name may refer to at most {most_sources} different tables",
                    most_sources=MOST_SOURCES,
                )
            )
        result = None
        for group, places in groups.items():
            copies, indices = np.array(places).T
            chosen, inside = np.full(len(names), indices[0]), np.zeros(len(names))
            chosen[copies], inside[copies] = indices, 1
            node = makers[group](chosen)
            result = node if result is None else where(parameter(inside, often_zero=True), node, result)
        return result or ZERO

    def _find(self, name: str) -> Node:
        _, make, index = self._locate(name)
        return make(np.array([index]))

    def _locate(self, name: str) -> tuple[Hashable, Maker, int]:
        """Names of one group differ only in which copy they are."""
        world, (*owners, part) = self.world, name.split(".")
        if len(owners) == 1 and (row := world.body_rows.get(owners[0])) is not None:
            part = self._part(owners[0], part, self._body_parts)
            return part, lambda rows: self._of_body(part, self._bodies(rows)), row
        if name in world.probes and world.element(world.ids[name])[0].is_chained:
            return name, lambda _: self._guarded(name, name, lambda: self.formula(world.probes[name].value)), 0
        if name in world.probes or (len(owners) == 1 and owners[0] in world.ids):
            element, copy = world.element(world.ids[owners[0] if owners else name])
            part = self._part(owners[0], part, element.quantities) if owners else "value"
            return (element, part), partial(self._of_element, name, element, part), copy
        return name, lambda _: self._single(name, owners, part), 0

    def _bodies(self, rows: Ints) -> Body:
        return self._body(int(rows[0])) if len(rows) == 1 else Body(rows, self.world.settings.dimensions)

    @cached_property
    def _body_parts(self) -> list[str]:
        return body_parts(self.world.settings.dimensions, every=True)

    def _of_body(self, part: str, body: Body) -> Node:
        return body_quantity(self.world, body, part)

    def _guarded(self, place: Hashable, name: str, trace: Callable[[], Node]) -> Node:
        places = [each for each, _ in self._open]
        if place in places:
            circle = [earlier for _, earlier in self._open[places.index(place) :]]
            raise SceneError(tr("defined in a circle: {value}", value=" → ".join([*circle, name])))
        self._open.append((place, name))
        try:
            return trace()
        except RecursionError:
            raise SceneError(tr("probes refer to each other too deeply")) from None
        finally:
            self._open.pop()

    def _of_element(self, name: str, element: Any, part: str, copies: Ints) -> Node:
        node = self._guarded((element, part), name, lambda: getattr(element, part))
        if element.quantities.get(part, "s") not in KINEMATIC_UNITS and element.block.kind != "event":
            node = where_present(self.world.present[element.entities], node)
        return node if element.block.count == 1 else Taken(copies).nodes([node])[0]

    def _part(self, owner: str, part: str, parts: Any) -> str:
        if part in parts:
            return part
        if (found := next((each for each in parts if each.lower() == part.lower()), None)) is None:
            hint = suggest(part, parts) if parts else tr("; its force on a body is '{owner}.BODY.fx'", owner=owner)
            raise SceneError(tr("'{owner}' has no quantity '{part}'{hint}", owner=owner, part=part, hint=hint))
        return found

    def _single(self, name: str, owners: list[str], part: str) -> Node:
        world = self.world
        if len(owners) > 2:
            raise SceneError(tr("'{name}' is not a quantity", name=name))
        if len(owners) == 2:
            if (body := world.body_rows.get(owners[1])) is None:
                raise SceneError(
                    tr("there is no body '{owners}'{hint}", owners=owners[1], hint=suggest(owners[1], world.body_rows))
                )
            return self._force(owners[0], body, self._part(".".join(owners), part, FORCE_PARTS))
        if not owners:
            return self._bare(name)
        if owners[0].lower() == "energy":
            return _energy(self._part(owners[0], part, ACCOUNT))
        if owners[0].lower() == "system":
            return system_quantity(world, self._part(owners[0], part, system_parts(3)))
        if owners[0].lower() in (*FIELDS, "hand"):
            self._part(owners[0], part, ())
        raise SceneError(
            tr(
                "nothing is named '{owners}'{hint}",
                owners=owners[0],
                hint=suggest(owners[0], ["energy", "system", *world.ids]),
            )
        )

    def _bare(self, name: str) -> Node:
        world = self.world
        if name in world.parameters:
            return parameter(world.parameters[name])
        if name.lower() in ("t", "impacts"):
            return TIME if name.lower() == "t" else stored(LEDGER, state.IMPACTS)
        if name in world.ids:
            parts = BODY_QUANTITIES if name in world.body_rows else world.element(world.ids[name])[0].quantities
            raise SceneError(
                tr("'{name}' needs a part, as in '{name}.{parts}'", name=name, parts=next(iter(parts), "BODY.fx"))
            )
        raise SceneError(
            tr(
                "'{name}' is not known{hint}",
                name=name,
                hint=suggest(name, ["t", "impacts", *world.parameters, *world.probes]),
            )
        )

    def _force(self, source: str, body: int, part: str) -> Node:
        world, axis = self.world, "xyz".find(part[1:])
        if part == "torque" and world.settings.dimensions == 3:
            raise SceneError(tr("a source's torque on a body is a quantity only in 2D"))
        if (row := world.body_rows.get(source)) is not None:
            solid, copy = world.element(world.ids[source]) if row else (None, 0)
            on_bead = solid.bead_force(copy, body, part) if isinstance(solid, Solid) else None
            if on_bead is None:
                row = solid.carriers[copy] if isinstance(solid, Solid) else row
                wanted = ContactPart(axis) if part[0] == "f" and axis >= 0 else ContactPart[part.upper()]
                return derived(CONTACT, (body * len(world.bodies) + row) * len(ContactPart) + wanted)
            if part in ("normal", "friction"):
                return on_bead
        if part in ("normal", "friction"):
            raise SceneError(tr("only the contact of two bodies has a '{part}' part", part=part))
        if source not in world.ids and source.lower() == "hand":
            return self._hand(body, part)
        if source not in world.ids and source.lower() not in FIELDS:
            raise SceneError(
                tr(
                    "nothing is named '{source}'{hint}",
                    source=source,
                    hint=suggest(source, [*FIELDS, "hand", *world.ids]),
                )
            )
        found = self._loads_on(source, body)
        if not found and source in world.ids:
            raise SceneError(
                tr("'{source}' does not act on '{names}'", source=source, names=world.names[world.bodies.entity[body]])
            )
        return summed(
            (len(copies), Taken(copies).nodes([load.torque.z if part == "torque" else load.force[axis]])[0])
            for copies, load in found
        )

    def _loads_on(self, source: str, body: int) -> list[tuple[Ints, Load]]:
        world, found = self.world, []
        if source in world.ids:
            entity, element = world.ids[source], world.element(world.ids[source])[0]
            if (element, "terms") in [place for place, _ in self._open]:
                raise SceneError(tr("defined in a circle: '{source}' depends on its own force", source=source))
            self._open.append(((element, "terms"), source))
            try:
                terms: list[Term | Pairs] = element.located_terms
            finally:
                self._open.pop()
        else:
            entity, terms = FIELDS[source.lower()], self._field_terms()
        for each in terms:
            term = each.term(np.array([body])) if isinstance(each, Pairs) else each
            for role, load in term.loads.items():
                copies = np.flatnonzero((term.entity == entity) & (role.rows == body) & (not role.is_controller))
                found += [(copies, load)] if len(copies) else []
        return found

    def _hand(self, body: int, part: str) -> Node:
        if part == "torque":
            raise SceneError(tr("the hand has only a force: 'hand.BODY.fx'"))
        held = apply("==", stored(LEDGER, state.HELD), parameter(body))
        return where(held, derived(MEASURED, model.HAND_FORCE + "xyz".index(part[1])), ZERO)
