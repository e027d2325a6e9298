"""Packs a task for a Dask worker, performs it there, and unpacks its result.

All three travel as pickles. `source_version.perform` makes sure that only the same Pegasus opens them.
"""

import pickle
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from distributed import get_worker

from pegasus.errors import PegasusError
from pegasus.runner.chunks import Chunk, Simulator
from pegasus.runner.workers import Task
from pegasus.strategies import snapshot
from pegasus.strategies.compiler import POLL_SECONDS
from pegasus.world.model import World

_WORLDS_KEPT = 8
# Strategies are registered for the whole process, and two jobs may bring different plugins under one name.
_registry_lock = threading.Lock()


def pack_world(world: World) -> bytes:
    return zlib.compress(pickle.dumps((world, snapshot.pack(world))), 1)


def pack_task(task: Task[Any]) -> bytes:
    return pickle.dumps((task.work, task.chunk.first, task.chunk.runs))


def unpack_result(packed: bytes) -> Any:
    result = pickle.loads(packed)
    if isinstance(result, PegasusError):
        raise result
    return result


def perform(world: bytes, task: bytes) -> bytes:
    """Runs on the worker. Takes what `pack_world` and `pack_task` gave, and returns what `unpack_result` takes."""
    work, first, runs = pickle.loads(task)
    chunk = Chunk(first, runs)
    try:
        with _registry_lock:
            simulator = _compiled_simulator(world)
        with _stopped_if_cancelled(chunk):
            return pickle.dumps(work(simulator, chunk))
    except PegasusError as error:  # the user's mistake goes back as a result, to keep it out of the worker's log
        return pickle.dumps(error)


@lru_cache(_WORLDS_KEPT)
def _compiled_simulator(packed: bytes) -> Simulator:
    world, strategies = pickle.loads(zlib.decompress(packed))
    snapshot.unpack(strategies)
    simulator = Simulator(world)
    simulator.compile()
    return simulator


@contextmanager
def _stopped_if_cancelled(chunk: Chunk) -> Iterator[None]:
    """Dask lets a cancelled task run on, and a chunk of endless battles would hold its thread for hours."""
    worker, finished = get_worker(), threading.Event()
    task = worker.state.tasks[worker.get_current_task()]

    def watch() -> None:
        while not finished.wait(POLL_SECONDS):
            if task.state == "cancelled":
                chunk.stop()

    threading.Thread(target=watch, name="pegasus-watch", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
