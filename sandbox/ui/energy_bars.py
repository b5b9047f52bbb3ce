"""Bars for each body's energy, beside the whole scene's account."""

import numpy as np
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.ui.context import ToolContext
from sandbox.ui.plots import series_color
from sandbox.ui.theme import theme
from sandbox.ui.widgets import dot, draw_text, figure, packed, text_size, tip
from sandbox.world.quantities import ACCOUNT

MOST_BODIES = 10
NAME_WIDTH, FIGURE_WIDTH, ROW = 74.0, 70.0, 16.0
KINETIC, POTENTIAL, OTHER = range(3)


class EnergyBars:
    def __init__(self) -> None:
        self._range = np.zeros(2)  # J: it only widens, until the scene is changed
        self._build: object = None

    def draw(self, context: ToolContext) -> None:
        world, selected = context.world, context.screen.selected_body
        rows = [
            *world.moving[: MOST_BODIES - 1].tolist(),
            *([selected] if selected else world.moving[MOST_BODIES - 1 : MOST_BODIES]),
        ]
        names = [world.names[world.bodies.entity[row]] for row in dict.fromkeys(rows)]
        own = [f"{name}.{part}" for name in names for part in ("kinetic", "potential")]
        values = np.nan_to_num(
            context.loop.build.read(context.loop.leader.latest, *own, *(f"energy.{part}" for part in ACCOUNT))
        )
        kept = self._range * (self._build is context.loop.build)
        self._range = np.array([min(kept[0], values.min()), max(kept[1], values.max())])
        self._build = context.loop.build
        with text_size(13.5):
            for kind, text in ((KINETIC, tr("kinetic")), (POTENTIAL, tr("potential (a body's is that of its height)"))):
                dot(series_color(kind))
                draw_text(text, theme.muted)
                imgui.same_line()
            imgui.new_line()
            for name, parts in zip(names, values[: len(own)].reshape(-1, 2).tolist(), strict=True):
                self._row(name, dict(enumerate(parts)))
            if len(world.moving) > len(names):
                draw_text(
                    tr("and {count:,} more: click one to see it here", count=len(world.moving) - len(names)),
                    theme.muted,
                )
            imgui.separator()
            titles = {"kinetic": tr("kinetic"), "potential": tr("potential"), "total": tr("total")}
            titles |= {"input": tr("input"), "lost": tr("lost"), "error": tr("error")}
            for kind, (part, value) in enumerate(zip(ACCOUNT, values[len(own) :].tolist(), strict=True)):
                self._row(titles.get(part, part), {min(kind, OTHER): value})
            if (
                world.settings.gravity.any()
                and imgui.checkbox(tr("Mark the zero of height"), "zero" in context.screen.show)[0]
            ):
                context.screen.toggle("zero")
            tip(tr("Drag its knob to move it"))

    def _row(self, name: str, parts: dict[int, float]) -> None:
        corner, canvas = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        width = imgui.get_content_region_avail().x - NAME_WIDTH - FIGURE_WIDTH
        scale = width / (np.ptp(self._range) or 1)
        zero, height = corner.x + NAME_WIDTH - self._range[0] * scale, (ROW - 3) / len(parts)
        canvas.add_text(corner, packed(theme.text), name if len(name) < 12 else name[:10] + "…")
        for place, (kind, value) in enumerate(parts.items()):
            top, (left, right) = corner.y + 1 + place * height, sorted((zero, zero + value * scale))
            canvas.add_rect_filled((left, top), (right, top + height), packed(series_color(kind)))
        canvas.add_line((zero, corner.y - 1), (zero, corner.y + ROW), packed(theme.muted))
        canvas.add_text(
            (corner.x + NAME_WIDTH + width + 6, corner.y), packed(theme.muted), f"{figure(sum(parts.values()))} J"
        )
        imgui.dummy((1, ROW - imgui.get_style().item_spacing.y + 1))
