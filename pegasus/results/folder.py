"""A result's folder: opens it, and replaces its files so that a failure loses neither a result nor the user's files.

New files are made in a hidden folder inside the result. Writing their manifest there is the point of no return:
after it, whoever opens the folder next finishes moving them in. Before it they are thrown away, or set aside for
`--resume` if they hold a checkpoint.

    with staging(folder) as new:
        (new / SUMMARY).write_text(...)
        commit_staged(folder, manifest)
"""

import errno
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from pegasus.errors import PegasusError
from pegasus.results.manifest import MANIFEST, Manifest, is_result, read_manifest, world_digest

WORLD = "world.xml"
POLICY = "policy.zip"
SUMMARY = "summary.json"
CHECKPOINT = ".checkpoint.npz"
_WORK = ".pegasus"
_NEW = f"{_WORK}/new"  # the files that are being staged
UNFINISHED = f"{_WORK}/unfinished"  # the files of an interrupted job
_LOCK = f"{_WORK}/lock"
_RETRY_SECONDS = 0.2
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def open_result(folder: Path) -> Manifest:
    """The manifest of a complete result. If a job stopped while moving its files in, this finishes the move first."""
    if (folder / _NEW / MANIFEST).is_file():
        with _locked(folder):
            _resolve_staged(folder)
    if not is_result(folder) and has_unfinished(folder):
        raise PegasusError(f"{folder}: its job has not finished; if it was interrupted, run it again with --resume")
    manifest = read_manifest(folder)
    if not manifest.complete:
        raise PegasusError(f"{folder}: this result is not complete; run the world again")
    return manifest


def has_unfinished(folder: Path) -> bool:
    """Whether the folder holds the checkpoint of a job that is running or was interrupted."""
    return any((folder / work / CHECKPOINT).is_file() for work in (_NEW, UNFINISHED))


def is_edited(folder: Path, manifest: Manifest) -> bool:
    """Whether the result's copy of the world has changed since it was played."""
    world = folder / WORLD
    return world.is_file() and world_digest(world.read_bytes()) != manifest.world_sha256


def require_usable(folder: Path) -> None:
    """Raises if the folder cannot take a result, as far as that can be told without the lock.

    A folder that Pegasus has used is left for `staging` to judge, since another job may be half way through it.
    """
    if not (folder / _WORK).is_dir():
        _refuse_foreign(folder)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Locks the folder, and yields where to write new files. They count only if they are committed before leaving."""
    require_usable(folder)
    existed = folder.exists()
    with _locked(folder):
        _resolve_staged(folder)
        _refuse_foreign(folder)
        try:
            (folder / _NEW).mkdir()
            yield folder / _NEW
        except OSError as error:
            if error.errno in _NO_ROOM:  # each library has its own words for a full disk, and none names the folder
                cause = os.strerror(error.errno)
                if has_unfinished(folder):
                    cause += f"; an unfinished job takes room in the hidden folder {folder / _WORK}"
                raise OSError(error.errno, cause, str(folder)) from error
            raise
        finally:
            _resolve_staged(folder)
            if not existed and set(folder.rglob("*")) <= {folder / _WORK, folder / _LOCK}:
                _remove_unused(folder)


def restore_unfinished(folder: Path) -> None:
    """Makes the files of the interrupted job the staged files again. Call it within `staging`."""
    (folder / _NEW).rmdir()
    (folder / UNFINISHED).replace(folder / _NEW)


def discard_unfinished(folder: Path) -> None:
    """Frees the room that the interrupted job takes. Call it within `staging`."""
    _discard(folder / UNFINISHED)


def staged_files(new: Path) -> list[str]:
    """What has been written in the folder that `staging` yielded, as a manifest lists it."""
    files = (path for path in new.rglob("*") if path.is_file() and path.name != CHECKPOINT)
    return sorted(path.relative_to(new).as_posix() for path in files)


def commit_staged(folder: Path, manifest: Manifest) -> None:
    """Commits to the result that `manifest` lists: the staged files, and any old ones that it keeps."""
    ours = set(read_manifest(folder).files if is_result(folder) else ())
    _refuse_links(folder, manifest.files)
    for file in manifest.files:
        path = folder / file
        if (file not in ours and os.path.lexists(path)) or path.is_dir() or path.parent.is_file():
            raise PegasusError(f"{path}: Pegasus did not write this and will not replace it; move it away")
    manifest.write(folder / _NEW / MANIFEST)


def _refuse_foreign(folder: Path) -> None:
    """Raises unless the folder is new, empty, or a result whose world nobody has edited."""
    if is_result(folder):
        manifest = read_manifest(folder)
        _refuse_links(folder, manifest.files)
        if is_edited(folder, manifest):
            raise PegasusError(f"{folder / WORLD}: this was edited, and a new result would replace it; move it away")
    elif any(path.is_file() for path in (folder, *folder.parents)):
        raise PegasusError(f"{folder}: a file is in the way of this folder; choose another with --out")
    elif folder.is_dir() and any(entry.name != _WORK for entry in folder.iterdir()):
        raise PegasusError(f"{folder}: this folder is not empty and is not a Pegasus result; choose another with --out")


def _refuse_links(folder: Path, files: Iterable[str]) -> None:
    """A folder may come from a stranger, and a link on the way to one of its files could lead anywhere."""
    for subfolder in {parent for file in files for parent in Path(file).parents[:-1]}:
        _refuse_link(folder / subfolder)


def _refuse_link(path: Path) -> None:
    if path.is_symlink():
        raise PegasusError(f"{path}: this is a link, and Pegasus follows none inside a result; move it away")


def _locked(folder: Path) -> AbstractContextManager[object]:
    """Takes the folder's lock, and waits for it if another job has it."""
    _refuse_link(folder / _WORK)
    for parent, folders, files in os.walk(folder / _WORK):
        for name in (*folders, *files):
            _refuse_link(Path(parent, name))
    lock = FileLock(folder / _LOCK)
    with suppress(Timeout):
        return lock.acquire(blocking=False)
    logging.getLogger(__name__).warning("Waiting for another job that is writing to %s", folder)
    while True:  # if that job is the folder's first and fails, it takes the folder away
        (folder / _WORK).mkdir(parents=True, exist_ok=True)
        with suppress(Timeout, FileNotFoundError):
            return lock.acquire(timeout=_RETRY_SECONDS)


def _resolve_staged(folder: Path) -> None:
    """Moves the staged files in if they have a manifest, sets them aside if only a checkpoint, or else discards them.

    Every step can be done twice, so it does not matter where the last attempt stopped.
    """
    new = folder / _NEW
    if (new / CHECKPOINT).is_file():
        _discard(folder / UNFINISHED)
        if is_result(new):
            (new / CHECKPOINT).unlink()
        else:
            new.replace(folder / UNFINISHED)
    if is_result(new):
        _move_in(new, folder)
    _discard(new)


def _move_in(new: Path, folder: Path) -> None:
    """The old manifest is marked incomplete first, and replaced last, so that nobody reads a mix of two results."""
    files = read_manifest(new).files
    _refuse_links(folder, files)
    if is_result(folder):
        old = read_manifest(folder)
        _refuse_links(folder, old.files)
        replace(old, complete=False).write(folder / MANIFEST, via=new)
        for file in set(old.files) - set(files):
            (folder / file).unlink(missing_ok=True)
    for file in files:
        if (new / file).exists():
            (folder / file).parent.mkdir(exist_ok=True)
            (new / file).replace(folder / file)
    (new / MANIFEST).replace(folder / MANIFEST)


def _discard(work: Path) -> None:
    if work.exists():
        (work / CHECKPOINT).unlink(missing_ok=True)  # this goes first, or it could outlast the files it counts on
        shutil.rmtree(work)


def _remove_unused(folder: Path) -> None:
    """Removes the folder that a failed first job made, so that it leaves nothing behind."""
    with suppress(OSError):
        (folder / _LOCK).unlink()
        (folder / _WORK).rmdir()
        folder.rmdir()
