"""Finds a table's header, and what each of its columns means."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pegasus.world import limits
from pegasus.world.importers.table.cells import Row, Sheet
from pegasus.world.names import keyword
from pegasus.world.nodes import Attributes, Node
from pegasus.world.problems import Problems, column_letters
from pegasus.world.schema import TAGS, FieldKind

_NAMING = {"id", "name"}
_ITEM_EFFECTS = ("heal", "battles")
_MOST_LISTED = 20


@dataclass(frozen=True)
class Column:
    number: int
    heading: str
    meaning: str  # an XML attribute of the definition; for an item also `heal`, `battles` or an attribute to change
    is_formula: bool
    part: str  # which part of each cell to take, or none for the whole


class Columns:
    """What the columns of one `<include>` may mean. A meaning is never guessed."""

    def __init__(self, include: Node, tag: str, attributes: Attributes, problems: Problems) -> None:
        self.include, self.problems = include, problems
        # Each meaning that a column may have, with whether its cells are formulas.
        self.meanings = dict.fromkeys((attribute.xml_name for attribute in attributes), True)
        self.meanings |= dict.fromkeys(_ITEM_EFFECTS if tag == "item" else (), True)
        self.meanings |= {name: field.kind is not FieldKind.TEXT for name, field in TAGS[tag].fields.items()}
        self.mapped: dict[str, list[tuple[str, str]]] = {}  # the meanings and parts that <column> gives each heading
        for column in include.children:
            meaning, mapped = _folded(column.text("is")), self.mapped.setdefault(_folded(column.text("name")), [])
            if meaning in self.meanings:
                if (entry := (meaning, self._part(column, meaning))) not in mapped:
                    mapped.append(entry)
            elif meaning and not problems.unread:
                message = f"{column['is']}: a column of {tag}s cannot mean this"
                problems.unknown(column["is"].source, "unknown-attribute", message, meaning, self.meanings)
        self.taken = {meaning for mapped in self.mapped.values() for meaning, _ in mapped}

    def _part(self, column: Node, meaning: str) -> str:
        part, valid = column.get("part"), TAGS["column"].fields["part"].keywords
        if part and keyword(part.text) not in valid:
            self.problems.unknown(part.source, "bad-value", f"{part}: a cell has no such part", part.text, valid)
        elif part and not self.meanings[meaning]:
            self.problems.add(part.source, "bad-value", f"{part}: only a column of numbers has parts")
        elif part:
            return keyword(part.text)
        return ""

    def meant_by(self, heading: str) -> list[str]:
        """The meanings that `<column>` gives the heading. Otherwise it means itself, unless another heading does."""
        return [meaning for meaning, _ in self._with_parts(heading)]

    def _with_parts(self, heading: str) -> list[tuple[str, str]]:
        name = _folded(heading)
        return self.mapped.get(name, [(name, "")] if name in self.meanings and name not in self.taken else [])

    def header_score(self, row: Row) -> int:
        """How many meanings the row would have as a header, or 0 if it would give neither an id nor a name."""
        meant = {meaning for heading in row.cells.values() for meaning in self.meant_by(heading)}
        return len(meant) if meant & _NAMING else 0

    def find_header(self, sheet: Sheet) -> Row | None:
        best = max(sheet.rows[: limits.TITLE_ROWS + 1], key=self.header_score, default=None)
        return best if best and self.header_score(best) else None

    def read_header(self, sheet: Sheet, header: Row) -> dict[str, list[Column]]:
        """For each meaning, its column, or else those of a range's low and high ends.

        Reports a meaning that is given twice, and a `<column>` that fits no heading.
        """
        found: dict[str, list[Column]] = {}
        for number, heading in sorted(header.cells.items()):
            for meaning, part in self._with_parts(heading):
                same = found.setdefault(meaning, [])
                if not same or sorted([part, *(column.part for column in same)]) == ["high", "low"]:
                    same.append(Column(number, heading, meaning, self.meanings[meaning], part))
                    continue
                message = f"column {column_letters(same[0].number)} ({same[0].heading}) gives {meaning} too; keep one"
                if self.meanings[meaning]:
                    message += ', or make a range of the two with part="low" and part="high"'
                self.problems.add(sheet.source(header, number, heading), "duplicate", message)
        headings = {_folded(heading): heading for heading in header.cells.values()}
        hints = () if self.problems.is_outside(Path(sheet.file)) else headings.values()
        for name in (column["name"] for column in self.include.children):
            if _folded(name.text) not in headings:
                message = f"{self.include.text('file')} has no column '{name.text}'"
                self.problems.unknown(name.source, "unknown-column", message, name.text, hints)
        return {meaning: sorted(same, key=lambda column: column.part == "high") for meaning, same in found.items()}

    def unused(self, header: Row, rows: list[Row]) -> Iterator[str]:
        """The headings of the filled columns that have no meaning, each with any meaning that is spelt much like it."""
        headings = {number: header.cells.get(number, "") for number in sorted({n for row in rows for n in row.cells})}
        free = self.meanings.keys() - {meaning for text in header.cells.values() for meaning in self.meant_by(text)}
        unused = [
            (n, text) for n, text in headings.items() if not (self.meant_by(text) or _folded(text) in self.mapped)
        ]
        for number, heading in unused[:_MOST_LISTED]:
            near = difflib.get_close_matches(_folded(heading)[:100], free, n=1, cutoff=0.8)
            label = heading[:40] or f"{column_letters(number)} (no heading)"
            yield f"{label} (did you mean '{near[0]}'?)" if near else label
        if len(unused) > _MOST_LISTED:
            yield f"and {len(unused) - _MOST_LISTED:,} more"


def _folded(heading: str) -> str:
    """The form in which headings are compared: as keywords, and a space is the same as a dash."""
    return re.sub("[ -]+", "-", keyword(" ".join(heading.split())))
