"""Percentiles over any number of runs, in bounded memory.

Adds up the chunks of a job, in order, in memory that does not grow with the runs.
"""

import numpy as np

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.output import Tally
from pegasus.engine.layout.rows import Array, dtype

# Past this many different values, the last binary digits are dropped until they fit. What is left does not depend on
# the order of the runs, and whole numbers up to this one stay exact.
_VALUES = 2**16
COUNTS = np.dtype([("metric", np.int64), ("value", np.float64), ("runs", np.int64), ("dropped", np.int64)])


def counted(counts: Array, metric: int, values: Array) -> Array:
    """One metric's counts, by value, after more runs. NaN is a run that did not observe it."""
    values, dropped = values[~np.isnan(values)], int(counts["dropped"].max(initial=0))
    runs = np.concatenate([counts["runs"], np.ones(len(values), np.int64)])
    values = np.concatenate([counts["value"], values])
    while True:
        distinct, which = np.unique(_coarse(values, dropped) + 0.0, return_inverse=True)
        if len(distinct) <= _VALUES:
            break
        dropped += 1
    merged = np.zeros(len(distinct), COUNTS)
    merged["metric"], merged["value"], merged["dropped"] = metric, distinct, dropped
    np.add.at(merged["runs"], which, runs)
    return merged


def _coarse(values: Array, dropped: int) -> Array:
    return (values.view(np.int64) >> dropped << dropped).view(np.float64)


# Routes are counted from their first run and never dropped, so every count is exact. One that first appears after
# this many others is left out: a route taken by 1 run in 5,000 stays unseen for that long once in 20,000 jobs.
_ROUTES = 50_000
RUN = {"run": np.int64, "outcome": np.int8, "route": np.uint64}  # what `add` reads of each run


class Totals:
    def __init__(self) -> None:
        self.runs = 0
        self.tallies = np.zeros(0, dtype(Tally))
        self.examples: dict[str, int] = {}  # the first run with each outcome
        self.counts = np.zeros(0, COUNTS)  # of the metrics that are percentiles
        self._routes = np.zeros(0, [("hash", np.uint64), ("first", np.int64), ("runs", np.int64)])  # by hash

    def add(self, tallies: Array, runs: Array, ranked: Array) -> None:
        if not self.runs:
            self.tallies = np.zeros_like(tallies)
        self.runs += len(runs)
        _merge(self.tallies, tallies)
        for outcome, first in zip(*np.unique(runs["outcome"], return_index=True), strict=True):
            self.examples.setdefault(OUTCOMES[outcome], int(runs["run"][first]))
        self._count_routes(runs)
        if ranked.size:
            merged = [counted(self.counts_of(at), at, values) for at, values in enumerate(ranked.T)]
            self.counts = np.concatenate(merged)

    def counts_of(self, metric: int) -> Array:
        counts: Array = self.counts[self.counts["metric"] == metric]
        return counts

    def _count_routes(self, runs: Array) -> None:
        hashes, firsts, counts = np.unique(runs["route"], return_index=True, return_counts=True)
        seen = np.rec.fromarrays([hashes, runs["run"][firsts], counts], self._routes.dtype)
        known = np.isin(hashes, self._routes["hash"], assume_unique=True)
        self._routes["runs"][np.searchsorted(self._routes["hash"], hashes[known])] += counts[known]
        new = seen[~known]
        if len(new) and (room := _ROUTES - len(self._routes)):
            routes = np.concatenate([self._routes, new[np.argsort(new["first"])[:room]]])
            self._routes = routes[np.argsort(routes["hash"])]

    def commonest_routes(self, how_many: int) -> list[tuple[int, int]]:
        """For each, the first run that took it and how many did. Of equals, the one seen first."""
        best = self._routes[np.lexsort((self._routes["first"], -self._routes["runs"]))[:how_many]]
        return [(int(route["first"]), int(route["runs"])) for route in best]


def _merge(into: Array, tally: Array) -> None:
    """Restates the tally's sums about `into`'s first value. For whole numbers this is exact."""
    into["first"] = np.where(into["runs"] > 0, into["first"], tally["first"])
    with np.errstate(over="ignore", invalid="ignore"):
        shift = np.where(tally["runs"] > 0, tally["first"] - into["first"], 0)
        into["squares"] += tally["squares"] + 2 * shift * tally["total"] + tally["runs"] * shift**2
        into["total"] += tally["total"] + tally["runs"] * shift
    into["runs"] += tally["runs"]


def with_zeros(tally: Array, runs: int) -> Array:
    """The tally over all `runs`, where those that it did not see count as 0."""
    whole, zeros = tally.copy(), np.zeros_like(tally)
    zeros["runs"] = runs - tally["runs"]
    _merge(whole, zeros)
    return whole
