"""Turns Python's annotations into Numba's types.

An id in a strategy's code, such as `foe.mana` or `has("poison")`, has a type of its own, and compiles to its hash.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import NoneType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from numba import types
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, lower_cast, models, register_model

from pegasus.engine.jit.marks import BUNDLES, HANDLES, Function, hash_of
from pegasus.engine.jit.tables import BundleType, SequenceType, row_type
from pegasus.engine.layout.names import IdKind, hash_id
from pegasus.engine.layout.rows import dtype

_listeners: list[dict[tuple[IdKind, str], None]] = []


class IdType(types.Type):
    def __init__(self, kind: IdKind) -> None:
        self.kind = kind
        super().__init__(f"{kind.name.lower()} in quotes")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.StringLiteral) else None


@register_model(IdType)
class _IdModel(models.PrimitiveModel):
    def __init__(self, manager: Any, id: IdType) -> None:
        super().__init__(manager, id, manager.lookup(types.int64).get_value_type())


@contextmanager
def collecting_ids() -> Iterator[dict[tuple[IdKind, str], None]]:
    """Yields a dictionary that collects the ids named by whatever is compiled meanwhile."""
    _listeners.append({})
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


def id_constant(context: Any, kind: IdKind, id: str) -> Any:
    for noted in _listeners:
        noted[kind, id] = None
    return context.get_constant(types.int64, hash_id(id))


@lower_cast(types.StringLiteral, IdType)
def _from_literal(context: Any, builder: Any, literal: Any, id: IdType, value: Any) -> Any:
    return id_constant(context, id.kind, literal.literal_value)


@infer_global(hash_of)
class _HashOf(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        return signature(types.int64, *arguments) if isinstance(arguments[0], IdType) else None


@lower_builtin(hash_of, IdType)
def _hash_of(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return arguments[0]


class HandleType(types.Type):
    def __init__(self, cls: type) -> None:
        self.cls = cls
        super().__init__(cls.__name__)


class HandleSequenceType(HandleType, SequenceType):
    @property
    def row(self) -> Any:
        return signature_of(vars(self.cls)["__getitem__"], self.cls).return_type


@cache
def type_of(hint: Any) -> Any:
    if hint is NoneType:
        return types.none
    if get_origin(hint) is Annotated:
        return IdType(get_args(hint)[1])
    if get_origin(hint) is tuple:
        return types.Tuple([type_of(each) for each in get_args(hint)])
    if hint in BUNDLES:
        return BundleType(hint)
    if hint in HANDLES:
        return HandleSequenceType(hint) if hasattr(hint, "__len__") else HandleType(hint)
    if NoneType in get_args(hint):
        return types.Optional(type_of(get_args(hint)[0]))
    return row_type(dtype(hint))


@cache
def signature_of(function: Function, owner: type | None = None) -> Any:
    """For a method, `owner` is the class of its `self`."""
    hints = get_type_hints(function, include_extras=True)
    result = hints.pop("return")
    return signature(type_of(result), *map(type_of, [owner, *hints.values()] if owner else hints.values()))


def callee_signature(prototype: Function) -> Any:
    """Returns the signature of the functions that a `marks.by_address` prototype stands for."""
    sig = signature_of(prototype)
    return sig.replace(args=sig.args[1:])
