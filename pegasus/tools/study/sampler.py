"""Makes variants of a world and plays them, counting all their runs as one job's progress."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError, WorldError
from pegasus.results.choices import ChoiceTally
from pegasus.results.summary import SampleInfo, Summary
from pegasus.runner import Progress
from pegasus.strategies.registry import vocabulary
from pegasus.world.load import with_overrides, with_scenario
from pegasus.world.model import BASE, World
from pegasus.world.names import key, suggest

if TYPE_CHECKING:
    from pegasus.runner.pool import Sample, WorkerPool


def make_variant(world: World, overrides: Sequence[str], scenario: str | None = None) -> World:
    """The world with these overrides, and then the scenario. If that does not load, the error names the variant."""
    try:
        variant = with_overrides(world, overrides, vocabulary())
        return variant if scenario is None else with_scenario(variant, scenario, vocabulary())
    except WorldError as error:
        flags = {f"--set {override}" for override in overrides}
        causes = (problem.message if problem.file in flags else str(problem) for problem in error.problems)
        raise PegasusError(f"the variant {', '.join(overrides)} is invalid: {'; '.join(causes)}") from error


def find_scenario(world: World, typed: str) -> str:
    """The scenario's id as the world spells it. Raises `PegasusError` with the nearest one if there is none."""
    valid = (BASE, *world.scenarios)
    for id in valid:
        if key(id) == key(typed):
            return id
    raise PegasusError(f"there is no scenario '{typed.strip()}'{suggest(typed, valid)}")


def sample_info(world: World) -> SampleInfo:
    origin, settings = world.origin, world.settings
    return SampleInfo(
        world.name,
        origin.file,
        origin.scenario,
        origin.overrides,
        settings.runs,
        settings.seed,
        settings.player,
        settings.skill,
    )


class Sampler:
    """Plays worlds on a pool. A study sets `expected_runs` for the progress bar; it grows if it proves too low."""

    def __init__(self, pool: "WorkerPool", progress: Progress | None) -> None:
        self._pool, self._progress = pool, progress
        self._runs_done = self.expected_runs = 0

    def with_policies(self, worlds: Sequence[World]) -> list[World]:
        """Has the expert learn those that it plays. Do so for a base world first, and its variants start from there."""
        return self._pool.with_policies(worlds)

    def with_policy(self, world: World) -> World:
        return self._pool.with_policy(world)

    def choices(self, worlds: Iterable[World]) -> list[ChoiceTally]:
        return self._pool.choices(worlds)

    def summaries(self, worlds: Iterable[World]) -> Iterator[Summary]:
        return self._pool.summaries(worlds, self._counter())

    def values(self, samples: Iterable["Sample"]) -> Iterator[Array]:
        """Yields an array for each sample, with a row per run and a column per metric."""
        chunks: list[Array] = []
        for sample, values in self._pool.observe(samples, self._counter()):
            chunks.append(values)
            if sum(map(len, chunks)) == sample.runs:
                yield np.concatenate(chunks)
                chunks = []

    def values_or_errors(self, makers: Sequence[Callable[[], "Sample"]]) -> Iterator[Array | RunError]:
        """Like `values`, but yields the error of a sample in which a run fails, and goes on to the next.

        Each sample is made only when the workers need it, so that few worlds are in memory at once.
        """
        finished = 0
        while finished < len(makers):
            try:
                for values in self.values(make() for make in makers[finished:]):
                    finished += 1
                    yield values
            except RunError as error:
                finished += 1
                yield error

    def finish(self) -> None:
        """Reports the job as complete, however many runs were expected."""
        if self._progress:
            self._progress(self._runs_done, self._runs_done)

    def _counter(self) -> Callable[[int], None]:
        """A callback for one call of the pool, which counts from 0, that adds its runs to the whole job's."""
        earlier = self._runs_done

        def count(done: int) -> None:
            self._runs_done = earlier + done
            if self._runs_done > self.expected_runs:
                self.expected_runs = self._runs_done * 3 // 2
            if self._progress:
                self._progress(self._runs_done, self.expected_runs)

        return count
