"""Makes the marked functions and dataclasses usable from compiled code."""

import gc
import inspect
import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, get_type_hints

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.callconv import RETCODE_NONE, RETCODE_OK
from numba.core.errors import LoweringError
from numba.core.typing.templates import (
    AttributeTemplate,
    infer_getattr,
    infer_global,
    make_concrete_template,
    signature,
)
from numba.extending import lower_builtin, lower_getattr_generic, lower_setattr_generic, models, register_model

from pegasus.engine.jit import marks, signatures
from pegasus.engine.jit.marks import Function
from pegasus.engine.jit.signatures import HandleSequenceType, HandleType, signature_of, type_of
from pegasus.engine.jit.tables import function_address
from pegasus.engine.layout.names import IdKind

Lowering = Callable[[Any, Any, Any, Sequence[Any]], Any]

# NumPy's error model: 1 / 0 is infinite, and the rules report that with the designer's file and line.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
_declared: set[Any] = set()


def declare(function: Any, sig: Any, lowering: Lowering) -> None:
    """Lets compiled code call `function`, with exactly this signature. Declaring it again does nothing."""
    if function in _declared:
        return
    _declared.add(function)
    infer_global(function, types.Function(make_concrete_template(function.__name__, function, [sig])))
    lower_builtin(function, *sig.args)(lowering)


def inline(function: Function) -> Lowering:
    def lowering(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
        result = _compile_inlined(function, sig)
        context.add_linking_libs([result.library])
        callee = context.declare_function(builder.module, result.fndesc)
        return _call(context, builder, callee, sig.return_type, sig.args, arguments)

    return lowering


@cache
def _compile_inlined(function: Function, sig: Any) -> Any:
    return numba.njit(sig, forceinline=True, **OPTIONS)(function).overloads[sig.args]


def forget_inlined() -> None:
    """Frees the inlined functions, of which their callers now hold copies, to leave memory for the charts."""
    _compile_inlined.cache_clear()
    gc.collect()


def _call(context: Any, builder: Any, callee: Any, result: Any, kinds: Any, arguments: Sequence[Any]) -> Any:
    """Emits a call in Numba's own convention, so that exceptions pass through.

    Numba's own call clears a slot for the result and another for an exception each time. This one leaves the first
    alone, and lets the callee write an exception straight into the caller's slot.
    """
    convention = context.call_conv
    if isinstance(callee.type, ir.IntType):
        callee = builder.inttoptr(callee, convention.get_function_type(result, kinds).as_pointer())
    with builder.goto_entry_block():
        returned = builder.alloca(convention.get_return_type(result).pointee)
    packed = context.get_arg_packer(kinds).as_arguments(builder, arguments)
    code = builder.call(callee, [returned, builder.function.args[1], *packed])
    is_ok, is_none = (builder.icmp_signed("==", code, each) for each in (RETCODE_OK, RETCODE_NONE))
    may_be_none = isinstance(result, types.Optional | types.NoneType)
    with cgutils.if_unlikely(builder, builder.not_(builder.or_(is_ok, is_none) if may_be_none else is_ok)):
        builder.ret(code)
    value = context.get_returned_value(
        builder, result.type if isinstance(result, types.Optional) else result, builder.load(returned)
    )
    if isinstance(result, types.Optional):
        some = context.make_optional_value(builder, result.type, value)
        value = builder.select(is_none, context.make_optional_none(builder, result.type), some)
    return value


def _through_slot(slot: int) -> Lowering:
    def lowering(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
        address = function_address(context, builder, arguments[0], slot)
        return _call(context, builder, address, sig.return_type, sig.args, arguments)

    return lowering


def _through_address(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    return _call(context, builder, arguments[0], sig.return_type, sig.args[1:], arguments[1:])


def _as_bundle(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    return builder.inttoptr(arguments[0], context.get_value_type(sig.return_type))


def _call_python(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    builder.call(builder.inttoptr(arguments[0], ir.FunctionType(ir.VoidType(), []).as_pointer()), [])
    return context.get_dummy_value()


def slots() -> list[Function]:
    """Returns the functions whose addresses `Game.functions` holds, in an order that imports do not affect."""
    return sorted(marks.COMPILED, key=lambda function: (function.__module__, function.__name__))


def declare_functions() -> None:
    for function in marks.INLINED:
        declare(function, signature_of(function), inline(function))
    for slot, function in enumerate(slots()):
        declare(function, signature_of(function), _through_slot(slot))
    for prototype, function in marks.DEFINED.items():
        declare(prototype, signature_of(function), _through_slot(slots().index(function)))
    for function in marks.BY_ADDRESS:
        declare(function, signature_of(function), _through_address)
    for function in marks.AT_ADDRESS:
        declare(function, signature_of(function), _as_bundle)
    declare(marks.call_python, signature_of(marks.call_python), _call_python)


_OPERATORS = {
    "__len__": len,
    "__getitem__": operator.getitem,
    "__setitem__": operator.setitem,
    "__eq__": operator.eq,
    "__ne__": operator.ne,
}


def _fields(cls: type) -> dict[str, Any]:
    return {name: type_of(hint) for name, hint in get_type_hints(cls).items()}


@register_model(HandleType)
@register_model(HandleSequenceType)
class _HandleModel(models.StructModel):
    def __init__(self, manager: Any, handle: HandleType) -> None:
        super().__init__(manager, handle, list(_fields(handle.cls).items()))


@infer_getattr
class _HandleAttributes(AttributeTemplate):
    key = HandleType

    def generic_resolve(self, handle: HandleType, name: str) -> Any:
        member = vars(handle.cls).get(name)
        if isinstance(member, property):
            return signature_of(member.fget, handle.cls).return_type
        if inspect.isfunction(member):
            sig = signature_of(member, handle.cls)
            bound = signature(sig.return_type, *sig.args[1:], recvr=handle)
            template = make_concrete_template(name, member, [bound])
            template.prefer_literal = True  # an id in quotes must arrive as a literal, to be hashed at compile time
            return types.BoundFunction(template, handle)
        if name in _fields(handle.cls):
            return _fields(handle.cls)[name]
        return types.float64 if "__getattr__" in vars(handle.cls) and not name.startswith("_") else None


@lower_getattr_generic(HandleType)
def _get_attribute(context: Any, builder: Any, handle: HandleType, value: Any, name: str) -> Any:
    if name in _fields(handle.cls):
        return builder.extract_value(value, list(_fields(handle.cls)).index(name))
    if name not in vars(handle.cls):
        by_name = vars(handle.cls)["__getattr__"]
        arguments = [value, signatures.id_constant(context, IdKind.ATTRIBUTE, name)]
        return inline(by_name)(context, builder, signature_of(by_name, handle.cls), arguments)
    getter = vars(handle.cls)[name].fget
    return inline(getter)(context, builder, signature_of(getter, handle.cls), [value])


@lower_setattr_generic(HandleType)
def _set_attribute(context: Any, builder: Any, sig: Any, arguments: Sequence[Any], name: str) -> None:
    cls = sig.args[0].cls
    setter = getattr(vars(cls).get(name), "fset", None)
    if setter is None:
        raise LoweringError(f"a strategy only chooses, and cannot change {name}")
    inline(setter)(context, builder, signature_of(setter, cls), arguments)


def _construct(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    return cgutils.make_anonymous_struct(builder, arguments)


def declare_handles() -> None:
    for cls in marks.HANDLES:
        declare(cls, signature(type_of(cls), *_fields(cls).values()), _construct)
        for name, member in vars(cls).items():
            if name in _OPERATORS and get_type_hints(member):  # a dataclass makes an untyped __eq__ of its own
                sig, function = signature_of(member, cls), _OPERATORS[name]
                infer_global(function, types.Function(make_concrete_template(name, function, [sig])))
                lower_builtin(function, *sig.args)(inline(member))
            elif inspect.isfunction(member) and not name.startswith("__"):
                lower_builtin(member, *signature_of(member, cls).args)(inline(member))
