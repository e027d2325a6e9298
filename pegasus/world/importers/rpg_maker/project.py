"""Finds a project's data, and reads its files. Each entry is checked as it is first asked for."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pegasus.world import files, outside, xml
from pegasus.world.importers.rpg_maker import shapes
from pegasus.world.problems import Problems, Source, Spot

# What ids call each kind of entry, and its list in the editor's database, which is also the name of its file.
LISTS = {
    "actor": "Actors",
    "class": "Classes",
    "skill": "Skills",
    "item": "Items",
    "weapon": "Weapons",
    "armor": "Armors",
    "enemy": "Enemies",
    "troop": "Troops",
    "state": "States",
    "tileset": "Tilesets",
    "common-event": "CommonEvents",
    "map": "MapInfos",
}
_TITLES = {"CommonEvents": "Common Events", "MapInfos": "Maps"}
_DATA_FOLDERS = ("", "data", "www/data", "Game.app/Contents/Resources/app.nw/data", "Data")
_OLDER = {".rvdata2": "VX Ace", ".rgss3a": "VX Ace", ".rvdata": "VX", ".rgss2a": "VX", ".rxdata": "XP", ".rgssad": "XP"}
_OLDER |= {".ldb": "2000 or 2003"}
PROJECT_FILES = (".rpgproject", ".rmmzproject")


class ProjectError(Exception):
    """The project cannot be imported. The cause has been reported."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of a list in the database, or one map."""

    kind: str
    number: int
    name: str
    data: Any
    source: Source

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    @property
    def id(self) -> str:
        return f"{self.kind}-{self.number}"

    def param(self, what: str) -> str:
        """The id of one of its params, which can hold no hyphen."""
        return f"{self.kind}_{self.number}_{what}"

    def at(self, field: str) -> Source:
        """Where one of its fields is."""
        return replace(self.source, spot=self._spot.below(field))

    def figure(self, field: str, *keys: str | int, whole: bool = True) -> Source:
        """Where a figure of the designer's is. With `keys`, which lead to it in the entry, it can be written back."""
        start = () if self.kind == "map" else (self.number,)
        spot = replace(self._spot.below(field), is_figure=True, keys=(*start, *keys) if keys else (), whole=whole)
        return replace(self.source, spot=spot)

    @property
    def _spot(self) -> Spot:
        assert self.source.spot
        return self.source.spot


def data_folder(path: Path) -> Path:
    """The folder of the JSON files, given that folder, the project, its project file or a deployed game."""
    root = path.parent if path.suffix.lower() in PROJECT_FILES else path
    folders = [root / name for name in _DATA_FOLDERS]
    with_data = (it for name in ("System", "Actors") for it in folders if os.path.exists(it / f"{name}.json"))  # noqa: PTH110
    return next(with_data, root)


class Project:
    def __init__(self, path: Path, wanted_at: Source, problems: Problems) -> None:
        self.folder, self.wanted_at, self.problems = data_folder(path), wanted_at, problems
        # As with any file from elsewhere, a message must not quote it, since it may end up in a public log.
        self.may_quote = not (problems.opened and problems.is_outside(self.folder))
        self._lists: dict[str, tuple[list[Any], bool]] = {}
        self._entries: dict[tuple[str, int], Entry] = {}
        self._check_folder(path)
        self.source = Source(str(self.folder / "System.json"), spot=Spot("System", "System"))
        self.system = self._checked(self._read("System")[0], shapes.SYSTEM, self.source)

    @cached_property
    def is_mz(self) -> bool:
        return "advanced" in self.system or "battleSystem" in self.system

    def get(self, kind: str, number: float) -> Entry | None:
        """The entry with that number, if there is one."""
        rows, by_line = self._list(kind)
        if number % 1 or not 0 < number < len(rows) or rows[int(number)] is None:
            return None
        number = int(number)
        if (kind, number) not in self._entries:
            self._entries[kind, number] = self._entry(kind, number, rows[number], number + 2 if by_line else None)
        return self._entries[kind, number]

    def numbers(self, kind: str) -> Iterator[int]:
        return (number for number, row in enumerate(self._list(kind)[0]) if number and row is not None)

    def need(self, kind: str, number: float, named_at: Source) -> Entry:
        """An entry without which the game itself would stop."""
        if entry := self.get(kind, number):
            return entry
        raise self.error(named_at, "unknown-id", missing(kind, number))

    def error(self, source: Source, code: str, message: str) -> ProjectError:
        self.problems.add(source, code, message)
        return ProjectError()

    def _entry(self, kind: str, number: int, row: Any, line: int | None) -> Entry:
        file, title = LISTS[kind], _TITLES.get(LISTS[kind], LISTS[kind])
        name = row.get("name") if isinstance(row, dict) else None
        name = " ".join(xml.as_xml_text(name).split())[:100] if isinstance(name, str) else ""
        label = f"{title} > {number:04} {name}".rstrip()
        spot = Spot(label, label if self.may_quote else f"{title} > {number:04}")
        if kind == "map":
            file, line = f"Map{number:03}", None
            row = self._read(file)[0]
        source = Source(str(self.folder / f"{file}.json"), line, spot=spot)
        return Entry(kind, number, name, self._checked(row, shapes.OF_KIND[kind], source), source)

    def _checked(self, data: Any, shape: object, source: Source) -> Any:
        if flaw := shapes.flaw_in(data, shape):
            raise self.error(source, "bad-project", f"this is damaged: {flaw}")
        return data

    def _list(self, kind: str) -> tuple[list[Any], bool]:
        """A file's rows, and whether each has a line to itself, as when the editor saved them."""
        if kind not in self._lists:
            rows, lines = self._read(LISTS[kind])
            if not isinstance(rows, list):
                source = Source(str(self.folder / f"{LISTS[kind]}.json"))
                raise self.error(source, "bad-project", "this file is damaged: it holds no list")
            self._lists[kind] = rows, lines == len(rows) + 2
        return self._lists[kind]

    def _read(self, name: str) -> tuple[Any, int]:
        """What a file holds, and how many lines it has."""
        path = self.folder / f"{name}.json"
        if (data := files.read(path, self.wanted_at, self.problems, may_be_quoted=False)) is None:
            raise ProjectError
        try:
            return json.loads(data), data.strip().count(b"\n") + 1
        except json.JSONDecodeError as error:
            line, cause = error.lineno, f"it is not JSON from column {error.colno} on"
            if b"\n<<<<<<< " in data:
                cause = "it has a merge conflict"
        except (ValueError, RecursionError):
            line, cause = None, "it is not JSON in UTF-8"
        raise self.error(Source(str(path), line), "bad-project", f"this file is damaged or encrypted: {cause}")

    def _check_folder(self, path: Path) -> None:
        if outside.why_forbidden(self.folder) or any(
            os.path.exists(self.folder / f"{name}.json")  # noqa: PTH110 - Path.exists raises on a name that is too long
            for name in ("System", "Actors")
        ):
            return  # reading says what is wrong, if anything is
        if not os.path.exists(path):  # noqa: PTH110
            raise self.error(self.wanted_at, "no-file", f"cannot read '{path}': no such folder")
        nearby = [path, *path.glob("*"), *path.glob("[Dd]ata/*")]
        if older := next((it for it in nearby if it.suffix.lower() in _OLDER), None):
            cause = f"'{older}' is the binary data of RPG Maker {_OLDER[older.suffix.lower()]}"
            raise self.error(self.wanted_at, "bad-project", f"{cause}; Pegasus reads only MV and MZ")
        cause = f"'{path}' is no project of RPG Maker MV or MZ; name the folder that holds data/System.json"
        raise self.error(self.wanted_at, "no-file", cause)


def missing(kind: str, number: float) -> str:
    return f"there is no {kind.replace('-', ' ')} {number:04g} in {LISTS[kind]}.json"
