"""The designs that `tune` has tried. Each is played only until it is clear whether it could be the answer.

Distances are measured in tolerances, so that targets in different units can be weighed together: a metric that is 1
away from its target is on the edge of what the designer accepts.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError
from pegasus.results.metrics import difference_from_values, estimate_from_values, find_metric, metrics_of
from pegasus.stats import UNKNOWN, is_clear
from pegasus.tools.study.sampler import Sampler, make_variant
from pegasus.tools.tune.design import Design, Knob, Target, change_size, overrides_of, settings_of
from pegasus.world.model import World

if TYPE_CHECKING:
    from pegasus.runner.pool import Sample

FIRST_RUNS = 250  # every design gets these
ROUGH_RUNS = 4_000  # up to here, runs are cheap enough to give to any design that might win
NARROW, NARROWEST = 0.5, 0.25  # the margins, in tolerances, that a design is played down to

# A design that is ruled out is never played again, so its margin is first widened by this factor.
_SAFETY = 1.3
# Once the search has played this many runs, and this many times its most played design's, none gets past `ROUGH_RUNS`.
_BUDGET_RUNS, _BUDGET_DESIGNS = 1_000_000, 12
_SLIGHT_GAIN, _LARGE_GAIN = 0.05, 0.25  # how much smaller a change is than the best design's, as a share of that
_ALIKE_RISK = 0.01  # of taking two designs that play alike for different ones
_FAR = 1e9  # stands for an offset or a margin that is not known


class Candidate:
    """A design, and what its runs so far have shown.

    Attributes:
        values: A row for each run and a column for each target's metric.
        offsets: How far above each target the design is, in tolerances.
        margins: How far each interval reaches from its figure, in tolerances.
        error: Why the design cannot be played, if it cannot.
        meets_targets: Whether the runs show that it meets every target.
    """

    def __init__(self, design: Design, change_size: float, targets: int) -> None:
        self.design, self.change_size = design, change_size
        self.values = np.empty((0, targets))
        self.estimates = (UNKNOWN,) * targets
        self.offsets, self.margins = np.full(targets, _FAR), np.zeros(targets)
        self.error: str | None = None
        self.meets_targets = False

    @property
    def runs(self) -> int:
        return len(self.values)

    @property
    def miss(self) -> float:
        """The distance from all the targets together."""
        return math.hypot(*self.offsets)

    @property
    def observed(self) -> bool:
        """Whether it has a figure for every target."""
        return UNKNOWN not in self.estimates

    def side(self, target: int) -> int:
        """1 if it is clearly above the target at this position, -1 if clearly below, and otherwise 0."""
        offset = self.offsets[target]
        return int(np.sign(offset)) if self.observed and abs(offset) > self.margins[target] else 0

    def clear_misses(self) -> Array:
        """For each target, whether the whole interval is outside the tolerance."""
        misses: Array = abs(self.offsets) - self.margins > 1
        return misses

    def fail(self, error: str) -> None:
        self.error, self.meets_targets, self.estimates = error, False, (UNKNOWN,) * len(self.estimates)
        self.offsets[:], self.margins[:] = _FAR, 0


class Candidates:
    """Every design tried, all on the same dice. No design is given more than `max_runs`."""

    def __init__(
        self, world: World, knobs: Sequence[Knob], targets: Sequence[Target], max_runs: int, sampler: Sampler
    ) -> None:
        self.world, self.knobs, self.targets, self.max_runs = world, knobs, targets, max_runs
        self.best: Candidate | None = None  # the smallest change that is known to meet the targets
        self._sampler = sampler
        self._metrics = dict(find_metric(world, target.measure.name) for target in targets)
        self._by_design: dict[Design, Candidate] = {}
        self._total_runs = self._most_runs = 0

    def all(self) -> list[Candidate]:
        return list(self._by_design.values())

    def meeting_targets(self) -> list[Candidate]:
        """The candidates that meet the targets, the smallest change first."""
        return _smallest_first(candidate for candidate in self.all() if candidate.meets_targets)

    def overrides(self, design: Design) -> tuple[str, ...]:
        return overrides_of(settings_of(self.knobs, design))

    def would_improve(self, design: Design, by: float = 0) -> bool:
        """Whether the design is a smaller change than the best so far, by more than this share of that."""
        return self.best is None or change_size(self.knobs, design) < self.best.change_size * (1 - by)

    def play(self, designs: Iterable[Design], runs: int = FIRST_RUNS) -> list[Candidate]:
        """Brings each design up to so many runs, or to `max_runs`, and returns their candidates."""
        candidates = [self._by_design.get(design) or self._add(design) for design in designs]
        runs = min(runs, self.max_runs)
        behind = [candidate for candidate in dict.fromkeys(candidates) if candidate.runs < runs and not candidate.error]
        outcomes = self._sampler.values_or_errors([partial(self._next_sample, candidate, runs) for candidate in behind])
        for candidate, outcome in zip(behind, outcomes, strict=True):
            if isinstance(outcome, RunError):
                candidate.fail(f"the variant {', '.join(self.overrides(candidate.design))} failed: {outcome}")
            else:
                self._record(candidate, outcome)
        if behind:
            self.best = next(iter(self.meeting_targets()), None)
        return candidates

    def decide(self, design: Design, margin: float = NARROW) -> Candidate:
        """Plays a design until it meets the targets, looks unlikely to, or has intervals as narrow as `margin`."""
        [candidate] = self.play([design])
        while self._is_undecided(candidate, margin):
            at_most = candidate.runs * (4 if candidate.runs < ROUGH_RUNS else 2)
            # A margin shrinks with the square root of the runs. This guess has 5% to spare, and is rounded up.
            needed = math.ceil(candidate.runs * 1.05 * (float(candidate.margins.max()) / margin) ** 2 / 1_000) * 1_000
            self.play([design], min(at_most, max(needed, self.world.settings.runs, candidate.runs + FIRST_RUNS)))
        return candidate

    def decide_all(self, by: float = 0) -> None:
        """Decides each design that would improve on the best by this share: together at first, then one at a time."""

        def rivals() -> list[Candidate]:
            smaller = (candidate for candidate in self.all() if self.would_improve(candidate.design, by))
            return [candidate for candidate in smaller if self._is_undecided(candidate, NARROWEST)]

        for runs in ROUGH_RUNS // 4, ROUGH_RUNS:
            self.play([rival.design for rival in rivals()], runs)
        for rival in _smallest_first(rivals()):
            if self.would_improve(rival.design, by):
                # A design at the edge of the tolerance takes many runs, which only a much smaller change is worth.
                self.decide(rival.design, NARROWEST if self.would_improve(rival.design, _LARGE_GAIN) else NARROW)

    def are_alike(self, one: Candidate, other: Candidate) -> bool:
        """Whether the runs that both have played show no clear difference in any target's metric."""
        runs = min(one.runs, other.runs)
        columns = zip(self._metrics.values(), one.values[:runs].T, other.values[:runs].T, strict=True)
        return one.observed == other.observed and not any(
            is_clear(difference_from_values(metric, a, b, _ALIKE_RISK)) for metric, a, b in columns if runs
        )

    def _is_undecided(self, candidate: Candidate, margin: float) -> bool:
        """Whether more runs are allowed, and might yet show that the candidate meets the targets."""
        over_budget = self._total_runs > max(_BUDGET_RUNS, _BUDGET_DESIGNS * self._most_runs)
        allowed = min(ROUGH_RUNS, self.max_runs) if over_budget else self.max_runs
        if candidate.meets_targets or candidate.error or candidate.runs >= allowed:
            return False
        usual_runs = min(self.world.settings.runs, self.max_runs)
        if candidate.margins.max() <= margin and candidate.runs >= usual_runs:
            return False
        final_margins = np.minimum(candidate.margins * math.sqrt(min(candidate.runs / usual_runs, 1)), margin)
        # Many runs for a slightly smaller change are played only if its present figures would do.
        safety = _SAFETY if candidate.runs < ROUGH_RUNS or self.would_improve(candidate.design, _SLIGHT_GAIN) else 0
        return bool(np.all(abs(candidate.offsets) - safety * candidate.margins + final_margins <= 1))

    def _add(self, design: Design) -> Candidate:
        candidate = self._by_design[design] = Candidate(design, change_size(self.knobs, design), len(self.targets))
        overrides = self.overrides(design)
        try:
            if missing := self._metrics.keys() - metrics_of(make_variant(self.world, overrides)):
                candidate.fail(f"the variant {', '.join(overrides)} has no metric {min(missing)}")
        except PegasusError as error:
            candidate.fail(str(error))
        return candidate

    def _next_sample(self, candidate: Candidate, runs: int) -> "Sample":
        """The runs that bring a candidate up to so many."""
        from pegasus.runner.pool import Sample  # imports Numba

        world = make_variant(self.world, self.overrides(candidate.design))
        return Sample(world, tuple(self._metrics), runs - candidate.runs, candidate.runs + 1)

    def _record(self, candidate: Candidate, values: Array) -> None:
        candidate.values = np.concatenate([candidate.values, values])
        self._total_runs += len(values)
        self._most_runs = max(self._most_runs, candidate.runs)
        candidate.estimates = tuple(map(estimate_from_values, self._metrics.values(), candidate.values.T))
        for at, (target, (value, low, high)) in enumerate(zip(self.targets, candidate.estimates, strict=True)):
            if value is not None:
                margin = _FAR if low is None or high is None else max(high - value, value - low)
                candidate.offsets[at] = (value - target.value) / target.tolerance
                candidate.margins[at] = margin / target.tolerance
        # Once a design has had all its runs, its interval may still be too wide to fit in the tolerance. It is then
        # enough that its figure is in the inner half.
        margins = np.minimum(candidate.margins, NARROW) if candidate.runs >= self.max_runs else candidate.margins
        candidate.meets_targets = bool(np.all(abs(candidate.offsets) + margins <= 1 + 1e-9))


def _smallest_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (candidate.change_size, candidate.miss))
