"""The designs that `tune` has tried. Each is played only until it is clear whether it could be the answer."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pegasus import stats
from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError
from pegasus.reporting.wording import player_name
from pegasus.results.metrics import difference_from_values, estimate_from_values, metrics_of
from pegasus.tools.study.sampler import Sampler, make_variant
from pegasus.tools.tune.design import Design, Knob, change_size, overrides_of, with_value
from pegasus.tools.tune.targets import Target, total_miss
from pegasus.world.model import World
from pegasus.world.policy import Policy

if TYPE_CHECKING:
    from pegasus.runner.pool import Sample

FIRST_RUNS = 250  # every design gets these
ROUGH_RUNS = 4_000  # up to here, runs are cheap enough to give to any design that might win
NARROW, NARROWEST = 0.5, 0.25  # the margins, in tolerances, that a design is played down to
SLIGHT_GAIN = 0.05  # how much smaller a change is than the best design's, as a share of that

_SAFETY = 1.3  # a design that is ruled out is never played again, so its margins are first widened by this factor
_RISK = 0.001  # of seeing a difference between two designs where there is none, over all the knobs and targets
_NO_INTERVAL = 1e6  # the margin, in tolerances, of a figure that has none


class Candidate:
    """A design, and what its runs so far have shown. Each array has an entry for each target.

    Attributes:
        values: A row for each run.
        figures: The estimates' values, with NaN for a metric that no run observed.
        offsets: How far above each target the design is, in tolerances.
        margins: How far each interval reaches from its figure, in tolerances.
        error: Why the design cannot be played, if it cannot.
        meets_targets: Whether the runs show that it meets every target.
        is_rejected: Whether it seemed to, but then failed on fresh dice.
    """

    def __init__(self, design: Design, change_size: float, targets: int) -> None:
        self.design, self.change_size = design, change_size
        self.values = np.empty((0, targets))
        self.estimates = (stats.UNKNOWN,) * targets
        self.figures = self.offsets = self.margins = np.full(targets, math.nan)
        self.miss = math.inf
        self.overrides: tuple[str, ...] = ()
        self.error: str | None = None
        self.meets_targets = self.is_rejected = False

    @property
    def runs(self) -> int:
        return len(self.values)

    @property
    def observed(self) -> bool:
        """Whether it has a figure for every target."""
        return stats.UNKNOWN not in self.estimates

    def judge(self, targets: Sequence[Target], is_final: bool) -> None:
        """Once a design has had all its runs, its interval may still be too wide to fit in the tolerance.

        It is then enough that its figure is in the inner half.
        """
        judged = list(zip(targets, self.estimates, strict=True))
        self.figures = np.array([estimate.value for estimate in self.estimates], float)
        self.offsets = np.array([target.offsets(figure) for target, figure in zip(targets, self.figures, strict=True)])
        margins = [stats.margin(estimate, math.inf) / target.tolerance for target, estimate in judged]
        self.margins = np.minimum(margins, _NO_INTERVAL)
        self.miss = math.inf if self.error or self.is_rejected else float(total_miss(targets, self.figures))
        self.meets_targets = not self.is_rejected and all(
            not target.is_open and (target.is_surely_met(estimate) or (is_final and abs(offset) <= NARROW + 1e-9))
            for (target, estimate), offset in zip(judged, self.offsets, strict=True)
        )


class Candidates:
    """Every design tried, all on the same dice. No design is given more than `max_runs` in each scenario."""

    def __init__(
        self,
        world: World,
        knobs: Sequence[Knob],
        targets: Sequence[Target],
        whole: bool,
        max_runs: int,
        sampler: Sampler,
    ) -> None:
        self.world, self.knobs, self.targets, self.max_runs = world, knobs, targets, max_runs
        self.best: Candidate | None = None  # the smallest change that is known to meet the targets
        self._whole, self._sampler = whole, sampler
        self._columns: dict[str | None, list[int]] = {}  # the positions of each scenario's targets
        for at, target in enumerate(targets):
            self._columns.setdefault(target.scenario, []).append(at)
        bases = sampler.with_policies([make_variant(world, [], scenario) for scenario in self._columns])
        self._bases = dict(zip(self._columns, bases, strict=True))
        self._by_design: dict[Design, Candidate] = {}

    def __contains__(self, design: Design) -> bool:
        return design in self._by_design

    @property
    def must_learn(self) -> bool:
        """Whether the expert plays in some scenario, and so has to learn each design before its first run."""
        return any(base.policy for base in self._bases.values())

    def policy_for(self, target: Target) -> Policy | None:
        """The expert's for the world as it is, if the expert plays in the target's scenario."""
        return self._bases[target.scenario].policy

    def player_for(self, target: Target) -> str:
        settings = self._bases[target.scenario].settings
        return player_name(settings.player, settings.skill)

    def variant(self, overrides: Sequence[str], scenario: str | None) -> World:
        """A design's world in one scenario. The expert learns it from what it knows of that scenario as it is."""
        return replace(make_variant(self.world, overrides, scenario), base_policy=self._bases[scenario].policy)

    def all(self) -> list[Candidate]:
        return list(self._by_design.values())

    def along(self, design: Design, at: int) -> list[Candidate]:
        """The candidates that differ from this design in at most the knob at `at`, in order of its value."""
        line = (each for each in self.all() if with_value(each.design, at, design[at]) == design)
        return sorted(line, key=lambda candidate: candidate.design)

    def aim_at(self, targets: Sequence[Target]) -> None:
        """Gives the targets other values, and judges every candidate again."""
        self.targets = targets
        for candidate in self.all():
            candidate.judge(targets, candidate.runs >= self.max_runs)
        self._choose_best()

    def reject(self, candidate: Candidate) -> None:
        candidate.is_rejected = True
        self.aim_at(self.targets)

    def would_improve(self, design: Design, by: float = 0) -> bool:
        """Whether the design is a smaller change than the best so far, by more than this share of that."""
        return self.best is None or change_size(self.knobs, design) < self.best.change_size * (1 - by)

    def play(self, designs: Iterable[Design], runs: int = FIRST_RUNS) -> list[Candidate]:
        """Brings each design up to so many runs, or to `max_runs`, and returns their candidates."""
        candidates = [self._by_design.get(design) or self._add(design) for design in designs]
        runs = min(runs, self.max_runs)
        behind = [candidate for candidate in dict.fromkeys(candidates) if candidate.runs < runs and not candidate.error]
        outcomes = self._sampler.values_or_errors(
            [partial(self._next_sample, each, scenario, runs) for each in behind for scenario in self._columns]
        )
        for candidate in behind:
            self._record(candidate, runs, [next(outcomes) for _ in self._columns])
        self._choose_best()
        return candidates

    def decide(self, designs: Iterable[Design], runs: int = FIRST_RUNS, margin: float = NARROW) -> None:
        """Plays each design so many runs, and more while it might become the best and has margins wider than this."""
        for candidate in _smallest_first(self.play(designs, runs)):
            while (more := self._runs_to_decide(candidate, margin)) > candidate.runs:
                self.play([candidate.design], more)

    def closest(self, runs: int = ROUGH_RUNS) -> Candidate:
        """The candidate with the least miss. A lead may be luck, so it counts only once it has had so many runs."""
        while True:
            ranked = sorted(self.all(), key=lambda candidate: (candidate.miss, candidate.change_size))
            leader = next(candidate for candidate in ranked if not self._better_known_twin(candidate))
            if leader.error or leader.runs >= min(runs, self.max_runs):
                return leader
            self.play([leader.design], min(4 * leader.runs, runs))

    def clear_change(self, one: Candidate, other: Candidate, target: int) -> int:
        """1 if a target's metric is clearly higher in `other`, -1 if lower, and 0 if luck could explain the gap."""
        runs = min(one.runs, other.runs)
        if not runs:
            return 0
        before, after = one.values[:runs, target], other.values[:runs, target]
        risk = _RISK / (len(self.knobs) * len(self.targets))
        difference = difference_from_values(self.targets[target].metric, before, after, risk)
        policy = self.policy_for(self.targets[target])
        noise = policy.noise.get(self.targets[target].measure.name, 0.0) if policy else 0.0
        return int(np.sign(difference.value or 0)) if stats.is_clear(stats.widened(difference, noise)) else 0

    def _choose_best(self) -> None:
        self.best = next(iter(_smallest_first(each for each in self.all() if each.meets_targets)), None)

    def _runs_to_decide(self, candidate: Candidate, margin: float) -> int:
        """How many runs to bring a candidate up to next, or 0 if more would not make it the best."""
        design, runs = candidate.design, candidate.runs
        is_open = any(target.is_open for target in self.targets)
        if is_open or candidate.is_rejected or not candidate.observed or not self.would_improve(design):
            return 0
        if (twin := self._better_known_twin(candidate)) and not twin.meets_targets:
            return 0
        worthwhile = self.would_improve(design, SLIGHT_GAIN) or self._leaves_more_alone(design)
        allowed = self.max_runs if worthwhile else min(ROUGH_RUNS, self.max_runs)
        undecided = [not each.is_surely_met(it) for each, it in zip(self.targets, candidate.estimates, strict=True)]
        offsets, margins = abs(candidate.offsets[undecided]), candidate.margins[undecided]
        needed = max(stats.runs_for_margin(runs, 1.03 * margins.max(initial=0), margin), self.world.settings.runs)
        final_margins = np.minimum(margins * math.sqrt(runs / needed), margin)
        if np.any(offsets - _SAFETY * margins + final_margins > 1) or needed < 1.1 * runs:
            return 0
        return min(runs * (4 if runs < ROUGH_RUNS else 2), needed, allowed)

    def _better_known_twin(self, candidate: Candidate) -> Candidate | None:
        """A design that came out the same in each of this one's many runs, and has had more.

        Life of 37.2 and of 37.9 often play alike. Each design on such a plateau would otherwise share the first one's
        early luck, and take as many runs to lose it.
        """
        others = (each for each in self.all() if each.runs > candidate.runs >= ROUGH_RUNS)
        return next((it for it in others if np.array_equal(it.values[: candidate.runs], candidate.values, True)), None)

    def _leaves_more_alone(self, design: Design) -> bool:
        def moved(values: Design) -> int:
            return sum(value != knob.start for knob, value in zip(self.knobs, values, strict=True))

        return self.best is None or moved(design) < moved(self.best.design)

    def _add(self, design: Design) -> Candidate:
        candidate = self._by_design[design] = Candidate(design, change_size(self.knobs, design), len(self.targets))
        try:
            candidate.overrides = overrides_of(self.world, self.knobs, design, self._whole)
            for scenario in self._columns:
                variant = make_variant(self.world, candidate.overrides, scenario)
                if missing := set(self._metrics(scenario)) - metrics_of(variant).keys():
                    candidate.error = f"the variant {', '.join(candidate.overrides)} has no metric {min(missing)}"
        except PegasusError as error:
            candidate.error = str(error)
        return candidate

    def _metrics(self, scenario: str | None) -> tuple[str, ...]:
        return tuple(self.targets[at].measure.name for at in self._columns[scenario])

    def _next_sample(self, candidate: Candidate, scenario: str | None, runs: int) -> "Sample":
        """The runs that bring a candidate up to so many."""
        from pegasus.runner.pool import Sample  # slow to import

        world = self.variant(candidate.overrides, scenario)
        return Sample(world, self._metrics(scenario), runs - candidate.runs, candidate.runs + 1)

    def _record(self, candidate: Candidate, runs: int, outcomes: Sequence[Array | RunError]) -> None:
        """Adds each scenario's new runs to the candidate."""
        values = np.empty((runs - candidate.runs, len(self.targets)))
        for columns, outcome in zip(self._columns.values(), outcomes, strict=True):
            if isinstance(outcome, RunError):
                candidate.error = f"the variant {', '.join(candidate.overrides)} failed: {outcome}"
            else:
                values[:, columns] = outcome
        candidate.values = values[:0] if candidate.error else np.concatenate([candidate.values, values])
        metrics = (target.metric for target in self.targets)
        candidate.estimates = tuple(map(estimate_from_values, metrics, candidate.values.T))
        candidate.judge(self.targets, candidate.runs >= self.max_runs)


def _smallest_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (candidate.change_size, candidate.miss))
