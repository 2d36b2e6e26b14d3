"""LLVM's share of compiling: kernels are tidied one by one, and optimised once they are linked."""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary

_WRAPPER = "_ZN7cpython"
"""How the name of the function that unpacks Python's arguments starts."""


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class Part(_Library):
    """One kernel, without its callees and without machine code."""

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module


class Whole(_Library):
    """A kernel with all that it calls. Only its wrapper can be seen from outside."""

    def __init__(self, top: Part, unroll: bool) -> None:
        super().__init__(top.codegen, top.name)
        self._unroll = unroll
        self.enable_object_caching()
        self.add_linking_library(top)

    def add_linking_library(self, library: Any) -> None:
        if library not in self._linking_libraries:
            super().add_linking_library(library)
            for callee in library._linking_libraries if isinstance(library, Part) else ():
                self.add_linking_library(callee)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER):  # It is long, and runs once for each call.
                function.attributes.update(("noinline", "optnone"))
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not (function.is_declaration or function.name.startswith(_WRAPPER)):
                function.linkage = "internal"
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization, options.slp_vectorization = True, False
        options.loop_unrolling = options.loop_interleaving = self._unroll
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)
