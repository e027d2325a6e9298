"""Compiles a plugin, with bounds checks and all of Numba behind it, to call the engine that is loaded."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import signature
from numba.extending import intrinsic, register_jitable

from pegasus.engine.jit import calls, convention, plugins, signatures
from pegasus.engine.jit.marks import Function
from pegasus.engine.jit.translation import OPTIONS
from pegasus.engine.layout.names import IdKind

_CHECKED: dict[str, Any] = OPTIONS | {"boundscheck": True, "error_model": "python"}
_ENTRY = signature(types.none, types.intp)
_helpers: set[Function] = set()
_kept: list[Any] = []  # an address is valid only while its compiled function is alive


@global_compiler_lock
@cache
def compile_plugin(function: Function, prototype: Function, returns: str) -> tuple[int, dict[tuple[IdKind, str], None]]:
    """Returns the plugin's address, and the ids that it names."""
    calls.declare_all()
    for helper in plugins.helpers_of(function):
        if helper not in _helpers:
            _helpers.add(helper)
            register_jitable(forceinline=True, **_CHECKED)(helper)
    sig = signatures.callee_signature(prototype)
    try:
        with signatures.collecting_ids() as ids:
            _kept.append(numba.njit(sig, **_CHECKED)(function))
    except Exception as error:  # Numba's errors have no one base class
        raise plugins.explain_refusal(function, error, returns) from error
    result = _kept[-1].overloads[sig.args]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name)), ids


@intrinsic
def _call_entry(typing: Any, entry: Any, game: Any) -> Any:
    def lowering(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
        callee = builder.inttoptr(arguments[0], convention.our_type(context, _ENTRY).as_pointer())
        return convention.call_ours(context, builder, callee, _ENTRY, arguments[1:])

    return types.none(entry, game), lowering


@cache
def way_in() -> Callable[[int, int], None]:
    """Returns what takes the place of `machine_code.enter`. A plugin's exceptions may be ones only Numba can raise."""
    enter: Callable[[int, int], None] = numba.njit(types.none(types.intp, types.intp), nogil=True)(
        lambda entry, game: _call_entry(entry, game)
    )
    return enter
