"""Plays worlds on a pool of workers, for their summaries, their metrics run by run, or one run's tables.

    with WorkerPool(workers, scheduler) as pool:
        for summary in pool.summaries(worlds):
            ...

Nothing here writes a file. `job` uses a pool to store a result.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self, TypeVar
from weakref import WeakSet

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError
from pegasus.results import metrics
from pegasus.results.choices import ChoiceTally, tally_choices
from pegasus.results.summary import ROUTES_KEPT, Route, Summary
from pegasus.results.totals import Totals
from pegasus.runner.chunks import Chunk, ChunkResult, Simulator, split
from pegasus.runner.policies import Policies
from pegasus.runner.workers import RunsDone, Task, Threads, Workers, results_in_order
from pegasus.version import VERSION
from pegasus.world import limits
from pegasus.world.model import EXPERT, World

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")
_RUNS_STUDIED, _OPTIONS_STUDIED = 1_000, 500_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Asks for these metrics in `runs` consecutive runs of a world, from run `first`, under the world's own seed."""

    world: World
    metrics: tuple[str, ...]
    runs: int
    first: int = 1


class WorkerPool:
    """`workers` threads, or the workers of the Dask scheduler at an address, for as long as a `with` block lasts.

    The methods are generators that read their input only as the workers need it. To stop one early, close or drop it.
    """

    def __init__(self, workers: int | None = None, scheduler: str | None = None) -> None:
        self._workers: Workers = Threads(workers) if scheduler is None else _connect(scheduler)
        self._policies = Policies(self.in_order)
        self._generators: WeakSet[Generator[Any, None, None]] = WeakSet()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with closing(self._workers):
            for generator in list(self._generators):
                generator.close()

    @property
    def remote(self) -> bool:
        """Whether the workers are unable to reach this machine's disk."""
        return self._workers.remote

    def in_order(
        self, tasks: Iterable[Task[T]], progress: RunsDone | None = None
    ) -> Generator[tuple[Task[T], T], None, None]:
        """Yields each task with its result, in the order given."""
        return self._close_on_exit(results_in_order(self._workers, tasks, progress))

    def perform(self, task: Task[T]) -> T:
        [(_, result)] = self.in_order([task])
        return result

    def with_policies(self, worlds: Sequence[World], loyal: bool = False) -> list[World]:
        """Returns the worlds, each with its policy if the expert plays it. Those that need one learn side by side.

        The methods below do this for you. Call it yourself on a base world, so that its variants start from its policy.
        `loyal` keeps that policy for a variant unless another is better beyond all noise.
        """
        return self._policies.attach(worlds, loyal)

    def with_policy(self, world: World) -> World:
        return self.with_policies([world])[0]

    def observe(
        self, samples: Iterable[Sample], progress: RunsDone | None = None
    ) -> Generator[tuple[Sample, Array], None, None]:
        """Yields each chunk of each sample, in order, as an array with a row per run and a column per metric.

        A value is NaN where the metric does not count that run.
        """

        def tasks() -> Iterator[Task[Array]]:
            for sample in samples:
                simulator = Simulator(self.with_policy(sample.world))
                catalogue = metrics.catalogue(simulator.tables.names)
                observe = partial(_observe, wanted=[catalogue[name] for name in sample.metrics])
                yield from (Task(observe, simulator, chunk, sample) for chunk in split(sample.runs, sample.first))

        return ((task.tag, values) for task, values in self.in_order(tasks(), progress))

    def choices(self, worlds: Iterable[World]) -> list[ChoiceTally]:
        """Tallies what each world's player chooses, in its first runs."""
        simulators = (Simulator(self.with_policy(world), lists_options=True) for world in worlds)
        tasks = (Task(_tally_choices, it, Chunk(1, min(it.world.settings.runs, _RUNS_STUDIED))) for it in simulators)
        return [tally for _, tally in self.in_order(tasks)]

    def summaries(self, worlds: Iterable[World], progress: RunsDone | None = None) -> Generator[Summary, None, None]:
        """Yields, for each world in order, the summary that `run` gives with the world's own runs and seed."""
        return self._close_on_exit(self._summaries(worlds, progress))

    def _summaries(self, worlds: Iterable[World], progress: RunsDone | None) -> Generator[Summary, None, None]:
        workers = self._workers
        # A summary needs one more task after the world's last chunk, to find its routes. That task waits here while the
        # next worlds are played.
        awaiting_routes: deque[tuple[Task[Any], Future[Any], Totals]] = deque()

        def tasks() -> Iterator[Task[Any]]:
            for simulator in map(Simulator, map(self.with_policy, worlds)):
                totals = Totals()
                for chunk in split(simulator.world.settings.runs):
                    yield Task(Simulator.play, simulator, chunk, totals)

        def finish_summaries(may_remain: int) -> Iterator[Summary]:
            """Yields those that are ready, and waits for more until only `may_remain` are left."""
            while awaiting_routes:
                task, future, totals = awaiting_routes[0]
                if len(awaiting_routes) <= may_remain and not future.done():
                    return
                workers.wait(future)
                if future.done():
                    awaiting_routes.popleft()
                    yield summarise(task.simulator, totals, future.result())

        try:
            for task, result in self.in_order(tasks(), progress):
                totals = task.tag
                add_chunk(totals, result)
                if totals.runs == task.simulator.world.settings.runs:
                    routes = routes_task(task.simulator, totals)
                    awaiting_routes.append((routes, workers.start(routes), totals))
                yield from finish_summaries(may_remain=workers.capacity())
        except RunError:
            # The earlier worlds' summaries come first, so that the caller can tell which world failed.
            yield from finish_summaries(may_remain=0)
            raise
        else:
            yield from finish_summaries(may_remain=0)
        finally:
            workers.stop([(task, future) for task, future, _ in awaiting_routes])

    def _close_on_exit(self, generator: Generator[T, None, None]) -> Generator[T, None, None]:
        self._generators.add(generator)
        return generator


def _connect(address: str) -> Workers:
    if find_spec("distributed") is None:
        raise OSError("--scheduler needs Dask: pip install 'pegasus-sim[cluster]'")
    from pegasus.runner.cluster import Cluster

    return Cluster(address)


def _observe(simulator: Simulator, chunk: Chunk, wanted: list[metrics.MetricSpec]) -> Array:
    result = simulator.play(chunk, watched=metrics.tallies_to_watch(wanted))
    return metrics.values_per_run(wanted, result.observations)


def _tally_choices(simulator: Simulator, chunk: Chunk) -> ChoiceTally:
    return tally_choices(simulator.world, simulator.choices(chunk, _OPTIONS_STUDIED))


def add_chunk(totals: Totals, result: ChunkResult) -> None:
    totals.add(result.tallies, result.runs, result.ranked)


def routes_task(simulator: Simulator, totals: Totals) -> Task[list[Route]]:
    """The totals know a route only by its hash. This task replays one run of each common route to find its places."""
    return Task(partial(Simulator.routes, counts=totals.commonest_routes(ROUTES_KEPT)), simulator, Chunk(1, 1))


def summarise(simulator: Simulator, totals: Totals, routes: Sequence[Route]) -> Summary:
    """`routes` is the result of `routes_task`."""
    world, origin = simulator.world, simulator.world.origin
    figures = metrics.estimate_all(simulator.tables.names, totals)
    return Summary(
        pegasus=VERSION,
        file=origin.file,
        world=world.name,
        scenario=origin.scenario,
        runs=totals.runs,
        seed=world.settings.seed,
        metrics=figures,
        routes=tuple(routes),
        player=world.settings.player,
        skill=world.settings.skill,
        notes=(*world.import_notes, *(world.policy.notes if world.policy and world.settings.player == EXPERT else ())),
    )


def record_run(world: World, run: int) -> tuple[dict[str, "pa.Table"], RunError | None]:
    """Returns the tables of one run, as far as it got, and the error that stopped it, if one did."""
    import pyarrow as pa

    with WorkerPool() as pool:
        simulator, batches, failure = Simulator(pool.with_policy(world)), [], None

    def keep(tables: Mapping[str, pa.Table]) -> None:
        batches.append(tables)
        if sum(len(batch["events"]) for batch in batches) > limits.REPLAY_EVENTS:
            raise PegasusError(f"run {run} has over {limits.REPLAY_EVENTS:,} events; lower max-turns or max-moves")

    try:
        with WorkerPool(1) as pool:
            pool.perform(Task(partial(Simulator.play, sink=keep, record_until=run), simulator, Chunk(run, 1)))
    except RunError as error:
        failure = error
    return {table: pa.concat_tables(batch[table] for batch in batches) for table in batches[0]}, failure
