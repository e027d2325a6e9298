"""`replay` plays one run again, chosen by its number or by a search.

A search such as `defeat@hoard and turns > 90` becomes a list of tests, each of which compares one metric with a number.
Its formulas are joined into one more metric. The runs are then played in order until one passes every test.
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
from pegasus.reporting.reader import RowCursor, iter_rows
from pegasus.reporting.wording import Labels, plural
from pegasus.results.manifest import is_result
from pegasus.results.metrics import find_metric, metrics_of, own_figures
from pegasus.runner import Progress
from pegasus.strategies import plugins
from pegasus.tools import PathLike
from pegasus.tools.check.baseline import baseline_path, entry_name, read_baselines, with_baseline_policy
from pegasus.tools.load import load
from pegasus.tools.result import Result, contents_of
from pegasus.tools.run import check_workers
from pegasus.version import FORMAT, VERSION
from pegasus.world import limits
from pegasus.world.load import SEARCH_METRIC, with_sample, with_search
from pegasus.world.model import EXPERT, World
from pegasus.world.names import is_id, key, keyword, suggest
from pegasus.world.schema import OUTCOMES, RUN_TOTALS

if TYPE_CHECKING:
    import pandas as pd

_COMPARISONS = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
# A name, which may be followed by a comparison, a number and a percent sign.
_COMPARED = re.compile(r"([^\s=!<>()]+)(?:\s*([=!<>]=|[=<>])\s*(-?\d*\.?\d+(?:e[-+]?\d+)?)\s*(%)?)?", re.IGNORECASE)
_METRIC_PREFIXES = ("place.", "hero.", "item.", "action.", "status.", "option.")
_NAMES = re.compile(r"'[^']*'|\"[^\"]*\"|[\w.-]+")  # quoted text is matched whole, so no name is found inside it

_log = logging.getLogger(__name__)


def replay(
    source: World | Result | PathLike,
    run: int | None = None,
    *,
    find: str | None = None,
    runs: int | None = None,
    seed: int | None = None,
    from_baseline: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Replay":
    """Plays one run again, to show it blow by blow. Give either `run` or `find`.

    Args:
        source: A world or a result: a path, "example:NAME", a `World` or a `Result`.
        run: The run's number, from 1. It need not have been recorded.
        find: What to look for: OUTCOME, OUTCOME@PLACE, a metric compared with a number, a formula on the run's end, or
            several of these joined by `and`. The first run that matches is replayed.
        runs: How many runs `find` searches. By default, as many as the world or the result has.
        seed: Another seed gives other dice. By default, the world's setting. A result takes no seed but its own.
        from_baseline: Whether the expert starts from the policy in the world's baseline, as it does in `check`.
        workers: How many threads `find` uses. By default, one for each core.
        scheduler: The address of a Dask cluster for `find` to use, in place of threads.
        progress: A function of `(done, runs)`, which is called as the search goes on.

    Returns:
        The `Replay`.

    Raises:
        NoSuchRunError: No run matches `find`.
        RunError: A formula, a limit or a plugin stopped a run during the search.
        PegasusError: The source does not load, or an argument is bad.

    Example:
        >>> pegasus.replay("example:paper", 14).run
        14
        >>> pegasus.replay("example:paper", find="defeat@5", runs=200).outcome
        'defeat'
    """
    if (run is None) == (find is None):
        raise PegasusError("say which run to replay, with either --run N or --find WHAT")
    check_workers(workers)
    if not isinstance(source, World | Result):
        source = Result(source) if is_result(Path(source)) else load(source)
    if isinstance(source, Result):
        _check_result(source, run, seed)
    world = with_sample(source.world if isinstance(source, Result) else source, runs, seed)
    if world.settings.player == EXPERT:
        world = _with_policy(world, from_baseline, workers, scheduler)
    if find is not None:
        run = _first_match(world, find, workers, scheduler, progress)
    run = limits.require_whole("run", run, 1, limits.RUNS)

    from pegasus.runner.pool import record_run  # this is slow to import, so mistakes are refused first

    return Replay(world, run, *record_run(world, run))


class Replay:
    """One run, as `replay` played it. Print it to read its log.

    Attributes:
        run: The run's number.
        outcome: How it ended, such as "victory" or "defeat". `None` if an error stopped it.
        turns: How many turns it took. `None` if an error stopped it.
        error: The `RunError` that stopped it, or `None`.

    Example:
        >>> replay = pegasus.replay("example:paper", find="victory", runs=200)
        >>> replay.outcome, replay.error
        ('victory', None)
        >>> set(replay.events.run) == {replay.run}
        True
    """

    def __init__(self, world: World, run: int, tables: dict[str, pa.Table], error: RunError | None) -> None:
        self._world, self._tables = world, tables
        self._row = next(iter_rows([tables["runs"]]), None)
        self.run, self.error = run, error
        self.outcome: str | None = self._row and self._row.outcome
        self.turns: int | None = self._row and self._row.turns

    @property
    def events(self) -> "pd.DataFrame":
        """Everything that happened in the run, in order."""
        frame: pd.DataFrame = self._tables["events"].to_pandas()
        return frame

    def to_json(self) -> dict[str, Any]:
        """What `pegasus replay --json` prints."""
        events = [event._asdict() for event in self._events()]
        document = {"format": FORMAT, "run": self.run, "outcome": self.outcome, "turns": self.turns, "events": events}
        return document | ({"error": str(self.error)} if self.error else {})

    def _events(self) -> Iterator[Any]:
        return iter_rows([self._tables["events"]])

    def __str__(self) -> str:
        heroes = RowCursor([self._tables["heroes"]])
        return printable("\n".join(log.detailed(Labels(self._world), self.run, self._row, self._events(), heroes)))


def _with_policy(world: World, from_baseline: bool, workers: int | None, scheduler: str | None) -> World:
    if from_baseline:
        path = baseline_path(Path(world.source.file))
        baseline = {key(name): each for name, each in read_baselines(path).items()}.get(key(entry_name(world)))
        if not (baseline and baseline.policy):
            raise PegasusError(f"{path}: this holds no policy for {entry_name(world)}; leave out --from-baseline")
        world = with_baseline_policy(world, baseline)

    from pegasus.runner.pool import WorkerPool

    with WorkerPool(workers, scheduler) as pool:
        return pool.with_policies([world], loyal=True)[0]


def _check_result(result: Result, run: int | None, seed: int | None) -> None:
    """Refuses another seed than the result's, and warns when the run may not be one that the result holds."""
    manifest, warn = contents_of(result).manifest, _log.warning
    if seed not in (None, manifest.seed):
        raise PegasusError(f"{result.folder} was played with seed {manifest.seed}; for another, replay its world.xml")
    if manifest.pegasus != VERSION:
        warn("%s was made by Pegasus %s; under %s this run may differ.", result.folder, manifest.pegasus, VERSION)
    if (manifest.plugins_sha256 or []) != [plugin.sha256 for plugin in plugins.used_by(result.world)]:
        warn("%s was made with other plugins (%s); this run may differ.", result.folder, ", ".join(manifest.plugins))
    if run is not None and run > manifest.runs:
        warn("%s has %s; this is how run %s would have gone.", result.folder, plural(manifest.runs, "run"), run)


class _Test(NamedTuple):
    """Compares a run's own value of a metric with a number. By default, the value must not be 0."""

    metric: str
    comparison: str = "!="
    number: float = 0


def _first_match(world: World, find: str, workers: int | None, scheduler: str | None, progress: Progress | None) -> int:
    searched, tests = _parse_search(world, find)

    from pegasus.runner.pool import Sample, WorkerPool

    runs, first = world.settings.runs, 1
    sample = Sample(searched, tuple(test.metric for test in tests), runs)
    metrics = [metrics_of(searched)[name] for name in sample.metrics]
    with WorkerPool(workers, scheduler) as pool:
        for _, values in pool.observe([sample], progress and (lambda done: progress(done, runs))):
            matches = ~np.isnan(values).any(axis=1)  # a run that a metric does not count never matches
            for test, column in zip(tests, own_figures(metrics, values).T, strict=True):
                matches &= _COMPARISONS[test.comparison](column, test.number)
            if matches.any():
                return first + int(matches.argmax())
            first += len(values)
    is_ending = key(find.partition("@")[0]) in OUTCOMES
    raise NoSuchRunError(f"no run ends {'in' if is_ending else 'with'} {find}, out of {plural(runs, 'run')}")


def _parse_search(world: World, find: str) -> tuple[World, list[_Test]]:
    """Returns the world to play, with a metric added for the search's formulas, and the tests that a run must pass.

    Formulas cannot read metrics, so each part that names a metric is a test of its own.
    """
    tests, rest = [], []
    for part in _split(find, "and"):
        if "@" in part:
            tests += _ending_tests(world, part)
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
    if is_id(key(find)) and key(find) not in (*OUTCOMES, *RUN_TOTALS, "minutes", *world.params):
        raise PegasusError(f"--find {find}: unknown outcome '{find}'{suggest(find, [*OUTCOMES, *world.metrics])}")
    return with_search(world, formula), [*tests, _Test(SEARCH_METRIC)]


def _split(text: str, word: str) -> Iterator[str]:
    """Splits at each `word` that is outside brackets and stands alone, unlike the `and` in `salt-and-pepper`."""
    depths, start = list(accumulate((char == "(") - (char == ")") for char in text)), 0
    for found in re.finditer(rf"(?<=[\s)]){word}\b", text, re.IGNORECASE):
        if not depths[found.start()]:
            yield text[start : found.start()].strip()
            start = found.end()
    yield text[start:].strip()


def _is_metric(world: World, name: str) -> bool:
    """Whether only a metric has this name. One that a formula can read too, such as `turns`, is left to formulas."""
    if key(name) in world.params:
        return False
    return key(name).startswith(_METRIC_PREFIXES) or keyword(name) in ("turns-per-place", *map(keyword, world.metrics))


def _ending_tests(world: World, ending: str) -> list[_Test]:
    """The tests for OUTCOME@PLACE."""
    outcome, _, place = ending.partition("@")
    if key(outcome) not in OUTCOMES:
        raise PegasusError(f"--find {ending}: unknown outcome '{outcome}'{suggest(outcome, OUTCOMES)}")
    if key(place) not in world.places:
        named = [each.id for each in world.places.values() if key(each.name) == key(place)]
        hint = f"; its id is '{named[0]}'" if named else suggest(place, (each.id for each in world.places.values()))
        raise PegasusError(f"--find {ending}: there is no place '{place}'{hint}")
    return [_Test(key(outcome)), _Test(f"place.{world.places[key(place)].id}.ended")]
