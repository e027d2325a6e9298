"""Plays tasks on the workers of a Dask cluster. Whatever goes wrong with the cluster is raised as `ConnectionError`."""

import asyncio
import logging
import pickle
import re
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import distributed
from distributed.client import FutureCancelledError

from pegasus.errors import PegasusError
from pegasus.runner import remote
from pegasus.runner.chunks import Simulator
from pegasus.runner.source_version import perform, pickled_call, source_version
from pegasus.runner.workers import TASKS_PER_THREAD, Task
from pegasus.strategies.compiler import POLL_SECONDS

T = TypeVar("T")

CONNECT_SECONDS = 5
SILENCE_SECONDS = 60  # how long the scheduler may go without answering
EMPTY_SECONDS = 300  # how long the cluster may have no workers; one that grows on demand needs a while
_RECOUNT_SECONDS = 1  # between counts of the workers' threads
_CLOSE_SECONDS = 1
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?(\[[^\]\s]+\]|[^\s:/]+):(?P<port>[0-9]{1,5})")
_THREAD_NAME = "pegasus-cluster"

# Dask would log a traceback for each failure that this module reports in one line.
logging.getLogger("distributed.client").addFilter(lambda record: record.threadName != _THREAD_NAME)


class Cluster:
    """The `Workers` of the Dask scheduler at an address."""

    remote = True

    def __init__(self, address: str) -> None:
        if not (found := _ADDRESS.fullmatch(address)) or not 0 < int(found["port"]) < 2**16:
            raise PegasusError(f"--scheduler {address}: an address has a host and a port, as in tcp://HOST:8786")
        self._address = address
        self._packed_worlds: WeakKeyDictionary[Simulator, bytes] = WeakKeyDictionary()
        self._threads, self._warned_of_no_workers = 0, False
        self._last_answer = self._last_had_workers = time.monotonic()
        self._client: Any = None
        self._connected: Future[asyncio.Task[None]] = Future()
        # Dask's client gets its own thread, so that several results can arrive at once and Ctrl-C still works.
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve()], name=_THREAD_NAME, daemon=True)
        self._thread.start()
        while not wait([self._connected], POLL_SECONDS).done:
            pass
        self._serving = self._connected.result()  # cancelling this asyncio task ends the client's thread

    def capacity(self) -> int:
        return TASKS_PER_THREAD * max(self._threads, 1)

    def start(self, task: Task[T]) -> Future[T]:
        if task.simulator not in self._packed_worlds:
            self._packed_worlds[task.simulator] = remote.pack_world(task.simulator.world)
        performing = self._perform(self._packed_worlds[task.simulator], remote.pack_task(task))
        return asyncio.run_coroutine_threadsafe(performing, self._serving.get_loop())

    def wait(self, future: Future[Any]) -> None:
        if wait([future], POLL_SECONDS).done:
            return
        if self._client.status != "running" or time.monotonic() - self._last_answer > SILENCE_SECONDS:
            raise self._lost_error()
        empty_for = 0 if self._threads else self._last_answer - self._last_had_workers
        if empty_for > EMPTY_SECONDS:
            raise ConnectionError(f"the scheduler at {self._address} has had no workers for {EMPTY_SECONDS} s")
        if empty_for and not self._warned_of_no_workers:
            logging.getLogger(__name__).warning("Waiting for workers. To add one: dask worker %s", self._address)
        self._warned_of_no_workers = bool(empty_for)

    def stop(self, started: Sequence[tuple[Task[Any], Future[Any]]]) -> None:
        for _, future in started:
            future.cancel()

    def close(self) -> None:
        self._serving.get_loop().call_soon_threadsafe(self._serving.cancel)
        self._thread.join(CONNECT_SECONDS)

    async def _serve(self) -> None:
        """The whole life of the client's thread: connects, counts workers until `close`, and disconnects."""
        try:
            await self._connect()
            await self._check_worker_versions()
        except Exception as error:
            self._connected.set_exception(error)
        else:
            self._connected.set_result(serving := asyncio.create_task(self._keep_counting_threads()))
            await asyncio.wait([serving])
        if self._client:
            with suppress(OSError):
                await asyncio.wait_for(self._client.close(), _CLOSE_SECONDS)

    async def _connect(self) -> None:
        client: Any = distributed.Client  # Dask has no type annotations for it
        try:
            # Dask's own timeout does not cover a port that accepts the connection and says nothing.
            async with asyncio.timeout(CONNECT_SECONDS + 1):
                self._client = client(self._address, timeout=CONNECT_SECONDS, asynchronous=True, set_as_default=False)
                await self._client
        except Exception as error:
            raise ConnectionError(f"cannot reach a Dask scheduler at {self._address}: {_cause(error)}") from None

    async def _keep_counting_threads(self) -> None:
        while True:
            with suppress(OSError):
                self._threads = sum((await self._client.nthreads()).values())
                self._last_answer = time.monotonic()
            if self._threads:
                self._last_had_workers = self._last_answer
            await asyncio.sleep(_RECOUNT_SECONDS)

    async def _check_worker_versions(self) -> None:
        """Refuses a worker with another Pegasus. One that joins later, or is too busy now, is checked by its tasks."""
        with suppress(TimeoutError):
            asked = self._client.run(pickle.loads, pickled_call(source_version), on_error="return")
            for worker, theirs in (await asyncio.wait_for(asked, CONNECT_SECONDS)).items():
                if isinstance(theirs, ImportError):
                    raise ConnectionError(f"the worker at {worker} failed: {_cause(theirs)}")
                if isinstance(theirs, str):
                    _check_version(f"the worker at {worker}", theirs)

    async def _perform(self, world: bytes, task: bytes) -> Any:
        if self._client.status != "running":
            raise self._lost_error()
        call = pickled_call(perform, source_version(), world, task)
        future = self._client.submit(pickle.loads, call, key=f"pegasus-{uuid.uuid4().hex}")
        try:
            theirs, packed_result = await future
        except FutureCancelledError:
            raise self._lost_error() from None
        except Exception as error:
            raise ConnectionError(f"the cluster at {self._address} failed: {_cause(error)}") from error
        finally:
            future.release()
        _check_version(f"a worker of {self._address}", theirs)
        return remote.unpack_result(packed_result)

    def _lost_error(self) -> ConnectionError:
        return ConnectionError(f"lost the scheduler at {self._address}")


def _check_version(worker: str, theirs: str) -> None:
    if theirs != (ours := source_version()):
        raise ConnectionError(f"{worker} has Pegasus {theirs} and this is {ours}; install the same on every machine")


def _cause(error: BaseException) -> str:
    """The error at the root of a chain, in words that say what to do about it where that is known."""
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, ModuleNotFoundError):
        return f"{error}; every worker needs this version of pegasus-sim[cluster]"
    if isinstance(error, TypeError) and "ssl_context" in str(error):
        return "Dask's configuration on this machine names no TLS certificates"
    if isinstance(error, TimeoutError | asyncio.CancelledError):
        return f"no answer in {CONNECT_SECONDS} s"
    return str(error) or type(error).__name__
