"""`report`, and the reports that `run` and `run_batch` write."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pegasus.reporting import page, text
from pegasus.reporting.charts import choice
from pegasus.reporting.charts.choice import Choice, Names
from pegasus.reporting.stored import Stored
from pegasus.results import folder as folders
from pegasus.results import manifest as manifests
from pegasus.results.summary import Summary
from pegasus.tools.result import PathLike, Result
from pegasus.world import limits
from pegasus.world.model import World

HowMany = int | Literal["all"]


def report(
    result: Result | PathLike,
    *,
    detail: HowMany | None = None,
    charts: Names | bool | None = None,
    attributes: Names | None = None,
    svg: bool = False,
) -> Result:
    """Writes a stored result's reports again, without simulating.

    `detail` defaults to what it was, `charts` to the world's setting, and `attributes` to those that vary.
    """
    result = result if isinstance(result, Result) else Result(result)
    world, folder = result.world, result._home
    chosen = choice.choose(world, choice.stored(world) if charts is None else charts, attributes, svg)
    with folders.staging(folder) as new:
        result._check_current()
        manifest = manifests.read(folder)
        if detail is not None:
            manifest = replace(manifest, detail=how_many("detail", detail, manifest.runs))
        write(world, result._summary, manifest, chosen, result.folder, folder, new)
        manifest = replace(manifest, files=sorted({*manifest.files, *folders.staged_files(new)}))
        folders.seal(folder, manifest)
    result._manifest = manifest
    return result


def how_many(name: str, wanted: HowMany, runs: int) -> int:
    return runs if wanted == "all" else min(limits.whole(name, wanted, 0, limits.RUNS), runs)


def choose(world: World, charts: Names | bool | None, attributes: Names | None, svg: bool, kept: bool) -> Choice:
    """Refuses a bad name before any run is played. A result that is not `kept` gets charts only on request."""
    chosen = choice.choose(world, charts, attributes, svg)
    return chosen if kept or svg or (charts, attributes) != (None, None) else Choice()


def write(
    world: World, summary: Summary, manifest: manifests.Manifest, chosen: Choice, folder: Path, stored: Path, into: Path
) -> None:
    """Reads the tables in `stored` and writes every report `into` a folder. The user knows the result as `folder`."""
    text.write(world, summary, manifest, stored, into)
    page.write(Stored(world, summary, manifest, stored), chosen, folder, into)
