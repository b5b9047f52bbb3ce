"""Passes pygame's events on to ImGui."""

import pygame
from imgui_bundle import imgui

from sandbox.app.keyboard import key_name, latin_key

_KEYS = {
    pygame.K_TAB: imgui.Key.tab,
    pygame.K_LEFT: imgui.Key.left_arrow,
    pygame.K_RIGHT: imgui.Key.right_arrow,
    pygame.K_UP: imgui.Key.up_arrow,
    pygame.K_DOWN: imgui.Key.down_arrow,
    pygame.K_HOME: imgui.Key.home,
    pygame.K_END: imgui.Key.end,
    pygame.K_DELETE: imgui.Key.delete,
    pygame.K_BACKSPACE: imgui.Key.backspace,
    pygame.K_RETURN: imgui.Key.enter,
    pygame.K_KP_ENTER: imgui.Key.keypad_enter,
    pygame.K_ESCAPE: imgui.Key.escape,
    **{getattr(pygame, f"K_{letter}"): getattr(imgui.Key, letter) for letter in "acvxyz"},
}
_MODIFIERS = {
    pygame.KMOD_CTRL: imgui.Key.mod_ctrl,
    pygame.KMOD_SHIFT: imgui.Key.mod_shift,
    pygame.KMOD_ALT: imgui.Key.mod_alt,
    pygame.KMOD_GUI: imgui.Key.mod_super,
}
_BUTTONS = {pygame.BUTTON_LEFT: 0, pygame.BUTTON_RIGHT: 1, pygame.BUTTON_MIDDLE: 2}


def forward(event: pygame.Event, io: imgui.IO, scale: float) -> None:
    """`scale` is the window's points to one of ImGui's units."""
    if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        io.add_mouse_pos_event(event.pos[0] / scale, event.pos[1] / scale)
        if event.type != pygame.MOUSEMOTION and event.button in _BUTTONS:
            io.add_mouse_button_event(_BUTTONS[event.button], event.type == pygame.MOUSEBUTTONDOWN)
    elif event.type == pygame.MOUSEWHEEL:
        io.add_mouse_wheel_event(-event.precise_x, event.precise_y)  # SDL counts to the right, ImGui to the left
    elif event.type == pygame.TEXTINPUT:
        io.add_input_characters_utf8(event.text)
    elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
        for mask, modifier in _MODIFIERS.items():
            io.add_key_event(modifier, bool(event.mod & mask))
        if (key := latin_key(event)) in _KEYS:
            io.add_key_event(_KEYS[key], event.type == pygame.KEYDOWN)


def is_quit(event: pygame.Event) -> bool:
    closes = event.type in (pygame.QUIT, pygame.WINDOWCLOSE)
    return closes or (event.type == pygame.KEYDOWN and key_name(event) == "ctrl+q")


def share_clipboard() -> None:
    platform = imgui.get_platform_io()
    platform.platform_get_clipboard_text_fn = lambda _: pygame.scrap.get_text()
    platform.platform_set_clipboard_text_fn = lambda _, text: pygame.scrap.put_text(text)
