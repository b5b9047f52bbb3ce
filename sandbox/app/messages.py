"""What the window tells its user in passing. It is drawn in front of everything, and is not recorded."""

import math
import time

from imgui_bundle import imgui

from sandbox.progress import console
from sandbox.ui.theme import theme
from sandbox.ui.widgets import packed

SHOWN_SECONDS = 6.0


class Messages:
    def __init__(self) -> None:
        self._text, self._until = "", 0.0

    @property
    def is_showing(self) -> bool:
        """Whether there is one that a later frame must take away."""
        return bool(self._text) and self._until < math.inf

    def dismiss(self) -> None:
        self._until = 0.0

    def say(self, text: object, persistent: bool = False) -> None:
        """A `lasting` one stays until it is dismissed, or another comes."""
        if str(text) != self._text or time.monotonic() > self._until:
            console().print(str(text))
        self._until, self._text = math.inf if persistent else time.monotonic() + SHOWN_SECONDS, str(text)

    def draw(self, area: tuple[float, float], recorded: float | None) -> bool:
        """Returns whether anything was drawn."""
        canvas, right, top = imgui.get_foreground_draw_list(), area[0] - 14, 14.0
        lines = [] if recorded is None else [(f"REC  {int(recorded // 60)}:{int(recorded % 60):02}", theme.alarm)]
        if time.monotonic() > self._until:
            self._text = ""
        elif self._text:
            lines.append((self._text, theme.panel))
        for text, color in lines:
            wrap = max(area[0] - 380, 200)
            size = imgui.calc_text_size(text, wrap_width=wrap)
            canvas.add_rect_filled((right - size.x - 24, top), (right, top + size.y + 16), packed(color), 8)
            canvas.add_text(
                imgui.get_font(),
                imgui.get_font_size(),
                (right - size.x - 12, top + 8),
                packed((1, 1, 1) if color == theme.alarm else theme.text),
                text,
                wrap,
            )
            top += size.y + 24
        if recorded is not None:
            canvas.add_rect((1.5, 1.5), (area[0] - 2.5, area[1] - 1.5), packed(theme.alarm), thickness=3)
        return bool(lines)
