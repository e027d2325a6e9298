"""Names every metric, and says over which runs it is taken."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pegasus.engine.tables.codes import LIFE, OUTCOMES, HeroMeasure, ItemMeasure, PlaceMeasure, RunMeasure, words
from pegasus.engine.tables.names import Names
from pegasus.engine.tables.rows import Array
from pegasus.results.intervals import amount, mean, share
from pegasus.results.totals import Totals, with_zeros

Interval = Callable[[Array], tuple[Array, Array, Array]]


class Estimate(NamedTuple):
    """A figure and its 95% interval. `None` stands for what the runs could not show."""

    value: float | None
    low: float | None
    high: float | None


def estimate(names: Names, totals: Totals) -> dict[str, Estimate]:
    metrics = {}
    for family, interval, tally in _families(names, totals):
        for name, *figures in zip(family, *(column.tolist() for column in interval(tally)), strict=True):
            metrics[name] = Estimate(*(figure + 0.0 if math.isfinite(figure) else None for figure in figures))
    return metrics


def _families(names: Names, totals: Totals) -> Iterator[tuple[Sequence[str], Interval, Array]]:
    tallies = totals.tallies
    places, heroes, items = tallies["place_tallies"], tallies["hero_tallies"], tallies["item_tallies"]

    def of_all_runs(tally: Array) -> Array:
        return with_zeros(tally, totals.runs)

    def each(kind: str, ids: Sequence[str], ending: str) -> list[str]:
        return [f"{kind}.{id}.{ending}" for id in ids]

    yield OUTCOMES, share, of_all_runs(tallies["outcome_tallies"])
    yield words(RunMeasure), amount, tallies["run_tallies"]
    yield each("place", names.places, "reached"), share, of_all_runs(places[:, PlaceMeasure.REACHED])
    yield each("place", names.places, "ended"), share, of_all_runs(places[:, PlaceMeasure.ENDED])
    yield each("place", names.places, "lethality"), share, places[:, PlaceMeasure.LETHALITY]
    yield each("place", names.places, "turns"), amount, places[:, PlaceMeasure.TURNS]
    yield each("hero", names.heroes, "survived"), share, heroes[:, HeroMeasure.SURVIVED]
    yield each("hero", names.heroes, "dealt"), amount, heroes[:, HeroMeasure.DEALT]
    yield each("hero", names.heroes, "taken"), amount, heroes[:, HeroMeasure.TAKEN]
    yield each("item", names.items, "found"), amount, of_all_runs(items[:, ItemMeasure.FOUND])
    yield each("item", names.items, "used"), amount, of_all_runs(items[:, ItemMeasure.USED])
    for column, attribute in enumerate(names.attributes):
        interval = amount if column == LIFE else mean
        yield each("hero", names.heroes, attribute), interval, tallies["final_tallies"][:, column]
        for row, hero in enumerate(names.heroes):
            tally = tallies["conflict_tallies"][:, row, column]
            yield each("place", names.places, f"{hero}.{attribute}"), interval, tally
