"""An OpenGL context for work without a window."""

from collections.abc import Iterator
from contextlib import contextmanager

import moderngl

from sandbox.render.context import open_context


@contextmanager
def headless_context() -> Iterator[moderngl.Context]:
    """Releasing one leaves it current, and a window opened later would then end the process. Leaving it does not."""
    context = open_context(headless=True)
    try:
        with context:
            try:
                yield context
            finally:
                context.finish()  # a frame may still be being drawn
    finally:
        context.release()
