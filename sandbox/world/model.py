"""Compiles a World into the physics Model, and gives its starting State."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from sandbox.errors import SceneError
from sandbox.formula.crowds import suits_lanes
from sandbox.formula.graph import Node, total
from sandbox.formula.laws import Account, Acts, Holds, Limits, Pairs, Restores, Slips, Stores, Term
from sandbox.formula.leaves import ATTRIBUTES, Body, Taken, parameter, reads
from sandbox.formula.pulses import pulse_indicators
from sandbox.language import tr
from sandbox.physics.bundle import Flags, Ints
from sandbox.physics.compiler import address_of
from sandbox.physics.joints.sparsity import arrange
from sandbox.physics.model import (
    ACCELERATIONS,
    CROWD_LANES,
    VARIABLE,
    Batches,
    Bodies,
    Model,
    PairLaws,
    Program,
    Rows,
    Sparsity,
    StopKind,
    Stops,
)
from sandbox.physics.pair_laws import apply_pair_laws
from sandbox.physics.state import ANGLE, ARMED, READINESS, WAITING, State, blank_state, offsets
from sandbox.world.body_quantities import kinetic_energy
from sandbox.world.changing_mass import CORE
from sandbox.world.colliders import build_shapes, can_touch, has_friction, joined_pairs
from sandbox.world.components import BALL, Pairing
from sandbox.world.element import EVENTS, ORDERS
from sandbox.world.lowering import FIXED, SLIDING, TURNING, Batch, Layout, assembled
from sandbox.world.programs import Block, Linker, Regions
from sandbox.world.quantities import LEDGER, MEASURED
from sandbox.world.recipes import (
    crowd_batches,
    force_batches,
    row_batches,
    stop_batches,
    sum_batches,
    turned_bodies,
    typed_formulas,
)
from sandbox.world.switches import Switch
from sandbox.world.tracing import reads_reactions
from sandbox.world.world import World

MOST_LISTED_PAIRS = 500_000  # 4 MB of indices. More are found at each step, as are those within a cutoff.
POINT_INERTIA = 1e-9  # of mass × size²: what a point mass gets where a joint must turn it
FEW_PAIRS = 200  # which are quicker to run through than to search
MOST_WATCHED_PAIRS = 2000  # for narrow hills. Among more bodies that would cost more than the forces do.
CROWD = 64  # members, from which a law between every two is worth its own routine


class Compiled:
    """A World's Model, with what is needed to compile more quantities against it."""

    def __init__(self, world: World) -> None:
        self.world, self.regions = world, Regions()
        joined = joined_pairs(world)
        solid, self.twisted = can_touch(world, joined) & world.present[world.bodies.entity], twisted_bodies(world)
        bodies = build_bodies(world, turning := _turning(world, solid) | self.twisted)
        freedom = np.where(world.bodies.fixed & ~world.bodies.given, FIXED, np.where(turning, TURNING, SLIDING))
        self.layout = Layout(bodies, world.bodies.orientation, freedom)
        searched = [term for term in world.terms if isinstance(term, Pairs) and self._is_searched(term)]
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
        self.model = Model(
            bodies=bodies,
            forces=forces,
            forces_in_pymunk=in_pymunk,
            pair_laws=self._pair_laws(searched),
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
            one_sided=bool(solid.any() or stops or world.conditions),
            ballistic=all(each.steady for each in facts) and not (rows or searched or self.twisted.any()),
            twisted=bool(self.twisted.any() or world.controllers),
            typed=any(term.key for term in world.terms),
            pulse_indicators=self.program([*dips, *phases]),
            first_phase=sum(count * len(formulas) for count, formulas in dips),
            keeps_to_dt=any(isinstance(term, Pairs) and term.count > MOST_WATCHED_PAIRS for term in world.terms),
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

    def _is_searched(self, pairs: Pairs) -> bool:
        turns = any(len(rows) for rows in turned_bodies([Stores(pairs.energy)]))
        if turns and pairs.count > MOST_LISTED_PAIRS:
            problem = tr(
                "a potential of angles may have at most {most_listed_pairs:,} pairs",
                most_listed_pairs=MOST_LISTED_PAIRS,
            )
            raise self.world.origin(pairs.entity)[0].error(pairs.key, problem)
        many = pairs.count > (MOST_LISTED_PAIRS if pairs.cutoff == np.inf else FEW_PAIRS)
        return not turns and (many or _is_crowd(pairs))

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

    def _pair_laws(self, laws: list[Pairs]) -> PairLaws:
        # Any body may be either of a pair, so all are taken to move. A fixed one ignores its force.
        layout = replace(self.layout, freedom=np.full(len(self.layout.bodies), SLIDING))
        membership = np.zeros((len(laws), len(layout.bodies)), int)
        forces, energies = [], []
        for row, law in zip(membership, laws, strict=True):
            row[law.sets[0]] += 1
            row[law.sets[-1]] += 2
            term, pair = Term(np.array([law.entity]), [Stores(law.energy)], key=law.key), (law.first, law.second)
            if _is_crowd(law):
                forces.append(list(crowd_batches(layout, law, wants_energy=False)))
                energies.append(list(crowd_batches(layout, law, wants_energy=True)))
            else:
                forces.append(list(force_batches(layout, term, pair)))
                energies.append(list(sum_batches(layout, law.energy, 1, pair)))
        crowds = [np.sort(law.sets[0]) if _is_crowd(law) else np.zeros(0, int) for law in laws]
        members = np.concatenate([*crowds, np.zeros(CROWD_LANES, int)])
        jolts = [law.edge_force * layout.bodies.inverse_mass[np.concatenate(law.sets)].max() for law in laws]
        pushing, summing = (assembled(layout, each)[0] for each in (forces, energies))
        return PairLaws(
            pushing,
            summing,
            np.array([law.cutoff for law in laws]),
            membership,
            np.cumsum([0, *map(len, crowds)]),
            members,
            layout.bodies.attributes[: len(ATTRIBUTES), members],
            float(max(filter(np.isfinite, jolts), default=0.0)),
            address_of(apply_pair_laws) if laws else 0,
        )


def _pulse_blocks(world: World) -> tuple[list[Block], list[Block]]:
    """The dips and the phases of every typed law and every event's condition."""
    few = (term for term in world.terms if not isinstance(term, Pairs) or term.count <= MOST_WATCHED_PAIRS)
    terms = [term.term() if isinstance(term, Pairs) else term for term in few if term.key]
    typed = [*((len(term), list(typed_formulas(term))) for term in terms), *world.conditions]
    found = [(count, pulse_indicators(nodes)) for count, nodes in typed if not reads_reactions(nodes)]
    return [(n, each.dips) for n, each in found if each.dips], [(n, each.phases) for n, each in found if each.phases]


def _is_crowd(pairs: Pairs) -> bool:
    if len(pairs.sets) > 1 or len(pairs.sets[0]) < CROWD or pairs.cutoff < np.inf:
        return False
    return "position" in reads(pairs.energy) and suits_lanes(pairs.energy)


def _slots(layout: Layout, batch: Batch, places: list[tuple[int, bool]]) -> Ints:
    """A row for each copy."""
    return np.array([batch.slots(layout, place) for place in places], int).reshape(len(places), len(batch.copies)).T


def starting_state(world: World, model: Model) -> State:
    """The state as the file gives it. It may still break a joint."""
    state, bodies = blank_state(model), world.bodies
    turning = model.bodies.rotor >= 0
    state.position[:] = bodies.position
    state.orientation[:, :ANGLE], state.orientation[:, ANGLE] = bodies.orientation[turning], bodies.angle[turning]
    state.motion[: len(bodies) + turning.sum()] = np.vstack([bodies.velocity, bodies.spin[turning]])
    state.events[:, READINESS] = [ARMED if actions.breaks else WAITING for actions in world.events]
    return state


def _turning(world: World, solid: Flags) -> Flags:
    """The bodies that need a rotor. A ball that nothing can turn is a particle, which is cheaper."""
    bodies = world.bodies
    turning = (bodies.shape != BALL) | bodies.spin.any(axis=1) | bodies.orientation[:, 1:].any(axis=1)
    turning |= world.can_change  # so that its State stays the same
    return (turning | (solid & has_friction(world))) & ~bodies.fixed & bodies.inertia.any(axis=1)


def twisted_bodies(world: World) -> Flags:
    """The bodies that a law can turn."""
    twisted = np.zeros(len(world.bodies), dtype=bool)
    for term in world.terms:
        for rows in turned_bodies([Stores(term.energy)] if isinstance(term, Pairs) else term.laws):
            twisted[np.concatenate(term.sets) if isinstance(term, Pairs) else rows] = True
    twisted[world.joint_points.body[np.repeat(world.joints.kind != Pairing.STRUT, world.joints.end_count)]] = True
    for solid in world.solids:
        twisted[solid.carriers[solid.carriers != solid.rows_in_table]] = True
    return (twisted & ~world.bodies.fixed) | world.bodies.given


def build_bodies(world: World, turning: Flags) -> Bodies:
    table = world.bodies
    mass = np.where(table.given, world.lent_mass, table.mass)
    inertia = np.where(table.inertia > 0, table.inertia, POINT_INERTIA * mass[:, None] * world.size**2)
    inertia[table.given] = world.lent_mass * world.size**2
    for changing in world.changing_masses:
        mass[changing.solid.rows_in_table] *= CORE
    inverse_mass = np.divide(1, mass, out=np.zeros(len(table)), where=~table.fixed | table.given)
    attributes = np.array([world.attribute(name) for name in ATTRIBUTES])
    tables = np.pad(world.tables, (0, -len(world.tables) % len(table))).reshape(-1, len(table))
    # A 2D world has no freedom out of its plane.
    slides, turns = ([1, 1, 0], [0, 0, 1]) if world.settings.dimensions == 2 else ([1, 1, 1], [1, 1, 1])
    controllers = np.tile([1.0, 1.0, 0.0], (len(world.controllers), 1))
    return Bodies(
        mass=table.mass,
        is_driven=table.given,
        rotor=np.where(turning, np.cumsum(turning) - 1, -1),
        inverse_mass=np.vstack([np.outer(inverse_mass, slides), turns / inertia[turning], controllers]),
        inertia=inertia[turning],
        attributes=np.vstack([attributes, tables]),
    )
