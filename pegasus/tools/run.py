"""`run` plays one world and stores the result. This module also says what `pegasus run` shows of that result."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from pegasus.errors import PegasusError
from pegasus.reporting import screen, text
from pegasus.reporting.charts import choice
from pegasus.reporting.charts.choice import ChartOptions, Names
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import name_list, percent, plural
from pegasus.results import folder as folders
from pegasus.results.manifest import Manifest, is_result
from pegasus.results.summary import Summary
from pegasus.runner import Progress
from pegasus.stats import FINEST_PRECISION, margin
from pegasus.tools import PathLike
from pegasus.tools.load import open_world
from pegasus.tools.report import CountOrAll, count_of_runs, reader_of, report, write_reports
from pegasus.tools.result import Result, ResultContents, contents_of, remove_with
from pegasus.world import limits
from pegasus.world.load import with_sample
from pegasus.world.model import World

if TYPE_CHECKING:
    from pegasus.runner.job import JobSpec

_log = logging.getLogger(__name__)
# `pegasus run` sets this to what prints the figures, so that the user can read them while the reports are written.
show_figures: ContextVar[Callable[[Iterator[Text]], None] | None] = ContextVar("show_figures", default=None)


class _Default(int):
    """A count that the caller did not give, and which a budget may therefore lower."""


_RECORD, _DETAIL = _Default(10_000), _Default(20)


def run(
    world: World | PathLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    precision: float | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    record: CountOrAll = _RECORD,
    detail: CountOrAll = _DETAIL,
    reports: bool = True,
    charts: Names | bool | None = None,
    attributes: Names | None = None,
    svg: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Plays a world many times, and stores the figures, tables and reports.

    Args:
        world: A world's path, "example:NAME", or a `World` from `load`.
        runs: How many runs to play. By default, the world's setting. With `precision`, the most to play.
        seed: Another seed gives other dice. By default, the world's setting.
        precision: Play until the victory rate is known this well, such as 0.005 for half a point either way.
        out: The result's folder. By default, a temporary one that lasts as long as the `Result` does.
        resume: Whether to finish the job that was interrupted in `out`, rather than start over.
        record: How many of the first runs have their events stored, or "all". Metrics always cover every run.
            By default 10,000, or fewer if the runs are very long.
        detail: How many of the recorded runs get a battle log, or "all". By default 20, or fewer if they are very long.
        reports: Whether to write the text reports, the page and the charts.
        charts: The names of the charts to draw, `True` for all or `False` for none. By default, the world's setting.
            Without `out`, charts are drawn only if you give `charts`, `attributes` or `svg`.
        attributes: The names of the attributes to chart, or "all". By default, those that vary.
        svg: Whether to save the charts as SVG in place of PNG.
        workers: How many threads to use. By default, one for each core. It never changes the result.
        scheduler: The address of a Dask cluster to play on, in place of threads.
        progress: A function of `(done, runs)`, which is called on your own thread as the job goes on.

    Returns:
        The `Result`.

    Raises:
        WorldError: The world does not load.
        RunError: A formula, a limit or a plugin stopped a run.
        PegasusError: An argument is bad, or `out` holds files that the result must not replace.
        ConnectionError: The cluster failed.

    Example:
        >>> result = pegasus.run("example:paper", runs=200, seed=1, reports=False)
        >>> result
        <Result 'Seven places': victory ...% of 200 runs>
        >>> result["victory"].low < result["victory"].value < result["victory"].high
        True
    """
    if precision is not None:
        precision = _checked_precision(precision)
        runs = limits.RUNS if runs is None else runs
    world = open_world(world, runs, seed)
    record_has_budget, detail_has_budget = isinstance(record, _Default), isinstance(detail, _Default)
    record = count_of_runs("record", record, world.settings.runs)
    detail = count_of_runs("detail", detail, world.settings.runs)
    check_workers(workers)
    chosen = choice.choose(world, charts, attributes, svg)
    if out is not None:
        check_folder(world, Path(out))
    elif resume:
        raise PegasusError("resume needs out: the folder of the job to finish")
    elif charts is None and attributes is None and not svg:
        chosen = ChartOptions()  # charts are slow, and nobody would see them in a temporary folder

    from pegasus.runner.job import JobSpec, run_job

    folder = Path(tempfile.mkdtemp(prefix="pegasus-") if out is None else out)
    budget_after = (0 if detail_has_budget else min(detail, record)) if record_has_budget else None
    job, earlier = JobSpec(world, record, precision, budget_after), earlier_result(folder, world)
    try:
        if resume and _is_finished(job, folder):
            _log.warning("%s holds this job already, finished.", folder)
            result, earlier = Result(folder), None
            if reports:
                result.world = with_sample(world, contents_of(result).summary.runs, None)
                asked = None if detail_has_budget else detail
                named = chosen.charts if chosen.named else None
                report(result, detail=asked, charts=named, attributes=attributes, svg=svg)
        else:
            run_job(
                job,
                folder,
                resume=resume,
                detail=detail,
                detail_has_budget=detail_has_budget,
                write_reports=partial(_show_and_write_reports, chosen, folder, earlier) if reports else None,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
            result = Result(folder)
            _mention_budget(contents_of(result).manifest, detail, reports)
    except BaseException:
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    if out is None:
        remove_with(result)

    contents = contents_of(result)
    contents.earlier = earlier
    # Unlike the stored copy, this world knows the user's files.
    result.world = replace(with_sample(world, contents.summary.runs, None), policy=contents.load_policy())
    if precision and (reached := margin(result["victory"])) > precision:
        message = "%s: after %s, the most that --runs allows, victory is known only to within %s."
        _log.warning(message, world.origin.file, plural(world.settings.runs, "run"), percent(reached))
    return result


def _show_and_write_reports(
    chosen: ChartOptions,
    folder: Path,
    earlier: screen.Earlier | None,
    world: World,
    summary: Summary,
    manifest: Manifest,
    into: Path,
) -> None:
    if show := show_figures.get():
        as_it_will_be = replace(manifest, files=[*manifest.files, text.SUMMARY])
        show(screen.figures(ResultReader(world, summary, as_it_will_be, into), earlier))
    write_reports(world, summary, manifest, into, chosen=chosen, shown_as=folder)


def result_screen(result: Result, with_figures: bool = True) -> Iterator[Text]:
    """The lines that `run` and `report` print: the figures, a run to replay and the files."""
    if not with_figures:
        return screen.replay_and_files(contents_of(result).manifest, result.folder)
    return screen.screen(reader_of(result), result.folder, contents_of(result).earlier)


def figures_screen(result: Result) -> Iterator[Text]:
    """Only the figures, for a watch, which prints them before there are any files."""
    return screen.figures(reader_of(result), contents_of(result).earlier)


def unfinished_run_warnings(result: Result, folder: Path) -> Iterator[str]:
    """Warns of runs that ended stuck, lost or in stalemate, with the command that replays one from `folder`."""
    contents = contents_of(result)
    return screen.warnings(result.world, contents.summary, contents.manifest, folder)


def earlier_result(folder: Path, world: World) -> screen.Earlier | None:
    """The result that the folder holds now, if that is a result of the same world."""
    try:
        contents = ResultContents(folder)
    except PegasusError:
        return None
    is_same = contents.summary.world == world.name or contents.summary.file == world.origin.file
    return screen.Earlier(contents.summary, contents.manifest) if is_same else None


def is_stored_in(world: World, folder: Path) -> bool:
    """Whether the world was loaded from the copy that this result folder keeps."""
    return is_result(folder) and Path(world.source.file).resolve() == (folder / folders.WORLD).resolve()


def check_folder(world: World, folder: Path) -> None:
    """Refuses, before any run is played, a folder in which the result would replace something that it must not."""
    if is_stored_in(world, folder):
        raise PegasusError(f"{folder}: the result would replace the world that it plays; choose another with --out")
    folders.require_usable(folder)


def check_workers(workers: int | None) -> None:
    if workers is not None:
        limits.require_whole("workers", workers, 1, limits.WORKERS)


def _mention_budget(manifest: Manifest, detail: int, reports: bool) -> None:
    cuts = [f"the tables record {plural(manifest.recorded, 'run')}"] if manifest.over_budget else []
    if reports and manifest.brief is not None:
        cuts.append(f"summary.txt shows {plural(manifest.brief, 'run')}")
    if reports and manifest.detail < min(detail, manifest.recorded):
        cuts.append(f"detailed.txt shows {plural(manifest.detail, 'run')}")
    if cuts:
        advice = "The figures cover every run; --record and --detail keep more."
        _log.warning("%s: these runs are very long, so %s. %s", manifest.file, name_list(cuts), advice)


def _checked_precision(precision: float) -> float:
    if not isinstance(precision, Real) or not FINEST_PRECISION <= precision < 0.5:
        finest = f"{FINEST_PRECISION:f} ({FINEST_PRECISION:.4%})"
        raise PegasusError(f"precision must be a share from {finest} to below 0.5, not {precision!r}")
    return float(precision)


def _is_finished(job: "JobSpec", folder: Path) -> bool:
    """Whether the folder holds this very job's result, and no unfinished job."""
    try:
        contents = ResultContents(folder)
    except PegasusError:
        return False
    return job.matches(contents.manifest, contents.summary) and not folders.has_unfinished(folder)
