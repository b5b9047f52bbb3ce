"""[[rope]]: a length that is held on one side. It pulls only when taut, and does not bounce.

It may be led through eyelets, over pulleys and off drums: see `world/rope_path.py`.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from sandbox.formula.graph import ZERO, Node, where
from sandbox.formula.laws import Law, Limits
from sandbox.formula.leaves import parameter
from sandbox.language import phrase, tr
from sandbox.scene.fields import Scalar
from sandbox.scene.keys import REQUIRED, key
from sandbox.scene.rope_ends import RopeEntry, Wrap, read_sense
from sandbox.world.components import LinkFigure, Points
from sandbox.world.connectors import ENDS, Link, LinkKeys
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.figures import Cord, Figure
from sandbox.world.reeving import read_stations
from sandbox.world.rope_path import RopePath

MOST_ENTRIES = 12  # each section's formula has all the pulleys before it
SHORT = 1e-3  # of its path: a rope that is shorter by less than this is drawn taut, as a rounded length


def _drawn(drawn: Drawing) -> Drawn:
    """A loose wheel that would be pulled down gains an axle. One that hangs in the rope stays loose."""
    points, bodies = drawn.points, drawn.world.bodies
    for before, pulley, after in zip(points, drawn.via, points[2:], strict=False):
        pull = sum((end - pulley.point) / (np.linalg.norm(end - pulley.point) or 1) for end in (before, after))
        is_loose = not (bodies.fixed[drawn.row(pulley)] or drawn.is_jointed(pulley))
        if is_loose and pull @ drawn.world.settings.gravity >= 0:
            drawn.add_axle(pulley)
    if drawn.via and not bodies.fixed[[drawn.row(pulley) for pulley in drawn.via]].all():
        first, last = map(drawn.written, (drawn.start, drawn.end))  # the pulley may be all that moves
    else:
        first, last = drawn.ends
    return {"between": [first, *({"over": pulley.body} for pulley in drawn.via), last]}


class Rope(Link):
    material, figure = "wood", LinkFigure.CORD
    unlike_pymunk = phrase("it has nothing like the eyelets, pulleys or drums of the {kind} '{name}'")

    class Keys(LinkKeys):
        between: list[RopeEntry] = key(
            f'{ENDS} Between them: eyelets, and {{over = "wheel"}}. An end may be {{wound = "drum", radius = 0.01}}.',
            "m",
            REQUIRED,
            min_length=2,
            max_length=MOST_ENTRIES,
        )
        length: Scalar | None = key("Metres, without what is wound on a drum; by default, as it starts.", "m")
        winds: Annotated[str, BeforeValidator(read_sense)] | None = key(
            '"clockwise" or "counterclockwise", from its first end to its last; by default, as it bends at the start.'
        )

    tool = Tool(
        "Rope", Form.THREAD, "Drag from a body to another or to a fixed point, over any pulleys on the way.", _drawn
    )

    def read(self) -> None:
        self.path: RopePath | None = None
        if len(self.spec.between) > 2 or any(isinstance(entry, Wrap) for entry in self.spec.between):
            self._reeve()
        else:
            super().read()
            self.block.require("length", self.values(self.natural_length) > 0, tr("must be greater than 0, not 0"))
            self.limits = [Limits(-self.stretch)]
            self._name_tensions([self.limits[0].force])

    def read_length(self) -> Node:
        return self.number("length", self.block.positive)

    def _reeve(self) -> None:
        block, stations = self.block, read_stations(self)
        counted = [each for each in stations if each.wrap and each.wrap.turns is not None]
        block.require("between", len(counted) < 2, tr("only one of its ends may have 'turns'"))
        self.path = path = RopePath(self, stations)
        self.length, needed = path.length, self.values(path.length)
        self.natural_length = self.read_length() if self.spec.length else self.initial(path.length)
        problem = tr(
            "is less than the {needed:.6g} m of its path at the start; lengthen it, or leave it out",
            needed=needed.max(),
        )
        block.require("length", self.values(self.natural_length) >= (1 - SHORT) * needed, problem)
        self.stretch, self.limits, tensions = path.used - self.natural_length, [], [ZERO]
        sections = path.sections(-self.stretch)
        for place in range(len(stations) - 1, 0, -1):
            tensions.insert(0, tensions[0])
            if place in sections:
                ends_here, slack = sections[place]
                self.limits.append(taut := Limits(where(ends_here, slack, parameter(needed))))
                tensions[0] = where(ends_here, taut.force, tensions[0])
        self._name_tensions(tensions[:-1])
        fixed = [self.world.bodies.fixed[station.points.body] for station in stations]
        self.limits += [
            Limits(gap) for gap, (a, b) in zip(path.knots, pairwise(fixed), strict=True) if not np.all(a & b)
        ]
        self.counters, self.landmarks = path.counters, Points.concatenate([station.points for station in stations])

    def _name_tensions(self, tensions: list[Node]) -> None:
        named = {f"tension{number}": tension for number, tension in enumerate(tensions, 1)}
        vars(self).update(named, tension=tensions[0], quantities={**self.quantities, **dict.fromkeys(named, "N")})

    def laws(self) -> Iterator[Law]:
        yield from self.limits

    def figures(self) -> Iterator[Figure]:
        world = self.world
        if self.path and self.landmarks and world.present[world.bodies.entity[self.landmarks.body]].all():
            yield Cord(self.entities, self.path.bends(-self.stretch))

    @property
    def is_in_pymunk(self) -> bool:
        return self.path is None

    def add_to_pymunk(self, rig: Any) -> None:
        joints = rig.link("SlideJoint", self.first.points, self.second.points, 0.0, self.values(self.natural_length))
        rig.report(joints, *self.limits)
