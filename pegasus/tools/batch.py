"""`run_batch` plays many worlds and writes their index. This module also says where each result goes by default."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pegasus.errors import PegasusError
from pegasus.reporting import screen
from pegasus.reporting.charts import choice
from pegasus.results.manifest import is_result
from pegasus.saving import is_inside, leaves_through_link
from pegasus.tools import PathLike
from pegasus.tools.load import Overrides, as_texts, file_of, identity_of, is_folder, load, worlds_in
from pegasus.tools.report import link_to_index, reader_of
from pegasus.tools.result import Result, contents_of
from pegasus.tools.run import is_stored_in, run
from pegasus.world.load import short_name
from pegasus.world.model import BASE, World

_REPORTS = Path("reports")
# A result never holds another result. So if a world.xml has other worlds beside or below it, a batch puts its result in
# a subfolder of this name, beside theirs.
_SUBFOLDER = "world"


@dataclass(frozen=True)
class Broken:
    """A world that `run_batch` or `watch` could not load or play. It comes in place of the world's `Result`.

    Attributes:
        file: The world's file, or the folder or example that could not be read.
        scenario: The scenario that was tried.
        error: The `PegasusError` that `run` would have raised.

    Example:
        >>> [broken] = pegasus.run_batch("missing.xml")
        >>> broken.file, broken.scenario
        ('missing.xml', 'base')
        >>> print(broken.error)
        missing.xml: ...no such file...
    """

    file: str
    scenario: str
    error: PegasusError

    def to_json(self) -> dict[str, Any]:
        """The file, the scenario and the error's message, as `pegasus run --json` prints them."""
        return {"file": self.file, "scenario": self.scenario, "error": str(self.error)}


def run_batch(
    *worlds: PathLike,
    scenarios: Iterable[str] = (BASE,),
    overrides: Overrides = (),
    out: PathLike | None = None,
    **options: Any,
) -> Iterator[Result | Broken]:
    """Runs many worlds, each under each scenario, and writes an index of them after the last.

    A world is played only when your loop asks for its result.

    Args:
        *worlds: Files, "example:NAME", or folders. A folder stands for every world in or below it.
        scenarios: The ids of the scenarios to play. "base" is the world without one.
        overrides: Changes to make to every world, as for `load`.
        out: The folder that gets the index and a folder for each result. By default, `reports`.
        **options: Any other arguments of `run`.

    Returns:
        An iterator with a `Result` for each world and scenario, or a `Broken` if it could not be loaded or played.

    Example:
        >>> for result in pegasus.run_batch("example:paper", scenarios=["base", "refined"], runs=50, reports=False):
        ...     print(result.folder.as_posix())
        reports/paper
        reports/paper-refined
    """
    from pegasus.reporting import index

    results = _run_each(worlds, list(dict.fromkeys(scenarios)), as_texts(overrides), out, options)
    folder = batch_folder(out)
    charts = choice.DEFAULT if options.get("charts") is None else choice.parse_charts(options["charts"])
    entries, played = [], []
    for result in results:
        if isinstance(result, Result):
            entries.append(index.entry_for(reader_of(result), result.folder, folder))
            played.append(result.folder)
        else:
            entries.append(index.IndexEntry(result.file, result.scenario, str(result.error)))
        yield result
    if options.get("reports", True) and played:
        if out is None and not is_inside(folder, Path()):
            raise PegasusError(f"{folder} leads out of the working directory; if you mean that, name it with --out")
        index.write(entries, folder, curve=bool(charts), svg=options.get("svg", False))
        for each in played:
            link_to_index(each, folder)


def batch_screen(results: Sequence[Result | Broken], index_folder: Path | None) -> str:
    """What `pegasus run` prints for a batch: a row for each result, and the index's path if the batch wrote one."""
    from pegasus.reporting import index

    rows = []
    for result in results:
        if isinstance(result, Result):
            rows.append(screen.batch_row(reader_of(result), result.folder, contents_of(result).earlier))
        else:
            rows.append(screen.broken_row(result.file, result.scenario))
    lines = list(screen.batch_table(rows))
    any_played = any(isinstance(result, Result) for result in results)
    if index_folder and any_played and index.is_ours(index_folder / index.PAGE):
        lines += ["", f"Index: {index_folder / index.PAGE}"]
    return "\n".join(lines)


class _WorldFile(NamedTuple):
    file: str
    name: Path  # its result's path below the batch's folder


def _run_each(
    sources: Iterable[PathLike],
    scenarios: list[str],
    overrides: Overrides,
    out: PathLike | None,
    options: dict[str, Any],
) -> Iterator[Result | Broken]:
    unique: dict[object, _WorldFile | Broken] = {}  # a file may be named both directly and through its folder
    for entry in (entry for source in sources for entry in _world_files(os.fspath(source))):
        unique.setdefault(identity_of(entry.file) if isinstance(entry, _WorldFile) else entry.file, entry)
    found = list(unique.values())
    parents = {parent for entry in found if isinstance(entry, _WorldFile) for parent in entry.name.parents}
    taken: set[str] = set()
    for entry in found:
        if isinstance(entry, Broken):
            yield entry
            continue
        name = entry.name / _SUBFOLDER if entry.name in parents else entry.name
        for scenario in scenarios:
            try:
                world = load(entry.file, scenario=scenario, overrides=overrides)
                yield run(world, out=default_folder(world, name, out, taken), **options)
            except PegasusError as error:
                yield Broken(entry.file, scenario, error)


def _world_files(source: str) -> list[_WorldFile | Broken]:
    try:
        if not is_folder(source):
            return [_WorldFile(source, Path(short_name(file_of(source))))]
        return [_WorldFile(file, _name_below(Path(file), Path(source))) for file in worlds_in(source)]
    except PegasusError as error:
        return [Broken(source, BASE, error)]


def _name_below(file: Path, folder: Path) -> Path:
    """Below `levels`, both `levels/act1/crypt.xml` and `levels/act1/crypt/world.xml` are named `act1/crypt`."""
    inside = file.parent.relative_to(folder)
    return (inside.parent if file.name.lower() == "world.xml" else inside) / short_name(file)


def batch_folder(out: PathLike | None) -> Path:
    return Path(_REPORTS if out is None else out)


def default_folder(
    world: World, name: Path | None = None, below: PathLike | None = None, taken: set[str] | None = None
) -> Path:
    """A result's folder, if the user names none: `reports/NAME` or the world's `output`, with `-SCENARIO` after it.

    A batch gives the `name`, the folder to use in place of `reports`, and the folders that it has already `taken`.
    """
    folder = batch_folder(below) / (name or short_name(Path(world.source.file)))
    if name is None and not is_result(folder) and is_result(folder / _SUBFOLDER):
        folder /= _SUBFOLDER  # where an earlier batch put this world's result
    if below is None and world.settings.output:
        folder = Path(world.settings.output)
    if world.origin.scenario != BASE:
        folder = folder.parent / f"{folder.name}-{world.origin.scenario}"
    if is_stored_in(world, folder):
        folder = folder.parent / f"{folder.name}-rerun"
    if taken is not None:
        folder = _take_unique(folder, taken)
    # Only the final name can be checked, since any name above may be a link that leads elsewhere.
    if below is None:
        return require_inside_working_directory(world, folder)
    if leaves_through_link(folder, Path(below)):
        raise PegasusError(f"{folder}: a link leads this out of {os.fspath(below)}; move the link away")
    return folder


def require_inside_working_directory(world: World, folder: Path) -> Path:
    """Returns the folder, or refuses it if it leads out of the working directory. Only the user's own `--out` may."""
    if not is_inside(folder, Path()):
        cause = f"its output, {folder}, leads out of the working directory"
        raise PegasusError(f"{world.origin.file}: {cause}; if you mean that, name it with --out")
    return folder


def _take_unique(folder: Path, taken: set[str]) -> Path:
    """Numbers the folder if its name is taken, and adds it to `taken`. Case is ignored, as some disks ignore it."""
    unique, number = folder, 1
    while str(unique).casefold() in taken:
        number += 1
        unique = folder.parent / f"{folder.name}-{number}"
    taken.add(str(unique).casefold())
    return unique
