"""Plays the variants, and measures how far each metric of each one is from the first variant's.

Each world is played once for its summary. Those that can be paired with the first are then played again beside it, run
for run, which narrows the intervals. docs/statistics.md gives the method.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pegasus.engine.layout.build import build
from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.reporting.wording import Labels
from pegasus.results.metrics import Measure, metrics_of
from pegasus.results.summary import Summary
from pegasus.stats import (
    NO_CHANGE,
    UNKNOWN,
    Estimate,
    MetricKind,
    Pairing,
    is_clear,
    paired_difference,
    unpaired_difference,
    widened,
)
from pegasus.tools.study.places import PlaceNames
from pegasus.tools.study.sampler import Sampler
from pegasus.world.model import EXPERT, World
from pegasus.world.policy import Policy, noise_between
from pegasus.world.values import ValueChange, changed_values, scenario_note

Verdict = Literal["easier", "harder", "no clear change"]

_UNPAIRED = (MetricKind.PERCENTILE, MetricKind.DEVIATION)  # nor is a danger, but every world has those
_BLOCK_CELLS = 1_000_000  # runs times metrics in one block of paired runs, which bounds the memory used
_MAX_PAIRED_METRICS = 5_000  # a huge world has a million metrics, nearly all about one hero in one place


@dataclass
class Variant:
    """A world to play, or a stored result. A result has no world if its `world.xml` no longer loads."""

    label: str
    world: World | None
    stored: Summary | None = None
    why_unplayable: str | None = None  # why playing a stored result again cannot be trusted to give the same runs

    @property
    def policy(self) -> Policy | None:
        return self.world.policy if self.world else None


@dataclass(frozen=True)
class VariantResult:
    """One variant's figures, and how it differs from the first variant."""

    label: str
    summary: Summary
    differences: dict[str, Estimate]
    why_unpaired: str | None = None
    changed_values: tuple[ValueChange, ...] = ()  # empty unless both worlds are known
    identical: bool = False  # the engine cannot tell it from the first
    scenario_note: str = ""

    @property
    def verdict(self) -> Verdict:
        victory = self.differences["victory"]
        if not is_clear(victory):
            return "no clear change"
        return "easier" if (victory.value or 0) > 0 else "harder"


@dataclass(frozen=True)
class ComparisonData:
    """All that the screen, the page and the JSON are made from."""

    variants: tuple[VariantResult, ...]
    shares: frozenset[str]  # the metrics that are shown as percentages
    place_names: dict[str, str]  # by id
    places: PlaceNames
    requested: tuple[str, ...]  # the metrics to show whether they moved or not
    percentiles: tuple[str, ...]  # the world's own metrics that are never paired
    overrides: tuple[str, ...]  # those applied to every variant that is not a stored result
    has_stored: bool
    policy: Policy | None  # that of the first variant that the expert plays

    def measure(self, name: str) -> Measure:
        return Measure(name, name in self.shares)


def compare_variants(
    variants: Sequence[Variant], requested: tuple[str, ...], overrides: tuple[str, ...], sampler: Sampler
) -> ComparisonData:
    _learn(variants, sampler)
    worlds = [variant.world for variant in variants if variant.world]
    unplayed = [variant.world for variant in variants if variant.world and not variant.stored]
    sampler.expected_runs = sum(world.settings.runs for world in (*unplayed, *worlds))
    new_summaries = iter(list(sampler.summaries(unplayed)))
    summaries = [variant.stored or next(new_summaries) for variant in variants]
    kinds = {name: metric.kind for world in worlds for name, metric in metrics_of(world).items()}
    shares = frozenset(name for summary in summaries for name in summary.metrics if _is_share(name, kinds))

    first, base = variants[0], summaries[0]
    reasons = [_why_unpaired(first, base, *other) for other in zip(variants, summaries, strict=True)]
    pairable = {at: variant.world for at, variant in enumerate(variants) if variant.world and not reasons[at]}
    to_pair = {at: world for at, world in pairable.items() if at and not _play_alike(pairable[0], world)}
    pairs = _PairedRuns(pairable[0], to_pair, requested, sampler) if to_pair else None

    results = [VariantResult(first.label, base, {})]
    for at in range(1, len(variants)):
        variant, summary, reason, spreads = variants[at], summaries[at], reasons[at], {}
        if pairs and at in to_pair:
            reason = pairs.disagreement(at, (first.label, base), (variant.label, summary))
            spreads = {} if reason else pairs.spreads(at)
        elif not reason and summary.metrics != base.metrics:
            reason = "the same world and dice gave other figures when it was stored"
        identical = not reason and at not in to_pair
        differences = {
            name: widened(
                _difference(base.metrics[name], after, identical, spreads.get(name), name in shares),
                noise_between(first.policy, variant.policy, name),
                *((-1, 1) if name in shares else ()),
            )
            for name, after in summary.metrics.items()
            if name in base.metrics
        }
        changes = changed_values(first.world, variant.world) if first.world and variant.world else ()
        note = scenario_note(variant.world) if variant.world else ""
        results.append(VariantResult(variant.label, summary, differences, reason, changes, identical, note))

    # The worlds are reversed so that, where they name a place differently, the earliest one's name is kept.
    place_names = {id: name for world in reversed(worlds) for id, name in Labels(world).places.items()}
    percentiles = tuple(name for name in base.metrics if kinds.get(name) in _UNPAIRED)
    has_stored = any(variant.stored for variant in variants)
    places = PlaceNames(*worlds)
    policy = next((variant.policy for variant in variants if variant.policy), None)
    return ComparisonData(
        tuple(results), shares, place_names, places, requested, percentiles, overrides, has_stored, policy
    )


def _learn(variants: Sequence[Variant], sampler: Sampler) -> None:
    """Gives a policy to each world that the expert plays. Those named like the first of them start from its policy."""
    played = [(it, it.world) for it in variants if it.world and it.world.settings.player == EXPERT]
    if not played:
        return
    base = sampler.with_policy(played[0][1])
    others = [replace(it, base_policy=base.policy) if it.name == base.name else it for _, it in played[1:]]
    for (variant, _), world in zip(played, [base, *sampler.with_policies(others)], strict=True):
        variant.world = world


def _is_share(name: str, kinds: dict[str, MetricKind]) -> bool:
    """A metric that only a result without a world has is judged by its name."""
    if name in kinds:
        return kinds[name].is_share
    return name in OUTCOMES or name.rpartition(".")[2] in ("reached", "ended", "lethality", "danger", "survived")


def _why_unpaired(first: Variant, base: Summary, other: Variant, summary: Summary) -> str | None:
    if base.seed != summary.seed:
        return f"their seeds differ ({base.seed} and {summary.seed})"
    return first.why_unplayable or other.why_unplayable


def _play_alike(one: World, other: World) -> bool:
    """Whether the engine cannot tell two worlds apart, so that every difference is known to be 0."""
    a, b = build(one), build(other)
    return (
        (one.settings.runs, metrics_of(one), a.strategies) == (other.settings.runs, metrics_of(other), b.strategies)
        and (one.policy and one.policy.digest) == (other.policy and other.policy.digest)
        and np.array_equal(a.cells, b.cells, equal_nan=True)
        and all(np.array_equal(rows, b.level[name]) for name, rows in a.level.items())
    )


def _difference(before: Estimate, after: Estimate, identical: bool, spread: float | None, is_share: bool) -> Estimate:
    """`spread` is half the width of the paired interval, or `None` if this metric was not paired."""
    if identical:
        return UNKNOWN if before.value is None else NO_CHANGE
    return (
        unpaired_difference(before, after)
        if spread is None
        else paired_difference(before.value, after.value, spread, is_share)
    )


class _PairedRuns:
    """Plays the first world beside the others, a block of runs at a time. Others are keyed by their position."""

    def __init__(self, first: World, others: dict[int, World], requested: tuple[str, ...], sampler: Sampler) -> None:
        catalogue = metrics_of(first)
        names = [name for name, metric in catalogue.items() if metric.kind.is_mean]
        # If there are too many, the requested metrics are kept first, and then the most general ones.
        names = sorted(names, key=lambda name: (name not in requested, name.count(".")))[:_MAX_PAIRED_METRICS]
        self._names, self._pairings, columns = {}, {}, {}
        for at, world in others.items():
            own = metrics_of(world)
            columns[at] = [column for column, name in enumerate(names) if name in own and own[name].kind.is_mean]
            self._names[at] = tuple(names[column] for column in columns[at])
            is_share = np.array([catalogue[name].kind is MetricKind.SHARE for name in self._names[at]])
            self._pairings[at] = Pairing(is_share)

        sides = [(first, tuple(names)), *((world, self._names[at]) for at, world in others.items())]
        blocks = _play_blocks(sides, _BLOCK_CELLS // len(names), sampler)
        for before in blocks:
            for at, pairing in self._pairings.items():
                pairing.add(before[:, columns[at]], next(blocks))

    def spreads(self, at: int) -> dict[str, float]:
        """Half the width of each paired difference's interval, by metric."""
        return dict(zip(self._names[at], self._pairings[at].spreads().tolist(), strict=True))

    def disagreement(self, at: int, *sides: tuple[str, Summary]) -> str | None:
        """Says which side's summary the paired runs fail to reproduce, if any. Pairing would then be unsound."""
        for (label, summary), means in zip(sides, self._pairings[at].means().tolist(), strict=True):
            for name, mean in zip(self._names[at], means, strict=True):
                stored = summary.metrics.get(name, UNKNOWN).value
                if stored is not None and not math.isclose(stored, mean, rel_tol=1e-6, abs_tol=1e-6):
                    return f"playing {label} again does not give its stored figures"
        return None


def _play_blocks(sides: Sequence[tuple[World, tuple[str, ...]]], size: int, sampler: Sampler) -> Iterator[Array]:
    """Yields each world's first `size` runs, then each one's next, and so on. A world that runs out gives NaN."""
    from pegasus.runner.pool import Sample  # slow to import

    longest = max(world.settings.runs for world, _ in sides)

    def samples() -> Iterator[Sample]:
        for done in range(0, longest, size):
            yield from (Sample(world, names, min(size, world.settings.runs - done), done + 1) for world, names in sides)

    values = sampler.values(sample for sample in samples() if sample.runs > 0)
    for sample in samples():
        block = np.full((min(size, longest - sample.first + 1), len(sample.metrics)), np.nan)
        if sample.runs > 0:
            block[: sample.runs] = next(values)
        yield block
