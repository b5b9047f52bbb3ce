"""Small pieces that the panels are made of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from imgui_bundle import imgui

from sandbox.ui.theme import Color, theme

SMALL = 14.5
_FLAGS = imgui.WindowFlags_
PINNED = _FLAGS.no_title_bar | _FLAGS.no_resize | _FLAGS.no_move | _FLAGS.no_focus_on_appearing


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
    imgui.begin(
        name, flags=PINNED | _FLAGS.always_auto_resize | _FLAGS.no_scrollbar | (0 if clickable else _FLAGS.no_inputs)
    )
    yield
    imgui.end()


@contextmanager
def dialog(title: str, area: tuple[float, float]) -> Iterator[None]:
    imgui.set_next_window_bg_alpha(1.0)
    imgui.set_next_window_size_constraints((0, 0), imgui.get_io().display_size)  # the wheel scrolls what is cut off
    if not imgui.is_popup_open("", imgui.PopupFlags_.any_popup) and not imgui.is_any_item_active():
        imgui.set_next_window_focus()
    imgui.push_style_var(imgui.StyleVar_.window_border_size, 1.5)
    imgui.push_style_color(imgui.Col_.border, rgba(theme.accent))
    with card(title, (area[0] / 2, area[1] / 2), pivot=(0.5, 0.5), clickable=True):
        imgui.pop_style_color()
        imgui.pop_style_var()
        with text_size(21):
            draw_text(title)
        yield


def window_box() -> tuple[float, float, float, float]:
    corner, size = imgui.get_window_pos(), imgui.get_window_size()
    return corner.x, corner.y, corner.x + size.x, corner.y + size.y


def draw_text(text: str, color: Color | None = None, wrap: float = -1.0) -> None:
    """Shows users' words as they are: no `%` or `##` in them means anything. `wrap` 0 wraps at the window's edge."""
    if color is None and wrap < 0:
        imgui.text_unformatted(text)
        return
    imgui.push_style_color(imgui.Col_.text, rgba(color or theme.text))
    imgui.push_text_wrap_pos(wrap)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def note(text: str, color: Color | None = None) -> None:
    with text_size(SMALL):
        draw_text(text, color or theme.muted, wrap=0)


def label(text: str) -> str:
    """Users' words as a widget's label, where ImGui would hide what follows `##`."""
    return text.replace("#", "#\u200b")


def tip(text: str) -> None:
    if imgui.begin_item_tooltip():
        draw_text(text, wrap=340)
        imgui.end_tooltip()


def toggle(text: str, on: bool, width: float = 0.0) -> bool:
    """A button that shows whether it is on. Returns whether it was clicked."""
    for slot, idle in ((imgui.Col_.button, theme.well), (imgui.Col_.button_hovered, theme.lit)):
        imgui.push_style_color(slot, rgba(theme.chosen if on else idle))
    clicked = imgui.button(text, (width, 0))
    imgui.pop_style_color(2)
    return clicked


def share_of_row(count: int, spacing: float = 4.0) -> float:
    return (imgui.get_content_region_avail().x - spacing * (count - 1)) / count


def choose(name: str, preview: str, choices: Sequence[str], flags: int = 0) -> int | None:
    """A drop-down list. Returns the index of what was just picked."""
    picked = None
    if imgui.begin_combo(name, label(preview), flags | imgui.ComboFlags_.height_large):
        for index, choice in enumerate(choices):
            if imgui.selectable(f"{label(choice)}##{index}", choice == preview)[0]:
                picked = index
        imgui.end_combo()
    return picked


class Fields:
    """Text boxes that hand over what was typed once it is finished: at Enter, or on leaving."""

    def __init__(self) -> None:
        self._typed: dict[str, str] = {}

    def entry(self, name: str, value: str, hint: str = "") -> str | None:
        changed, typed = imgui.input_text_with_hint(f"##{name}", hint, value, imgui.InputTextFlags_.auto_select_all)
        if changed:
            self._typed[name] = typed
        finished = self._typed.pop(name, value) if imgui.is_item_deactivated() else value
        return None if finished == value else finished


def dot(color: Color, filled: bool = True) -> None:
    """A colour key, on the line of the text that follows."""
    size, corner, color = imgui.get_text_line_height(), imgui.get_cursor_screen_pos(), theme.ink(color)
    centre, canvas = (corner.x + 0.33 * size, corner.y + 0.52 * size), imgui.get_window_draw_list()
    canvas.add_circle_filled(centre, 0.33 * size, packed(color, 1.0 if filled else 0.4))
    if not filled:
        canvas.add_circle(centre, 0.33 * size, packed(color))
    imgui.dummy((0.66 * size, size))
    imgui.same_line(spacing=0.4 * size)


def figure(number: float, digits: int = 3) -> str:
    """To so many digits, with no exponent where a plain number is as short."""
    return f"{float(f'{number:.{digits}g}') + 0.0:.{max(digits, 6)}g}".replace("-", "−").replace("e−", "e-")


def rgba(color: Color, opacity: float = 1.0) -> imgui.ImVec4:
    return imgui.ImVec4(color[0], color[1], color[2], opacity * (color[3] if len(color) > 3 else 1.0))


def packed(color: Color, opacity: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32(rgba(color, opacity))
