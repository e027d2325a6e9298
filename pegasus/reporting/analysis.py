"""Searches a result's sample for why parties fall, and for the routes and items that go with victory.

The findings put these figures into words, and two charts draw them. docs/statistics.md gives the method.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import wraps
from typing import NamedTuple, TypeVar

import numpy as np

from pegasus import stats
from pegasus.engine.layout.rows import Array
from pegasus.reporting.reader import NOT_LISTED, ResultReader, filter_rows, is_one_of, iter_rows, positions, to_numpy
from pegasus.world.names import key

MAX_ROUTES = 8
_HAZARD = "a hazard or another effect"
_EVENTS_THAT_CAN_KILL = ["damage", "change", "pay", "expire"]
_Figures = TypeVar("_Figures")


class CauseOfDeath(NamedTuple):
    name: str  # a kind of foe, a status or some other effect
    action: str | None = None  # the action that the foe used


class LifeOnArrival(NamedTuple):
    """The party's mean total life on its last arrival in a place, for the parties that fell there and for the rest."""

    fallen: float
    others: float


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


def causes_of_death(result: ResultReader, place: str) -> Counter[CauseOfDeath]:
    """How many heroes died in the place, by cause."""
    cause_columns = ["actor", "target", "action"]
    if result.has_column("events", "status"):  # older results have neither of these columns
        cause_columns += ["status", "trigger"]
    wanted = {"place": [place], "target": result.hero_ids, "attribute": ["life"], "event": _EVENTS_THAT_CAN_KILL}
    deaths: Counter[CauseOfDeath] = Counter()
    for _, batch in result.read_sample("events", "place", "event", "attribute", "amount", "value", *cause_columns):
        # Few events leave a value at 0, so testing that first makes the other tests quick.
        at_zero = filter_rows(batch, to_numpy(batch["value"]) == 0)
        fatal = to_numpy(at_zero["amount"]) != 0
        for column, names in wanted.items():
            fatal &= is_one_of(at_zero[column], names)
        for blow, count in Counter(iter_rows([filter_rows(at_zero, fatal).select(cause_columns)])).items():
            deaths[_cause_of_death(result, *blow)] += count
    return deaths


def _cause_of_death(
    result: ResultReader,
    actor: str | None,
    target: str,
    action: str | None,
    status: str | None = None,
    trigger: str | None = None,
) -> CauseOfDeath:
    labels = result.labels
    if actor is not None and actor not in result.hero_ids:
        return CauseOfDeath(_kind_of_foe(result, actor), labels.actions[action] if action else None)
    if status:
        return CauseOfDeath(labels.statuses[status])
    if action and not trigger:  # a hero's action can kill a hero, as when an opposed roll is lost
        whose = "the backlash of their own" if actor == target else "an ally's"
        return CauseOfDeath(f"{whose} {labels.actions[action]}")
    return CauseOfDeath(_HAZARD)


def _kind_of_foe(result: ResultReader, fighter: str) -> str:
    """The name of a fighter's character, so that `troll` and `troll-2` count together."""
    characters = result.world.characters
    return characters[key(fighter if key(fighter) in characters else fighter.rpartition("-")[0])].name


def life_on_arrival(result: ResultReader, place: str, min_runs: int) -> LifeOnArrival | None:
    """Returns `None` if fewer than `min_runs` parties fell in the place, or fewer than that many did not.

    The life is that after the visit before, so a party that only started in the place does not count.
    """
    last_visit, life = np.zeros(result.sample_size, np.int64), np.zeros(result.sample_size)
    for runs, batch in result.read_sample("visits", "visit", "place"):
        here = is_one_of(batch["place"], [place])
        np.maximum.at(last_visit, runs[here], to_numpy(batch["visit"])[here])
    for runs, batch in result.read_sample("heroes", "visit", "life"):
        before = to_numpy(batch["visit"]) == last_visit[runs] - 1
        np.add.at(life, runs[before], to_numpy(batch["life"])[before])
    arrived, fell = last_visit > 1, result.sample_ended_in("defeat", [place])
    fallen, others = life[arrived & fell], life[arrived & ~fell]
    return LifeOnArrival(fallen.mean(), others.mean()) if min(len(fallen), len(others)) >= min_runs else None


def _cached(compute: Callable[[ResultReader], _Figures]) -> Callable[[ResultReader], _Figures]:
    """Keeps the figures on the result. `functools.cache` would hold on to every result of a batch."""

    @wraps(compute)
    def look_up(result: ResultReader) -> _Figures:
        if compute not in result.cache:
            result.cache[compute] = compute(result)
        figures: _Figures = result.cache[compute]
        return figures

    return look_up


@_cached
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
    return {tuple(routes[run]): _count_wins(won[route_hash == route_hash[run]]) for run in first_runs}


@_cached
def wins_by_item(result: ResultReader) -> dict[str, tuple[Wins, Wins]]:
    """The wins with and without each item that some runs found and others did not, the widest `gap` first."""
    won = result.sample_ended_in("victory", result.place_ids)
    items = [id for id in result.labels.items if result.summary.value(f"item.{id}.found")]
    if not items:
        return {}
    found = np.zeros((len(items), result.sample_size), bool)
    for runs, batch in result.read_sample("events", "event", "item"):
        item = positions(batch["item"], items)
        finds = is_one_of(batch["event"], ["find"]) & (item != NOT_LISTED)
        found[item[finds], runs[finds]] = True
    wins = {
        id: (_count_wins(won[had]), _count_wins(won[~had]))
        for id, had in zip(items, found, strict=True)
        if 0 < had.sum() < len(had)
    }
    return dict(sorted(wins.items(), key=lambda pair: -gap(pair[1])))


def gap(groups: Sequence[Wins]) -> float:
    """The space between the best group's interval and the worst's, which a handful of lucky runs cannot open."""
    lows, highs = zip(*(wins.interval for wins in groups), strict=True)
    return float(max(lows) - min(highs))


def _count_wins(won: Array) -> Wins:
    return Wins(int(won.sum()), len(won))


def _hash(steps: Array) -> Array:
    """Mixes the bits as SplitMix64 does, so that the sums for two different routes almost never agree."""
    mixed = steps.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed
