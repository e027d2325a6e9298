"""Plays every variant of a grid."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError
from pegasus.results.metrics import Measure, find_metric
from pegasus.results.summary import SampleInfo, Setting, Summary
from pegasus.stats import UNKNOWN, Estimate, MetricKind
from pegasus.tools.study import vary
from pegasus.tools.study import vary as varying
from pegasus.tools.study.sampler import Sampler, played, variant
from pegasus.world.model import World


@dataclass(frozen=True)
class Swept:
    played: SampleInfo
    axes: dict[str, tuple[str, ...]]  # each path's values, as typed; the last path changes fastest
    measures: tuple[Measure, ...]
    figures: Array  # by variant and measure: value, low and high, with NaN for the unknown

    def points(self) -> Iterator[tuple[str, ...]]:
        return product(*self.axes.values())

    def estimate(self, variant: int, measure: int) -> Estimate:
        return Estimate(*(None if figure != figure else figure for figure in self.figures[variant, measure].tolist()))


VARIANTS = 10_000


class Grid:
    """Making one refuses every mistake, before any run is played."""

    def __init__(self, world: World, vary: vary.Vary, metrics: Sequence[str]) -> None:
        self.world = world
        self.axes = {varied.label: varied.values(VARIANTS) for varied in varying.read(world, vary)}
        self.size = math.prod(map(len, self.axes.values()))
        if self.size > VARIANTS:
            shape = " x ".join(f"{len(values):,}" for values in self.axes.values())
            raise PegasusError(f"this grid has {self.size:,} variants ({shape}); a sweep has at most {VARIANTS:,}")
        found = dict(find_metric(world, metric) for metric in metrics)
        self.measures = tuple(Measure(name, metric.kind is MetricKind.SHARE) for name, metric in found.items())
        for _ in self._worlds():
            pass

    def play(self, sampler: Sampler, keep: Callable[[dict[str, Setting], Summary], None]) -> Swept:
        """Whole summaries go to `keep`; only the chosen metrics' figures stay in memory."""
        sampler.expected = self.size * self.world.settings.runs
        figures = np.empty((self.size, len(self.measures), 3))
        for row, point, summary in zip(figures, self._points(), sampler.summaries(self._worlds()), strict=True):
            row[:] = np.array([summary.metrics.get(name, UNKNOWN) for name, _ in self.measures], float)
            keep({label: vary.setting(text) for label, text in point.items()}, summary)
        return Swept(played(self.world), self.axes, self.measures, figures)

    def _points(self) -> Iterator[dict[str, str]]:
        return (dict(zip(self.axes, values, strict=True)) for values in product(*self.axes.values()))

    def _worlds(self) -> Iterator[World]:
        return (variant(self.world, [f"{label}={text}" for label, text in at.items()]) for at in self._points())
