"""One body's free-body diagram, drawn apart as in a textbook."""

import math

import numpy as np
from imgui_bundle import imgui

from sandbox.analysis.free_body import ACROSS, Diagram
from sandbox.physics.bundle import Floats
from sandbox.ui.arrows import caption, color_of
from sandbox.ui.sketch import Sketch, sketching
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, figure, packed, text, text_size
from sandbox.view.forces import LONGEST, Arrow
from sandbox.world.components import BALL
from sandbox.world.world import World

SIZE = (314.0, 180.0)
BODY, LANE = 17.0, 18.0
REACH, STUB = 44.0, 9.0  # the longest arrow and the shortest
PARALLEL = math.cos(math.radians(4))


def draw_diagram(world: World, diagram: Diagram, arrows: list[Arrow], axes: Floats) -> None:
    """`axes` are the world directions of right and up."""
    corner = imgui.get_cursor_screen_pos()
    centre = np.array([corner.x, corner.y]) + np.array(SIZE) / 2
    spans = [(arrow, span) for arrow in arrows if (span := axes @ arrow.span * [1, -1] / arrow.scale).any()]
    lanes = _lanes([span / np.linalg.norm(span) for _, span in spans])
    half = np.maximum(np.abs([np.zeros(2), *lanes]).max(axis=0) + 8, BODY)
    with sketching(imgui.get_window_draw_list(), (corner.x, corner.y), SIZE) as sketch:
        _draw_body(sketch, world, diagram.body, centre, half)
        lines = []
        for (arrow, span), lane in zip(spans, lanes, strict=True):
            heading = span / np.linalg.norm(span)
            round_body = world.bodies.shape[diagram.body] == BALL and (half == BODY).all()
            edge = BODY if round_body else float((half / np.maximum(np.abs(heading), 1e-9)).min())
            tail = centre + lane + heading * edge
            lines.append((tail, tail + heading * min(STUB + REACH * np.linalg.norm(span) / LONGEST, STUB + REACH)))
            sketch.arrow(*lines[-1], color_of(arrow.kind))
        for (arrow, _), line in zip(spans, lines, strict=True):
            sketch.label(caption(arrow), color_of(arrow.kind), *line)
    imgui.dummy(SIZE)
    with text_size(SMALL):
        for words, color in _remarks(world, diagram, arrows):
            text(words, color, wrap=imgui.get_cursor_pos_x() + SIZE[0])


def _lanes(headings: list[Floats]) -> list[Floats]:
    """Arrows along one line are set side by side, unless they are just two that point apart."""
    offsets = []
    for index, heading in enumerate(headings):
        group = [other for other, theirs in enumerate(headings) if abs(theirs @ heading) > PARALLEL]
        first = headings[group[0]] * np.sign(headings[group[0]][np.abs(headings[group[0]]).argmax()])
        apart = len(group) == 2 and headings[group[0]] @ headings[group[1]] < 0
        pitch = min(LANE, (SIZE[1] - 30) / len(group)) * (not apart)
        offsets.append(first[::-1] * [-1, 1] * pitch * (group.index(index) - (len(group) - 1) / 2))
    return offsets


def _draw_body(sketch: Sketch, world: World, body: int, centre: Floats, half: Floats) -> None:
    color, rounding = (
        tuple(world.looks.color[world.bodies.entity[body]]),
        BODY if world.bodies.shape[body] == BALL else 4,
    )
    low, high = (centre - half).tolist(), (centre + half).tolist()
    sketch.canvas.add_rect_filled(low, high, packed(color, 0.85), rounding)
    sketch.canvas.add_rect(low, high, packed(theme.text, 0.5), rounding)
    sketch.taken.append((low[0], low[1], high[0], high[1]))


def _remarks(world: World, diagram: Diagram, arrows: list[Arrow]) -> list[tuple[str, tuple[float, ...]]]:
    total = sum((load.force for load in diagram.loads), np.zeros(3))
    noise = 1e-9 * max((arrow.size for arrow in arrows), default=0)

    def vector(force: Floats) -> str:
        return ", ".join(figure(part * (abs(part) > noise)) for part in force[: world.settings.dimensions])

    remarks = [(f"ΣF = ({vector(total)}) N      ma = ({vector(diagram.mass_acceleration)}) N", theme.text)]
    for rod, power in diagram.powers.items():
        remarks.append((power_flow(world, diagram.body, rod, power), color_of(ACROSS)))
    if diagram.powers:
        remarks.append(("Forces across the rod have a scale of their own.", theme.muted))
    if loose := sorted({load.name.split(",")[0] for load in diagram.loads if load.indeterminate}):
        words = f"≈ Indeterminate: the joints are redundant, so {' and '.join(loose)} could bear other forces too."
        remarks.append((words, theme.warning))
    if diagram.summed:
        remarks.append(("pymunk cannot tell this body's joint forces apart, so their sum is drawn.", theme.warning))
    return remarks


def power_flow(world: World, body: int, rod: str, power: float) -> str:
    joint = world.row(world.joints, rod) or 0
    ends = world.joint_points.body[world.joint_start[joint] : world.joint_start[joint + 1]]
    others = world.names_in(world.bodies[ends[(ends != body) & ~world.bodies.fixed[ends]]])
    own, other = world.names[world.bodies.entity[body]], others[0] if len(others) == 1 else "the other bobs"
    source, sink = (other, own) if power > 0 else (own, other)
    return f"{rod} carries {figure(abs(power) * (abs(power) > 1e-9))} W from {source} to {sink}"
