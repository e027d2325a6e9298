"""Plays one scenario until each of its checks is decided, and finds where to look when one does not pass.

A *look* is a pause, after some number of runs, at which every check that is still open is judged.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pegasus import stats
from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.reporting.wording import Labels, title_of
from pegasus.results.metrics import MetricSpec, metrics_of, own_figures, rate_sums
from pegasus.runner import Progress
from pegasus.stats import MetricKind, SampleStats
from pegasus.tools.check.bands import Band, Judgement, Look, Risks, Tolerance, allow_for_learning, baseline_band, judge
from pegasus.tools.check.baseline import OVERALL, Baseline, baseline_metrics, lethality_of, with_baseline_policy
from pegasus.tools.check.verdicts import BORDERLINE, FAIL, PASS, Check, Lethality
from pegasus.world.model import World
from pegasus.world.names import join_some, key
from pegasus.world.policy import noise_between
from pegasus.world.problems import Source

if TYPE_CHECKING:
    from pegasus.runner.pool import WorkerPool

_DEFAULT_MAX_RUNS = 200_000
_EARLIEST_SECOND_LOOK = 1_000  # looks after fewer runs decide little, and every look widens every interval
_MAX_VALUES_IN_A_SAMPLE = 4_000_000  # runs times metrics, which bounds the memory of a world with thousands of places
_MIN_RUNS_IN_A_SAMPLE = 2_000
_NAMES_IN_A_NOTE = 5
_PLACES_SHOWN = 3


@dataclass(frozen=True)
class ScenarioPlan:
    """What one scenario of one world is held to."""

    world: World
    expectations: list[Band]
    baseline: Baseline | None
    baseline_path: Path

    @property
    def name(self) -> str:
        return self.world.origin.scenario

    @property
    def check_count(self) -> int:
        return len(self.expectations) + (len(self.baseline.metrics) if self.baseline else 0)


class ScenarioChecker:
    """Call `decide`, then `make_baseline` if one is wanted, and then read `missing` and `notes`."""

    def __init__(
        self,
        plan: ScenarioPlan,
        checks_in_job: int,
        max_runs: int | None,
        tolerance: Tolerance,
        pool: "WorkerPool",
        progress: Progress | None,
    ) -> None:
        self._plan, self._world, self._pool, self._progress = plan, plan.world, pool, progress
        self._looks = _look_schedule(plan.world.settings.runs, max_runs)
        self._risks = Risks.shared_by(checks_in_job, len(self._looks))
        self._bands = list(plan.expectations)
        self._decided: dict[Band, Check] = {}
        self._undecided_places: list[str] = []
        self._notes: dict[str, list[str]] = {}  # what the baseline does not cover, and the metrics that this applies to
        self.missing: list[Check] = []  # a failure for each place that only the baseline still has
        if plan.baseline:
            self._add_baseline_bands(plan.baseline, tolerance)

    def decide(self) -> list[Check]:
        """Plays from look to look, until every check is decided or the runs are used up."""
        if self._bands:
            (self._world,) = self._pool.with_policies(
                [with_baseline_policy(self._world, self._plan.baseline)], loyal=True
            )
        for runs in self._looks:
            if len(self._decided) == len(self._bands):
                break
            self._play_until(runs)
            self._judge_open_checks(Look(runs, runs >= self._world.settings.runs, runs == self._looks[-1]))
        return [self._decided[band] for band in self._bands if band in self._decided]

    def make_baseline(self) -> Baseline:
        """Plays the rest of the runs, since a baseline takes them all."""
        self._world = self._pool.with_policy(self._world)
        self._play_until(self._looks[-1])
        metrics = {name: self._stats.of(name) for name in baseline_metrics(self._world)}
        return Baseline(self._stats.runs, self._world.settings.seed, metrics, self._world.policy)

    def notes(self) -> Iterator[str]:
        """What went unchecked, and each "never" or "always" that passed but was broken by a later run."""
        notes = [
            *self._notes.items(),
            ("too few runs enter the place to tell whether it has moved", self._undecided_places),
        ]
        for band, check in self._decided.items():
            if check.verdict == PASS and band.allows_no_exception(self._stats.metrics[band.metric].kind):
                too_high = band.side_crossed(self._stats.extremes(band.metric))
                if too_high is not None:
                    replay = self._replay_command(self._stats.extreme_run(band.metric, too_high) or 1)
                    notes.append((f"{band.metric} held in the world's runs, but not in a later one", [replay]))
        title = title_of(self._world.origin.file, self._plan.name)
        for text, names in notes:
            if names:
                yield f"{title}: {text}: {join_some(names, _NAMES_IN_A_NOTE)}"
        if self._world.policy and self._world.policy.is_rough:
            yield f"{title}: this world is too large for the expert to learn well, so its figures are rough"

    def _add_baseline_bands(self, baseline: Baseline, tolerance: Tolerance) -> None:
        """Adds a band for each metric that both the baseline and the world have, and accounts for the rest."""
        file, path = self._world.origin.file, self._plan.baseline_path
        unmatched = {key(name): name for name in baseline_metrics(self._world)}
        too_rare, loose = [], []
        for stored_name, old in baseline.metrics.items():
            if (name := unmatched.pop(key(stored_name), None)) is None:
                self.missing.append(missing_from_world("place", file, self._plan.name, stored_name, old, path))
                continue
            band = baseline_band(name, old, baseline.runs, Source(str(path)), tolerance, self._risks.baseline)
            if name not in OVERALL and band.edges == (0, 1):
                too_rare.append(name)
                continue
            if name not in OVERALL and band.is_loose:
                loose.append(name)
            self._bands.append(band)
        self._notes = {
            "not checked until you run check with --update": list(unmatched.values()),
            "not checked, since too few of the baseline's runs entered the place": too_rare,
            "checked loosely, since few of the baseline's runs entered the place": loose,
        }

    @cached_property
    def _stats(self) -> "RunningStats":
        catalogue = metrics_of(self._world)
        names = [*baseline_metrics(self._world), *(band.metric for band in self._bands)]
        return RunningStats({name: catalogue[name] for name in names})

    def _play_until(self, runs: int) -> None:
        from pegasus.runner.pool import Sample

        names, before, progress = tuple(self._stats.metrics), self._stats.runs, self._progress
        size = max(_MAX_VALUES_IN_A_SAMPLE // len(names), _MIN_RUNS_IN_A_SAMPLE)
        samples = (Sample(self._world, names, min(size, runs - done), done + 1) for done in range(before, runs, size))
        report = (lambda done: progress(before + done, runs)) if progress else None
        for _, values in self._pool.observe(samples, report):
            self._stats.add(values)

    def _judge_open_checks(self, look: Look) -> None:
        """Records each check that this look decides. The last look records those that stay borderline too."""
        diagnosis = None
        for band in [band for band in self._bands if band not in self._decided]:
            judgement = judge(band, self._stats.of(band.metric), self._stats.extremes(band.metric), look, self._risks)
            if (noise := self._learning_noise(band)) is not None:
                judgement = allow_for_learning(judgement, band, noise)
            if judgement.verdict == PASS:
                if band.is_loose and band.metric in OVERALL:
                    reason = "the baseline has too few runs for this tolerance; update it with a higher --max-runs"
                    judgement = judgement._replace(verdict=BORDERLINE, reason=reason)
                self._decided[band] = self._as_check(band, judgement)
            elif look.is_last and _is_a_place_within_noise(band, judgement):
                self._undecided_places.append(band.metric)
            elif look.is_last or judgement.verdict == FAIL:
                diagnosis = diagnosis or Diagnosis(self._world, self._stats, self._plan.baseline)
                replay = self._replay_command(diagnosis.run_to_replay(band.metric, judgement.too_high) or 1)
                self._decided[band] = replace(self._as_check(band, judgement), replay=replay, places=diagnosis.places)

    def _learning_noise(self, band: Band) -> float | None:
        """`None` if learning plays no part: there is no expert, or it plays just as it did for the baseline."""
        now, before = self._world.policy, self._world.base_policy if band.old else None
        if now is None or not now.has_choices or (before and before.digest == now.digest):
            return None
        return noise_between(now, before, band.metric)

    def _replay_command(self, run: int) -> str:
        starts_from_baseline = self._world.policy and self._world.base_policy
        return self._world.replay_command(run) + " --from-baseline" * bool(starts_from_baseline)

    def _as_check(self, band: Band, judgement: Judgement) -> Check:
        low, high = (bound if math.isfinite(bound) else None for bound in judgement.bounds or (math.nan, math.nan))
        return Check(
            file=self._world.origin.file,
            scenario=self._plan.name,
            player=self._world.settings.player,
            skill=self._world.settings.skill,
            metric=band.metric,
            is_share=self._stats.metrics[band.metric].kind.is_share,
            source=band.source,
            against="baseline" if band.old else "expect",
            min=band.min,
            max=band.max,
            baseline=band.old.value if band.old else None,
            verdict=judgement.verdict,
            reason=judgement.reason,
            runs=self._stats.runs,
            value=judgement.value,
            low=low,
            high=high,
        )


def _look_schedule(world_runs: int, max_runs: int | None) -> list[int]:
    """After how many runs to look: the world's own number, then twice as many each time."""
    last = max_runs or max(_DEFAULT_MAX_RUNS, world_runs)
    looks = [min(world_runs, last)]
    while looks[-1] < last:
        looks.append(min(max(2 * looks[-1], _EARLIEST_SECOND_LOOK), last))
    return looks


def _is_a_place_within_noise(band: Band, judgement: Judgement) -> bool:
    """Whether this is an undecided lethality whose interval still overlaps the baseline's own.

    Chance alone often leaves a place that few runs enter undecided, and must not fail a strict job.
    """
    if judgement.verdict != BORDERLINE or not band.old or band.metric in OVERALL:
        return False
    low, high = judgement.bounds or (0, 1)
    return low <= band.old_bounds[1] and high >= band.old_bounds[0]


def missing_from_world(what: str, file: str, scenario: str, metric: str, old: SampleStats, path: Path) -> Check:
    """The failed check for a "place" or a "scenario" that the baseline at `path` has, and the world has lost."""
    return Check(
        file=file,
        scenario=scenario,
        metric=metric,
        is_share=old.kind is MetricKind.SHARE,
        source=Source(str(path)),
        against="baseline",
        min=None,
        max=None,
        baseline=old.value if old.runs else None,
        verdict=FAIL,
        reason=f"this {what} is in the baseline, but no longer in the world",
        runs=0,
    )


class RunningStats:
    """Adds up runs as they come, and remembers those worth replaying. The metrics must include `defeat`.

    Its memory does not grow with the runs, except by one number a run for each metric that is no mean.
    """

    def __init__(self, metrics: Mapping[str, MetricSpec]) -> None:
        self.metrics, self.runs = metrics, 0
        self._index = {name: index for index, name in enumerate(metrics)}
        self._tallies = stats.empty_tallies(len(metrics))
        # Row 0 is for the greatest value. Row 1 is for the least, negated, so that both are found as a maximum.
        self._extremes = np.full((2, len(metrics)), -np.inf)
        self._extreme_runs = np.zeros((2, len(metrics)), np.int64)
        self._first_defeats = np.zeros(len(metrics), np.int64)  # the first defeat in which the metric was 1, or else 0
        self._kept: dict[str, list[Array]] = {name: [] for name, metric in metrics.items() if not metric.kind.is_mean}

    def add(self, values: Array) -> None:
        """Adds the next runs: a row for each, a column for each metric, and NaN where a run does not count."""
        by_metric, first_run = np.ascontiguousarray(own_figures(self.metrics.values(), values).T), self.runs + 1
        counted = ~np.isnan(by_metric)
        stats.merge_tallies(self._tallies, stats.tallies_of(by_metric))
        for row, signed in enumerate((by_metric, -by_metric)):
            signed = np.where(counted, signed, -np.inf)
            further = signed.max(axis=1) > self._extremes[row]
            self._extremes[row, further] = signed[further].max(axis=1)
            self._extreme_runs[row, further] = first_run + signed[further].argmax(axis=1)
        in_defeat = (by_metric == 1) & (by_metric[self._index["defeat"]] == 1)
        is_first = in_defeat.any(axis=1) & (self._first_defeats == 0)
        self._first_defeats[is_first] = first_run + in_defeat[is_first].argmax(axis=1)
        for name, kept in self._kept.items():
            kept.append(values[counted[self._index[name]], self._index[name]])
        self.runs += len(values)

    def of(self, name: str) -> SampleStats:
        """What the runs so far show of one metric."""
        metric, tally = self.metrics[name], self._tallies[self._index[name]]
        runs = int(tally["runs"])
        if not runs:
            return SampleStats(metric.kind, 0, math.nan)
        if metric.kind is MetricKind.RATE:
            (rate,), (trials,) = rate_sums(np.concatenate(self._kept[name])).rates_and_trials()
            return SampleStats(metric.kind, runs, float(rate), trials=float(trials))
        if not metric.kind.is_mean:
            values, value = np.sort(np.concatenate(self._kept[name])), math.sqrt(stats.variances(tally))
            value = float(values[stats.percentile_rank(runs, metric.quantile) - 1]) if metric.quantile else value
            return SampleStats(metric.kind, runs, value, quantile=metric.quantile, sorted_values=values)
        least, most = self.extremes(name)
        mean = min(max(float(stats.means(tally)) + 0.0, least), most)  # rounding must not take it past every value
        return SampleStats(metric.kind, runs, mean, math.sqrt(stats.variances(tally)), most - least)

    def extremes(self, name: str) -> tuple[float, float]:
        """The least value and the greatest."""
        most, negated_least = self._extremes[:, self._index[name]].tolist()
        return 0.0 - negated_least, most

    def extreme_run(self, name: str, greatest: bool) -> int | None:
        """The first run with the greatest value, or with the least."""
        return int(self._extreme_runs[0 if greatest else 1, self._index[name]]) or None

    def first_defeat(self, place: str) -> int | None:
        """The first run that ended in defeat and had a wipe in that place."""
        return int(self._first_defeats[self._index[lethality_of(place)]]) or None


class Diagnosis:
    """Where to look when a check does not pass: the `places` behind it, and a run that shows it."""

    def __init__(self, world: World, seen: RunningStats, baseline: Baseline | None) -> None:
        self._seen = seen
        self._old = {key(name): old for name, old in baseline.metrics.items() if old.runs} if baseline else {}
        moves: dict[Lethality, float] = {}
        wipes: dict[Lethality, float] = {}
        for place, label in Labels(world).places.items():
            now, old = seen.of(lethality_of(place)), self._old.get(key(lethality_of(place)))
            if now.value > 0:
                wipes[Lethality(place, label, now.value, None)] = now.value * now.runs
            if old and now.runs and _has_moved(old, now):
                moves[Lethality(place, label, now.value, old.value)] = abs(now.value - old.value)
        self._most_moved = sorted(moves, key=lambda place: -moves[place])
        self._deadliest = sorted(wipes, key=lambda place: -wipes[place])
        self.places = tuple((self._most_moved or self._deadliest)[:_PLACES_SHOWN])

    def run_to_replay(self, metric: str, too_high: bool) -> int | None:
        """The most extreme run, unless the level is too hard: that is best shown by the loss that has grown most."""
        if metric == "victory" and not too_high:
            losses = [name for name in OUTCOMES if name != metric and self._seen.of(name).value > 0]
            if losses:
                return self.run_to_replay(max(losses, key=self._rise), too_high=True)
        if metric == "defeat" and too_high:
            risen = [place for place in self._most_moved if place.value > (place.baseline or 0)]
            for place in (*risen, *self._deadliest):
                if run := self._seen.first_defeat(place.place):
                    return run
        return self._seen.extreme_run(metric, too_high)

    def _rise(self, outcome: str) -> float:
        return self._seen.of(outcome).value - (self._old[outcome].value if self._old else 0)


def _has_moved(old: SampleStats, now: SampleStats) -> bool:
    """Whether the two 95% intervals do not meet."""
    (low, high), (old_low, old_high) = now.bounds(stats.RISK / 2), old.bounds(stats.RISK / 2)
    return low > old_high or high < old_low
