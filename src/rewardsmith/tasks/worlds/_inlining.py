"""Compiling functions that are only ever inlined, in a form that LLVM can still vectorise.

Numba hands a caller its callee as the making of machine code left it. That step brings in things,
such as subtractions with a carry, that no loop is vectorised around. So the callee is set aside
earlier, in a private method of Numba's. If Numba stopped calling it, worlds would only be slower.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _SimplifiedLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Inline and simplify, which shows the arrays that need no count of references."""
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_vectorization = False
        machine = llvm.Target.from_default_triple().create_target_machine()
        builder = llvm.create_pass_builder(machine, options)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)
        self._shared_module = self._final_module.clone()
        for function in self._shared_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = llvm.Linkage.linkonce_odr  # many callers may each hold a copy


class InliningPipeline(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing, target, _SimplifiedLibrary(target.codegen(), "inlined"), *rest)
