"""A task's journey to a Dask worker and back. It travels as bytes, which only the same edition opens."""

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
_registry = threading.Lock()


def pack_world(world: World) -> bytes:
    return zlib.compress(pickle.dumps((world, snapshot.pack(world))), 1)


def pack_task(task: Task[Any]) -> bytes:
    return pickle.dumps((task.work, task.chunk.first, task.chunk.runs))


def unpack_result(parcel: bytes) -> Any:
    result = pickle.loads(parcel)
    if isinstance(result, PegasusError):
        raise result
    return result


def perform(world: bytes, task: bytes) -> bytes:
    work, first, runs = pickle.loads(task)
    chunk = Chunk(first, runs)
    try:
        with _registry:  # two jobs may bring different plugins under one name
            player = _player(world)
        with _stopped_if_cancelled(chunk):
            return pickle.dumps(work(player, chunk))
    except PegasusError as error:  # the user's mistake, and nothing for the worker's log
        return pickle.dumps(error)


@lru_cache(_WORLDS_KEPT)
def _player(parcel: bytes) -> Simulator:
    world, used = pickle.loads(zlib.decompress(parcel))
    snapshot.unpack(used)
    player = Simulator(world)
    player.compile()
    return player


@contextmanager
def _stopped_if_cancelled(chunk: Chunk) -> Iterator[None]:
    """Dask lets a cancelled task run on, and a chunk of endless battles would hold its thread for hours."""
    worker, over = get_worker(), threading.Event()
    task = worker.state.tasks[worker.get_current_task()]

    def watch() -> None:
        while not over.wait(POLL_SECONDS):
            if task.state == "cancelled":
                chunk.stop()

    threading.Thread(target=watch, name="pegasus-watch", daemon=True).start()
    try:
        yield
    finally:
        over.set()
