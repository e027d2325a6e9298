"""Where compiled code is kept, and whether it can be trusted.

Numba's own cache misses an edit to a function in another file, reuses unchecked code under NUMBA_BOUNDSCHECK, and
fails or crashes on a damaged file. So the folder's name covers all that shapes the code, and a seal covers its files.
"""

import hashlib
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import llvmlite
import numba
import numpy as np
import platformdirs
from filelock import FileLock, Timeout
from llvmlite import binding

_PACKAGE = Path(__file__).parents[2]
_SOURCES = ("engine/**/*.py", "strategies/*.py", "world/limits.py", "world/schema.py")
_SEAL = "seal"


@contextmanager
def opened() -> Iterator[bool]:
    """Points Numba at the engine's folder, locked against other jobs. Yields whether the engine is there already."""
    root = Path(os.environ.get("PEGASUS_CACHE_DIR") or platformdirs.user_cache_dir("pegasus-sim", appauthor=False))
    root.mkdir(parents=True, exist_ok=True)
    with _locked(folder := root / _key()):
        seal = folder / _SEAL
        whole = seal.is_file() and seal.read_bytes() == _contents(folder)
        if not whole:
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # where it cannot write, Numba would turn to the install's folder
        others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            yield whole
        finally:
            numba.config.CACHE_DIR = others
        if not whole:
            seal.write_bytes(_contents(folder))


def _locked(folder: Path) -> AbstractContextManager[object]:
    lock = FileLock(folder.with_suffix(".lock"))
    with suppress(Timeout):
        return lock.acquire(blocking=False)
    if not (folder / _SEAL).is_file():  # or else it only loads the engine, in a moment
        logging.getLogger(__name__).warning("Waiting for another job that is compiling the engine.")
    return lock.acquire()


def _key() -> str:
    flags = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_") and "THREAD" not in item[0])
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    processor = sys.platform, binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    # The package's path too, because Numba files each function under its source's folder.
    facts = repr((flags, versions, processor, str(_PACKAGE))).encode()
    sources = (path.read_bytes() for pattern in _SOURCES for path in sorted(_PACKAGE.glob(pattern)))
    return _digest([facts, *sources])[:20]


def _contents(folder: Path) -> bytes:
    return _digest(path.read_bytes() for path in sorted(folder.glob("*/*"))).encode()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
