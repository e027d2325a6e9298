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
PRECIOUS_SECONDS = 60  # a job that played for longer outlives a shorter one in the same folder
SHARE_OF_TIME = 0.02  # a huge world's totals are slow to save
_FACTS = "(facts)"
_START_OVER = "to start over, leave out --resume"


@dataclass
class Checkpoint:
    terms: dict[str, Any]  # the order's
    totals: Totals = field(default_factory=Totals)
    stored: int = 0  # bytes of tables, which show whether they are all still there
    seconds: float = 0

    def write(self, path: Path) -> None:
        """No pickles, since a folder may come from a stranger."""
        arrays: dict[str, Any] = {name: it for name, it in vars(self.totals).items() if isinstance(it, np.ndarray)}
        plain = {name: value for name, value in vars(self.totals).items() if name not in arrays}
        arrays[_FACTS] = json.dumps(vars(self) | {"totals": plain})
        unfinished = path.with_name(f"{path.name}.tmp")
        with unfinished.open("wb") as file:
            np.savez(file, **arrays)
        unfinished.replace(path)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint | None":
        """`None` if it is damaged."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                arrays = dict(stored)
            facts, totals = json.loads(str(arrays.pop(_FACTS))), Totals()
            vars(totals).update(facts["totals"] | arrays)
            return cls(**facts | {"totals": totals})
        except (zipfile.BadZipFile, EOFError, ValueError, LookupError, TypeError):
            return None


class Checkpointer:
    """Keeps the checkpoint of the job that is being staged in `new`, for the result `folder`."""

    def __init__(self, terms: dict[str, Any], folder: Path, new: Path, resume: bool) -> None:
        self._folder, self._new = folder, new
        self._from_runs, self._saved, self._due, self._counted = 0, 0, 0.0, time.monotonic()
        self.checkpoint = Checkpoint(terms)
        earlier = folder / folders.UNFINISHED / folders.CHECKPOINT
        if earlier.is_file():
            (self._resume if resume else self._make_way)(Checkpoint.read(earlier))
        elif resume:
            _notice("%s has no unfinished job, so this one starts from run 1.", folder)
        self.save()
        self._due = 0  # the first chunk is saved at once

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, RunError):  # it would only stop there again
            (self._new / folders.CHECKPOINT).unlink(missing_ok=True)
        elif error and self._saved:
            _notice("%s runs are saved. To go on from there, repeat the command with --resume.", f"{self._saved:,}")

    def save(self) -> None:
        started = time.monotonic()
        self.checkpoint.seconds += started - self._counted
        self._counted = started
        if self.checkpoint.totals.runs >= self._from_runs:
            self.checkpoint.write(self._new / folders.CHECKPOINT)
            self._saved = self.checkpoint.totals.runs
        self._due = started + max(EVERY_SECONDS, (time.monotonic() - started) / SHARE_OF_TIME)

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def trim(self) -> None:
        """Removes what was written ahead of the totals."""
        kept = store.parts_until(self._new, self.checkpoint.totals.runs) | {self._new / folders.CHECKPOINT}
        for path in sorted(set(self._new.rglob("*")) - kept, reverse=True):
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
        folders.take_up(self._folder)
        self.checkpoint = earlier
        self.trim()
        _notice("Resuming %s after run %s.", self._folder, f"{earlier.totals.runs:,}")

    def _make_way(self, earlier: Checkpoint | None) -> None:
        if earlier and earlier.seconds > PRECIOUS_SECONDS:
            self._from_runs = earlier.totals.runs
            message = (
                "%s holds %s runs of an unfinished job, which --resume finishes. They stay until a job plays more."
            )
            _notice(message, self._folder / folders.UNFINISHED, f"{earlier.totals.runs:,}")


_notice = logging.getLogger(__name__).warning
