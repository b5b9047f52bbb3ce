"""Prepares a scene on another thread, so that the window stays alive while kernels compile."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread

from imgui_bundle import imgui

from sandbox.physics.compiler import watch_compilation
from sandbox.session.session import Session
from sandbox.ui.gui import MUTED, card, text, text_size
from sandbox.ui.screen import USUAL_OVERLAYS, Screen


class Loading:
    def __init__(self, make_session: Callable[[], Session]) -> None:
        self.screen: Future[Screen] = Future()
        self._compiling = False
        self._began = time.monotonic()
        Thread(target=self._load, args=(make_session,), daemon=True).start()  # a daemon, so that quitting need not wait

    def _load(self, make_session: Callable[[], Session]) -> None:
        try:
            with watch_compilation(self._note_compiling):
                session = make_session()
                session.notices()
                self.screen.set_result(Screen(session, {*USUAL_OVERLAYS, "plots"}))
        except BaseException as error:
            self.screen.set_exception(error)

    @contextmanager
    def _note_compiling(self) -> Iterator[None]:
        self._compiling = True
        yield

    def draw(self, display: tuple[float, float]) -> None:
        elapsed = time.monotonic() - self._began
        with card("loading", (display[0] / 2, display[1] / 2), pivot=(0.5, 0.5)):
            with text_size(21):
                text("Compiling the solver" if self._compiling else "Opening the scene")
            imgui.progress_bar(-elapsed, (360, 8), "")
            text(f"This happens only on first use.  {elapsed:.0f} s" if self._compiling else "", MUTED)
