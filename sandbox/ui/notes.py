"""Draws a scene's notes: captions along the foot, and labels on bodies and points. They fade in and out."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import finalize

import numpy as np
from imgui_bundle import imgui

from sandbox.analysis.background import Background
from sandbox.errors import SceneError
from sandbox.physics.bundle import Floats
from sandbox.render.panels import Bitmap
from sandbox.session.story import Note, Readout, Story
from sandbox.ui.theme import theme
from sandbox.ui.widgets import packed, text_size
from sandbox.view.formulas import Formula, typeset_formulas
from sandbox.world.build import Build

Box = tuple[float, float, float, float]  # left, top, right, bottom

FADE = 0.25  # seconds of video
CAPTION_SIZE, NARROW_CAPTION_SIZE, LABEL_SIZE = 27.0, 24.0, 20.0
NARROW, WIDEST_CAPTION, WIDEST_LABEL = 700.0, 960.0, 280.0
PADDING, GAP = np.array([14.0, 7.0]), 6.0
LEADER = 26.0  # the length of the line from a body to its label
_SIDES = np.array([[1, -1], [-1, -1], [1, 1], [-1, 1]]) / np.sqrt(2)


@dataclass
class _Card:
    """A note as it is laid out."""

    size: float  # of its type
    columns: int = 0  # characters in a line
    lines: list[str] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)  # the most that each line has had, so that it holds still
    formulas: list[tuple[Bitmap, Floats]] = field(default_factory=list)  # each with its size
    side: Floats | None = None  # a label's direction from its point, chosen once so that it does not hop about

    @property
    def extent(self) -> Floats:
        width = max([*self.widths[: len(self.lines)], *(size[0] for _, size in self.formulas)], default=0)
        height = 1.2 * self.size * len(self.lines) + sum(size[1] + GAP for _, size in self.formulas)
        return np.array([width, height]) + 2 * PADDING

    def write(self, text: str, width: float) -> None:
        def wrapped(columns: int) -> list[str]:
            return [line for part in text.splitlines() for line in textwrap.wrap(part, columns, break_on_hyphens=False)]

        with text_size(self.size):
            if text and not self.columns:
                columns = max(map(len, text.splitlines())) + 8  # room for readouts to grow
                while columns > 1 and max(imgui.calc_text_size(line).x for line in wrapped(columns)) > width:
                    columns -= 1
                count = len(wrapped(columns))
                if count > len(text.splitlines()):  # lines of like length read better
                    columns = min(columns, 3 + next(n for n in range(1, columns + 1) if len(wrapped(n)) <= count))
                self.columns = columns
            self.lines = wrapped(self.columns) if text else []
            former = self.widths + [0.0] * len(self.lines)
            self.widths = [
                max(imgui.calc_text_size(line).x, old) for line, old in zip(self.lines, former, strict=False)
            ]

    def draw(self, canvas: imgui.ImDrawList, corner: Floats, opacity: float) -> None:
        extent, ink = self.extent, packed(theme.text, opacity)
        pixel = imgui.get_io().display_framebuffer_scale.x
        canvas.add_rect_filled(corner.tolist(), (corner + extent).tolist(), packed(theme.card[:3], 0.86 * opacity), 9)
        middle, top = corner[0] + extent[0] / 2, corner[1] + PADDING[1]
        with text_size(self.size):
            for line, width in zip(self.lines, self.widths, strict=True):
                canvas.add_text((middle - width / 2, top + 0.1 * self.size), ink, line)
                top += 1.2 * self.size
        for bitmap, size in self.formulas:
            low = np.round(np.array([middle - size[0] / 2, top + GAP / 2]) * pixel) / pixel  # whole pixels are sharp
            canvas.add_image(bitmap.reference, low.tolist(), (low + size).tolist(), col=ink)
            top += size[1] + GAP


class Notes:
    def __init__(self, patient: bool) -> None:
        """`patient` ones wait for typesetting, and raise its errors. Others show each formula when it comes."""
        self._patient, self._typesetter = patient, Background()
        finalize(self, self._typesetter.close)
        self.settled = True  # whether nothing is fading, or waiting to be typeset
        self.foot = 0.0  # the height of the tallest pile of captions
        self._cards: dict[Note, _Card] = {}
        self._opacity: dict[Note, float] = {}
        self._time: float | None = None
        self._made_for: list[object] = []
        self._asked: tuple[object, ...] = ()
        self._inks: dict[Formula, list[np.ndarray] | str] = {}
        self._widths = WIDEST_LABEL, WIDEST_CAPTION

    def prepare(self, story: Story, build: Build, width: float) -> None:
        """Lays the notes out for a scene of this width."""
        size = NARROW_CAPTION_SIZE if width < NARROW else CAPTION_SIZE
        room = max(min(width - 2 * PADDING[0] - 36, WIDEST_CAPTION), 60)
        pixel = imgui.get_io().display_framebuffer_scale.x
        inks = self._typeset(story, build, room * pixel, size * pixel)
        if (made_for := [story.notes, size, room, pixel, id(inks)]) == self._made_for:
            return
        self._made_for, self._inks, self._widths = made_for, inks, (min(WIDEST_LABEL, room), room)
        self._cards = {note: self._card(note, size, pixel) for note in story.notes}
        captions = [note for note in story.notes if note.is_caption]
        times = [time for note in captions for time in (note.start, min(note.start + 2 * story.instant, note.end))]
        heights = {note: self._cards[note].extent[1] + GAP for note in captions}
        self.foot = max(
            (sum(heights[note] for note in captions if _is_due(note, time, story, build, 0)) for time in times),
            default=0,
        )

    def fade(self, story: Story, build: Build, time: float) -> None:
        """A note has faded out by its end, wherever the pace allows that to be foreseen."""
        elapsed, first = imgui.get_io().delta_time, self._time is None
        lead = 0.0 if self._time is None else max(time - self._time, 0) * FADE / elapsed
        due = [note for note in story.notes if _is_due(note, time, story, build, lead)]
        step, self._time = 1.0 if first else elapsed / FADE, time
        opacity = {note: was - step for note, was in self._opacity.items() if note not in due and note in self._cards}
        leaving = any(note.is_caption and left > 0 for note, left in opacity.items())
        for note in due:  # a caption waits for the one before it to go
            was = self._opacity.get(note, 0.0)
            opacity[note] = min(was + step * (bool(was) or not (leaving and note.is_caption)), 1.0)
        self._opacity = {note: value for note, value in opacity.items() if value > 0}
        self.settled = self._opacity == dict.fromkeys(due, 1.0)
        self.settled &= all(formula in self._inks for note in due for formula in _formulas(note))

    def arrange(
        self,
        read: Callable[..., Floats],
        locate: Callable[[Note], tuple[Floats, float] | None],
        bodies: Callable[[], Floats],
        area: tuple[float, float],
        taken: list[Box],
    ) -> Callable[[], None]:
        """Adds their boxes to `taken`, and returns what draws them.

        `locate` gives a label's point and the radius of what is there, and `bodies` the points to keep clear of.
        """
        placed, bottom = list[tuple[Note, Floats, Floats | None]](), area[1]
        for note in sorted(self._opacity, key=lambda note: (not note.is_caption, -note.index)):
            card, readouts = self._cards[note], [piece for piece in note.text if isinstance(piece, Readout)]
            if readouts:
                try:
                    card.write(_filled(note, read(*(r.quantity for r in readouts))), self._widths[note.is_caption])
                except SceneError:  # what it reads is added later in the session
                    continue
            extent, anchor = card.extent, None
            if note.is_caption:
                corner = np.array([(area[0] - extent[0]) / 2, bottom - extent[1]])
                bottom = corner[1] - GAP
            elif located := locate(note):
                card.side = _roomiest(*located, extent, bodies()) if card.side is None else card.side
                corner, anchor = _beside(*located, card.side, extent, area, taken)
            else:
                continue
            taken.append((*corner, *(corner + extent)))
            placed.append((note, corner, anchor))

        def draw() -> None:
            canvas = imgui.get_background_draw_list()
            for note, corner, anchor in placed:
                card, opacity = self._cards[note], self._opacity[note]
                if anchor is not None:
                    nearest, ink = np.clip(anchor, corner + 3, corner + card.extent - 3), packed(theme.text, opacity)
                    canvas.add_line(anchor.tolist(), nearest.tolist(), packed(theme.card, opacity), 3.5)
                    canvas.add_line(anchor.tolist(), nearest.tolist(), ink, 1.5)
                    canvas.add_circle_filled(anchor.tolist(), 2.5, ink)
                card.draw(canvas, corner, opacity)

        return draw

    def _typeset(self, story: Story, build: Build, width: float, size: float) -> dict[Formula, list[np.ndarray] | str]:
        formulas = tuple(dict.fromkeys(formula for note in story.notes for formula in _formulas(note)))
        if not formulas:
            return self._inks
        setup = build.setup if any(key == "equations" for key, _ in formulas) else None
        if not self._patient:
            answer = self._typesetter.latest(typeset_formulas, formulas, setup, width, size)
            if isinstance(answer, str) and list(self._inks.items()) != [(formula, answer) for formula in formulas]:
                return dict.fromkeys(formulas, answer)  # the other process failed
            return answer if isinstance(answer, dict) else self._inks
        if (asked := (formulas, width, size)) == self._asked:
            return self._inks
        self._asked, inks = asked, typeset_formulas(formulas, setup, width, size)
        for note in story.notes:
            for formula in _formulas(note):
                if isinstance(problem := inks[formula], str):
                    raise build.setup.file.source.error(("note", note.index, formula[0]), problem)
        return inks

    def _card(self, note: Note, size: float, pixel: float) -> _Card:
        card, room = _Card(size if note.is_caption else LABEL_SIZE), self._widths[1]
        found = [self._inks.get(formula, []) for formula in _formulas(note)]
        text = [_filled(note, np.full(len(note.text), -88.888)), *(each for each in found if isinstance(each, str))]
        card.write("\n".join(filter(None, text)), self._widths[note.is_caption])
        card.widths = card.widths if all(isinstance(piece, str) for piece in note.text) else [0.0] * len(card.lines)
        inks = [ink for each in found if not isinstance(each, str) for ink in each]
        if inks:  # what is too wide or too tall shrinks
            tallest = 0.3 * imgui.get_io().display_size.y
            scale = min(card.size / size / pixel, room / max(i.shape[1] for i in inks), tallest / sum(map(len, inks)))
            card.formulas = [(Bitmap.of_ink(ink), scale * np.array(ink.shape[::-1])) for ink in inks]
        return card


def _formulas(note: Note) -> list[Formula]:
    return [(key, value) for key, value in (("math", note.math), ("equations", note.equations)) if value]


def _is_due(note: Note, time: float, story: Story, build: Build, lead: float) -> bool:
    """At its very end a note gives way to the next, unless it is for that instant alone or nothing follows."""
    if note.end - note.start <= story.instant or note.end >= build.world.settings.duration:
        return note.start - story.instant <= time <= note.end + story.instant
    return note.start - story.instant <= time < note.end - max(story.instant, min(lead, (note.end - note.start) / 3))


def _filled(note: Note, values: Floats) -> str:
    numbers = iter(values.tolist())
    return "".join(
        format(next(numbers), piece.format).replace("-", "−") if isinstance(piece, Readout) else piece
        for piece in note.text
    )


def _middle(point: Floats, radius: float, side: Floats, extent: Floats) -> Floats:
    return point + side * (radius + LEADER) + np.sign(side) * extent * [0.35, 0.5]


def _roomiest(point: Floats, radius: float, extent: Floats, bodies: Floats) -> Floats:
    """The outermost side on which no other body is nearer than the label's own, or else the best."""
    middles = _middle(point, radius, _SIDES, extent)
    gaps = np.linalg.norm(middles[:, None] - np.vstack([point, bodies[np.isfinite(bodies[:, 0])]]), axis=2)
    clear = (gaps.min(axis=1) / gaps[:, 0]).round(2)
    return _SIDES[np.lexsort((-gaps.mean(axis=1).round(), -clear))[0]]


def _beside(
    point: Floats, radius: float, side: Floats, extent: Floats, area: tuple[float, float], taken: list[Box]
) -> tuple[Floats, Floats]:
    """A label's corner, on that side and then out of others' way; and where its line starts."""
    corner = _middle(point, radius, side, extent) - extent / 2
    corner = np.clip(corner, GAP, np.maximum(area - extent - GAP, GAP))
    for left, top, right, bottom in sorted(taken, key=lambda box: box[1]):
        if left - extent[0] < corner[0] < right and top - extent[1] < corner[1] < bottom:
            corner[1] = bottom + GAP if bottom + extent[1] < area[1] else top - extent[1] - GAP
    return corner, point + side * radius
