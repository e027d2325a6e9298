"""How far a job has come, saved beside its tables so that `--resume` can go on from there."""

import json
import logging
import time
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from pegasus.errors import PegasusError, RunError
from pegasus.results import folder as folders
from pegasus.results import store
from pegasus.results.totals import Totals

EVERY_SECONDS = 1.0
SHARE_OF_TIME = 0.02  # the most that saving may take, since a huge world's totals are slow to save
LONG_JOB_SECONDS = 60  # an unfinished job that played for longer is kept until a new job has played as many runs
_JSON_ENTRY = "(facts)"  # the entry of the .npz file that holds everything but the arrays
_START_OVER = "to start over, leave out --resume"

_log = logging.getLogger(__name__)


@dataclass
class Checkpoint:
    terms: dict[str, Any]  # `JobSpec.terms`, which must be unchanged for the job to be resumed
    totals: Totals = field(default_factory=Totals)
    stored: int = 0  # the tables' size in bytes, which shows on resuming whether they are all still there
    recorded_values: int = 0  # how much of the budget for recording is spent
    last_recorded: int | None = None  # the last run that fits in that budget, once a run has not
    seconds: float = 0  # how long the job has played

    def write(self, path: Path) -> None:
        """Writes only arrays and JSON. A pickle would be unsafe to read, as a folder may come from a stranger."""
        totals = vars(self.totals)
        arrays: dict[str, Any] = {name: value for name, value in totals.items() if isinstance(value, np.ndarray)}
        plain = {name: value for name, value in totals.items() if name not in arrays}
        arrays[_JSON_ENTRY] = json.dumps(vars(self) | {"totals": plain})
        unfinished = path.with_name(f"{path.name}.tmp")
        with unfinished.open("wb") as file:
            np.savez(file, **arrays)
        unfinished.replace(path)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint | None":
        """Returns `None` if the file is damaged."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                arrays = dict(stored)
            fields, totals = json.loads(str(arrays.pop(_JSON_ENTRY))), Totals()
            vars(totals).update(fields["totals"] | arrays)
            return cls(**fields | {"totals": totals})
        except (zipfile.BadZipFile, EOFError, ValueError, LookupError, TypeError):
            return None


class Checkpointer:
    """Saves a job's checkpoint in `staging`, where the job writes the new result for `folder`.

    With `resume`, it starts from the checkpoint of the folder's unfinished job, and takes over that job's tables.
    """

    enabled = True  # a process whose jobs nobody will resume switches this off

    def __init__(self, terms: dict[str, Any], folder: Path, staging: Path, resume: bool) -> None:
        self._folder, self._staging = folder, staging
        self._saved_runs = 0
        self._runs_to_beat = 0  # nothing is saved before this many runs, since saving replaces the unfinished job
        self._next_save, self._timed_until = 0.0, time.monotonic()
        self.checkpoint = Checkpoint(terms)
        earlier = folder / folders.UNFINISHED / folders.CHECKPOINT
        if earlier.is_file() and resume:
            self._resume(Checkpoint.read(earlier))
        elif earlier.is_file():
            self._discard_unless_long(Checkpoint.read(earlier))
        elif resume:
            _log.warning("%s has no unfinished job, so this one starts from run 1.", folder)
        self.save()
        self._next_save = 0  # the first chunk is saved at once

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, RunError):  # a resumed job would only meet the same error again
            (self._staging / folders.CHECKPOINT).unlink(missing_ok=True)
        elif error and self._saved_runs:
            message = "%s runs are saved. To go on from there, repeat the command with --resume."
            _log.warning(message, f"{self._saved_runs:,}")

    def save(self) -> None:
        started = time.monotonic()
        self.checkpoint.seconds += started - self._timed_until
        self._timed_until = started
        if self.enabled and self.checkpoint.totals.runs >= self._runs_to_beat:
            self.checkpoint.write(self._staging / folders.CHECKPOINT)
            self._saved_runs = self.checkpoint.totals.runs
        self._next_save = started + max(EVERY_SECONDS, (time.monotonic() - started) / SHARE_OF_TIME)

    def save_if_due(self) -> None:
        if time.monotonic() >= self._next_save:
            self.save()

    def remove_uncounted_files(self) -> None:
        """Removes the files that the totals do not cover, such as the tables of chunks that were played ahead."""
        kept = store.parts_until(self._staging, self.checkpoint.totals.runs) | {self._staging / folders.CHECKPOINT}
        for path in sorted(set(self._staging.rglob("*")) - kept, reverse=True):
            if path.is_file():
                path.unlink()
            elif not any(path.iterdir()):
                path.rmdir()

    def _resume(self, earlier: Checkpoint | None) -> None:
        refusal = f"{self._folder}: cannot resume"
        parts = store.parts_until(self._folder / folders.UNFINISHED, earlier.totals.runs if earlier else 0)
        if earlier is None or earlier.stored != sum(part.stat().st_size for part in parts):
            raise PegasusError(f"{refusal}: the unfinished job is damaged; {_START_OVER}")
        for name, value in self.checkpoint.terms.items():
            if (was := earlier.terms.get(name)) != value:
                change = f" (it was {was})" if isinstance(was, int | float) else ""
                raise PegasusError(f"{refusal}: {name} has changed since the job began{change}; {_START_OVER}")
        folders.restore_unfinished(self._folder)
        self.checkpoint = earlier
        self.remove_uncounted_files()
        _log.warning("Resuming %s after run %s.", self._folder, f"{earlier.totals.runs:,}")

    def _discard_unless_long(self, earlier: Checkpoint | None) -> None:
        if earlier and earlier.seconds > LONG_JOB_SECONDS:
            self._runs_to_beat = earlier.totals.runs
            message = (
                "%s holds %s runs of an unfinished job, which --resume finishes. They stay until a job plays more."
            )
            _log.warning(message, self._folder / folders.UNFINISHED, f"{earlier.totals.runs:,}")
        else:
            folders.discard_unfinished(self._folder)  # now, since it may be what fills the disk
