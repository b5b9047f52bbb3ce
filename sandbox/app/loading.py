"""Does work that may be long on another thread, so that the window stays alive while kernels compile."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread
from typing import Any

from imgui_bundle import imgui

from sandbox.physics.compiler import watch_compilation
from sandbox.ui.theme import theme
from sandbox.ui.widgets import card, text, text_size


class Loading:
    def __init__(self, work: Callable[[], Any]) -> None:
        self.outcome: Future[Any] = Future()
        self.compiling = False
        self._began = time.monotonic()
        Thread(target=self._do, args=(work,), daemon=True).start()  # a daemon, so that quitting need not wait

    def _do(self, work: Callable[[], Any]) -> None:
        try:
            with watch_compilation(self._note_compiling):
                self.outcome.set_result(work())
        except BaseException as error:
            self.outcome.set_exception(error)

    @contextmanager
    def _note_compiling(self) -> Iterator[None]:
        self.compiling = True
        yield

    def draw(self, display: tuple[float, float]) -> None:
        elapsed = time.monotonic() - self._began
        with card("loading", (display[0] / 2, display[1] / 2), pivot=(0.5, 0.5)):
            with text_size(21):
                text("Compiling the solver" if self.compiling else "Opening the scene")
            imgui.progress_bar(-elapsed, (360, 8), "")
            text(f"This happens only on first use.  {elapsed:.0f} s" if self.compiling else "", theme.muted)
