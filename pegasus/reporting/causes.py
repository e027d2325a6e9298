"""Why parties fall in a place, from the sampled runs.

How victory goes with a route or an item, in the sampled runs. Neither need be its cause.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pegasus import stats
from pegasus.engine.layout.rows import Array
from pegasus.reporting.stored import OTHER, Stored, codes, numbers, once, rows, subset
from pegasus.world.names import key

HAZARD = "a hazard or another effect"
_WOUNDS = ["damage", "change", "pay", "expire"]
_BLOW = ("actor", "target", "action")


class Cause(NamedTuple):
    name: str  # of a kind of foe, or else of a status or some other effect
    action: str | None = None  # the foe's


class Arrivals(NamedTuple):
    """The party's mean total life as it last came to a place."""

    fallen: float
    others: float


def killers(stored: Stored, place: str) -> Counter[Cause]:
    """How many heroes died there of each cause."""
    deaths: Counter[Cause] = Counter()
    late = ["status", "trigger"] * stored.has("events", "status")  # the first release had neither
    wanted = {"place": [place], "target": stored.heroes, "attribute": ["life"], "event": _WOUNDS}
    for _, batch in stored.sample("events", "place", "event", "attribute", "amount", "value", *_BLOW, *late):
        emptied = subset(batch, numbers(batch["value"]) == 0)  # few, so the rest is quick
        fatal = numbers(emptied["amount"]) != 0
        for column, names in wanted.items():
            fatal &= codes(emptied[column], names) != OTHER
        for blow, count in Counter(rows([subset(emptied, fatal).select([*_BLOW, *late])])).items():
            deaths[_cause(stored, *blow)] += count
    return deaths


def _cause(
    stored: Stored,
    actor: str | None,
    target: str,
    action: str | None,
    status: str | None = None,
    trigger: str | None = None,
) -> Cause:
    labels = stored.labels
    if actor is not None and actor not in stored.heroes:
        return Cause(_character(stored, actor), labels.actions[action] if action else None)
    if status:
        return Cause(labels.statuses[status])
    if action and not trigger:  # as when an opposed roll is lost
        whose = "the backlash of their own" if actor == target else "an ally's"
        return Cause(f"{whose} {labels.actions[action]}")
    return Cause(HAZARD)


def _character(stored: Stored, fighter: str) -> str:
    """`troll-2` is a troll."""
    characters = stored.world.characters
    return characters[key(fighter if key(fighter) in characters else fighter.rpartition("-")[0])].name


def arrivals(stored: Stored, place: str, at_least: int) -> Arrivals | None:
    """`None` unless that many runs fell there, and that many others came from another visit and did not."""
    visit, life = np.zeros(stored.sampled, np.int64), np.zeros(stored.sampled)
    for runs, batch in stored.sample("visits", "visit", "place"):
        here = codes(batch["place"], [place]) != OTHER
        np.maximum.at(visit, runs[here], numbers(batch["visit"])[here])
    for runs, batch in stored.sample("heroes", "visit", "life"):
        before = numbers(batch["visit"]) == visit[runs] - 1
        np.add.at(life, runs[before], numbers(batch["life"])[before])
    fell = stored.ended("defeat", [place])
    fallen, others = life[(visit > 1) & fell], life[(visit > 1) & ~fell]
    return Arrivals(fallen.mean(), others.mean()) if min(len(fallen), len(others)) >= at_least else None


ROUTES = 8


class Wins(NamedTuple):
    won: int
    runs: int

    @property
    def share(self) -> float:
        return self.won / self.runs

    @property
    def interval(self) -> tuple[float, float]:
        tally = np.array((self.runs, 0, self.won), [(name, int) for name in ("runs", "first", "total")])
        _, low, high = stats.share(tally)
        return float(low), float(high)


def gap(groups: Sequence[Wins]) -> float:
    """What is left between the best group's interval and the worst's, so that a handful of runs cannot stand out."""
    lows, highs = zip(*(wins.interval for wins in groups), strict=True)
    return float(max(lows) - min(highs))


@once
def by_route(stored: Stored) -> dict[tuple[str, ...], Wins]:
    """Of the commonest routes that end at a goal, and that more than one run took."""
    route, at_goal = np.zeros(stored.sampled, np.uint64), np.zeros(stored.sampled, bool)
    for runs, batch in stored.sample("visits", "visit", "place"):
        steps = numbers(batch["visit"]).astype(np.int64) * len(stored.places) + codes(batch["place"], stored.places)
        np.add.at(route, runs, _hashed(steps))
    for runs, batch in stored.sample("runs", "ended_at"):
        at_goal[runs] = codes(batch["ended_at"], list(stored.goals)) != OTHER
    arrived, won = np.flatnonzero(at_goal), stored.ended("victory", stored.places)
    _, firsts, counts = np.unique(route[arrived], return_index=True, return_counts=True)
    commonest = arrived[[firsts[at] for at in np.lexsort((firsts, -counts))[:ROUTES] if counts[at] > 1]].tolist()

    places: dict[int, list[str]] = {run: [] for run in commonest}
    for runs, batch in stored.sample("visits", "place"):
        wanted = np.isin(runs, commonest)
        for run, place in zip(runs[wanted], codes(batch["place"], stored.places)[wanted], strict=True):
            places[run].append(stored.places[place])
    return {tuple(places[run]): _wins(won[route == route[run]]) for run in commonest}


@once
def by_item(stored: Stored) -> dict[str, tuple[Wins, Wins]]:
    """With and without each item that some runs found and others did not, the clearest gap first."""
    won = stored.ended("victory", stored.places)
    items = [id for id in stored.labels.items if stored.summary.value(f"item.{id}.found")]
    found = np.zeros((len(items), stored.sampled), bool)
    for runs, batch in stored.sample("events", "event", "item") if items else ():
        finds = np.flatnonzero(codes(batch["event"], ["find"]) != OTHER)
        item = codes(batch["item"], items)[finds]
        found[item[item != OTHER], runs[finds[item != OTHER]]] = True
    sides = {
        id: (_wins(won[had]), _wins(won[~had]))
        for id, had in zip(items, found, strict=True)
        if 0 < had.sum() < len(had)
    }
    return dict(sorted(sides.items(), key=lambda each: -gap(each[1])))


def _wins(won: Array) -> Wins:
    return Wins(int(won.sum()), len(won))


def _hashed(steps: Array) -> Array:
    """SplitMix64's mixer, so that the sums of two different routes all but never agree."""
    mixed = steps.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed
