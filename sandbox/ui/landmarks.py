"""What tells where things are: labelled axes, the bodies' names, the centre of mass and the zero of height."""

import math
from collections.abc import Callable

import numpy as np
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.render.camera import SPREAD, Camera
from sandbox.ui.arrows import draw_dashes
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import theme
from sandbox.ui.widgets import figure, packed, text_size
from sandbox.view.stage import Stage, round_up
from sandbox.world.components import ANCHOR, NOTHING, TRACK, WALL
from sandbox.world.pose import Pose
from sandbox.world.world import World

Project = Callable[[Floats], Floats]  # from the world to ImGui's units
MOST_NAMES = 40
TICKS = 9  # across the picture's height, at most
MARK = 7.0  # the radius of the sign for the centre of mass
_INSET = np.array([[-0.86, -0.72], [0.86, 0.8]])  # the screen places between which axes run in the flat view


def bounds_in_view(stage: Stage, camera: Camera) -> tuple[Floats, Floats]:
    """The lowest and highest corner of what axes span, in the frame of reference."""
    if not camera.flat:
        return stage.low - 0.1 * stage.radius, stage.high + 0.25 * stage.radius
    corners = camera.target + (_INSET * camera.spread * camera.distance) @ camera.axes[:2]
    points = np.array([stage.resting_point(corner) for corner in corners])
    return points.min(axis=0), points.max(axis=0)


def draw_axes(sketch: Sketch, stage: Stage, camera: Camera, project: Project) -> list[tuple[str, Floats]]:
    """Through the origin, or where that is out of view, along the nearest edge. Returns the ticks' numbers."""
    low, high = bounds_in_view(stage, camera)
    origin, step = np.clip(0, low, high), round_up(2 * SPREAD * camera.distance * stage.radius / TICKS)
    ink, numbers = packed(theme.text, 0.7), list[tuple[str, Floats]]()

    def seen(points: Floats) -> Floats:
        return project(np.array([stage.world_point(place) for place in stage.resting_place(points)]))

    for axis, name in enumerate("xyz"[: stage.settings.dimensions]):
        stride = step if camera.flat else max(step, round_up((high - low).max() / (2 * TICKS)))
        values = np.arange(math.ceil(low[axis] / stride), math.floor(high[axis] / stride) + 1) * stride
        points = np.tile(origin, (len(values) + 2, 1))
        points[:, axis] = [low[axis], high[axis], *values]
        start, end, *ticks = places = seen(points)
        if not np.isfinite(places).all() or (length := math.dist(start, end)) < 30:
            continue
        heading = (end - start) / length
        aside = heading[::-1] * [-1, 1]
        aside *= -1 if aside @ [-1, 1] < 0 else 1  # numbers go below, or to the left
        sketch.canvas.add_line(start.tolist(), end.tolist(), ink, 1.3)
        head = [end + 9 * heading, end + 4 * aside, end - 4 * aside]
        sketch.canvas.add_triangle_filled(*(corner.tolist() for corner in head), ink)  # type: ignore[call-arg]
        sketch.label(f"{name}′ (m)" if stage.reference else f"{name} (m)", theme.text, start, head[0])
        for value, tick in zip(values.tolist(), ticks, strict=True):
            sketch.canvas.add_line((tick - 3 * aside).tolist(), (tick + 4 * aside).tolist(), ink, 1.3)
            size = imgui.calc_text_size(text := figure(value, 6))
            shift = aside * [size.x / 2 + 6, size.y / 2 + 5] - heading * 9 * (value == origin[axis])
            if axis == 0 or value or origin.any():  # the origin has one 0
                numbers.append((text, tick + shift))
    return numbers


def write_numbers(sketch: Sketch, numbers: list[tuple[str, Floats]]) -> None:
    """Those that have room. One that was moved would no longer be at its tick."""
    with text_size(13):
        for text, (x, y) in numbers:
            half = imgui.calc_text_size(text) / 2
            if sketch.is_free(box := (x - half.x - 2, y - half.y, x + half.x + 2, y + half.y)):
                sketch.taken.append(box)
                sketch.canvas.add_rect_filled(box[:2], box[2:], packed(theme.card), 3)
                sketch.canvas.add_text((x - half.x, y - half.y), packed(theme.text, 0.85), text)


def draw_names(sketch: Sketch, world: World, pose: Pose, project: Project, zoom: float) -> None:
    """Those that move come first. `zoom` is the length of a metre."""
    bodies = world.bodies
    rows = np.flatnonzero(~np.isin(bodies.shape, (NOTHING, ANCHOR, WALL, TRACK)))
    rows = rows[np.argsort(bodies.fixed[rows], kind="stable")]
    places = project(pose.position[rows])
    inside = np.flatnonzero(((places > sketch.low) & (places < sketch.high)).all(axis=1))[:MOST_NAMES]
    for row, place in zip(rows[inside], places[inside], strict=True):
        radius = zoom * bodies.extent[row, :2].min()
        tip = place + np.array([-0.75, -0.75]) * radius * (radius < 40)
        sketch.label(world.names[bodies.entity[row]], theme.text, tip + np.ones(2), tip)


def draw_centre_of_mass(sketch: Sketch, place: Floats) -> None:
    x, y = centre = place.tolist()
    if not np.isfinite(centre).all():
        return
    sketch.knob(centre, (1.0, 1.0, 1.0), MARK)
    for start in (0, math.pi):
        sketch.canvas.path_line_to(centre)
        sketch.canvas.path_arc_to(centre, MARK, start, start + math.pi / 2)
        sketch.canvas.path_fill_convex(packed((0.05, 0.05, 0.07)))
    sketch.taken.append((x - MARK, y - MARK, x + MARK, y + MARK))
    sketch.label(tr("centre of mass"), theme.text, centre, (x + MARK, y + MARK))


def draw_zero_of_height(sketch: Sketch, stage: Stage, camera: Camera, height: float, project: Project) -> Floats:
    """Returns the point by which it is dragged."""
    up = -stage.settings.gravity / np.linalg.norm(stage.settings.gravity)
    level = np.cross(up, [0, 0, 1]) if up[:2].any() else np.array([1.0, 0, 0])
    low, high = bounds_in_view(stage, camera)
    middle = stage.world_point(stage.resting_place((low + high) / 2))
    middle = (middle + up * (height - middle @ up)) * [1, 1, stage.settings.dimensions == 3]
    ends = middle + np.outer([-1, 1], level) * (np.abs(level) @ (high - low)) / 2
    left, right = seen = project(ends)
    if np.isfinite(seen).all() and sketch.low[1] < right[1] < sketch.high[1]:
        draw_dashes(sketch, left, right, theme.good, 1.6)
        sketch.knob(right, theme.good, 5)
        text = tr("zero of height, at {height} m", height=figure(height)) if height else tr("zero of height")
        sketch.label(text, theme.good, right, right - [0, 7])
    return ends[1]
