"""The screen of `sweep`: a grid for each metric if two paths vary, and otherwise a row for each variant."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from pegasus.reporting.study import INTERVAL, format_change, format_interval, format_value, heading, paragraph, section
from pegasus.reporting.tables import Row, aligned
from pegasus.tools.sweep.grid import SweepData

_MAX_ROWS, _MAX_COLUMNS = 40, 12


def lines(sweep: SweepData) -> Iterator[str]:
    yield heading(sweep.sample)
    if len(sweep.axes) == 2:
        down, across = sweep.axes.values()
        rows, columns = _evenly_spaced(len(down), _MAX_ROWS), _evenly_spaced(len(across), _MAX_COLUMNS)
        paths = "{} (down) and {} (across)".format(*map(column_name, sweep.axes))
        for metric, measure in enumerate(sweep.measures):
            yield from paragraph(f"{measure.name}, by {paths}{margin_note(sweep, metric)}")
            yield from aligned(_grid_table(sweep, metric, rows, columns), (0,))
        yield from paragraph(*omission_notes(sweep, len(rows) * len(columns)))
    else:
        table = variant_table(sweep, _MAX_ROWS)
        yield from section(table, names=range(len(sweep.axes)))
        yield from paragraph(*omission_notes(sweep, len(table) - 1))


def column_name(label: str) -> str:
    """A path as a heading: `boss.life`, or `boss.life*=` if it has an operator."""
    return f"{label}=" if label.endswith(("+", "-", "*")) else label


def variant_table(sweep: SweepData, at_most: int) -> list[Row]:
    """A header, and a row for each variant if they fit.

    Otherwise, one path's values are thinned evenly. With several paths the first variants are shown, since a stride
    could keep skipping the same values of one path.
    """
    shown = set(_evenly_spaced(len(sweep.figures), at_most) if len(sweep.axes) == 1 else range(at_most))
    metric_headings = (cell for measure in sweep.measures for cell in (measure.name, INTERVAL))
    rows: list[Row] = [[*map(column_name, sweep.axes), *metric_headings]]
    for variant, values in enumerate(sweep.combinations()):
        if variant in shown:
            row = list(values)
            for metric, measure in enumerate(sweep.measures):
                estimate = sweep.estimate(variant, metric)
                row += [format_value(measure, estimate.value), format_interval(measure, estimate)]
            rows.append(row)
    return rows


def omission_notes(sweep: SweepData, shown: int) -> list[str]:
    size = len(sweep.figures)
    return [f"These are {shown:,} of the variants; sweep.csv has all {size:,}."] if size > shown else []


def margin_note(sweep: SweepData, metric: int) -> str:
    """A clause that gives the widest margin among the variants, for a grid that has no room for their intervals."""
    value, low, high = sweep.figures[:, metric].T
    widest = float(np.fmax.reduce(np.maximum(high - value, value - low)))
    return f"; each is within {format_change(sweep.measures[metric], widest).lstrip('+')}" if widest > 0 else ""


def _evenly_spaced(size: int, at_most: int) -> list[int]:
    """Positions below `size` at an even stride, with the first and the last among them."""
    stride = max(math.ceil((size - 1) / (at_most - 1)), 1)
    return sorted({*range(0, size, stride), size - 1})


def _grid_table(sweep: SweepData, metric: int, rows: Sequence[int], columns: Sequence[int]) -> list[Row]:
    down, across = sweep.axes.values()

    def cell(row: int, column: int) -> str:
        return format_value(sweep.measures[metric], sweep.estimate(row * len(across) + column, metric).value)

    header = ["", *(across[column] for column in columns)]
    return [header, *([down[row], *(cell(row, column) for column in columns)] for row in rows)]
