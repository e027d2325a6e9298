"""Presents arrays as a bundle, such as `Game`: to compiled code as a block of addresses, to Python as plain objects."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

import numpy as np

from pegasus.engine.layout.rows import Array, columns


@cache
def offsets(bundle: type) -> dict[str, int]:
    """Returns the position in the block of each table's address, which the table's sizes follow."""
    words = [1 + dimensions for _, dimensions in columns(bundle).values()]
    return dict(zip(columns(bundle), accumulate(words, initial=0), strict=False))


class Header:
    def __init__(self, bundle: type, arrays: Mapping[str, Array]) -> None:
        words: list[int] = []
        for name, (row, dimensions) in columns(bundle).items():
            array = arrays[name]
            axes = max(dimensions, 1)
            if (
                (array.dtype is not row.base and array.dtype != row.base)  # comparing field by field is slow
                or array.ndim < axes
                or array.shape[axes:] != row.shape
                or not array.flags.c_contiguous
            ):
                raise TypeError(f"the table '{name}' is not laid out as declared")
            words += [array.ctypes.data, *array.shape[:dimensions]]
        self._kept = arrays, np.array(words, np.uint64)
        self.address = self._kept[1].ctypes.data


def uncompiled(bundle: type, arrays: Mapping[str, Array]) -> SimpleNamespace:
    tables = {name: (_Table(arrays[name]), dimensions) for name, (_, dimensions) in columns(bundle).items()}
    return SimpleNamespace(**{name: table if dimensions else table[0] for name, (table, dimensions) in tables.items()})


def _plain(value: Any) -> Any:
    """Turns NumPy's values into Python's, except floats, which must overflow and divide by zero as compiled ones do."""
    if isinstance(value, np.void):
        return _Row(value)
    return value.item() if isinstance(value, np.int64 | np.bool_) else value


class _Row:
    def __init__(self, row: np.void) -> None:
        self.__dict__["_row"] = row

    def __getattr__(self, name: str) -> Any:
        return _plain(self._row[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._row[name] = value


class _Table:
    def __init__(self, array: Array) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(_plain, self.array)

    def __getitem__(self, at: Any) -> Any:
        return _Table(self.array[at.start : at.end]) if isinstance(at, _Row) else _plain(self.array[at])

    def __setitem__(self, at: Any, value: Any) -> None:
        self.array[at] = value._row if isinstance(value, _Row) else value
