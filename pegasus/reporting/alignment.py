"""Lays out rows of text as columns. `check` uses this, so it imports nothing slow."""

import sys
from collections.abc import Container, Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from pegasus.reporting.escaping import printable

Row = Sequence[str]


def aligned(rows: Sequence[Row], names: Container[int] = (0,), widest: int = sys.maxsize) -> Iterator[str]:
    """Yields a line for each row, with figures aligned right.

    The columns in `names` hold text, which is aligned left and cut to `widest`. Widths are those on a terminal, where
    some letters take two cells.
    """
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(
            _pad_or_cut(cell, min(width, widest)) if column in names else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()


def _pad_or_cut(name: str, width: int) -> str:
    return set_cell_size(name, width - 3) + "..." if cell_len(name) > width else set_cell_size(name, width)
