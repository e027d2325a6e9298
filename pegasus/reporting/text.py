"""Writes summary.txt and detailed.txt, the two reports of the paper's section 4.2.

Each has a heading, then a log for each run, and then the consolidated results of all the runs.
"""

import logging
import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pegasus.reporting import log, tables
from pegasus.reporting.escaping import printable
from pegasus.reporting.reader import LANDMARKS, ResultReader, RowCursor, find_events, iter_rows
from pegasus.reporting.wording import percent, player_name, plural, route, share_interval, with_interval

SUMMARY = "summary.txt"
_AVERAGES = {
    "places": "Places visited per run",
    "items": "Items found per run",
    "turns": "Turns per run",
    "turns-per-place": "Turns per place",
    "deaths": "Heroes dead at the end",
}
_MAX_STEPS = 100  # a longer route is cut in the middle
_SILENT_SECONDS = 5.0

_progress_log = logging.getLogger("pegasus.progress")  # --quiet hides its notices


def write(result: ResultReader, into: Path) -> None:
    """Writes both reports `into` a folder."""
    manifest = result.manifest
    consolidated = list(_consolidated_results(result))
    detail = min(manifest.detail, manifest.recorded)
    brief = manifest.recorded if manifest.brief is None else manifest.brief
    _save(into / SUMMARY, _heading(result, "Summary", brief), _brief_logs(result, brief), consolidated)
    _save(into / "detailed.txt", _heading(result, "Detailed", detail), _detailed_logs(result, detail), consolidated)


def _save(path: Path, *sections: Iterable[str]) -> None:
    lines = chain(*sections)
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        while block := list(islice(lines, 4096)):
            file.write(printable("\n".join(block)) + "\n")


def _heading(result: ResultReader, kind: str, runs_shown: int) -> Iterator[str]:
    summary = result.summary
    yield f"{kind} report: {summary.world}"
    yield f"{summary.file}, scenario {summary.scenario}, {plural(summary.runs, 'run')}, seed {summary.seed}"
    yield from (f"With {override}" for override in result.manifest.overrides)
    if runs_shown < summary.runs:
        which = f"The first {runs_shown:,}" if runs_shown else "None"
        flag = "--record" if kind == "Summary" or runs_shown == result.manifest.recorded else "--detail"
        yield f"{which} of the runs are shown; {flag} sets how many."
    yield "The consolidated results at the end cover every run."
    yield ""


def _first_runs(result: ResultReader, how_many: int, file: str) -> Iterator[Any]:
    """Yields the rows of the runs that a file shows, and says now and then how far it has come."""
    due = time.monotonic() + _SILENT_SECONDS
    for done, run in enumerate(islice(iter_rows(result.read_table("runs")), how_many)):
        if time.monotonic() >= due:
            _progress_log.warning("Writing %s: %s of %s", file, f"{done:,}", plural(how_many, "run"))
            due = time.monotonic() + _SILENT_SECONDS
        yield run


def _brief_logs(result: ResultReader, how_many: int) -> Iterator[str]:
    visits = RowCursor(result.read_table("visits"))
    finds = RowCursor(map(find_events, result.read_table(LANDMARKS, "run", "visit", "event", "item", "amount")))
    for run in _first_runs(result, how_many, SUMMARY):
        yield from log.brief(result.labels, run, visits, finds)
        yield ""


def _detailed_logs(result: ResultReader, how_many: int) -> Iterator[str]:
    events, heroes = RowCursor(result.read_table("events")), RowCursor(result.read_table("heroes"))
    for run in _first_runs(result, how_many, "detailed.txt"):
        yield from log.detailed(result.labels, run.run, run, events.take(run.run), heroes)
        yield ""


def _consolidated_results(result: ResultReader) -> Iterator[str]:
    labels, summary = result.labels, result.summary
    victory, won, commonest = summary.metrics["victory"], summary.count("victory"), summary.routes[0]
    yield f"Consolidated results of {plural(summary.runs, 'run')} (95% intervals in brackets)"
    yield f"  Player: {player_name(summary.player, summary.skill)}"
    yield from (f"    {note}" for note in summary.notes)
    yield f"  Successes: {won:,}, or {percent(victory.value)} ({share_interval(victory)})"
    yield f"  Failures: {summary.runs - won:,}, or {percent((summary.runs - won) / summary.runs)}"
    yield from (f"  {label}: {with_interval(summary.metrics[name])}" for name, label in _AVERAGES.items())
    if summary.value("retries"):
        yield f"  Retries per run: {with_interval(summary.metrics['retries'])}"
    yield (
        f"  Most common order of places: {route(commonest, _MAX_STEPS)}, "
        f"in {plural(commonest.runs, 'run')} ({percent(commonest.runs / summary.runs)})"
    )
    for table in (
        tables.outcomes(summary),
        tables.places(result, result.place_ids),
        tables.heroes(labels, summary),
        tables.items(result),
        tables.actions(labels, summary),
    ):
        if len(table) > 1:
            yield ""
            yield from (f"  {line}" for line in tables.aligned(table))
    if labels.world.metrics:
        yield ""
        yield from (f"  {line}" for line in tables.aligned(tables.own_metrics(labels, summary), names=(0, 1)))
    yield ""
    yield from (f"  {line}" for line in tables.routes(summary, len(summary.routes), _MAX_STEPS))
