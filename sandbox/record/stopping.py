"""Ctrl+C between frames. In the midst of one, an exception can pass through C code that does not expect it."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sandbox.interrupt import on_checkpoint


@contextmanager
def deferred_interrupt() -> Iterator[Callable[[], None]]:
    """Yields what raises a waiting Ctrl+C, as a solver's checkpoints do too. A second Ctrl+C does not wait."""
    if threading.current_thread() is not threading.main_thread() or (
        signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield lambda: None
        return

    def check() -> None:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, signal.default_int_handler))
    hook = on_checkpoint.set(check)
    try:
        yield check
    finally:
        on_checkpoint.reset(hook)
        signal.signal(signal.SIGINT, signal.default_int_handler)
