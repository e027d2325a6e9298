"""Where compiled code is kept, and whether it can be trusted.

A file's name covers all that shapes the code. It begins with a hash of the rest, since damaged code would crash.
"""

import hashlib
import inspect
import logging
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path

import llvmlite
import numpy as np
from llvmlite import binding

from pegasus.saving import cache_folder, replace_file
from pegasus.world import limits, schema
from pegasus.world.formula import tree

_ENGINE = Path(__file__).parents[1]
_CONSTANTS = (limits, schema, tree)  # the modules outside the engine whose values are compiled into it
_SEAL_BYTES = hashlib.sha256().digest_size
_progress_log = logging.getLogger("pegasus.progress")


def compiled(name: str, other_sources: Iterable[str], build: Callable[[], bytes]) -> bytes:
    """Returns what `build` returns, from the cache if that has it. Of several jobs at once, only one builds.

    `other_sources` are the files of the functions that are compiled but lie outside the engine.
    """
    file = cache_folder() / f"{_file_name(other_sources)}.code"
    if code := _read(file):
        return code
    with ExitStack() as lock:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            lock.enter_context(_acquire_lock(file, name))
        except OSError as error:  # a user whose home is read-only or full can still play
            _say_not_kept(name, error)
            return build()
        if code := _read(file):
            return code
        _progress_log.warning(f"Compiling {name}. This happens once; editing a world never repeats it.")
        code = build()
        try:
            replace_file(file, _seal(code) + code)
        except OSError as error:
            _say_not_kept(name, error)
        return code


def _read(file: Path) -> bytes | None:
    with suppress(OSError):
        if not file.is_symlink():  # a cache inside a checkout may have come with a pull request
            whole = file.read_bytes()
            seal, code = whole[:_SEAL_BYTES], whole[_SEAL_BYTES:]
            return code if seal == _seal(code) else None
    return None


def _say_not_kept(name: str, error: OSError) -> None:
    message = "Compiling %s for this job alone, since its cache cannot be written (%s). To keep it, set %s."
    logging.getLogger(__name__).warning(message, name, error, "PEGASUS_CACHE_DIR")


def _acquire_lock(file: Path, name: str) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout

    lock = FileLock(file.with_suffix(".lock"))
    with suppress(Timeout):
        return lock.acquire(blocking=False)
    _progress_log.warning(f"Waiting for another job that is compiling {name}.")
    return lock.acquire()


def _file_name(other_sources: Iterable[str]) -> str:
    flags = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_") and "THREAD" not in item[0])
    versions = sys.version, llvmlite.__version__, np.__version__
    processor = sys.platform, binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    numba = find_spec("numba")
    assert numba and numba.origin, "Numba is not installed"  # noqa: PT018
    files = {*_ENGINE.rglob("*.py"), *(Path(inspect.getfile(it)) for it in _CONSTANTS), *map(Path, other_sources)}
    sources = (path.read_bytes() for path in [Path(numba.origin).with_name("_version.py"), *sorted(files)])
    return _seal(b"".join(map(_seal, [repr((flags, versions, processor)).encode(), *sources]))).hex()[:20]


def _seal(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
