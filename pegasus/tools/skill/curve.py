"""Plays each player on the same dice, and finds a run that the expert wins and the script loses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pegasus.results.metrics import Measure, difference_from_values, metrics_of
from pegasus.results.summary import SampleInfo, Summary
from pegasus.stats import Estimate, is_clear, unpaired_difference
from pegasus.tools.replay import Replay, replay
from pegasus.tools.skill.differences import differences
from pegasus.tools.study.players import with_measure
from pegasus.tools.study.sampler import Sampler, sample_info
from pegasus.world.load import with_player
from pegasus.world.model import EXPERT, RANDOM, SCRIPT, World

SKILLS = (1.0, 0.98, 0.95, 0.9, 0.75, 0.5, 0.25)
_RUNS_WITH_A_BAN = 1_000
_RUNS_SEARCHED = 250  # for an example, and ten times as many if these hold none
_LONGEST_EXAMPLE = 5_000  # turns and moves, beyond which its log is not shown


@dataclass(frozen=True)
class Example:
    """A run that the expert wins and the script loses."""

    run: int
    commands: dict[str, str]  # that replay it, by player
    replays: dict[str, Replay]  # by player, unless it is very long


@dataclass(frozen=True)
class SkillData:
    sample: SampleInfo
    world: World
    measure: Measure
    results: tuple[Summary, ...]  # random, the script, any plugin that the world names, then the expert at each skill
    differences: tuple[str, ...]
    example: Example | None
    has_choices: bool

    @property
    def random(self) -> Summary:
        return self.results[0]

    @property
    def script(self) -> Summary:
        return self.results[1]

    @property
    def curve(self) -> tuple[Summary, ...]:
        return self.results[-len(SKILLS) :]

    @property
    def expert(self) -> Summary:
        return self.curve[0]

    def figure(self, summary: Summary) -> Estimate:
        return summary.metrics[self.measure.name]

    def gain(self, worse: Summary, better: Summary) -> Estimate:
        return unpaired_difference(self.figure(worse), self.figure(better))

    @property
    def matters(self) -> bool:
        gain = self.gain(self.random, self.expert)
        return is_clear(gain) and (gain.value or 0) > 0


def play_curve(world: World, sampler: Sampler) -> SkillData:
    measured, measure = with_measure(world)
    expert = sampler.with_policy(with_player(measured, EXPERT))
    assert expert.policy
    script, own = with_player(measured, SCRIPT), [] if world.settings.player in (SCRIPT, EXPERT, RANDOM) else [measured]
    curve = [replace(with_player(measured, EXPERT, skill), policy=expert.policy) for skill in SKILLS]
    worlds = [with_player(measured, RANDOM), script, *own, *curve]
    sampler.expected_runs = len(worlds) * world.settings.runs
    results = tuple(sampler.summaries(worlds))
    sentences: tuple[str, ...] = ()
    example = None
    if not expert.policy.is_script:
        ours, theirs = sampler.choices([expert, script])
        needless = partial(_needless, expert, measure, sampler)
        sentences = tuple(differences(world, ours, theirs, needless))
        example = _example(expert, script, sampler)
    return SkillData(sample_info(world), world, measure, results, sentences, example, expert.policy.has_choices)


def _needless(expert: World, measure: Measure, sampler: Sampler, options: Sequence[str]) -> set[str]:
    """The options that the expert can be denied at no clear loss, though it learns nothing anew."""
    from pegasus.runner.pool import Sample

    worlds = [expert, *(replace(expert, banned=frozenset([option])) for option in options)]
    runs, spec = min(_RUNS_WITH_A_BAN, expert.settings.runs), metrics_of(expert)[measure.name]
    with_all, *others = (values[:, 0] for values in sampler.values(Sample(it, (measure.name,), runs) for it in worlds))
    changes = (difference_from_values(spec, with_all, values) for values in others)
    return {option for option, change in zip(options, changes, strict=True) if (change.high or 0) >= 0}


def _example(expert: World, script: World, sampler: Sampler) -> Example | None:
    """Of the first runs that will do, this picks the shortest, which is the easiest to read."""
    from pegasus.runner.pool import Sample

    for most in (_RUNS_SEARCHED, 10 * _RUNS_SEARCHED):
        runs = min(most, expert.settings.runs)
        ours, theirs = sampler.values(Sample(world, ("victory", "turns", "places"), runs) for world in (expert, script))
        lengths = np.where(ours[:, 0] > theirs[:, 0], np.maximum(ours[:, 1:].sum(1), theirs[:, 1:].sum(1)), np.inf)
        if np.isfinite(lengths).any():
            run, worlds = int(lengths.argmin()) + 1, {EXPERT: expert, SCRIPT: script}
            commands = {player: world.replay_command(run) for player, world in worlds.items()}
            shown = worlds if lengths.min() <= _LONGEST_EXAMPLE else {}
            return Example(run, commands, {player: replay(world, run) for player, world in shown.items()})
    return None
