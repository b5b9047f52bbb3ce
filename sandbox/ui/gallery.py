"""The welcome page: every shipped scene, with its picture."""

from itertools import groupby
from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from PIL import Image

from sandbox.document.load import Summary, shipped_summaries
from sandbox.resources import thumbnail
from sandbox.ui.controls import draw_recent_sessions
from sandbox.ui.gui import Gui
from sandbox.ui.theme import theme
from sandbox.ui.widgets import PINNED, note, packed, text, text_size, tip

NEW = {"New scene": 2, "New 3D scene": 3}  # what the gallery gives for an empty one, and its dimensions
LEAST_WIDTH, GAP, WORDS_HEIGHT = 270.0, 16.0, 86.0


class Gallery:
    def __init__(self, gui: Gui) -> None:
        self._scenes = shipped_summaries()
        self._pictures = {
            name: gui.picture(np.asarray(Image.open(thumbnail(name)).convert("RGBA"))) for name in self._scenes
        }

    def draw(self, display: tuple[float, float], can_return: bool, playing: Path | None) -> str | None:
        """Returns what to open; "" to go back."""
        chosen = None
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size(display)
        imgui.push_style_var(imgui.StyleVar_.window_padding, (24, 16))
        imgui.begin("gallery", flags=PINNED | imgui.WindowFlags_.no_background)
        imgui.pop_style_var()
        with text_size(28):
            text("Physics sandbox")
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (12, 7))
        imgui.same_line(max(display[0] - 470 - 80 * can_return, 250))
        for words in NEW:
            chosen = words if imgui.button(f"{icons.ICON_FA_PLUS}  {words}") else chosen
            imgui.same_line()
        imgui.set_next_item_width(160)
        if imgui.begin_combo("##recent", "Recent sessions", imgui.ComboFlags_.height_large):
            chosen = draw_recent_sessions(playing) or chosen
            imgui.end_combo()
        if can_return:
            imgui.same_line()
            chosen = "" if imgui.button("Back") else chosen
        imgui.pop_style_var()
        note("Open a scene and drag what moves, start one of your own, or drop a scene file on this window.")
        imgui.dummy((0, 4))
        room = imgui.get_content_region_avail().x + GAP
        columns = max(1, int(room / (LEAST_WIDTH + GAP)))
        for topic, scenes in groupby(self._scenes.items(), lambda scene: scene[1].topic):
            with text_size(20):
                text(topic)
            for index, (name, summary) in enumerate(scenes):
                if index % columns:
                    imgui.same_line(spacing=GAP)
                chosen = name if self._draw_card(name, summary, room / columns - GAP) else chosen
        imgui.end()
        return chosen

    def _draw_card(self, name: str, summary: Summary, width: float) -> bool:
        (x, y), canvas, height = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list(), width * 9 / 16
        clicked = imgui.invisible_button(name, (width, height + WORDS_HEIGHT + GAP - 5))
        if imgui.is_item_visible():
            bottom = (x + width, y + height + WORDS_HEIGHT)
            canvas.add_rect_filled(
                (x, y + height - 8), bottom, packed(theme.lit if imgui.is_item_hovered() else theme.well), 8
            )
            corners = imgui.ImDrawFlags_.round_top
            canvas.add_image_rounded(
                self._pictures[name].texture, (x, y), (x + width, y + height), (0, 0), (1, 1), 0xFFFFFFFF, 8, corners
            )
            canvas.add_text(imgui.get_font(), 18, (x + 10, y + height + 7), packed(theme.text), summary.title)
            canvas.push_clip_rect((x, y), (bottom[0], y + height + 31 + 3 * 14 + 1), True)
            canvas.add_text(
                imgui.get_font(), 14, (x + 10, y + height + 31), packed(theme.muted), summary.suggestion, width - 20
            )
            canvas.pop_clip_rect()
        tip(summary.description)
        return clicked
