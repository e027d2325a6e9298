"""The figures of a long game's pace: attributes against time, time by place, attempts, and where the gold goes.

Time is in minutes if the world has a clock, and otherwise in turns. docs/statistics.md gives the method.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.reporting import danger
from pegasus.reporting.reader import (
    NOT_LISTED,
    ResultReader,
    cached,
    filter_rows,
    is_one_of,
    iter_rows,
    positions,
    to_numpy,
)
from pegasus.world.effects import Summon
from pegasus.world.model import World
from pegasus.world.names import key
from pegasus.world.schema import EVENTS, PLACE_EVENTS

TIMELINE_RUNS = 10_000  # a timeline holds a value for each run at each moment, so it takes a smaller sample
BAND = (0.1, 0.5, 0.9)
_MOMENTS = 121
_LAST_MOMENT = 0.9  # a timeline ends when this share of the runs has
_MAX_ARRIVALS = 40  # places, whose first entries are timed
_VISITS = 2**32  # a run and a visit are coded as one number, which sorts as the tables do


class Timeline(NamedTuple):
    """Where each run of a sample stood at evenly spaced moments."""

    moments: Array
    visits: Array  # by run and moment: the last visit that was over by then, or 0 if none was or the run has failed
    lengths: Array  # the time that each run took
    arrivals: dict[str, float]  # the median time at which a place is first entered, if at least half of the runs do


class Flows(NamedTuple):
    """What a mean run of the sample gains and loses of its money, by source, the largest first."""

    earned: dict[str, float]
    spent: dict[str, float]


def unit(result: ResultReader) -> str:
    """What time is counted in. This is also the name of its column in the `runs` and `visits` tables."""
    return "minutes" if result.world.has_clock else "turns"


def mean_minutes(result: ResultReader) -> float | None:
    """The length of a mean run. `None` without a clock, or if a metric of the designer's own has taken the name."""
    return result.summary.value("minutes") if result.world.has_clock and "minutes" not in result.world.metrics else None


def is_long_game(result: ResultReader) -> bool:
    return danger.is_campaign(result) or unit(result) == "minutes"


def _visit_times(result: ResultReader) -> Iterator[tuple[Array, Any, Array, Array]]:
    """Yields the sample's visits as `read_sample` does, and the run's time as each visit began and as it ended."""
    last_run, so_far = -1, 0.0
    for runs, batch in result.read_sample("visits", "visit", "place", unit(result)):
        total = np.append(0, np.cumsum(to_numpy(batch[unit(result)]), dtype=float))
        start = total[np.searchsorted(runs, runs)] - so_far * (runs == last_run)
        began, ended = total[:-1] - start, total[1:] - start
        last_run, so_far = runs[-1], ended[-1]
        yield runs, batch, began, ended


@cached
def timeline(result: ResultReader) -> Timeline:
    result = result.first(TIMELINE_RUNS)
    lengths = np.zeros(result.sample_size)
    for runs, _, _, ended in _visit_times(result):
        np.maximum.at(lengths, runs, ended)
    moments = np.linspace(0, np.quantile(lengths, _LAST_MOMENT, method="inverted_cdf"), _MOMENTS)
    places = [id for id in result.place_ids if result.summary.value(f"place.{id}.reached") >= 0.5]
    places = places[:: 1 + len(places) // (_MAX_ARRIVALS + 1)]
    visits = np.zeros((result.sample_size, _MOMENTS + 1), np.int64)  # the last column takes whatever comes later
    arrivals = np.full((len(places), result.sample_size), np.nan)
    for runs, batch, began, ended in _visit_times(result):
        np.maximum.at(visits, (runs, np.searchsorted(moments, ended)), to_numpy(batch["visit"]).astype(np.int64))
        place = positions(batch["place"], places)
        listed = place != NOT_LISTED
        np.fmin.at(arrivals, (place[listed], runs[listed]), began[listed])
    # A run that has won stays as it ended. Without the winners, the curve would bend towards the slow parties.
    counts = (moments <= lengths[:, None]) | result.sample_ended_in("victory", result.place_ids)[:, None]
    visits = np.where(counts, np.maximum.accumulate(visits[:, :-1], axis=1), 0)
    seen = {id: times[~np.isnan(times)] for id, times in zip(places, arrivals, strict=True)}
    return Timeline(moments, visits, lengths, {id: float(np.median(times)) for id, times in seen.items() if len(times)})


def attribute_over_time(result: ResultReader, attribute: str, heroes: Sequence[str]) -> Array:
    """By hero, the quantiles in `BAND` at each of the timeline's moments, among the runs that have not failed."""
    visits = timeline(result).visits
    going = np.nonzero(visits)
    wanted = going[0] * _VISITS + visits[going]
    values = np.full((len(heroes), *visits.shape), np.nan)
    for runs, batch in result.first(TIMELINE_RUNS).read_sample("heroes", "visit", "hero", attribute):
        codes, who = runs * _VISITS + to_numpy(batch["visit"]).astype(np.int64), positions(batch["hero"], heroes)
        for hero in np.unique(who[who != NOT_LISTED]).tolist():
            own, column = codes[who == hero], to_numpy(batch[attribute])[who == hero]
            within = np.arange(*np.searchsorted(wanted, [own[0], own[-1] + 1]))
            rows = np.searchsorted(own, wanted[within], "right") - 1
            known = np.where(own[rows] == wanted[within], column[rows], np.nan)
            values[hero, going[0][within], going[1][within]] = known
    bands = np.full((len(heroes), len(BAND), visits.shape[1]), np.nan)
    for hero, moment in np.argwhere(~np.isnan(values).all(axis=1)).tolist():
        column = values[hero, :, moment]
        bands[hero, :, moment] = np.quantile(column[~np.isnan(column)], BAND, method="inverted_cdf")
    return bands


@cached
def time_by_place(result: ResultReader) -> dict[str, float]:
    """The time that a mean run of the sample spends in each place, in the world's order. Together it is the whole."""
    spent = np.zeros(len(result.place_ids))
    for _, batch, began, ended in _visit_times(result):
        spent += np.bincount(positions(batch["place"], result.place_ids), ended - began, len(spent))
    return {id: time / result.sample_size for id, time in zip(result.place_ids, spent.tolist(), strict=True) if time}


def attempts(result: ResultReader, places: Sequence[str]) -> dict[str, Array]:
    """For each of these places that the sample entered, the attempts of each run that did.

    Each wipe there ends an attempt. The party makes one more if it enters the place after its last wipe there.
    """
    last_entry = np.zeros((len(places), result.sample_size), np.int64)
    for runs, batch in result.read_sample("visits", "visit", "place"):
        place = positions(batch["place"], places)
        rows = place != NOT_LISTED
        np.maximum.at(last_entry, (place[rows], runs[rows]), to_numpy(batch["visit"])[rows].astype(np.int64))
    wipes, counts = danger.wipes(result), {}
    for id, entered in zip(places, last_entry, strict=True):
        here, last_wipe = wipes.place == result.place_ids.index(id), np.zeros_like(entered)
        np.maximum.at(last_wipe, wipes.run[here], wipes.visit[here])
        if entered.any():
            counts[id] = (np.bincount(wipes.run[here], minlength=len(entered)) + (entered > last_wipe))[entered > 0]
    return counts


def money(world: World) -> str | None:
    """The attribute that shops take or, in a world without shops, one called gold."""
    return world.settings.currency or next((name for name in world.attributes if key(name) == "gold"), None)


@cached
def money_flows(result: ResultReader) -> Flows:
    """A purchase counts under its item. Any other change counts under the trigger, status, item or action behind it."""
    earned: defaultdict[str, float] = defaultdict(float)
    spent: defaultdict[str, float] = defaultdict(float)
    causes = [name for name in ("trigger", "status", "item", "action") if result.has_column("events", name)]
    currency, columns = money(result.world) or "", ["event", "place", *causes]
    summoned = _Summoned(result, currency)
    for _, batch in result.read_sample("events", "actor", "target", "attribute", "amount", *columns):
        changes = is_one_of(batch["attribute"], [currency]) & is_one_of(batch["event"], ["change", "expire", "pay"])
        changes &= is_one_of(batch["target"], result.hero_ids) | summoned.are_targets(batch, changes)
        rows = filter_rows(batch, changes | is_one_of(batch["event"], ["buy"]))
        amounts = to_numpy(rows["amount"])
        # Rows with the same cause and sign are added up first, since wording each one would be slow.
        codes = [to_numpy(rows[name].combine_chunks().indices, null=-1) for name in columns]
        _, firsts, groups = np.unique([*codes, amounts > 0], return_index=True, return_inverse=True, axis=1)
        for first, amount in zip(firsts.tolist(), np.bincount(groups.ravel(), amounts).tolist(), strict=True):
            [row] = rows.slice(first, 1).select(columns).to_pylist()
            if row["event"] == "buy":
                spent[f"buying {result.labels.items[row['item']]}"] += amount
            elif source := _source(result, row):
                (earned if amount > 0 else spent)[source] += abs(amount)

    def per_run(totals: dict[str, float]) -> dict[str, float]:
        ranked = sorted(totals, key=lambda source: -totals[source])
        return {source: totals[source] / result.sample_size for source in ranked if totals[source]}

    return Flows(per_run(earned), per_run(spent))


class _Summoned:
    """Follows whom the party summons, since they share its purse. Either side may summon the same character."""

    def __init__(self, result: ResultReader, currency: str) -> None:
        world = result.world
        self._share = currency in world.shared and any(isinstance(effect, Summon) for effect in world.effects())
        self._heroes = set(result.hero_ids)
        self._is_ours = dict.fromkeys(self._heroes, True)

    def are_targets(self, batch: Any, among: Array) -> Array:
        """Which of these events fall on one of them. The batches must come in order."""
        found = np.zeros(len(batch), bool)
        if self._share:
            wanted = among | is_one_of(batch["event"], ["join"])
            events = iter_rows([filter_rows(batch, wanted).select(["event", "actor", "target"])])
            for row, event in zip(np.flatnonzero(wanted), events, strict=True):
                if event.event != "join":
                    found[row] = self._is_ours.get(event.target, False)
                elif event.target not in self._heroes:
                    self._is_ours[event.target] = self._is_ours.get(event.actor, False)
        return found


def _source(result: ResultReader, event: dict[str, Any]) -> str | None:
    """What to call the cause of a change. A shop's payment has none, and is counted from its `buy` event."""
    labels, trigger = result.labels, event.get("trigger")
    if trigger and trigger not in EVENTS:
        return str(trigger)
    if event.get("status"):
        return labels.statuses[event["status"]]
    if trigger:
        return f"on {trigger}, in {result.place_names[event['place']]}" if trigger in PLACE_EVENTS else f"on {trigger}"
    if event["item"]:
        return labels.items[event["item"]]
    if event["action"]:
        return labels.actions[event["action"]]
    return None if event["event"] == "pay" else "other"
