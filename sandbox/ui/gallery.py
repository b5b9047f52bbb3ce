"""The welcome page: the user's own scenes and the shipped ones, with their pictures."""

from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from PIL import Image

from sandbox.document.load import Summary, shipped_summaries
from sandbox.language import phrase, tr
from sandbox.resources import thumbnail
from sandbox.scene.fields import fold
from sandbox.ui.controls import draw_recent_sessions
from sandbox.ui.gui import Gui, Picture
from sandbox.ui.own_scenes import forget, own_scenes
from sandbox.ui.theme import theme
from sandbox.ui.widgets import PINNED, draw_text, note, packed, text_size, tip

NEW = {phrase("New scene"): 2, phrase("New 3D scene"): 3}  # what the gallery gives for an empty one, and its dimensions
LEAST_WIDTH, GAP, TEXT_HEIGHT = 270.0, 16.0, 86.0
BUTTONS_WIDTH = 570.0


class Gallery:
    def __init__(self, gui: Gui, ask_to_open: Callable[[], None]) -> None:
        self._gui, self._ask_to_open, self._search = gui, ask_to_open, ""
        self._shipped = {name: (summary, thumbnail(name)) for name, summary in shipped_summaries().items()}
        self._own: dict[str, tuple[Summary, Path]] = {}
        self._pictures: dict[Path, Picture] = {}  # read as they come into view

    def draw(self, display: tuple[float, float], can_return: bool, playing: Path | None) -> str | None:
        """Returns what to open; "" to go back."""
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size(display)
        imgui.push_style_var(imgui.StyleVar_.window_padding, (24, 16))
        imgui.begin("gallery", flags=PINNED | imgui.WindowFlags_.no_background)
        imgui.pop_style_var()
        if imgui.is_window_appearing():
            self._look_for_own()
        chosen = self._draw_heading(display[0], can_return, playing)
        imgui.begin_child("cards", window_flags=imgui.WindowFlags_.no_background)
        room = imgui.get_content_region_avail().x + GAP
        columns = max(1, int(room / (LEAST_WIDTH + GAP)))
        found = [scene for scene in (self._own | self._shipped).items() if _fits(self._search, scene[0], scene[1][0])]
        for topic, scenes in groupby(found, lambda scene: scene[1][0].topic):
            with text_size(20):
                draw_text(topic)
            for index, (name, (summary, picture)) in enumerate(scenes):
                if index % columns:
                    imgui.same_line(spacing=GAP)
                chosen = name if self._draw_card(name, summary, picture, room / columns - GAP) else chosen
        if not found:
            note(tr("No scene has all those words. Try fewer."))
        imgui.end_child()
        imgui.end()
        return chosen

    def _look_for_own(self) -> None:
        self._gui.forget([self._pictures.pop(path) for _, path in self._own.values() if path in self._pictures])
        self._own = own_scenes()

    def _draw_heading(self, width: float, can_return: bool, playing: Path | None) -> str | None:
        chosen = None
        with text_size(28):
            draw_text(tr("Physics sandbox"))
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (12, 7))
        if width > BUTTONS_WIDTH + 300:
            imgui.same_line(width - BUTTONS_WIDTH)
        for text in NEW:
            chosen = text if imgui.button(f"{icons.ICON_FA_PLUS}  {tr(text)}") else chosen
            imgui.same_line()
        if imgui.button(tr("{icon}  Open", icon=icons.ICON_FA_FOLDER_OPEN)):
            self._ask_to_open()
        imgui.same_line()
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##recent", tr("Recent sessions"), imgui.ComboFlags_.height_large):
            chosen = draw_recent_sessions(playing) or chosen
            imgui.end_combo()
        if can_return:
            chosen = "" if imgui.button(tr("Back")) else chosen
            imgui.same_line()
        imgui.set_next_item_width(250)
        self._search = imgui.input_text_with_hint(
            "##search", tr("{icon}  Search", icon=icons.ICON_FA_MAGNIFYING_GLASS), self._search
        )[1]
        imgui.same_line(spacing=14)
        note(tr("Open a scene and drag what moves, start one of your own, or drop a file on this window."))
        imgui.pop_style_var()
        imgui.dummy((0, 2))
        return chosen

    def _picture(self, path: Path) -> Picture:
        if path not in self._pictures:
            pixels = np.zeros((1, 1, 4), np.uint8)
            with suppress(OSError):  # another window may be writing it
                pixels = np.asarray(Image.open(path).convert("RGBA"))
            self._pictures[path] = self._gui.picture(pixels)
        return self._pictures[path]

    def _draw_card(self, name: str, summary: Summary, picture: Path, width: float) -> bool:
        (x, y), canvas, height = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list(), width * 9 / 16
        clicked = imgui.invisible_button(name, (width, height + TEXT_HEIGHT + GAP - 5))
        if imgui.is_item_visible():
            bottom = (x + width, y + height + TEXT_HEIGHT)
            canvas.add_rect_filled(
                (x, y + height - 8), bottom, packed(theme.lit if imgui.is_item_hovered() else theme.well), 8
            )
            corners = imgui.ImDrawFlags_.round_top
            canvas.add_image_rounded(
                self._picture(picture).texture, (x, y), (x + width, y + height), (0, 0), (1, 1), 0xFFFFFFFF, 8, corners
            )
            canvas.push_clip_rect((x, y), (bottom[0], y + height + 31 + 3 * 14 + 1), True)
            canvas.add_text(imgui.get_font(), 18, (x + 10, y + height + 7), packed(theme.text), summary.title)
            canvas.add_text(
                imgui.get_font(), 14, (x + 10, y + height + 31), packed(theme.muted), summary.suggestion, width - 20
            )
            canvas.pop_clip_rect()
        tip(summary.description)
        if name in self._own and imgui.begin_popup_context_item(name):
            if imgui.selectable(tr("Take it off this page. The file stays."), False)[0]:
                forget(Path(name))
                del self._own[name]
            imgui.end_popup()
        return clicked


def _fits(search: str, name: str, summary: Summary) -> bool:
    text = fold(" ".join([name, *summary])) if search else ""
    return all(word in text for word in fold(search).split())
