"""What `compare`, `sweep`, `explain` and `tune` share.

The folder of a comparison, sweep, explanation or tuning. Only files that an earlier one wrote are replaced.
"""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.results.manifest import is_result
from pegasus.tools.batch import confined, default_folder
from pegasus.tools.load import load
from pegasus.tools.result import PathLike
from pegasus.tools.run import check_workers
from pegasus.tools.study.sampler import Progress, Sampler
from pegasus.world.load import with_sample
from pegasus.world.model import World

if TYPE_CHECKING:
    from pegasus.reporting.pictures import Picture

PAGE = "report.html"


def sampled(world: World | PathLike, runs: int | None, seed: int | None) -> World:
    return with_sample(world if isinstance(world, World) else load(world), runs, seed)


def folder_for(world: World, command: str) -> Path:
    """Beside the world's result: `reports/NAME-COMMAND`."""
    folder = default_folder(world)
    return confined(world, folder.with_name(f"{folder.name}-{command}"))


@contextmanager
def sampling(workers: int | None, scheduler: str | None, progress: Progress | None) -> Iterator[Sampler]:
    check_workers(workers)
    from pegasus.runner.pool import WorkerPool  # Numba is slow to import, so mistakes are refused first

    with WorkerPool(workers, scheduler) as crew:
        yield (sampler := Sampler(crew, progress))
    sampler.finish()


def staged(out: PathLike | None, command: str) -> AbstractContextManager[Path | None]:
    expected = PAGE, f"{command}.json", f"{command}.png"
    return nullcontext() if out is None else writing(Path(out), expected)


def save_json(folder: Path, command: str, document: dict[str, Any]) -> None:
    (folder / f"{command}.json").write_text(json.dumps(document, indent=1) + "\n", "utf-8")


def save_page(folder: Path, page: "tuple[bytes, list[Picture]]") -> None:
    (folder / PAGE).write_bytes(page[0])
    for picture in page[1]:
        picture.save(folder)


_PRIVATE = ".pegasus-"
_LIST = f"{_PRIVATE}files.json"


@contextmanager
def writing(folder: Path, expected: Iterable[str]) -> Iterator[Path]:
    """Yields where to write. The files take the old ones' place on leaving, unless that is by an error.

    Whatever would stand in the way of the `expected` files is refused first, before any work.
    """
    _refuse_foreign(folder, expected)
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=_PRIVATE, dir=folder) as new:
            yield Path(new)
            _move_in(Path(new), folder)
    finally:
        with suppress(OSError):  # they are empty only after a failure
            for path in made:
                path.rmdir()


def _move_in(new: Path, folder: Path) -> None:
    files, old = {path.name for path in new.iterdir()}, _listed(folder)
    _refuse_foreign(folder, files)

    def list_as_ours(names: set[str]) -> None:
        (new / _LIST).write_text(json.dumps(sorted(names)), "utf-8")
        (new / _LIST).replace(folder / _LIST)

    list_as_ours(files | old)
    for name in files:
        (new / name).replace(folder / name)
    for path in list(folder.iterdir()):
        if path.name in old - files and path.is_file():
            path.unlink()
    list_as_ours(files)


def _listed(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / _LIST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return set()


def _refuse_foreign(folder: Path, files: Iterable[str]) -> None:
    ours, cause = _listed(folder), None
    if any(path.is_file() for path in (folder, *folder.parents)):
        cause = "a file is in the way of this folder"
    elif is_result(folder):
        cause = "this folder holds the result of a run"
    elif folder.is_dir() and not ours and any(not path.name.startswith(_PRIVATE) for path in folder.iterdir()):
        cause = "this folder is not empty, and Pegasus did not write it"
    if cause:
        raise PegasusError(f"{folder}: {cause}; choose another with --out")
    for name in files:
        if name not in ours and os.path.lexists(folder / name):
            raise PegasusError(f"{folder / name}: Pegasus did not write this and will not replace it; move it away")
