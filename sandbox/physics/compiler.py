"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import overload, register_jitable
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so they do without reference counting; division by zero gives inf, as in NumPy.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _cache_folder() -> str:
    """Named after every kernel source, as Numba's own check misses edits to a function in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    root = Path(numba.config.CACHE_DIR or user_cache_path("physics-sandbox"))
    return str(root / f"kernels-{hashlib.sha256(sources).hexdigest()[:16]}")


_CACHE_FOLDER = _cache_folder()


def kernel(function: Function) -> Function:
    """A function for other kernels to call. From Python it runs as written, uncompiled."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inline(function: Function) -> Function:
    """A small kernel that belongs inside its caller's loop."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def entry(function: Function) -> Function:
    """A kernel that Python calls: compiled at first use, and cached on disk."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def implements(generic: Callable[..., Any], first_argument: Any) -> Callable[[Function], Function]:
    """Kernels that call `generic` with this kind of Bundle first get the decorated function.

    The choice is made when compiling, so a method that nobody uses is never compiled.
    """

    def register(function: Function) -> Function:
        def choose(*arguments: Any) -> Function | None:
            return function if arguments[0] == first_argument._numba_type_ else None

        overload(generic, strict=False, jit_options=_OPTIONS)(choose)
        return function

    return register


class _CompileListener(event.Listener):
    def __init__(self, announce: Callable[[], AbstractContextManager[Callable[[], None]]]) -> None:
        self.announce = announce
        self.depth = 0

    def on_start(self, _: Any) -> None:
        if self.depth == 0:
            self.display = self.announce()
            self.tick = self.display.__enter__()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        self.tick()
        if self.depth == 0:
            self.display.__exit__(None, None, None)


@contextmanager
def watch_compilation(announce: Callable[[], AbstractContextManager[Callable[[], None]]]) -> Iterator[None]:
    """Enters `announce()` around each compilation, and calls what it yields as each function is done."""
    with event.install_listener("numba:compile", _CompileListener(announce)):
        yield
