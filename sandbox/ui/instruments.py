"""Draws rulers, protractors and photogates. An end that was dropped on a body follows it."""

from collections.abc import Callable
from itertools import count

import numpy as np

from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import composed, inverted, rotated
from sandbox.session.commands import Instrument, Pin, as_point
from sandbox.session.loop import Loop
from sandbox.ui.arrows import draw_dashes
from sandbox.ui.overlay import clock_time
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import theme
from sandbox.ui.widgets import figure, packed
from sandbox.view.past import Passage, Past
from sandbox.world.pose import Pose
from sandbox.world.world import World

ARC = 38.0
MOST_PASSAGES = 6
FLASH = 0.2  # seconds of play for which a gate lights up


def place_of(pin: Pin, world: World, pose: Pose) -> Floats:
    if (body := world.body_rows.get(pin.body or "")) is None:
        return np.array(pin.at)
    turned = composed(pose.orientation[[body]], inverted(world.bodies.orientation[[body]]))[0]
    return pose.position[body] + rotated(turned, pin.at - world.bodies.position[body])


def pin_at(point: Floats, name: str | None, world: World, pose: Pose) -> Pin:
    if (body := world.body_rows.get(name or "")) is None or (world.bodies.fixed & ~world.bodies.given)[body]:
        return Pin(as_point(point))
    unturned = composed(world.bodies.orientation[[body]], inverted(pose.orientation[[body]]))[0]
    return Pin(as_point(world.bodies.position[body] + rotated(unturned, point - pose.position[body])), name)


def passages(gate: Instrument, past: Past, time: float) -> list[Passage]:
    first, second = (np.array(end.at) for end in gate.ends)
    return past.passages(first, second, time, MOST_PASSAGES)


def draw_instruments(
    sketch: Sketch,
    instruments: tuple[Instrument, ...],
    loop: Loop,
    pose: Pose,
    time: float,
    project: Callable[[Floats], Floats],
) -> None:
    numbers, world = count(1), loop.build.world
    for instrument in instruments:
        is_gate = instrument.kind == "photogate"
        points = np.array([end.at if is_gate else place_of(end, world, pose) for end in instrument.ends])
        number = next(numbers) if is_gate else 0
        if not np.isfinite(seen := project(points)).all():
            continue
        if is_gate:
            _draw_photogate(sketch, seen, number, passages(instrument, Past(loop, loop.leader), time), loop, time)
        else:
            (_draw_ruler if instrument.kind == "ruler" else _draw_protractor)(sketch, points, seen)
        for place in seen:
            sketch.knob(place, theme.accent, 5)


def _draw_photogate(sketch: Sketch, seen: Floats, number: int, passed: list[Passage], loop: Loop, time: float) -> None:
    lit = bool(passed) and time - passed[-1].time < FLASH * loop.build.world.settings.speed
    draw_dashes(sketch, seen[0], seen[1], theme.warning if lit else theme.alarm, 3.5 if lit else 2.0)
    top, foot = sorted(seen, key=lambda place: place[1])
    text = tr("gate {number}", number=number)
    if passed:
        last, world = passed[-1], loop.build.world
        name = world.names[world.bodies.entity[last.body]]
        text = tr(
            "gate {number}: {name}, {speed} m/s at {time}",
            number=number,
            name=name,
            speed=figure(last.speed, 4),
            time=clock_time(last.time, loop, 3),
        )
    sketch.label(text, theme.text, foot, top + 6 * (top - foot) / (np.linalg.norm(top - foot) or 1))


def _draw_ruler(sketch: Sketch, points: Floats, seen: Floats) -> None:
    length, span = float(np.linalg.norm(points[1] - points[0])), seen[1] - seen[0]
    aside = span[::-1] * [1, -1] / (np.linalg.norm(span) or 1)
    sketch.line(seen[0], seen[1], theme.text)
    tick = 10 ** np.floor(np.log10(length / 4)) if length else 1.0
    for mark in range(int(length / tick) + 1 if length else 0):
        foot = seen[0] + span * mark * tick / length
        sketch.canvas.add_line(
            foot.tolist(), (foot - aside * (5 if mark % 5 else 10)).tolist(), packed(theme.text), 1.3
        )
    sketch.label(f"{figure(length, 4)} m", theme.text, seen.mean(axis=0), seen.mean(axis=0) + 4 * aside)


def _draw_protractor(sketch: Sketch, points: Floats, seen: Floats) -> None:
    first, second = points[[0, 2]] - points[1]
    angle = np.arctan2(np.linalg.norm(np.cross(first, second)), first @ second)
    start, end = (np.arctan2(*(seen[arm] - seen[1])[::-1]) for arm in (0, 2))
    sweep = np.linspace(start, start + (end - start + np.pi) % (2 * np.pi) - np.pi, 25)
    arc = seen[1] + ARC * np.column_stack([np.cos(sweep), np.sin(sweep)])
    sketch.canvas.add_convex_poly_filled([seen[1].tolist(), *arc.tolist()], packed(theme.accent, 0.3))
    for arm in (0, 2):
        sketch.line(seen[1], seen[arm], theme.text)
    sketch.label(f"{np.degrees(angle):.1f}°  {angle:.3f} rad", theme.text, seen[1], arc[12])
