"""Draws force arrows over the scene, with labels that do not overlap."""

import numpy as np
from imgui_bundle import imgui

from sandbox.physics.bundle import Floats
from sandbox.render.camera import Camera
from sandbox.ui.gui import CARD, packed, text_size
from sandbox.view.forces import Arrows
from sandbox.world.looks import rgb

COLORS = [tuple(rgb(color)) for color in ("#8fd3ff", "#ffe27a", "#9ff0a6", "#ff8f7a", "#e0b3ff", "#ffffff")]  # by kind
MOST_ARROWS, MOST_LABELS = 300, 20
SHORTEST, HEAD = 2.0, 11.0  # in ImGui's units


def draw_arrows(arrows: Arrows, camera: Camera, corner: Floats, size: Floats) -> None:
    tails, tips = (
        corner + (camera.project(points) * [1, -1] + 1) / 2 * size
        for points in (arrows.tails, arrows.tails + arrows.spans)
    )
    lengths = np.linalg.norm(tips - tails, axis=1)
    shown = [index for index in np.argsort(-arrows.newtons)[:MOST_ARROWS].tolist() if lengths[index] >= SHORTEST]
    canvas = imgui.get_background_draw_list()
    canvas.push_clip_rect(tuple(corner), tuple(corner + size))
    for index in shown:
        along, head = (tips[index] - tails[index]) / lengths[index], min(HEAD, max(0.7 * lengths[index], 4.0))
        neck, aside = tips[index] - along * head, along[::-1] * [0.45, -0.45] * head
        for color, width in ((packed(CARD), 4.6), (packed(COLORS[arrows.kinds[index]]), 2.4)):
            canvas.add_line(tuple(tails[index]), tuple(neck), color, width)
        canvas.add_triangle_filled(tuple(tips[index]), tuple(neck + aside), tuple(neck - aside), color)
    taken = np.empty((0, 2, 2))  # the corners of the labels so far
    with text_size(14):
        for index in sorted(shown[:MOST_LABELS]):  # in a fixed order, so that labels do not swap places
            words = f"{arrows.names[index]} {float(f'{arrows.newtons[index]:.3g}'):g} N"
            half, along = (
                np.array([*imgui.calc_text_size(words)]) / 2 + [4, 1],
                (tips[index] - tails[index]) / lengths[index],
            )
            for shift in (0, -1, 1, -2, 2, -3, 3):
                middle = tips[index] + along * (half + 3) + [0, 2.1 * half[1] * shift]
                middle = np.clip(middle, corner + half, corner + size - half)
                low, high = middle - half, middle + half
                if not ((low < taken[:, 1]) & (high > taken[:, 0])).all(axis=1).any():
                    taken = np.concatenate([taken, [[low, high]]])
                    canvas.add_rect_filled(tuple(low), tuple(high), packed(CARD), 4)
                    canvas.add_text((low[0] + 4, low[1] + 1), packed(COLORS[arrows.kinds[index]]), words)
                    break
    canvas.pop_clip_rect()
