"""Writes a batch's index: a page with the difficulty curve, and a CSV file. Each has a row for every result."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import numpy as np

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.reporting import danger, html, page, palette, screen
from pegasus.reporting.charts.pictures import Picture
from pegasus.reporting.escaping import as_csv
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import percent
from pegasus.saving import hidden_folder, move_in
from pegasus.stats import UNKNOWN, Estimate

PAGE, TABLE = "index.html", "index.csv"
_METRICS = (*OUTCOMES, "turns", "places", "items", "deaths", "retries")
_COLUMNS = (
    "file",
    "scenario",
    "world",
    "runs",
    "seed",
    "victory",
    "victory_low",
    "victory_high",
    *_METRICS[1:],
    "deadliest_place",
    "folder",
    "error",
    "player",
    "skill",
)
# A file with these bytes near its top is one that Pegasus wrote, and so may replace.
_SIGNATURES = {PAGE: b'<meta name="generator" content="Pegasus ', TABLE: ",".join(_COLUMNS[:8]).encode()}
_NARROW_COLUMNS = 8  # a curve with more columns gets a wide chart
_ALT_POINTS = 20  # the most points that the curve's alt text reads out


@dataclass(frozen=True)
class IndexEntry:
    """One world under one scenario: its figures, or else the `error` that kept it from being played."""

    file: str
    scenario: str
    error: str | None = None
    world: str | None = None
    runs: int | None = None
    seed: int | None = None
    player: str | None = None
    skill: float | None = None
    metrics: dict[str, Estimate] = field(default_factory=dict)
    deadliest_place: str | None = None
    danger: str | None = None  # what that place does to parties, in words
    folder: str | None = None  # relative to the index's folder

    @property
    def link(self) -> str:
        return _link(f"{self.folder}/{page.FILE}")


def _link(path: str) -> str:
    return quote(os.fsencode(Path(path).as_posix()))


def link_back(result: Path, index: Path) -> str | None:
    """The link from a result's page to the index in the folder `index`, if there is one that lists the result."""
    listed = f'href="{_link(os.path.relpath(result / page.FILE, index))}"'.encode()
    with suppress(OSError):
        if is_ours(index / PAGE) and listed in (index / PAGE).read_bytes():
            return _link(os.path.relpath(index / PAGE, result))
    return None


def entry_for(result: ResultReader, folder: Path, index: Path) -> IndexEntry:
    """The entry for the result in `folder`, for an index in the folder `index`."""
    summary, deadliest = result.summary, danger.deadliest_place(result)
    return IndexEntry(
        summary.file,
        summary.scenario,
        world=summary.world,
        runs=summary.runs,
        seed=summary.seed,
        player=summary.player,
        skill=summary.skill,
        metrics={name: summary.metrics[name] for name in _METRICS},
        deadliest_place=screen.deadliest_place(result),
        danger=danger.by_place(result)[deadliest].sentence if deadliest else None,
        folder=Path(os.path.relpath(folder, index)).as_posix(),
    )


def write(entries: Sequence[IndexEntry], folder: Path, curve: bool, svg: bool) -> None:
    results = [entry for entry in entries if entry.error is None]
    ranked = sorted(results, key=lambda entry: entry.metrics["victory"].value or 0)
    picture = _draw_curve(results, svg) if curve and len(results) > 1 else None
    files = {
        PAGE: html.render("reporting/templates/index.html", entries=entries, ranked=ranked, curve=picture),
        TABLE: as_csv([_COLUMNS, *map(_csv_row, entries)]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with hidden_folder(folder) as staging:
        for name, content in files.items():
            if os.path.lexists(folder / name) and not is_ours(folder / name):
                advice = "move it away to get the batch's index"
                message = "%s: Pegasus did not write this and will not replace it; %s"
                logging.getLogger(__name__).warning(message, folder / name, advice)
            else:
                (staging / name).write_bytes(content)
        move_in(staging, folder, sorted(path.name for path in staging.iterdir()))


def is_ours(path: Path) -> bool:
    """Whether the file is an index that Pegasus wrote."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURES[path.name] in file.read(200)


def _csv_row(entry: IndexEntry) -> list[object]:
    cells = vars(entry) | {name: estimate.value for name, estimate in entry.metrics.items()}
    if victory := entry.metrics.get("victory"):
        cells |= {"victory_low": victory.low, "victory_high": victory.high}
    return [cells.get(column) for column in _COLUMNS]


def _draw_curve(entries: Sequence[IndexEntry], svg: bool) -> Picture:
    """Draws victory across the worlds, with a line for each scenario. A lone world is drawn across its scenarios."""
    from pegasus.reporting.charts import canvas, parts

    worlds = {entry.file: entry.world or entry.file for entry in entries}
    if len(set(worlds.values())) < len(worlds):  # two worlds have the same name, so their files tell them apart
        worlds = {file: file for file in worlds}
    # A point is its column, its line and its figure.
    if len(worlds) > 1:
        columns = worlds
        points = [(entry.file, entry.scenario, entry.metrics["victory"]) for entry in entries]
    else:
        columns = {entry.scenario: entry.scenario for entry in entries}
        points = [(entry.scenario, "", entry.metrics["victory"]) for entry in entries]
    lines = list(dict.fromkeys(line for _, line, _ in points))
    spoken = ", ".join(f"{columns[column]} {percent(victory.value)}" for column, _, victory in points[:_ALT_POINTS])
    alt = f"Line chart of victory across the batch: {spoken}{' and more' if len(points) > _ALT_POINTS else ''}."

    with canvas.style([*worlds.values(), *(entry.scenario for entry in entries)]):
        subtitle = "All runs of each, with 95% intervals; lower is harder"
        width = canvas.WIDTH if len(columns) <= _NARROW_COLUMNS else canvas.WIDE
        figure, axes = canvas.new_chart("The difficulty curve", subtitle, width=width)
        legend = []
        for at, scenario in enumerate(lines):
            victories = {column: victory for column, line, victory in points if line == scenario}
            value, low, high = np.array([victories.get(column, UNKNOWN) for column in columns], float).T
            colour = palette.colour(at) if len(lines) > 1 else palette.OUTCOMES["victory"]
            axes.plot(value, color=colour, marker=palette.marker(at), markersize=6 if len(columns) <= 60 else 3)
            axes.vlines(range(len(columns)), low, high, colour, linewidth=1.2)
            legend.append((scenario, colour, palette.marker(at)))
        parts.label_columns(figure, axes, list(columns.values()))
        canvas.format_as_percent(axes.yaxis)
        axes.set(ylim=(-0.03, 1.03), ylabel="Victory")
        if len(lines) > 1:
            parts.add_legend(figure, legend)
        return canvas.to_picture(figure, "difficulty", alt, svg)
