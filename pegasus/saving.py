"""Saves files so that a failure loses nothing, and a link that came with someone else's folder leads nowhere.

Every write goes into a folder that Pegasus has just made, or through `replace_file` or `rewrite_file`.
"""

import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pegasus.errors import PegasusError

HIDDEN_PREFIX = ".pegasus-"


def replace_file(path: Path, content: bytes, via: Path | None = None) -> None:
    """Replaces the file whole or not at all. A link of that name is itself replaced, and never followed.

    The content is first written beside the file, or else in the folder `via`, where a killed job may leave it.
    """
    unfinished = _hidden_name(via or path.parent)
    try:
        with unfinished.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            unfinished.unlink()


def rewrite_file(file: Path, content: bytes) -> None:
    """Replaces the content of a user's own file, keeping its permissions, its owner and every link to it.

    That takes one step if a new file can stand in for the old one. Otherwise the old one is written over.
    """
    file = file.resolve()
    with hidden_folder(file.parent) as folder:
        new = folder / file.name
        new.write_bytes(content)  # even if the copy goes unused, it shows that the disk has room
        shutil.copymode(file, new)
        old, made = file.stat(), new.stat()
        if old.st_nlink == 1 and (old.st_uid, old.st_gid) == (made.st_uid, made.st_gid):
            new.replace(file)
            return
    with file.open("r+b") as stream:
        stream.write(content)
        stream.truncate()


@contextmanager
def hidden_folder(parent: Path) -> Iterator[Path]:
    """Yields a new folder in which to prepare files for `parent`, and removes it afterwards.

    A `TemporaryDirectory` will not do: on Windows, files keep its owner-only permissions when they are moved out.
    """
    (folder := _hidden_name(parent)).mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def move_in(staging: Path, folder: Path, names: Sequence[str], outdated: Sequence[str] = ()) -> None:
    """Moves the files of these `names` from `staging` into the folder and removes the `outdated` ones: all, or none.

    The old files are moved away first, which Windows refuses for one that is open in a program such as Excel.
    """
    with hidden_folder(folder) as old:
        moves = [(folder / name, old / name) for name in (*names, *outdated) if (folder / name).is_file()]
        moves += [(staging / name, folder / name) for name in names]
        done = []
        try:
            for source, target in moves:
                source.replace(target)
                done.append((source, target))
        except BaseException as error:
            for moved_from, moved_to in reversed(done):
                moved_to.replace(moved_from)
            if isinstance(error, PermissionError):
                cause = "this cannot be replaced; if it is open in another program, close it"
                raise PermissionError(error.errno, cause, str(folder / source.name)) from None
            raise


def cache_folder() -> Path:
    """Where the compiled engine and the learnt policies are kept. All of it is safe to delete."""
    import platformdirs

    return Path(os.environ.get("PEGASUS_CACHE_DIR") or platformdirs.user_cache_dir("pegasus-sim", appauthor=False))


def refuse_link(path: Path) -> None:
    if path.is_symlink():
        raise PegasusError(f"{path}: this is a link, and Pegasus writes through none; move it away")


def leaves_through_link(path: Path, folder: Path) -> bool:
    """Whether the path seems to lie in the folder, while a link on the way leads out of it."""
    return seems_inside(path, folder) and not is_inside(path, folder)


def seems_inside(path: Path, folder: Path) -> bool:
    """Whether the path lies in the folder as both are written, whatever links they pass through."""
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder))  # noqa: PTH100 - it follows no link


def is_inside(path: Path, folder: Path) -> bool:
    """Whether the path lies in the folder once all links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))  # unlike resolve(), it bears a loop


def _hidden_name(folder: Path) -> Path:
    """The name cannot be guessed, so nobody can have put a link there."""
    return folder / f"{HIDDEN_PREFIX}{secrets.token_hex(6)}"
