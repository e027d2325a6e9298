"""The designs that `tune` has tried, each played only until it is clear how it stands."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError
from pegasus.results.metrics import difference, estimate_from_values, find_metric, metrics_of
from pegasus.stats import UNKNOWN, is_clear
from pegasus.tools.study.sampler import Ask, Sampler, variant
from pegasus.tools.tune.design import Design, Dial, Target, change
from pegasus.world.model import World

FIRST_RUNS, ROUGH_RUNS = 250, 4_000
SHARP, SHARPEST = 0.5, 0.25  # noise, in tolerances
_DOUBT = 1.3  # ruling a design out takes this much more than its 95% interval, since it is never looked at again
_BUDGET, _BUDGET_TRIALS = 1_000_000, 12  # past both, in runs and in the longest trial's runs, only rough looks remain
_SLIGHT = 0.05  # of the best design's change
_LEVEL_RISK = 0.01
_FAR = 1e9


class Trial:
    """`offsets` say how far above each target it is, and `noise` how far its interval reaches; both in tolerances."""

    def __init__(self, design: Design, size: float, targets: int) -> None:
        self.design, self.change = design, size
        self.values = np.empty((0, targets))
        self.figures = (UNKNOWN,) * targets
        self.offsets, self.noise = np.full(targets, _FAR), np.zeros(targets)
        self.fault: str | None = None
        self.meets = False

    @property
    def runs(self) -> int:
        return len(self.values)

    @property
    def miss(self) -> float:
        return math.hypot(*self.offsets)

    @property
    def observed(self) -> bool:
        return UNKNOWN not in self.figures

    def side(self, target: int) -> int:
        """1 if clearly above the target, -1 if clearly below, else 0."""
        return int(np.sign(self.offsets[target])) * bool(
            self.observed and abs(self.offsets[target]) > self.noise[target]
        )


class Trials:
    """`most` bounds the runs of one design. `best` is the smallest change known to meet the targets."""

    def __init__(self, world: World, dials: Sequence[Dial], targets: Sequence[Target], most: int, sampler: Sampler):
        self.world, self.dials, self.targets, self.most, self._sampler = world, dials, targets, most, sampler
        self._metrics = dict(find_metric(world, target.measure.name) for target in targets)
        self.all: dict[Design, Trial] = {}
        self.best: Trial | None = None
        self._spent = self._longest = 0

    def overrides(self, design: Design) -> list[str]:
        turned = (dial.turned(value) for dial, value in zip(self.dials, design, strict=True))
        return [each.override for each in turned if each.changed]

    def improves(self, design: Design, by: float = 0) -> bool:
        """Whether it is a smaller change than the best, by that share."""
        return self.best is None or change(self.dials, design) < self.best.change * (1 - by)

    def look(self, designs: Iterable[Design], runs: int = FIRST_RUNS) -> list[Trial]:
        """Each design's trial, after at least so many runs."""
        trials = [self.all.get(design) or self._new(design) for design in designs]
        runs = min(runs, self.most)
        short = [trial for trial in dict.fromkeys(trials) if trial.runs < runs and not trial.fault]
        answers = self._sampler.attempts([partial(self._ask, trial, runs) for trial in short])
        for trial, answer in zip(short, answers, strict=True):
            if isinstance(answer, RunError):
                self._break(trial, f"the variant {', '.join(self.overrides(trial.design))} failed: {answer}")
            else:
                self._add(trial, answer)
        if short:
            meeting = (trial for trial in self.all.values() if trial.meets)
            self.best = min(meeting, key=lambda trial: (trial.change, trial.miss), default=None)
        return trials

    def race(self, design: Design, noise: float = SHARP) -> Trial:
        """Plays on while the design might yet be shown to meet the targets, with intervals as narrow as `noise`."""
        [trial] = self.look([design])
        while self._is_open(trial, noise):
            more = trial.runs * (4 if trial.runs < ROUGH_RUNS else 2)
            sharp = math.ceil(trial.runs * 1.05 * (float(trial.noise.max()) / noise) ** 2 / 1_000) * 1_000
            self.look([design], min(more, max(sharp, self.world.settings.runs, trial.runs + FIRST_RUNS)))
        return trial

    def settle(self, by: float = 0) -> None:
        """Races every design that would improve on the best: all together at first, then the smallest change first."""

        def rivals() -> list[Trial]:
            return [it for it in self.all.values() if self.improves(it.design, by) and self._is_open(it, SHARPEST)]

        for runs in ROUGH_RUNS // 4, ROUGH_RUNS:
            self.look([trial.design for trial in rivals()], runs)
        for trial in sorted(rivals(), key=lambda trial: (trial.change, trial.miss)):
            if self.improves(trial.design, by):
                # A design at the edge of the tolerance takes many runs, which only a much smaller change is worth.
                self.race(trial.design, SHARPEST if self.improves(trial.design, by=0.25) else SHARP)

    def are_level(self, one: Trial, other: Trial) -> bool:
        """Whether the runs that both have played show no clear difference in any target."""
        runs = min(one.runs, other.runs)
        columns = zip(self._metrics.values(), one.values[:runs].T, other.values[:runs].T, strict=True)
        return one.observed == other.observed and not any(
            is_clear(difference(*it, _LEVEL_RISK)) for it in columns if runs
        )

    def _is_open(self, trial: Trial, noise: float) -> bool:
        spent = self._spent > max(_BUDGET, _BUDGET_TRIALS * self._longest)
        if trial.meets or trial.fault or trial.runs >= (min(ROUGH_RUNS, self.most) if spent else self.most):
            return False
        usual = min(self.world.settings.runs, self.most)
        if trial.noise.max() <= noise and trial.runs >= usual:
            return False
        final = np.minimum(trial.noise * math.sqrt(min(trial.runs / usual, 1)), noise)
        # A long race for a slightly smaller change is run only if the design seems set to win it.
        doubt = _DOUBT if trial.runs < ROUGH_RUNS or self.improves(trial.design, _SLIGHT) else 0
        return bool(np.all(abs(trial.offsets) - doubt * trial.noise + final <= 1))

    def _new(self, design: Design) -> Trial:
        trial = self.all[design] = Trial(design, change(self.dials, design), len(self.targets))
        overrides = self.overrides(design)
        try:
            if missing := self._metrics.keys() - metrics_of(variant(self.world, overrides)):
                self._break(trial, f"the variant {', '.join(overrides)} has no metric {min(missing)}")
        except PegasusError as error:
            self._break(trial, str(error))
        return trial

    def _ask(self, trial: Trial, runs: int) -> Ask:
        world = variant(self.world, self.overrides(trial.design))
        return Ask(world, tuple(self._metrics), runs - trial.runs, trial.runs + 1)

    def _break(self, trial: Trial, fault: str) -> None:
        trial.fault, trial.meets, trial.figures = fault, False, (UNKNOWN,) * len(self.targets)
        trial.offsets[:], trial.noise[:] = _FAR, 0

    def _add(self, trial: Trial, values: Array) -> None:
        trial.values = np.concatenate([trial.values, values])
        self._spent, self._longest = self._spent + len(values), max(self._longest, trial.runs)
        trial.figures = tuple(map(estimate_from_values, self._metrics.values(), trial.values.T))
        for at, (target, (value, low, high)) in enumerate(zip(self.targets, trial.figures, strict=True)):
            if value is not None:
                reach = _FAR if low is None or high is None else max(high - value, value - low)
                trial.offsets[at], trial.noise[at] = (value - target.value) / target.tolerance, reach / target.tolerance
        # With few runs allowed no interval would ever fit, so the inner half of the tolerance has to do.
        margin = np.minimum(trial.noise, SHARP) if trial.runs >= self.most else trial.noise
        trial.meets = bool(np.all(abs(trial.offsets) + margin <= 1 + 1e-9))
