"""Lets long work be stopped. It calls `checkpoint` between slices, at moments from which it could go on."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

on_checkpoint: ContextVar[Callable[[], None]] = ContextVar("on_checkpoint", default=lambda: None)
on_aside: ContextVar[Callable[[bool], AbstractContextManager[None]] | None] = ContextVar("on_aside", default=None)
_is_disposable = ContextVar("is_disposable", default=False)


def checkpoint() -> None:
    """Runs the current thread's hook, which may raise to stop the work."""
    on_checkpoint.get()()


def aside(showable: bool = False) -> AbstractContextManager[None]:
    """Marks work that changes nothing but a solver or new objects, so that the window may walk away from it at once.

    The block then ends by raising. While it is `showable` the loop is whole, and the window may draw it.
    """
    hook = on_aside.get()
    return hook(showable) if hook else nullcontext()


@contextmanager
def disposable() -> Iterator[None]:
    """An `aside` that only makes new objects. Once the window walks away, it ends at its next `drop_if_stopped`."""
    token = _is_disposable.set(True)
    try:
        with aside():
            yield
    finally:
        _is_disposable.reset(token)


def drop_if_stopped() -> None:
    """For long work in Python that could not go on from here. Left to run, it would slow every frame."""
    if _is_disposable.get():
        checkpoint()


def is_supervised() -> bool:
    """Whether the window may stop this thread's work."""
    return on_aside.get() is not None
