"""A batch's index: a page and a CSV file, with a row for each world."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.reporting import html, page, screen
from pegasus.reporting.escaping import as_csv
from pegasus.reporting.pictures import Picture
from pegasus.results.summary import Summary
from pegasus.stats import Estimate
from pegasus.world.model import World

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
)
# How each file begins, or what stands near its top, when Pegasus wrote it.
_MARKS = {PAGE: b'<meta name="generator" content="Pegasus ', TABLE: ",".join(_COLUMNS[:8]).encode()}


@dataclass(frozen=True)
class Entry:
    """A world that was played, or else its `error`."""

    file: str
    scenario: str
    error: str | None = None
    world: str | None = None
    runs: int | None = None
    seed: int | None = None
    metrics: dict[str, Estimate] = field(default_factory=dict)
    deadliest_place: str | None = None
    folder: str | None = None  # from the index's own

    @property
    def link(self) -> str:
        return quote(os.fsencode(f"{self.folder}/{page.NAME}"))


def played(world: World, summary: Summary, result: Path, index: Path) -> Entry:
    return Entry(
        summary.file,
        summary.scenario,
        world=summary.world,
        runs=summary.runs,
        seed=summary.seed,
        metrics={name: summary.metrics[name] for name in _METRICS},
        deadliest_place=screen.deadliest_place(world, summary),
        folder=Path(os.path.relpath(result, index)).as_posix(),
    )


def write(entries: Sequence[Entry], folder: Path, curve: bool, svg: bool) -> None:
    good = [entry for entry in entries if entry.error is None]
    ranked = sorted(good, key=lambda entry: entry.metrics["victory"].value or 0)
    picture = _curve(good, svg) if curve and len(good) > 1 else None
    files = {
        PAGE: html.render("reporting/templates/index.html", entries=entries, ranked=ranked, curve=picture),
        TABLE: as_csv([_COLUMNS, *map(_row, entries)]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if os.path.lexists(folder / name) and not is_ours(folder / name):
            message = "%s: Pegasus did not write this and will not replace it; move it away to get the batch's index"
            logging.getLogger(__name__).warning(message, folder / name)
        else:
            unfinished = folder / f".{name}.{os.getpid()}.tmp"
            unfinished.write_bytes(content)
            unfinished.replace(folder / name)


def is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARKS[path.name] in file.read(200)


def _row(entry: Entry) -> list[object]:
    cells = vars(entry) | {name: estimate.value for name, estimate in entry.metrics.items()}
    if victory := entry.metrics.get("victory"):
        cells |= {"victory_low": victory.low, "victory_high": victory.high}
    return [cells.get(column) for column in _COLUMNS]


def _curve(entries: Sequence[Entry], svg: bool) -> Picture:
    from pegasus.reporting.charts import canvas, curve

    names = {entry.file: entry.world or entry.file for entry in entries}
    if len(set(names.values())) < len(names):
        names = {file: file for file in names}
    points = [curve.Point(each.file, names[each.file], each.scenario, each.metrics["victory"]) for each in entries]
    with canvas.style([*names.values(), *(entry.scenario for entry in entries)]):
        figure, alt, _ = curve.draw(points)
        return canvas.finish(figure, "difficulty", alt, svg)
