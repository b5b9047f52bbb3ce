"""Where compiled functions are put together. Each is optimised and assembled only as part of the entry that uses it.

Numba's own way does both for every function together with all that it calls, again at each level of the call tree.
"""

from typing import Any

from llvmlite import binding
from numba.core import codegen


class KernelLibrary(codegen.JITCodeLibrary):
    """One kernel alone. It names those that it calls, in place of holding them."""

    def __init__(self, generator: Any, name: str) -> None:
        super().__init__(generator, name)
        self.callees: dict[str, KernelLibrary] = {}

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, EntryLibrary):
            raise TypeError(f"a kernel calls the entry {library.name} by its address, and not by its name")
        if isinstance(library, KernelLibrary):
            self.callees |= {library.name: library}
        else:
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        """Only shrinks what Numba writes, which is mostly moves to and from the stack."""
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def all_callees(self) -> dict[str, "KernelLibrary"]:
        """Each before those that it calls, as the linker takes only what is already wanted."""
        found: dict[str, KernelLibrary] = {}

        def visit(caller: KernelLibrary) -> None:
            for name, callee in caller.callees.items():
                if name not in found:
                    visit(callee)
                    found[name] = callee

        visit(self)
        return dict(reversed(found.items()))


class EntryLibrary(KernelLibrary):
    def __init__(self, generator: Any, name: str, has_long_loops: bool) -> None:
        super().__init__(generator, name)
        self._has_long_loops = has_long_loops
        self.enable_object_caching()

    def finalize(self) -> None:
        self._linking_libraries += self.all_callees().values()
        super().finalize()

    def _optimize_final_module(self) -> None:
        options = binding.create_pipeline_tuning_options(3 if self._has_long_loops else 2)
        options.loop_vectorization = options.loop_interleaving = options.loop_unrolling = self._has_long_loops
        options.slp_vectorization = False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)

    def _get_module_for_linking(self) -> Any:
        """The cache keeps this beside the machine code. Nothing links to an entry, so its names alone will do."""
        names = (each.name for each in self._final_module.functions if not each.is_declaration)
        return binding.parse_assembly("".join(f'define void @"{name}"() {{ unreachable }}\n' for name in names))

    _finalize_final_module = codegen.JITCodeLibrary._finalize_final_module
