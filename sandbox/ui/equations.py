"""The scene's equations, typeset on a sheet over the scene."""

import numpy as np
from imgui_bundle import imgui

from sandbox.analysis.background import equations_of
from sandbox.analysis.symbolic.inked import Typeset
from sandbox.analysis.symbolic.limits import NoEquationsError, check_size
from sandbox.language import tr
from sandbox.ui.analyst import Analyst
from sandbox.ui.context import ToolContext
from sandbox.ui.gui import Gui, Picture
from sandbox.ui.theme import theme
from sandbox.ui.widgets import PINNED, SMALL, draw_text, note, rgba, text_size

WIDEST, LABEL_WIDTH = 900.0, 190.0


class EquationSheet:
    def __init__(self, gui: Gui) -> None:
        self.is_open = False
        self._gui, self._worker = gui, Analyst()
        self._shown: Typeset | None = None
        self._pictures: list[Picture] = []

    @property
    def is_busy(self) -> bool:
        return self.is_open and self._worker.is_busy

    def close(self) -> None:
        self._worker.close()
        self._gui.forget(self._pictures)

    def draw(self, context: ToolContext) -> None:
        """Across the lower part of the scene, which moves up to stay in view."""
        screen = context.screen
        screen.covered = min(0.46 * screen.display[1], 440) * self.is_open
        if not self.is_open:
            return
        width = screen.area[0]
        imgui.set_next_window_pos((0, screen.area[1]))
        imgui.set_next_window_size((width, screen.display[1] - screen.area[1]))
        imgui.begin(
            "equations", flags=PINNED | imgui.WindowFlags_.no_background | imgui.WindowFlags_.horizontal_scrollbar
        )
        try:
            check_size(context.loop.build)
            found = self._worker.latest(
                equations_of, context.loop.build.setup, min(width, WIDEST) - LABEL_WIDTH - 30, self._gui.scale
            )
        except NoEquationsError as error:
            found = str(error)
        if isinstance(found, Typeset):
            self._draw_sheet(context, found)
        else:
            note(found or tr("Deriving the equations…"), theme.warning if found else None)
        imgui.end()

    def _draw_sheet(self, context: ToolContext, sheet: Typeset) -> None:
        if sheet is not self._shown:
            self._gui.forget(self._pictures)
            inks = [ink for _, equations in sheet.sections for _, _, ink in equations]
            self._shown = sheet
            self._pictures = [
                self._gui.picture(np.dstack([np.full((*ink.shape, 3), 255, np.uint8), ink])) for ink in inks
            ]
        pictures = iter(self._pictures)
        for number, (title, equations) in enumerate(sheet.sections):
            if number:
                imgui.separator()
            if equations[0][0]:
                draw_text(tr(title), theme.accent)
            for index, (text, _, _) in enumerate(equations):
                picture, top = next(pictures), imgui.get_cursor_pos_y()
                height = picture.size[1] / self._gui.scale
                imgui.set_cursor_pos_y(top + min(height / 2 - 10, 12))
                with text_size(SMALL if text else 16):
                    draw_text(
                        text or tr(title) * (not index), theme.muted if text else theme.accent, wrap=LABEL_WIDTH - 6
                    )
                bottom = imgui.get_cursor_pos_y()
                imgui.set_cursor_pos((LABEL_WIDTH, round(top)))
                imgui.image_with_bg(
                    picture.texture, (picture.size[0] / self._gui.scale, height), tint_col=rgba(theme.text)
                )
                imgui.set_cursor_pos_y(max(imgui.get_cursor_pos_y() - 3, bottom))
        imgui.separator()
        note("\n".join([*sheet.key, *sheet.notices]))
        if imgui.button(tr("Copy as LaTeX")):
            imgui.set_clipboard_text(sheet.latex)
            context.say(tr("The equations are on the clipboard."))
