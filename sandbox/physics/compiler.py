"""How kernels are compiled and cached."""

import gc
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from typing import Any, ClassVar, TypeVar, cast, get_type_hints

import numba
from numba.core import event

from sandbox.physics.bundle import numba_type
from sandbox.physics.cache import CACHE_FOLDER, CHECKED
from sandbox.physics.internals.calls import entry_address
from sandbox.physics.internals.linking import make_callable
from sandbox.physics.internals.loading import keep_on_disk
from sandbox.physics.internals.pipeline import KernelCompiler, VectorisingCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so they do without reference counting; division by zero gives inf, as in NumPy.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "boundscheck": CHECKED}

# Between collections while compiling. At Python's 700 they take a tenth of the time; with none, the next is long.
YOUNG_OBJECTS = 50_000

_VERSIONS: dict[Callable[..., Any], dict[Any, Callable[..., Any]]] = {}


def kernel(function: Function) -> Function:
    """A function for other kernels to call. From Python it runs as written, uncompiled."""
    make_callable(function, lambda _: function, force_inline=False)
    return function


def inline(function: Function) -> Function:
    """A small kernel that belongs inside its caller's loop."""
    make_callable(function, lambda _: function, force_inline=True)
    return function


def entry(function: Function) -> Function:
    """A kernel that Python calls: compiled at first use, and cached on disk."""
    return _jitted(function, KernelCompiler)


def vectorised_entry(function: Function) -> Function:
    """An entry whose time goes on long loops. Vectorising and unrolling them doubles LLVM's share of compiling."""
    return _jitted(function, VectorisingCompiler)


def _jitted(function: Function, compiler: type) -> Function:
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    try:
        keep_on_disk(dispatcher := numba.njit(nogil=True, pipeline_class=compiler, **_OPTIONS)(function))
        return cast(Function, dispatcher)
    finally:
        numba.config.CACHE_DIR = users_folder


def argument_types(function: Callable[..., Any], **known: Any) -> tuple[Any, ...]:
    hints = get_type_hints(function, include_extras=True) | known
    return tuple(numba_type(hint) for name, hint in hints.items() if name != "return")


@cache
def address_of(compiled: Any) -> int:
    """Of an entry, for `call_entry`. A kernel that calls it so compiles it only for the scenes that need it."""
    return entry_address(compiled, argument_types(compiled.py_func))


@cache
def direct(compiled: Any, **known: Any) -> Any:
    """An entry's code for its annotated types, or those `known`. Unlike the entry, it checks no argument's type.

    That check is most of the cost of a small call.
    """
    return compiled.compile(argument_types(compiled.py_func, **known))


def implements(generic: Callable[..., Any], first_argument: Any) -> Callable[[Function], Function]:
    """Kernels that call `generic` with this kind of Bundle first get the decorated function.

    The choice is made when compiling, so a method that nobody uses is never compiled.
    """

    def register(function: Function) -> Function:
        if generic not in _VERSIONS:
            _VERSIONS[generic] = {}
            make_callable(generic, _VERSIONS[generic].__getitem__, force_inline=False)
        _VERSIONS[generic][first_argument._numba_type_] = function
        return function

    return register


class CompilationWatch:
    """Enters `announce()` around each compilation. It is cheap enough to go round a single step."""

    open: ClassVar[list["CompilationWatch"]] = []

    def __init__(self, announce: Callable[[], AbstractContextManager[Any]]) -> None:
        self.announce = announce

    def __enter__(self) -> None:
        self.open.append(self)

    def __exit__(self, *_: object) -> None:
        self.open.remove(self)


class _CompileListener(event.Listener):
    def __init__(self) -> None:
        self.depth, self.displays = 0, ExitStack()

    def on_start(self, _: Any) -> None:
        if self.depth == 0:
            self.displays.callback(gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(YOUNG_OBJECTS)
            for announce in dict.fromkeys(watch.announce for watch in CompilationWatch.open):
                self.displays.enter_context(announce())
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.displays.close()


event.register("numba:compile", _CompileListener())
