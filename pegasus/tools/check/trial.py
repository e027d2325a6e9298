"""Adds up a level's runs as they come, and remembers the ones worth replaying.

One look at one check.

Why a check failed: the places behind it, and a run that shows it.

Plays one scenario of one world until each of its checks is decided.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.reporting.wording import Labels, plural
from pegasus.results.metrics import Metric, metrics_of
from pegasus.stats import FEWEST, Evidence, MetricKind
from pegasus.tools.check import baseline
from pegasus.tools.check.bands import Band, Risks
from pegasus.tools.check.baseline import Baseline, lethalities
from pegasus.tools.check.findings import BORDERLINE, FAIL, PASS, Check, Lethality
from pegasus.world.limits import EPSILON
from pegasus.world.model import World
from pegasus.world.names import key

if TYPE_CHECKING:
    from pegasus.runner.pool import WorkerPool


class Ledger:
    """Its memory does not grow with the runs, except by one number a run for each percentile."""

    def __init__(self, metrics: Mapping[str, Metric]) -> None:
        self.metrics, self.runs = metrics, 0
        self._columns = {name: column for column, name in enumerate(metrics)}
        self._counts, self._totals, self._squares = np.zeros((3, len(metrics)))
        # Row 0 is for the greatest value, and row 1 for the least, negated.
        self._extremes = np.full((2, len(metrics)), -np.inf)
        self._extreme_runs = np.zeros((2, len(metrics)), np.int64)
        self._defeats = np.zeros(len(metrics), np.int64)
        self._kept: dict[str, list[Array]] = {
            name: [] for name, it in metrics.items() if it.kind is MetricKind.PERCENTILE
        }

    def add(self, values: Array) -> None:
        """The next runs: a row for each, and NaN where it does not count."""
        values = np.ascontiguousarray(values.T)
        seen = ~np.isnan(values)
        self._add_moments(np.where(seen, values, 0), seen)
        for row, signed in enumerate((values, -values)):
            signed = np.where(seen, signed, -np.inf)
            further = signed.max(axis=1) > self._extremes[row]
            self._extremes[row, further] = signed[further].max(axis=1)
            self._extreme_runs[row, further] = self.runs + 1 + signed[further].argmax(axis=1)
        fatal = (values == 1) & (values[self._columns["defeat"]] == 1)
        first = fatal.any(axis=1) & (self._defeats == 0)
        self._defeats[first] = self.runs + 1 + fatal[first].argmax(axis=1)
        for name, kept in self._kept.items():
            kept.append(values[self._columns[name], seen[self._columns[name]]])
        self.runs += values.shape[1]

    def _add_moments(self, values: Array, seen: Array) -> None:
        """Squares are taken about each chunk's own mean, so that large values lose no precision."""
        counts, totals = seen.sum(axis=1), values.sum(axis=1)
        means = totals / np.maximum(counts, 1)
        shift = means - self._totals / np.maximum(self._counts, 1)
        self._squares += (((values - means[:, None]) * seen) ** 2).sum(axis=1)
        self._squares += shift**2 * counts * self._counts / np.maximum(counts + self._counts, 1)
        self._counts += counts
        self._totals += totals

    def evidence(self, name: str) -> Evidence:
        metric, column = self.metrics[name], self._columns[name]
        runs = int(self._counts[column])
        if not runs:
            return Evidence(metric.kind, 0, math.nan)
        if metric.quantile is not None:
            ordered = np.sort(np.concatenate(self._kept[name]))
            rank = max(math.ceil(round(metric.quantile * runs, 6)), 1)
            return Evidence(metric.kind, runs, float(ordered[rank - 1]), quantile=metric.quantile, ordered=ordered)
        least, most = self.extremes(name)
        mean = min(max(float(self._totals[column]) / runs, least), most)
        return Evidence(metric.kind, runs, mean, math.sqrt(self._squares[column] / max(runs - 1, 1)), most - least)

    def extremes(self, name: str) -> tuple[float, float]:
        most, least = self._extremes[:, self._columns[name]].tolist()
        return 0.0 - least, most

    def extreme_run(self, name: str, greatest: bool) -> int | None:
        """The first run with the greatest value, or with the least."""
        return int(self._extreme_runs[0 if greatest else 1, self._columns[name]]) or None

    def first_defeat(self, lethality: str) -> int | None:
        """The first run that ended in defeat after a wipe in that place."""
        return int(self._defeats[self._columns[lethality]]) or None


class Judgement(NamedTuple):
    """`BORDERLINE` means that more runs may yet decide it."""

    verdict: str
    reason: str
    value: float | None = None
    bounds: tuple[float, float] | None = None
    too_high: bool = False


def judge(band: Band, ledger: Ledger, risks: Risks, enough: bool, last: bool) -> Judgement:
    """`enough` is whether the world's own number of runs has been played, and `last` whether no more will be."""
    seen = ledger.evidence(band.metric)
    if not seen.runs:
        return _unobserved(band, ledger.runs, risks, last)
    if band.allows_no_exception(seen.kind):
        return _without_exception(band, seen, ledger, risks, enough)
    if band.metric == "victory" and band.old_bounds[0] > 0 and not seen.value:
        # However few won before, a level that has become unwinnable is not within any tolerance.
        if (bounds := seen.bounds(risks.failing))[1] < band.old_bounds[0]:
            return Judgement(FAIL, "no run wins any more", seen.value, bounds)
        if not last:
            return Judgement(BORDERLINE, "no run has won yet")
    if band.old:
        seen = replace(seen, range=max(seen.range, band.old.range))  # rare long runs that this sample has not met yet
    slack = 0 if seen.kind is MetricKind.SHARE else EPSILON
    least, most = band.edges[0] - slack, band.edges[1] + slack

    wide = seen.bounds(risks.failing)
    if wide[0] > most or wide[1] < least:
        too_high = wide[0] > most
        return Judgement(FAIL, "too high" if too_high else "too low", seen.value, wide, too_high)

    (low, high), reason = seen.bounds(risks.passing), "inside its band"
    if seen.kind in (MetricKind.AMOUNT, MetricKind.MEAN) and seen.range <= EPSILON and enough and seen.runs >= FEWEST:
        # No number of runs would bring an interval inside an edge that a fixed value stands on.
        low, high = (
            seen.value if abs(seen.value - edge) <= EPSILON else bound
            for edge, bound in zip(band.edges, (low, high), strict=True)
        )
        reason = "the same in every run"
    if least <= low and high <= most:
        return Judgement(PASS, reason, seen.value, (low, high))
    reason = "too near the edge to tell" if seen.runs == ledger.runs else f"only {plural(seen.runs, 'run')} counted"
    return Judgement(BORDERLINE, reason, seen.value, wide, band.edges[1] - seen.value < seen.value - band.edges[0])


def exception(band: Band, ledger: Ledger) -> bool | None:
    """True if some run is above the band, False if one is below it, and None if all are inside."""
    least, most = ledger.extremes(band.metric)
    too_high = most > band.edges[1] + EPSILON
    return too_high if too_high or least < band.edges[0] - EPSILON else None


def _unobserved(band: Band, runs: int, risks: Risks, last: bool) -> Judgement:
    if not band.old:
        return Judgement(FAIL if last else BORDERLINE, "no run observed it")
    _, reach = Evidence(MetricKind.SHARE, runs, 0.0).bounds(risks.failing)
    if reach < band.old_reach:
        return Judgement(FAIL, "no run enters this place any more")
    return Judgement(BORDERLINE, "no run entered this place, but few did before")


def _without_exception(band: Band, seen: Evidence, ledger: Ledger, risks: Risks, enough: bool) -> Judgement:
    never = band.max == 0
    if (too_high := exception(band, ledger)) is not None:
        reason = "it should never happen" if never else "it should always happen"
        return Judgement(FAIL, reason, seen.value, seen.bounds(risks.failing), too_high)
    reason = f"in {'none' if never else 'all'} of {plural(seen.runs, 'run')}"
    if not enough:
        return Judgement(BORDERLINE, f"{reason}, but the world asks for more", seen.value, seen.bounds(risks.passing))
    return Judgement(PASS, reason, seen.value, seen.bounds(risks.passing))


_SHOWN = 3
_RISK = 0.025  # a place has moved when its 95% intervals, then and now, do not meet


class Blame:
    def __init__(self, world: World, ledger: Ledger, baseline: Baseline | None) -> None:
        self._ledger = ledger
        self._old = {key(name): old for name, old in baseline.metrics.items() if old.runs} if baseline else {}
        moved: list[tuple[float, Lethality]] = []
        deadly: list[tuple[float, Lethality]] = []
        for (id, name), metric in zip(Labels(world).places.items(), lethalities(world), strict=True):
            now, old = ledger.evidence(metric), self._old.get(key(metric))
            if now.value > 0:
                deadly.append((now.value * now.runs, Lethality(id, name, now.value, None)))
            if old and now.runs:
                (low, high), (old_low, old_high) = now.bounds(_RISK), old.bounds(_RISK)
                if low > old_high or high < old_low:
                    moved.append((abs(now.value - old.value), Lethality(id, name, now.value, old.value)))
        self._moved, self._deadly = (
            tuple(place for _, place in sorted(found, key=lambda it: -it[0])) for found in (moved, deadly)
        )
        self.places = (self._moved or self._deadly)[:_SHOWN]

    def run(self, metric: str, too_high: bool) -> int | None:
        """A level that has grown too hard is best shown by the way of losing that has grown most."""
        if metric == "victory" and not too_high:
            losses = [name for name in OUTCOMES if name != metric and self._ledger.evidence(name).value > 0]
            if losses:
                return self.run(max(losses, key=self._rise), too_high=True)
        if metric == "defeat" and too_high:
            risen = [place for place in self._moved if place.value > (place.baseline or 0)]
            for place in (*risen, *self._deadly):
                if run := self._ledger.first_defeat(f"place.{place.place}.lethality"):
                    return run
        return self._ledger.extreme_run(metric, too_high)

    def _rise(self, outcome: str) -> float:
        return self._ledger.evidence(outcome).value - (self._old[outcome].value if self._old else 0)


MAX_RUNS = 200_000
_SECOND_LOOK = 1_000  # at the soonest, since every look widens every interval
_CELLS = 4_000_000  # runs by metrics in one sample, which bounds the memory of a world with thousands of places
_FEWEST_IN_A_SAMPLE = 2_000


def looks_for(world: World, max_runs: int | None) -> list[int]:
    """After how many runs to look: the world's own number, then twice as many each time."""
    last = max_runs or max(MAX_RUNS, world.settings.runs)
    looks = [min(world.settings.runs, last)]
    while looks[-1] < last:
        looks.append(min(max(2 * looks[-1], _SECOND_LOOK), last))
    return looks


def _is_a_place_within_noise(band: Band, judgement: Judgement) -> bool:
    """Chance alone often leaves a place that few runs enter undecided, and must not fail a strict job."""
    if judgement.verdict != BORDERLINE or not band.old or band.metric in baseline.OVERALL:
        return False
    low, high = judgement.bounds or (0, 1)
    return low <= band.old_bounds[1] and high >= band.old_bounds[0]


@dataclass
class Trial:
    world: World
    bands: Sequence[Band]
    baseline: Baseline | None
    looks: Sequence[int]
    risks: Risks
    untold: list[str] = field(default_factory=list)  # the lethalities that too few runs left undecided
    _decided: dict[Band, Check] = field(default_factory=dict)

    @cached_property
    def _ledger(self) -> Ledger:
        catalogue = metrics_of(self.world)
        names = [*baseline.metrics_kept(self.world), *(band.metric for band in self.bands)]
        return Ledger({name: catalogue[name] for name in names})

    def checks(self, crew: "WorkerPool", progress: Callable[[int, int], None] | None) -> list[Check]:
        decided = self._decided
        for look in self.looks:
            if len(decided) == len(self.bands):
                break
            self._play(look, crew, progress)
            enough, last = look >= self.world.settings.runs, look == self.looks[-1]
            blame = None
            for band in (band for band in self.bands if band not in decided):
                judgement = judge(band, self._ledger, self.risks, enough, last)
                if judgement.verdict == PASS and band.is_loose and band.metric in baseline.OVERALL:
                    reason = "the baseline has too few runs for this tolerance; update it with a higher --max-runs"
                    decided[band] = self._check(band, judgement._replace(verdict=BORDERLINE, reason=reason))
                elif judgement.verdict == PASS:
                    decided[band] = self._check(band, judgement)
                elif last and _is_a_place_within_noise(band, judgement):
                    self.untold.append(band.metric)
                elif last or judgement.verdict != BORDERLINE:
                    blame = blame or Blame(self.world, self._ledger, self.baseline)
                    replay = self.world.replay_command(blame.run(band.metric, judgement.too_high) or 1)
                    decided[band] = replace(self._check(band, judgement), replay=replay, places=blame.places)
        return [decided[band] for band in self.bands if band in decided]

    def late_exceptions(self) -> Iterator[tuple[str, str]]:
        """Each "never" or "always" that passed, but that a run beyond the world's own broke, with how to replay it."""
        for band, check in self._decided.items():
            if check.verdict == PASS and band.allows_no_exception(self._ledger.metrics[band.metric].kind):
                too_high = exception(band, self._ledger)
                if too_high is not None:
                    yield band.metric, self.world.replay_command(self._ledger.extreme_run(band.metric, too_high) or 1)

    def new_baseline(self, crew: "WorkerPool", progress: Callable[[int, int], None] | None) -> Baseline:
        self._play(self.looks[-1], crew, progress)
        metrics = {name: self._ledger.evidence(name) for name in baseline.metrics_kept(self.world)}
        return Baseline(self._ledger.runs, self.world.settings.seed, metrics)

    def _play(self, until: int, crew: "WorkerPool", progress: Callable[[int, int], None] | None) -> None:
        from pegasus.runner.pool import Sample

        ledger, before = self._ledger, self._ledger.runs
        size = max(_CELLS // len(ledger.metrics), _FEWEST_IN_A_SAMPLE)

        def samples() -> Iterator[Sample]:
            for done in range(before, until, size):
                yield Sample(self.world, tuple(ledger.metrics), min(size, until - done), done + 1)

        for _, values in crew.observe(samples(), (lambda done: progress(before + done, until)) if progress else None):
            ledger.add(values)

    def _check(self, band: Band, judgement: Judgement) -> Check:
        low, high = (bound if math.isfinite(bound) else None for bound in judgement.bounds or (math.nan, math.nan))
        return Check(
            file=self.world.origin.file,
            scenario=self.world.origin.scenario,
            metric=band.metric,
            is_share=self._ledger.metrics[band.metric].kind is MetricKind.SHARE,
            source=band.source,
            against="baseline" if band.old else "expect",
            min=band.min,
            max=band.max,
            baseline=band.old.value if band.old else None,
            verdict=judgement.verdict,
            reason=judgement.reason,
            runs=self._ledger.runs,
            value=judgement.value,
            low=low,
            high=high,
        )
