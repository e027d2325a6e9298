"""Makes variants of a world and plays them, under one count of progress."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError, WorldError
from pegasus.results.summary import SampleInfo, Summary
from pegasus.strategies.registry import vocabulary
from pegasus.world.load import with_overrides
from pegasus.world.model import World

if TYPE_CHECKING:
    from pegasus.runner.pool import WorkerPool

Progress = Callable[[int, int], None]


def variant(world: World, overrides: Sequence[str]) -> World:
    """Raises an error that names the variant, if it does not load."""
    try:
        return with_overrides(world, overrides, vocabulary())
    except WorldError as error:
        own = {f"--set {override}" for override in overrides}
        causes = (problem.message if problem.file in own else str(problem) for problem in error.problems)
        raise PegasusError(f"the variant {', '.join(overrides)} is invalid: {'; '.join(causes)}") from error


def played(world: World) -> SampleInfo:
    origin, settings = world.origin, world.settings
    return SampleInfo(world.name, origin.file, origin.scenario, origin.overrides, settings.runs, settings.seed)


class Ask(NamedTuple):
    world: World
    metrics: tuple[str, ...]
    runs: int
    first: int = 1


class Sampler:
    """`expected` is how many runs the whole job should take; it grows if they turn out to be more."""

    def __init__(self, crew: "WorkerPool", progress: Progress | None, expected: int = 0) -> None:
        self._crew, self._progress, self.expected = crew, progress, expected
        self._done = 0

    def summaries(self, worlds: Iterable[World]) -> Iterator[Summary]:
        return self._crew.summaries(worlds, self._counter())

    def values(self, asks: Iterable[Ask]) -> Iterator[Array]:
        """For each ask, a row per run and a column per metric."""
        from pegasus.runner.pool import Sample

        chunks: list[Array] = []
        for sample, values in self._crew.observe((Sample(*ask) for ask in asks), self._counter()):
            chunks.append(values)
            if sum(map(len, chunks)) == sample.runs:
                yield np.concatenate(chunks)
                chunks = []

    def attempts(self, asks: Sequence[Callable[[], Ask]]) -> Iterator[Array | RunError]:
        """As `values`, but a run that fails spoils only its own ask. Each is made when needed, to save memory."""
        answered = 0
        while answered < len(asks):
            try:
                for values in self.values(ask() for ask in asks[answered:]):
                    answered += 1
                    yield values
            except RunError as error:
                answered += 1
                yield error

    def finish(self) -> None:
        if self._progress:
            self._progress(self._done, self._done)

    def _counter(self) -> Callable[[int], None]:
        before = self._done

        def count(done: int) -> None:
            self._done = before + done
            if self._done > self.expected:
                self.expected = self._done * 3 // 2
            if self._progress:
                self._progress(self._done, self.expected)

        return count
