"""Lets long work be stopped. It calls `checkpoint` between slices, at moments from which it could go on."""

from collections.abc import Callable
from contextvars import ContextVar

on_checkpoint: ContextVar[Callable[[], None]] = ContextVar("on_checkpoint", default=lambda: None)


def checkpoint() -> None:
    """Runs the current thread's hook, which may raise to stop the work."""
    on_checkpoint.get()()
