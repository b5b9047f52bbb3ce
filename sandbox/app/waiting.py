"""What the window does while it has nothing new to draw: it shows its last picture, and listens for a stop."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pygame
from imgui_bundle import imgui

from sandbox.app.display import Display
from sandbox.app.events import forward, is_quit
from sandbox.app.keyboard import key_name
from sandbox.language import tr
from sandbox.render.still import Still
from sandbox.ui.gui import Gui
from sandbox.ui.theme import theme
from sandbox.ui.widgets import card, draw_text, text_size

QUIET_SECONDS = 0.3  # a shorter wait shows nothing, and what was typed or clicked meanwhile still counts
QUIT_SECONDS = 0.3  # for work to stop, after which the window closes without it
CARD_FPS = 15
_PRESSES = (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN, pygame.MOUSEWHEEL, pygame.TEXTINPUT)


class Waiting:
    def __init__(self, display: Display, main: Gui) -> None:
        self.compiling = False
        self.backlog: list[pygame.Event] = []  # for the next real frame
        self._display, self._main, self._picture = display, main, Still(display.context)
        self._picture_size: tuple[int, int] | None = None
        self._gui: Gui | None = None  # its own: a frame of the main one without a slider would let go of that slider

    @contextmanager
    def note_compiling(self) -> Iterator[None]:
        self.compiling = True
        yield
        self.compiling = False

    def until(self, ready: Callable[[float], bool], stop: Callable[[], None], title: str) -> bool:
        """`ready` may take the seconds that it is given. Returns False if the user quit and the work would not stop."""
        began, deadline = time.monotonic(), None
        self._keep_picture()
        while not ready(1 / CARD_FPS):
            events, waited = pygame.event.get(), time.monotonic() - began
            self.backlog += events
            if waited < QUIET_SECONDS:
                continue
            quits = any(map(is_quit, self.backlog))
            keys = {key_name(event) for event in self.backlog if event.type == pygame.KEYDOWN}
            self.backlog = [event for event in self.backlog if event.type not in _PRESSES or is_quit(event)]
            if self._draw(title, waited, events) or keys & {"escape", "space"} or (quits and deadline is None):
                stop()
                deadline = waited + QUIT_SECONDS if quits else None
            if deadline is not None and waited > deadline:
                return False
        return True

    def close(self) -> None:
        if self._gui:
            self._gui.close()

    def _keep_picture(self) -> None:
        display = self._display
        self._picture_size = display.unshown_size
        if size := self._picture_size:
            self._picture.target(size).extra.write(display.context.screen.read((0, 0, *size), components=4))
            display.show_last()

    def _draw(self, title: str, waited: float, events: list[pygame.Event]) -> bool:
        """Returns whether Stop was clicked."""
        display, target = self._display, self._display.context.screen
        self._gui = gui = self._gui or Gui(display.context, "light" if theme.light else "dark")
        for event in events:
            forward(event, gui.io, self._main.scale / display.density)
        width, height = gui.begin(display.size, self._main.scale, 1 / CARD_FPS)
        imgui.set_next_window_bg_alpha(1.0)
        with card("waiting", (width / 2, height / 2), pivot=(0.5, 0.5), clickable=True):
            with text_size(21):
                draw_text(tr("Compiling the solver") if self.compiling else title)
            imgui.progress_bar(-waited, (360, 8), "")
            clicked = imgui.button(tr("Stop (Esc)"))
            imgui.same_line()
            draw_text(tr("This happens only on first use.  ") * self.compiling + f"{waited:.0f} s", theme.muted)
        display.clear(theme.panel)
        if self._picture_size == display.size:
            self._picture.show(target, (0, 0, *display.size))
        gui.draw(gui.end(), target)
        display.window.flip()
        self._main.activate()
        return clicked
