"""ImGui and ImPlot contexts, with our fonts and theme."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import moderngl
from imgui_bundle import imgui, implot

from sandbox.render.panels import PanelRenderer
from sandbox.resources import japanese_font

TEXT_SIZE = 16.0
Color = tuple[float, ...]

TEXT, MUTED, ACCENT = (0.91, 0.93, 0.96, 1.0), (0.62, 0.67, 0.75, 1.0), (0.29, 0.58, 0.96, 1.0)
WARNING, ALARM = (1.0, 0.78, 0.3, 1.0), (0.96, 0.26, 0.24, 1.0)
PANEL, CARD, WELL = (0.09, 0.105, 0.14, 1.0), (0.06, 0.07, 0.1, 0.74), (0.15, 0.175, 0.23, 1.0)
_LIT, _CLEAR = (0.21, 0.25, 0.33, 1.0), (0.0, 0.0, 0.0, 0.0)

PINNED = (
    imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_focus_on_appearing
)


class Gui:
    """Sizes are in ImGui's units; `scale` pixels make one, so text and lines grow with the frame."""

    def __init__(self, context: moderngl.Context) -> None:
        self._outer = imgui.get_current_context(), implot.get_current_context()
        self._contexts = imgui.create_context(), implot.create_context()
        self._activate(self._contexts)
        self.io = io = imgui.get_io()
        io.set_ini_filename("")
        io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
        _load_fonts(io)
        _apply_theme()
        self._renderer = PanelRenderer(context)

    def begin(self, size: tuple[int, int], scale: float, elapsed: float) -> tuple[float, float]:
        """Starts a frame of `size` pixels, and returns that size in units."""
        self._activate(self._contexts)
        self._size, self._scale = size, scale
        self.io.display_size = imgui.ImVec2(size[0] / scale, size[1] / scale)
        self.io.display_framebuffer_scale = imgui.ImVec2(scale, scale)
        self.io.delta_time = max(elapsed, 1e-4)
        imgui.new_frame()
        return size[0] / scale, size[1] / scale

    def end(self) -> list[Any]:
        """The frame's draw lists, from back to front."""
        imgui.render()
        return list(imgui.get_draw_data().cmd_lists)

    def draw(self, lists: list[Any], target: moderngl.Framebuffer) -> None:
        self._renderer.draw(lists, target, self._size, self._scale)

    def close(self) -> None:
        implot.destroy_context(self._contexts[1])
        imgui.destroy_context(self._contexts[0])
        if self._outer[0] is not None:
            self._activate(self._outer)

    @staticmethod
    def _activate(contexts: tuple[Any, Any]) -> None:
        imgui.set_current_context(contexts[0])
        implot.set_current_context(contexts[1])


def _load_fonts(io: imgui.IO) -> None:
    folder = files("imgui_bundle") / "assets" / "fonts"
    io.fonts.add_font_from_file_ttf(str(folder / "Roboto" / "Roboto-Regular.ttf"), TEXT_SIZE)
    merged = imgui.ImFontConfig()
    merged.merge_mode = True
    io.fonts.add_font_from_file_ttf(str(folder / "Font_Awesome_6_Free-Solid-900.otf"), 0.85 * TEXT_SIZE, merged)
    io.fonts.add_font_from_file_ttf(str(japanese_font()), TEXT_SIZE, merged)


def _apply_theme() -> None:
    style, color = imgui.get_style(), imgui.Col_
    style.window_border_size = style.popup_border_size = 0
    style.window_rounding, style.frame_rounding, style.grab_rounding, style.popup_rounding = 8, 5, 4, 6
    style.window_padding, style.frame_padding, style.item_spacing = (
        imgui.ImVec2(12, 10),
        imgui.ImVec2(8, 3),
        imgui.ImVec2(8, 5),
    )
    style.scrollbar_size = style.grab_min_size = 10
    for value, slots in (
        (TEXT, [color.text]),
        (MUTED, [color.text_disabled]),
        (CARD, [color.window_bg]),
        (WELL, [color.frame_bg, color.button, color.popup_bg, color.separator]),
        (
            _LIT,
            [color.frame_bg_hovered, color.frame_bg_active, color.button_hovered, color.header, color.header_hovered],
        ),
        (ACCENT, [color.button_active, color.header_active, color.check_mark, color.plot_histogram]),
        ((*ACCENT[:3], 0.6), [color.slider_grab, color.slider_grab_active]),
        (_CLEAR, [color.scrollbar_bg]),
    ):
        for slot in slots:
            style.set_color_(slot, value)
    plot, part = implot.get_style(), implot.Col_
    plot.plot_padding, plot.label_padding, plot.plot_border_size = imgui.ImVec2(2, 4), imgui.ImVec2(4, 2), 0
    plot.plot_min_size, plot.minor_alpha = imgui.ImVec2(20, 20), 0
    for piece, value in (
        (part.frame_bg, _CLEAR),
        (part.plot_bg, _CLEAR),
        (part.axis_text, MUTED),
        (part.axis_grid, (1, 1, 1, 0.08)),
        (part.axis_tick, _CLEAR),
    ):
        plot.set_color_(piece, value)


@contextmanager
def text_size(size: float) -> Iterator[None]:
    imgui.push_font(None, size)
    yield
    imgui.pop_font()


@contextmanager
def card(
    name: str, place: tuple[float, float], pivot: tuple[float, float] = (0, 0), clickable: bool = False
) -> Iterator[None]:
    """A small translucent window over the scene."""
    imgui.set_next_window_pos(place, pivot=pivot)
    flags = PINNED | imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_scrollbar
    imgui.begin(name, flags=flags | (0 if clickable else imgui.WindowFlags_.no_inputs))
    yield
    imgui.end()


def text(words: str, color: Color = TEXT, wrap: float = -1.0) -> None:
    """Shows users' words as they are: no `%` or `##` in them means anything. `wrap` 0 wraps at the window's edge."""
    imgui.push_style_color(imgui.Col_.text, rgba(color))
    imgui.push_text_wrap_pos(wrap)
    imgui.text_unformatted(words)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def dot(color: Color, filled: bool = True) -> None:
    """A colour key, on the line of the text that follows."""
    size, corner = imgui.get_text_line_height(), imgui.get_cursor_screen_pos()
    centre, canvas = (corner.x + 0.33 * size, corner.y + 0.52 * size), imgui.get_window_draw_list()
    canvas.add_circle_filled(centre, 0.33 * size, packed(color, 1.0 if filled else 0.4))
    canvas.add_circle(centre, 0.33 * size, packed(color))
    imgui.dummy((0.66 * size, size))
    imgui.same_line(spacing=0.4 * size)


def rgba(color: Color, opacity: float = 1.0) -> imgui.ImVec4:
    return imgui.ImVec4(color[0], color[1], color[2], opacity * (color[3] if len(color) > 3 else 1.0))


def packed(color: Color, opacity: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32(rgba(color, opacity))
