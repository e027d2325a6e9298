"""`init` copies an example world, for a designer to start from."""

import os
import re
from pathlib import Path

from pegasus.errors import PegasusError
from pegasus.saving import hidden_folder, move_in
from pegasus.strategies.registry import vocabulary
from pegasus.tools import PathLike
from pegasus.tools.load import example_folder
from pegasus.world.xsd import xsd

_SCHEMA = "pegasus.xsd"
_LINK = f'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="{_SCHEMA}"'
_ROOT_TAG = re.compile(r"^(<\w+)[^>]*>", re.MULTILINE)


def init(folder: PathLike = ".", *, example: str = "tutorial") -> Path:
    """Copies an example world into a folder, for you to edit. It never overwrites a file.

    The copies link to a schema, with which an editor completes tags. It is written too, unless the folder has one.

    Args:
        folder: Where to put the files. It is made if it does not exist.
        example: "tutorial", "paper", "quest", "d20", "gamebook", "tower", "dungeon", "roguelite" or "rpg-maker".

    Returns:
        The path of the new world file.

    Raises:
        PegasusError: There is no such example, or one of its files is in the folder already. Nothing is copied.

    Example:
        >>> file = pegasus.init("cellar")
        >>> file.as_posix()
        'cellar/world.xml'
        >>> pegasus.load(file).name
        'The cellar'
    """
    folder, original = Path(folder), example_folder(example)
    files = {file.name: _with_schema_link(file.read_text("utf-8")).encode() for file in original.glob("*.xml")}
    data = [*original.glob("*.csv"), *original.glob("game/data/*.json")]
    files |= {file.relative_to(original).as_posix(): file.read_bytes() for file in data}
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise PegasusError(f"{folder}: a file is in the way of this folder")
    if taken := [folder / name for name in sorted(files) if os.path.lexists(folder / name)]:
        raise PegasusError(f"{taken[0]} exists, and init never overwrites; name another folder")
    if not os.path.lexists(folder / _SCHEMA):
        files[_SCHEMA] = xsd(vocabulary()).encode()
    folder.mkdir(parents=True, exist_ok=True)
    with hidden_folder(folder) as staging:  # a half-written file would be in the way of the next attempt
        try:
            for name, content in files.items():
                (staging / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).write_bytes(content)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(folder)) from None
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        move_in(staging, folder, list(files))
    return folder / "world.xml"


def _with_schema_link(xml: str) -> str:
    """Adds the link to the root tag, on a new line that lines up with the tag's first attribute."""
    return _ROOT_TAG.sub(lambda root: f"{root[0][:-1]}\n{' ' * len(root[1])} {_LINK}>", xml, count=1)
