"""Finds the expert's policy for each world: in the cache, or by having learners compete on the workers.

A policy is learnt on one set of dice and chosen on another. Neither is among those on which figures are reported.
"""

import hashlib
import logging
import math
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError, WorldError
from pegasus.players.learner import Learner, Learnt
from pegasus.players.secrets import script_knows_secrets
from pegasus.results import metrics
from pegasus.results.totals import Totals
from pegasus.runner import LEARNING_LOG
from pegasus.runner.chunks import Chunk, ChunkResult, Simulator
from pegasus.runner.source_version import source_version
from pegasus.runner.workers import RunsDone, Task
from pegasus.saving import cache_folder, replace_file
from pegasus.strategies import snapshot
from pegasus.world.load import AIM_METRIC, standalone_xml, with_aim, with_player
from pegasus.world.model import EXPERT, World
from pegasus.world.policy import Policy

_InOrder = Callable[[Iterable[Task[Any]], RunsDone | None], Generator[tuple[Task[Any], Any], None, None]]

# Learners now and then settle for poor play, so each world has several. Their number never depends on the workers'.
_LEARNERS = 2
_EFFORT_FOR_A_VARIANT = 0.35
_TEMPERATURES = (0.0, 0.5)  # always taking the best option usually wins most, but can get into a rut
_PROGRESS_STEPS = 100
_FIRST_TRIAL_RUN = 2**56  # far beyond the runs of any job
_FEWEST_TRIAL_RUNS, _MOST_TRIAL_RUNS = 100, 20_000
_SETTINGS_THAT_DO_NOT_COUNT = ("runs", "seed", "player", "skill", "charts")
_SCRIPT = Policy("")


@dataclass
class _Trial:
    """One candidate's runs."""

    policy: Policy
    learner: int | None  # `None` for the script and the base's policy
    totals: Totals = field(default_factory=Totals)
    aims: Array = field(default_factory=lambda: np.zeros(0))


@dataclass
class _Contest:
    world: World  # with the expert as its player, at full skill
    learnt: list[Learnt] = field(default_factory=list)
    trials: list[_Trial] = field(default_factory=list)


class Policies:
    def __init__(self, in_order: _InOrder) -> None:
        self._in_order = in_order
        self._known: dict[str, Policy] = {}

    def attach(self, worlds: Sequence[World]) -> list[World]:
        keys = [_cache_key(world) if world.settings.player == EXPERT and not world.policy else "" for world in worlds]
        contests = {
            key: _Contest(with_aim(with_player(world, EXPERT)))
            for key, world in zip(keys, worlds, strict=True)
            if key and not self._recall(key, world)
        }
        if contests:
            self._learn(list(contests.values()))
            self._try_out(list(contests.values()))
        for key, contest in contests.items():
            self._known[key] = _choose(contest)
            with suppress(OSError):  # without a cache, the next job just learns again
                _cache_file(key).parent.mkdir(parents=True, exist_ok=True)
                replace_file(_cache_file(key), self._known[key].to_bytes())
        return [
            replace(world, policy=self._known[key]) if key else world for key, world in zip(keys, worlds, strict=True)
        ]

    def _recall(self, key: str, world: World) -> bool:
        if key not in self._known and world.base_policy and world.base_policy.world == _digest(world):
            self._known[key] = world.base_policy
        if key not in self._known:
            with suppress(OSError, PegasusError):
                self._known[key] = Policy.from_bytes(_cache_file(key).read_bytes(), "")
        return key in self._known

    def _learn(self, contests: list[_Contest]) -> None:
        def tasks() -> Iterable[Task[Learnt]]:
            for contest in contests:
                simulator = Simulator(contest.world)
                for dice in range(_LEARNERS):
                    yield Task(partial(_learn, dice=dice), simulator, Chunk(1, _PROGRESS_STEPS), contest)

        def show_progress(done: int) -> None:
            logging.getLogger(LEARNING_LOG).info("%d of %d", done, len(contests) * _LEARNERS * _PROGRESS_STEPS)

        for task, learnt in self._in_order(tasks(), show_progress):
            task.tag.learnt.append(learnt)

    def _try_out(self, contests: list[_Contest]) -> None:
        def tasks() -> Iterable[Task[ChunkResult]]:
            for contest in contests:
                practice = min(learnt.policy.practice_runs for learnt in contest.learnt)
                runs = min(max(practice // 8, _FEWEST_TRIAL_RUNS), _MOST_TRIAL_RUNS)
                contest.trials = _candidates(contest)
                for trial in contest.trials if len(contest.trials) > 1 else ():
                    simulator = Simulator(replace(contest.world, policy=trial.policy))
                    yield Task(_play_trial, simulator, Chunk(_FIRST_TRIAL_RUN, runs), trial)

        for task, result in self._in_order(tasks(), None):
            task.tag.totals.add(result.tallies, result.runs, result.ranked)
            task.tag.aims = result.observations[:, 0]


def _digest(world: World) -> str:
    """The same for two worlds in which good play is the same, though their dice or the player's skill may differ."""
    plugins = snapshot.fingerprint(with_player(world, EXPERT))
    facts = repr((sorted(world.banned), plugins)).encode()
    return hashlib.sha256(facts + standalone_xml(world, without=_SETTINGS_THAT_DO_NOT_COUNT)).hexdigest()


def _cache_key(world: World) -> str:
    facts = _digest(world), world.settings.seed, world.base_policy and world.base_policy.digest, source_version()
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _cache_file(key: str) -> Path:
    return cache_folder() / "policies" / f"{key}.zip"


def _learn(simulator: Simulator, chunk: Chunk, dice: int) -> Learnt:
    base = simulator.world.base_policy
    start = None if base is None or base.is_script else base
    learner = Learner(simulator.world, simulator.tables, simulator.compile(), chunk.request, dice)
    return learner.learn(start, _EFFORT_FOR_A_VARIANT if start else 1.0)


def _play_trial(simulator: Simulator, chunk: Chunk) -> ChunkResult:
    try:
        return simulator.play(chunk, watched=[metrics.catalogue(simulator.tables.names)[AIM_METRIC].tally])
    except RunError as error:  # no job has a run of that number, so there is none to replay
        raise WorldError([error.problem]) from None


def _candidates(contest: _Contest) -> list[_Trial]:
    """The script comes first and the base's policy next, since a later one must do clearly better to be chosen."""
    learnt = [(at, each.policy) for at, each in enumerate(contest.learnt) if each.policy.has_choices]
    if not learnt:
        return [_Trial(replace(_SCRIPT, has_choices=False), None)]
    base = contest.world.base_policy
    trials = [] if script_knows_secrets(contest.world) else [_Trial(_SCRIPT, None)]
    trials += [_Trial(base, None)] if base and not base.is_script else []
    return trials + [_Trial(replace(it, temperature=heat), at) for at, it in learnt for heat in _TEMPERATURES]


def _choose(contest: _Contest) -> Policy:
    world, trials = contest.world, contest.trials
    if len(trials) == 1:
        return replace(trials[0].policy, world=_digest(world))

    def best_of(some: Iterable[_Trial]) -> _Trial:
        return max(some, key=lambda trial: trial.aims.mean())

    chosen = best_of(trials)
    # The base's policy is kept unless another is clearly better, so that an edit moves no figure needlessly.
    incumbents = [trial for trial in trials if trial.learner is None]
    if incumbents:
        is_base = [
            trial for trial in incumbents if world.base_policy and trial.policy.digest == world.base_policy.digest
        ]
        for incumbent, lead in [*((each, 1.0) for each in is_base), (best_of(incumbents), 0.0)]:
            if not _is_clearly_better(chosen.aims, incumbent.aims, lead):
                chosen = incumbent
                break
    finalists = [
        best_of(trial for trial in trials if trial.learner == at) for at in {it.learner for it in trials} - {None}
    ]
    noise = _noise(world, [chosen, *finalists])
    return replace(
        chosen.policy,
        world=_digest(world),
        has_choices=True,
        practice_runs=max(each.policy.practice_runs for each in contest.learnt),
        is_rough=any(each.is_starved for each in contest.learnt),
        noise=noise,
    )


def _is_clearly_better(new: Array, old: Array, lead: float) -> bool:
    gains = new - old
    error = gains.std() / math.sqrt(len(gains))
    return bool(gains.mean() > max(error, lead * 2 * error, lead * 0.02 * old.std()))


def _noise(world: World, trials: list[_Trial]) -> dict[str, float]:
    return {}
