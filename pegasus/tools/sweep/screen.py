"""What `sweep` says."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from pegasus.reporting.study import INTERVAL, change, figure, heading, interval, paragraph, section
from pegasus.reporting.tables import Row
from pegasus.tools.sweep.grid import Swept

_ROWS, _COLUMNS = 40, 12  # on the screen


def column(label: str) -> str:
    """`boss.life`, or with its operator, `boss.life*=`."""
    return label + "=" * label.endswith(("+", "-", "*"))


def screen(found: Swept) -> Iterator[str]:
    yield heading(found.played)
    if len(found.axes) == 2:
        down, across = found.axes.values()
        rows, columns = _spread(len(down), _ROWS), _spread(len(across), _COLUMNS)
        for at, measure in enumerate(found.measures):
            by = "{} (down) and {} (across)".format(*map(column, found.axes))
            yield from paragraph(f"{measure.name}, by {by}{margin(found, at)}")
            yield from islice(section(_grid(found, at, rows, columns)), 1, None)
        yield from paragraph(*left_out(found, len(rows) * len(columns)))
    else:
        lines = table(found, _ROWS)
        yield from section(lines, names=range(len(found.axes)))
        yield from paragraph(*left_out(found, len(lines) - 1))


def table(found: Swept, how_many: int) -> list[Row]:
    """Of one path, variants from end to end. Of several, the first ones, since a stride might skip one's values."""
    size = len(found.figures)
    shown = set(_spread(size, how_many) if len(found.axes) == 1 else range(how_many))
    rows: list[Row] = [[*map(column, found.axes), *(cell for it in found.measures for cell in (it.name, INTERVAL))]]
    for variant, point in enumerate(found.points()):
        if variant in shown:
            estimates = [(measure, found.estimate(variant, at)) for at, measure in enumerate(found.measures)]
            cells = (cell for it, seen in estimates for cell in (figure(it, seen.value), interval(it, seen)))
            rows.append([*point, *cells])
    return rows


def left_out(found: Swept, shown: int) -> list[str]:
    size = len(found.figures)
    return [f"These are {shown:,} of the variants; sweep.csv has all {size:,}."] * (size > shown)


def _spread(size: int, at_most: int) -> list[int]:
    """Positions at an even stride, and the last."""
    return sorted({*range(0, size, max(math.ceil((size - 1) / (at_most - 1)), 1)), size - 1})


def _grid(found: Swept, at: int, rows: Sequence[int], columns: Sequence[int]) -> list[Row]:
    down, across = found.axes.values()

    def cell(row: int, column: int) -> str:
        return figure(found.measures[at], found.estimate(row * len(across) + column, at).value)

    return [["", *(across[it] for it in columns)], *([down[row], *(cell(row, it) for it in columns)] for row in rows)]


def margin(found: Swept, at: int) -> str:
    value, low, high = found.figures[:, at].T
    reach = float(np.fmax.reduce(np.maximum(high - value, value - low)))
    return f"; each is within {change(found.measures[at], reach).lstrip('+')}" if reach > 0 else ""
