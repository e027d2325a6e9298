"""Finds the expert's policy for each world: in the cache, or by having the workers learn some and try them out."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pegasus.errors import PegasusError, RunError, WorldError
from pegasus.players.learner import Learner
from pegasus.progress import report_steps
from pegasus.results import metrics
from pegasus.runner.chunks import Chunk, ChunkResult, Simulator
from pegasus.runner.contest import Contest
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
_PROGRESS_STEPS = 100
_FIRST_TRIAL_RUN = 2**56  # far beyond the runs of any job
_SETTINGS_THAT_DO_NOT_COUNT = ("runs", "seed", "player", "skill", "charts")


class Policies:
    def __init__(self, in_order: _InOrder) -> None:
        self._in_order = in_order
        self._known: dict[str, Policy] = {}

    def attach(self, worlds: Sequence[World], loyal: bool) -> list[World]:
        """`Contest` says what `loyal` does."""
        wanting = {at: world for at, world in enumerate(worlds) if world.settings.player == EXPERT and not world.policy}
        keys = {at: _cache_key(world, loyal) for at, world in wanting.items()}
        contests = {
            keys[at]: Contest(with_aim(with_player(world, EXPERT)), loyal)
            for at, world in wanting.items()
            if not self._recall(keys[at], world)
        }
        if contests:
            self._learn(list(contests.values()))
            self._try_out(list(contests.values()))
        for key, contest in contests.items():
            self._known[key] = replace(contest.winner(), world=_digest(contest.world))
            with suppress(OSError):  # without a cache, the next job just learns again
                _cache_file(key).parent.mkdir(parents=True, exist_ok=True)
                replace_file(_cache_file(key), self._known[key].to_bytes())
        return [replace(it, policy=self._known[keys[at]]) if at in keys else it for at, it in enumerate(worlds)]

    def _recall(self, key: str, world: World) -> bool:
        if key not in self._known and world.base_policy and world.base_policy.world == _digest(world):
            self._known[key] = world.base_policy
        if key not in self._known:
            with suppress(OSError, PegasusError):
                self._known[key] = Policy.from_bytes(_cache_file(key).read_bytes(), "")
        return key in self._known

    def _learn(self, contests: list[Contest]) -> None:
        def tasks() -> Iterable[Task[Policy]]:
            for contest in contests:
                simulator = Simulator(contest.world)
                for dice in range(_LEARNERS):
                    yield Task(partial(_learn, dice=dice), simulator, Chunk(1, _PROGRESS_STEPS), contest)

        def show_progress(done: int) -> None:
            report_steps("The expert is learning", done, len(contests) * _LEARNERS * _PROGRESS_STEPS)

        for task, learnt in self._in_order(tasks(), show_progress):
            task.tag.learnt.append(learnt)

    def _try_out(self, contests: list[Contest]) -> None:
        def tasks() -> Iterable[Task[ChunkResult]]:
            for contest in contests:
                for trial in contest.begin():
                    simulator = Simulator(replace(contest.world, policy=trial.policy))
                    yield Task(_play_trial, simulator, Chunk(_FIRST_TRIAL_RUN, contest.runs), trial)

        for task, result in self._in_order(tasks(), None):
            task.tag.totals.add(result.tallies, result.runs, result.ranked)
            task.tag.aims = result.observations[:, 0]


def _digest(world: World) -> str:
    """The same for two worlds in which good play is the same, though their dice or the player's skill may differ."""
    plugins = snapshot.fingerprint(with_player(world, EXPERT))
    facts = repr((sorted(world.banned), plugins)).encode()
    return hashlib.sha256(facts + standalone_xml(world, without=_SETTINGS_THAT_DO_NOT_COUNT)).hexdigest()


def _cache_key(world: World, loyal: bool) -> str:
    base = world.base_policy and (world.base_policy.digest, loyal)
    facts = _digest(world), world.settings.seed, base, source_version()
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _cache_file(key: str) -> Path:
    return cache_folder() / "policies" / f"{key}.zip"


def _learn(simulator: Simulator, chunk: Chunk, dice: int) -> Policy:
    base = simulator.world.base_policy
    start = None if base is None or base.is_script else base
    learner = Learner(simulator.world, simulator.tables, simulator.compile(), chunk.request, dice)
    return learner.learn(start, _EFFORT_FOR_A_VARIANT if start else 1.0)


def _play_trial(simulator: Simulator, chunk: Chunk) -> ChunkResult:
    try:
        return simulator.play(chunk, watched=[metrics.catalogue(simulator.tables.names)[AIM_METRIC].tally])
    except RunError as error:  # no job has a run of that number, so there is none to replay
        raise WorldError([error.problem]) from None
