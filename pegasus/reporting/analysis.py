"""Searches a result's sample for the routes and items that go with victory.

The findings put these figures into words, and two charts draw them. docs/statistics.md gives the method.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pegasus import stats
from pegasus.engine.layout.rows import Array
from pegasus.reporting.reader import LANDMARKS, NOT_LISTED, ResultReader, cached, is_one_of, positions, to_numpy
from pegasus.results.summary import Route, Summary

MAX_ROUTES = 8
MIN_GAP = 0.05  # two shares are worth a sentence when their intervals are this far apart


class Wins(NamedTuple):
    """How many of a group of runs were won."""

    won: int
    runs: int

    @property
    def share(self) -> float:
        return self.won / self.runs

    @property
    def interval(self) -> tuple[float, float]:
        _, low, high = stats.wilson(np.array(self.won), np.array(self.runs))
        return float(low), float(high)


def repeated_routes(summary: Summary) -> list[Route]:
    """The commonest routes, without those that only one of several runs took."""
    return [taken for taken in summary.routes if taken.runs > 1 or summary.runs == 1]


@cached
def wins_by_route(result: ResultReader) -> dict[tuple[str, ...], Wins]:
    """The wins on each of the commonest routes that end at a goal. A route that only one run took is left out."""
    ids = result.place_ids
    # A route is known by the sum of its steps' hashes, so only the commonest have to be spelt out.
    route_hash, at_goal = np.zeros(result.sample_size, np.uint64), np.zeros(result.sample_size, bool)
    for runs, batch in result.read_sample("visits", "visit", "place"):
        steps = to_numpy(batch["visit"]).astype(np.int64) * len(ids) + positions(batch["place"], ids)
        np.add.at(route_hash, runs, _hash(steps))
    for runs, batch in result.read_sample("runs", "ended_at"):
        at_goal[runs] = is_one_of(batch["ended_at"], list(result.goal_ids))
    arrived, won = np.flatnonzero(at_goal), result.sample_ended_in("victory", ids)
    _, firsts, counts = np.unique(route_hash[arrived], return_index=True, return_counts=True)
    commonest = np.lexsort((firsts, -counts))[:MAX_ROUTES]
    first_runs = arrived[[firsts[at] for at in commonest if counts[at] > 1]].tolist()

    routes: dict[int, list[str]] = {run: [] for run in first_runs}
    for runs, batch in result.read_sample("visits", "place"):
        wanted = np.isin(runs, first_runs)
        for run, place in zip(runs[wanted], positions(batch["place"], ids)[wanted], strict=True):
            routes[run].append(ids[place])
    return {tuple(routes[run]): count_wins(won[route_hash == route_hash[run]]) for run in first_runs}


@cached
def wins_by_item(result: ResultReader) -> dict[str, tuple[Wins, Wins]]:
    """The wins with and without each item that some runs found and others did not, the widest `gap` first."""
    won = result.sample_ended_in("victory", result.place_ids)
    items = [id for id in result.labels.items if result.summary.value(f"item.{id}.found")]
    if not items:
        return {}
    found = np.zeros((len(items), result.sample_size), bool)
    for runs, batch in result.read_sample(LANDMARKS, "event", "item"):
        item = positions(batch["item"], items)
        finds = is_one_of(batch["event"], ["find"]) & (item != NOT_LISTED)
        found[item[finds], runs[finds]] = True
    wins = {
        id: (count_wins(won[had]), count_wins(won[~had]))
        for id, had in zip(items, found, strict=True)
        if 0 < had.sum() < len(had)
    }
    return dict(sorted(wins.items(), key=lambda pair: -gap(pair[1])))


def gap(groups: Sequence[Wins]) -> float:
    """The space between the best group's interval and the worst's, which a handful of lucky runs cannot open."""
    lows, highs = zip(*(wins.interval for wins in groups), strict=True)
    return float(max(lows) - min(highs))


def count_wins(won: Array) -> Wins:
    return Wins(int(won.sum()), len(won))


def _hash(steps: Array) -> Array:
    """Mixes the bits as SplitMix64 does, so that the sums for two different routes almost never agree."""
    mixed = steps.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed
