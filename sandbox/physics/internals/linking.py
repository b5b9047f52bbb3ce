"""Lets kernels call plain Python functions. Each is kept on disk, for other entries and other processes."""

import hashlib
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Any

from llvmlite import binding
from numba.core import compiler, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from sandbox.physics.cache import CACHE_FOLDER, CHECKED, keep, read_kept
from sandbox.physics.internals.libraries import KernelLibrary
from sandbox.physics.internals.pipeline import KernelCompiler


@dataclass(frozen=True)
class _Compiled:
    signature: Any
    description: Any
    library: KernelLibrary


@cache
@global_compiler_lock
def compile_kernel(function: Callable[..., Any], arguments: tuple[Any, ...], force_inline: bool) -> _Compiled:
    name = f"{function.__module__}.{function.__qualname__}-{hashlib.sha256(repr(arguments).encode()).hexdigest()[:12]}"
    if compiled := _known(name):
        return compiled
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library, flags = KernelLibrary(target.codegen(), name), compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", force_inline
    flags.boundscheck = CHECKED
    result = compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library, KernelCompiler)
    description = copy(result.fndesc)
    description.typemap = description.calltypes = description.global_dict = None
    bitcode = library._get_module_for_linking().as_bitcode()
    keep(CACHE_FOLDER / name, (result.signature, description, bitcode, list(library.callees)))
    return _COMPILED.setdefault(name, _Compiled(result.signature, description, library))


_COMPILED: dict[str, _Compiled] = {}


def _known(name: str) -> _Compiled | None:
    """From memory or from disk."""
    if name not in _COMPILED and (kept := read_kept(CACHE_FOLDER / name)):
        signature, description, bitcode, callees = kept
        library = KernelLibrary(cpu_target.target_context.codegen(), name)
        library._shared_module, library._finalized = binding.parse_bitcode(bitcode), True
        library.callees = {callee: found.library for callee in callees if (found := _known(callee))}
        if len(library.callees) == len(callees):
            _COMPILED[name] = _Compiled(signature, description, library)
    return _COMPILED.get(name)


def _widened(kind: Any) -> Any:
    """Every integer is an int64, so that a function is compiled once."""
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def make_callable(function: Callable[..., Any], choose: Callable[[Any], Any], force_inline: bool) -> None:
    """A call of `function` in a kernel becomes a call of `choose(type of the first argument)`."""

    def compiled(arguments: tuple[Any, ...]) -> _Compiled:
        return compile_kernel(choose(arguments[0]), tuple(map(_widened, arguments)), force_inline)

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], _: Any) -> Any:
            return compiled(arguments).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = compiled(signature.args)
        context.add_linking_libs([callee.library])
        if CHECKED:
            return context.call_internal(builder, callee.description, signature, values)
        # Unchecked kernels raise nothing, so there is no status to pass on.
        return context.call_internal_no_propagate(builder, callee.description, signature, values)[1]
