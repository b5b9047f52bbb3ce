"""Without a GPU the side panel is dear to draw, so one that is not in use is shown again as it was."""

from typing import Any

from sandbox.app.display import Display
from sandbox.render.still import Still
from sandbox.ui.gui import Gui
from sandbox.ui.theme import theme

REUSES = 2  # frames


class KeptPanel:
    def __init__(self, display: Display, gui: Gui) -> None:
        self._display, self._gui, self._still = display, gui, Still(display.context)
        self._age: int | None = None  # in frames; None while it is drawn as usual

    def expire(self) -> None:
        self._age = None

    def is_due(self, may_keep: bool) -> bool:
        """Once a frame. Returns whether the panel must be laid out."""
        following = 0 if self._age is None else (self._age + 1) % (REUSES + 1)
        self._age = following if may_keep and self._display.software else None
        return not self._age

    def show(self, lists: list[Any], left: float) -> list[Any]:
        """Returns the draw lists that are still to be drawn."""
        if self._age is None:
            return lists
        size, edge = self._display.size, round(left * self._gui.scale)
        own = [each for each in lists if each.cmd_buffer.size() and each.cmd_buffer[0].clip_rect.x >= left - 2]
        if not self._age:
            (still := self._still.target(size)).clear(color=theme.panel)
            self._gui.draw(own, still)
        self._still.show(self._display.context.screen, (edge, 0, size[0] - edge, size[1]))
        return [each for each in lists if not any(each is other for other in own)]
