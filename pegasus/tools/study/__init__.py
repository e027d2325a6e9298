"""The steps that the four studies share: `compare`, `sweep`, `explain` and `tune`.

Each opens a world, plays variants of it through a `Sampler`, and may write a page to a folder:

    with study.output_folder(out, "explain") as folder:
        with study.open_sampler(workers, scheduler, progress) as sampler:
            ...
        if folder:
            study.save_page(folder, ...)

The folder keeps a hidden list of the files that a study wrote there, and a later study replaces only those.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pegasus.errors import PegasusError
from pegasus.reporting.charts.pictures import Picture
from pegasus.results.manifest import is_result
from pegasus.runner import Progress
from pegasus.saving import HIDDEN_PREFIX, hidden_folder, move_in
from pegasus.tools import PathLike
from pegasus.tools.batch import default_folder, require_inside_working_directory
from pegasus.tools.run import check_workers
from pegasus.tools.study.sampler import Sampler
from pegasus.world.model import World

Page = tuple[bytes, list[Picture]]  # the HTML, and the charts in it

_PAGE = "report.html"
_FILE_LIST = f"{HIDDEN_PREFIX}files.json"


@contextmanager
def open_sampler(workers: int | None, scheduler: str | None, progress: Progress | None) -> Iterator[Sampler]:
    check_workers(workers)
    from pegasus.runner.pool import WorkerPool  # this is slow to import, so mistakes are refused first

    with WorkerPool(workers, scheduler) as pool:
        sampler = Sampler(pool, progress)
        yield sampler
    sampler.finish()


def folder_for(world: World, command: str) -> Path:
    """Where a command writes if it is given no `--out`: `reports/NAME-COMMAND`, beside the world's result."""
    folder = default_folder(world)
    return require_inside_working_directory(world, folder.with_name(f"{folder.name}-{command}"))


@contextmanager
def output_folder(out: PathLike | None, command: str) -> Iterator[Path | None]:
    """Yields a temporary folder whose files move into `out` if the block succeeds, or `None` if there is no `out`.

    A folder or file that must not be written over is refused on entering, before any run is played.
    """
    if out is None:
        yield None
        return
    folder = Path(out)
    _refuse_foreign_files(folder, [_PAGE, f"{command}.json", f"{command}.png"])
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with hidden_folder(folder) as staging:
            yield staging
            _move_in(staging, folder)
    finally:
        # After a failure the folders that were created are empty, and go. After a success `rmdir` refuses them.
        with suppress(OSError):
            for path in created:
                path.rmdir()


def save_json(folder: Path, command: str, document: dict[str, Any]) -> None:
    (folder / f"{command}.json").write_text(json.dumps(document, indent=1) + "\n", "utf-8")


def save_page(folder: Path, page: Page) -> None:
    html, charts = page
    (folder / _PAGE).write_bytes(html)
    for chart in charts:
        chart.save(folder)


def _move_in(staging: Path, folder: Path) -> None:
    """Moves the new files into the folder, and deletes those that only the earlier study wrote."""
    new, old = {path.name for path in staging.iterdir()}, _read_file_list(folder)
    _refuse_foreign_files(folder, new)

    def write_file_list(names: set[str]) -> None:
        (staging / _FILE_LIST).write_text(json.dumps(sorted(names)), "utf-8")
        (staging / _FILE_LIST).replace(folder / _FILE_LIST)

    write_file_list(new | old)  # so that, if this is cut short, the next study knows both sets as its own
    move_in(staging, folder, sorted(new), outdated=[path.name for path in folder.iterdir() if path.name in old - new])
    write_file_list(new)


def _read_file_list(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / _FILE_LIST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return set()


def _refuse_foreign_files(folder: Path, names: Iterable[str]) -> None:
    """Raises an error if the folder is not a study's, or if one of these files is there and no study wrote it."""
    ours, cause = _read_file_list(folder), None
    if any(path.is_file() for path in (folder, *folder.parents)):
        cause = "a file is in the way of this folder"
    elif is_result(folder):
        cause = "this folder holds the result of a run"
    elif folder.is_dir() and not ours and any(not path.name.startswith(HIDDEN_PREFIX) for path in folder.iterdir()):
        cause = "this folder is not empty, and Pegasus did not write it"
    if cause:
        raise PegasusError(f"{folder}: {cause}; choose another with --out")
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            raise PegasusError(f"{folder / name}: Pegasus did not write this and will not replace it; move it away")
