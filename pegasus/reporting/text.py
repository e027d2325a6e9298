"""The paper's two reports (section 4.2): each run, then the consolidated results."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from pegasus.reporting import log, tables
from pegasus.reporting.escaping import printable
from pegasus.reporting.stored import OTHER, Cursor, codes, rows, subset
from pegasus.reporting.wording import Labels, percent, plural, route, share_interval, with_interval
from pegasus.results import store
from pegasus.results.manifest import Manifest
from pegasus.results.summary import Summary
from pegasus.world.model import World

_AVERAGES = {
    "places": "Places visited per run",
    "items": "Items found per run",
    "turns": "Turns per run",
    "turns-per-place": "Turns per place",
    "deaths": "Heroes dead at the end",
}
_LONGEST_ROUTE = 100


def write(world: World, summary: Summary, manifest: Manifest, stored: Path, into: Path) -> None:
    """Reads the tables in `stored`, and writes summary.txt and detailed.txt `into` a folder."""
    report = _Report(Labels(world), summary, manifest, stored)
    consolidated = list(report.consolidated())
    detail = min(manifest.detail, manifest.recorded)
    _save(into / "summary.txt", report.heading("Summary", manifest.recorded), report.in_brief(), consolidated)
    _save(into / "detailed.txt", report.heading("Detailed", detail), report.in_detail(detail), consolidated)


def _save(path: Path, *sections: Iterable[str]) -> None:
    lines = chain(*sections)
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        while some := list(islice(lines, 4096)):
            file.write(printable("\n".join(some)) + "\n")


class _Report:
    def __init__(self, labels: Labels, summary: Summary, manifest: Manifest, stored: Path) -> None:
        self.labels, self.summary, self.manifest, self.stored = labels, summary, manifest, stored

    def table(self, name: str, *columns: str) -> Iterator[pa.Table]:
        return store.batches(self.manifest.parts(self.stored, name), list(columns) or None)

    def heading(self, kind: str, shown: int) -> Iterator[str]:
        summary = self.summary
        yield f"{kind} report: {summary.world}"
        yield f"{summary.file}, scenario {summary.scenario}, {plural(summary.runs, 'run')}, seed {summary.seed}"
        yield from (f"With {override}" for override in self.manifest.overrides)
        if shown < summary.runs:
            flag = "--record" if shown == self.manifest.recorded else "--detail"
            yield f"{f'The first {shown:,}' if shown else 'None'} of the runs are shown; {flag} sets how many."
        yield "The consolidated results at the end cover every run."
        yield ""

    def in_brief(self) -> Iterator[str]:
        visits = Cursor(self.table("visits"))
        found = Cursor(map(finds, self.table("events", "run", "visit", "event", "item", "amount")))
        for run in islice(rows(self.table("runs")), self.manifest.recorded):
            yield from log.brief(self.labels, run, visits, found)
            yield ""

    def in_detail(self, how_many: int) -> Iterator[str]:
        events, heroes = Cursor(self.table("events")), Cursor(self.table("heroes"))
        for run in islice(rows(self.table("runs")), how_many):
            yield from log.detailed(self.labels, run.run, run, events.take(run.run), heroes)
            yield ""

    def consolidated(self) -> Iterator[str]:
        summary, labels, victory = self.summary, self.labels, self.summary.metrics["victory"]
        won, commonest = summary.count("victory"), summary.routes[0]
        yield f"Consolidated results of {plural(summary.runs, 'run')} (95% intervals in brackets)"
        yield f"  Successes: {won:,}, or {percent(victory.value)} ({share_interval(victory)})"
        yield f"  Failures: {summary.runs - won:,}, or {percent((summary.runs - won) / summary.runs)}"
        yield from (f"  {label}: {with_interval(summary.metrics[name])}" for name, label in _AVERAGES.items())
        if summary.value("retries"):
            yield f"  Retries per run: {with_interval(summary.metrics['retries'])}"
        yield (
            f"  Most common order of places: {route(commonest.places, _LONGEST_ROUTE)}, "
            f"in {plural(commonest.runs, 'run')} ({percent(commonest.runs / summary.runs)})"
        )
        for table in (
            tables.outcomes(summary),
            tables.places(labels, summary, list(labels.places)),
            tables.heroes(labels, summary),
            tables.items(labels, summary),
            tables.actions(labels, summary),
        ):
            if len(table) > 1:
                yield ""
                yield from (f"  {line}" for line in tables.aligned(table))
        if labels.world.metrics:
            yield ""
            yield from (f"  {line}" for line in tables.aligned(tables.own_metrics(labels, summary), names=(0, 1)))
        yield ""
        yield from (f"  {line}" for line in tables.routes(summary, len(summary.routes), _LONGEST_ROUTE))


def finds(events: Any) -> Any:
    return subset(events, codes(events["event"], ["find"]) != OTHER)
