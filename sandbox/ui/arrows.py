"""Draws arrows: a colour for each kind, components dashed, and those along one line side by side."""

import math

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.scene.presentation import ARROW_UNITS
from sandbox.ui.sketch import HEAD, Point, Sketch
from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import figure, packed
from sandbox.view.forces import Arrow, Kind
from sandbox.world.looks import rgb

_COLORS = {  # on a dark ground, and on a light one
    Kind.WEIGHT: ("#6cb8ff", "#1565c0"),
    Kind.NORMAL: ("#ffe066", "#9a7400"),
    Kind.FRICTION: ("#ff6f61", "#d32018"),
    Kind.TENSION: ("#7fe896", "#1b8035"),
    Kind.SPRING: ("#ffab4d", "#c85a00"),
    Kind.JOINT: ("#b9a4ff", "#6236d0"),
    Kind.ACROSS: ("#f08cff", "#a31fb5"),
    Kind.DRIVE: ("#ff8fc2", "#cc1a72"),
    Kind.DRAG: ("#d9b08c", "#7d5030"),
    Kind.BUOYANCY: ("#a8e6ff", "#007fa8"),
    Kind.FIELD: ("#9db4d9", "#44598a"),
    Kind.HAND: ("#ffd9a8", "#8a6420"),
    Kind.INERTIA: ("#f2f4f8", "#23272f"),
    Kind.VELOCITY: ("#45e6d6", "#00857a"),
    Kind.ACCELERATION: ("#c4f55c", "#5c8200"),
    Kind.MOMENTUM: ("#ff7ae0", "#b0128f"),
}
_INKS = {kind: [tuple(rgb(color)) for color in colors] for kind, colors in _COLORS.items()}
MOST_ARROWS, MOST_LABELS = 300, 24
SHORTEST = 2.0
PAST_OPACITY = 0.55  # of a strobe image's arrows, which have no name
DASH, OFFSET = 5.0, 7.0
PARALLEL = math.cos(math.radians(4))


def color_of(kind: Kind) -> Color:
    return _INKS[kind][theme.light]


def caption(arrow: Arrow) -> str:
    size, unit = figure(float(np.linalg.norm(arrow.vector))), ARROW_UNITS[arrow.quantity]
    if arrow.indeterminate:
        return f"{arrow.name} ≈ {size} {unit}"
    is_symbol = arrow.quantity != "force" or arrow.whole is not None
    return f"{arrow.name} = {size} {unit}" if is_symbol else f"{arrow.name} {size} {unit}"


def draw_dashes(sketch: Sketch, start: Point, end: Point, color: Color, width: float, opacity: float = 1.0) -> None:
    count = min(int(math.dist(start, end) / (2 * DASH)), 200) + 1
    points = np.linspace(start, end, 2 * count).tolist()
    for first, second in zip(points[::2], points[1::2], strict=True):
        sketch.canvas.add_line(first, second, packed(color, opacity), width)


def draw_arrows(sketch: Sketch, arrows: list[Arrow], lines: Floats, labelled: list[bool]) -> None:
    """For each arrow `lines` has its tail, its tip, and the tip of what it is a component of."""
    inside = ((lines[:, 0] > sketch.low) & (lines[:, 0] < sketch.high)).all(axis=1)
    lengths = np.nan_to_num(np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)) * inside
    shown = [index for index in np.argsort(-lengths)[:MOST_ARROWS].tolist() if lengths[index] >= SHORTEST]
    named = sorted([index for index in shown if labelled[index]][:MOST_LABELS])  # in order, or labels would swap places
    lines, free = lines.copy(), [index for index in named if arrows[index].whole is None]
    lines[free] += _solver_runs(lines[free, 0], lines[free, 1])[:, None]
    for index in shown:
        (tail, tip, corner), color = lines[index].tolist(), color_of(arrows[index].kind)
        if arrows[index].whole is None:
            sketch.arrow(tail, tip, color if arrows[index].name else (*color, PAST_OPACITY))
            continue
        neck = np.add(tip, np.subtract(tail, tip) * min(HEAD / lengths[index], 1))
        draw_dashes(sketch, tail, neck, color, 2.0)
        sketch.arrow(neck, tip, color)
        draw_dashes(sketch, tip, corner, color, 1.0, 0.5)
    for index in named:  # labels keep off the shafts
        shaft = np.linspace(lines[index, 0], lines[index, 1], 2 + min(int(lengths[index] / 24), 8))
        sketch.taken += [(x - 2, y - 2, x + 2, y + 2) for x, y in shaft.tolist()]
    for index in named:
        sketch.label(caption(arrows[index]), color_of(arrows[index].kind), *lines[index, :2].tolist())


def _solver_runs(tails: Floats, tips: Floats) -> Floats:
    """How far to move each arrow sideways, so that it does not lie on an earlier one."""
    shifts, lengths = np.zeros_like(tails), np.linalg.norm(tips - tails, axis=1)
    headings = (tips - tails) / lengths[:, None]
    for index in range(1, len(tails)):
        heading, aside = headings[index], headings[index, ::-1] * [-1, 1]
        along = (np.stack([tails[:index], tips[:index]]) - tails[index]) @ heading
        overlaps = (along.max(axis=0) > 3) & (along.min(axis=0) < lengths[index] - 3)
        rivals = overlaps & (np.abs(headings[:index] @ heading) > PARALLEL)
        taken = (tails + shifts - tails[index])[:index][rivals] @ aside
        free = (
            offset for offset in OFFSET * np.array([0, 1, -1, 2, -2]) if (np.abs(taken - offset) > 0.7 * OFFSET).all()
        )
        shifts[index] = aside * next(free, 0.0)
    return shifts
