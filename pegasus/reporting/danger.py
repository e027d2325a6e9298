"""How dangerous each place is: the one measure by which the map, the findings, the tables and the index rank places.

In a level that is played through once, that is lethality. In a *campaign*, parties fight in the same places again and
again, so that a safe field in which they grind wipes nearly all of them out some time. There it is danger per battle.
"""

import re
from typing import NamedTuple

import numpy as np

from pegasus import stats
from pegasus.engine.layout.rows import Array
from pegasus.reporting.reader import LANDMARKS, NOT_LISTED, ResultReader, cached, is_one_of, positions, to_numpy
from pegasus.reporting.wording import percent, rough_percent
from pegasus.results.summary import Summary
from pegasus.stats import Estimate

CAMPAIGN_BATTLES = 1.5  # a world is a campaign if some place has this many battles in a mean run that enters it
_PHASES = ["enter", "battle", "won", "wipe", "end"]
_BATTLE, _WIPE, _END = map(_PHASES.index, ("battle", "wipe", "end"))


class Danger(NamedTuple):
    share: float
    at_least: float  # places are ranked by this lower bound, so that one unlucky visitor does not make one the worst
    per_battle: bool  # otherwise, the share is of the runs that entered

    @property
    def figure(self) -> str:
        """Over many battles, a tenth of a point matters."""
        return percent(self.share) if self.per_battle and self.share < 0.1 else rough_percent(self.share)

    @property
    def sentence(self) -> str:
        """What to say after the place's name."""
        if self.per_battle:
            return f"wipes the party out in {self.figure} of its battles"
        return f"wipes out {self.figure} of the parties that enter it"


class Wipes(NamedTuple):
    """Every wipe of the sample, in order. Runs count from 0, and places are positions in `place_ids`."""

    run: Array
    visit: Array
    place: Array
    in_battle: Array


@cached
def is_campaign(result: ResultReader) -> bool:
    return max(battles(result).values(), default=0) >= CAMPAIGN_BATTLES


def ranking_metric(summary: Summary) -> str:
    """Whether `danger` or `lethality` is the metric to compare places by, as far as a summary alone can tell."""
    battles = (summary.value(name) for name in summary.metrics if re.fullmatch(r"place\.[^.]+\.battles", name))
    return "danger" if max(battles, default=0) >= CAMPAIGN_BATTLES else "lethality"


def counts_battles(result: ResultReader) -> bool:
    """Whether the summary has the metrics of battles. For a result from before those, the sample stands in."""
    return f"place.{result.place_ids[0]}.danger" in result.summary.metrics


@cached
def by_place(result: ResultReader) -> dict[str, Danger]:
    """The places that wipe parties out, the most dangerous first.

    One that does so only outside battles, as a trap does, is given its lethality even in a campaign.
    """
    in_battles = danger_per_battle(result) if is_campaign(result) else {}
    found = {}
    for id in result.reached_places:
        per_battle = id in in_battles and bool(in_battles[id].value)
        share, low, _ = in_battles[id] if per_battle else result.place_metric(id, "lethality")
        if share:
            found[id] = Danger(share, low or 0, per_battle)
    return dict(sorted(found.items(), key=lambda pair: -pair[1].at_least))


def deadliest_place(result: ResultReader) -> str | None:
    """In a campaign, the most dangerous place. In a level, the one where most runs are wiped out."""
    if is_campaign(result):
        return next(iter(by_place(result)), None)
    return max(by_place(result), key=lambda id: wipes_per_run(result, id), default=None)


def wipes_per_run(result: ResultReader, place: str) -> float:
    """How many wipes a mean run suffers in the place, by the measure of `by_place`."""
    danger = by_place(result).get(place, Danger(0, 0, False))
    chances = battles(result)[place] if danger.per_battle else 1
    return danger.share * chances * result.summary.value(f"place.{place}.reached")


@cached
def battles(result: ResultReader) -> dict[str, float]:
    """The battles in each place, in a mean run that entered it."""
    if counts_battles(result):
        return {id: result.summary.value(f"place.{id}.battles") for id in result.reached_places}
    counts = zip(result.place_ids, *(each.tolist() for each in _sample_counts(result)), strict=True)
    return {id: fought / entered for id, entered, fought in counts if entered}


@cached
def danger_per_battle(result: ResultReader) -> dict[str, Estimate]:
    """For each place that had battles, the share of them that wiped the party out.

    An interval from the sample treats battles as independent, so it is fit for ranking but is not shown.
    """
    if counts_battles(result):
        return {id: result.place_metric(id, "danger") for id, count in battles(result).items() if count}
    (_, fought), wiped = _sample_counts(result), wipes(result)
    lost = np.bincount(wiped.place[wiped.in_battle], minlength=len(fought))
    return {
        result.place_ids[at]: Estimate(*map(float, stats.wilson(lost[at], fought[at])))
        for at in np.flatnonzero(fought).tolist()
    }


@cached
def _sample_counts(result: ResultReader) -> tuple[Array, Array]:
    """For each place, how many runs of the sample entered it, and how many of their visits had a battle."""
    entered, fought = np.zeros((2, len(result.place_ids)), np.int64)
    for _, batch in result.read_sample("visits", "place", "entry", "battle"):
        place = positions(batch["place"], result.place_ids)
        entered += np.bincount(place[to_numpy(batch["entry"]) == 1], minlength=len(entered))
        fought += np.bincount(place[to_numpy(batch["battle"])], minlength=len(fought))
    return entered, fought


@cached
def wipes(result: ResultReader) -> Wipes:
    # Only a world with a `wiped` trigger has `wipe` events. In any other, the one wipe is the end of a defeat.
    has_events = any(trigger.event == "wiped" for trigger in result.world.triggers)
    defeated = result.sample_ended_in("defeat", result.place_ids)
    found, last = [[np.zeros(0, np.int64)] * 3 + [np.zeros(0, bool)]], NOT_LISTED
    for runs, batch in result.read_sample(LANDMARKS, "visit", "place", "event"):
        rows = np.flatnonzero(is_one_of(batch["event"], _PHASES))
        phases = np.append(last, positions(batch["event"], _PHASES)[rows])
        before, event, last = phases[:-1], phases[1:], phases[-1]
        wiped = event == _WIPE if has_events else (event == _END) & defeated[runs[rows]]
        columns = runs, to_numpy(batch["visit"]).astype(np.int64), positions(batch["place"], result.place_ids)
        found.append([*(column[rows[wiped]] for column in columns), before[wiped] == _BATTLE])
    return Wipes(*map(np.concatenate, zip(*found, strict=True)))
