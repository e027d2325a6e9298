"""Builds the grid of variants that a sweep asks for, and plays each one."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError
from pegasus.results.metrics import Measure, find_metric
from pegasus.results.summary import SampleInfo, Summary
from pegasus.stats import UNKNOWN, Estimate
from pegasus.tools.study.sampler import Sampler, make_variant, sample_info
from pegasus.tools.study.vary import Vary, read_varied_paths
from pegasus.world.model import World
from pegasus.world.values import Setting, as_setting

_MAX_VARIANTS = 10_000


@dataclass(frozen=True)
class SweepData:
    """All that the screen, the page and the CSV file are made from."""

    sample: SampleInfo
    axes: dict[str, tuple[str, ...]]  # the values of each path, which is spelt with its operator
    measures: tuple[Measure, ...]  # the chosen metrics
    figures: Array  # for each variant and chosen metric: value, low and high, with NaN for what is unknown

    def combinations(self) -> Iterator[tuple[str, ...]]:
        """Each variant's values, in the order of `figures`: the last path changes fastest."""
        return product(*self.axes.values())

    def estimate(self, variant: int, metric: int) -> Estimate:
        return Estimate(*(None if math.isnan(figure) else figure for figure in self.figures[variant, metric].tolist()))


class VariantGrid:
    """Every combination of the varied values. Making a grid refuses any mistake in it, before a run is played."""

    def __init__(self, world: World, vary: Vary, metrics: Sequence[str]) -> None:
        self._world = world
        self._axes = {varied.label: varied.read_values(_MAX_VARIANTS) for varied in read_varied_paths(world, vary)}
        self._size = size = math.prod(map(len, self._axes.values()))
        if size > _MAX_VARIANTS:
            shape = " x ".join(f"{len(values):,}" for values in self._axes.values())
            raise PegasusError(f"this grid has {size:,} variants ({shape}); a sweep has at most {_MAX_VARIANTS:,}")
        chosen = dict(find_metric(world, metric) for metric in metrics)
        self._measures = tuple(Measure(name, metric.kind.is_share) for name, metric in chosen.items())
        for _ in self._worlds():  # each variant is loaded now to check it, but they are too many to keep
            pass

    def play(self, sampler: Sampler, on_summary: Callable[[dict[str, Setting], Summary], None]) -> SweepData:
        """Hands each variant's settings and whole summary to `on_summary`, and keeps only the chosen metrics."""
        sampler.expected_runs = self._size * self._world.settings.runs
        figures = np.empty((self._size, len(self._measures), 3))
        for row, texts, summary in zip(figures, self._combinations(), sampler.summaries(self._worlds()), strict=True):
            row[:] = np.array([summary.metrics.get(measure.name, UNKNOWN) for measure in self._measures], float)
            on_summary({label: as_setting(text) for label, text in texts.items()}, summary)
        return SweepData(sample_info(self._world), self._axes, self._measures, figures)

    def _combinations(self) -> Iterator[dict[str, str]]:
        return (dict(zip(self._axes, values, strict=True)) for values in product(*self._axes.values()))

    def _worlds(self) -> Iterator[World]:
        for texts in self._combinations():
            yield make_variant(self._world, [f"{label}={text}" for label, text in texts.items()])
