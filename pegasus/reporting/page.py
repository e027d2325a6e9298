"""The first run of each outcome, in words.

report.html.
"""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pegasus.reporting import findings, html, log, screen, tables, text
from pegasus.reporting.charts.choice import Choice
from pegasus.reporting.pictures import Gallery
from pegasus.reporting.stored import Cursor, Stored, numbers, rows
from pegasus.reporting.tables import Locks
from pegasus.stats import Estimate
from pegasus.world import document
from pegasus.world.schema import TAGS

_BRIEF, _DETAILED, _LINE = 18, 600, 240


class Log(NamedTuple):
    outcome: str
    run: int
    brief: str | None  # None for a run that was not recorded
    detailed: str | None


def logs(stored: Stored) -> list[Log]:
    return [_log(stored, outcome, run) for outcome, run in stored.manifest.examples.items()]


def _log(stored: Stored, outcome: str, run: int) -> Log:
    if run > stored.manifest.recorded:
        return Log(outcome, run, None, None)

    def table(name: str) -> Iterator[Any]:
        for batch in stored.batches(name):
            first, last = np.searchsorted(numbers(batch["run"]), [run, run + 1]).tolist()
            if first < last:
                yield batch.slice(first, last - first)
            if last < len(batch):
                return

    row, events = next(rows(table("runs"))), list(table("events"))
    brief = log.brief(stored.labels, row, Cursor(table("visits")), Cursor(map(text.finds, events)))
    detailed = log.detailed(stored.labels, run, row, rows(events), Cursor(table("heroes")))
    return Log(outcome, run, _shortened(brief, _BRIEF), _shortened(detailed, _DETAILED))


def _shortened(lines: Iterator[str], most: int) -> str:
    """The beginning and the end, without the heading."""
    lines = (line.removeprefix("  ") for line in islice(lines, 1, None))
    head, tail = list(islice(lines, most // 2)), deque(enumerate(lines), most // 2)
    if tail and (skipped := tail[0][0]):
        head.append(f"[{skipped:,} more; the command above prints the whole run]")
    kept = [*head, *(line for _, line in tail)]
    return "\n".join(line if len(line) <= _LINE else f"{line[:_LINE]} ..." for line in kept)


NAME, CHARTS = "report.html", "charts"
_OPEN_ROWS, _ROWS = 15, 1000


class PlaceRow(NamedTuple):
    cells: tables.Row
    notes: str
    lethality: Estimate


def write(stored: Stored, choice: Choice, folder: Path, into: Path) -> None:
    """Writes the page and its charts `into` a folder. Its commands name the result as `folder`."""
    gallery = Gallery()
    if choice.charts:
        from pegasus.reporting.charts import gallery as drawing  # matplotlib and pandas are slow to import

        gallery = drawing.draw(stored, choice)
    for chart in gallery.charts:
        chart.picture.save(into / CHARTS)
    labels, summary = stored.labels, stored.summary
    page = html.render(
        "reporting/templates/report.html",
        stored=stored,
        summary=summary,
        played=screen.played(summary, stored.manifest),
        verdict=findings.verdict(stored),
        findings=findings.findings(stored),
        warnings=list(screen.unfinished(stored.world, summary, stored.manifest)),
        gallery=gallery,
        places=_places(stored, _OPEN_ROWS),
        more_places=_places(stored, _ROWS) if len(stored.places) > _OPEN_ROWS else [],
        heroes=tables.heroes(labels, summary),
        items=tables.items(labels, summary),
        actions=tables.actions(labels, summary),
        own_metrics=tables.own_metrics(labels, summary),
        logs=logs(stored),
        replay=lambda run: screen.replay(stored.manifest, folder, run),
        settings=list(_settings(stored)),
    )
    (into / NAME).write_bytes(page)


def _places(stored: Stored, most: int) -> list[PlaceRow]:
    world, locks = stored.world, Locks(stored.world)
    ids = screen.telling_places(stored.labels, stored.summary, most)
    notes: dict[str, list[str]] = {id: [] for id in stored.places}
    notes[world.places[world.start].id].append("start")
    for id in stored.goals:
        notes[id].append("goal")
    for id in filter(locks.note, ids):
        notes[id].append(locks.note(id))
    told = set()
    for (id, to), items in locks.exits.items():
        if (to, id, items) not in told:  # one door, seen from its other side
            told.add((id, to, items))
            notes[to].append(f"the way from {stored.names[id]} needs {items}")
    rows = tables.places(stored.labels, stored.summary, ids)[1:]
    return [
        PlaceRow(row, "; ".join(notes[id]), stored.place(id, "lethality")) for id, row in zip(ids, rows, strict=True)
    ]


def _settings(stored: Stored) -> Iterator[tuple[str, str]]:
    summary, manifest = stored.summary, stored.manifest
    yield from (("world", summary.file), ("scenario", summary.scenario))
    yield from (("--set", override) for override in manifest.overrides)
    yield from (("plugin", plugin) for plugin in manifest.plugins)
    yield from (("seed", str(summary.seed)), ("runs", f"{summary.runs:,}"), ("recorded runs", f"{manifest.recorded:,}"))
    yield "played by", f"Pegasus {manifest.pegasus}"
    settings = document.settings(stored.world.document)
    for name in TAGS["settings"].fields:
        if name == "max-moves":
            yield name, str(stored.world.settings.max_moves)
        elif name == "currency" and not stored.world.settings.currency:
            continue
        elif name not in ("runs", "seed", "output", "charts", "note") and (value := settings.get(name)):
            yield name, value.text
