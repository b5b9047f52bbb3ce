"""What pygame does not pass on from its SDL: true pixels, the free part of the desktop, and vsync."""

import ctypes
import sys
from functools import cache

import pygame


@cache
def _library() -> ctypes.CDLL:
    """Windows finds a loaded library by its name, and the others through a module that links to it."""
    library = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.base.__file__)
    library.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
    return library


def drawable_size() -> tuple[int, int]:
    """Of the window whose OpenGL context is current, in pixels."""
    width, height, window = ctypes.c_int(), ctypes.c_int(), ctypes.c_void_p(_library().SDL_GL_GetCurrentWindow())
    _library().SDL_GL_GetDrawableSize(window, ctypes.byref(width), ctypes.byref(height))
    return width.value, height.value


def usable_size() -> tuple[int, int]:
    """Of the first display without its taskbar, dock or menu bar, in points."""
    box = (ctypes.c_int * 4)()
    return pygame.display.get_desktop_sizes()[0] if _library().SDL_GetDisplayUsableBounds(0, box) else (box[2], box[3])


def wait_for_vsync() -> None:
    _library().SDL_GL_SetSwapInterval(1)
