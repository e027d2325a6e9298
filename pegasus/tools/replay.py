"""`replay`.

What `replay --find` looks for, and the first run that has it.
"""

import logging
import operator
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from pegasus.errors import NoSuchRunError, PegasusError, RunError
from pegasus.reporting import log
from pegasus.reporting.escaping import printable
from pegasus.reporting.stored import Cursor, rows
from pegasus.reporting.wording import Labels, plural
from pegasus.results.manifest import is_result
from pegasus.results.metrics import find_metric
from pegasus.strategies import plugins
from pegasus.tools.load import load
from pegasus.tools.result import PathLike, Result
from pegasus.tools.run import Progress, check_workers
from pegasus.version import FORMAT, VERSION
from pegasus.world import limits
from pegasus.world.inheritance import by_id
from pegasus.world.load import SEARCH, with_sample, with_search
from pegasus.world.model import World
from pegasus.world.names import is_id, key, keyword, suggest
from pegasus.world.schema import OUTCOMES, RUN_TOTALS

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
        return printable("\n".join(log.detailed(Labels(self._world), self.run, self._row, self._events(), heroes)))


def replay(
    source: World | Result | PathLike,
    run: int | None = None,
    *,
    find: str | None = None,
    runs: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Replay:
    """Plays one run again: number `run`, or the first of `runs` to match `find`.

    That is OUTCOME, OUTCOME@PLACE, a metric compared with a number, a formula on the run's end, or several of these
    joined by `and`. Raises `NoSuchRunError` when none matches.
    """
    if (run is None) == (find is None):
        raise PegasusError("say which run to replay, with either --run N or --find WHAT")
    check_workers(workers)
    if not isinstance(source, World | Result):
        source = Result(source) if is_result(Path(source)) else load(source)
    if isinstance(source, Result):
        _check_result(source, run, seed)
    world = with_sample(source.world if isinstance(source, Result) else source, runs, seed)
    run = first_run(world, find, workers, scheduler, progress) if find is not None else run
    run = limits.whole("run", run, 1, limits.RUNS)

    from pegasus.runner import pool  # Numba is slow to import, so mistakes are refused first

    return Replay(world, run, *pool.play_one(world, run))


def _check_result(result: Result, run: int | None, seed: int | None) -> None:
    made, warn = result._manifest, logging.getLogger(__name__).warning
    if seed not in (None, made.seed):
        raise PegasusError(f"{result.folder} was played with seed {made.seed}; for another, replay its world.xml")
    if made.pegasus != VERSION:
        warn("%s was made by Pegasus %s; under %s this run may differ.", result.folder, made.pegasus, VERSION)
    if (made.plugins_sha256 or []) != [plugin.sha256 for plugin in plugins.used_by(result.world)]:
        warn("%s was made with other plugins (%s); this run may differ.", result.folder, ", ".join(made.plugins))
    if run is not None and run > made.runs:
        warn("%s has %s; this is how run %s would have gone.", result.folder, plural(made.runs, "run"), run)


_COMPARISONS = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_COMPARED = re.compile(r"([^\s=!<>()]+)(?:\s*([=!<>]=|[=<>])\s*(-?\d*\.?\d+(?:e[-+]?\d+)?)\s*(%)?)?", re.IGNORECASE)
_FAMILIES = ("place.", "hero.", "item.", "action.")
_NAMES = re.compile(r"'[^']*'|\"[^\"]*\"|[\w.-]+")


class _Test(NamedTuple):
    """Of one run's value of a metric."""

    metric: str
    comparison: str = "!="
    number: float = 0


def first_run(world: World, find: str, workers: int | None, scheduler: str | None, progress: Progress | None) -> int:
    searched, tests = _read(world, find)

    from pegasus.runner.pool import Sample, WorkerPool

    runs, first = world.settings.runs, 1
    sample = Sample(searched, tuple(test.metric for test in tests), runs)
    with WorkerPool(workers, scheduler) as crew:
        for _, values in crew.observe([sample], progress and (lambda done: progress(done, runs))):
            passed = [_COMPARISONS[it.comparison](each, it.number) for it, each in zip(tests, values.T, strict=True)]
            if (matches := np.all(passed, axis=0) & ~np.isnan(values).any(axis=1)).any():
                return first + int(matches.argmax())
            first += len(values)
    is_ending = key(find.partition("@")[0]) in OUTCOMES
    raise NoSuchRunError(f"no run ends {'in' if is_ending else 'with'} {find}, out of {plural(runs, 'run')}")


def _read(world: World, find: str) -> tuple[World, list[_Test]]:
    """Formulas cannot read metrics, so the parts that name one are tested apart from the rest."""
    tests, rest = [], []
    for part in _split(find, "and"):
        if "@" in part:
            tests += _ending(world, part)
        elif (compared := _COMPARED.fullmatch(part)) and _is_metric(world, compared[1]):
            name, comparison, number, percent = compared.groups()
            bound = float(number or 0) / (100 if percent else 1)
            tests.append(_Test(find_metric(world, name)[0], comparison or "!=", bound))
        else:
            rest.append(part)
    if not rest:
        return world, tests
    formula = " and ".join(rest)
    if metric := next((name for name in _NAMES.findall(formula) if _is_metric(world, name)), None):
        raise PegasusError(
            f"--find {find}: {find_metric(world, metric)[0]} is a metric, which a formula cannot read. "
            f"Compare it with a number, and join that to the rest with 'and': victory and {metric} > 0"
        )
    if tests and len(list(_split(formula, "or"))) > 1:
        raise PegasusError(f"--find {find}: next to a metric or a place, put brackets around an 'or' and its two sides")
    if is_id(key(find)) and key(find) not in (*OUTCOMES, *RUN_TOTALS, *by_id(world.document, "param")):
        raise PegasusError(f"--find {find}: unknown outcome '{find}'{suggest(find, [*OUTCOMES, *world.metrics])}")
    return with_search(world, formula), [*tests, _Test(SEARCH)]


def _split(text: str, word: str) -> Iterator[str]:
    """At each `word` that stands outside brackets. It is not the `and` of `salt-and-pepper`."""
    depths, start = list(accumulate((it == "(") - (it == ")") for it in text)), 0
    for found in re.finditer(rf"(?<=[\s)]){word}\b", text, re.IGNORECASE):
        if not depths[found.start()]:
            yield text[start : found.start()].strip()
            start = found.end()
    yield text[start:].strip()


def _is_metric(world: World, name: str) -> bool:
    """Other than one that formulas know by the same name."""
    if key(name) in by_id(world.document, "param"):
        return False
    return key(name).startswith(_FAMILIES) or keyword(name) in ("turns-per-place", *map(keyword, world.metrics))


def _ending(world: World, ending: str) -> list[_Test]:
    outcome, _, place = ending.partition("@")
    if key(outcome) not in OUTCOMES:
        raise PegasusError(f"--find {ending}: unknown outcome '{outcome}'{suggest(outcome, OUTCOMES)}")
    if key(place) not in world.places:
        named = [each.id for each in world.places.values() if key(each.name) == key(place)]
        hint = f"; its id is '{named[0]}'" if named else suggest(place, (each.id for each in world.places.values()))
        raise PegasusError(f"--find {ending}: there is no place '{place}'{hint}")
    return [_Test(key(outcome)), _Test(f"place.{world.places[key(place)].id}.ended")]
