"""Imports characters or items from a table, one definition for each row, or else the whole for `lookup`.

`csvfile.py` or `workbook.py` reads the file into a sheet of text, `columns.py` finds what each column means,
`rows.py` makes a definition of each row, and `cells.py` turns a cell into a formula.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pegasus.world import files, inheritance, limits
from pegasus.world.importers.table import csvfile, lookup
from pegasus.world.importers.table.cells import Row, Sheet, TableError
from pegasus.world.importers.table.columns import Column, Columns
from pegasus.world.importers.table.rows import RowReader
from pegasus.world.names import join_some, key, keyword
from pegasus.world.nodes import Attributes, Node, Value
from pegasus.world.outside import NOT_QUOTED
from pegasus.world.problems import Problems, Source, warn_once
from pegasus.world.schema import TAGS

TEXT_FILES, _WORKBOOKS = (".csv", ".tsv", ".tab", ".txt"), (".xlsx", ".xlsm")
_UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers")  # accepted only to say how to save them
_HOW_TO_SAVE = "a table's name ends in .csv, .tsv or .xlsx; save it as one of those"
_TOTAL_ROWS = ("total", "totals", "sum", "average")  # rows at a table's foot that start so are skipped
_AMOUNTS = {"heal": "amount", "change": "by"}  # the XML attribute that a cell fills in each kind of effect


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (*TEXT_FILES, *_WORKBOOKS, *_UNSUPPORTED)


def read_sheets(path: Path, data: bytes, header_score: Callable[[Row], int], sheet: str = "") -> list[Sheet]:
    """A text file's one sheet, or a workbook's sheet of that name, or else all that it does not hide."""
    if path.suffix.lower() in _UNSUPPORTED:
        raise TableError(_HOW_TO_SAVE)
    if path.suffix.lower() in _WORKBOOKS:
        from pegasus.world.importers.table import workbook  # openpyxl is slow to import

        return workbook.read(str(path), data, sheet)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise TableError("this is a workbook with the name of a text file; save it as CSV, or name it .xlsx")
    return [csvfile.read(str(path), data, header_score)]


def rows_below(sheet: Sheet, header: Row) -> list[Row]:
    """The table's own rows, without repeats of the header, comments and totals."""
    rows = [row for row in sheet.rows if row.number > header.number and row.cells != header.cells]
    rows = [row for row in rows if not row.cells.get(1, "").startswith("# ")]
    while rows and key(rows[-1].cells[min(rows[-1].cells)]).rstrip(":") in _TOTAL_ROWS:
        rows.pop()
    return rows


class TableImporter:
    """The `Importer` for CSV, TSV and XLSX files."""

    def __init__(self, include: Node, path: Path, problems: Problems) -> None:
        problems.count(limits.TABLES, 1, include.source)
        self.include, self.path, self.problems = include, path, problems
        self.tag = keyword(include.text("as"))
        self.definitions: list[Node] = []
        self.columns: dict[str, list[Column]] = {}
        self.header = Source(str(path))

    @staticmethod
    def accepts(include: Node, path: Path) -> bool:
        return is_table(path) or "as" in include.values

    def files(self) -> list[Path]:
        return [self.path]

    def read(self, attributes: Attributes, written: Sequence[Node], overrides: Sequence[str]) -> list[Node]:
        try:
            data = files.read(self.path, self.include["file"].source, self.problems) if self._check_include() else None
            if data is not None:
                self._read(data, attributes)
                return self.definitions
        except TableError as error:
            self.problems.add(Source(str(self.path), error.line), error.code, str(error))
        self.problems.unread.append(self.include.text("file"))
        return []

    def finish(self, heirs: Mapping[str, Mapping[str, Node]]) -> None:
        """Settles the effects that items inherit, or reports the characters that have no life even with `like`."""
        if self.tag == "table":
            return
        defined = heirs.get(self.tag, {})
        kept = [node for node in self.definitions if defined.get(key(node.text("id"))) is node]
        if self.tag == "item":
            _replace_inherited_effects(kept, defined)
            return
        lines = {node: inheritance.lineage(node, defined) for node in kept}
        # A lineage that still ends in a `like` is broken, which is reported elsewhere.
        lifeless = [
            node.text("id")
            for node, line in lines.items()
            if not any("life" in each.values for each in line) and "like" not in line[-1].values
        ]
        if len(lifeless) == len(lines) > 0 and "life" not in self.columns:
            message = 'no column gives life, so none of these could fight; name it, as in <column name="HP" is="life"/>'
            self.problems.add(self.header, "missing-attribute", message)
        elif lifeless and not self.problems:
            self._warn(f"these have no life, and so never fight: {join_some(lifeless, 5)}.")

    def _check_include(self) -> bool:
        """Reports a mistake in the `<include>` itself, and returns whether it has none."""
        include, suffix = self.include, self.path.suffix.lower()
        if suffix not in (*TEXT_FILES, *_WORKBOOKS):
            cause = f"{include['file']}: {_HOW_TO_SAVE}"
        elif self.tag not in TAGS["include"].fields["as"].keywords:
            cause = 'say what this table\'s rows are, with as="character" or as="item", or write as="table" for lookup'
            cause = f"{include['as']}: {cause}" if "as" in include.values else cause
        elif (self.tag == "table") != ("id" in include.values):
            cause = 'a table for lookup needs both as="table" and id="..."'
        elif self.tag == "table" and (include.children or "like" in include.values):
            cause = "a table for lookup takes neither like nor <column>; lookup names a column by its heading"
        elif "sheet" in include.values and suffix not in _WORKBOOKS:
            cause = f"{include['sheet']}: only an XLSX file has sheets"
        else:
            return True
        self.problems.add(include.source, "bad-value", cause)
        return False

    def _read(self, data: bytes, attributes: Attributes) -> None:
        if self.tag == "table":
            sheet, header = self._find_table(data, lookup.header_score, lookup.find_header)
            rows = self._rows_below(sheet, header)
            self.definitions.append(lookup.table_node(self.include, sheet, header, rows, self.problems))
            return
        columns = Columns(self.include, self.tag, attributes, self.problems)
        sheet, header = self._find_table(data, columns.header_score, columns.find_header)
        rows = self._rows_below(sheet, header)
        self.header, self.columns = sheet.source(header), columns.read_header(sheet, header)
        reader = RowReader(sheet, header, rows, self.columns)
        if unused := ", ".join(columns.unused(header, [row for row in rows if not reader.is_shifted(row)])):
            advice = 'Give one a meaning with <column name="..." is="..."/>, or pass over it with is="".'
            self._warn(f"unused columns: {unused}. {advice}")
        for row in rows:
            if node := reader.definition(self.tag, row):
                if like := self.include.get("like"):
                    node.values.setdefault("like", like)
                self.definitions.append(_item_with_effects(node, attributes) if self.tag == "item" else node)

    def _rows_below(self, sheet: Sheet, header: Row) -> list[Row]:
        self.problems.count(limits.ALL_ROWS, len(sheet.rows), self.include.source)
        self.problems.count(limits.ALL_CELLS, sheet.cell_count, self.include.source)
        return rows_below(sheet, header)

    def _find_table(
        self, data: bytes, header_score: Callable[[Row], int], find_header: Callable[[Sheet], Row | None]
    ) -> tuple[Sheet, Row]:
        """The one sheet that holds a table, and its header row."""
        sheets = read_sheets(self.path, data, header_score, self.include.text("sheet"))
        found = [(sheet, header) for sheet in sheets if (header := find_header(sheet))]
        if not found and self.tag == "table":
            raise TableError("found no header row; above the figures, name each of at least two columns")
        if not found:
            wanted = f"with a column 'id' or 'name' in its first {limits.TITLE_ROWS + 1} rows"
            advice = 'head a column so, or say which it is, as in <column name="Monster" is="name"/>'
            raise TableError(f"found no header row {wanted}; {advice}")
        if len(found) > 1:
            choices = " or ".join(f'sheet="{sheet.name}"' for sheet, _ in found[:10])
            raise TableError(f"several sheets hold a table; choose one in the <include>, with {choices}")
        return found[0]

    def _warn(self, text: str) -> None:
        sheet = self.header.cell.sheet if self.header.cell else ""
        where = f"{self.path}, sheet {sheet}" if sheet else str(self.path)
        if self.problems.is_outside(self.path):
            where, text = str(self.path), f"some of this table is not used, but {NOT_QUOTED}"
        warn_once(os.path.realpath(self.path), f"{where}: {text}")


def _item_with_effects(row: Node, attributes: Attributes) -> Node:
    """The row as an item. A cell of `heal`, or of a character's attribute, becomes an effect."""
    item, battles = Node("item", row.source, faults=row.faults), row.values.get("battles")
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


def _replace_inherited_effects(rows: list[Node], defined: Mapping[str, Node]) -> None:
    """Lets a cell take the place of the same effect in what its row is `like`, and drops the effects of cells of 0.

    `like` can only add effects, so a row that replaces one loses its `like` and gets a copy of all that it inherited.
    """
    for row in sorted(rows, key=lambda row: len(inheritance.lineage(row, defined))):
        line = inheritance.lineage(row, defined)
        own = {_effect_key(child): child for child in row.children if child.source.cell}
        inherited = [child for parent in line[1:] for child in parent.children]
        if "like" not in line[-1].values and any(_effect_key(child) in own for child in inherited):
            row.values = inheritance.flattened(row, defined).values
            del row.values["like"]
            for child in inherited:
                if cell := own.pop(_effect_key(child), None):
                    cell.values = child.values | cell.values
                else:
                    row.children.append(child.copy())
        row.children = [it for it in row.children if not (it.source.cell and _is_zero(it[_AMOUNTS[it.tag]]))]


def _effect_key(effect: Node) -> tuple[str, str]:
    return effect.tag, keyword(effect.text("attribute"))


def _is_zero(value: Value) -> bool:
    return "0" in value.text and not value.text.strip("+-0.% ")
