"""Searches a result's sample for why parties fall: who kills them, how weak they came, and what they lacked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import NamedTuple

import numpy as np

from pegasus.reporting.analysis import Wins, count_wins
from pegasus.reporting.reader import (
    LANDMARKS,
    NOT_LISTED,
    ResultReader,
    filter_rows,
    is_one_of,
    iter_rows,
    positions,
    to_numpy,
)
from pegasus.world.effects import Go
from pegasus.world.formula.tree import Call, Formula, Quoted, walk_terms
from pegasus.world.model import World
from pegasus.world.names import key
from pegasus.world.schema import EVENTS

_HAZARD = "a hazard or another effect"
_EVENTS_THAT_CAN_KILL = ["damage", "change", "pay", "expire"]
_MAX_SUSPECTS = 20  # of the items that a party may have died for lack of


class CauseOfDeath(NamedTuple):
    name: str  # a kind of foe, a status, a trigger or some other effect
    action: str | None = None  # the last blow, if it came in a fight with a foe


class LifeOnArrival(NamedTuple):
    """The party's mean total life on its last arrival in a place, for the parties that fell there and for the rest."""

    fallen: float
    others: float


class Lack(NamedTuple):
    """How the parties that enter a place fare without an item, and with it. To get by is to not fall in `falls_in`."""

    item: str
    place: str
    falls_in: str  # the same place, or one that a `<go>` there leads to
    got_by_without: Wins
    got_by_with: Wins


def causes_of_death(result: ResultReader, place: str) -> Counter[CauseOfDeath]:
    """How many heroes died in the place, by cause."""
    cause_columns = ["actor", "target", "action"]
    if result.has_column("events", "status"):  # older results have neither of these columns
        cause_columns += ["status", "trigger"]
    wanted = {"place": [place], "target": result.hero_ids, "attribute": ["life"], "event": _EVENTS_THAT_CAN_KILL}
    deaths: Counter[CauseOfDeath] = Counter()
    carried = np.array([None])  # the target of the last action in the batch before
    for _, batch in result.read_sample("events", "place", "event", "attribute", "amount", "value", *cause_columns):
        # Few events leave a value at 0, so testing that first makes the other tests quick.
        at_zero = to_numpy(batch["value"]) == 0
        suspects = filter_rows(batch, at_zero)
        fatal = to_numpy(suspects["amount"]) != 0
        for column, names in wanted.items():
            fatal &= is_one_of(suspects[column], names)
        acts = is_one_of(batch["event"], ["act"])
        fighters = batch["target"].combine_chunks().dictionary.to_pylist()
        targets = np.append(carried, np.array([*fighters, None], object)[positions(batch["target"], fighters)[acts]])
        aimed_at, carried = targets[np.cumsum(acts)[at_zero][fatal]], targets[-1:]
        blows = iter_rows([filter_rows(suspects, fatal).select(cause_columns)])
        for (opponent, blow), count in Counter(zip(aimed_at, blows, strict=True)).items():
            deaths[_cause_of_death(result, opponent, *blow)] += count
    return deaths


def _cause_of_death(
    result: ResultReader,
    aimed_at: str | None,
    actor: str | None,
    target: str,
    action: str | None,
    status: str | None = None,
    trigger: str | None = None,
) -> CauseOfDeath:
    """`aimed_at` is the target of the last action that anyone took."""
    labels = result.labels
    if actor is not None and actor not in result.hero_ids:
        means = labels.actions[action] if action else labels.statuses[status] if status else None
        return CauseOfDeath(_kind_of_foe(result, actor), means)
    if status:
        return CauseOfDeath(labels.statuses[status])
    if trigger:
        return CauseOfDeath(_HAZARD if trigger in EVENTS else trigger)
    if not action:
        return CauseOfDeath(_HAZARD)
    if actor != target:
        return CauseOfDeath(f"an ally's {labels.actions[action]}")
    # A hero who dies of an action aimed at a foe, as when an opposed roll is lost, has been beaten by that foe.
    if aimed_at and aimed_at not in labels.hero_ids:
        return CauseOfDeath(_kind_of_foe(result, aimed_at), f"their own {labels.actions[action]} turned against them")
    return CauseOfDeath(f"the backlash of their own {labels.actions[action]}")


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
        np.add.at(life, runs[before], np.nan_to_num(to_numpy(batch["life"])[before]))  # one who is away has none
    arrived, fell = last_visit > 1, result.sample_ended_in("defeat", [place])
    fallen, others = life[arrived & fell], life[arrived & ~fell]
    return LifeOnArrival(fallen.mean(), others.mean()) if min(len(fallen), len(others)) >= min_runs else None


def lacks(result: ResultReader, places: Sequence[str]) -> list[Lack]:
    """Tries each item that the rules ask after where parties fall in these places, or are sent to them.

    A party has an item if it brought it or found it before it first entered the place that asks.
    """
    suspects = list(dict.fromkeys(each for place in places for each in _suspects(result.world, place)))[:_MAX_SUSPECTS]
    if not suspects:
        return []
    items, asking = (list({suspect[part] for suspect in suspects}) for part in (0, 1))
    never = np.iinfo(np.int64).max
    found, entered = (np.full((len(ids), result.sample_size), never) for ids in (items, asking))
    for runs, batch in result.read_sample(LANDMARKS, "visit", "place", "event", "item"):
        visits = to_numpy(batch["visit"]).astype(np.int64)
        for firsts, named, events in (
            (found, positions(batch["item"], items), ["carry", "find"]),
            (entered, positions(batch["place"], asking), ["enter"]),
        ):
            rows = is_one_of(batch["event"], events) & (named != NOT_LISTED)
            np.minimum.at(firsts, (named[rows], runs[rows]), visits[rows])
    tried = []
    for item, place, falls_in in suspects:
        arrival, got_by = entered[asking.index(place)], ~result.sample_ended_in("defeat", [falls_in])
        had, came = found[items.index(item)] < arrival, arrival < never
        tried.append(Lack(item, place, falls_in, count_wins(got_by[came & ~had]), count_wins(got_by[came & had])))
    return tried


def _suspects(world: World, falls_in: str) -> Iterator[tuple[str, str, str]]:
    """Yields the ids of an item, of a place whose rules ask whether the party has it, and `falls_in`."""
    for place in world.places.values():
        if place.id == falls_in:
            rules: object = place.triggers, [world.characters[foe.ref] for group in place.foes for foe in group.members]
        else:
            rules = [
                (trigger.odds, effect)
                for trigger in place.triggers
                for effect in trigger.effects
                if isinstance(effect, Go) and effect.to == key(falls_in)
            ]
        yield from ((world.items[item].id, place.id, falls_in) for item in _items_asked_after(rules))


def _items_asked_after(part: object) -> Iterator[str]:
    """The key of each item that a `has()` names, anywhere within this part of the world."""
    if isinstance(part, Formula):
        for term in walk_terms(part):
            match term:
                case Call("has", (Quoted(item),)):
                    yield key(item)
    elif is_dataclass(part):
        yield from _items_asked_after([getattr(part, field.name) for field in fields(part)])
    elif isinstance(part, tuple | list):
        yield from (item for each in part for item in _items_asked_after(each))
