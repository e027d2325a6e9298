"""Teaches Numba bundles such as `Game`, and `Table`, and how to loop over anything of ours that has `len` and `[]`.

Both are bare pointers. Numba's own arrays count their references, which would cost more than the rest of a turn.
"""

import operator
from functools import cache
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import lower_builtin, lower_getattr_generic, models, overload, register_model

from pegasus.engine.jit.header import offsets
from pegasus.engine.jit.vectors import VECTOR, load_vector, store_vector
from pegasus.engine.layout.rows import Span, columns, dtype


def keep_loops_rolled(builder: Any) -> None:
    """Stops LLVM from unrolling. The rules' loops are so short that choosing among the copies would cost more."""
    builder.function.attributes.add("optsize")


class SequenceType(types.IterableType):
    row: Any

    @property
    def iterator_type(self) -> "_IteratorType":
        return _IteratorType(self)


class _IteratorType(types.SimpleIteratorType):
    def __init__(self, sequence: SequenceType) -> None:
        self.sequence = sequence
        super().__init__(f"iter({sequence})", sequence.row)


@register_model(_IteratorType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator: _IteratorType) -> None:
        members = [("sequence", iterator.sequence), ("at", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, members)


@overload(bool)
def _has_any(sequence):  # type: ignore[no-untyped-def]  # Numba wants the same annotations as on the lambda
    return (lambda sequence: len(sequence) > 0) if isinstance(sequence, SequenceType) else None


@lower_builtin("getiter", SequenceType)
def _start_loop(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    keep_loops_rolled(builder)
    iterator = context.make_helper(builder, sig.return_type)
    iterator.sequence = arguments[0]
    iterator.at = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    return iterator._getvalue()


@lower_builtin("iternext", _IteratorType)
@iternext_impl(RefType.UNTRACKED)
def _advance_loop(context: Any, builder: Any, sig: Any, arguments: Any, result: Any) -> None:
    kind, iterator = sig.args[0].sequence, context.make_helper(builder, sig.args[0], arguments[0])
    at = builder.load(iterator.at)
    length = context.get_function(len, signature(types.int64, kind))(builder, [iterator.sequence])
    more = builder.icmp_signed("<", at, length)
    result.set_valid(more)
    with builder.if_then(more):
        get = context.get_function(operator.getitem, signature(kind.row, kind, types.int64))
        result.yield_(get(builder, [iterator.sequence, at]))
        builder.store(builder.add(at, at.type(1), flags=["nsw"]), iterator.at)


_WORD = ir.IntType(64)
_SPAN = from_dtype(dtype(Span))


class BundleType(types.Type):
    def __init__(self, bundle: type) -> None:
        self.bundle = bundle
        super().__init__(bundle.__name__)


class TableType(SequenceType):
    def __init__(self, row: Any, dimensions: int) -> None:
        self.row, self.dimensions = row, dimensions
        super().__init__(f"Table{dimensions}[{row}]")


def row_type(row: Any) -> Any:
    return VECTOR if row.shape else from_dtype(row)


@cache
def _tables(bundle: type) -> dict[str, TableType]:
    return {name: TableType(row_type(row), dimensions) for name, (row, dimensions) in columns(bundle).items()}


@register_model(BundleType)
class _BundleModel(models.PrimitiveModel):
    def __init__(self, manager: Any, game: Any) -> None:
        super().__init__(manager, game, _WORD.as_pointer())


@register_model(TableType)
class _TableModel(models.StructModel):
    def __init__(self, manager: Any, table: TableType) -> None:
        sizes = [(f"size{axis}", types.int64) for axis in range(table.dimensions)]
        super().__init__(manager, table, [("rows", types.CPointer(table.row)), *sizes])


@infer_getattr
class _BundleAttributes(AttributeTemplate):
    key = BundleType

    def generic_resolve(self, game: BundleType, name: str) -> Any:
        table = _tables(game.bundle).get(name)
        return table and (table if table.dimensions else table.row)


def _constant_load(builder: Any, pointer: Any) -> Any:
    """Emits a load that LLVM may hoist and share, since the rules never write to what it reads."""
    value = builder.load(pointer)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_getattr_generic(BundleType)
def table_of(context: Any, builder: Any, game_type: BundleType, game: Any, name: str) -> Any:
    keep_loops_rolled(builder)
    kind, start = _tables(game_type.bundle)[name], offsets(game_type.bundle)[name]
    address, *sizes = (
        _constant_load(builder, builder.gep(game, [_WORD(start + word)])) for word in range(kind.dimensions + 1)
    )
    table = context.make_helper(builder, kind)
    table.rows = builder.inttoptr(address, context.get_data_type(kind.row).as_pointer())
    for axis, size in enumerate(sizes):
        setattr(table, f"size{axis}", size)
    return table._getvalue() if kind.dimensions else context.unpack_value(builder, kind.row, table.rows)


def _index_type(table: TableType) -> Any:
    return types.int64 if table.dimensions == 1 else types.UniTuple(types.int64, table.dimensions)


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        return signature(types.int64, *arguments) if isinstance(arguments[0], TableType) else None


@infer_global(operator.getitem)
class _Get(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        table, index = arguments
        if not isinstance(table, TableType):
            return None
        return signature(table, table, index) if index == _SPAN else signature(table.row, table, _index_type(table))


@infer_global(operator.setitem)
class _Set(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        table = arguments[0]
        return signature(types.none, table, _index_type(table), table.row) if isinstance(table, TableType) else None


def _check(context: Any, builder: Any, comparison: str, index: Any, size: Any) -> None:
    """Emits a bounds check under NUMBA_BOUNDSCHECK=1. The comparison is unsigned, so a negative index fails too."""
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, builder.not_(builder.icmp_unsigned(comparison, index, size))):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def _pointer(context: Any, builder: Any, kind: TableType, value: Any, index: Any) -> Any:
    table, offset = context.make_helper(builder, kind, value), _WORD(0)
    for axis, at in enumerate([index] if kind.dimensions == 1 else cgutils.unpack_tuple(builder, index)):
        size = getattr(table, f"size{axis}")
        _check(context, builder, "<", at, size)
        offset = builder.add(builder.mul(offset, size), at)
    return builder.gep(table.rows, [offset], inbounds=True)


@lower_builtin(len, TableType)
def _length(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return context.make_helper(builder, sig.args[0], arguments[0]).size0


@lower_builtin(operator.getitem, TableType, types.Any)
def _get(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    kind = sig.args[0]
    if kind.row == VECTOR:
        return load_vector(builder, _pointer(context, builder, kind, *arguments))
    if sig.args[1] != _SPAN:
        return context.unpack_value(builder, kind.row, _pointer(context, builder, kind, *arguments))
    table = context.make_helper(builder, kind, arguments[0])
    start, end = (context.get_getattr(_SPAN, end)(context, builder, _SPAN, arguments[1], end) for end in Span._fields)
    _check(context, builder, "<=", start, end)
    _check(context, builder, "<=", end, table.size0)
    table.rows, table.size0 = builder.gep(table.rows, [start], inbounds=True), builder.sub(end, start)
    return table._getvalue()


@lower_builtin(operator.setitem, TableType, types.Any, types.Any)
def _set(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    table, index, value = arguments
    pointer = _pointer(context, builder, sig.args[0], table, index)
    if sig.args[0].row == VECTOR:
        store_vector(builder, value, pointer)
    else:
        context.pack_value(builder, sig.args[0].row, value, pointer)
    return context.get_dummy_value()
