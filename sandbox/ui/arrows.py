"""Draws force, velocity and acceleration arrows over the scene."""

from collections.abc import Callable

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import figure
from sandbox.view.forces import Arrow
from sandbox.world.looks import rgb

_COLORS = [  # by kind
    tuple(rgb(color))
    for color in (
        "#8fd3ff",
        "#ffe27a",
        "#9ff0a6",
        "#ff8f7a",
        "#e0b3ff",
        "#ffb454",
        "#ff9ad5",
        "#f2f4f8",
        "#5ce8e0",
        "#c4f55c",
    )
]
MOST_ARROWS, MOST_LABELS = 300, 24
SHORTEST = 2.0


def color_of(kind: int) -> Color:
    return theme.ink(_COLORS[kind])


def caption(arrow: Arrow) -> str:
    return f"{arrow.name} {'≈ ' * arrow.indeterminate}{figure(arrow.size)} {arrow.unit}"


def draw_arrows(sketch: Sketch, arrows: list[Arrow], project: Callable[[Floats], Floats], labelled: int | None) -> None:
    """With a `labelled` body, the other bodies' arrows have no labels."""
    if not arrows:
        return
    tails, spans = np.array([arrow.tail for arrow in arrows]), np.array([arrow.span for arrow in arrows])
    starts, ends = project(tails), project(tails + spans)
    lengths = np.nan_to_num(np.linalg.norm(ends - starts, axis=1)) * (
        (starts > sketch.low) & (starts < sketch.high)
    ).all(axis=1)
    shown = [index for index in np.argsort(-lengths)[:MOST_ARROWS].tolist() if lengths[index] >= SHORTEST]
    lines = list(zip(starts.tolist(), ends.tolist(), strict=True))
    for index in shown:
        sketch.arrow(lines[index][0], lines[index][1], color_of(arrows[index].kind))
    named = [index for index in shown if labelled in (None, arrows[index].body)][:MOST_LABELS]
    for index in sorted(named):  # in a fixed order, so that labels do not swap places
        sketch.label(caption(arrows[index]), color_of(arrows[index].kind), *lines[index])
