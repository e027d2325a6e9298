"""Teaches Numba `Vector`, as one of LLVM's own vectors.

LLVM would not vectorise a sum of floats by itself without `fastmath`, which lets results differ between processors.
Here the order of every operation is fixed, however wide the processor's registers are.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import infer_global, make_concrete_template, signature
from numba.extending import lower_builtin, models, register_model

from pegasus.engine.jit import lanes
from pegasus.engine.layout.rows import LANES

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_LANES = ir.VectorType(_FLOAT, LANES)
_ZEROS = _LANES([0.0] * LANES)
_ALIGNMENT = 4  # NumPy promises no more


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


VECTOR = VectorType()


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, _LANES)


def load_vector(builder: Any, pointer: Any) -> Any:
    return builder.load(pointer, align=_ALIGNMENT)


def store_vector(builder: Any, value: Any, pointer: Any) -> None:
    builder.store(value, pointer, align=_ALIGNMENT)


def _implements(function: Any, result: Any, *arguments: Any) -> Callable[[Any], Any]:
    def register(emit: Any) -> Any:
        template = make_concrete_template(function.__name__, function, [signature(result, *arguments)])
        infer_global(function, types.Function(template))
        lower_builtin(function, *arguments)(lambda context, builder, sig, values: emit(builder, *values))
        return emit

    return register


def _pick_lanes(builder: Any, vector: Any, picked: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(picked))(picked))


@_implements(lanes.with_first, VECTOR, VECTOR, types.float64)
def _with_first(builder: Any, vector: Any, value: Any) -> Any:
    return builder.insert_element(vector, builder.fptrunc(value, _FLOAT), _INDEX(0))


@_implements(lanes.filled, VECTOR, types.float64)
def _filled(builder: Any, value: Any) -> Any:
    return _pick_lanes(builder, _with_first(builder, _ZEROS, value), [0] * LANES)


@_implements(operator.mul, VECTOR, VECTOR, types.float64)
def _scaled(builder: Any, vector: Any, factor: Any) -> Any:
    return builder.fmul(vector, _filled(builder, factor))


@_implements(lanes.where_positive, VECTOR, VECTOR, VECTOR)
def _where_positive(builder: Any, test: Any, vector: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, _ZEROS), vector, _ZEROS)


@_implements(lanes.square_root, VECTOR, VECTOR)
def _square_root(builder: Any, vector: Any) -> Any:
    root = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_LANES, [_LANES]), f"llvm.sqrt.v{LANES}f32")
    return builder.call(root, [vector])


@_implements(lanes.sum_of, types.float64, VECTOR)
def _sum_of(builder: Any, vector: Any) -> Any:
    """Adds the upper half of the lanes to the lower, until one is left."""
    while half := vector.type.count // 2:
        lower, upper = (_pick_lanes(builder, vector, list(range(start, start + half))) for start in (0, half))
        vector = builder.fadd(lower, upper)
    return builder.fpext(builder.extract_element(vector, _INDEX(0)), ir.DoubleType())


_implements(operator.add, VECTOR, VECTOR, VECTOR)(ir.IRBuilder.fadd)
_implements(operator.sub, VECTOR, VECTOR, VECTOR)(ir.IRBuilder.fsub)
_implements(operator.mul, VECTOR, VECTOR, VECTOR)(ir.IRBuilder.fmul)
_implements(operator.truediv, VECTOR, VECTOR, VECTOR)(ir.IRBuilder.fdiv)
