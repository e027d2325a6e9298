"""Adds up the chunks of a job, in order, in memory that does not grow with the runs."""

import numpy as np

from pegasus import stats
from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array

# The columns that `Totals.add` reads of each run.
RUN_COLUMNS = {"run": np.int64, "outcome": np.int8, "route": np.uint64}

# A percentile is taken from a count of the runs that gave each value. Past this many different values, their last
# binary digits are dropped until they fit. What is left does not depend on the order of the runs, and whole numbers up
# to this one stay exact.
_MAX_VALUES = 2**16
_NO_COUNTS = np.zeros(0, [("metric", np.int64), ("value", np.float64), ("runs", np.int64), ("dropped", np.int64)])

# Routes are counted from their first run and never dropped, so every count is exact. One that first appears after
# this many others is left out: a route taken by 1 run in 5,000 stays unseen for that long once in 20,000 jobs.
_MAX_ROUTES = 50_000


class Totals:
    """A checkpoint saves these attributes by name, so each must be an array or plain JSON."""

    def __init__(self) -> None:
        self.runs = 0
        self.tallies = stats.empty_tallies(0)
        self.examples: dict[str, int] = {}  # the first run with each outcome
        self.counts = _NO_COUNTS  # how many runs gave each value of each percentile metric
        self._routes = np.zeros(0, [("hash", np.uint64), ("first", np.int64), ("runs", np.int64)])  # sorted by hash

    def add(self, tallies: Array, runs: Array, ranked: Array) -> None:
        """Adds the next chunk. `ranked` has a row for each run, and a column for each percentile metric."""
        if not self.runs:
            self.tallies = np.zeros_like(tallies)
        self.runs += len(runs)
        stats.merge_tallies(self.tallies, tallies)
        for outcome, first in zip(*np.unique(runs["outcome"], return_index=True), strict=True):
            self.examples.setdefault(OUTCOMES[outcome], int(runs["run"][first]))
        self._count_routes(runs)
        if ranked.size:
            counts = [count_values(values, self.counts_of(metric), metric) for metric, values in enumerate(ranked.T)]
            self.counts = np.concatenate(counts)

    def tallies_over_all_runs(self, rows: Array) -> Array:
        """Those tallies, with a 0 added for each run that they did not see."""
        tallies, zeros = self.tallies[rows].copy(), stats.empty_tallies(len(rows))
        zeros["runs"] = self.runs - tallies["runs"]
        stats.merge_tallies(tallies, zeros)
        return tallies

    def counts_of(self, metric: int) -> Array:
        """The counts of one percentile metric, given its position among those."""
        counts: Array = self.counts[self.counts["metric"] == metric]
        return counts

    def commonest_routes(self, how_many: int) -> list[tuple[int, int]]:
        """For each route, the first run that took it and how many did. Ties go to the route that was seen first."""
        best = self._routes[np.lexsort((self._routes["first"], -self._routes["runs"]))[:how_many]]
        return [(int(route["first"]), int(route["runs"])) for route in best]

    def _count_routes(self, runs: Array) -> None:
        hashes, counts = np.unique(runs["route"], return_counts=True)
        rows = np.searchsorted(self._routes["hash"], hashes)
        known = rows < np.searchsorted(self._routes["hash"], hashes, side="right")
        self._routes["runs"][rows[known]] += counts[known]
        if not known.all() and (room := _MAX_ROUTES - len(self._routes)):
            _, firsts = np.unique(runs["route"], return_index=True)  # this needs a slower sort than counting does
            new = np.rec.fromarrays([hashes, runs["run"][firsts], counts], self._routes.dtype)[~known]
            routes = np.concatenate([self._routes, new[np.argsort(new["first"])[:room]]])
            self._routes = routes[np.argsort(routes["hash"])]


def count_values(values: Array, earlier: Array = _NO_COUNTS, metric: int = 0) -> Array:
    """How many runs gave each value, in order of value, on top of `earlier`. NaN is a run that does not count."""
    values, dropped = values[~np.isnan(values)], int(earlier["dropped"].max(initial=0))
    runs = np.concatenate([earlier["runs"], np.ones(len(values), np.int64)])
    values = np.concatenate([earlier["value"], values])
    while True:
        distinct, rows = np.unique(_without_last_bits(values, dropped) + 0.0, return_inverse=True)
        if len(distinct) <= _MAX_VALUES:
            break
        dropped += 1
    counts = np.zeros(len(distinct), earlier.dtype)
    counts["metric"], counts["value"], counts["dropped"] = metric, distinct, dropped
    np.add.at(counts["runs"], rows, runs)
    return counts


def _without_last_bits(values: Array, bits: int) -> Array:
    return (values.view(np.int64) >> bits << bits).view(np.float64)
