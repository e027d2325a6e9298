"""Decides which charts are worth drawing for a result, when neither the user nor the world has named any."""

import numpy as np

from pegasus.reporting import analysis, pacing
from pegasus.reporting.reader import ResultReader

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
        (not is_long, "parties do not come back to places, and there is no clock", ["timeline", "time"]),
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
