"""What goes round every command's work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def compiling() -> Iterator[None]:
    """Goes round a command's work, after its imports."""
    from sandbox.physics.compiler import CompilationWatch
    from sandbox.progress import compilation_bar

    gc.freeze()
    gc.enable()
    with CompilationWatch(compilation_bar):
        yield
