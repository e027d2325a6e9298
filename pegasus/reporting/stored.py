"""Reads stored tables row by row, in step with one another and in bounded memory.

A stored result, as the page and the charts read it: a piece at a time, so that memory does not grow with runs.

The numbers behind the charts that the summary does not hold.
"""

import re
from collections import Counter, namedtuple
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, wraps
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.reporting.wording import Labels, plural
from pegasus.results import store
from pegasus.results.manifest import Manifest
from pegasus.results.store import booleans
from pegasus.results.summary import Summary
from pegasus.stats import Estimate
from pegasus.world.model import World


def rows(batches: Iterable[pa.Table]) -> Iterator[Any]:
    """Each row as a named tuple."""
    for batch in batches:
        row = namedtuple("row", batch.column_names, rename=True)  # type: ignore[misc]
        for piece in batch.to_batches(max_chunksize=8192):
            yield from map(row._make, zip(*map(_values, piece.columns), strict=True))


def _values(column: Any) -> list[Any]:
    if not pa.types.is_dictionary(column.type):
        return list(column.to_pylist())
    return list(column.dictionary_decode().to_pylist())


class Cursor:
    """Rows in order of run and visit, handed out as the reader gets to them."""

    def __init__(self, batches: Iterable[pa.Table]) -> None:
        self._rows = rows(batches)
        self._next = next(self._rows, None)

    def take(self, run: int, visit: int | None = None) -> Iterator[Any]:
        """The rows of that run, or of that one visit. Earlier rows are passed over."""
        while (row := self._next) is not None and (row.run, row.visit) <= (run, row.visit if visit is None else visit):
            self._next = next(self._rows, None)
            if row.run == run and visit in (None, row.visit):
                yield row


# Runs are independent, so the first of them are a fair sample. More than this would not change a picture.
SAMPLE = 50_000
OTHER = -1
_Figures = TypeVar("_Figures")


class Stored:
    def __init__(self, world: World, summary: Summary, manifest: Manifest, tables: Path) -> None:
        self.world, self.summary, self.manifest, self._tables = world, summary, manifest, tables
        self.labels = Labels(world)
        self.places = list(self.labels.places)
        self.heroes = [hero.id for hero in world.heroes]
        self.goals = {world.places[goal].id for goal in world.goals}
        self.sampled = min(manifest.recorded, SAMPLE)
        self.known: dict[object, Any] = {}

    @property
    def all_runs(self) -> str:
        return f"All {self.summary.runs:,} runs" if self.summary.runs > 1 else "The only run"

    @property
    def sampled_runs(self) -> str:
        if self.sampled == self.summary.runs:
            return self.all_runs
        return f"Only the first {plural(self.sampled, 'recorded run')} of {self.summary.runs:,}"

    def place(self, id: str, measure: str) -> Estimate:
        return self.summary.metrics[f"place.{id}.{measure}"]

    @cached_property
    def names(self) -> dict[str, str]:
        """What charts and findings call each place: its label, less an id that the name gives away."""
        places = self.world.places.values()
        uses = Counter(place.name for place in places)
        return {
            place.id: place.name
            if uses[place.name] == 1 and _words(place.id) <= _words(place.name)
            else self.labels.places[place.id]
            for place in places
        }

    @cached_property
    def reached(self) -> list[str]:
        return [id for id in self.places if self.place(id, "reached").value]

    def batches(self, table: str, *columns: str) -> Iterator[Any]:
        return store.batches(self.manifest.parts(self._tables, table), list(columns) or None)

    def has(self, table: str, column: str) -> bool:
        return any(column in batch.column_names for batch in islice(self.batches(table), 1))

    def sample(self, table: str, *columns: str) -> Iterator[tuple[Array, Any]]:
        """The rows of the sampled runs. Each batch comes with its rows' runs, counted from 0."""
        for batch in self.batches(table, "run", *columns):
            runs = numbers(batch["run"]).astype(np.int64) - 1
            if kept := int(np.searchsorted(runs, self.sampled)):
                yield runs[:kept], batch.slice(0, kept)
            if kept < len(runs):
                return

    @cached_property
    def endings(self) -> Array:
        """How many of all the runs ended in each place (a row) with each outcome (a column)."""
        counts = np.zeros((len(self.places), len(OUTCOMES)), np.int64)
        for batch in self.batches("runs", "ended_at", "outcome"):
            np.add.at(counts, (codes(batch["ended_at"], self.places), codes(batch["outcome"], OUTCOMES)), 1)
        return counts

    def ended_in(self, outcome: str) -> dict[str, int]:
        """How many runs ended so, by place, most first."""
        counts = zip(self.places, self.endings[:, OUTCOMES.index(outcome)].tolist(), strict=True)
        return {id: count for id, count in sorted(counts, key=lambda pair: -pair[1]) if count}

    def ended(self, outcome: str, places: Sequence[str]) -> Array:
        """Whether each sampled run ended so, in one of these places."""
        found = np.zeros(self.sampled, bool)
        for runs, batch in self.sample("runs", "outcome", "ended_at"):
            found[runs] = (codes(batch["outcome"], [outcome]) == 0) & (codes(batch["ended_at"], places) != OTHER)
        return found


def once(measure: Callable[[Stored], _Figures]) -> Callable[[Stored], _Figures]:
    """For what both a finding and a chart need. It is kept with the result, so a batch does not pile them up."""

    @wraps(measure)
    def remembered(stored: Stored) -> _Figures:
        if measure not in stored.known:
            stored.known[measure] = measure(stored)
        figures: _Figures = stored.known[measure]
        return figures

    return remembered


def _words(text: str) -> set[str]:
    return set(re.split(r"[\W_]+", text.casefold()))


def numbers(column: Any, null: float = np.nan) -> Array:
    """This reads the buffers because `to_numpy` imports pandas, which only charts need."""
    array = column.combine_chunks() if hasattr(column, "chunks") else column
    if not len(array):
        return np.zeros(0, np.int64)
    present, content = array.buffers()
    kind = {"double": "float64", "float": "float32"}.get(str(array.type), str(array.type))
    values = np.frombuffer(content, kind, array.offset + len(array))[array.offset :]
    if not array.null_count:
        return values
    bits = np.unpackbits(np.frombuffer(present, np.uint8), bitorder="little").view(bool)
    return np.where(bits[array.offset : array.offset + len(array)], values, null)


def subset(batch: Any, kept: Array) -> Any:
    """The rows for which `kept` is true."""
    return batch.filter(booleans(kept))


def codes(column: Any, ids: Sequence[str]) -> Array:
    """Where in `ids` each name of a column stands; `OTHER` for a null or any other name."""
    array, position = column.combine_chunks(), {id: at for at, id in enumerate(ids)}
    known = np.array([*(position.get(name, OTHER) for name in array.dictionary.to_pylist()), OTHER])
    found: Array = known.take(numbers(array.indices, OTHER))
    return found


_FRAME = 250_000  # rows


def lengths(stored: Stored) -> "pd.Series[int]":
    """How many of all the runs there are, by `outcome` and then by `turns`, in order."""
    total = None
    for frame in _frames(stored.batches("runs", "outcome", "turns")):
        counts = frame.groupby(["outcome", "turns"], observed=True).size()
        total = counts if total is None else total.add(counts, fill_value=0).astype(int)
    assert total is not None
    return total.sort_index()


def _frames(batches: Iterator[pa.Table]) -> Iterator[pd.DataFrame]:
    """A job's parts are small, and pandas is slow by the call."""
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        if (rows := rows + len(batch)) >= _FRAME:
            yield pa.concat_tables(waiting).to_pandas()
            waiting, rows = [], 0
    if waiting:
        yield pa.concat_tables(waiting).to_pandas()


def turns(stored: Stored, places: Sequence[str]) -> Array:
    """By sampled run and place, over all its visits. NaN where the run did not enter."""
    total, entered = np.zeros((stored.sampled, len(places))), np.zeros((stored.sampled, len(places)), bool)
    for runs, batch in stored.sample("visits", "place", "turns"):
        place = codes(batch["place"], places)
        shown = place != OTHER
        np.add.at(total, (runs[shown], place[shown]), numbers(batch["turns"])[shown])
        entered[runs[shown], place[shown]] = True
    return np.where(entered, total, np.nan)


def attribute(stored: Stored, name: str, places: Sequence[str], heroes: Sequence[str]) -> Array:
    """By sampled run, place and hero, as the first conflict there ends. NaN where the run did not enter."""
    first = np.full((stored.sampled, len(places)), np.iinfo(np.int64).max)
    values = np.full((stored.sampled, len(places), len(heroes)), np.nan)
    for runs, batch in stored.sample("heroes", "visit", "place", "hero", name):
        place, hero, visit = codes(batch["place"], places), codes(batch["hero"], heroes), numbers(batch["visit"])
        rows = np.flatnonzero((place != OTHER) & (hero != OTHER))
        np.minimum.at(first, (runs[rows], place[rows]), visit[rows].astype(np.int64))
        rows = rows[visit[rows] == first[runs[rows], place[rows]]]
        values[runs[rows], place[rows], hero[rows]] = numbers(batch[name])[rows]
    return values


def moves(stored: Stored) -> Counter[tuple[str, str]]:
    """How often the sampled runs went from one place straight to another."""
    found: Counter[tuple[str, str]] = Counter()
    last, ids = OTHER, stored.places
    for _, batch in stored.sample("visits", "visit", "place"):
        to = codes(batch["place"], ids)
        steps = (np.append(last, to[:-1]) * len(ids) + to)[numbers(batch["visit"]) > 1]
        for step, count in zip(*np.unique(steps, return_counts=True), strict=True):
            found[ids[step // len(ids)], ids[step % len(ids)]] += int(count)
        last = to[-1]
    return found
