"""A slider whose thumb runs along its lower edge, clear of the value that is written on it."""

import math

from imgui_bundle import imgui

from sandbox.ui.theme import theme
from sandbox.ui.widgets import packed

THUMB = 3.8


def thumbed_slider(name: str, value: float, low: float, high: float, shown: str, flags: int = 0) -> tuple[bool, float]:
    """As `imgui.slider_float`."""
    width, scale = imgui.calc_item_width(), math.log if flags & imgui.SliderFlags_.logarithmic else float
    for slot in (imgui.Col_.slider_grab, imgui.Col_.slider_grab_active):
        imgui.push_style_color(slot, 0)
    changed, value = imgui.slider_float(name, value, low, high, shown, flags)
    imgui.pop_style_color(2)
    if imgui.is_item_active() and imgui.get_io().want_text_input:
        return changed, value
    first, last, canvas = imgui.get_item_rect_min(), imgui.get_item_rect_max(), imgui.get_window_draw_list()
    inset = 2 + imgui.get_style().grab_min_size / 2
    share = (scale(min(max(value, low), high)) - scale(low)) / (scale(high) - scale(low) or 1)
    thumb = first.x + inset + share * (width - 2 * inset), last.y - 1
    canvas.add_rect_filled(first, (thumb[0], last.y), packed(theme.accent, 0.2), 5)
    canvas.add_line((first.x + 2, thumb[1] - 0.5), (thumb[0], thumb[1] - 0.5), packed(theme.accent), 2)
    canvas.add_circle_filled(thumb, THUMB, packed(theme.accent))
    return changed, value
