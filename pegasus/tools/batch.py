"""`run_batch`, and where results go when the user does not say."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pegasus.errors import PegasusError
from pegasus.reporting import index
from pegasus.reporting.charts import choice
from pegasus.results.manifest import is_result
from pegasus.tools.load import Overrides, as_texts, file_of, is_folder, load, worlds_in
from pegasus.tools.result import PathLike, Result
from pegasus.tools.run import is_stored_in, run
from pegasus.world.load import short_name
from pegasus.world.model import BASE, World

_REPORTS = Path("reports")
_OWN = "world"  # where a batch puts the result of a world.xml that has other worlds beside or below it


@dataclass(frozen=True)
class Broken:
    """A world of a batch that could not be loaded or played."""

    file: str
    scenario: str
    error: PegasusError

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "scenario": self.scenario, "error": str(self.error)}


def run_batch(
    *worlds: PathLike,
    scenarios: Iterable[str] = (BASE,),
    overrides: Overrides = (),
    out: PathLike | None = None,
    **options: Any,
) -> Iterator[Result | Broken]:
    """Runs every world in these files and folders under each scenario, and yields each result as it is ready.

    Each gets its own folder below `out`, which defaults to `reports`, and an index follows the last. The other
    options are those of `run`.
    """
    results = _each(worlds, list(dict.fromkeys(scenarios)), as_texts(overrides), out, options)
    yield from indexed(results, batch_folder(out), options)


def batch_folder(out: PathLike | None) -> Path:
    return Path(_REPORTS if out is None else out)


def _each(
    worlds: Iterable[PathLike],
    scenarios: list[str],
    overrides: Overrides,
    out: PathLike | None,
    options: dict[str, Any],
) -> Iterator[Result | Broken]:
    entries = [entry for source in worlds for entry in _entries(os.fspath(source))]
    parents = {parent for entry in entries if not isinstance(entry, Broken) for parent in entry[1].parents}
    taken: set[str] = set()
    for entry in entries:
        if isinstance(entry, Broken):
            yield entry
            continue
        file, name = entry
        for scenario in scenarios:
            try:
                world = load(file, scenario=scenario, overrides=overrides)
                # A result never holds another result.
                folder = default_folder(world, name / _OWN if name in parents else name, out, taken)
                yield run(world, out=folder, **options)
            except PegasusError as error:
                yield Broken(file, scenario, error)


def default_folder(
    world: World, name: Path | None = None, below: PathLike | None = None, taken: set[str] | None = None
) -> Path:
    """`reports/NAME` or the world's `output`, with `-SCENARIO` after it."""
    folder = batch_folder(below) / (name or short_name(Path(world.source.file)))
    if name is None and not is_result(folder) and is_result(folder / _OWN):
        folder /= _OWN
    if below is None and world.settings.output:
        folder = Path(world.settings.output)
    if world.origin.scenario != BASE:
        folder = folder.parent / f"{folder.name}-{world.origin.scenario}"
    if is_stored_in(world, folder):
        folder = folder.parent / f"{folder.name}-rerun"
    folder = folder if taken is None else _unique(folder, taken)
    return confined(world, folder) if below is None else folder  # last, since any of these names may be a link


def confined(world: World, folder: Path) -> Path:
    """Refuses a folder that the world's `output` leads out of the working directory."""
    if world.settings.output and not folder.resolve().is_relative_to(Path.cwd().resolve()):
        raise PegasusError(f"{world.origin.file}: its output, {folder}, leads out of the working directory")
    return folder


def _entries(source: str) -> list[tuple[str, Path] | Broken]:
    """Each world file, with its result's path below the batch's folder."""
    try:
        if not is_folder(source):
            return [(source, Path(short_name(file_of(source))))]
        return [(file, _name_below(Path(file), Path(source))) for file in worlds_in(source)]
    except PegasusError as error:
        return [Broken(source, BASE, error)]


def _name_below(file: Path, folder: Path) -> Path:
    inside = file.parent.relative_to(folder)
    return (inside.parent if file.name.lower() == "world.xml" else inside) / short_name(file)


def _unique(folder: Path, taken: set[str]) -> Path:
    """Case does not count, since it may not on the user's disk."""
    unique, number = folder, 1
    while str(unique).casefold() in taken:
        number += 1
        unique = folder.parent / f"{folder.name}-{number}"
    taken.add(str(unique).casefold())
    return unique


def indexed(results: "Iterable[Result | Broken]", folder: Path, options: dict[str, Any]) -> "Iterator[Result | Broken]":
    """Passes a batch's results on, and after the last writes their index into `folder`. `options` are `run`'s."""
    charts = choice.DEFAULT if options.get("charts") is None else choice.named(options["charts"])
    entries = []
    for each in results:
        if isinstance(each, Result):
            entries.append(index.played(each.world, each._summary, each.folder, folder))
        else:
            entries.append(index.Entry(each.file, each.scenario, str(each.error)))
        yield each
    if options.get("reports", True) and any(entry.error is None for entry in entries):
        index.write(entries, folder, curve=bool(charts), svg=options.get("svg", False))


def index_in(folder: Path) -> Path | None:
    """The index that a batch wrote there."""
    return folder / index.PAGE if index.is_ours(folder / index.PAGE) else None
