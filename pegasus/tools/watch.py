"""`watch`.

Stores a watched world's result in another process. Unlike a thread, it can be stopped in the middle of a chart.
"""

import logging
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from pegasus.errors import PegasusError, RunError, WorldError
from pegasus.results.summary import Summary
from pegasus.strategies import snapshot
from pegasus.tools import report
from pegasus.tools.batch import Broken, default_folder
from pegasus.tools.load import Overrides, as_texts, file_of, load
from pegasus.tools.result import PathLike, Result
from pegasus.tools.run import Progress, check_folder, earlier_in, run
from pegasus.world.load import files_of
from pegasus.world.model import BASE, World

_POLL_SECONDS = 0.05


def watch(
    source: PathLike,
    *,
    scenario: str = BASE,
    overrides: Overrides = (),
    out: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Generator[Result | Broken, None, None]:
    """Plays a world now and after each save of one of its files, until you stop asking.

    Each `Result` comes as soon as the figures are known, and has no recorded runs. The whole result follows in `out`,
    which defaults to the command's folder, unless another save comes first. The other options are those of `run`.
    """
    source, overrides = os.fspath(source), as_texts(overrides)
    if options.get("resume"):
        raise PegasusError("--watch starts every job afresh; leave out --resume")
    files, last = _Files(file_of(source)), None

    def tell(done: int, runs: int) -> None:
        if files.changed():
            raise _SavedAgain
        if progress:
            progress(done, runs)

    with closing(Background(logging.getLogger(__name__))) as background:
        while True:
            with suppress(_SavedAgain):
                files.look()
                try:
                    world = load(source, scenario=scenario, overrides=overrides)
                    folder = default_folder(world) if out is None else Path(out)
                    background.stop()
                    result = _figures(world, folder, last, tell, options)
                except PegasusError as error:
                    if not (last or (files.world.exists() and isinstance(error, WorldError | RunError))):
                        raise  # a mistake in the command, which no save would mend
                    yield Broken(source, scenario, error)
                else:
                    background.start(world, folder, options)
                    last = result._summary
                    yield result
            while not files.changed():
                background.poll()
                time.sleep(_POLL_SECONDS)


def _figures(world: World, folder: Path, last: Summary | None, progress: Progress, options: dict[str, Any]) -> Result:
    check_folder(world, folder)
    report.choose(world, options.get("charts"), options.get("attributes"), svg=False, kept=True)
    options = options | {"record": 0, "reports": False}
    result = run(world, progress=progress, **options)
    result._earlier = last or earlier_in(folder, world)
    return result


class _SavedAgain(Exception):
    pass


class _Files:
    """Polled, since a save may change which files there are, and a watcher that restarts misses what comes between."""

    def __init__(self, world: Path) -> None:
        self.world, self._seen = world, _stamps([world])

    def look(self) -> None:
        """Waits until the files are at rest, as an editor may save in several steps. Any later save is a change."""
        while True:
            before = _stamps(self._seen)
            time.sleep(_POLL_SECONDS)
            self._seen = _stamps([self.world, *files_of(self.world)])
            if self._seen == before:
                return

    def changed(self) -> bool:
        return _stamps(self._seen) != self._seen


def _stamps(files: Iterable[Path]) -> dict[Path, tuple[int, ...] | None]:
    stamps: dict[Path, tuple[int, ...] | None] = dict.fromkeys(files)
    for file in stamps:
        with suppress(OSError):
            found = file.stat()
            stamps[file] = found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino
    return stamps


# Not `multiprocessing`, which would run the caller's own script again.
_CHILD = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {__name__} as it; it.serve()"


class _Job(NamedTuple):
    process: subprocess.Popen[bytes]
    errors: IO[bytes]
    folder: Path


class Background:
    """One job at a time. `notices` hears when it is stored."""

    def __init__(self, notices: logging.Logger) -> None:
        self._notices = notices
        self._job: _Job | None = None

    def start(self, world: World, folder: Path, options: dict[str, Any]) -> None:
        with tempfile.TemporaryFile() as order:
            pickle.dump(sys.path, order)
            pickle.dump((world, snapshot.pack(world), options | {"out": folder}), order)
            order.seek(0)
            errors = tempfile.TemporaryFile()  # noqa: SIM115 - `stop` closes it
            self._job = _Job(
                subprocess.Popen([sys.executable, "-P", "-c", _CHILD], stdin=order, stderr=errors), errors, folder
            )

    def poll(self) -> None:
        if self._job is None or (status := self._job.process.poll()) is None:
            return
        if status:
            self._job.errors.seek(0)
            cause = self._job.errors.read().decode(errors="replace").strip() or f"its process ended with {status}"
            self._notices.error("This result could not be stored: %s", cause)
        else:
            self._notices.warning("Stored in %s. Waiting for a save; Ctrl-C stops.", self._job.folder)
        self.stop()

    def stop(self) -> None:
        """A result folder survives a kill at any point."""
        if self._job:
            self._job.process.kill()
            self._job.process.wait()
            self._job.errors.close()
        self._job = None

    def close(self) -> None:
        if self._job and self._job.process.poll() != 0:
            self._notices.error("Stopped before the last result was stored in %s.", self._job.folder)
        self.stop()


def serve() -> None:
    logging.disable()  # the watcher has said it all
    world, used, options = pickle.load(sys.stdin.buffer)
    try:
        snapshot.unpack(used)
        run(world, **options)
    except (PegasusError, OSError) as error:
        sys.exit(str(error))
