"""Opens the window, and runs it until it is closed."""

import gc
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from sandbox.app.rescue import Rescue
from sandbox.app.window import Window
from sandbox.session.session import Session


def play(
    make_session: Callable[[], Session] | None,
    record: Path | None = None,
    save: Path | None = None,
    seconds: float | None = None,
) -> None:
    """Runs until the window is closed, or until `seconds` have been played. With no session it opens the gallery."""
    # Being told to stop asks nothing: the next start offers any edits. SDL leaves a handler that is set alone.
    former = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as closing, suppress(KeyboardInterrupt):
        closing.callback(signal.signal, signal.SIGTERM, former)
        gc.freeze()  # a full collection of the libraries' objects would stall a frame
        closing.callback(gc.unfreeze)
        window = Window()
        closing.callback(window.close)
        if make_session:
            window.open(make_session, save, may_pause=seconds is None)
        if record and window.running:
            window.recorder.start(record)
        elif seconds is None:
            window.offer.look()
        rescue = Rescue(window)
        while window.running and (
            seconds is None or not window.scene or window.scene.context.loop.steps_to(seconds) > 0
        ):
            rescue.frame()
