"""How compiled functions call one another, so that exceptions pass through.

In Numba's convention, which inlined functions and strategies keep, a function returns a code and writes its result or
its exception through a pointer. In ours, for `@compiled` functions and entries, both come back in registers: a status,
and then any result. The status is Numba's code, but for an exception it is the address of Numba's record of it.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.callconv import RETCODE_EXC, RETCODE_NONE, RETCODE_OK, RETCODE_USEREXC, excinfo_ptr_t

_STATUS = ir.IntType(64)


def our_type(context: Any, sig: Any) -> Any:
    result, _, *arguments = context.call_conv.get_function_type(sig.return_type, sig.args).args
    returned = _STATUS if sig.return_type == types.none else ir.LiteralStructType([_STATUS, result.pointee])
    return ir.FunctionType(returned, arguments)


def call_numbas(context: Any, builder: Any, callee: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    """Numba's own call clears a slot for the result and another for an exception each time.

    This one leaves the first alone, and lets the callee write an exception straight into the caller's slot.
    """
    with builder.goto_entry_block():
        returned = builder.alloca(context.call_conv.get_return_type(sig.return_type).pointee)
    packed = context.get_arg_packer(sig.args).as_arguments(builder, arguments)
    code = builder.call(callee, [returned, builder.function.args[1], *packed])
    with cgutils.if_unlikely(builder, _failed(builder, code, sig)):
        builder.ret(code)
    return _result(context, builder, code, sig, builder.load(returned))


def call_ours(context: Any, builder: Any, callee: Any, sig: Any, arguments: Sequence[Any]) -> Any:
    """The caller itself is a function of Numba's."""
    returned = builder.call(callee, context.get_arg_packer(sig.args).as_arguments(builder, arguments))
    status = returned if sig.return_type == types.none else builder.extract_value(returned, 0)
    with cgutils.if_unlikely(builder, _failed(builder, status, sig)):
        builder.store(builder.inttoptr(status, excinfo_ptr_t), builder.function.args[1])
        is_record = builder.icmp_signed(">", status, _STATUS(0))
        with builder.if_then(is_record):
            builder.ret(RETCODE_USEREXC)
        builder.ret(RETCODE_EXC)
    if sig.return_type == types.none:
        return context.get_dummy_value()
    return _result(context, builder, status, sig, builder.extract_value(returned, 1))


def adapt(builder: Any, body: Any, arguments: Sequence[Any]) -> None:
    """Ends a function of our convention with a call to `body`, which has Numba's."""
    with builder.goto_entry_block():
        result, exception = (builder.alloca(slot.type.pointee) for slot in body.args[:2])
    code = builder.call(body, [result, exception, *arguments])
    is_record = builder.icmp_signed(">=", code, RETCODE_USEREXC)
    status = builder.select(is_record, builder.ptrtoint(builder.load(exception), _STATUS), builder.sext(code, _STATUS))
    if builder.function.return_value.type == _STATUS:
        builder.ret(status)
    else:
        builder.ret(cgutils.make_anonymous_struct(builder, [status, builder.load(result)]))


def _is(builder: Any, code: Any, expected: Any) -> Any:
    return builder.icmp_signed("==", code, code.type(expected.constant))


def _failed(builder: Any, code: Any, sig: Any) -> Any:
    passed = _is(builder, code, RETCODE_OK)
    if isinstance(sig.return_type, types.Optional):
        passed = builder.or_(passed, _is(builder, code, RETCODE_NONE))
    return builder.not_(passed)


def _result(context: Any, builder: Any, code: Any, sig: Any, returned: Any) -> Any:
    if not isinstance(sig.return_type, types.Optional):
        return context.get_returned_value(builder, sig.return_type, returned)
    kind = sig.return_type.type
    some = context.make_optional_value(builder, kind, context.get_returned_value(builder, kind, returned))
    return builder.select(_is(builder, code, RETCODE_NONE), context.make_optional_none(builder, kind), some)
