"""Keys on any layout, and text that is composed before it is entered, as Japanese is."""

import pygame
from imgui_bundle import imgui

from sandbox.ui.theme import theme
from sandbox.ui.widgets import packed

_BY_PLACE = {
    **{getattr(pygame, f"KSCAN_{letter.upper()}"): ord(letter) for letter in "abcdefghijklmnopqrstuvwxyz"},
    pygame.KSCAN_COMMA: pygame.K_COMMA,
    pygame.KSCAN_PERIOD: pygame.K_PERIOD,
}
_SHIFTED = {pygame.K_SEMICOLON: "+", pygame.K_MINUS: "="}  # as on a Japanese keyboard
_FIRST_NAMED_KEY = 1 << 30  # below this, a key's code is its character


def latin_key(event: pygame.Event) -> int:
    """A letter of another alphabet counts as the Latin one in its place, which is printed on the key as well."""
    foreign = not event.key or 127 < event.key < _FIRST_NAMED_KEY
    return _BY_PLACE.get(event.scancode, event.key) if foreign else event.key


def key_name(event: pygame.Event) -> str:
    """Such as "space" or "ctrl+shift+z". The Command key counts as Ctrl."""
    key, shift = latin_key(event), bool(event.mod & pygame.KMOD_SHIFT)
    if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
        return "ctrl+" + "shift+" * shift + pygame.key.name(key)
    return _SHIFTED[key] if shift and key in _SHIFTED else pygame.key.name(key)


class TextInput:
    """The system's input method. It is on only in a text box, as elsewhere it would swallow the shortcuts."""

    def __init__(self) -> None:
        self.composing = ""
        self._caret: pygame.Rect | None = None  # in points; None while it is off
        pygame.key.stop_text_input()

    def takes(self, event: pygame.Event) -> bool:
        """While text is being composed, Enter, Escape and the arrows belong to the input method."""
        if event.type == pygame.TEXTEDITING:
            self.composing = event.text
        elif event.type == pygame.TEXTINPUT:
            self.composing = ""
        return bool(self.composing) and event.type == pygame.KEYDOWN

    def draw(self, points_per_unit: float) -> None:
        """After the frame's widgets. Shows what is being composed, and tells the system where its candidates go."""
        context = imgui.get_current_context()
        assert context is not None
        field = context.platform_ime_data
        if not field.want_text_input:
            if self._caret is not None:
                pygame.key.stop_text_input()
            self._caret, self.composing = None, ""
            return
        size, canvas = imgui.calc_text_size(self.composing), imgui.get_foreground_draw_list()
        left, top = max(min(field.input_pos.x, imgui.get_io().display_size.x - size.x - 4), 0), field.input_pos.y
        caret = pygame.Rect([points_per_unit * part for part in (field.input_pos.x, top, 1, size.y)])
        if caret != self._caret:
            pygame.key.set_text_input_rect(caret)
        if self._caret is None:
            pygame.key.start_text_input()
        self._caret = caret
        if self.composing:
            right, bottom = left + size.x + 2, top + size.y + 1
            canvas.add_rect_filled((left, top - 1), (right, bottom), packed(theme.chosen))
            canvas.add_text((left + 1, top), packed(theme.text), self.composing)
            canvas.add_line((left, bottom), (right, bottom), packed(theme.text))
