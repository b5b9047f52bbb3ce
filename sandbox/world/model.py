"""Compiles a World into the physics Model, and gives its starting State."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from sandbox.errors import SceneError
from sandbox.formula.graph import READING, Node, ordered, total
from sandbox.formula.laws import Account, Acts, Holds, Limits, Pairs, Restores, Slips, Stores, Term
from sandbox.formula.leaves import Body, Taken, parameter
from sandbox.formula.pulses import pulse_indicators
from sandbox.physics.bundle import Ints
from sandbox.physics.joints.sparsity import arrange
from sandbox.physics.model import ACCELERATIONS, VARIABLE, Batches, Model, Program, Rows, Sparsity, StopKind, Stops
from sandbox.physics.state import offsets
from sandbox.world.body_quantities import kinetic_energy
from sandbox.world.colliders import build_shapes, can_touch, joined_pairs
from sandbox.world.element import EVENTS, ORDERS
from sandbox.world.freedoms import build_bodies, turning_bodies, twisted_bodies
from sandbox.world.lowering import FIXED, SLIDING, TURNING, Batch, Layout, assembled
from sandbox.world.pairs import is_searched, pair_laws
from sandbox.world.programs import Block, Linker, Regions
from sandbox.world.quantities import LEDGER, MEASURED
from sandbox.world.recipes import force_batches, row_batches, stop_batches, sum_batches, typed_formulas
from sandbox.world.switches import Switch
from sandbox.world.tracing import reads_reactions
from sandbox.world.world import World

MOST_WATCHED_PAIRS = 2000  # for narrow hills. Among more bodies that would cost more than the forces do.


class Compiled:
    """A World's Model, with what is needed to compile more quantities against it."""

    def __init__(self, world: World) -> None:
        self.world, self.regions = world, Regions()
        joined = joined_pairs(world)
        solid, self.twisted = can_touch(world, joined) & world.present[world.bodies.entity], twisted_bodies(world)
        bodies = build_bodies(world, turning := turning_bodies(world, solid) | self.twisted)
        freedom = np.where(world.bodies.fixed & ~world.bodies.given, FIXED, np.where(turning, TURNING, SLIDING))
        self.layout = Layout(bodies, world.bodies.orientation, freedom)
        searched = [term for term in world.terms if isinstance(term, Pairs) and is_searched(world, term)]
        self.terms = terms = [
            each.term() if isinstance(each, Pairs) else each for each in world.terms if each not in searched
        ]

        rows = [
            (term, geometry, bias)
            for term in terms
            for geometry, bias in self._blamed(term, row_batches, term.of_kind(Holds), len(term))
        ]
        stops = [(term, law) for term in terms for law in term.of_kind(Limits | Slips)] + world.switches
        sparsity, row_entity, driven = self._number_rows(rows)
        self._place_regions(len(row_entity), stops)
        linker = self._linker()
        linker.link(node for term in terms if term.key for law in term.of_kind(Acts) for node in (law.force,))
        linker.link(law.argument for _, law in world.switches)
        self.layout = layout = linker.layout

        own, foreign = (
            [b for t in terms if t.in_pymunk == has for b in self._blamed(t, force_batches, t)] for has in (True, False)
        )
        forces, (in_pymunk, _) = assembled(layout, [own, foreign])
        facts = [batch.routine.facts for batch in (*own, *foreign)]
        everything = Body(world.moving, world.settings.dimensions)
        holonomic = not len(driven) and all(law.measure for term in terms for law in term.of_kind(Holds))
        conservative = holonomic and not any(each.works for each in facts)
        dips, phases = _pulse_blocks(world)
        one_sided, typed = bool(solid.any() or stops or world.conditions), any(term.key for term in world.terms)
        has_pairs = any(isinstance(term, Pairs) for term in world.terms)
        self.model = Model(
            bodies=bodies,
            forces=forces,
            forces_in_pymunk=in_pymunk,
            pair_laws=pair_laws(layout, searched),
            feedback=linker.program([], always=False),
            kinetic=self._batches(sum_batches(layout, kinetic_energy(world, everything), len(world.moving))),
            potential=self._batches(batch for term in terms for batch in self._energies(term)),
            quadratures=self._quadratures(),
            rows=Rows(
                row_entity,
                driven,
                self._batches(b for _, b, _ in rows),
                self._batches(b for _, _, b in rows),
                holonomic,
            ),
            sparsity=sparsity,
            stops=self._stops(stops),
            events=self.program(world.conditions),
            shapes=build_shapes(world, solid, turning, joined),
            orders=world.order_rows,
            switches=sum(len(term) for term, _ in world.switches),
            controllers=len(world.controllers),
            gravity=world.settings.gravity,
            planar=world.settings.dimensions == 2,
            conservative=conservative,
            one_sided=one_sided,
            ballistic=all(each.steady for each in facts) and not (rows or searched or self.twisted.any()),
            twisted=bool(self.twisted.any() or world.controllers),
            is_network=not (one_sided or typed or has_pairs or rows or turning.any()),
            typed=typed,
            pulse_indicators=self.program([*dips, *phases]),
            first_phase=sum(count * len(formulas) for count, formulas in dips),
            keeps_to_dt=any(term.key and not _can_be_watched(term) for term in world.terms),
            smooth=all(each.smooth for each in facts) and all(term.cutoff == np.inf for term in searched),
            size=world.size,
            duration=world.settings.duration,
        )

    def program(self, blocks: Iterable[Block]) -> Program:
        return self._linker().program(blocks)

    def _linker(self) -> Linker:
        return Linker(self.layout, self.regions, self._first_free)

    def _batches(self, batches: Iterable[Batch]) -> Batches:
        return assembled(self.layout, [batches])[0]

    def _blamed(self, term: Term, recipe: Any, *arguments: Any) -> list[Any]:
        try:
            return list(recipe(self.layout, *arguments))
        except SceneError as error:
            raise self.world.origin(int(term.entity[0]))[0].error(term.key, error) from None

    def _number_rows(self, rows: list[tuple[Term, Batch, Batch]]) -> tuple[Sparsity, Ints, Ints]:
        """Puts them in the order of elimination. Returns the sparsity, each row's entity, and the driven rows."""
        parts = [
            (term, batch, bias, number) for term, batch, bias in rows for number in range(len(batch.routine.facts))
        ]
        slots: list[list[int]] = []
        for _, batch, _, number in parts:
            slots += _slots(self.layout, batch, batch.routine.facts[number].places).tolist()
        order, sparsity = arrange(slots, (self.layout.bodies.inverse_mass.max(axis=1) > 0).tolist())
        place, entity, driven, start = np.argsort(order), np.zeros(len(slots), int), [np.zeros(0, int)], 0
        self.row_numbers: dict[Holds, Ints] = {}
        for term, batch, bias, number in parts:
            own, start = place[start : start + len(batch.copies)], start + len(batch.copies)
            batch.columns |= {f"row{number}": own, f"entry{number}": sparsity.entry_start[own]}
            bias.columns, entity[own] = batch.columns, term.entity[batch.copies]
            self.row_numbers.setdefault(term.of_kind(Holds)[number], np.zeros(len(term), int))[batch.copies] = own
            driven += [own] if batch.routine.facts[number].driven else []
        return sparsity, entity, np.concatenate(driven)

    def _place_regions(self, rows: int, stops: list[tuple[Term, Any]]) -> None:
        world, bodies = self.world, self.layout.bodies
        starts = offsets(bodies, world.order_rows, sum(len(term) for term, _ in world.switches))
        first_row = ACCELERATIONS + bodies.inverse_mass.size
        bases: dict[Any, int] = {
            LEDGER: 0,
            MEASURED: 0,
            "variable": VARIABLE,
            ORDERS: starts.orders,
            EVENTS: starts.events,
        }
        firsts = list(accumulate((len(term) for term, _ in stops), initial=0))
        self.first_stop = {law: first for (_, law), first in zip(stops, firsts, strict=False)}
        for law, first in self.first_stop.items():
            bases[law] = starts.events - firsts[-1] + first if isinstance(law, Switch) else first_row + rows + first
        self.regions |= {region: partial(np.add, base) for region, base in bases.items()}
        self.regions |= {law: (first_row + numbers).take for law, numbers in self.row_numbers.items()}
        self._first_free = first_row + rows + firsts[-1]

    def _stops(self, stops: list[tuple[Term, Any]]) -> Stops:
        batches, slots = [], [list[int]() for term, _ in stops for _ in range(len(term))]
        for term, law in stops:
            for batch in self._blamed(term, stop_batches, law, len(term)):
                batch.columns["stop"] = self.first_stop[law] + batch.copies
                for stop, own in zip(
                    batch.columns["stop"], _slots(self.layout, batch, batch.routine.facts.places).tolist(), strict=True
                ):
                    slots[stop] = own
                batches.append(batch)
        starts, counts = np.cumsum([0, *map(len, slots)]), [len(term) for term, _ in stops]
        for batch in batches:
            batch.columns["entry"] = starts[batch.columns["stop"]]
        kinds = {Limits: StopKind.LIMIT, Slips: StopKind.DRY}
        return Stops(
            kind=np.repeat([kinds.get(type(law), StopKind.SWITCH) for _, law in stops], counts),
            entity=np.concatenate([[], *(term.entity for term, _ in stops)]),
            account=np.repeat([getattr(law, "account", Account.STORED) for _, law in stops], counts),
            is_essential=np.repeat([getattr(law, "is_essential", False) for _, law in stops], counts),
            entry_start=starts,
            entry_slot=np.array([slot for own in slots for slot in own]),
            batches=self._batches(batches),
            reads_multipliers=reads_reactions([law.bound for _, law in stops if isinstance(law, Slips)]),
        )

    def _energies(self, term: Term) -> Iterator[Batch]:
        laws = term.of_kind(Stores)
        return sum_batches(self.layout, total(law.energy for law in laws), len(term) if laws else 0)

    def _quadratures(self) -> Batches:
        def alone(formula: Node, copy: int) -> list[Batch]:
            # A formula that is always 0 would get no routine, and lose its place.
            (own,) = Taken(np.array([copy])).nodes([formula])
            return list(sum_batches(self.layout, own + parameter(0.0), 1))

        laws = [(law, copy) for term in self.terms for law in term.of_kind(Restores) for copy in range(len(term))]
        parts = (alone(formula, copy) for law, copy in laws for formula in (law.datum, law.measure, law.integrand))
        return assembled(self.layout, parts)[0]


def _can_be_watched(term: Term | Pairs) -> bool:
    """For pulses. A track is a table of pieces, in which a narrow bump has no argument that shows it."""
    if isinstance(term, Pairs):
        return term.count <= MOST_WATCHED_PAIRS
    return not any(node.operation in READING for node in ordered(typed_formulas(term)))


def _pulse_blocks(world: World) -> tuple[list[Block], list[Block]]:
    """The dips and the phases of every typed law and every event's condition."""
    watched = (term for term in world.terms if term.key and _can_be_watched(term))
    terms = [term.term() if isinstance(term, Pairs) else term for term in watched]
    typed = [*((len(term), list(typed_formulas(term))) for term in terms), *world.conditions]
    scales = world.size, world.settings.duration
    found = [(count, pulse_indicators(nodes, *scales)) for count, nodes in typed if not reads_reactions(nodes)]
    return [(n, each.dips) for n, each in found if each.dips], [(n, each.phases) for n, each in found if each.phases]


def _slots(layout: Layout, batch: Batch, places: list[tuple[int, bool]]) -> Ints:
    """A row for each copy."""
    return np.array([batch.slots(layout, place) for place in places], int).reshape(len(places), len(batch.copies)).T
