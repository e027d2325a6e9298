"""Finds a table's header, and what each of its columns means."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pegasus.world import limits
from pegasus.world.importers.table.cells import Grid, Row
from pegasus.world.names import keyword
from pegasus.world.nodes import Attributes, Node
from pegasus.world.problems import Problems, letters
from pegasus.world.schema import TAGS, Kind

_NAMING = {"id", "name"}
_ITEM_EFFECTS = ("heal", "battles")
_LISTED = 20


@dataclass(frozen=True)
class Column:
    number: int
    heading: str
    meaning: str  # an XML attribute of the definition; for an item also `heal`, `battles` or an attribute to change
    is_formula: bool


def _folded(heading: str) -> str:
    return re.sub("[ -]+", "-", keyword(" ".join(heading.split())))


class Columns:
    """What the columns of one `<include>` may mean. A meaning is never guessed."""

    def __init__(self, include: Node, tag: str, attributes: Attributes, problems: Problems) -> None:
        self.include, self.problems = include, problems
        self.meanings = dict.fromkeys((attribute.written for attribute in attributes), True)
        self.meanings |= dict.fromkeys(_ITEM_EFFECTS if tag == "item" else (), True)
        self.meanings |= {name: field.kind is not Kind.TEXT for name, field in TAGS[tag].fields.items()}
        self.mapped: dict[str, list[str]] = {}
        for column in include.children:
            meaning, mapped = _folded(column.text("is")), self.mapped.setdefault(_folded(column.text("name")), [])
            if meaning in self.meanings:
                mapped += [meaning] * (meaning not in mapped)
            elif meaning and not problems.unread:
                message = f"{column['is']}: a column of {tag}s cannot mean this"
                problems.unknown(column["is"].source, "unknown-attribute", message, meaning, self.meanings)
        self.taken = {meaning for mapped in self.mapped.values() for meaning in mapped}

    def meant_by(self, heading: str) -> list[str]:
        name = _folded(heading)
        return self.mapped.get(name, [name] if name in self.meanings and name not in self.taken else [])

    def likeness(self, row: Row) -> int:
        """How many meanings the row has as a header. A header names its rows."""
        meant = {meaning for heading in row.cells.values() for meaning in self.meant_by(heading)}
        return len(meant) if meant & _NAMING else 0

    def header(self, grid: Grid) -> Row | None:
        best = max(grid.rows[: limits.TITLE_ROWS + 1], key=self.likeness, default=None)
        return best if best and self.likeness(best) else None

    def under(self, grid: Grid, header: Row) -> list[Column]:
        found: dict[str, Column] = {}
        for number, heading in sorted(header.cells.items()):
            for meaning in self.meant_by(heading):
                first = found.setdefault(meaning, Column(number, heading, meaning, self.meanings[meaning]))
                if first.number != number:
                    message = f"column {letters(first.number)} ({first.heading}) gives {meaning} too; keep one"
                    self.problems.add(grid.source(header, number, heading), "duplicate", message)
        headings = {_folded(heading): heading for heading in header.cells.values()}
        for name in (column["name"] for column in self.include.children):
            if _folded(name.text) not in headings:
                message = f"{self.include.text('file')} has no column '{name.text}'"
                self.problems.unknown(name.source, "unknown-column", message, name.text, headings.values())
        return list(found.values())

    def unused(self, header: Row, rows: list[Row]) -> Iterator[str]:
        """The columns that hold something and were not given a meaning, each with one that is spelt much like it."""
        headings = {number: header.cells.get(number, "") for number in sorted({n for row in rows for n in row.cells})}
        free = self.meanings.keys() - {meaning for text in header.cells.values() for meaning in self.meant_by(text)}
        unused = [
            (n, text) for n, text in headings.items() if not (self.meant_by(text) or _folded(text) in self.mapped)
        ]
        for number, heading in unused[:_LISTED]:
            near = difflib.get_close_matches(_folded(heading)[:100], free, n=1, cutoff=0.8)
            yield (heading[:40] or f"{letters(number)} (no heading)") + (
                f" (did you mean '{near[0]}'?)" if near else ""
            )
        if len(unused) > _LISTED:
            yield f"and {len(unused) - _LISTED:,} more"
