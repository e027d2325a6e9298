"""Writes a result's page, report.html, and its charts. This gathers the content; templates/report.html arranges it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pegasus.reporting import danger, findings, html, log, pacing, screen, tables
from pegasus.reporting.charts.orders import ChartOrders
from pegasus.reporting.locks import Locks
from pegasus.reporting.reader import ResultReader, RowCursor, find_events, iter_rows
from pegasus.reporting.wording import share_interval
from pegasus.results.budget import DETAILED_EVENTS
from pegasus.stats import UNKNOWN
from pegasus.world.schema import TAGS

FILE = "report.html"
_CHARTS_FOLDER = "charts"
_OPEN_PLACES, _FOLDED_PLACES = 15, 1000  # the most rows in the table of places, and in the one that folds out
_MAX_NOTES = 12  # for one place
_BRIEF_LINES, _DETAILED_LINES, _LINE_LENGTH = 18, 600, 240  # the most that the page shows of a log


class PlaceSummary(NamedTuple):
    cells: tables.Row
    role: str  # whether it is the start or a goal
    notes: list[str]
    share: float  # its lethality, or in a campaign its danger
    interval: str


class ExampleLog(NamedTuple):
    """The logs of a run with an outcome. Both are `None` if that run was not recorded, or is very long."""

    outcome: str
    run: int
    place: str  # where it ended
    brief: str | None
    detailed: str | None


def write(result: ResultReader, charts: ChartOrders, folder: Path, into: Path, index_link: str | None) -> None:
    """Writes the page and its charts `into` a folder. The page names the result's own folder as `folder`."""
    labels, summary, manifest = result.labels, result.summary, result.manifest
    examples = _example_runs(result)
    place_ids, which_places = tables.chief_places(result, _OPEN_PLACES)
    more_ids = tables.chief_places(result, _FOLDED_PLACES)[0] if len(result.place_ids) > _OPEN_PLACES else []
    # A command that names no plugin file works from the result's folder, wherever that has been moved or sent.
    names_files = bool(screen.plugin_files(manifest))
    page = html.render(
        "reporting/templates/report.html",
        result=result,
        summary=summary,
        how_played=screen.how_played(summary, manifest),
        verdict=findings.verdict(result),
        findings=findings.findings(result),
        warnings=list(screen.unfinished_runs(result.world, summary, replace(manifest, examples=examples))),
        minutes=pacing.mean_minutes(result),
        time_unit=pacing.unit(result),
        is_campaign=danger.is_campaign(result),
        counts_battles=danger.counts_battles(result),
        place_header=tables.places(result, [])[0],
        places=_place_rows(result, place_ids),
        which_places=which_places,
        more_places=_place_rows(result, more_ids),
        heroes=tables.heroes(labels, summary),
        items=tables.items(result),
        actions=tables.actions(labels, summary),
        own_metrics=tables.own_metrics(labels, summary),
        logs=[_example_log(result, outcome, run) for outcome, run in examples.items()],
        replay_command=lambda run: screen.replay_command(manifest, folder if names_files else Path(), run),
        replay_names_files=names_files,
        settings=list(_settings(result)),
        gallery=(gallery := charts.finish()),  # this comes last, to give the second process the most time
    )
    for chart in gallery.charts:
        chart.picture.save(into / _CHARTS_FOLDER)
    (into / FILE).write_bytes(html.with_index_link(page, index_link) if index_link else page)


def _place_rows(result: ResultReader, ids: list[str]) -> list[PlaceSummary]:
    """The table of places, with notes on the start, the goals, and the locks, keys and conditions."""
    world, locks = result.world, Locks(result.world)
    rows = []
    for id, cells in zip(ids, tables.places(result, ids)[1:], strict=True):
        roles = {"start": id == world.places[world.start].id, "goal": id in result.goal_ids}
        role = " and ".join(role for role, applies in roles.items() if applies)
        notes = list(locks.notes(id, result.place_names))
        if len(notes) > _MAX_NOTES:
            notes[_MAX_NOTES - 1 :] = [f"and {len(notes) - _MAX_NOTES + 1:,} more ways in"]
        figure, has_interval = result.place_metric(id, "lethality"), True
        if danger.is_campaign(result):
            figure, has_interval = danger.danger_per_battle(result).get(id, UNKNOWN), danger.counts_battles(result)
        interval = share_interval(figure) if has_interval and figure.low is not None else ""
        rows.append(PlaceSummary(cells, role, notes, figure.value or 0, interval))
    return rows


def _example_runs(result: ResultReader) -> dict[str, int]:
    """For each outcome, the first run that ended so in the place where most did, which is the one the findings name."""
    return {outcome: result.first_run(outcome, _commonest_end(result, outcome)) for outcome in result.manifest.examples}


def _commonest_end(result: ResultReader, outcome: str) -> str:
    return next(iter(result.endings_by_place(outcome)))


def _example_log(result: ResultReader, outcome: str, run: int) -> ExampleLog:
    place = result.place_names[_commonest_end(result, outcome)]
    if run > result.manifest.recorded:
        return ExampleLog(outcome, run, place, None, None)
    row, events = next(iter_rows(result.read_run("runs", run))), list(result.read_run("events", run))
    if sum(map(len, events)) > DETAILED_EVENTS:
        return ExampleLog(outcome, run, place, None, None)
    brief = log.brief(
        result.labels, row, RowCursor(result.read_run("visits", run)), RowCursor(map(find_events, events))
    )
    detailed = log.detailed(result.labels, run, row, iter_rows(events), RowCursor(result.read_run("heroes", run)))
    return ExampleLog(outcome, run, place, _excerpt(brief, _BRIEF_LINES), _excerpt(detailed, _DETAILED_LINES))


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
