"""A second process that draws charts while this one writes the other reports.

A command starts it at launch, so that it has imported matplotlib by the time the runs are played. Python callers get
none. Nothing depends on it: if it fails, this process draws what is left. This module must stay quick to import.
"""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

# `multiprocessing` is not used, since it would run the main script again, and takes a third process to clean up.
_PROGRAM = (
    "import gc, pickle, sys; gc.disable(); sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from pegasus.reporting.charts.gallery import serve; gc.freeze(); gc.enable(); serve()"
)


class SecondProcess:
    """It exchanges pickles with `gallery.serve`. Both methods raise `ConnectionError` once the process has gone."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            bufsize=2**20,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.send(pickle.dumps(sys.path))

    def send(self, pickled: bytes) -> None:
        assert self._process.stdin
        try:
            self._process.stdin.write(pickled)
            self._process.stdin.flush()
        except OSError as error:
            raise ConnectionError from error

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ConnectionError from error

    def kill(self) -> None:
        """This is safe at any point, since the process writes no file of the result."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self.kill()


running: ContextVar[SecondProcess | None] = ContextVar("running", default=None)


@contextmanager
def sharing_charts() -> Iterator[None]:
    """Within this block, the charts of results are shared with a second process."""
    process = None
    with suppress(OSError):
        process = SecondProcess()
    token = running.set(process)
    try:
        yield
    finally:
        running.reset(token)
        if process:
            process.close()
