"""A Dask cluster as workers. Whatever goes wrong with it is a `ConnectionError`."""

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
from pegasus.runner import remote, source_version
from pegasus.runner.chunks import Simulator
from pegasus.runner.workers import Task
from pegasus.strategies.compiler import POLL_SECONDS

T = TypeVar("T")

CONNECT_SECONDS = 5
SILENCE_SECONDS = 60  # from the scheduler
EMPTY_SECONDS = 300  # without a worker: one that grows on demand needs a while
_ROLL_CALL_SECONDS, _CLOSE_SECONDS = 1, 1
_TASKS_PER_THREAD = 3
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?(\[[^\]\s]+\]|[^\s:/]+):(?P<port>[0-9]{1,5})")
_THREAD = "pegasus-cluster"

# Dask logs a traceback for what is reported here in a line.
logging.getLogger("distributed.client").addFilter(lambda record: record.threadName != _THREAD)


class Cluster:
    remote = True

    def __init__(self, address: str) -> None:
        if not (found := _ADDRESS.fullmatch(address)) or not 0 < int(found["port"]) < 2**16:
            raise PegasusError(f"--scheduler {address}: an address has a host and a port, as in tcp://HOST:8786")
        self._address = address
        self._worlds: WeakKeyDictionary[Simulator, bytes] = WeakKeyDictionary()
        self._threads, self._said_empty = 0, False
        self._heard = self._staffed = time.monotonic()
        self._client: Any = None
        self._connected: Future[asyncio.Task[None]] = Future()
        # The client has a thread to itself, so that results arrive side by side and the caller still hears Ctrl-C.
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve()], name=_THREAD, daemon=True)
        self._thread.start()
        while not wait([self._connected], POLL_SECONDS).done:
            pass
        self._serving = self._connected.result()

    def room(self) -> int:
        return _TASKS_PER_THREAD * max(self._threads, 1)

    def start(self, task: Task[T]) -> Future[T]:
        if task.player not in self._worlds:
            self._worlds[task.player] = remote.pack_world(task.player.world)
        performing = self._perform(self._worlds[task.player], remote.pack_task(task))
        return asyncio.run_coroutine_threadsafe(performing, self._serving.get_loop())

    def wait(self, started: Future[Any]) -> None:
        if wait([started], POLL_SECONDS).done:
            return
        if self._client.status != "running" or time.monotonic() - self._heard > SILENCE_SECONDS:
            raise self._lost()
        empty_for = 0 if self._threads else self._heard - self._staffed
        if empty_for > EMPTY_SECONDS:
            raise ConnectionError(f"the scheduler at {self._address} has had no workers for {EMPTY_SECONDS} s")
        if empty_for and not self._said_empty:
            logging.getLogger(__name__).warning("Waiting for workers. To add one: dask worker %s", self._address)
        self._said_empty = bool(empty_for)

    def stop(self, started: Sequence[tuple[Task[Any], Future[Any]]]) -> None:
        for _, future in started:
            future.cancel()

    def close(self) -> None:
        self._serving.get_loop().call_soon_threadsafe(self._serving.cancel)
        self._thread.join(CONNECT_SECONDS)

    async def _serve(self) -> None:
        try:
            await self._connect()
            await self._check_editions()
        except Exception as error:
            self._connected.set_exception(error)
        else:
            self._connected.set_result(serving := asyncio.create_task(self._call_the_roll()))
            await asyncio.wait([serving])
        if self._client:
            with suppress(OSError):
                await asyncio.wait_for(self._client.close(), _CLOSE_SECONDS)

    async def _connect(self) -> None:
        client: Any = distributed.Client  # it has no types
        try:
            # Dask's own timeout does not cover a port that accepts the connection and says nothing.
            async with asyncio.timeout(CONNECT_SECONDS + 1):
                self._client = client(self._address, timeout=CONNECT_SECONDS, asynchronous=True, set_as_default=False)
                await self._client
        except Exception as error:
            raise ConnectionError(f"cannot reach a Dask scheduler at {self._address}: {_cause(error)}") from None

    async def _call_the_roll(self) -> None:
        while True:
            with suppress(OSError):
                self._threads = sum((await self._client.nthreads()).values())
                self._heard = time.monotonic()
            if self._threads:
                self._staffed = self._heard
            await asyncio.sleep(_ROLL_CALL_SECONDS)

    async def _check_editions(self) -> None:
        """Before any work. A worker that joins later, or that cannot answer now, is checked by each task."""
        with suppress(TimeoutError):
            asked = self._client.run(
                pickle.loads, source_version.call(source_version.source_version), on_error="return"
            )
            for worker, theirs in (await asyncio.wait_for(asked, CONNECT_SECONDS)).items():
                if isinstance(theirs, ImportError):
                    raise ConnectionError(f"the worker at {worker} failed: {_cause(theirs)}")
                if isinstance(theirs, str):
                    _check(f"the worker at {worker}", theirs)

    async def _perform(self, world: bytes, task: bytes) -> Any:
        if self._client.status != "running":
            raise self._lost()
        call = source_version.call(source_version.perform, source_version.source_version(), world, task)
        future = self._client.submit(pickle.loads, call, key=f"pegasus-{uuid.uuid4().hex}")
        try:
            theirs, parcel = await future
        except FutureCancelledError:
            raise self._lost() from None
        except Exception as error:
            raise ConnectionError(f"the cluster at {self._address} failed: {_cause(error)}") from error
        finally:
            future.release()
        _check(f"a worker of {self._address}", theirs)
        return remote.unpack_result(parcel)

    def _lost(self) -> ConnectionError:
        return ConnectionError(f"lost the scheduler at {self._address}")


def _check(worker: str, theirs: str) -> None:
    if theirs != (ours := source_version.source_version()):
        raise ConnectionError(f"{worker} has Pegasus {theirs} and this is {ours}; install the same on every machine")


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, ModuleNotFoundError):
        return f"{error}; every worker needs this version of pegasus-sim[cluster]"
    if isinstance(error, TypeError) and "ssl_context" in str(error):
        return "Dask's configuration on this machine names no TLS certificates"
    if isinstance(error, TimeoutError | asyncio.CancelledError):
        return f"no answer in {CONNECT_SECONDS} s"
    return str(error) or type(error).__name__
