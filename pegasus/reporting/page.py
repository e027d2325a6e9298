"""Writes a result's page, report.html, and its charts. This gathers the content; templates/report.html arranges it."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pegasus.reporting import findings, html, log, screen, tables
from pegasus.reporting.charts.choice import ChartOptions
from pegasus.reporting.charts.pictures import Gallery
from pegasus.reporting.reader import ResultReader, RowCursor, find_events, iter_rows
from pegasus.reporting.wording import LockLabels
from pegasus.results.budget import DETAILED_EVENTS
from pegasus.stats import Estimate
from pegasus.world.schema import TAGS

FILE = "report.html"
_CHARTS_FOLDER = "charts"
_OPEN_PLACES, _FOLDED_PLACES = 15, 1000  # the most rows in the table of places, and in the one that folds out
_BRIEF_LINES, _DETAILED_LINES, _LINE_LENGTH = 18, 600, 240  # the most that the page shows of a log


class PlaceSummary(NamedTuple):
    cells: tables.Row
    notes: str
    lethality: Estimate


class ExampleLog(NamedTuple):
    """The logs of the first run with an outcome. Both are `None` if that run was not recorded, or is very long."""

    outcome: str
    run: int
    brief: str | None
    detailed: str | None


def write(result: ResultReader, choice: ChartOptions, folder: Path, into: Path) -> None:
    """Writes the page and its charts `into` a folder. The page's replay commands name the result as `folder`."""
    gallery = Gallery()
    if choice.charts:
        from pegasus.reporting.charts.gallery import draw_gallery  # matplotlib and pandas are slow to import

        gallery = draw_gallery(result, choice)
    for chart in gallery.charts:
        chart.picture.save(into / _CHARTS_FOLDER)
    labels, summary, manifest = result.labels, result.summary, result.manifest
    page = html.render(
        "reporting/templates/report.html",
        result=result,
        summary=summary,
        how_played=screen.how_played(summary, manifest),
        verdict=findings.verdict(result),
        findings=findings.findings(result),
        warnings=list(screen.unfinished_runs(result.world, summary, manifest)),
        gallery=gallery,
        places=_place_rows(result, _OPEN_PLACES),
        more_places=_place_rows(result, _FOLDED_PLACES) if len(result.place_ids) > _OPEN_PLACES else [],
        heroes=tables.heroes(labels, summary),
        items=tables.items(labels, summary),
        actions=tables.actions(labels, summary),
        own_metrics=tables.own_metrics(labels, summary),
        logs=[_example_log(result, outcome, run) for outcome, run in manifest.examples.items()],
        replay_command=lambda run: screen.replay_command(manifest, folder, run),
        settings=list(_settings(result)),
    )
    (into / FILE).write_bytes(page)


def _place_rows(result: ResultReader, most: int) -> list[PlaceSummary]:
    """The table of places, with notes on the start, the goals, and the locks and keys."""
    world, locks = result.world, LockLabels(result.world)
    ids = tables.places_where_most_end(result.labels, result.summary, most)
    notes: dict[str, list[str]] = {id: [] for id in result.place_ids}
    notes[world.places[world.start].id].append("start")
    for id in result.goal_ids:
        notes[id].append("goal")
    for id in filter(locks.note, ids):
        notes[id].append(locks.note(id))
    noted = set()
    for (id, to), items in locks.exits.items():
        if (to, id, items) not in noted:  # a two-way exit is noted from one side only
            noted.add((id, to, items))
            notes[to].append(f"the way from {result.place_names[id]} needs {items}")
    _, *table = tables.places(result.labels, result.summary, ids)
    return [
        PlaceSummary(cells, "; ".join(notes[id]), result.place_metric(id, "lethality"))
        for id, cells in zip(ids, table, strict=True)
    ]


def _example_log(result: ResultReader, outcome: str, run: int) -> ExampleLog:
    if run > result.manifest.recorded:
        return ExampleLog(outcome, run, None, None)
    row, events = next(iter_rows(result.read_run("runs", run))), list(result.read_run("events", run))
    if sum(map(len, events)) > DETAILED_EVENTS:
        return ExampleLog(outcome, run, None, None)
    brief = log.brief(
        result.labels, row, RowCursor(result.read_run("visits", run)), RowCursor(map(find_events, events))
    )
    detailed = log.detailed(result.labels, run, row, iter_rows(events), RowCursor(result.read_run("heroes", run)))
    return ExampleLog(outcome, run, _excerpt(brief, _BRIEF_LINES), _excerpt(detailed, _DETAILED_LINES))


def _excerpt(lines: Iterator[str], most: int) -> str:
    """A log without its heading, and without its middle if it has more than `most` lines."""
    lines = (line.removeprefix("  ") for line in islice(lines, 1, None))
    head = list(islice(lines, most // 2))
    tail = deque(enumerate(lines), most // 2)
    if tail and (skipped := tail[0][0]):
        head.append(f"[{skipped:,} more; the command above prints the whole run]")
    kept = [*head, *(line for _, line in tail)]
    return "\n".join(line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]} ..." for line in kept)


def _settings(result: ResultReader) -> Iterator[tuple[str, str]]:
    summary, manifest = result.summary, result.manifest
    yield from (("world", summary.file), ("scenario", summary.scenario))
    yield from (("--set", override) for override in manifest.overrides)
    yield from (("plugin", plugin) for plugin in manifest.plugins)
    yield from (("seed", str(summary.seed)), ("runs", f"{summary.runs:,}"), ("recorded runs", f"{manifest.recorded:,}"))
    yield "played by", f"Pegasus {manifest.pegasus}"
    settings = result.world.written_settings
    for name in TAGS["settings"].fields:
        if name == "max-moves":
            yield name, str(result.world.settings.max_moves)
        elif name == "currency" and not result.world.settings.currency:
            continue
        elif name not in ("runs", "seed", "output", "charts", "note") and (value := settings.get(name)):
            yield name, value.text
