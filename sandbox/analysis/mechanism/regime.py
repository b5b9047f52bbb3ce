"""Which contacts, ropes, limits and brakes hold as a scene starts. The solver's own first step decides."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from sandbox.analysis.mechanism.contacts import Bound, Contact
from sandbox.analysis.mechanism.moment import Moment
from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.errors import RunError
from sandbox.formula.laws import Acts, Holds, Limits, Pairs, Reacts, Slips, Term
from sandbox.formula.leaves import Body, parameter
from sandbox.language import tr
from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.collision.detection import find_points_now, new_detector
from sandbox.physics.collision.manifold import COUNT
from sandbox.physics.frames import Frames, bare_frames
from sandbox.physics.state import TIME, State, view_state
from sandbox.physics.touches import FIRST, LOAD, SECOND, SHAPES, SOURCE
from sandbox.solvers.lineup import make_solver
from sandbox.world.build import Build
from sandbox.world.overlaps import near_points, starting_overlaps, usual_room
from sandbox.world.tracing import reads_reactions

TOUCHING = 1e-5  # of the scene's size: as much as six typed digits leave
STILL = 1e-7  # of the scene's own speeds and forces: less is the solver's rounding
MOST_CONTACTS, MOST_PAIRS = 60, 200_000


class Regime:
    """`held` says which copies of a law keep its rate at 0. `at_rest`, whatever has dry friction sticks."""

    def __init__(self, build: Build, at_rest: bool = False) -> None:
        self.build, self._at_rest, world = build, at_rest, build.world
        if world.changing_masses:
            raise OutOfReachError(
                tr("the mass of {name} changes", name=world.names[world.changing_masses[0].entities[0]])
            )
        self.moving = world.moving[world.present[world.bodies.entity[world.moving]]]
        if not len(self.moving):
            raise OutOfReachError(tr("nothing in it can move"))
        # As they are written, a law's jumps read better than the switches that the solver makes of them.
        own = (element.terms if world.present.all() else element.located_terms for element in world.elements)
        self.terms = [term for term in map(_listed, chain(world.field_terms, *own)) if len(term)]
        self.held: dict[Any, Flags] = {
            law: world.present[term.entity] for term in self.terms for law in term.of_kind(Holds)
        }
        self.bounds: list[tuple[Term, Flags, Bound]] = []
        self.contacts: dict[Term, Contact] = {}
        self.rubbing: set[Term] = set()  # those whose friction is a share of their own reactions
        self.notices: list[str] = []
        self.twisted = build.compiled.twisted.copy()  # the bodies that a law or a contact can turn
        self._start = Moment(build, build.start)
        self.acceleration = max(float(np.linalg.norm(world.settings.gravity)), world.size / world.settings.duration**2)
        self._stillness = STILL * max(self.acceleration * build.dt, np.abs(build.start.motion).max())
        self._least_load = STILL * self.acceleration * world.bodies.mass[world.moving].min()
        for term in list(self.terms):
            for law in term.of_kind(Limits):
                self._limit(term, law)
            for law in term.of_kind(Slips):
                self._slip(term, law)
        if len(build.model.shapes):
            self._touch()
        if world.conditions:
            self.notices.append(tr("This holds until an event fires, or something breaks."))

    def name(self, term: Term, copy: int) -> str:
        return self.build.world.names[term.entity[copy]]

    def frames(self, state: State, later: float = 0.0) -> Frames:
        """What the solver makes of a state."""
        try:
            return make_solver(self.build, "auto", state).advance(np.array([state.ledger[TIME] + later]))
        except RunError as error:
            raise OutOfReachError(tr("the solver cannot start it ({error})", error=error)) from None

    def accelerations(self, state: State, bodies: Ints) -> Floats:
        """The solver's own: a row for each of the bodies, with its angular acceleration last."""
        build, world = self.build, self.build.world
        frames = self.frames(state) if self.bounds or self.contacts else bare_frames(state.values[None])
        body = Body(bodies, world.settings.dimensions)
        program = build.compiled.program([(len(bodies), [*body.acceleration, *body.angular_acceleration])])
        return build.observe(program, frames).reshape(-1, 6)

    @cached_property
    def _first_step(self) -> Frames:
        """A rope let go from the horizontal has no tension at the very start."""
        return self.frames(self.build.start, self.build.dt)

    @cached_property
    def _soon(self) -> Moment:
        return Moment(self.build, view_state(self.build.model, self._first_step.states[0]))

    def reactions_soon(self, term: Term, law: Reacts) -> Floats:
        program = self.build.compiled.program([(len(term), [law.force])])
        return self.build.observe(program, self._first_step)[0]

    def _is_closed(self, gap: Floats, rate: Floats) -> Flags:
        """Leaving so slowly that it is back within a hair is staying."""
        near = TOUCHING * self.build.model.size
        return (np.abs(gap) <= near) & (np.abs(rate) <= TOUCHING * self._stillness / STILL)

    def _limit(self, term: Term, law: Limits) -> None:
        closed = self._is_closed(*self._start.values([law.gap, law.rate], len(term)))
        if closed.any():
            closed &= self.reactions_soon(term, law) > self._least_load
        if closed.any():
            self.held[law] = closed
            self.bounds.append((term, closed, Bound(law.force, (), tr("{} lets go"))))
        if not closed.all():
            entity = int(term.entity[closed.argmin()])
            is_slack = "tension" in self.build.world.element(entity)[0].quantities and law is term.laws[0]
            change = tr("{} pulls taut") if is_slack else tr("{} reaches a limit")
            self.notices.append(
                tr("This holds until {changes}.", changes=change.format(self.build.world.names[entity]))
            )

    def _slip(self, term: Term, law: Slips) -> None:
        moments = [] if self._at_rest else [self._start, self._soon]
        rates = np.array([np.zeros(len(term)), *(moment.values([law.rate], len(term))[0] for moment in moments)])
        fastest = np.take_along_axis(rates, np.abs(rates).argmax(axis=0)[None], 0)[0]
        way = np.sign(fastest) * (np.abs(fastest) > self._stillness)
        idle = self._start.values([law.bound], len(term))[0] == 0
        if reads_reactions([law.bound]):
            self.rubbing.add(term)
            program = self.build.compiled.program([(len(term), [law.bound])])
            idle &= self.build.observe(program, self._first_step)[0] <= self._least_load
        if (stuck := (way == 0) & ~idle).any():
            self.held[law] = stuck
            self.bounds.append((term, stuck, Bound(law.bound, (law.force,), "{} slips")))
        if (sliding := (way != 0) & ~idle).any():
            slip = law.rate * parameter(way * sliding)
            self.terms.append(Term(term.entity, [Acts(slip, -law.bound, law.account)]))
            self.bounds.append((term, sliding, Bound(slip, (), tr("{} stops slipping"))))
            if term in self.rubbing:
                self.bounds.append((term, sliding, Bound(law.bound, (), tr("the force across {} turns round"))))

    def _touch(self) -> None:
        build, world = self.build, self.build.world
        if pairs := starting_overlaps(build.model, build.start):
            first, second = world.names_in(world.bodies[sorted(pairs[0])])
            raise OutOfReachError(tr("{first} and {second} overlap at the start", first=first, second=second))
        for contact in self._pressed():
            gap, rate = self._start.values([contact.pressing.measure, contact.pressing.rate])  # type: ignore[list-item]
            if self._is_closed(gap, rate).all():
                contact.settle(None if self._at_rest else self._soon, self._stillness)
                self.terms.append(contact.term)
                self.contacts[contact.term] = contact
                self.held |= {law: np.ones(1, bool) for law in contact.term.of_kind(Holds)}
                self.bounds += [(contact.term, np.ones(1, bool), bound) for bound in contact.bounds]
                self.twisted[contact.twists] = True
                if contact.is_broad:
                    self.notices.append(tr("This holds while {name} does not tip.", name=contact.names[1]))
        self.notices.append(
            tr("This holds while nothing else collides.") if self.contacts else tr("This holds while nothing collides.")
        )

    def _pressed(self) -> Iterator[Contact]:
        model = self.build.model
        detector = new_detector(model, self.build.start, usual_room(model))
        detector.reach[:] = TOUCHING * model.size
        fits, near = (
            find_points_now(model, self.build.start, detector),
            detector.found.points[: detector.found.tally[COUNT]],
        )
        if not fits or len(np.unique(np.column_stack([near.first, near.second]), axis=0)) > MOST_CONTACTS:
            raise OutOfReachError(tr("more than {most_contacts} pairs of bodies touch", most_contacts=MOST_CONTACTS))
        if not len(near):
            return
        touches = self._first_step.touches
        loaded = (touches[:, SOURCE] == SHAPES) & (np.abs(touches[:, LOAD : LOAD + 3]).max(axis=1) > self._least_load)
        pairs = np.unique(np.sort(touches[loaded][:, [FIRST, SECOND]], axis=1), axis=0)
        points = near_points(model, self._soon.state)
        bodies = np.sort(model.shapes.body[np.column_stack([points.first, points.second])], axis=1)
        for pair in pairs:
            own = points[(bodies == pair).all(axis=1)]
            while len(own):
                alike = (own.normal @ own.normal[0] > 1 - TOUCHING) & (own.first == own.first[0])
                yield Contact(self.build, own[alike])
                own = own[~alike]


def _listed(term: Term | Pairs) -> Term:
    if isinstance(term, Pairs) and term.count > MOST_PAIRS:
        raise OutOfReachError(
            tr(
                "{count:,} pairs of bodies act on each other, and the limit is {most_pairs:,}",
                count=term.count,
                most_pairs=MOST_PAIRS,
            )
        )
    return term.term() if isinstance(term, Pairs) else term
