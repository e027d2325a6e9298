"""Where each part of a world was written, and the list of mistakes that loading reports together."""

import json
import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NoReturn

from pegasus.errors import Problem, WorldError
from pegasus.world import limits
from pegasus.world.names import suggest
from pegasus.world.outside import Secrets, is_outside

# Each suggestion reads every valid name. They stop after this many, or a huge world of mistakes would take minutes.
_MOST_NAMES_READ = 200_000
_LONGEST_MESSAGE = 1_000  # in characters; a message may quote text of any length


@dataclass(frozen=True)
class Cell:
    """A position in a table. Rows and columns count from 1, the empty ones included; column 0 is the whole row."""

    row: int
    column: int
    heading: str
    sheet: str  # in an XLSX file
    separator: str  # in a CSV or TSV file
    is_part: bool = False  # whether the value is only a part of the cell, or of two cells

    def __str__(self) -> str:
        column = f", column {column_letters(self.column)} ({self.heading[:40]})" if self.column else ""
        sheet = f"sheet {self.sheet}, " if self.sheet else ""
        return f"{sheet}row {self.row}{column}"


@dataclass(frozen=True)
class Spot:
    """A position in a game's own editor, such as `Enemies > 0022 Wizard > Max HP`."""

    label: str
    in_messages: str  # the same, but without the game's own words if they must not be quoted
    is_figure: bool = False  # whether the designer set this value, and it is not the importer's own work
    keys: tuple[str | int, ...] = ()  # the way to it in its JSON file, if it stands there as one number
    whole: bool = True  # whether the editor takes only whole numbers for it

    def below(self, field: str) -> "Spot":
        return Spot(f"{self.label} > {field}", f"{self.in_messages} > {field}")


@dataclass(frozen=True)
class Source:
    """Where something was written: a file and line, or an override on the command line."""

    file: str
    line: int | None = None
    cell: Cell | None = None
    spot: Spot | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def problem(self, code: str, message: str) -> Problem:
        within = self.spot.in_messages if self.spot else self.cell
        return Problem(self.file, self.line, code, f"{within}: {message}" if within else message)


class Problems:
    """The mistakes found so far. Passing a limit raises `WorldError` at once, with all of them."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}
        self.opened: list[Path] = []  # every file that loading tried to open, even in vain
        # Included files that were not read in full. An unknown id may be in one of those, so it is then not reported.
        self.unread: list[str] = []
        self._totals = Counter[limits.TotalLimit]()
        self._names_read = 0
        self._outside: dict[str, list[str]] = {}  # the texts of each outside file that was read
        self._inside: list[bytes] = []

    def is_outside(self, path: Path) -> bool:
        """Whether messages must not quote this file or folder. The first file that was opened is the world."""
        return is_outside(path, self.opened[0])

    def note_file(self, path: Path, data: bytes) -> None:
        if self.is_outside(path):
            self._outside.setdefault(str(path), [])
        else:
            self._inside.append(data)

    def note_texts(self, path: Path, texts: Iterable[str]) -> None:
        """Takes the values that a file gave the world, if it is an outside one, so as to know them in a message."""
        if str(path) in self._outside:
            self._outside[str(path)] += texts

    def secrets(self) -> Secrets:
        if not self._outside:
            return Secrets()
        inside = (data.decode(json.detect_encoding(data), "replace") for data in self._inside)
        return Secrets.of(self._outside, chain.from_iterable(self._outside.values()), inside)

    def add(self, source: Source, code: str, message: str) -> None:
        if len(message) > _LONGEST_MESSAGE:
            message = f"{message[: _LONGEST_MESSAGE // 2]}...{message[-_LONGEST_MESSAGE // 2 :]}"
        if len(self._found) == limits.PROBLEMS:
            self.stop(source, f"loading stopped here, after {limits.PROBLEMS:,} mistakes")
        self._found[source.problem(code, message)] = None

    def count(self, total: limits.TotalLimit, more: int, source: Source) -> None:
        """Adds to a running total, and stops loading if that passes its limit."""
        self._totals[total] += more
        self.check_limit(total, self._totals[total], source)

    def check_limit(self, total: limits.TotalLimit, reached: int, source: Source) -> None:
        if reached > total.most:
            self.stop(source, f"a world may have at most {total.most:,} {total.what}")

    def stop(self, source: Source, message: str) -> NoReturn:
        """Ends loading at a limit, by raising `WorldError`."""
        self._found[source.problem("limit", message)] = None
        raise self.error()

    def unknown(
        self, source: Source, code: str, message: str, name: str, valid: Iterable[str], otherwise: str = ""
    ) -> None:
        """Adds a mistake about an unknown `name`: the `message`, and then the nearest valid name."""
        self.add(source, code, message + self.suggest(name, valid, otherwise))

    def suggest(self, name: str, valid: Iterable[str], otherwise: str = "") -> str:
        """As `names.suggest`, until `_MOST_NAMES_READ` is used up."""
        if self._names_read >= _MOST_NAMES_READ:
            return ""
        self._names_read += len(valid := list(valid))
        return suggest(name, valid, otherwise)

    def __bool__(self) -> bool:
        return bool(self._found)

    def error(self, secrets: Secrets | None = None) -> WorldError:
        """Everything found so far, file by file and line by line. `secrets` are those of a world loaded earlier."""
        files = {file: rank for rank, file in enumerate(dict.fromkeys(found.file for found in self._found))}
        in_order = sorted(self._found, key=lambda found: (files[found.file], found.line or 0))
        return WorldError((secrets or self.secrets()).conceal(in_order))


@cache  # one command may load a world many times
def warn_once(file: str, notice: str) -> None:
    """Logs the notice. `file` is only a key for the cache, since two files may have the same relative path."""
    logging.getLogger(__name__).warning("%s", notice)


def column_letters(column: int) -> str:
    """A column as spreadsheets name it: 1 is A, and 27 is AA."""
    return column_letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column > 0 else ""
