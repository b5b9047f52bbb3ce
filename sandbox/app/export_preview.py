"""The session's present moment as an export would show it, drawn by the same code."""

from collections.abc import Iterator
from contextlib import contextmanager

import moderngl
import numpy as np
from imgui_bundle import imgui, implot

from sandbox.record.composer import SETTLING, Composer
from sandbox.record.options import ExportOptions
from sandbox.render.panels import Bitmap
from sandbox.ui.screen import Screen
from sandbox.ui.theme import theme, use_theme

CHECKER = 8  # pixels, of the pattern that stands for transparency


class ExportPreview:
    def __init__(self, screen: Screen, options: ExportOptions) -> None:
        self._screen, self._context = screen, moderngl.get_context()
        with _apart():
            self._composer = Composer(self._context, screen.session, options, screen.script, screen)
        screen.preview, self._target = self._composer.screen, self._context.simple_framebuffer((1, 1))
        self._bitmap, self._shown = Bitmap(np.zeros((1, 1, 4), np.uint8)), np.ones(2)

    def close(self) -> None:
        self._screen.preview = None
        with _apart():
            self._composer.close()

    def render(self, options: ExportOptions, room: tuple[float, float]) -> None:
        """To fit in so much room."""
        self._shown = np.array(options.size) * min(np.divide(room, options.size))
        width, height = np.maximum(self._shown * imgui.get_io().display_framebuffer_scale.x, 16).astype(int).tolist()
        self._bitmap = Bitmap(self._pixels(options, (width, height)))

    def draw(self, room: tuple[float, float]) -> None:
        """In the middle of the room at the cursor."""
        corner = np.array([*imgui.get_cursor_screen_pos()]) + (room - self._shown) // 2
        imgui.get_window_draw_list().add_image(self._bitmap.reference, corner.tolist(), (corner + self._shown).tolist())

    def _pixels(self, options: ExportOptions, size: tuple[int, int]) -> np.ndarray:
        composer = self._composer
        if self._target.size != size:
            self._target = self._context.simple_framebuffer(size)
        with _apart():
            composer.gui.activate()
            use_theme(options.theme_name)
            composer.choose(options, self._screen.script)
            composer.draw(self._target, size, 0.0, self._screen.loop.played, SETTLING)
        rows = np.frombuffer(self._target.read(components=4), np.uint8).reshape(size[1], size[0], 4)[::-1]
        if not options.is_transparent:
            return rows
        behind = np.where((np.indices(rows.shape[:2]) // CHECKER).sum(axis=0) % 2, 150, 110)[..., None]
        over = np.minimum(rows[..., :3] + behind * (1 - rows[..., 3:] / 255), 255)
        return np.dstack([over, np.full(rows.shape[:2], 255)]).astype(np.uint8)


@contextmanager
def _apart() -> Iterator[None]:
    """Gives the window back its own ImGui and its theme."""
    contexts, colors = (imgui.get_current_context(), implot.get_current_context()), dict(vars(theme))
    try:
        yield
    finally:
        imgui.set_current_context(contexts[0])
        implot.set_current_context(contexts[1])
        vars(theme).update(colors)
