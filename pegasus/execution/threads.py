"""Plays chunks on this machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from pegasus.execution.chunks import Chunk
from pegasus.execution.engine import POLL_SECONDS

T = TypeVar("T")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def in_order(
    play: Callable[[Chunk], T], chunks: Iterable[Chunk], workers: int | None, progress: Callable[[int], None] | None
) -> Iterator[Iterator[T]]:
    """Each chunk's result, or its error, in order. Leaving for any reason stops the rest, and waits until they have.

    `progress` hears how many runs are done, on the calling thread.
    """
    workers = workers or cores()
    waiting = iter(chunks)
    started: deque[tuple[Chunk, Future[T]]] = deque()

    def results(pool: ThreadPoolExecutor) -> Iterator[T]:
        done = 0
        while True:
            started.extend((chunk, pool.submit(play, chunk)) for chunk in islice(waiting, 2 * workers - len(started)))
            if not started:
                return
            chunk, future = started[0]
            wait([future], POLL_SECONDS)
            if progress:
                progress(done + sum(each.finished for each, _ in started))
            if future.done():
                started.popleft()
                done += chunk.finished
                yield future.result()

    with ThreadPoolExecutor(workers, "pegasus") as pool:
        try:
            yield results(pool)
        finally:
            for chunk, future in started:
                future.cancel()
                chunk.stop()
