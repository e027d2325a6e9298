"""Names every metric, and says over which runs it is taken.

From a metric's name as a user types it to the catalogue's entry.
"""

import difflib
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from pegasus import stats
from pegasus.engine.layout.codes import LIFE, OUTCOMES, HeroMeasure, ItemMeasure, PlaceMeasure, RunMeasure, words
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.output import Tally, tally_rows
from pegasus.engine.layout.rows import Array, dtype
from pegasus.errors import PegasusError
from pegasus.results.totals import COUNTS, Totals, counted, with_zeros
from pegasus.stats import RISK, UNKNOWN, Estimate, MetricKind, Pairing, paired, percentile, unpaired
from pegasus.world.model import World
from pegasus.world.names import keyword


class Metric(NamedTuple):
    kind: MetricKind
    tally: int  # its row in `Game.tallies`
    of_all_runs: bool  # whether a run that did not add to the tally counts as 0, or not at all
    quantile: float | None = None  # 0.9 for p90


_INTERVALS = {MetricKind.SHARE: stats.share, MetricKind.AMOUNT: stats.amount, MetricKind.MEAN: stats.mean}


def catalogue(names: Names) -> dict[str, Metric]:
    quantiles = {metric.id: metric.quantile for metric in names.metrics}
    return {
        name: Metric(kind, row, of_all_runs, quantiles.get(name))
        for family, kind, rows, of_all_runs in _families(names)
        for name, row in zip(family, rows.tolist(), strict=True)
    }


def estimate(names: Names, totals: Totals) -> dict[str, Estimate]:
    ranked = [metric for metric in names.metrics if metric.quantile]
    found = {it.id: percentile(totals.counts_of(at), it.quantile or 0) for at, it in enumerate(ranked)}
    metrics = {}
    for family, kind, rows, of_all_runs in _families(names):
        tally = with_zeros(totals.tallies[rows], totals.runs) if of_all_runs else totals.tallies[rows]
        columns = (
            np.transpose([found[it] for it in family]) if kind is MetricKind.PERCENTILE else _INTERVALS[kind](tally)
        )
        for name, *figures in zip(family, *(column.tolist() for column in columns), strict=True):
            metrics[name] = Estimate(*(figure + 0.0 if math.isfinite(figure) else None for figure in figures))
    return metrics


def values(metrics: Sequence[Metric], observations: Array) -> Array:
    """Each run's value of each metric, from what the engine observed. NaN where a run does not count."""
    return np.where(
        np.isnan(observations) & np.array([metric.of_all_runs for metric in metrics], bool), 0, observations
    )


def _families(names: Names) -> Iterator[tuple[Sequence[str], MetricKind, Array, bool]]:
    rows = tally_rows(names)
    places, heroes, items = rows["place_tallies"], rows["hero_tallies"], rows["item_tallies"]

    def each(kind: str, ids: Sequence[str], ending: str) -> list[str]:
        return [f"{kind}.{id}.{ending}" for id in ids]

    yield OUTCOMES, MetricKind.SHARE, rows["outcome_tallies"], True
    yield words(RunMeasure), MetricKind.AMOUNT, rows["run_tallies"], True
    for row, metric in enumerate(names.metrics):
        kind = MetricKind.PERCENTILE if metric.quantile else MetricKind.SHARE if metric.is_share else MetricKind.MEAN
        yield [metric.id], kind, rows["metric_tallies"][row : row + 1], False
    yield each("place", names.places, "reached"), MetricKind.SHARE, places[:, PlaceMeasure.REACHED], True
    yield each("place", names.places, "ended"), MetricKind.SHARE, places[:, PlaceMeasure.ENDED], True
    yield each("place", names.places, "lethality"), MetricKind.SHARE, places[:, PlaceMeasure.LETHALITY], False
    yield each("place", names.places, "turns"), MetricKind.AMOUNT, places[:, PlaceMeasure.TURNS], False
    yield each("hero", names.heroes, "survived"), MetricKind.SHARE, heroes[:, HeroMeasure.SURVIVED], True
    yield each("hero", names.heroes, "dealt"), MetricKind.AMOUNT, heroes[:, HeroMeasure.DEALT], True
    yield each("hero", names.heroes, "taken"), MetricKind.AMOUNT, heroes[:, HeroMeasure.TAKEN], True
    yield each("item", names.items, "found"), MetricKind.AMOUNT, items[:, ItemMeasure.FOUND], True
    yield each("item", names.items, "used"), MetricKind.AMOUNT, items[:, ItemMeasure.USED], True
    yield each("action", names.actions, "used"), MetricKind.AMOUNT, rows["action_tallies"], True
    for column, attribute in enumerate(names.attributes):
        kind = MetricKind.AMOUNT if column == LIFE else MetricKind.MEAN
        yield each("hero", names.heroes, attribute), kind, rows["final_tallies"][:, column], False
        for row, hero in enumerate(names.heroes):
            family = each("place", names.places, f"{hero}.{attribute}")
            yield family, kind, rows["conflict_tallies"][:, row, column], False


class Measure(NamedTuple):
    """A metric, and whether it is shown as a percentage."""

    name: str
    is_share: bool


_NEAREST = 3


def metrics_of(world: World) -> dict[str, Metric]:
    return catalogue(Names(world))


def find_metric(world: World, typed: str) -> tuple[str, Metric]:
    """The metric's name as reports spell it, and its entry. Raises `PegasusError` with the nearest valid names."""
    metrics = metrics_of(world)
    name = spelling(typed, metrics)
    return name, metrics[name]


def spelling(typed: str, valid: Iterable[str]) -> str:
    """Case does not count, and nor does `-` for `_`, unless that is all that tells two names apart."""
    alike: dict[str, list[str]] = {}
    for name in valid:
        alike.setdefault(keyword(name), []).append(name)
    if found := alike.get(keyword(typed)):
        return next((name for name in found if name.casefold() == typed.strip().casefold()), found[0])
    wanted = keyword(typed)[:100]
    # People leave out the kind, as they may in a path: `5.lethality`.
    near = [name for name in alike if name.endswith(f".{wanted}")][:_NEAREST]
    near = near or difflib.get_close_matches(wanted, alike, _NEAREST, cutoff=0.6)
    near = near or difflib.get_close_matches(wanted, alike, _NEAREST, cutoff=0)
    choices = " or ".join(f"'{alike[name][0]}'" for name in near)
    raise PegasusError(f"there is no metric '{typed}'; did you mean {choices}?")


def difference(metric: Metric, before: Array, after: Array, risk: float = RISK) -> Estimate:
    """From each run's value under two variants."""
    first, second = estimate_from_values(metric, before), estimate_from_values(metric, after)
    if metric.kind is MetricKind.PERCENTILE:
        return unpaired(first, second, float(ndtri(risk / 2) / ndtri(RISK / 2)))
    pairing = Pairing(np.array([metric.kind is MetricKind.SHARE]))
    pairing.add(before[:, None], after[:, None])
    return paired(first.value, second.value, float(pairing.spreads(risk)[0]), metric.kind is MetricKind.SHARE)


def estimate_from_values(metric: Metric, values: Array) -> Estimate:
    """What `run` would report, from each run's value."""
    values = values[~np.isnan(values)]
    if not len(values):
        return UNKNOWN
    if metric.quantile is not None:
        figures = np.ravel(percentile(counted(np.zeros(0, COUNTS), 0, values), metric.quantile))
    else:
        tally, rest = np.zeros(1, dtype(Tally)), values - values[0]
        tally["runs"], tally["first"], tally["total"], tally["squares"] = len(rest), values[0], rest.sum(), rest @ rest
        interval = {MetricKind.SHARE: stats.share, MetricKind.AMOUNT: stats.amount}.get(metric.kind, stats.mean)
        figures = np.ravel(interval(tally))
    return Estimate(*(figure if math.isfinite(figure) else None for figure in figures.tolist()))
