"""Writes a result's reports: the text files, the page and the charts. `run` writes them in the same way."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pegasus.reporting.charts import choice
from pegasus.reporting.charts.choice import ChartOptions, Names
from pegasus.reporting.reader import ResultReader
from pegasus.results import folder as folders
from pegasus.results.manifest import Manifest, read_manifest
from pegasus.results.summary import Summary
from pegasus.tools import PathLike
from pegasus.tools.result import Result, contents_of
from pegasus.world import limits
from pegasus.world.model import World

CountOrAll = int | Literal["all"]


def report(
    result: Result | PathLike,
    *,
    detail: CountOrAll | None = None,
    charts: Names | bool | None = None,
    attributes: Names | None = None,
    svg: bool = False,
) -> Result:
    """Writes a stored result's reports again, without simulating.

    Args:
        result: A `Result`, or its folder.
        detail: How many of the recorded runs get a battle log, or "all". By default, as many as before.
        charts: The names of the charts to draw, `True` for all or `False` for none. By default, the world's setting.
        attributes: The names of the attributes to chart, or "all". By default, those that vary.
        svg: Whether to save the charts as SVG in place of PNG.

    Returns:
        The result.

    Raises:
        PegasusError: The folder is not a result, or there is no such chart or attribute.

    Example:
        >>> result = pegasus.run("example:tutorial", runs=20, out="cellar", reports=False)
        >>> _ = pegasus.report(result, detail=3, charts=False)
        >>> (result.folder / "report.html").is_file()
        True
    """
    result = result if isinstance(result, Result) else Result(result)
    world, contents = result.world, contents_of(result)
    folder = contents.absolute_folder
    chosen = choice.choose(world, choice.default_for_stored(world) if charts is None else charts, attributes, svg)
    with folders.staging(folder) as staging:
        contents.refuse_if_replaced()
        manifest = read_manifest(folder)
        if detail is not None:
            manifest = replace(manifest, detail=count_of_runs("detail", detail, manifest.runs))
        write_reports(world, contents.summary, manifest, staging, chosen=chosen, shown_as=result.folder, tables=folder)
        manifest = replace(manifest, files=sorted({*manifest.files, *folders.staged_files(staging)}))
        folders.commit_staged(folder, manifest)
    contents.manifest = manifest
    return result


def write_reports(
    world: World,
    summary: Summary,
    manifest: Manifest,
    into: Path,
    *,
    chosen: ChartOptions,
    shown_as: Path,
    tables: Path | None = None,
) -> None:
    """Writes every report `into` a folder, which also holds the tables unless `tables` names another.

    `shown_as` is the result's folder as the user knows it, for the commands that the page suggests.
    """
    from pegasus.reporting import index, page, text
    from pegasus.reporting.charts.orders import ChartOrders

    reader = ResultReader(world, summary, manifest, tables or into)
    links = (index.link_back(shown_as, above) for above in shown_as.absolute().parents)
    with ChartOrders(reader, chosen) as charts:
        text.write(reader, into)
        page.write(reader, charts, shown_as, into, next(filter(None, links), None))


def link_to_index(folder: Path, index_folder: Path) -> None:
    """Adds the link to the page of a result in a batch, since the batch writes its index only after the last result."""
    from pegasus.reporting import html, index, page

    if (link := index.link_back(folder, index_folder)) and (folder / page.FILE).is_file():
        with folders.staging(folder) as staging:
            (staging / page.FILE).write_bytes(html.with_index_link((folder / page.FILE).read_bytes(), link))
            folders.commit_staged(folder, read_manifest(folder))


def reader_of(result: Result) -> ResultReader:
    contents = contents_of(result)
    return ResultReader(result.world, contents.summary, contents.manifest, contents.absolute_folder)


def count_of_runs(argument: str, wanted: CountOrAll, runs: int) -> int:
    """Checks an argument such as `detail`, and returns how many of a job's `runs` it asks for."""
    return runs if wanted == "all" else min(limits.require_whole(argument, wanted, 0, limits.RUNS), runs)
