"""Picks the expert's policy for one world from its candidates: the script, the base's policy, and the learnt ones.

They are tried out on dice of their own. So the winner's luck in this contest does not flatter the figures reported.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from pegasus import stats
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.rows import Array
from pegasus.players.secrets import script_knows_secrets
from pegasus.results import metrics
from pegasus.results.totals import Totals
from pegasus.world.load import AIM_METRIC
from pegasus.world.model import World
from pegasus.world.policy import Policy

_TEMPERATURES = (0.0, 0.5)  # always taking the best option usually wins most, but can get into a rut
_FEWEST_RUNS, _MOST_RUNS = 100, 20_000
_PRACTICE_PER_RUN = 8  # of a trial, which keeps the contest a small part of the time however long a run is
_ROUGH = 2.5  # learners who differ by this many times the usual noise have not found the best play


@dataclass
class Trial:
    """One candidate's runs."""

    policy: Policy
    learner: int | None = None  # `None` for the script and the base's policy
    totals: Totals = field(default_factory=Totals)
    aims: Array = field(default_factory=lambda: np.zeros(0))


class Contest:
    """`world` has the expert as its player, at full skill, and its aim as a metric.

    The base's policy wins unless another does better by a lead that chance cannot explain. If `loyal`, that lead must
    pass the noise of learning too, so that an edit which changes nothing leaves every figure as it was.
    """

    def __init__(self, world: World, loyal: bool) -> None:
        self.world, self._loyal = world, loyal
        self.learnt: list[Policy] = []
        self._trials: list[Trial] = []

    @property
    def runs(self) -> int:
        """How many each trial should have."""
        practice = min(policy.practice_runs for policy in self.learnt if policy.has_choices)
        return min(max(practice // _PRACTICE_PER_RUN, _FEWEST_RUNS), _MOST_RUNS)

    def begin(self) -> list[Trial]:
        """Returns the trials that must be played before `winner` is called."""
        base = self.world.base_policy
        learnt = [(learner, policy) for learner, policy in enumerate(self.learnt) if policy.has_choices]
        if learnt:
            self._trials += [] if script_knows_secrets(self.world) else [Trial(Policy())]
            self._trials += [Trial(base)] if base and not base.is_script else []
            self._trials += [Trial(replace(it, temperature=heat), at) for at, it in learnt for heat in _TEMPERATURES]
        return self._trials

    def winner(self) -> Policy:
        if not self._trials:
            return Policy(has_choices=False)
        learners = sorted({trial.learner for trial in self._trials if trial.learner is not None})
        finalists = [_best(trial for trial in self._trials if trial.learner == learner) for learner in learners]
        chosen = self._choose(_best(self._trials))
        aims = [trial.aims.mean() for trial in finalists]
        disagree = max(aims) - min(aims) > _ROUGH * self._usual_noise(_best(finalists)) + 3 * _error(*finalists)
        return replace(
            chosen.policy,
            has_choices=True,
            practice_runs=max(policy.practice_runs for policy in self.learnt),
            is_rough=bool(disagree) or any(policy.is_rough for policy in self.learnt),
            noise=self._noise(chosen, finalists),
        )

    def _choose(self, best: Trial) -> Trial:
        base = self.world.base_policy
        script = next((trial for trial in self._trials if trial.policy.is_script), None)
        for trial in self._trials:
            if base and trial.policy.digest == base.digest and not (script and _beats(script, trial, errors=2)):
                lead = self._usual_noise(trial) if self._loyal else 0.0
                if not _beats(best, trial, errors=2, lead=lead):
                    return trial
        return script if script and not _beats(best, script, errors=1) else best

    def _usual_noise(self, trial: Trial) -> float:
        return stats.learning_noise(float(trial.aims.std()), self.world.metrics[AIM_METRIC].is_share)

    def _noise(self, chosen: Trial, finalists: list[Trial]) -> dict[str, float]:
        """How far each metric might have come out otherwise, going by how the learners differed from the winner."""
        names = Names(self.world)
        specs, noise = metrics.catalogue(names), {}
        figures = [metrics.estimate_all(names, trial.totals) for trial in (chosen, *finalists)]
        for name, estimate in figures[0].items():
            values = [value for each in figures if (value := each[name].value) is not None]
            spread = max(values, default=0) - min(values, default=0)
            deviation = stats.deviation_of_a_run(estimate, len(chosen.aims))
            usual = stats.learning_noise(deviation, specs[name].kind is stats.MetricKind.SHARE)
            # Two policies that win alike may differ freely in all else, and a pair shows only part of how far.
            noise[name] = float(f"{max(usual, spread if name in ('victory', AIM_METRIC) else 2 * spread):.3g}")
        return {name: margin for name, margin in noise.items() if 0 < margin < math.inf}


def _best(trials: Iterable[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.aims.mean())


def _error(*trials: Trial) -> float:
    """The standard error of the difference between the first and the last, which played the same dice."""
    return float((trials[0].aims - trials[-1].aims).std()) / math.sqrt(len(trials[0].aims))


def _beats(new: Trial, old: Trial, errors: float, lead: float = 0.0) -> bool:
    return float(new.aims.mean() - old.aims.mean()) > lead + errors * _error(new, old)
