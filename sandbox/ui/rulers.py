"""A ruler and a protractor. An end that is dropped on a body follows it."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from imgui_bundle import imgui

from sandbox.edit.making import Spot
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import inverted, rotated
from sandbox.ui.lab import Handle, Lab
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import theme
from sandbox.ui.widgets import figure, packed

ARC = 38.0
_FIRST_PLACES = {"Ruler": [(-0.3, -0.45), (0.3, -0.45)], "Protractor": [(0.3, 0.1), (0.0, 0.1), (0.2, 0.45)]}


@dataclass
class Rulers:
    """Each end is a point in its body's own axes, or in the world's."""

    ends: dict[str, list[Spot]] = field(default_factory=dict)

    def draw_switches(self, lab: Lab) -> None:
        for name, places in _FIRST_PLACES.items():
            if imgui.checkbox(name, name in self.ends)[0] and not self.ends.pop(name, None):
                self.ends[name] = [
                    Spot(lab.plane.point(lab.screen.picture, lab.screen.camera, np.array(p))) for p in places
                ]
            imgui.same_line()
        imgui.new_line()

    def draw(self, lab: Lab, sketch: Sketch) -> None:
        for name, ends in self.ends.items():
            points = np.array([_place(lab, end) for end in ends])
            if not np.isfinite(seen := lab.screen.project(points)).all():
                continue
            (_draw_ruler if name == "Ruler" else _draw_protractor)(sketch, points, seen)
            for index, point in enumerate(points):
                sketch.knob(seen[index], theme.accent, 5)
                lab.handles.append(Handle(point, partial(_pin, lab, ends, index)))


def _place(lab: Lab, end: Spot) -> Floats:
    if (body := lab.world.row(lab.world.bodies, end.body or "")) is None:
        return end.point
    pose = lab.screen.pose
    return pose.position[body] + rotated(pose.turn[body], end.point)


def _pin(lab: Lab, ends: list[Spot], index: int, spot: Spot, dropped: bool) -> None:
    body, pose = lab.world.row(lab.world.bodies, spot.body or ""), lab.screen.pose
    if body is None or not dropped:
        ends[index] = Spot(spot.point)
    else:
        ends[index] = Spot(rotated(inverted(pose.turn[body]), spot.point - pose.position[body]), spot.body)


def _draw_ruler(sketch: Sketch, points: Floats, seen: Floats) -> None:
    length, span = float(np.linalg.norm(points[1] - points[0])), seen[1] - seen[0]
    aside = span[::-1] * [1, -1] / (np.linalg.norm(span) or 1)
    sketch.line(seen[0], seen[1], theme.text)
    tick = 10 ** np.floor(np.log10(length / 4)) if length else 1.0
    for count in range(int(length / tick) + 1 if length else 0):
        foot = seen[0] + span * count * tick / length
        sketch.canvas.add_line(
            foot.tolist(), (foot - aside * (5 if count % 5 else 10)).tolist(), packed(theme.text), 1.3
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
