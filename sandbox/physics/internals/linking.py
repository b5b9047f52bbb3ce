"""Lets kernels call plain Python functions, which are optimised only as part of the entry that uses them.

Numba's own way optimises and assembles every function together with all that it calls, again at each level of
the call tree. For our solver that takes several times as long as doing it once. Each function is also kept on
disk, unoptimised, so that other entries and other processes start from there.
"""

import hashlib
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, types
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from sandbox.physics.cache import CACHE_FOLDER, CHECKED, keep, read_kept


class _Library(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@dataclass(frozen=True)
class _Fragment:
    signature: Any
    description: Any
    library: _Library


@cache
def compile_fragment(function: Callable[..., Any], arguments: tuple[Any, ...], force_inline: bool) -> _Fragment:
    name = f"{function.__module__}.{function.__qualname__}"
    path = CACHE_FOLDER / f"{name}-{hashlib.sha256(repr(arguments).encode()).hexdigest()[:12]}"
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Library(target.codegen(), name)
    if kept := read_kept(path):
        signature, description, bitcode = kept
        library._final_module, library._finalized = binding.parse_bitcode(bitcode), True
        return _Fragment(signature, description, library)

    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", force_inline
    flags.boundscheck = CHECKED
    result = compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library=library)
    description = copy(result.fndesc)
    description.typemap = description.calltypes = description.global_dict = None
    keep(path, (result.signature, description, library._get_module_for_linking().as_bitcode()))
    return _Fragment(result.signature, description, library)


def _widened(kind: Any) -> Any:
    """Every integer is an int64, so that a function is compiled once."""
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def make_callable(function: Callable[..., Any], choose: Callable[[Any], Any], force_inline: bool) -> None:
    """A call of `function` in a kernel becomes a call of `choose(type of the first argument)`."""

    def compiled(arguments: tuple[Any, ...]) -> _Fragment:
        return compile_fragment(choose(arguments[0]), tuple(map(_widened, arguments)), force_inline)

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], _: Any) -> Any:
            return compiled(arguments).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fragment = compiled(signature.args)
        context.add_linking_libs([fragment.library])
        if CHECKED:
            return context.call_internal(builder, fragment.description, signature, values)
        # Unchecked kernels raise nothing, so there is no status to pass on.
        return context.call_internal_no_propagate(builder, fragment.description, signature, values)[1]
