"""The scene's notes and shots on a strip of its time: one click adds one now, a drag moves it, a click edits it."""

import math
from collections.abc import Callable
from functools import lru_cache, partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.edit.draft import Draft
from sandbox.edit.storytelling import add_note, add_shot, move_note, retell, tidy
from sandbox.edit.typed import understood
from sandbox.language import tr
from sandbox.session.story import UNWRITTEN, Note, Shot
from sandbox.ui.context import ToolContext
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, card, draw_text, packed, text_size, tip
from sandbox.world.build import Build
from sandbox.world.world import World

WIDEST, ROW, GRAB_POINT = 760.0, 9.0, 7.0
CAPTIONS, LABELS, SHOTS = range(3)  # the strip's rows
_KEYS = {"note": ("text", "math"), "shot": ("speed", "hold", "zoom", "ease")}


class StoryTrack:
    def __init__(self) -> None:
        self._latest: Build | None = None  # as the last edit left the scene
        self._editing: tuple[str, int] | None = None  # the table that is open
        self._fresh = False  # whether it has just been opened

    def draw(self, context: ToolContext, above: float, visible: bool) -> None:
        """So far above the foot of the scene. Even when it is not `visible`, the past shows the newest notes."""
        screen, story = context.screen, context.screen.story
        self._latest = self._latest if context.editor.is_ahead else context.loop.build
        screen.script = self._latest if context.editor.is_ahead else None
        if not visible:
            return
        has_cues = bool(story.notes or story.shots[1:])
        place = (
            (screen.area[0] / 2, screen.area[1] - above) if has_cues else (screen.area[0] - 8, screen.area[1] - above)
        )
        imgui.push_style_var(imgui.StyleVar_.window_padding, (6, 4))
        with card("story", place, pivot=(0.5 if has_cues else 1, 1), clickable=True), text_size(SMALL):
            self._draw_buttons(context)
            if has_cues:
                imgui.same_line()
                self._draw_strip(context, max(min(screen.area[0] - 110, WIDEST), 40))
        imgui.pop_style_var()
        if self._editing:
            self._draw_keys(context, *self._editing, above + 3 * ROW + 16)

    def _draw_buttons(self, context: ToolContext) -> None:
        screen, time, document = (
            context.screen,
            context.loop.time,
            (context.screen.script or context.loop.build).setup.file.document,
        )
        body = screen.selected if screen.selected_body else None
        if imgui.button(f"{icons.ICON_FA_COMMENT}###add note", (32, 3 * ROW)):
            self._edit(context, partial(add_note, time=time, on=body), ("note", len(document.note)))
        tip(
            tr("Add a label on {body} now", body=body)
            if body
            else tr("Add a caption now. With a body selected, a label.")
        )
        imgui.same_line(spacing=4)
        if imgui.button(f"{icons.ICON_FA_VIDEO}###add shot", (32, 3 * ROW)):
            camera = screen.director.as_shot(screen.picture.stage, body)
            self._edit(context, partial(add_shot, time=time, camera=camera), ("shot", len(document.shot)))
            screen.director.release()
        tip(
            tr("Add a shot now: the camera will ease to this view")
            + (tr(", following {body}", body=body) if body else "")
        )

    def _draw_strip(self, context: ToolContext, width: float) -> None:
        story, (left, top), canvas = context.screen.story, imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        cues = [*(note.start for note in story.notes), story.shots[-1].start]
        whole = max(context.loop.build.duration, context.loop.time, *cues) or 1.0
        scale = width / whole
        canvas.add_rect_filled((left, top), (left + width, top + 3 * ROW), packed(theme.well), 4)
        for note in (note for note in story.notes if note.index != UNWRITTEN):
            start, end = (left + scale * min(time, whole) for time in (note.start, note.end))
            self._draw_note(context, note, start, end, top + ROW * (CAPTIONS if note.is_caption else LABELS), scale)
        for shot in story.shots[1:]:
            self._draw_shot(context, shot, left + scale * shot.start, top + ROW * SHOTS, scale)
        now = left + scale * context.loop.time
        canvas.add_line((now, top - 2), (now, top + 3 * ROW + 2), packed(theme.text), 1.5)
        imgui.set_cursor_screen_pos((left, top))
        imgui.dummy((width, 3 * ROW))

    def _draw_note(self, context: ToolContext, note: Note, left: float, right: float, top: float, scale: float) -> None:
        right, place = max(right, left + GRAB_POINT), ("note", note.index)
        grips = {"whole": (left, right)}
        if right - left > 3 * GRAB_POINT:
            grips = {
                "start": (left, left + GRAB_POINT),
                "whole": (left + GRAB_POINT, right - GRAB_POINT),
                "end": (right - GRAB_POINT, right),
            }
        for part, span in grips.items():
            shift, dropped = self._grip(place, part, *span, top)
            tip(
                "".join(piece if isinstance(piece, str) else "…" for piece in note.text) or note.math or tr("Equations")
            )
            end = note.end if part != "end" or note.end < math.inf else note.start + (right - left) / scale
            start = min(note.start + shift / scale * (part != "end"), end if part == "start" else math.inf)
            start = max(start, 0)
            end = max(end + {"start": 0, "whole": start - note.start, "end": shift / scale}[part], start)
            left, right = left + shift * (part != "end"), right + shift * (part != "start")
            if dropped:
                self._edit(context, partial(move_note, note=note, start=start, end=end))
        color = packed(theme.text if place == self._editing else theme.accent, 0.85)
        imgui.get_window_draw_list().add_rect_filled((left + 0.5, top + 1), (right - 0.5, top + ROW - 1), color, 3)

    def _draw_shot(self, context: ToolContext, shot: Shot, middle: float, top: float, scale: float) -> None:
        place = "shot", shot.index or 0
        shift, dropped = self._grip(place, "whole", middle - GRAB_POINT, middle + GRAB_POINT, top)
        tip(tr("A shot from {start:.3g} s", start=max(shot.start + shift / scale, 0)))
        if dropped:
            self._edit(context, lambda draft, world: draft.set(place, "from", tidy(shot.start + shift / scale, world)))
        color = packed(theme.text if place == self._editing else theme.warning)
        imgui.get_window_draw_list().add_ngon_filled((middle + shift, top + ROW / 2), 0.62 * ROW, color, 4)

    def _grip(self, place: tuple[str, int], part: str, left: float, right: float, top: float) -> tuple[float, bool]:
        """How far it is being dragged, and whether it has just been dropped. A click opens its keys."""
        imgui.set_cursor_screen_pos((left, top))
        imgui.invisible_button(f"{place} {part}", (right - left, ROW))
        if imgui.is_item_hovered() and part != "whole":
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
        released = imgui.is_item_deactivated()
        shift = imgui.get_mouse_drag_delta().x if released or imgui.is_item_active() else 0.0
        if released and not shift:
            self._editing, self._fresh = None if place == self._editing else place, True
        return shift, released and bool(shift)

    def _draw_keys(self, context: ToolContext, kind: str, index: int, above: float) -> None:
        file, place = (context.screen.script or context.loop.build).setup.file, (kind, index)
        if index >= len(getattr(file.document, kind)):
            self._editing = None
            return
        written, area = _written(file.source.text, place), context.screen.area
        imgui.set_next_window_bg_alpha(1.0)
        with card("cue", (area[0] / 2, area[1] - above - context.screen.notes.foot), (0.5, 1), clickable=True):
            for key in _KEYS[kind]:
                imgui.align_text_to_frame_padding()
                draw_text(key, theme.muted)
                imgui.same_line(64)
                imgui.set_next_item_width(min(420 if kind == "note" else 120, area[0] - 100))
                if self._fresh and key == "text":
                    imgui.set_keyboard_focus_here()
                if (typed := context.fields.entry(f"{place} {key}", str(written.get(key, "")))) is not None:
                    value = typed.strip() or None if kind == "note" else understood(kind, key, typed)
                    self._edit(context, partial(_set, place, key, value))
            self._fresh = False
            if imgui.button(tr("Done")):
                self._editing = None
            imgui.same_line()
            if imgui.button(tr("Delete")):
                self._edit(context, lambda draft, _: draft.remove(place))
                self._editing = None

    def _edit(
        self, context: ToolContext, edit: Callable[[Draft, World], object], then_open: tuple[str, int] | None = None
    ) -> None:
        def perform() -> None:
            self._latest = retell(context.editor, edit)
            context.screen.script = self._latest if context.editor.is_ahead else None
            if then_open:
                self._editing, self._fresh = then_open, True

        context.later(perform)


def _set(place: tuple[str, int], key: str, value: object, draft: Draft, _: World) -> None:
    draft.set(place, key, value)


@lru_cache(maxsize=1)
def _written(scene: str, place: tuple[str, int]) -> dict[str, object]:
    return Draft(scene).read(place)
