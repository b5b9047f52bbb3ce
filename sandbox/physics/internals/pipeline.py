"""A shorter way through Numba's compiler, for the plain Python that kernels are written in."""

from collections.abc import Callable, Hashable
from contextlib import ExitStack
from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.base import BaseContext
from numba.core.compiler_machinery import PassManager
from numba.core.types import BaseFunction

from sandbox.physics.internals.indexing import KernelLowering
from sandbox.physics.internals.libraries import EntryLibrary

# Kernels have no closures, generators, `with`, array expressions or counted references, so the other passes are idle.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.AnnotateTypes,
    KernelLowering,
    typed_passes.NoPythonBackend,
)


def _remembering(method: Callable[..., Any], key: Callable[..., Hashable]) -> Callable[..., Any]:
    known: dict[Hashable, Any] = {}

    def remembered(*arguments: Any) -> Any:
        if (name := key(*arguments)) not in known:
            known[name] = method(*arguments)
        return known[name]

    return remembered


# Numba works these out afresh many times for each line: the type of `a + b`, by trying dozens of templates,
# and the size of a double, by parsing a module.
_REMEMBERED = [
    (owner, name, _remembering(getattr(owner, name), key))
    for owner, name, key in (
        (BaseFunction, "get_call_type", lambda function, _, given, named: (function, *given, *dict(named).items())),
        (BaseContext, "get_abi_sizeof", lambda _, kind: str(kind)),
    )
]


class KernelCompiler(compiler.CompilerBase):
    has_long_loops = False

    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("kernel")
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]

    def _compile_bytecode(self) -> Any:
        state = self.state
        state.func_id.unique_id = 0  # so that every process gives a function the same symbol
        if state.library is None:
            state.library = EntryLibrary(state.targetctx.codegen(), state.func_id.func_qualname, self.has_long_loops)
        with ExitStack() as swapped:  # Numba's lock keeps other threads from compiling meanwhile
            for owner, name, remembered in _REMEMBERED:
                swapped.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, remembered)
            return super()._compile_bytecode()


class VectorisingCompiler(KernelCompiler):
    has_long_loops = True
