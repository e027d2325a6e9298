"""The screen of `sweep`: a grid for each metric if two paths vary, and otherwise a row for each variant."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from pegasus.reporting.study import INTERVAL, format_change, format_interval, format_value, heading, paragraph, section
from pegasus.reporting.tables import Row, aligned
from pegasus.stats import margin
from pegasus.tools.sweep.grid import SweepData

_MAX_ROWS, _MAX_COLUMNS = 40, 12


def lines(sweep: SweepData) -> Iterator[str]:
    yield heading(sweep.sample)
    if len(sweep.axes) == 2:
        down, across = sweep.axes.values()
        rows, columns = _evenly_spaced(len(down), _MAX_ROWS), _evenly_spaced(len(across), _MAX_COLUMNS)
        paths = "{} (down) and {} (across)".format(*(sweep.places.instead(path) for path, _ in sweep.columns[-2:]))
        for (metric, measure), (at, scenario) in product(enumerate(sweep.measures), enumerate(sweep.scenarios)):
            name = sweep.places.beside(measure.name) + (f" in {scenario}" if len(sweep.scenarios) > 1 else "")
            yield from paragraph(f"{name}, by {paths}{margin_note(sweep, metric)}")
            yield from aligned(_grid_table(sweep, at, metric, rows, columns), (0,))
        yield from paragraph(*omission_notes(sweep, len(rows) * len(columns) * len(sweep.scenarios)))
    else:
        table = variant_table(sweep, _MAX_ROWS)
        yield from section(table, names=range(len(sweep.columns)))
        yield from paragraph(*omission_notes(sweep, len(table) - 1))
    yield from paragraph(*sweep.notes)


def variant_table(sweep: SweepData, at_most: int) -> list[Row]:
    """A header, and a row for each variant if they fit. Each scenario may have `at_most` rows.

    Otherwise, one path's values are thinned evenly. With several paths the first variants are shown, since a stride
    could keep skipping the same values of one path.
    """
    size = len(sweep.figures) // len(sweep.scenarios)
    shown = set(_evenly_spaced(size, at_most) if len(sweep.axes) == 1 else range(at_most))
    metric_headings = (cell for measure in sweep.measures for cell in (measure.name, INTERVAL))
    rows: list[Row] = [list(map(sweep.places.beside, [*(path for path, _ in sweep.columns), *metric_headings]))]
    for variant, values in enumerate(sweep.combinations()):
        if variant % size in shown:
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
    widest = max(margin(sweep.estimate(variant, metric), if_unknown=0) for variant in range(len(sweep.figures)))
    return f"; each is within {format_change(sweep.measures[metric], widest).lstrip('+')}" if widest > 0 else ""


def _evenly_spaced(size: int, at_most: int) -> list[int]:
    """Positions below `size` at an even stride, with the first and the last among them."""
    stride = max(math.ceil((size - 1) / (at_most - 1)), 1)
    return sorted({*range(0, size, stride), size - 1})


def _grid_table(sweep: SweepData, scenario: int, metric: int, rows: Sequence[int], columns: Sequence[int]) -> list[Row]:
    down, across = sweep.axes.values()

    def cell(row: int, column: int) -> str:
        variant = (scenario * len(down) + row) * len(across) + column
        return format_value(sweep.measures[metric], sweep.estimate(variant, metric).value)

    header = ["", *(across[column] for column in columns)]
    return [header, *([down[row], *(cell(row, column) for column in columns)] for row in rows)]
