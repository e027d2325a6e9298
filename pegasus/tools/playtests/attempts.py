"""Reads a table of playtests, as `pegasus play` writes it or as people keep it in a spreadsheet."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.reporting.escaping import as_cell
from pegasus.reporting.wording import Labels, name_list, plural
from pegasus.world import files, limits
from pegasus.world.importers.table import read_sheets, rows_below
from pegasus.world.importers.table.cells import DATE_MESSAGE, Row, Sheet, TableError, is_missing
from pegasus.world.importers.table.columns import Column
from pegasus.world.importers.table.rows import RowReader
from pegasus.world.model import World
from pegasus.world.names import key, keyword, suggest
from pegasus.world.nodes import Node
from pegasus.world.problems import Problems, Source, column_letters

VICTORY, DEFEAT, UNFINISHED, QUIT = "victory", "defeat", "unfinished", "quit"
LENGTHS = ("turns", "minutes")
NEEDED_COLUMNS = ("outcome", "ended-at")

_COLUMNS = (*NEEDED_COLUMNS, *LENGTHS, "world", "scenario", "hints", "seed", "run")
_OUTCOME_WORDS = {
    VICTORY: "victory win won cleared",
    DEFEAT: "defeat defeated loss lose died death dead wipe wiped",
    UNFINISHED: "stuck stalemate",
    QUIT: "quit gave-up abandoned",
}
_OUTCOMES = {word: outcome for outcome, words in _OUTCOME_WORDS.items() for word in words.split()}
_UNIT = re.compile(r"(?<=\d) ?(turns?|m|mins?\.?|minutes?)$", re.IGNORECASE)
_CLOCK_TIME = re.compile(r"(\d{1,3}):([0-5]\d):([0-5]\d)")


class Ending(NamedTuple):
    outcome: str
    place: str = ""  # its key; a victory has none, since any goal will do


@dataclass(frozen=True)
class Attempts:
    file: str
    endings: Counter[Ending]
    lengths: dict[str, list[float]]  # those of the victories, for each column of `LENGTHS` that the table has
    notes: tuple[str, ...]

    def count(self, outcome: str) -> int:
        return sum(count for ending, count in self.endings.items() if ending.outcome == outcome)


def column_name(heading: object) -> str:
    """The form in which headings and typed words are compared: `Ended at` is `ended_at`."""
    return keyword("-".join(str(heading).split()))


def header_score(row: Row) -> int:
    return len(set(NEEDED_COLUMNS) & set(map(column_name, row.cells.values())))


def read_attempts(path: Path, world: World) -> Attempts:
    """Raises `WorldError` with every row that cannot be read."""
    problems = Problems()
    try:
        if (data := files.read(path, Source(str(path)), problems)) is not None:
            attempts = _Table(*_find_table(path, data), world, problems).read()
    except TableError as error:
        problems.add(Source(str(path), error.line), error.code, str(error))
    if problems:
        raise problems.error()
    if not attempts.endings.total() - attempts.count(QUIT):
        raise PegasusError(f"{path}: this table has no attempt that was played to its end")
    return attempts


def _find_table(path: Path, data: bytes) -> tuple[Sheet, Row]:
    found = [
        (sheet, header)
        for sheet in read_sheets(path, data, header_score)
        if (header := max(sheet.rows[: limits.TITLE_ROWS + 1], key=header_score, default=None))
        if header_score(header) == len(NEEDED_COLUMNS)
    ]
    if not found:
        raise TableError("found no header row with the columns outcome and ended_at, which a table of playtests needs")
    if len(found) > 1:
        sheets = name_list([sheet.name for sheet, _ in found])
        raise TableError(f"the sheets {sheets} each hold playtests; put them on one, or hide the others")
    return found[0]


class _Table:
    def __init__(self, sheet: Sheet, header: Row, world: World, problems: Problems) -> None:
        self.sheet, self.header, self.world, self.problems = sheet, header, world, problems
        self.notes: list[str] = []
        self.columns = self._read_header()
        self.rows = rows_below(sheet, header)
        for row in self.rows:
            for column in (it for it in self.columns.values() if it.is_formula and it.number in row.cells):
                row.cells[column.number] = _UNIT.sub("", row.cells[column.number])
        self.reader = RowReader(sheet, header, self.rows, {name: [it] for name, it in self.columns.items()})
        self.places_called: dict[str, set[str]] = {}
        labels = Labels(world).places
        for id, place in world.places.items():
            for name in (place.id, as_cell(place.id), place.name, labels[place.id]):
                self.places_called.setdefault(column_name(name), set()).add(id)

    def read(self) -> Attempts:
        rows = []
        for row in self.rows:
            if self.reader.is_shifted(row):
                self.problems.add(self.sheet.source(row), "bad-row", self.reader.why_shifted(row))
            elif any(self._text(row, name) or self._error(row, name) for name in (*NEEDED_COLUMNS, *LENGTHS)):
                rows.append(row)
        rows = self._rows_of(self._rows_of(rows, "world", self.world.name), "scenario", self.world.origin.scenario)
        outcomes = _OUTCOMES | {"lost": self._meaning_of_lost(rows)}
        endings = Counter[Ending]()
        lengths: dict[str, list[float]] = {name: [] for name in LENGTHS if name in self.columns}
        for row in rows:
            if ending := self._ending(row, outcomes):
                endings[ending] += 1
                for name, values in lengths.items():
                    if ending.outcome == VICTORY and (length := self._length(row, name)) is not None:
                        values.append(length)
        if hinted := sum(key(self._text(row, "hints")) in ("yes", "true", "1") for row in rows):
            self.notes.append(f"Hints were shown in {plural(hinted, 'attempt')}, which may flatter people's skill.")
        return Attempts(self.sheet.file, endings, lengths, tuple(self.notes))

    def _read_header(self) -> dict[str, Column]:
        columns: dict[str, Column] = {}
        unused = []
        for number, heading in sorted(self.header.cells.items()):
            if (name := column_name(heading)) in columns:
                message = f"column {column_letters(columns[name].number)} has this heading too; keep one"
                self.problems.add(self.sheet.source(self.header, number, heading), "duplicate", message)
            elif name in _COLUMNS:
                columns[name] = Column(number, heading, name, name in LENGTHS, "")
            else:
                unused.append(heading[:40])
        if unused and not self.problems.is_outside(Path(self.sheet.file)):
            self.notes.append(f"Each row counts as one attempt. Columns that were not used: {name_list(unused)}.")
        return columns

    def _rows_of(self, rows: list[Row], column: str, wanted: str) -> list[Row]:
        """Leaves out the attempts at other worlds or scenarios, which one log may hold too."""
        ours = {"", key(wanted), key(str(as_cell(wanted)))}
        others = {key(text): text for row in rows if key(text := self._text(row, column)) not in ours}
        kept = [row for row in rows if key(self._text(row, column)) in ours]
        if not others:
            return rows
        names = name_list([f"'{name[:60]}'" for name in others.values()])
        if not kept:
            fix = "choose it with --scenario" if column == "scenario" else "name that world"
            raise TableError(f"no attempt is at the {column} '{wanted}', only at {names}; {fix}, or clear that column")
        self.notes.append(f"Left out: {plural(len(rows) - len(kept), 'attempt')} at another {column} ({names}).")
        return kept

    def _meaning_of_lost(self, rows: list[Row]) -> str:
        """People write `lost` for a defeat, and Pegasus for a party that wandered until its moves ran out."""
        words = {column_name(self._text(row, "outcome")) for row in rows}
        wandered = "defeat" in words or {"seed", "hints"} <= self.columns.keys()
        if "lost" in words:
            meaning = "that the party wandered until its moves ran out, and not as a defeat" if wandered else "a defeat"
            self.notes.append(f"The outcome 'lost' was taken to mean {meaning}.")
        return UNFINISHED if wandered else DEFEAT

    def _ending(self, row: Row, outcomes: dict[str, str]) -> Ending | None:
        word, typed = self._text(row, "outcome"), self._text(row, "ended-at")
        if (outcome := outcomes.get(column_name(word))) is None:
            cause = f"'{word}' is no outcome" if word else "this attempt has no outcome"
            self._refuse(row, "outcome", f"{cause}; write victory, defeat, stuck, stalemate or quit")
            return None
        if outcome == VICTORY:
            return Ending(VICTORY)
        # A tool that takes ids for numbers writes 7 as 7.0.
        id = key(typed).removesuffix(".0")
        places = {id} if id in self.world.places else self.places_called.get(column_name(typed), set())
        if len(places) == 1:
            return Ending(outcome, next(iter(places)))
        if places:
            cause = f"several places are called '{typed}'; write one of the ids {name_list(sorted(places))}"
        elif typed:
            valid = (name for place in self.world.places.values() for name in (place.id, place.name))
            cause = f"there is no place '{typed}'{suggest(typed, valid)}"
        else:
            cause = "say in which place this attempt ended"
        self._refuse(row, "ended-at", cause)
        return None

    def _length(self, row: Row, name: str) -> float | None:
        text, faulty = self._text(row, name), Node("row", self.sheet.source(row))
        if not self._error(row, name) and is_missing(text.strip("-?\N{EN DASH}\N{EM DASH}")):
            return None
        if name == "minutes" and (time := _CLOCK_TIME.fullmatch(text)) and not self._error(row, name):
            return int(time[1]) * 60 + int(time[2]) + int(time[3]) / 60
        value = self.reader.cell(faulty, row, self.columns[name])
        if faulty.faults and DATE_MESSAGE not in faulty.faults[0][2]:
            self.problems.add(*faulty.faults[0])
            return None
        with suppress(ValueError):
            if value and not faulty.faults and 0 <= float(value.text) < math.inf:
                return float(value.text)
        what = "a date or a time" if faulty.faults else f"'{text}'"
        self._refuse(row, name, f"write the {name} as a plain number, such as 12, and not as {what}")
        return None

    def _text(self, row: Row, name: str) -> str:
        return row.cells.get(self.columns[name].number, "") if name in self.columns else ""

    def _error(self, row: Row, name: str) -> str | None:
        """Why a workbook's cell cannot be used."""
        return row.errors.get(self.columns[name].number) if name in self.columns else None

    def _refuse(self, row: Row, name: str, cause: str) -> None:
        column = self.columns[name]
        self.problems.add(self.sheet.source(row, column.number, column.heading), "bad-cell", cause)
