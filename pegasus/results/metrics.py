"""A world's metrics: what each is called, which runs it is taken over, and its estimate from the runs played."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from pegasus import stats
from pegasus.engine.layout.codes import (
    LIFE,
    NONE,
    OUTCOMES,
    HeroMeasure,
    ItemMeasure,
    OptionMeasure,
    PlaceMeasure,
    RunMeasure,
    StatusMeasure,
    words,
)
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.output import tally_rows
from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError
from pegasus.results.totals import Totals, count_values
from pegasus.stats import Estimate, MetricKind
from pegasus.world.model import World
from pegasus.world.names import key, keyword

_Rows = TypeVar("_Rows", int, Array)
_SUGGESTIONS = 3  # of valid names, for a metric that does not exist
# The tools keep one number for each run and metric. For a rate, that is its events times this, plus its hits.
_PER_EVENT = 2.0**24


class MetricSpec(NamedTuple):
    """Where the engine tallies a metric, and how its figure is worked out."""

    kind: MetricKind
    tally: int  # its row among the engine's tallies
    of_all_runs: bool  # if true, a run that did not add to the tally counts as 0; otherwise it does not count
    quantile: float | None = None  # 0.9 for p90
    events: int = NONE  # for a rate, the tally of its events; `tally` is that of its hits


class Measure(NamedTuple):
    """A metric's name, and whether it is shown as a percentage."""

    name: str
    is_share: bool


def metrics_of(world: World) -> dict[str, MetricSpec]:
    return catalogue(Names(world))


def catalogue(names: Names) -> dict[str, MetricSpec]:
    """Every metric by name, in the order in which results list them."""
    quantiles = {metric.id: metric.quantile for metric in names.metrics}
    return {
        name: MetricSpec(
            kind, row, of_all_runs, quantiles.get(name), _battles(row) if kind is MetricKind.RATE else NONE
        )
        for family, kind, rows, of_all_runs in _families(names)
        for name, row in zip(family, rows.tolist(), strict=True)
    }


def _battles(lost: _Rows) -> _Rows:
    """The tally of a place's battles, given that of those which were lost."""
    battles: _Rows = lost + (PlaceMeasure.BATTLES - PlaceMeasure.BATTLES_LOST)
    return battles


def _families(names: Names) -> Iterator[tuple[Sequence[str], MetricKind, Array, bool]]:
    """Groups of metrics that are worked out alike: their names, their kind, their tallies' rows and `of_all_runs`."""
    rows = tally_rows(names)
    places, heroes, items = rows["place_tallies"], rows["hero_tallies"], rows["item_tallies"]
    statuses, stays = rows["status_tallies"], not names.party_changes  # one who is away neither survives nor dies

    def each(prefix: str, ids: Sequence[str], ending: str) -> list[str]:
        return [f"{prefix}.{id}.{ending}" for id in ids]

    yield OUTCOMES, MetricKind.SHARE, rows["outcome_tallies"], True
    own = {key(metric.id) for metric in names.metrics}  # a world's own `minutes` wins over the clock's
    totals = [measure for measure, name in enumerate(words(RunMeasure)) if name not in own]
    yield [words(RunMeasure)[measure] for measure in totals], MetricKind.AMOUNT, rows["run_tallies"][totals], True
    for row, metric in enumerate(names.metrics):
        kind = MetricKind.PERCENTILE if metric.quantile else MetricKind.SHARE if metric.is_share else MetricKind.MEAN
        kind = MetricKind.DEVIATION if metric.is_deviation else kind
        yield [metric.id], kind, rows["metric_tallies"][row : row + 1], False
    yield each("place", names.places, "reached"), MetricKind.SHARE, places[:, PlaceMeasure.REACHED], True
    yield each("place", names.places, "ended"), MetricKind.SHARE, places[:, PlaceMeasure.ENDED], True
    yield each("place", names.places, "lethality"), MetricKind.SHARE, places[:, PlaceMeasure.LETHALITY], False
    yield each("place", names.places, "turns"), MetricKind.AMOUNT, places[:, PlaceMeasure.TURNS], False
    yield each("place", names.places, "battles"), MetricKind.AMOUNT, places[:, PlaceMeasure.BATTLES], False
    yield each("place", names.places, "danger"), MetricKind.RATE, places[:, PlaceMeasure.BATTLES_LOST], True
    for column, name in enumerate(("party-life", "party-max-life") * names.party_changes):
        yield each("place", names.places, name), MetricKind.MEAN, rows["party_tallies"][:, column], False
    yield each("hero", names.heroes, "survived"), MetricKind.SHARE, heroes[:, HeroMeasure.SURVIVED], stays
    yield each("hero", names.heroes, "dealt"), MetricKind.AMOUNT, heroes[:, HeroMeasure.DEALT], True
    yield each("hero", names.heroes, "taken"), MetricKind.AMOUNT, heroes[:, HeroMeasure.TAKEN], True
    yield each("item", names.items, "found"), MetricKind.AMOUNT, items[:, ItemMeasure.FOUND], True
    yield each("item", names.items, "used"), MetricKind.AMOUNT, items[:, ItemMeasure.USED], True
    yield each("action", names.actions, "used"), MetricKind.AMOUNT, rows["action_tallies"], True
    for column, measure in enumerate(words(OptionMeasure)):
        yield each("option", names.option_ids, measure), MetricKind.AMOUNT, rows["option_tallies"][:, column], True
    yield each("status", names.statuses, "applied"), MetricKind.AMOUNT, statuses[:, StatusMeasure.APPLIED], True
    yield each("status", names.statuses, "turns"), MetricKind.AMOUNT, statuses[:, StatusMeasure.TURNS], True
    for column, attribute in enumerate(names.attributes):
        kind = MetricKind.AMOUNT if column == LIFE else MetricKind.MEAN
        yield each("hero", names.heroes, attribute), kind, rows["final_tallies"][:, column], False
        for row, hero in enumerate(names.heroes):
            family = each("place", names.places, f"{hero}.{attribute}")
            yield family, kind, rows["conflict_tallies"][:, row, column], False


def find_metric(world: World, typed: str) -> tuple[str, MetricSpec]:
    """The metric's name as reports spell it, and its entry. Raises `PegasusError` with the nearest valid names."""
    metrics = metrics_of(world)
    name = match_metric_name(typed, metrics)
    return name, metrics[name]


def match_metric_name(typed: str, valid: Iterable[str]) -> str:
    """The valid name that the user means. Raises `PegasusError` with the nearest ones if there is none.

    Case does not count, unless it is all that tells two names apart. The same goes for `-` in place of `_`.
    """
    by_keyword: dict[str, list[str]] = {}
    for name in valid:
        by_keyword.setdefault(keyword(name), []).append(name)
    if matches := by_keyword.get(keyword(typed)):
        return next((name for name in matches if name.casefold() == typed.strip().casefold()), matches[0])
    wanted = keyword(typed)[:100]
    # People leave out the first part, as they may in a path: `5.lethality` for `place.5.lethality`.
    near = [name for name in by_keyword if name.endswith(f".{wanted}")][:_SUGGESTIONS]
    near = near or difflib.get_close_matches(wanted, by_keyword, _SUGGESTIONS, cutoff=0.6)
    near = near or difflib.get_close_matches(wanted, by_keyword, _SUGGESTIONS, cutoff=0)
    choices = " or ".join(f"'{by_keyword[name][0]}'" for name in near)
    raise PegasusError(f"there is no metric '{typed}'; did you mean {choices}?")


def estimate_all(names: Names, totals: Totals) -> dict[str, Estimate]:
    """Every metric's estimate, from the totals of a job."""
    ranked = [metric for metric in names.metrics if metric.needs_values]
    from_counts = {
        metric.id: _estimate_from_counts(totals.counts_of(index), metric.quantile)
        for index, metric in enumerate(ranked)
    }
    estimates: dict[str, Estimate] = {}
    for family, kind, rows, of_all_runs in _families(names):
        if kind is MetricKind.RATE:
            products = rows - PlaceMeasure.BATTLES_LOST + PlaceMeasure.LOST_TIMES_FOUGHT
            hits, events, both = (stats.sums(totals.tallies[each]) for each in (rows, _battles(rows), products))
            estimates |= zip(family, stats.RateSums(*hits, *events, both[0]).estimates(), strict=True)
        elif not kind.is_mean:
            estimates |= {name: from_counts[name] for name in family}
        else:
            tallies = totals.tallies_over_all_runs(rows) if of_all_runs else totals.tallies[rows]
            estimates |= zip(family, stats.estimates(kind, tallies), strict=True)
    return estimates


def _estimate_from_counts(counts: Array, quantile: float | None) -> Estimate:
    return stats.percentile(counts, quantile) if quantile else stats.deviation(counts["value"], counts["runs"])


def tallies_to_watch(metrics: Sequence[MetricSpec]) -> list[int]:
    """What the engine must observe for `values_per_run`."""
    return [metric.tally for metric in metrics] + [metric.events for metric in metrics if metric.events != NONE]


def values_per_run(metrics: Sequence[MetricSpec], observations: Array) -> Array:
    """Each run's value of each metric, from what the engine observed. NaN where a run does not count."""
    of_all_runs = np.array([metric.of_all_runs for metric in metrics], bool)
    values, events = observations[:, : len(metrics)], observations[:, len(metrics) :]
    values = np.where(np.isnan(values) & of_all_runs, 0, values)
    rates = [column for column, metric in enumerate(metrics) if metric.events != NONE]
    values[:, rates] += np.where(events > 0, events * _PER_EVENT, np.nan)
    return values


def own_figures(metrics: Iterable[MetricSpec], values: Array) -> Array:
    """From `values_per_run`, what each metric would come to in each run alone. Only a rate's value differs."""
    figures, rates = values.copy(), [column for column, metric in enumerate(metrics) if metric.events != NONE]
    with np.errstate(invalid="ignore"):
        figures[:, rates] = values[:, rates] % _PER_EVENT / (values[:, rates] // _PER_EVENT)
    return figures


def rate_sums(values: Array) -> stats.RateSums:
    """From a rate's values in the runs that count."""
    return stats.RateSums.of(values % _PER_EVENT, values // _PER_EVENT)


def estimate_from_values(metric: MetricSpec, values: Array) -> Estimate:
    """What `run` would report, from each run's value."""
    values = values[~np.isnan(values)]
    if not len(values):
        return stats.UNKNOWN
    if metric.kind is MetricKind.RATE:
        return rate_sums(values).estimates()[0]
    if not metric.kind.is_mean:
        return _estimate_from_counts(count_values(values), metric.quantile)
    return stats.estimates(metric.kind, stats.tallies_of(values[None]))[0]


def difference_from_values(metric: MetricSpec, before: Array, after: Array, risk: float = stats.RISK) -> Estimate:
    """How far the metric moved, from each run's value under two variants."""
    first, second = estimate_from_values(metric, before), estimate_from_values(metric, after)
    if not metric.kind.is_mean:
        return stats.unpaired_difference(first, second, risk)
    is_share = metric.kind is MetricKind.SHARE
    pairing = stats.Pairing(np.array([is_share]))
    pairing.add(before[:, None], after[:, None])
    return stats.paired_difference(first.value, second.value, float(pairing.spreads(risk)[0]), is_share)
