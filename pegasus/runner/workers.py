"""What the pool asks of its workers, the loop that keeps them busy, and this machine's threads as workers.

`cluster.Cluster` is the other kind of `Workers`.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from pegasus.runner import cores
from pegasus.runner.chunks import Chunk, Simulator
from pegasus.strategies.compiler import POLL_SECONDS

T = TypeVar("T")
RunsDone = Callable[[int], None]  # is called, on the caller's own thread, with the number of runs done so far

TASKS_PER_THREAD = 3


@dataclass(frozen=True, eq=False)
class Task(Generic[T]):
    """One chunk for a worker to play, by calling `work(simulator, chunk)`.

    `work` must be a function that a cluster's workers can import, or a `partial` of one.
    """

    work: Callable[[Simulator, Chunk], T]
    simulator: Simulator
    chunk: Chunk
    tag: Any = None  # anything that the task's maker wants back with the result; it is not sent to a cluster


class Workers(Protocol):
    remote: bool  # whether the workers are unable to reach this machine's disk

    def capacity(self) -> int:
        """How many tasks should be under way at once to keep every worker busy."""

    def start(self, task: Task[T]) -> Future[T]: ...

    def wait(self, future: Future[Any]) -> None:
        """Waits for a task, but only for a moment, so that the caller can show progress and notice Ctrl-C."""

    def stop(self, started: Sequence[tuple[Task[Any], Future[Any]]]) -> None:
        """Cancels these tasks. Once this returns, none of them will touch this machine's disk again."""

    def close(self) -> None: ...


def results_in_order(
    workers: Workers, tasks: Iterable[Task[T]], progress: RunsDone | None
) -> Generator[tuple[Task[T], T], None, None]:
    """Yields each task with its result, or raises its error, in order. Closing the generator stops the rest."""
    waiting, done = iter(tasks), 0
    under_way: deque[tuple[Task[T], Future[T]]] = deque()
    try:
        while True:
            for task in islice(waiting, max(workers.capacity() - len(under_way), 0)):
                under_way.append((task, workers.start(task)))
            if not under_way:
                return
            task, future = under_way[0]
            workers.wait(future)
            if ready := future.done():
                result = future.result()
                under_way.popleft()
                done += task.chunk.runs
            if progress:
                progress(done + sum(pending.chunk.finished for pending, _ in under_way))
            if ready:
                yield task, result
    finally:
        workers.stop(under_way)


class Threads:
    """Workers that are threads of this process: one for each core, unless told otherwise."""

    remote = False

    def __init__(self, threads: int | None) -> None:
        self._threads = threads or cores()
        self._executor = ThreadPoolExecutor(self._threads, "pegasus")

    def capacity(self) -> int:
        return TASKS_PER_THREAD * self._threads

    def start(self, task: Task[Any]) -> Future[Any]:
        task.simulator.compile()  # compiling is slow, so it is awaited on this thread, which Ctrl-C can interrupt
        return self._executor.submit(task.work, task.simulator, task.chunk)

    def wait(self, future: Future[Any]) -> None:
        wait([future], POLL_SECONDS)

    def stop(self, started: Sequence[tuple[Task[Any], Future[Any]]]) -> None:
        running = [future for _, future in reversed(started) if not future.cancel()]
        for task, _ in started:
            task.chunk.stop()
        wait(running)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
