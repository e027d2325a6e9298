"""Has Numba turn one of our functions into LLVM's code, and no more.

Left to itself, Numba would optimise each function and make machine code of it, and again in each caller. Ours are
optimised once, when they have been linked together.
"""

from functools import cache
from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import CPUCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from pegasus.engine.jit.marks import Function

# NumPy's error model: 1 / 0 is infinite, and the rules report that with the designer's file and line.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
# These search for closures and for sums over arrays, of which the rules have none, and take a tenth of Numba's time.
_IDLE_PASSES = (untyped_passes.InlineClosureLikes, typed_passes.InlineOverloads, typed_passes.NopythonRewrites)


class Translation(CPUCodeLibrary):
    """One function's code, to be inlined wherever it is called. A plugin links to it as to any library of Numba's."""

    description: Any  # Numba's, which gives the function's name and types

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.calls: dict[Function, None] = {}  # the `@compiled` functions that it calls

    @property
    def module(self) -> Any:
        return self._final_module

    @property
    def needs(self) -> list[Any]:
        """The libraries of all that it inlines, however deep, with each caller before what it calls."""
        return list(dict.fromkeys(self._linking_libraries))

    def _optimize_functions(self, module: Any) -> None:
        pass

    def finalize(self) -> None:
        self._finalized = True


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [(step, label) for step, label in pipeline.passes if step not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]


@cache
@global_compiler_lock
def translate(function: Function, sig: Any) -> Translation:
    flags, translation = compiler.Flags(), Translation(function.__qualname__)
    cpu_target.options.parse_as_flags(flags, OPTIONS | {"nopython": True, "forceinline": True})
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    result = compiler.compile_extra(*contexts, function, sig.args, sig.return_type, flags, {}, translation, _Pipeline)
    translation.description = result.fndesc
    return translation
