"""Tells whether two installs of Pegasus would play alike."""

import hashlib
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pegasus.version import VERSION

_PACKAGE = Path(__file__).parents[1]
_LAYERS = ("engine", "results", "runner", "strategies", "world")


@cache
def source_version() -> str:
    """The version, and a hash of the code that shapes a figure: two commits may carry one version."""
    files = [_PACKAGE / "stats.py", *(path for layer in _LAYERS for path in (_PACKAGE / layer).rglob("*.py"))]
    files.sort(key=Path.as_posix)
    sources = b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return f"{VERSION} ({hashlib.sha256(sources).hexdigest()[:8]})"


def call(function: Callable[..., object], *arguments: object) -> bytes:
    """What makes `pickle.loads` call the function. A Dask worker dies of a task whose function it cannot import."""

    class Call:
        def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
            return function, arguments

    return pickle.dumps(Call())


def perform(wanted: str, *parcel: bytes) -> tuple[str, bytes | None]:
    """What a worker is asked to call. Its name and arguments must never change, or editions could not be compared."""
    if wanted != source_version():
        return source_version(), None
    from pegasus.runner import remote

    return source_version(), remote.perform(*parcel)
