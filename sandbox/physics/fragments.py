"""Lets kernels call plain Python functions, which are optimised only as part of the entry that uses them.

Numba's own way optimises and assembles every function together with all that it calls, again at each
level of the call tree. For our solver that takes several times as long as doing it once.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba.core import codegen, compiler, types
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin


class _Fragment(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _compile(function: Callable[..., Any], arguments: tuple[Any, ...], force_inline: bool) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", force_inline
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Fragment(target.codegen(), function.__qualname__)
    return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library=library)


def _widened(kind: Any) -> Any:
    """Every integer is an int64, so that a function is compiled once."""
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def make_callable(function: Callable[..., Any], choose: Callable[[Any], Any], force_inline: bool) -> None:
    """A call of `function` in a kernel becomes a call of `choose(type of the first argument)`."""

    def compiled(arguments: tuple[Any, ...]) -> Any:
        return _compile(choose(arguments[0]), tuple(map(_widened, arguments)), force_inline)

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], _: Any) -> Any:
            return compiled(arguments).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        # Kernels raise nothing, so there is no status to pass on.
        return context.call_internal_no_propagate(builder, result.fndesc, signature, values)[1]
