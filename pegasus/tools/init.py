"""`init`."""

import os
import re
from pathlib import Path

from pegasus.errors import PegasusError
from pegasus.strategies.registry import vocabulary
from pegasus.tools import load
from pegasus.tools.result import PathLike
from pegasus.world.xsd import xsd

_SCHEMA = "pegasus.xsd"
_LINK = f'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="{_SCHEMA}"'
_ROOT_TAG = re.compile(r"^(<\w+)[^>]*>", re.MULTILINE)


def init(folder: PathLike = ".", *, example: str = "tutorial") -> Path:
    """Copies an example's files into a folder and returns its world file. If any is there already, copies none.

    The copies are linked to a schema for editors, which is written beside them unless the folder has one.
    """
    folder, home = Path(folder), load.example(example)
    files = {file.name: _linked(file.read_text("utf-8")).encode() for file in home.glob("*.xml")}
    files |= {file.name: file.read_bytes() for file in home.glob("*.csv")}
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise PegasusError(f"{folder}: a file is in the way of this folder")
    if taken := [folder / name for name in sorted(files) if os.path.lexists(folder / name)]:
        raise PegasusError(f"{taken[0]} exists, and init never overwrites; name another folder")
    if not os.path.lexists(folder / _SCHEMA):
        files[_SCHEMA] = xsd(vocabulary()).encode()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with (folder / name).open("xb") as copy:
            copy.write(content)
    return folder / "world.xml"


def _linked(xml: str) -> str:
    return _ROOT_TAG.sub(lambda root: f"{root[0][:-1]}\n{' ' * len(root[1])} {_LINK}>", xml, count=1)
