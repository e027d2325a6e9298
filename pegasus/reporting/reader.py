"""Reads a stored result's tables: a small one once, and a large one a batch of rows at a time, to bound the memory.

Findings and charts work on a batch's columns as NumPy arrays. Logs go through the tables row by row.
"""

import copy
import re
from collections import Counter, namedtuple
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, wraps
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.reporting.wording import Finding, Labels, plural
from pegasus.results import store
from pegasus.results.manifest import Manifest
from pegasus.results.summary import Summary
from pegasus.stats import Estimate
from pegasus.world.model import World

# Runs are independent, so the first of them are a fair sample. More runs than this would not change a chart.
MAX_SAMPLE = 50_000
NOT_LISTED = -1  # the position of a name that is not among the ids asked for
# Most events are blows, which few reports need. This is the name of a table of the events that give a run its shape.
LANDMARKS = "landmarks"
_LANDMARK_EVENTS = ("carry", "enter", "battle", "won", "wipe", "find", "unlock", "end")
_LANDMARK_COLUMNS = ("run", "visit", "place", "event", "item", "amount")
_MAX_HELD_BYTES = 20_000_000  # for each table that is kept in memory
_Figures = TypeVar("_Figures")


class ResultReader:
    """A result's world, summary and tables, as the reports read them.

    The summary and the `runs` table cover every run. Whatever needs visits or events comes from the *sample*: the
    recorded runs, up to `MAX_SAMPLE` of them.
    """

    def __init__(self, world: World, summary: Summary, manifest: Manifest, folder: Path) -> None:
        self.world, self.summary, self.manifest, self.folder = world, summary, manifest, folder
        self.labels = Labels(world)
        self.place_ids = list(self.labels.places)
        self.hero_ids = [hero.id for hero in world.heroes]
        self.goal_ids = {world.places[goal].id for goal in world.goals}
        self.sample_size = min(manifest.recorded, MAX_SAMPLE)
        self.cache: dict[object, Any] = {}  # for figures that both a finding and a chart need
        self._held: dict[str, pa.Table | None] = {"events": None}  # `None` for a table that is too large to hold

    @property
    def all_runs_label(self) -> str:
        """How a chart or table says that it covers every run."""
        return f"All {self.summary.runs:,} runs" if self.summary.runs > 1 else "The only run"

    @property
    def sample_label(self) -> str:
        """How a chart or finding says that it covers the sample."""
        if self.sample_size == self.summary.runs:
            return self.all_runs_label
        return f"Only the first {plural(self.sample_size, 'recorded run')} of {self.summary.runs:,}"

    def first(self, runs: int) -> "ResultReader":
        """The same result, with a sample of at most so many runs."""
        smaller = copy.copy(self)
        smaller.sample_size, smaller.cache = min(runs, self.sample_size), {}
        return smaller

    def from_sample(self, headline: str, detail: str) -> Finding:
        """A finding that says so if the sample is only some of the runs."""
        if self.sample_size < self.summary.runs:
            detail = f"{detail} {self.sample_label}.".strip()
        return Finding(headline, detail)

    @cached_property
    def place_names(self) -> dict[str, str]:
        """What charts and findings call each place. The id is left out if the name is unique and contains it."""
        places = self.world.places.values()
        uses = Counter(place.name for place in places)
        return {
            place.id: place.name
            if uses[place.name] == 1 and _words(place.id) <= _words(place.name)
            else self.labels.places[place.id]
            for place in places
        }

    @cached_property
    def reached_places(self) -> list[str]:
        return [id for id in self.place_ids if self.place_metric(id, "reached").value]

    def place_metric(self, id: str, name: str) -> Estimate:
        return self.summary.metrics[f"place.{id}.{name}"]

    def read_table(self, table: str, *columns: str) -> Iterator[Any]:
        """Yields a table's rows in batches, with these columns, or with every column if none is named."""
        if table not in self._held:
            self._held[table] = _as_one_batch(self._read_stored(table))
        if (whole := self._held[table]) is None:
            return self._read_stored(table, *columns)
        return iter([whole.select(list(columns)) if columns else whole])

    def _read_stored(self, table: str, *columns: str, from_run: int = 1) -> Iterator[Any]:
        if table == LANDMARKS:
            batches = self._read_stored("events", *dict.fromkeys([*(columns or _LANDMARK_COLUMNS), "event"]))
            return (filter_rows(batch, is_one_of(batch["event"], _LANDMARK_EVENTS)) for batch in batches)
        return store.read_batches(self.manifest.parts(self.folder, table), list(columns) or None, from_run)

    def read_sample(self, table: str, *columns: str) -> Iterator[tuple[Array, Any]]:
        """Yields the sample's rows in batches. With each batch comes the run of each row, counted from 0."""
        for batch in self.read_table(table, "run", *columns):
            runs = to_numpy(batch["run"]).astype(np.int64) - 1
            if kept := int(np.searchsorted(runs, self.sample_size)):
                yield runs[:kept], batch.slice(0, kept)
            if kept < len(runs):
                return

    def read_run(self, table: str, run: int) -> Iterator[Any]:
        """Yields one run's rows in batches."""
        for batch in self._read_stored(table, from_run=run):
            first, last = np.searchsorted(to_numpy(batch["run"]), [run, run + 1]).tolist()
            if first < last:
                yield batch.slice(first, last - first)
            if last < len(batch):
                return

    def has_column(self, table: str, column: str) -> bool:
        return any(column in batch.column_names for batch in islice(self.read_table(table), 1))

    @cached_property
    def ending_counts(self) -> Array:
        """How many of all the runs ended in each place (a row) with each outcome (a column)."""
        counts = np.zeros((len(self.place_ids), len(OUTCOMES)), np.int64)
        for batch in self.read_table("runs", "ended_at", "outcome"):
            np.add.at(counts, (positions(batch["ended_at"], self.place_ids), positions(batch["outcome"], OUTCOMES)), 1)
        return counts

    def endings_by_place(self, outcome: str) -> dict[str, int]:
        """How many of all the runs ended with this outcome in each place, the commonest place first."""
        counts = zip(self.place_ids, self.ending_counts[:, OUTCOMES.index(outcome)].tolist(), strict=True)
        return {id: count for id, count in sorted(counts, key=lambda pair: -pair[1]) if count}

    def failed_in(self, place: str) -> float:
        """The share of all runs that ended in the place without winning."""
        if place not in self.goal_ids:
            won = 0
        elif len(self.goal_ids) == 1:
            won = self.summary.count("victory")
        else:
            won = int(self.ending_counts[self.place_ids.index(place), OUTCOMES.index("victory")])
        return (self.summary.count(f"place.{place}.ended") - won) / self.summary.runs

    def first_run(self, outcome: str, place: str) -> int:
        """The number of the first run that ended so in the place. There must be one."""
        for batch in self.read_table("runs", "run", "outcome", "ended_at"):
            ended = is_one_of(batch["outcome"], [outcome]) & is_one_of(batch["ended_at"], [place])
            if ended.any():
                return int(to_numpy(batch["run"])[ended.argmax()])
        raise LookupError(f"no run ended in {outcome} in {place}")

    def sample_ended_in(self, outcome: str, places: Sequence[str]) -> Array:
        """For each run of the sample, whether it ended with this outcome in one of these places."""
        ended = np.zeros(self.sample_size, bool)
        for runs, batch in self.read_sample("runs", "outcome", "ended_at"):
            ended[runs] = is_one_of(batch["outcome"], [outcome]) & is_one_of(batch["ended_at"], places)
        return ended


def _as_one_batch(batches: Iterator[pa.Table]) -> pa.Table | None:
    """Joins a table's batches, unless they take too much memory or there are none."""
    kept, size = [], 0
    for batch in batches:
        kept.append(batch)
        if (size := size + batch.get_total_buffer_size()) > _MAX_HELD_BYTES:
            return None
    return pa.concat_tables(kept).combine_chunks() if kept else None


def cached(compute: Callable[[ResultReader], _Figures]) -> Callable[[ResultReader], _Figures]:
    """Keeps the figures on the result. `functools.cache` would hold on to every result of a batch."""

    @wraps(compute)
    def look_up(result: ResultReader) -> _Figures:
        if compute not in result.cache:
            result.cache[compute] = compute(result)
        figures: _Figures = result.cache[compute]
        return figures

    return look_up


def _words(text: str) -> set[str]:
    return set(re.split(r"[\W_]+", text.casefold()))


def to_numpy(column: Any, null: float = np.nan) -> Array:
    """A column of numbers or flags as an array. Arrow's own `to_numpy` would import pandas, which is slow."""
    array = column.combine_chunks() if hasattr(column, "chunks") else column
    if not len(array):
        return np.zeros(0, np.int64)
    present, content = array.buffers()
    rows = slice(array.offset, array.offset + len(array))

    def flags(bits: Any) -> Array:
        return np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little").view(bool)[rows]

    kind = {"double": "float64", "float": "float32"}.get(str(array.type), str(array.type))
    values = flags(content) if kind == "bool" else np.frombuffer(content, kind, rows.stop)[rows]
    return np.where(flags(present), values, null) if array.null_count else values


def positions(column: Any, ids: Sequence[str]) -> Array:
    """For each row of a column of names, the name's position in `ids`. A null or any other name is `NOT_LISTED`."""
    array, position = column.combine_chunks(), {id: at for at, id in enumerate(ids)}
    # A null gets the index -1, and so takes the extra entry at the end.
    by_index = np.array([*(position.get(name, NOT_LISTED) for name in array.dictionary.to_pylist()), NOT_LISTED])
    by_row: Array = by_index.take(to_numpy(array.indices, null=-1))
    return by_row


def is_one_of(column: Any, ids: Sequence[str]) -> Array:
    """For each row of a column of names, whether the name is among `ids`."""
    listed: Array = positions(column, ids) != NOT_LISTED
    return listed


def filter_rows(batch: Any, keep: Array) -> Any:
    return batch.filter(store.boolean_array(keep))


def find_events(events: Any) -> Any:
    """The `find` events of a batch, in which the party gets an item."""
    return filter_rows(events, is_one_of(events["event"], ["find"]))


def iter_rows(batches: Iterable[pa.Table]) -> Iterator[Any]:
    """Yields each row as a named tuple."""
    for batch in batches:
        row = namedtuple("row", batch.column_names, rename=True)  # type: ignore[misc]
        for piece in batch.to_batches(max_chunksize=8192):
            yield from map(row._make, zip(*map(_to_list, piece.columns), strict=True))


def _to_list(column: Any) -> list[Any]:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    return list(column.to_pylist())


class RowCursor:
    """Moves forward through a table that is in order of run and visit, so that a log can read several side by side."""

    def __init__(self, batches: Iterable[pa.Table]) -> None:
        self._rows = iter_rows(batches)
        self._next = next(self._rows, None)

    def take(self, run: int, visit: int | None = None) -> Iterator[Any]:
        """Yields the rows of that run, or of that one visit. Earlier rows are skipped for good."""
        while (row := self._next) is not None and (row.run, row.visit) <= (run, row.visit if visit is None else visit):
            self._next = next(self._rows, None)
            if row.run == run and visit in (None, row.visit):
                yield row
