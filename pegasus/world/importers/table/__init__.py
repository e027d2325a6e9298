"""An `<include>` of a table, as the definitions that its rows stand for.

The effects of an item that is a row of a table.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

from pegasus.world import files, inheritance, limits
from pegasus.world.importers.table import cells, csvfile
from pegasus.world.importers.table.cells import Grid, Row, TableError
from pegasus.world.importers.table.columns import Column, Columns
from pegasus.world.names import is_letter, key, keyword
from pegasus.world.nodes import Attributes, Node, Value
from pegasus.world.problems import Problems, Source
from pegasus.world.schema import TAGS

_TEXTS, _WORKBOOKS = (".csv", ".tsv", ".tab", ".txt"), (".xlsx", ".xlsm")
_OTHERS = (".xls", ".xlsb", ".ods", ".numbers")
_SUMS = ("total", "totals", "sum", "average")  # what the rows at a table's foot may start with


def is_table(include: Node, path: Path) -> bool:
    return path.suffix.lower() in (*_TEXTS, *_WORKBOOKS, *_OTHERS) or "as" in include.values


class Table:
    def __init__(self, include: Node, path: Path, problems: Problems) -> None:
        self.include, self.path, self.problems = include, path, problems
        self.tag = keyword(include.text("as"))
        self.definitions: list[Node] = []
        self.columns: list[Column] = []
        self.header = Source(str(path))

    def read(self, attributes: Attributes) -> list[Node]:
        try:
            data = files.read(self.path, self.include["file"].source, self.problems) if self._is_well_asked() else None
            if data is not None:
                self._read(data, attributes)
                return self.definitions
        except TableError as error:
            self.problems.add(Source(str(self.path), error.line), error.code, str(error))
        self.problems.unread.append(self.include.text("file"))
        return []

    def finish(self, heirs: Mapping[str, Mapping[str, Node]]) -> None:
        """Does what has to wait for `extends`, and for all that a row may be `like`."""
        defined = heirs.get(self.tag, {})
        if self.tag == "item":
            replace_inherited(self.definitions, defined)
            return
        lines = {node: inheritance.lineage(node, defined) for node in self.definitions}
        # One that stops at a `like` is broken, and reported as that.
        lifeless = [
            node.text("id")
            for node, line in lines.items()
            if not any("life" in each.values for each in line) and "like" not in line[-1].values
        ]
        if len(lifeless) == len(lines) > 0 and all(column.meaning != "life" for column in self.columns):
            message = 'no column gives life, so none of these could fight; name it, as in <column name="HP" is="life"/>'
            self.problems.add(self.header, "missing-attribute", message)
        elif lifeless and not self.problems:
            more = f" and {len(lifeless) - 5:,} more" * (len(lifeless) > 5)
            self._notice(f"these have no life, and so never fight: {', '.join(lifeless[:5])}{more}.")

    def _is_well_asked(self) -> bool:
        include, suffix = self.include, self.path.suffix.lower()
        if suffix not in (*_TEXTS, *_WORKBOOKS):
            cause = f"{include['file']}: a table's name ends in .csv, .tsv or .xlsx; save it as one of those"
        elif self.tag not in TAGS["include"].fields["as"].keywords:
            cause = 'say what this table\'s rows are, with as="character" or as="item"'
            cause = f"{include['as']}: {cause}" if "as" in include.values else cause
        elif "sheet" in include.values and suffix not in _WORKBOOKS:
            cause = f"{include['sheet']}: only an XLSX file has sheets"
        else:
            return True
        self.problems.add(include.source, "bad-value", cause)
        return False

    def _read(self, data: bytes, attributes: Attributes) -> None:
        columns = Columns(self.include, self.tag, attributes, self.problems)
        grid, header = self._find(data, columns)
        self.problems.count(limits.ALL_ROWS, len(grid.rows), self.include.source)
        self.problems.count(limits.ALL_CELLS, grid.cells, self.include.source)
        self.header, self.columns = grid.source(header), columns.under(grid, header)
        rows = [row for row in grid.rows if row.number > header.number and row.cells != header.cells]
        rows = [row for row in rows if not row.cells.get(1, "").startswith("# ")]
        while rows and key(rows[-1].cells[min(rows[-1].cells)]).rstrip(":") in _SUMS:
            rows.pop()
        rows = list(self._aligned(grid, header, rows))
        if unused := ", ".join(columns.unused(header, rows)):
            advice = 'Give one a meaning with <column name="..." is="..."/>, or pass over it with is="".'
            self._notice(f"unused columns: {unused}. {advice}")
        decimals = _decimals(grid, rows, self.columns)
        for row in rows:
            values = {it.meaning: value for it in self.columns if (value := self._value(grid, row, it, decimals[it]))}
            if values and (node := self._definition(grid.source(row), values)):
                self.definitions.append(with_effects(node, attributes) if self.tag == "item" else node)

    def _find(self, data: bytes, columns: Columns) -> tuple[Grid, Row]:
        if self.path.suffix.lower() in _WORKBOOKS:
            from pegasus.world.importers.table import workbook

            grids = workbook.read(str(self.path), data, self.include.text("sheet"))
        elif data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise TableError("this is a workbook with the name of a text file; save it as CSV, or name it .xlsx")
        else:
            grids = [csvfile.read(str(self.path), data, columns.likeness)]
        found = [(grid, header) for grid in grids if (header := columns.header(grid))]
        if not found:
            wanted = f"with a column 'id' or 'name' in its first {limits.TITLE_ROWS + 1} rows"
            advice = 'head a column so, or say which it is, as in <column name="Monster" is="name"/>'
            raise TableError(f"found no header row {wanted}; {advice}")
        if len(found) > 1:
            sheets = " or ".join(f'sheet="{grid.sheet}"' for grid, _ in found[:10])
            raise TableError(f"several sheets hold a table; choose one in the <include>, with {sheets}")
        return found[0]

    def _aligned(self, grid: Grid, header: Row, rows: list[Row]) -> Iterator[Row]:
        """Refuses a row that a stray separator has pushed to the right. One at the end of every row does no harm."""
        width = max(header.width, min((row.width for row in rows), default=0))
        for row in rows:
            if row.width > width or (row.width and max(row.cells) > header.width):
                cause = f"this row has {row.width} cells and the header {header.width}"
                self._lose(grid.source(row), f"{cause}; a cell that holds a {grid.separator!r} needs quotes around it")
            else:
                yield row

    def _value(self, grid: Grid, row: Row, column: Column, decimal: str) -> Value | None:
        text, flaw = row.cells.get(column.number, ""), row.flaws.get(column.number)
        if not flaw and (not text or (cells.is_missing(text) and column.meaning not in ("id", "name"))):
            return None
        source = grid.source(row, column.number, column.heading)
        try:
            if column.meaning != "note":
                if flaw:
                    raise cells.CellError(flaw)
                cells.refuse_errors(text)
            return Value(column.meaning, cells.formula(text, decimal) if column.is_formula else text, source)
        except cells.CellError as error:
            quoted = f"{Value(column.meaning, text, source)}: " * (text not in ("", "="))
            self.problems.add(source, "bad-cell", f"{quoted}{error}")
            return Value(column.meaning, "1", source) if column.is_formula else None  # so that it is reported once

    def _definition(self, source: Source, values: dict[str, Value]) -> Node | None:
        if "name" in values and ("id" not in values or values["id"].text == "NA"):
            values["id"] = Value("id", _id_from(values["name"].text), values["name"].source)
        if "id" not in values or not values["id"].text:
            self._lose(source, "this row has values, but no id or name with a letter or digit in it")
            return None
        like = self.include.get("like")
        if like and key(like.text) != key(values["id"].text):  # the others may be like one of the rows
            values.setdefault("like", like)
        return Node(self.tag, source, {"id": values["id"]} | values)

    def _lose(self, source: Source, cause: str) -> None:
        self.problems.add(source, "bad-row", cause)
        self.problems.unread.append(self.include.text("file"))  # or each mention of the row would be an error too

    def _notice(self, text: str) -> None:
        sheet = self.header.cell.sheet if self.header.cell else ""
        _say_once(os.path.realpath(self.path), f"{self.path}{f', sheet {sheet}' * bool(sheet)}: {text}")


@cache  # one command may load a world many times
def _say_once(file: str, notice: str) -> None:
    logging.getLogger(__name__).warning("%s", notice)


def _id_from(name: str) -> str:
    return "-".join("".join(run) for letters, run in groupby(name.lower(), is_letter) if letters)


def _decimals(grid: Grid, rows: list[Row], columns: list[Column]) -> dict[Column, str]:
    """Each column's decimal mark, where that is beyond doubt. Semicolons and tabs go with either."""
    marks = {it: cells.decimal_marks(row.cells.get(it.number, "") for row in rows if it.is_formula) for it in columns}
    shown = {mark for seen in marks.values() for mark in seen} | ({"."} if grid.separator in (",", "") else set())
    usual = "." if shown == {"."} else ""
    return {column: next(iter(seen)) if len(seen) == 1 else usual for column, seen in marks.items()}


_AMOUNTS = {"heal": "amount", "change": "by"}


def with_effects(row: Node, attributes: Attributes) -> Node:
    """The item, with an effect for each cell that is none of its own XML attributes."""
    item, battles = Node("item", row.source), row.values.get("battles")
    for name, value in row.values.items():
        if name in TAGS["item"].fields:
            item.values[name] = value
        elif name == "heal":
            item.children.append(Node("heal", value.source, {"amount": replace(value, name="amount")}))
        elif name != "battles" and (attribute := attributes.get(name)):
            values = {"attribute": Value("attribute", attribute.id, value.source), "by": replace(value, name="by")}
            values |= {"battles": battles} if battles and not _is_zero(battles) else {}
            item.children.append(Node("change", value.source, values))
    return item


def replace_inherited(rows: list[Node], defined: Mapping[str, Node]) -> None:
    """A cell takes the place of the same effect in what its row is `like`, and a cell of 0 is no effect at all.

    `like` can only add effects, so a row that replaces one becomes a copy of what it is like.
    """
    for row in sorted(rows, key=lambda row: len(inheritance.lineage(row, defined))):
        line = inheritance.lineage(row, defined)
        own = {_what(child): child for child in row.children if child.source.cell}
        inherited = [child for parent in line[1:] for child in parent.children]
        if "like" not in line[-1].values and any(_what(child) in own for child in inherited):
            row.values = inheritance.flattened(row, defined).values
            del row.values["like"]
            for child in inherited:
                if cell := own.pop(_what(child), None):
                    cell.values = child.values | cell.values
                else:
                    row.children.append(child.copy())
        row.children = [it for it in row.children if not (it.source.cell and _is_zero(it[_AMOUNTS[it.tag]]))]


def _what(effect: Node) -> tuple[str, str]:
    return effect.tag, keyword(effect.text("attribute"))


def _is_zero(value: Value) -> bool:
    return "0" in value.text and not value.text.strip("+-0.% ")
