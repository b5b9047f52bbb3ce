"""Arrows, lines and labels drawn flat over the scene or in a panel. Labels keep clear of one another."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from imgui_bundle import imgui

from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import packed, text_size

Point = Any  # two numbers, in ImGui's units
HEAD = 11.0
FAR = 14.0  # a label that is farther than this from its point has a line to it
_SHIFTS = (0, -1, 1, -2, 2, -3, 3, -4, 4)


class Sketch:
    def __init__(self, canvas: imgui.ImDrawList, corner: Point, size: Point) -> None:
        self.canvas, self.low, self.high = canvas, (corner[0], corner[1]), (corner[0] + size[0], corner[1] + size[1])
        self.taken: list[tuple[float, float, float, float]] = []  # left, top, right and bottom of each label

    def line(self, start: Point, end: Point, color: Color, width: float = 2.0) -> None:
        ends = (start[0], start[1]), (end[0], end[1])
        self.canvas.add_line(*ends, packed(theme.card), width + 2.2)
        self.canvas.add_line(*ends, packed(color), width)

    def polyline(self, points: Any, color: Color, width: float = 2.0) -> None:
        """Nothing is drawn of one that passes behind the viewer."""
        if np.isfinite(points).all():
            corners: list[Any] = [imgui.ImVec2(x, y) for x, y in points.tolist()]
            for ink, thickness in ((theme.card, width + 2.2), (color, width)):
                self.canvas.add_polyline(corners, packed(ink), thickness, 0)

    def frame(self, corners: Any, color: Color) -> None:
        """From two opposite corners."""
        self.polyline(np.column_stack([corners[[0, 1, 1, 0, 0], 0], corners[[0, 0, 1, 1, 0], 1]]), color, 1.2)

    def turning_mark(self, centre: Point, color: Color) -> None:
        """A bent arrow over a knob."""
        angles = np.linspace(-0.15, -0.85, 9) * np.pi
        arc = centre + 14 * np.column_stack([np.cos(angles), np.sin(angles)])
        self.polyline(arc, color, 1.5)
        self.arrow(arc[-1], arc[-1] + [-3, 5], color)

    def arrow(self, tail: Point, tip: Point, color: Color) -> None:
        (x, y), length = _heading(tail, tip), math.dist(tail, tip)
        head = min(HEAD, max(0.7 * length, 5.0))
        neck, aside = (tip[0] - x * head, tip[1] - y * head), (0.45 * head * y, -0.45 * head * x)
        self.line(tail, neck, color, 2.4)
        sides = ((neck[0] + sign * aside[0], neck[1] + sign * aside[1]) for sign in (1, -1))
        self.canvas.add_triangle_filled((tip[0], tip[1]), next(sides), next(sides), packed(color))

    def knob(self, centre: Point, color: Color, radius: float = 6.0) -> None:
        self.canvas.add_circle_filled((centre[0], centre[1]), radius + 1.5, packed(theme.card))
        self.canvas.add_circle_filled((centre[0], centre[1]), radius, packed(color))
        self.taken.append((centre[0] - radius, centre[1] - radius, centre[0] + radius, centre[1] + radius))

    def is_free(self, box: tuple[float, float, float, float]) -> bool:
        left, top, right, bottom = box
        return not any(left < r and right > a and top < b and bottom > t for a, t, r, b in self.taken)

    def label(self, text: str, color: Color, tail: Point, tip: Point) -> bool:
        """Just beyond `tip`, or as near to there as is free. Returns whether it found room."""
        size, (x, y) = imgui.calc_text_size(text), _heading(tail, tip)
        width, height = size.x / 2 + 4, size.y / 2 + 1
        reach = min((width + 3) / (abs(x) or 1e-9), (height + 3) / (abs(y) or 1e-9))
        side = math.copysign(width + 7, x)
        places = [(x * reach, y * reach)]
        places += [(aside, 2.05 * height * shift) for shift in _SHIFTS for aside in (side, -side, 0)]
        for across, down in places:
            middle = min(max(tip[0] + across, self.low[0] + width), self.high[0] - width)
            level = min(max(tip[1] + down, self.low[1] + height), self.high[1] - height)
            left, top, right, bottom = box = middle - width, level - height, middle + width, level + height
            if (across or down) and self.is_free(box):
                nearest = min(max(tip[0], left), right), min(max(tip[1], top), bottom)
                if math.dist(nearest, tip) > FAR:
                    self.canvas.add_line((tip[0], tip[1]), nearest, packed(color, 0.5))
                self.taken.append(box)
                self.canvas.add_rect_filled((left, top), (right, bottom), packed(theme.card), 4)
                self.canvas.add_text((left + 4, top + 1), packed(color), text)
                return True
        return False


@contextmanager
def sketching(canvas: imgui.ImDrawList, corner: Point, size: Point) -> Iterator[Sketch]:
    sketch = Sketch(canvas, corner, size)
    canvas.push_clip_rect(sketch.low, sketch.high, True)
    with text_size(14):
        yield sketch
    canvas.pop_clip_rect()


def _heading(tail: Point, tip: Point) -> tuple[float, float]:
    length = math.dist(tail, tip)
    return ((tip[0] - tail[0]) / length, (tip[1] - tail[1]) / length) if length else (0.0, -1.0)
