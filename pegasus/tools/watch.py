"""`watch` plays a world again each time that one of its files is saved.

Each save is played twice. A quick job, which records nothing, gives the figures. Another process then stores the whole
result: unlike a thread, it can be stopped in the middle of a chart when the next save comes.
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
from pegasus.reporting.charts import choice
from pegasus.reporting.screen import Earlier
from pegasus.runner import Progress
from pegasus.strategies import snapshot
from pegasus.tools import PathLike
from pegasus.tools.batch import Broken, default_folder
from pegasus.tools.load import Overrides, as_texts, file_of, load
from pegasus.tools.result import Result, contents_of
from pegasus.tools.run import check_folder, earlier_result, run
from pegasus.world.load import files_of
from pegasus.world.model import BASE, World

_POLL_SECONDS = 0.05
# The program of the storing process. `multiprocessing` is not used, since it would run the caller's own script again.
_STORING_PROGRAM = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    f"from {__name__} import store_from_stdin; store_from_stdin()"
)

_log = logging.getLogger(__name__)
_progress_log = logging.getLogger("pegasus.progress")  # --quiet hides its notices


def watch(
    source: PathLike,
    *,
    scenario: str = BASE,
    overrides: Overrides = (),
    out: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Generator[Result | Broken, None, None]:
    """Plays a world now, and again after each save of one of its files, for as long as you ask for results.

    Each result comes as soon as its figures are known, and has no recorded runs. The whole result is then written to
    `out` in the background, unless another save comes first or you close the iterator.

    Args:
        source: A world's path, or "example:NAME".
        scenario: The id of the scenario to play.
        overrides: Changes to make to the world each time, as for `load`.
        out: The folder for the whole result. By default, the one that `pegasus run` would use.
        progress: A function of `(done, runs)`, as for `run`.
        **options: Any other arguments of `run`, except `resume`.

    Returns:
        An endless iterator with a `Result` for each save, or a `Broken` if the world could not be loaded or played.

    Raises:
        PegasusError: The call has a mistake that no save would mend, such as a file that does not exist.

    Example:
        >>> file = pegasus.init("cellar")
        >>> results = pegasus.watch(file, runs=50, reports=False)
        >>> next(results)
        <Result 'The cellar': victory ...% of 50 runs>
        >>> _ = file.write_text(file.read_text().replace("The cellar", "The crypt"))
        >>> next(results)
        <Result 'The crypt': victory ...% of 50 runs>
        >>> results.close()
    """
    source, overrides = os.fspath(source), as_texts(overrides)
    if options.get("resume"):
        raise PegasusError("--watch starts every job afresh; leave out --resume")
    files, previous = _WatchedFiles(file_of(source)), None

    def stop_if_saved(done: int, runs: int) -> None:
        if files.changed():
            raise _SavedAgain
        if progress:
            progress(done, runs)

    with closing(_BackgroundJob()) as background:
        while True:
            with suppress(_SavedAgain):
                files.wait_until_settled()
                try:
                    world = load(source, scenario=scenario, overrides=overrides)
                    folder = default_folder(world) if out is None else Path(out)
                    background.stop()
                    result = _play_for_figures(world, folder, previous, stop_if_saved, options)
                except PegasusError as error:
                    in_the_world = files.world.exists() and isinstance(error, WorldError | RunError)
                    if previous is None and not in_the_world:
                        raise  # the mistake is in the command, so no save would mend it
                    yield Broken(source, scenario, error)
                else:
                    background.start(world, folder, options)
                    previous = Earlier(contents_of(result).summary, contents_of(result).manifest)
                    yield result
            while not files.changed():
                background.report_if_ended()
                time.sleep(_POLL_SECONDS)


def _play_for_figures(
    world: World, folder: Path, previous: Earlier | None, progress: Progress, options: dict[str, Any]
) -> Result:
    """The quick job. It first refuses a folder or a chart's name that would make the background job fail."""
    check_folder(world, folder)
    choice.choose(world, options.get("charts"), options.get("attributes"), svg=False)
    options = options | {"record": 0, "reports": False}
    result = run(world, progress=progress, **options)
    contents_of(result).earlier = previous or earlier_result(folder, world)
    return result


class _SavedAgain(Exception):
    """Cuts a job short, because its world has changed."""


class _WatchedFiles:
    """A world's file and those that it includes.

    They are polled, since a save may change which files there are, and a file watcher would miss any save that came
    while it restarted.
    """

    def __init__(self, world: Path) -> None:
        self.world, self._seen = world, _stamps([world])

    def wait_until_settled(self) -> None:
        """Waits until the files stop changing, as an editor may save in several steps. `changed` counts from then."""
        while True:
            before = _stamps(self._seen)
            time.sleep(_POLL_SECONDS)
            self._seen = _stamps([self.world, *files_of(self.world)])
            if self._seen == before:
                return

    def changed(self) -> bool:
        return _stamps(self._seen) != self._seen


def _stamps(files: Iterable[Path]) -> dict[Path, tuple[int, ...] | None]:
    """For each file, numbers that any save changes, or `None` if it is missing."""
    stamps: dict[Path, tuple[int, ...] | None] = dict.fromkeys(files)
    for file in stamps:
        with suppress(OSError):
            found = file.stat()
            stamps[file] = found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino
    return stamps


class _StoringProcess(NamedTuple):
    process: subprocess.Popen[bytes]
    errors: IO[bytes]  # its standard error
    folder: Path


class _BackgroundJob:
    """Stores one result at a time, in another process."""

    def __init__(self) -> None:
        self._job: _StoringProcess | None = None

    def start(self, world: World, folder: Path, options: dict[str, Any]) -> None:
        with tempfile.TemporaryFile() as request:
            pickle.dump(sys.path, request)
            pickle.dump((world, snapshot.pack(world), options | {"out": folder}), request)
            request.seek(0)
            errors = tempfile.TemporaryFile()  # noqa: SIM115 - `stop` closes it
            process = subprocess.Popen([sys.executable, "-P", "-c", _STORING_PROGRAM], stdin=request, stderr=errors)
            self._job = _StoringProcess(process, errors, folder)

    def report_if_ended(self) -> None:
        if self._job is None or (status := self._job.process.poll()) is None:
            return
        if status:
            self._job.errors.seek(0)
            cause = self._job.errors.read().decode(errors="replace").strip() or f"its process ended with {status}"
            _log.error("This result could not be stored: %s", cause)
        else:
            _progress_log.warning("Stored in %s. Waiting for a save; Ctrl-C stops.", self._job.folder)
        self.stop()

    def stop(self) -> None:
        """Kills the process. That is safe at any point: the folder keeps either the old result or the new one."""
        if self._job:
            self._job.process.kill()
            self._job.process.wait()
            self._job.errors.close()
        self._job = None

    def close(self) -> None:
        if self._job and self._job.process.poll() != 0:
            _log.error("Stopped before the last result was stored in %s.", self._job.folder)
        self.stop()


def store_from_stdin() -> None:
    """Runs in the storing process, on the request that `_BackgroundJob.start` wrote."""
    from pegasus.runner.checkpoints import Checkpointer

    Checkpointer.enabled = False  # a watch's job is often killed, and its remains would be in the way of --resume
    logging.disable()  # the quick job has already given the same notices
    world, strategies, options = pickle.load(sys.stdin.buffer)
    try:
        snapshot.unpack(strategies)
        run(world, **options)
    except (PegasusError, OSError) as error:
        sys.exit(str(error))
