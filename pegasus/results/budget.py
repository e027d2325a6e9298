"""How much a job records and logs when nobody says, so that very long runs cost neither minutes nor gigabytes.

Each budget keeps whole runs, from the first on, and depends only on the runs themselves.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from pegasus.engine.layout.rows import Array
from pegasus.results import store

RECORDED_VALUES = 60_000_000  # rows times columns, in `visits`, `heroes` and `events` together
BRIEF_VISITS = 300_000  # in summary.txt
DETAILED_EVENTS = 100_000  # in detailed.txt


class OverBudget(Exception):
    """Stops a chunk that has, by itself, recorded more than a whole job may."""


class Meter:
    """A sink that counts the values recorded for each run of a chunk, and passes them on within the budget."""

    def __init__(self, sink: store.Sink, first_run: int, runs: int) -> None:
        self._sink, self._first_run = sink, first_run
        self.values: Array = np.zeros(runs, np.int64)

    def __call__(self, tables: Mapping[str, pa.Table]) -> None:
        for name, rows in tables.items():
            if name != "runs" and len(rows):
                counts = np.bincount(_run_numbers(rows) - self._first_run, minlength=len(self.values))
                self.values += counts * rows.num_columns
        if self.values.sum() > RECORDED_VALUES:
            raise OverBudget
        self._sink(tables)


def runs_that_fit(values: Array, spent: int) -> int:
    """How many of the runs that a `Meter` counted can be kept, if the runs before them took `spent` values."""
    return int(np.searchsorted(np.cumsum(values), RECORDED_VALUES - spent, side="right"))


def runs_within(parts: Sequence[Path], rows: int, runs: int) -> int:
    """How many of the first `runs` lie whole within the first `rows` of a table."""
    for batch in store.read_batches(parts, ["run"]):
        if rows < len(batch):
            return min(int(_run_numbers(batch)[rows]) - 1, runs)
        rows -= len(batch)
    return runs


def _run_numbers(rows: pa.Table) -> Array:
    """Arrow's own `to_numpy` would import pandas."""
    column = rows["run"].combine_chunks()
    return np.frombuffer(column.buffers()[1], str(column.type), column.offset + len(column))[column.offset :]
