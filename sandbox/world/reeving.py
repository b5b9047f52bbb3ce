"""Reads what a rope is led through: its eyelets, pulleys and drums, and which way it goes round each."""

from dataclasses import dataclass, replace

import numpy as np

from sandbox.formula.graph import ZERO, Node
from sandbox.formula.leaves import Body, parameter
from sandbox.formula.vector import AXES, Vector
from sandbox.language import tr
from sandbox.physics.bundle import Flags, Floats
from sandbox.physics.rotations import perpendiculars, rotated
from sandbox.scene.rope_ends import SENSES, Wrap
from sandbox.world.components import BALL, BAR, CONE, CYLINDER, DRUM, Points
from sandbox.world.element import Element
from sandbox.world.spans import Circle

PARALLEL = 1e-6  # the sine of an angle: as much as six typed digits leave


@dataclass(frozen=True)
class Station:
    """One entry of the rope, for each copy."""

    points: Points
    body: Body
    centre: Vector
    wrap: Wrap | None = None
    size: Node = ZERO  # its radius
    sense: Floats | float = 0.0  # 1 for anticlockwise
    bends_so: Flags | bool = True  # whether the line through the centres bends that way
    axis: Vector = AXES[2]
    spoke: Vector = AXES[0]  # across the axis, turning with the body

    @property
    def circle(self) -> Circle:
        return Circle(self.centre, self.size * parameter(self.sense))

    @property
    def is_pulley(self) -> bool:
        return self.wrap is not None and not self.wrap.is_wound


def name_of(rope: Element, station: Station, copy: int = 0) -> str:
    row = station.points.body[copy]
    return f"'{rope.world.names[rope.world.bodies.entity[row]]}'" if row else tr("a fixed point")


def read_stations(rope: Element) -> list[Station]:
    block, given = rope.block, rope.spec.between
    for place, entry in enumerate(given):
        if isinstance(entry, Wrap) and entry.is_wound != (place in (0, len(given) - 1)):
            problem = (
                tr("only its first or last entry can be 'wound'")
                if entry.is_wound
                else tr("it cannot end 'over' a body")
            )
            raise block.error(
                "between",
                tr("{problem}; it goes 'over' a pulley on its way, and ends 'wound' on a drum", problem=problem),
            )
    ends = [rope.end("between", entry) for entry in given]
    stations = [Station(end.points, end.body, end.position) for end in ends]
    first = 0
    for place, entry in enumerate([*given, None]):  # circles that follow each other share an axis
        if not isinstance(entry, Wrap):
            stations[first:place] = _circles(rope, stations, first, place) if place > first else []
            first = place + 1
    return stations


def _circles(rope: Element, stations: list[Station], first: int, end: int) -> list[Station]:
    bodies, own = rope.world.bodies, stations[first:end]
    leader = next((each for each in own if bodies.fixed[each.points.body].all()), own[0])
    direction = _axis(rope, stations, first, end)
    axis = AXES[2] if rope.dimensions == 2 else leader.body.carries(direction)
    found = []
    for place, station in enumerate(own, first):
        wrap = rope.spec.between[place]
        spoke = station.body.carries(perpendiculars(direction)[0])
        station = replace(station, wrap=wrap, size=_radius(rope, station, wrap), axis=axis, spoke=spoke)
        found.append(_with_sense(rope, station, [each.points.at for each in stations], place, direction))
    return found


def _axis(rope: Element, stations: list[Station], first: int, end: int) -> Floats:
    """That of a cylinder, pole or bar among them; for balls alone, the normal to the rope's plane."""
    bodies, axis = rope.world.bodies, np.tile([0.0, 0.0, 1.0], (rope.block.count, 1))
    if rope.dimensions == 2:
        return axis
    a, b, c = (stations[place].points.at for place in (max(first - 1, 0), first, min(end, len(stations) - 1)))
    normal = np.cross(b - a, c - b)
    lengths, is_set = np.linalg.norm(normal, axis=1, keepdims=True), np.zeros((len(axis), 1), bool)
    axis = np.divide(
        normal * np.where(normal @ [1e-3, 1e-6, 1] < 0, -1, 1)[:, None], lengths, out=axis, where=lengths > 0
    )
    for station in stations[first:end]:
        shape = bodies.shape[station.points.body, None]
        own = rotated(bodies.orientation[station.points.body], np.where(shape == BAR, [1.0, 0, 0], [0, 0, 1.0]))
        is_askew = (np.linalg.norm(np.cross(own, axis), axis=1, keepdims=True) > PARALLEL) & is_set & (shape != BALL)
        problem = tr(
            "{name} is not parallel to the pulley before it; put an eyelet between", name=name_of(rope, station)
        )
        rope.block.require("between", ~is_askew, problem)
        axis, is_set = np.where((shape != BALL) & ~is_set, own, axis), is_set | (shape != BALL)
    return axis


def _radius(rope: Element, station: Station, wrap: Wrap) -> Node:
    bodies = rope.world.bodies[station.points.body]
    if wrap.radius is not None:
        rope.block.require(
            "between", (radius := rope.block.number("between", wrap.radius)) > 0, tr("a radius must be greater than 0")
        )
        return parameter(radius)
    is_round = np.isin(bodies.shape, (BALL, DRUM, CYLINDER, CONE)) | ((bodies.shape == BAR) & (rope.dimensions == 3))
    rope.block.require(
        "between",
        is_round,
        tr("{name} is no ball, cylinder or pole; give the entry a radius", name=name_of(rope, station)),
    )
    return parameter(bodies.extent[:, 1])


def _with_sense(rope: Element, station: Station, places: list[Floats], place: int, axis: Floats) -> Station:
    assert station.wrap is not None
    stated = SENSES.get(station.wrap.winds or rope.spec.winds, 0)
    if station.wrap.is_wound:
        way = places[1] - places[0] if place == 0 else places[place] - places[place - 1]
        # It leaves on the side that lets it hang straight, or lie along an axis.
        along = np.eye(3)[np.abs(way).argmax(axis=1)] * np.sign(way)
        side = (np.cross(along, way) * axis).sum(axis=1) * (1 if place else -1)
        return replace(station, sense=stated or np.where(side < 0, -1.0, 1.0))
    before, after = places[place] - places[place - 1], places[place + 1] - places[place]
    bend = (np.cross(before, after) * axis).sum(axis=1)
    is_straight = np.abs(bend) <= PARALLEL * np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    problem = tr(
        "which way it goes round {name} is not clear; give 'winds': {senses}",
        name=name_of(rope, station),
        senses=" or ".join(SENSES),
    )
    rope.block.require("between", bool(stated) | ~is_straight, problem)
    return replace(station, sense=stated or np.sign(bend), bends_so=is_straight | (bend * (stated or bend) > 0))
