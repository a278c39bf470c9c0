"""A device on which the GPU's compiler does its work, and the host then runs what it made.

The simulator runs the kernel as Python. This runs its LLVM IR, as it stands before NVIDIA's back
end, and so tests the rewriting of integers, indices and products, and the records on the stack.
"""

import ctypes
import re
from types import SimpleNamespace
from unittest import mock

import llvmlite.binding as llvm
from numba_cuda_mlir import mlir_optimization

from rewardsmith.kernels.cuda._compiler import compile_kernel
from tests.kernels.cuda.simulator import SimulatedDevice

# What the kernels take from NVIDIA's library, as (result, name, arguments, instruction).
LIBRARY = [
    ("float", "fmul_rn", "float %a, float %b", "fmul float %a, %b"),
    ("float", "fadd_rn", "float %a, float %b", "fadd float %a, %b"),
    ("double", "dadd_rn", "double %a, double %b", "fadd double %a, %b"),
    ("i32", "float_as_int", "float %a", "bitcast float %a to i32"),
    ("float", "int_as_float", "i32 %a", "bitcast i32 %a to float"),
    ("i64", "double_as_longlong", "double %a", "bitcast double %a to i64"),
    ("double", "longlong_as_double", "i64 %a", "bitcast i64 %a to double"),
    ("double", "fabs", "double %a", "call double @llvm.fabs.f64(double %a)"),
    (
        "double",
        "copysign",
        "double %a, double %b",
        "call double @llvm.copysign.f64(double %a, double %b)",
    ),
    ("i32", "abs", "i32 %a", "call i32 @llvm.abs.i32(i32 %a, i1 false)"),
    ("double", "sqrt", "double %a", "call double @llvm.sqrt.f64(double %a)"),
    ("double", "powi", "double %a, i32 %b", "call double @llvm.powi.f64.i32(double %a, i32 %b)"),
]
KERNEL = ctypes.PYFUNCTYPE(None, ctypes.c_int, *[ctypes.c_void_p] * 5)


def for_the_host(text):
    """Return a kernel's IR with the library in it, and its thread's index in a variable."""
    text = re.sub(r"(?m)^(target |!|declare .*@__nv_).*$", "", text).replace("ptx_kernel ", "")
    text = re.sub(r'call i32 asm[^"]*"[^"]*%tid\.x.*', "load i32, ptr @thread", text)
    text = re.sub(r'call i32 asm[^"]*"[^"]*%(ntid|ctaid)\.x.*', "add i32 0, 0", text)
    lines = [
        f"define {kind} @__nv_{name}({arguments}) {{ %r = {body}\n ret {kind} %r }}"
        for kind, name, arguments, body in LIBRARY
    ]
    return "\n".join([text, "@thread = global i32 0", *lines])


class StandInDevice(SimulatedDevice):
    def load(self, play, rules):
        optimize = mlir_optimization.optimize
        with mock.patch.object(mlir_optimization, "optimize", side_effect=optimize) as spy:
            name = compile_kernel(play, rules).name
        text = mlir_optimization.get_llvmir(spy.call_args.args[0])
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_default_triple().create_target_machine()
        module = llvm.parse_assembly(for_the_host(text))
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        passes.getModulePassManager().run(module, passes)
        engine = llvm.create_mcjit_compiler(module, machine)
        engine.finalize_object()
        thread, raised = (
            ctypes.c_int.from_address(engine.get_global_value_address(each))
            for each in ("thread", "__numba_cuda_mlir_error_code")
        )
        run = KERNEL(engine.get_function_address(name))
        self._kernels.append(SimpleNamespace(engine=engine, run=run, thread=thread, raised=raised))
        return SimpleNamespace(handle=len(self._kernels) - 1)

    def has_raised(self, kernel):
        return bool(self._kernels[kernel.handle].raised)

    def _launch(self, handle, *launch):
        loaded, places = self._kernels[handle], launch[-2]
        count = ctypes.c_int.from_address(places[0]).value
        addresses = [ctypes.c_size_t.from_address(each).value for each in places[1:6]]
        with self._running:
            for loaded.thread.value in range(count):
                loaded.run(count, *addresses)
        return 0
