"""The workers of a command, and what they can do without storing anything.

From played chunks to a `Summary`.

What `replay` asks of a world: one run, with all its records.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any, Self, TypeVar
from weakref import WeakSet

import pyarrow as pa

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError
from pegasus.results import metrics
from pegasus.results.store import TABLES
from pegasus.results.summary import ROUTES, Route, Summary
from pegasus.results.totals import Totals
from pegasus.runner import workers
from pegasus.runner.chunks import Chunk, ChunkResult, Simulator, split
from pegasus.runner.workers import Task, Threads, Workers
from pegasus.version import VERSION
from pegasus.world import limits
from pegasus.world.model import World

T = TypeVar("T")
Done = Callable[[int], None]  # hears how many runs are done, on the calling thread


@dataclass(frozen=True, eq=False)
class Sample:
    """`runs` consecutive runs of a world under its own seed, of which these metrics are wanted."""

    world: World
    metrics: tuple[str, ...]
    runs: int
    first: int = 1


class WorkerPool:
    """`workers` threads, or the workers of the Dask scheduler at an address, for as long as a `with` block lasts.

    Each method takes its input only as the workers need it. Drop or close what it returns to stop early.
    """

    def __init__(self, workers: int | None = None, scheduler: str | None = None) -> None:
        self._workers: Workers = Threads(workers) if scheduler is None else _cluster(scheduler)
        self._open: WeakSet[Generator[Any, None, None]] = WeakSet()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with closing(self._workers):
            for generator in list(self._open):
                generator.close()

    @property
    def remote(self) -> bool:
        return self._workers.remote

    def in_order(
        self, work: Iterable[Task[T]], progress: Done | None = None
    ) -> Generator[tuple[Task[T], T], None, None]:
        return self._kept(workers.in_order(self._workers, work, progress))

    def perform(self, task: Task[T]) -> T:
        [(_, result)] = self.in_order([task])
        return result

    def observe(
        self, samples: Iterable[Sample], progress: Done | None = None
    ) -> Generator[tuple[Sample, Array], None, None]:
        """Chunk by chunk, in order, a row per run and a column per metric; NaN where a run does not count."""

        def work() -> Iterator[Task[Array]]:
            for sample in samples:
                player = Simulator(sample.world)
                catalogue = metrics.catalogue(player.tables.names)
                observe = partial(_observe, wanted=[catalogue[name] for name in sample.metrics])
                yield from (Task(observe, player, chunk, sample) for chunk in split(sample.runs, sample.first))

        return ((task.tag, values) for task, values in self.in_order(work(), progress))

    def summaries(self, worlds: Iterable[World], progress: Done | None = None) -> Generator[Summary, None, None]:
        """For each world, in order, what `run` gives under the world's own runs and seed."""
        return self._kept(self._summaries(worlds, progress))

    def _summaries(self, worlds: Iterable[World], progress: Done | None) -> Generator[Summary, None, None]:
        workers = self._workers
        # A world's routes are found after its last chunk, while the next worlds are played.
        ending: deque[tuple[Task[Any], Future[Any], Totals]] = deque()

        def work() -> Iterator[Task[Any]]:
            for player in map(Simulator, worlds):
                totals = Totals()
                yield from (Task(Simulator.play, player, chunk, totals) for chunk in split(player.world.settings.runs))

        def ended(at_most: int) -> Iterator[Summary]:
            while ending and (len(ending) > at_most or ending[0][1].done()):
                task, started, totals = ending[0]
                workers.wait(started)
                if started.done():
                    ending.popleft()
                    yield summarise(task.player, totals, started.result())

        try:
            for task, played in self.in_order(work(), progress):
                add(totals := task.tag, played)
                if totals.runs == task.player.world.settings.runs:
                    routes = routes_task(task.player, totals)
                    ending.append((routes, workers.start(routes), totals))
                yield from ended(at_most=workers.room())
        except RunError:
            yield from ended(at_most=0)  # so that the error belongs to the next world
            raise
        else:
            yield from ended(at_most=0)
        finally:
            workers.stop([(task, started) for task, started, _ in ending])

    def _kept(self, generator: Generator[T, None, None]) -> Generator[T, None, None]:
        self._open.add(generator)
        return generator


def _cluster(address: str) -> Workers:
    if find_spec("distributed") is None:
        raise OSError("--scheduler needs Dask: pip install 'pegasus-sim[cluster]'")
    from pegasus.runner.cluster import Cluster

    return Cluster(address)


def _observe(player: Simulator, chunk: Chunk, wanted: list[metrics.Metric]) -> Array:
    return metrics.values(wanted, player.play(chunk, watched=[metric.tally for metric in wanted]).observations)


def add(totals: Totals, played: ChunkResult) -> None:
    totals.add(played.tallies, played.runs, played.ranked)


def routes_task(player: Simulator, totals: Totals) -> Task[list[tuple[str, ...]]]:
    """Routes are counted by their hashes. Playing one run of each again gives its places."""
    return Task(
        partial(Simulator.routes, runs=[run for run, _ in totals.commonest_routes(ROUTES)]), player, Chunk(1, 1)
    )


def summarise(player: Simulator, totals: Totals, places: Sequence[tuple[str, ...]]) -> Summary:
    """`places` is what `routes_task` gave."""
    world, origin = player.world, player.world.origin
    routes = tuple(Route(each, runs) for each, (_, runs) in zip(places, totals.commonest_routes(ROUTES), strict=True))
    figures = metrics.estimate(player.tables.names, totals)
    return Summary(VERSION, origin.file, world.name, origin.scenario, totals.runs, world.settings.seed, figures, routes)


def play_one(world: World, run: int) -> tuple[dict[str, pa.Table], RunError | None]:
    """The tables of one run, as far as it got, and the error that stopped it, if one did."""
    player, pieces, failure = Simulator(world), [], None

    def keep(tables: Mapping[str, pa.Table]) -> None:
        pieces.append(tables)
        if sum(len(piece["events"]) for piece in pieces) > limits.REPLAY_EVENTS:
            raise PegasusError(f"run {run} has over {limits.REPLAY_EVENTS:,} events; lower max-turns or max-moves")

    try:
        with WorkerPool(1) as crew:
            crew.perform(Task(partial(Simulator.play, sink=keep, record_until=run), player, Chunk(run, 1)))
    except RunError as error:
        failure = error
    return {table: pa.concat_tables(piece[table] for piece in pieces) for table in TABLES}, failure
