"""The window and its input."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")  # sizes in points and drawing in true pixels, as on macOS
os.environ.setdefault("SDL_IME_SHOW_UI", "1")  # or Windows lists no candidates for Japanese
