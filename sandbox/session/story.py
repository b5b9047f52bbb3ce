"""A scene's notes, shots and opening view, as numbers. Times are the scene's own."""

import math
import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.scene.block import Block
from sandbox.scene.fields import Attachment
from sandbox.scene.parser import normalise, parse
from sandbox.scene.presentation import ARROW_UNITS, INSTRUMENTS
from sandbox.session.commands import Aids, Instrument, Pin, Point, as_point
from sandbox.world.build import Build
from sandbox.world.world import World

SYSTEM = "system"  # the centre of mass, unless a body has that name
SAME_TIME = 1e-5  # of a step: more than the rounding of a time, and less than anyone would type
UNWRITTEN = -1  # the index of a note that is not the file's own
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}:]+)(?::([^{}]*))?\}")
_NUMBER_FORMAT = re.compile(r"([+ ]?)(\d{0,2}(?:\.\d{1,2})?[efg%]?)")


@dataclass(frozen=True)
class Readout:
    quantity: str
    format: str


@dataclass(frozen=True)
class Note:
    index: int  # among the file's notes
    start: float
    end: float
    text: tuple[str | Readout, ...]
    math: str = ""
    equations: str | None = None
    on: str | None = None
    at: Point | None = None

    @property
    def is_caption(self) -> bool:
        return self.on is None and self.at is None


@dataclass(frozen=True)
class Shot:
    """With all that it keeps from the shots before it."""

    index: int | None = None  # among the file's shots; None for the opening view
    start: float = 0.0
    aim: str | Point | None = None  # a body to follow, or a place; otherwise the whole motion
    azimuth: float | None = None
    elevation: float | None = None
    zoom: float = 1.0
    speed: float = 1.0
    hold: float = 0.0
    ease: float = 0.0
    switches: dict[str, bool] = field(default_factory=dict)  # overlays
    selected: str | None = None


@dataclass(frozen=True)
class Story:
    notes: tuple[Note, ...] = ()
    shots: tuple[Shot, ...] = (Shot(),)  # in order of time, the opening view first
    height: float | None = None  # m
    aids: Aids = field(default_factory=Aids)
    speed: float = 1.0  # the scene's own
    instant: float = 0.0  # times nearer than this are the same

    def shots_until(self, time: float) -> tuple[Shot, ...]:
        return self.shots[: max(bisect_right(self.shots, time + self.instant, key=lambda shot: shot.start), 1)]

    def mix(self, time: float) -> list[tuple[Shot, float]]:
        """The shots that the camera is between, with weights that add up to 1."""
        mixed, left, seconds = [], 1.0, 0.0
        for shot in reversed(self.shots_until(time)):
            seconds, time = seconds + max(time - shot.start, 0) / (shot.speed * self.speed), shot.start
            share = min(seconds / shot.ease, 1.0) if shot.ease and shot.start > 0 else 1.0
            mixed.append((shot, weight := left * share**2 * (3 - 2 * share)))
            left -= weight
            if share == 1:
                break
        return mixed


def read_story(build: Build) -> Story:
    world, file = build.world, build.setup.file
    view = Block(file, ("view",), file.document.view, world.parameters)
    notes, shots = (
        [Block(file, (kind, index), spec, world.parameters) for index, spec in enumerate(getattr(file.document, kind))]
        for kind in ("note", "shot")
    )
    sequence = [_framed(view, Shot(switches={"strobe": True} if view.given("strobe") else {}), world)]
    for block in sorted(shots, key=lambda block: block.not_negative("from")[0]):
        timed = replace(
            sequence[-1],
            index=int(block.location[1]),
            start=float(block.number("from")[0]),
            speed=float(block.positive("speed", sequence[-1].speed)[0]),
            hold=float(block.not_negative("hold")[0]),
            ease=float(block.not_negative("ease")[0]),
        )
        sequence.append(_framed(block, timed, world))
    return Story(
        tuple(_note(block, build) for block in notes),
        tuple(sequence),
        _size(view, "height"),
        _aids(view, world),
        world.settings.speed,
        SAME_TIME * build.dt,
    )


def _size(view: Block[Any], key: str) -> float | None:
    return None if view.given(key) is None else float(view.positive(key)[0])


def _aids(view: Block[Any], world: World) -> Aids:
    frame, turning = _body(view, "frame", world, SYSTEM), bool(view.flag("turning")[0])
    view.require("turning", frame or not turning, tr("needs a 'frame' to turn with"))
    scales = {quantity: scale for quantity in ARROW_UNITS if (scale := _size(view, f"{quantity}_scale"))}
    instruments = []
    for kind, count in INSTRUMENTS.items():
        for ends in view.given(key := f"{kind}s"):
            view.require(
                key, len(ends) == count, tr("each needs {count} ends, not {given}", count=count, given=len(ends))
            )
            instruments.append(Instrument(kind, tuple(_pin(view, key, end, world) for end in ends)))
    return Aids(_body(view, "follow", world, SYSTEM), frame, turning, _size(view, "strobe"), scales, tuple(instruments))


def _pin(view: Block[Any], key: str, end: Attachment, world: World) -> Pin:
    name = view.names(key, end.body)[0] if end.body else None
    if name and name not in world.body_rows:
        raise view.error(
            key, tr("there is no body '{name}'{hint}", name=name, hint=suggest(name, world.names_in(world.bodies[1:])))
        )
    at = world.bodies.position[world.body_rows[name]] if name and end.at is None else view.vector(key, end.at)[0]
    return Pin(as_point(at), name)


def _framed(block: Block[Any], before: Shot, world: World) -> Shot:
    spec, aim = block.spec, before.aim
    block.require("center", not (spec.follow and spec.center), tr("give either 'follow' or 'center'"))
    if spec.follow is not None or spec.center:
        aim = as_point(block.vector("center")[0]) if spec.center else _body(block, "follow", world, SYSTEM)
    if selected := _body(block, "select", world):
        with block.blame("select"):
            world.movable_body(selected)
    return replace(
        before,
        aim=aim,
        azimuth=float(block.number("azimuth")[0]) if spec.azimuth else before.azimuth,
        elevation=float(block.number("elevation")[0]) if spec.elevation else before.elevation,
        zoom=float(block.positive("zoom", before.zoom)[0]),
        switches=before.switches | dict.fromkeys(spec.show, True) | dict.fromkeys(spec.hide, False),
        selected=before.selected if spec.select is None else selected,
    )


def _body(block: Block[Any], key: str, world: World, *others: str) -> str | None:
    name = normalise(block.given(key) or "")
    if name and name not in others and world.row(world.bodies, name) is None:
        raise block.error(
            key,
            tr(
                "there is no body '{name}'{hint}",
                name=name,
                hint=suggest(name, [*world.names_in(world.bodies[1:]), *others]),
            ),
        )
    return name or None


def _note(block: Block[Any], build: Build) -> Note:
    spec, start = block.spec, float(block.not_negative("from")[0])
    end = float(block.number("to", default=math.inf)[0])
    block.require("text", spec.text or spec.math or spec.equations, tr("a note needs 'text', 'math' or 'equations'"))
    block.require("at", not (spec.on and spec.at), tr("give either 'on' a body or 'at' a point"))
    block.require("to", end >= start, tr("must not come before 'from', which is {start:g}", start=start))
    with block.blame("text"):
        text = _pieces(block.file.shown(spec.text).strip())
        build.program(piece.quantity for piece in text if isinstance(piece, Readout))
    at = as_point(block.vector("at")[0]) if spec.at else None
    on = _body(block, "on", build.world, SYSTEM)
    return Note(int(block.location[1]), start, end, text, spec.math, spec.equations, on, at)


def _pieces(text: str) -> tuple[str | Readout, ...]:
    """Braces round anything but an expression are ordinary text."""
    pieces, done = list[str | Readout](), 0
    for found in _BRACES.finditer(text):
        if found[1] and not _is_expression(found[1]):
            continue
        number = _NUMBER_FORMAT.fullmatch(found[2] or ".3g")
        if not number:
            raise SceneError(tr("'{found}' is not a format for a number, such as .2f, +.1f or .3g", found=found[2]))
        # z: what rounds to zero has no minus sign.
        pieces += [
            text[done : found.start()],
            Readout(found[1], f"{number[1]}z{number[2]}") if found[1] else found[0][0],
        ]
        done = found.end()
    return tuple(filter(None, [*pieces, text[done:]]))


def _is_expression(text: str) -> bool:
    try:
        parse(text)
    except SceneError:
        return False
    return True
