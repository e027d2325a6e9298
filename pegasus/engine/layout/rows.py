"""How the shape of a table is declared: by annotations, which mypy, NumPy and Numba all follow."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeVar, get_args, get_origin, get_type_hints, overload

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Array = NDArray[Any]
Vector = NDArray[np.float32]  # of `LANES` numbers, which compiled code works on all at once
LANES = 32


class Span(NamedTuple):
    """The rows of another table from `start` up to, but without, `end`."""

    start: int
    end: int


class Table(Protocol[T]):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...
    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: Span) -> "Table[T]": ...
    def __setitem__(self, at: int, value: T) -> None: ...


class Table2(Protocol[T]):
    def __getitem__(self, at: tuple[int, int]) -> T: ...
    def __setitem__(self, at: tuple[int, int], value: T) -> None: ...


class Table3(Protocol[T]):
    def __getitem__(self, at: tuple[int, int, int]) -> T: ...
    def __setitem__(self, at: tuple[int, int, int], value: T) -> None: ...


_DIMENSIONS: dict[Any, int] = {Table: 1, Table2: 2, Table3: 3}


@cache
def dtype(row: Any) -> np.dtype[Any]:
    """Returns the layout of a number, a vector, or a class whose annotations are numbers and other such classes."""
    if row == Vector:
        return np.dtype((np.float32, LANES))
    for kind, layout in ((bool, np.bool_), (int, np.int64), (float, np.float64), (np.uint64, np.uint64)):
        if issubclass(row, kind):
            return np.dtype(layout)
    return np.dtype([(name, dtype(field)) for name, field in get_type_hints(row).items()], align=True)


@cache
def columns(owner: type) -> dict[str, tuple[np.dtype[Any], int]]:
    """Returns the row layout and the number of dimensions of each table that `owner` declares. A lone row has 0."""
    return {
        name: (dtype(get_args(hint)[0]), _DIMENSIONS[get_origin(hint)]) if get_origin(hint) else (dtype(hint), 0)
        for name, hint in get_type_hints(owner).items()
    }


def new_tables(
    owner: type, fill: Callable[[Any, Any], Array] = np.zeros, /, **shapes: int | tuple[int, ...]
) -> dict[str, Array]:
    """Allocates some of the tables that `owner` declares."""
    return {name: fill(shape, columns(owner)[name][0]) for name, shape in shapes.items()}
