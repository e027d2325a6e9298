"""Tells whether two installs of Pegasus would play alike, for a cluster and for resuming a job.

A Dask worker is asked to call `source_version` and `perform`, and it may have any release installed. So this module's
path, those two names, their arguments and what they return must never change, or two releases could not tell the user
which versions differ.
"""

import hashlib
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pegasus.version import VERSION

_PACKAGE = Path(__file__).parents[1]
_ONLY_ON_THE_CLIENT = ("cli", "tools", "reporting")


@cache
def source_version() -> str:
    """The version number, with a hash of the code that shapes the figures, since two commits may share a number."""
    files = sorted(_PACKAGE.rglob("*.py"), key=Path.as_posix)
    files = [path for path in files if path.relative_to(_PACKAGE).parts[0] not in _ONLY_ON_THE_CLIENT]
    sources = b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return f"{VERSION} ({hashlib.sha256(sources).hexdigest()[:8]})"


def pickled_call(function: Callable[..., object], *arguments: object) -> bytes:
    """Returns bytes that make `pickle.loads` call the function.

    A Dask worker dies if it cannot import a task's function. When the task is `pickle.loads` of these bytes, a failed
    import is an ordinary error, which comes back to the client.
    """

    class Call:
        def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
            return function, arguments

    return pickle.dumps(Call())


def perform(wanted: str, *packed: bytes) -> tuple[str, bytes | None]:
    """Runs on a worker. Returns the worker's version and, only if that is the one `wanted`, the task's result."""
    if wanted != source_version():
        return source_version(), None
    from pegasus.runner import remote

    return source_version(), remote.perform(*packed)
