"""Keeps workers busy, here or on a cluster, and hands their results back in order.

This machine's cores as workers.
"""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from pegasus.runner.chunks import Chunk, Simulator
from pegasus.strategies.compiler import POLL_SECONDS

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Task(Generic[T]):
    """`work` must be a module's own function, or a `partial` of one, so that a cluster's workers can import it."""

    work: Callable[[Simulator, Chunk], T]
    player: Simulator
    chunk: Chunk
    tag: Any = None  # for whoever made the task; it stays on this machine


class Workers(Protocol):
    remote: bool  # whether they cannot reach this machine's disk

    def room(self) -> int:
        """How many tasks to have under way."""

    def start(self, task: Task[T]) -> Future[T]: ...

    def wait(self, started: Future[Any]) -> None:
        """Until it is done, or for a moment."""

    def stop(self, started: Sequence[tuple[Task[Any], Future[Any]]]) -> None:
        """On return, none of these tasks will touch this machine's disk again."""

    def close(self) -> None: ...


def in_order(
    workers: Workers, tasks: Iterable[Task[T]], progress: Callable[[int], None] | None
) -> Generator[tuple[Task[T], T], None, None]:
    """Each task with its result, or its error, in order. Closing the generator stops the rest.

    `progress` hears how many runs are done, on the calling thread.
    """
    waiting, done = iter(tasks), 0
    under_way: deque[tuple[Task[T], Future[T]]] = deque()
    try:
        while True:
            for task in islice(waiting, max(workers.room() - len(under_way), 0)):
                under_way.append((task, workers.start(task)))
            if not under_way:
                return
            task, started = under_way[0]
            workers.wait(started)
            if ready := started.done():
                result = started.result()
                under_way.popleft()
                done += task.chunk.runs
            if progress:
                progress(done + sum(each.chunk.finished for each, _ in under_way))
            if ready:
                yield task, result
    finally:
        workers.stop(under_way)


_TASKS_PER_THREAD = 3


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    remote = False

    def __init__(self, threads: int | None) -> None:
        self._threads = threads or cores()
        self._pool = ThreadPoolExecutor(self._threads, "pegasus")

    def room(self) -> int:
        return _TASKS_PER_THREAD * self._threads

    def start(self, task: Task[Any]) -> Future[Any]:
        task.player.compile()  # on this thread, where Ctrl-C is heard
        return self._pool.submit(task.work, task.player, task.chunk)

    def wait(self, started: Future[Any]) -> None:
        wait([started], POLL_SECONDS)

    def stop(self, started: Sequence[tuple[Task[Any], Future[Any]]]) -> None:
        running = [future for _, future in reversed(started) if not future.cancel()]
        for task, _ in started:
            task.chunk.stop()
        wait(running)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
