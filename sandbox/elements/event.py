"""[[event]]: something that is done at the instant at which a comparison turns true."""

import sys
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator

from sandbox.errors import SceneError, suggest
from sandbox.formula.graph import Node, apply, where
from sandbox.formula.leaves import stored_rows
from sandbox.language import tr
from sandbox.physics.state import FIRED_AT, FIRINGS
from sandbox.scene import fields
from sandbox.scene.expression import Call, Expression
from sandbox.scene.keys import REQUIRED, Entity, Members, key
from sandbox.scene.parameters import in_own_unit
from sandbox.scene.parser import normalise, parse_name
from sandbox.world.components import Formula
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.element import EVENTS, Element
from sandbox.world.formulas import bind
from sandbox.world.situation import Actions
from sandbox.world.tracing import Tracer

_JOINED = {"*": "min", "+": "max"}  # comparisons that must both hold, or of which one will do


def _setting(value: Any) -> float | str:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise SceneError(tr("expected a number"))
    return value


def _drawn(drawn: Drawing) -> Drawn:
    axis, place = drawn.axis
    return {
        "when": f"{place} {'>' if drawn.direction[axis] > 0 else '<'} {drawn.end.point[axis] + 0:.6g}",
        "stop": True,
    }


class Event(Element):
    quantities, is_watched = {"count": "", "time": "s"}, True

    class Keys(Entity):
        when: fields.Scalar = key('A comparison, such as "ball.y < 0". It fires as that turns true.', None, REQUIRED)
        once: fields.Flag = key("Whether it fires only the first time.", "", False)
        stop: fields.Flag = key("Whether the run ends there.", "", False)
        kick: dict[str, fields.Vector] | None = key("An impulse in N s for each body named: { ball = [1, 0] }.")
        remove: Members | None = key("The names of what goes.")
        add: Members | None = key("The names of what comes. A joint forms where its bodies then are.")
        set: dict[str, Annotated[float | str, PlainValidator(_setting)]] | None = key("Parameters: { k = 5 }.")

    tool = Tool("Event", Form.ARROW, "Drag from a body to where the scene should stop when it gets there.", _drawn)

    @cached_property
    def condition(self) -> Node:
        return self._margin(self.spec.when)

    def _margin(self, tree: Expression) -> Node:
        """Positive where it holds, and smooth where it can be, so that the instant is found quickly."""
        problem = tr('must be a comparison with < or >, as in "ball.y < 0"')
        if isinstance(tree, Call) and tree.operation == "==":
            raise self.block.error("when", tr("{problem}; two numbers are hardly ever exactly equal", problem=problem))
        if not isinstance(tree, Call) or tree.operation not in ("<", "<=", *_JOINED):
            raise self.block.error("when", problem)
        if tree.operation in _JOINED:
            return apply(_JOINED[tree.operation], *map(self._margin, tree.arguments))
        lesser, greater = map(Tracer(self.world.vocabulary, self.block, "when").trace, tree.arguments)
        margin = greater - lesser
        return where(margin, margin, sys.float_info.min) if tree.operation == "<=" else margin

    @cached_property
    def _record(self) -> list[Node]:
        earlier = takewhile(lambda each: each is not self, self.world.elements_of(Element))
        first = sum(each.block.count for each in earlier if each.is_watched)
        return list(stored_rows(EVENTS, first + np.arange(self.block.count), 3))

    count = property(lambda self: self._record[FIRINGS])
    time = property(lambda self: self._record[FIRED_AT])

    def actions(self) -> Iterator[Actions]:
        block = self.block
        with block.blame("set"):
            given = (self.spec.set or {}).items()
            values = tuple((normalise(name), in_own_unit(self.world.file, name, value)) for name, value in given)
        kicks = [self._kick(name, impulse) for name, impulse in (self.spec.kick or {}).items()]
        removed, added, once, stop = self._named("remove"), self._named("add"), block.flag("once"), block.flag("stop")
        for copy, entity in enumerate(self.entities.tolist()):
            own = tuple(kick[copy] for kick in kicks)
            yield Actions(entity, once[copy], stop[copy], False, own, removed[copy], added[copy], values)

    def _kick(self, name: str, impulse: tuple[Expression, ...]) -> list[tuple[int, tuple[Formula, ...]]]:
        with self.block.blame("kick"):
            rows = self.rows("kick", parse_name(normalise(name)))
        self.block.require(
            "kick", ~self.world.bodies.fixed[rows], tr("'{name}' is fixed; choose a body that can move", name=name)
        )
        self.block.require(
            "kick",
            len(impulse) == self.dimensions,
            tr("an impulse has {dimensions} entries here", dimensions=self.dimensions),
        )
        parts = zip(*(bind(self.block, "kick", entry) for entry in impulse), strict=True)
        return list(zip(rows.tolist(), parts, strict=True))

    def _named(self, action: str) -> list[tuple[int, ...]]:
        """The entities, for each copy."""
        ids, found = self.world.ids, [tuple[int, ...]()] * self.block.count
        for template in getattr(self.spec, action) or ():
            self.block.afford(action, len(ids) if "*" in template.text else 1)
            for copy, name in enumerate(self.block.names(action, template)):
                entities = tuple(self.world.fitting(name).tolist() if "*" in name else filter(None, [ids.get(name)]))
                if not entities:
                    raise self.block.error(
                        action, tr("nothing is named '{name}'{hint}", name=name, hint=suggest(name, ids))
                    )
                found[copy] += entities
        return found
