"""Importers, which let an `<include>` name a file that is not a world's own XML.

`table/` reads CSV, TSV and XLSX, and `rpg_maker/` a game made in RPG Maker.

An importer turns its file into the nodes that the same definitions would have in XML, each with its source, so nothing
after `document.py` needs to know the format. To add one, write a folder with a class that fits `Importer`, and list
it in `importer_for`.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from pegasus.world.nodes import Attributes, Node
from pegasus.world.problems import Problems


class Importer(Protocol):
    """Imports the file of one `<include>`. It reports mistakes to `problems`, and goes on where it can."""

    path: Path

    def __init__(self, include: Node, path: Path, problems: Problems) -> None: ...

    @staticmethod
    def accepts(include: Node, path: Path) -> bool:
        """Whether the include is for this importer, judging by the tag and the file's name alone."""

    def files(self) -> list[Path]:
        """Every file that it may read."""

    def read(self, attributes: Attributes, written: Sequence[Node], overrides: Sequence[str]) -> list[Node]:
        """The file's definitions, and any `<settings>`, which give way to the world's.

        It is called after all the XML is read, so it has every declared attribute, and all the tags that are `written`.
        """

    def finish(self, heirs: Mapping[str, Mapping[str, Node]]) -> None:
        """Does whatever needs the whole document. `heirs` holds all that `like` can name, with `extends` applied."""


def importer_for(include: Node, path: Path) -> type[Importer] | None:
    """The first importer that accepts the include, or `None` if the file is to be read as XML."""
    if path.suffix == ".xml" and "as" not in include.values:
        return None  # most worlds need no importer, and loading them all would slow each short command
    from pegasus.world.importers.rpg_maker import RpgMakerImporter
    from pegasus.world.importers.table import TableImporter

    importers: tuple[type[Importer], ...] = (RpgMakerImporter, TableImporter)
    return next((importer for importer in importers if importer.accepts(include, path)), None)
