"""The key in a corner of the picture: how long a newton and a metre are, and what strobe images and tints mean."""

from dataclasses import dataclass

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.scene.presentation import ARROW_UNITS
from sandbox.ui.arrows import color_of
from sandbox.ui.overlay import MARGIN, metres
from sandbox.ui.sketch import Sketch
from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import figure, packed
from sandbox.view.forces import Kind
from sandbox.view.links import PULLING, PUSHING
from sandbox.view.stage import round_up

SHORTEST_SAMPLE, SWATCH, PADDING = 32.0, 22.0, 8.0


@dataclass(frozen=True)
class Entry:
    text: str
    color: Color
    length: float = 0.0  # of its sample
    is_arrow: bool = False


def arrow_entry(quantity: str, length: float, is_locked: bool) -> Entry:
    """`length` is that of one unit's arrow."""
    size = round_up(SHORTEST_SAMPLE / length)
    text = f"{figure(size)} {ARROW_UNITS[quantity]}  {icons.ICON_FA_LOCK * is_locked}".strip()
    return Entry(text, theme.text if quantity == "force" else color_of(Kind[quantity.upper()]), size * length, True)


def scale_bar(metre: float) -> Entry:
    size = round_up(SHORTEST_SAMPLE / metre)
    return Entry(metres(size), theme.text, size * metre)


def tint_entries() -> list[Entry]:
    return [Entry(tr("tension"), tuple(PULLING), SWATCH), Entry(tr("compression"), tuple(PUSHING), SWATCH)]


def draw_key(sketch: Sketch, entries: list[Entry], right: float, top: float) -> None:
    pitch, canvas = imgui.get_text_line_height() + 4, sketch.canvas
    column = max(entry.length for entry in entries)
    indents = [(column + PADDING) * bool(entry.length) for entry in entries]
    width = max(indent + imgui.calc_text_size(entry.text).x for entry, indent in zip(entries, indents, strict=True))
    left, bottom = right - MARGIN - width - PADDING, top + pitch * len(entries) + PADDING
    sketch.taken.append(box := (left - PADDING, top, right - MARGIN, bottom))
    canvas.add_rect_filled(box[:2], box[2:], packed(theme.card), 6)
    for row, (entry, indent) in enumerate(zip(entries, indents, strict=True)):
        level, end = top + PADDING / 2 + pitch * (row + 0.5), left + entry.length
        if entry.is_arrow:
            sketch.arrow((left, level), (end, level), entry.color)
        elif entry.length:
            canvas.add_line((left, level), (end, level), packed(entry.color), 2.5)
            for x in (left, end):
                canvas.add_line((x, level - 4), (x, level + 4), packed(entry.color), 1.5)
        canvas.add_text((left + indent, level - pitch / 2 + 2), packed(theme.text), entry.text)
