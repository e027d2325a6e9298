"""Finds and reads the files of a world, within the limits on their size."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pegasus.world import limits, outside
from pegasus.world.problems import Problems, Source


def locate(folder: Path, written: str) -> Path:
    """The path that an include means, with either slash, and with accents in the form that they have on disk."""
    written = written.replace("\\", "/")
    paths = [folder / written, *(folder / unicodedata.normalize(form, written) for form in ("NFC", "NFD"))]
    return next(filter(os.path.exists, paths), paths[0])


def read(path: Path, wanted_at: Source, problems: Problems, *, may_be_quoted: bool = True) -> bytes | None:
    """The file's bytes, or `None` after reporting why not at `wanted_at`, where the file is named.

    A caller whose messages never quote an outside file says so, and they are then shown in full.
    """
    problems.opened.append(path)
    if forbidden := outside.why_forbidden(path):
        problems.add(wanted_at, "outside-root", f"cannot read '{path}': {forbidden}")
        return None
    try:
        size = path.stat().st_size
        if not path.is_file():  # reading a pipe or a device might never end
            cause = "it is not a file"
        elif size > limits.FILE_BYTES:
            cause = f"it is larger than {limits.FILE_BYTES // 2**20} MB"
        else:
            problems.count(limits.ALL_BYTES, size, wanted_at)
            with path.open("rb") as file:
                data = file.read(size)  # and no more: a file in /proc may report a size of 0, and yet never end
            if may_be_quoted:
                problems.note_file(path, data)
            return data
    except FileNotFoundError:
        others = () if problems.is_outside(path.parent) else _similar_files(path)
        problems.unknown(wanted_at, "no-file", f"cannot read '{path}': no such file", path.name, others)
        return None
    except OSError as error:
        cause = str(error.strerror).lower()
    problems.add(wanted_at, "no-file", f"cannot read '{path}': {cause}")
    return None


def _similar_files(path: Path) -> Iterator[str]:
    with suppress(OSError):
        yield from sorted(
            it.name for it in path.parent.iterdir() if it.suffix.lower() == (path.suffix.lower() or ".xml")
        )
