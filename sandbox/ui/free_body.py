"""One body's free-body diagram, drawn apart as in a textbook: in its true shape and tilt, each force where it acts."""

import numpy as np
from imgui_bundle import imgui

from sandbox.analysis.free_body import Diagram
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.ui.arrows import color_of, draw_arrows
from sandbox.ui.sketch import sketching
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, draw_text, figure, packed, text_size
from sandbox.view.arrow_scales import NOISE
from sandbox.view.forces import Arrow, Kind
from sandbox.view.silhouette import silhouette
from sandbox.world.pose import Pose
from sandbox.world.world import World

SIZE = (314.0, 204.0)
SMALLEST_BODY, LARGEST_BODY = 21.0, 46.0  # from its centre to its farthest point: a slender one is drawn larger
ROOM = 3.5  # that it grows by for each arrow past the fourth
REACH, STUB = 72.0, 7.0  # the longest arrow; and the shortest, which still shows its direction
GIVE = 1.2  # times the longest, beyond which the whole diagram shrinks


def draw_diagram(world: World, diagram: Diagram, arrows: list[Arrow], pose: Pose, axes: Floats, largest: float) -> None:
    """`axes` are the world directions of right and up, and `largest` is the force that has the longest arrow."""
    corner, body = imgui.get_cursor_screen_pos(), diagram.body
    centre, downward = np.array([corner.x, corner.y]) + np.array(SIZE) / 2, axes.T * [1, -1]
    outline = silhouette(world, body, pose.orientation[body], axes) * [1, -1]
    reach, extent = np.linalg.norm(outline, axis=1).max(), world.bodies.extent[body, :2]
    girth = SMALLEST_BODY + ROOM * max(len(arrows) - 4, 0)
    zoom = min(girth * reach / (extent.min() or reach), LARGEST_BODY) / reach
    arms, forces, wholes = (
        np.reshape(vectors, (-1, 3)) @ downward
        for vectors in (
            [arrow.tail - pose.position[body] for arrow in arrows],
            [arrow.vector for arrow in arrows],
            [arrow.vector if arrow.whole is None else arrow.whole for arrow in arrows],
        )
    )
    arms *= np.minimum(zoom, LARGEST_BODY / np.maximum(np.linalg.norm(arms, axis=1, keepdims=True), 1e-300))
    sizes = np.linalg.norm(forces, axis=1, keepdims=True)
    scale = REACH / max(largest, sizes.max(initial=0) / GIVE)
    spans = forces * np.maximum(scale, STUB / np.where(sizes > NOISE * largest, sizes, np.inf))
    with sketching(imgui.get_window_draw_list(), (corner.x, corner.y), SIZE) as sketch:
        corners = (centre + zoom * outline[::-1]).tolist()
        sketch.canvas.add_concave_poly_filled(
            corners, packed(tuple(world.looks.color[world.bodies.entity[body]]), 0.45)
        )
        sketch.canvas.add_polyline(corners, packed(theme.text, 0.6), thickness=1.2, flags=imgui.ImDrawFlags_.closed)
        lines = centre + np.stack([arms, arms + spans, arms + scale * wholes], axis=1)
        draw_arrows(sketch, arrows, lines, [True] * len(arrows))
        sketch.canvas.add_circle_filled(centre.tolist(), 2.5, packed(theme.text))
    imgui.dummy(SIZE)
    with text_size(SMALL):
        for text, color in _remarks(world, diagram, largest):
            draw_text(text, color, wrap=imgui.get_cursor_pos_x() + SIZE[0])


def _remarks(world: World, diagram: Diagram, largest: float) -> list[tuple[str, tuple[float, ...]]]:
    total = sum((load.force for load in diagram.loads), np.zeros(3))
    noise = NOISE * largest

    def vector(force: Floats) -> str:
        return ", ".join(figure(part * (abs(part) > noise)) for part in force[: world.settings.dimensions])

    gap = " " * 6 if world.settings.dimensions == 2 else "\n"
    remarks = [(f"ΣF = ({vector(total)}) N{gap}ma = ({vector(diagram.mass_acceleration)}) N", theme.text)]
    for rod, power in diagram.powers.items():
        remarks.append((power_flow(world, diagram.body, rod, power), color_of(Kind.ACROSS)))
    if loose := sorted({load.name.split(",")[0] for load in diagram.loads if load.indeterminate}):
        text = tr(
            "≈ Indeterminate: the joints are redundant, so {loose} could bear other forces too.",
            loose=tr(" and ").join(loose),
        )
        remarks.append((text, theme.warning))
    if diagram.summed:
        remarks.append((tr("pymunk cannot tell this body's joint forces apart, so their sum is drawn."), theme.warning))
    return remarks


def power_flow(world: World, body: int, rod: str, power: float) -> str:
    joint = world.row(world.joints, rod) or 0
    ends = world.joint_points.body[world.joint_start[joint] : world.joint_start[joint + 1]]
    others = world.names_in(world.bodies[ends[(ends != body) & ~world.bodies.fixed[ends]]])
    own, other = world.names[world.bodies.entity[body]], others[0] if len(others) == 1 else tr("the other bobs")
    source, sink = (other, own) if power > 0 else (own, other)
    return tr(
        "{rod} carries {power} W from {source} to {sink}",
        rod=rod,
        power=figure(abs(power) * (abs(power) > 1e-09)),
        source=source,
        sink=sink,
    )
