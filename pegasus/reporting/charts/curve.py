"""The difficulty curve of a batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pegasus.reporting import pictures
from pegasus.reporting.charts import canvas, parts
from pegasus.reporting.charts.parts import Drawn
from pegasus.reporting.wording import percent
from pegasus.stats import Estimate

_WIDTH, _FEW, _SPOKEN = 11.0, 8, 20


class Point(NamedTuple):
    file: str
    name: str
    scenario: str
    victory: Estimate


def draw(points: Sequence[Point]) -> Drawn:
    """A line for each scenario, across the worlds; or one line across the scenarios of a lone world."""
    if len({point.file for point in points}) == 1:
        points = [Point(point.scenario, point.scenario, "", point.victory) for point in points]
    names = {point.file: point.name for point in points}
    scenarios = list(dict.fromkeys(point.scenario for point in points))
    covers = "All runs of each, with 95% intervals; lower is harder"
    figure, axes = canvas.chart("The difficulty curve", covers, 3.8, canvas.WIDTH if len(names) <= _FEW else _WIDTH)
    entries = []
    for at, scenario in enumerate(scenarios):
        known = {point.file: point.victory for point in points if point.scenario == scenario}
        value, low, high = np.array([known.get(file, (None,) * 3) for file in names], float).T
        colour = pictures.colour(at) if len(scenarios) > 1 else pictures.OUTCOMES["victory"]
        axes.plot(value, color=colour, marker=pictures.marker(at), markersize=6 if len(names) <= 60 else 3)
        axes.vlines(range(len(names)), low, high, colour, linewidth=1.2)
        entries.append((scenario, colour, pictures.marker(at)))
    parts.columns(figure, axes, list(names.values()))
    canvas.as_percent(axes.yaxis)
    axes.set(ylim=(-0.03, 1.03), ylabel="Victory")
    if len(scenarios) > 1:
        parts.legend(figure, entries)
    alt = ", ".join(f"{point.name} {percent(point.victory.value)}" for point in points[:_SPOKEN])
    return Drawn(figure, f"Line chart of victory across the batch: {alt}{' and more' * (len(points) > _SPOKEN)}.")
