"""Builds the grid of variants that a sweep asks for, and plays each one."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError
from pegasus.reporting.wording import player_name
from pegasus.results.metrics import Measure, find_metric
from pegasus.results.summary import SampleInfo, Summary
from pegasus.stats import UNKNOWN, Estimate
from pegasus.strategies.registry import vocabulary
from pegasus.tools.study.places import PlaceNames
from pegasus.tools.study.players import expert_notes
from pegasus.tools.study.sampler import Sampler, find_scenario, make_variant, sample_info
from pegasus.tools.study.vary import Vary, read_varied_paths
from pegasus.world.load import load
from pegasus.world.model import BASE, World
from pegasus.world.values import Setting, as_setting

_MAX_VARIANTS = 10_000


@dataclass(frozen=True)
class SweepData:
    """All that the screen, the page and the CSV file are made from."""

    sample: SampleInfo
    places: PlaceNames
    scenarios: tuple[str, ...]
    axes: dict[str, tuple[str, ...]]  # the values of each path, which is spelt with its operator
    measures: tuple[Measure, ...]  # the chosen metrics
    figures: Array  # for each variant and chosen metric: value, low and high, with NaN for what is unknown
    notes: tuple[str, ...]

    @property
    def columns(self) -> list[tuple[str, tuple[str, ...]]]:
        """The heading and values of all that varies, such as `boss.life*=`. Several scenarios come first."""
        paths = [(f"{label}=" if label[-1] in "+-*" else label, values) for label, values in self.axes.items()]
        return [("scenario", self.scenarios), *paths] if len(self.scenarios) > 1 else paths

    def combinations(self) -> Iterator[tuple[str, ...]]:
        """Each variant's value in each column, in the order of `figures`: the last path changes fastest."""
        return product(*(values for _, values in self.columns))

    def estimate(self, variant: int, metric: int) -> Estimate:
        return Estimate(*(None if math.isnan(figure) else figure for figure in self.figures[variant, metric].tolist()))


class VariantGrid:
    """Every combination of the varied values. Making a grid refuses any mistake in it, before a run is played."""

    def __init__(self, world: World, scenarios: Sequence[str], vary: Vary, metrics: Sequence[str]) -> None:
        names = dict.fromkeys(find_scenario(world, name) for name in scenarios)
        self._scenarios = [_in_scenario(world, name) for name in names] or [world]
        varied = read_varied_paths(world, vary)
        self._axes = {each.label: each.read_values(_MAX_VARIANTS) for each in varied}
        lengths = [len(names)] * (len(names) > 1) + [len(values) for values in self._axes.values()]
        self._size = size = math.prod(lengths)
        if size > _MAX_VARIANTS:
            shape = " x ".join(f"{length:,}" for length in lengths)
            raise PegasusError(f"this grid has {size:,} variants ({shape}); a sweep has at most {_MAX_VARIANTS:,}")
        chosen = dict(find_metric(self._scenarios[0], metric) for metric in metrics)
        self._measures = tuple(Measure(name, metric.kind.is_share) for name, metric in chosen.items())
        for _ in self._worlds():  # each variant is loaded now to check it, but they are too many to keep
            pass

    def play(self, sampler: Sampler, on_summary: Callable[[dict[str, Setting], Summary], None]) -> SweepData:
        """Hands each variant's settings and whole summary to `on_summary`, and keeps only the chosen metrics."""
        self._scenarios = sampler.with_policies(self._scenarios)  # from which the expert starts on each variant
        first = self._scenarios[0]
        sampler.expected_runs = self._size * first.settings.runs
        figures = np.empty((self._size, len(self._measures), 3))
        played_by, experts_notes = set(), dict[str, None]()
        for row, (_, texts), summary in zip(
            figures, self._combinations(), sampler.summaries(self._worlds()), strict=True
        ):
            row[:] = np.array([summary.metrics.get(measure.name, UNKNOWN) for measure in self._measures], float)
            on_summary({label: as_setting(text) for label, text in texts.items()}, summary)
            played_by.add((summary.player, summary.skill))
            experts_notes |= dict.fromkeys(summary.notes[:1])  # the others may not hold for every variant
        scenarios = tuple(world.origin.scenario for world in self._scenarios)
        sample = replace(sample_info(first), scenario=BASE) if len(scenarios) > 1 else sample_info(first)
        players = [player_name(world.settings.player, world.settings.skill) for world in self._scenarios]
        notes = []
        if len(set(players)) > 1:
            sample = replace(sample, player="by scenario", skill=1.0)
            notes.append(f"Players: {', '.join(f'{who} in {it}' for it, who in zip(scenarios, players, strict=True))}.")
        else:
            player, skill = played_by.pop() if len(played_by) == 1 else ("by variant", 1.0)
            sample = replace(sample, player=player, skill=skill)
        if policy := next((world.policy for world in self._scenarios if world.policy), None):
            notes += expert_notes(policy, self._measures, "The intervals leave that out.")
        else:
            notes += experts_notes
        return SweepData(sample, PlaceNames(first), scenarios, self._axes, self._measures, figures, tuple(notes))

    def _combinations(self) -> Iterator[tuple[World, dict[str, str]]]:
        for world in self._scenarios:
            for values in product(*self._axes.values()):
                yield world, dict(zip(self._axes, values, strict=True))

    def _worlds(self) -> Iterator[World]:
        for world, texts in self._combinations():
            yield make_variant(world, [f"{label}={text}" for label, text in texts.items()])


def _in_scenario(world: World, name: str) -> World:
    """The world as `--scenario` would load it in place of its own scenario, with the same runs and dice."""
    if name == world.origin.scenario:
        return world
    other = load(Path(world.source.file), replace(world.origin, scenario=name), vocabulary())
    return replace(other, settings=replace(other.settings, runs=world.settings.runs, seed=world.settings.seed))
