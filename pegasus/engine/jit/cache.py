"""Where compiled code is kept, and whether it can be trusted.

Numba's own cache misses an edit to a function in another file, reuses unchecked code under NUMBA_BOUNDSCHECK, and
fails or crashes on a damaged file. So the folder's name covers all that shapes the code, and a seal covers its files.
"""

import hashlib
import inspect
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
from filelock import FileLock, Timeout
from llvmlite import binding

from pegasus.saving import cache_folder
from pegasus.world import limits, schema
from pegasus.world.formula import tree

_ENGINE = Path(__file__).parents[1]
_CONSTANTS = (limits, schema, tree)  # the modules outside the engine whose values are compiled into it
_SEAL = "seal"


@contextmanager
def open_cache(other_sources: Iterable[str]) -> Iterator[bool]:
    """Points Numba at the engine's folder, locked against other jobs, and yields whether the engine is there already.

    `other_sources` are the files of the functions that are compiled with the engine but lie outside it.
    """
    root = cache_folder()
    root.mkdir(parents=True, exist_ok=True)
    with _acquire_lock(folder := root / _folder_name(other_sources)):
        if folder.is_symlink():  # a cache inside a checkout may have come with a pull request
            folder.unlink()
        seal = folder / _SEAL
        whole = seal.is_file() and seal.read_bytes() == _digest_of_files(folder)
        if not whole:
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # fail now, or Numba would quietly cache beside the sources
        others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            yield whole
        finally:
            numba.config.CACHE_DIR = others
        if not whole:
            seal.write_bytes(_digest_of_files(folder))


def _acquire_lock(folder: Path) -> AbstractContextManager[object]:
    lock = FileLock(folder.with_suffix(".lock"))
    with suppress(Timeout):
        return lock.acquire(blocking=False)
    if not (folder / _SEAL).is_file():  # otherwise the other job is only loading it, which takes a moment
        logging.getLogger("pegasus.progress").warning("Waiting for another job that is compiling the engine.")
    return lock.acquire()


def _folder_name(other_sources: Iterable[str]) -> str:
    flags = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_") and "THREAD" not in item[0])
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    processor = sys.platform, binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    # The path counts too, because Numba files each function under its source's folder.
    facts = repr((flags, versions, processor, str(_ENGINE))).encode()
    files = {*_ENGINE.rglob("*.py"), *(Path(inspect.getfile(it)) for it in _CONSTANTS), *map(Path, other_sources)}
    sources = (path.read_bytes() for path in sorted(files))
    return _digest([facts, *sources])[:20]


def _digest_of_files(folder: Path) -> bytes:
    return _digest(path.read_bytes() for path in sorted(folder.glob("*/*"))).encode()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
