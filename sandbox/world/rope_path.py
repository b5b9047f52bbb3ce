"""The length of a rope along its stations, and the slack of each section between the pulleys that grip it.

A span is a common tangent, and an arc is the radius times the turn from one span to the next. Where that turn is
negative the rope has lifted off, and runs straight past. A pulley that grips has a mark on the rope, which turns with
it, so the rope on each side of the mark has a length of its own.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sandbox.formula.graph import ONE, ZERO, Node, apply, total, where
from sandbox.formula.leaves import parameter
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.world.counters import CELL, Memory, Winding
from sandbox.world.element import Element
from sandbox.world.figures import Bend
from sandbox.world.reeving import Station, name_of
from sandbox.world.spans import Circle, Span, angle_from, either, either_circle, span
from sandbox.world.switches import Switch

DOUBLED_BACK = -5 * np.pi / 6  # a rope that would turn more than this the wrong way is taken to go round, and cross
KNOT = 1e-3  # of a span and of a radius: an end stops this short of an eyelet or a pulley, where it has no direction


@dataclass(frozen=True)
class Drum:
    circle: Circle  # or, with no turns left, the point at which the rope is tied
    wound: Node  # how much more is on it than at the start


class RopePath:
    def __init__(self, rope: Element, stations: list[Station]) -> None:
        self.rope, self.stations, self.counters = rope, stations, list[Switch]()
        self.circles = [station.circle for station in stations]
        self.knots = [self._knot(*pair) for pair in pairwise(stations)]
        self.windings = {
            place: self._keep(Winding(CELL * np.floor(wrap_angle / CELL)))
            for place, wrap_angle in self._first_wrap_angles().items()
        }
        self.is_on = [apply("<=", 0, self.windings[p].low) if p in self.windings else ONE for p in range(len(stations))]
        drums = {end: self._drum(end) for end in (0, -1) if stations[end].wrap}
        for end, drum in drums.items():
            self.circles[end] = drum.circle
        self._spans = self._trace(self.is_on)
        self.sweeps = {
            place: winding.unwrapped(self._wrap_angle(self._spans, place)) for place, winding in self.windings.items()
        }
        # The length up to where it meets each station, were it to.
        self.reached, left = [ZERO], drums[0].wound if 0 in drums else ZERO
        for place, (arriving, _) in list(enumerate(self._spans))[1:]:
            self.reached.append(left + arriving.length)
            left = where(
                self.is_on[place], self.reached[-1] + stations[place].size * self.sweeps.get(place, ZERO), left
            )
        self.length = left - (drums[0].wound if 0 in drums else ZERO)  # all that shows
        self.used = left + (drums[-1].wound if -1 in drums else ZERO)

    def _keep(self, counter: Winding) -> Winding:
        self.counters.append(counter)
        return counter

    def _knot(self, first: Station, second: Station) -> Node:
        """How far they are from meeting."""
        values, apart = self.rope.values, (second.centre - first.centre).length
        step = np.abs(values(second.circle.radius - first.circle.radius))
        for copy in np.flatnonzero(values(apart) <= step * (1 + KNOT)).tolist():
            one, other = sorted((first, second), key=lambda station: values(station.size)[copy])
            names = name_of(self.rope, one, copy), name_of(self.rope, other, copy)
            fault = tr("{} starts inside the rope's turn round {}") if step[copy] else tr("{} and {} are at one point")
            raise self.rope.block.error("between", tr("{fault}; move them apart", fault=fault.format(*names)))
        return apart - parameter(step + KNOT * np.minimum(values(apart) - step, np.where(step > 0, step, np.inf)))

    def _trace(self, is_on: list[Node]) -> list[tuple[Span, Span]]:
        """For each station, the span from the last one that the rope is on, and that to the next."""
        circles, axes = self.circles, [station.axis for station in self.stations]
        before, after = [circles[0]], [circles[-1]]
        for place in range(len(circles) - 1):
            before.append(either_circle(is_on[place], circles[place], before[-1]))
            after.insert(0, either_circle(is_on[-1 - place], circles[-1 - place], after[0]))
        found = []
        for place, (station, circle) in enumerate(zip(self.stations, circles, strict=True)):
            earlier, later = (axes[place if station.wrap else (place + step) % len(axes)] for step in (-1, 1))
            found.append((span(before[place], circle, earlier), span(circle, after[place], later)))
        return found

    def _wrap_angle(self, spans: list[tuple[Span, Span]], place: int) -> Node:
        station, (arriving, leaving) = self.stations[place], spans[place]
        return parameter(station.sense) * angle_from(arriving.heading, leaving.heading, station.axis)

    def _first_wrap_angles(self) -> dict[int, Floats]:
        """Round each pulley at the start. To lift off one changes the turns round its neighbours."""
        pulleys = [place for place, station in enumerate(self.stations) if station.is_pulley]
        turns: dict[int, Floats] = {place: np.zeros(1) for place in pulleys}
        for _ in range(len(pulleys) + 1):
            was_on = [parameter(turns[place] >= 0) if place in turns else ONE for place in range(len(self.stations))]
            spans = self._trace(was_on)
            for place in pulleys:
                wrap_angle = self.rope.values(self._wrap_angle(spans, place))
                goes_round = (wrap_angle < -1e-9) & (self.stations[place].bends_so | (wrap_angle < DOUBLED_BACK))
                turns[place] = wrap_angle + 2 * np.pi * goes_round
        return turns

    def _bearing(self, station: Station, heading: Vector) -> Node:
        """How far the heading has turned against the body since the start."""
        is_planar = self.rope.dimensions == 2
        angle = apply("atan2", heading.y, heading.x) if is_planar else angle_from(station.spoke, heading, station.axis)
        angle = self._keep(Winding(self.rope.values(angle) - CELL / 2)).unwrapped(angle)
        angle -= station.body.angle if is_planar else ZERO
        return angle - self.rope.initial(angle)

    def _drum(self, end: int) -> Drum:
        """As if it were the first entry. With `turns`, the rope runs out and winds on again the other way."""
        station, circle, rope = self.stations[end], self.circles[end], self.rope
        assert station.wrap is not None
        places = range(len(self.circles) - 1, 0, -1) if end == 0 else range(len(self.circles) - 1)
        target = self.circles[places[0]]
        for place in places:
            target = either_circle(self.is_on[place], self.circles[place], target)
        circle, target, axis = *((circle, target) if end == 0 else (circle.reversed(), target.reversed())), station.axis
        heading = span(circle, target, axis).heading
        if station.wrap.turns is None:
            return Drum(self.circles[end], circle.radius * self._bearing(station, heading))
        turns = rope.block.number("between", station.wrap.turns)
        rope.block.require("between", turns >= 0, tr("'turns' must be 0 or more"))
        # Angles are taken from the tied point to the line of centres, and from that to where the rope leaves.
        line, first = target.centre - circle.centre, 2 * np.pi * parameter(turns) * circle.radius / station.size

        def lead(side: Circle) -> Node:
            return angle_from(line, side.touched(span(side, target, axis).heading, axis) - side.centre, axis)

        tied = first - rope.initial(lead(circle))
        twist = tied + self._bearing(station, line)
        side = Circle(circle.centre, where(twist < 0, -station.size, station.size))
        arc = side.radius * (twist + lead(side))
        outward = (line - axis * line.dot(axis)).unit * station.size
        tie = circle.centre + outward * apply("cos", twist) - axis.cross(outward) * apply("sin", twist)
        found = either_circle(arc < 0, Circle(tie), side)
        return Drum(found if end == 0 else found.reversed(), where(arc < 0, 0, arc) - circle.radius * first)

    def sections(self, slack: Node) -> dict[int, tuple[Node, Node]]:
        """By the station at which each ends: whether it does end there now, and its share of the slack."""
        bodies, rope, found, so_far = self.rope.world.bodies, self.rope, {}, ZERO
        turning = ~bodies.fixed & bodies.inertia.any(axis=1)
        gripping = [place for place in self.windings if turning[self.stations[place].points.body].any()]
        for number, place in enumerate(gripping, 1):
            station, grips = (
                self.stations[place],
                self.is_on[place] * parameter(turning[self.stations[place].points.body]),
            )
            mark = self.reached[place] - station.circle.radius * self._bearing(station, self._spans[place][0].heading)
            spare = rope.initial(mark + slack * (number / (len(gripping) + 1))) - mark
            self.counters.append(slipped := Memory())  # what the pulley and the rope have moved apart while it was off
            slipped.wanted = where(grips, slipped.value, so_far - spare)
            found[place] = grips, spare + slipped.value - so_far
            so_far = where(grips, spare + slipped.value, so_far)
        return found | {len(self.stations) - 1: (ONE, slack - so_far)}

    def bends(self, slack: Node) -> list[Bend]:
        """Slack is shared among the spans by their lengths."""
        found, left = list[Bend](), Vector()
        whole = total(on * arriving.length for on, (arriving, _) in list(zip(self.is_on, self._spans, strict=True))[1:])
        for place, (station, circle, on) in enumerate(zip(self.stations, self.circles, self.is_on, strict=True)):
            arriving, leaving = self._spans[place]
            arrival = either(on, circle.touched((arriving if place else leaving).heading, station.axis), left)
            sweep = on * parameter(station.sense) * self.sweeps.get(place, ZERO)
            share = on * slack * arriving.length / whole if place else ZERO
            found.append(Bend(arrival, circle.centre, station.axis, sweep, share))
            left = either(on, circle.touched(leaving.heading, station.axis), left)
        return found
