"""`replay`."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from pegasus.api.result import Result
from pegasus.api.running import Progress, check_workers
from pegasus.api.sources import PathLike
from pegasus.api.worlds import load
from pegasus.engine.tables.codes import OUTCOMES
from pegasus.errors import NoSuchRunError, PegasusError, RunError
from pegasus.reporting import story
from pegasus.reporting.printable import printable
from pegasus.reporting.rows import Cursor, rows
from pegasus.reporting.wording import Labels, plural
from pegasus.results.manifest import is_result
from pegasus.version import FORMAT, VERSION
from pegasus.world import limits
from pegasus.world.loading import with_sample
from pegasus.world.model import World
from pegasus.world.names import key, suggest

if TYPE_CHECKING:
    import pandas as pd


class Replay:
    """One run; `str()` gives its log. If an `error` stopped it, `outcome` and `turns` are `None`."""

    def __init__(self, world: World, run: int, tables: dict[str, pa.Table], error: RunError | None) -> None:
        self._world, self._tables = world, tables
        self._row = next(rows([tables["runs"]]), None)
        self.run, self.error = run, error
        self.outcome: str | None = self._row and self._row.outcome
        self.turns: int | None = self._row and self._row.turns

    @property
    def events(self) -> "pd.DataFrame":
        frame: pd.DataFrame = self._tables["events"].to_pandas()
        return frame

    def to_json(self) -> dict[str, Any]:
        events = [event._asdict() for event in self._events()]
        document = {"format": FORMAT, "run": self.run, "outcome": self.outcome, "turns": self.turns, "events": events}
        return document | ({"error": str(self.error)} if self.error else {})

    def _events(self) -> Iterator[Any]:
        return rows([self._tables["events"]])

    def __str__(self) -> str:
        heroes = Cursor([self._tables["heroes"]])
        return printable("\n".join(story.detailed(Labels(self._world), self.run, self._row, self._events(), heroes)))


def replay(
    source: World | Result | PathLike,
    run: int | None = None,
    *,
    find: str | None = None,
    runs: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Replay:
    """Plays one run again: number `run`, or the first of `runs` to match `find`, which is OUTCOME or OUTCOME@PLACE.

    Raises `NoSuchRunError` when none matches.
    """
    if (run is None) == (find is None):
        raise PegasusError("say which run to replay, with either --run N or --find OUTCOME")
    check_workers(workers)
    if not isinstance(source, World | Result):
        source = Result(source) if is_result(Path(source)) else load(source)
    if isinstance(source, Result):
        _check_result(source, run, seed)
    world = with_sample(source.world if isinstance(source, Result) else source, runs, seed)
    wanted = _ending(world, find) if find is not None else None
    run = None if run is None else limits.whole("run", run, 1, limits.RUNS)

    from pegasus.execution import jobs  # Numba is slow to import, so mistakes are refused first

    run = jobs.find(world, *wanted, workers, progress) if wanted else run
    if run is None:
        raise NoSuchRunError(f"no run ends in {find}, out of {plural(world.settings.runs, 'run')}")
    return Replay(world, run, *jobs.play_one(world, run))


def _check_result(result: Result, run: int | None, seed: int | None) -> None:
    made, warn = result._manifest, logging.getLogger(__name__).warning
    if seed not in (None, made.seed):
        raise PegasusError(f"{result.folder} was played with seed {made.seed}; for another, replay its world.xml")
    if made.pegasus != VERSION or made.plugins:
        using = f" with the plugins {', '.join(made.plugins)}" if made.plugins else ""
        warn("%s was made by Pegasus %s%s; under %s this run may differ.", result.folder, made.pegasus, using, VERSION)
    if run is not None and run > made.runs:
        warn("%s has %s; this is how run %s would have gone.", result.folder, plural(made.runs, "run"), run)


def _ending(world: World, find: str) -> tuple[str, str | None]:
    outcome, at, place = find.partition("@")
    if key(outcome) not in OUTCOMES:
        raise PegasusError(f"--find {find}: unknown outcome '{outcome}'{suggest(outcome, OUTCOMES)}")
    if at and key(place) not in world.places:
        named = [each.id for each in world.places.values() if key(each.name) == key(place)]
        hint = f"; its id is '{named[0]}'" if named else suggest(place, (each.id for each in world.places.values()))
        raise PegasusError(f"--find {find}: there is no place '{place}'{hint}")
    return key(outcome), place if at else None
