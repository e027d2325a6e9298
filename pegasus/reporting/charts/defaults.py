"""Decides which charts and attributes are worth drawing for a result, when nobody has named any."""

import numpy as np

from pegasus.reporting import analysis, pacing
from pegasus.reporting.reader import ResultReader
from pegasus.world.names import key
from pegasus.world.schema import ATTRIBUTES

_WHOLE = 0.995  # a pie with a slice this large is a plain ring
_RARE_ROUTE = 0.01  # if the commonest route is rarer than this, no route stands out


def pointless_charts(result: ResultReader) -> dict[str, str]:
    """The charts that would say nothing about this result, each with the reason."""
    summary, endings = result.summary, result.ending_counts / result.summary.runs
    is_long = pacing.is_long_game(result)
    routes = analysis.repeated_routes(summary)
    commonest = routes[0].runs / summary.runs if routes else 0
    rules = [
        (endings.sum(axis=0).max() >= _WHOLE, "runs end with the same outcome", ["outcomes"]),
        (endings.sum(axis=1).max() >= _WHOLE, "runs end in the same place", ["endings-pie"]),
        (np.count_nonzero(endings.any(axis=1)) == 1, "runs end in the same place", ["endings"]),
        (summary.value("victory") == 1, "every run is won", ["victory-by-route", "victory-by-item"]),
        (commonest < _RARE_ROUTE, "no route stands out", ["route", "routes", "victory-by-route"]),
        (commonest == 1, "every run takes the same route", ["routes", "victory-by-route"]),
        (not is_long, "parties seldom fight twice in one place, and there is no clock", ["timeline", "time"]),
        (is_long, "the charts of pacing say more of a long game", ["means", "scatter", "turns"]),
        (not summary.value("retries"), "no party tries again after a wipe", ["attempts"]),
        (not pacing.money(result.world), "the world has no money", ["gold"]),
        (pacing.money(result.world) in result.world.quiet_attributes, "the money is quiet", ["gold"]),
    ]
    pointless: dict[str, str] = {}
    for applies, reason, charts in rules:
        for chart in charts if applies else ():
            pointless.setdefault(chart, reason)
    return pointless


def attributes_to_draw(result: ResultReader) -> list[str]:
    """Life, and the attributes that vary."""
    attributes = list(dict.fromkeys(["life", *varying_attributes(result)]))
    if pacing.is_long_game(result):  # its heroes' growth says more than their life, which rises and falls
        attributes.insert(2, attributes.pop(0))
    return attributes


def varying_attributes(result: ResultReader) -> list[str]:
    """The attributes that differ for some hero between places or between runs, the most informative first."""

    def varies(hero: str, attribute: str) -> bool:
        # An attribute that differs between runs has an interval whose ends differ from its mean.
        estimates = [result.place_metric(place, f"{hero}.{attribute}") for place in result.reached_places]
        estimates.append(result.summary.metrics[f"hero.{hero}.{attribute}"])
        figures = {figure for estimate in estimates for figure in estimate}
        return len(figures - {None}) > 1

    def rank(name: str) -> tuple[bool, ...]:
        # Level and gold lead. The designer's own attributes say more than the built-in ones, and live ones come last,
        # being often just a roll.
        return key(name) != "level", name != pacing.money(world), name in world.live, name in ATTRIBUTES

    world = result.world
    ranked = sorted((name for name in world.attributes if name not in world.quiet_attributes), key=rank)
    return [name for name in ranked if any(varies(hero, name) for hero in result.hero_ids)]
