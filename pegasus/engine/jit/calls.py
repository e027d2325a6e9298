"""Makes the marked functions and dataclasses usable from compiled code."""

import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any, get_type_hints

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import LoweringError
from numba.core.typing.templates import (
    AttributeTemplate,
    infer_getattr,
    infer_global,
    make_concrete_template,
    signature,
)
from numba.extending import lower_builtin, lower_getattr_generic, lower_setattr_generic, models, register_model

from pegasus.engine.jit import convention, marks, signatures
from pegasus.engine.jit.marks import Function
from pegasus.engine.jit.signatures import HandleSequenceType, HandleType, signature_of, type_of
from pegasus.engine.jit.translation import Translation, translate
from pegasus.engine.layout.names import IdKind

Lowering = Callable[[Any, Any, Any, Sequence[Any]], Any]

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
        translation = translate(function, sig)
        context.add_linking_libs([translation, *translation.needs])
        _note_calls(context, translation.calls)
        callee = context.declare_function(builder.module, translation.description)
        return convention.call_numbas(context, builder, callee, sig, arguments)

    return lowering


def _by_name(function: Function) -> Lowering:
    def lowering(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
        _note_calls(context, {function: None})
        kind = convention.our_type(context, sig)
        callee = cgutils.get_or_insert_function(builder.module, kind, marks.symbol(function))
        return convention.call_ours(context, builder, callee, sig, arguments)

    return lowering


def _note_calls(context: Any, functions: dict[Function, None]) -> None:
    if isinstance(context.active_code_library, Translation):
        context.active_code_library.calls |= functions


def _through_address(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    sig = sig.replace(args=sig.args[1:])
    callee = builder.inttoptr(arguments[0], context.call_conv.get_function_type(sig.return_type, sig.args).as_pointer())
    return convention.call_numbas(context, builder, callee, sig, arguments[1:])


def _as_bundle(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    return builder.inttoptr(arguments[0], context.get_value_type(sig.return_type))


def _call_python(context: Any, builder: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    builder.call(builder.inttoptr(arguments[0], ir.FunctionType(ir.VoidType(), []).as_pointer()), [])
    return context.get_dummy_value()


def declare_all() -> None:
    """Declares what has been marked so far."""
    _declare_functions()
    _declare_handles()


def _declare_functions() -> None:
    for function in marks.INLINED:
        declare(function, signature_of(function), inline(function))
    for function in marks.COMPILED:
        declare(function, signature_of(function), _by_name(function))
    for prototype, function in marks.DEFINED.items():
        declare(prototype, signature_of(function), _by_name(function))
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


def _declare_handles() -> None:
    for cls in [cls for cls in marks.HANDLES if cls not in _declared]:
        declare(cls, signature(type_of(cls), *_fields(cls).values()), _construct)
        for name, member in vars(cls).items():
            if name in _OPERATORS and get_type_hints(member):  # a dataclass makes an untyped __eq__ of its own
                sig, function = signature_of(member, cls), _OPERATORS[name]
                infer_global(function, types.Function(make_concrete_template(name, function, [sig])))
                lower_builtin(function, *sig.args)(inline(member))
            elif inspect.isfunction(member) and not name.startswith("__"):
                lower_builtin(member, *signature_of(member, cls).args)(inline(member))
