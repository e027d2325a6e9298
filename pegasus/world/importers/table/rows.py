"""Makes a definition of a table's row. What is wrong with the row stays with it, in case the world never uses it."""

from dataclasses import replace

from pegasus.world.importers.table import cells
from pegasus.world.importers.table.cells import CellError, Row, Sheet
from pegasus.world.importers.table.columns import Column
from pegasus.world.nodes import Node, Value
from pegasus.world.row_names import id_from

_STAND_IN = "1"  # for a cell that is refused, so that the readers do not report it again


class RowReader:
    def __init__(self, sheet: Sheet, header: Row, rows: list[Row], columns: dict[str, list[Column]]) -> None:
        self._sheet, self._header, self._columns = sheet, header, columns
        self._width = max(header.width, min((row.width for row in rows), default=0))
        formulas = [column for same in columns.values() for column in same if column.is_formula]
        self._decimals = _decimal_marks(sheet, [row for row in rows if not self.is_shifted(row)], formulas)

    def is_shifted(self, row: Row) -> bool:
        """Whether a stray separator has pushed cells to the right. One at the end of every row does no harm."""
        return row.width > self._width or 0 < self._header.width < max(row.cells)

    def why_shifted(self, row: Row) -> str:
        cause = f"this row has {row.width} cells and the header {self._header.width}"
        return f"{cause}; a cell that holds a {self._sheet.separator!r} needs quotes around it"

    def definition(self, tag: str, row: Row) -> Node | None:
        """`None` if the row has nothing in any column that counts."""
        node = Node(tag, self._sheet.source(row))
        if self.is_shifted(row):
            node.faults = ((node.source, "bad-row", self.why_shifted(row)),)
        for meaning, columns in self._columns.items():
            if (meaning in ("id", "name") or not self.is_shifted(row)) and (value := self._value(node, row, columns)):
                node.values[meaning] = value
        if not (node.values or node.faults):
            return None
        id, name = node.values.get("id"), node.values.get("name")
        if name and (not id or id.text == "NA"):
            id = Value("id", id_from(name.text), name.source)
        if not (id and id.text):
            node.faults += ((node.source, "bad-row", "this row has values, but no id or name"),)
        id = id or Value("id", "", node.source)
        node.values = {"id": id} | node.values | {"id": id}
        return node

    def _value(self, node: Node, row: Row, columns: list[Column]) -> Value | None:
        """The value of one cell, or the range between two."""
        first, *rest = (self.cell(node, row, column) for column in columns)
        if not rest or not (first or rest[0]):
            return first
        if first and rest[0]:
            return replace(
                first, text="..".join(it.text if it.text.isdecimal() else f"({it.text})" for it in (first, rest[0]))
            )
        blank = columns[1] if first else columns[0]
        source = self._sheet.source(row, blank.number, blank.heading)
        node.faults += ((source, "bad-cell", f"this range lacks its {blank.part} end"),)
        return Value(blank.meaning, _STAND_IN, source)

    def cell(self, node: Node, row: Row, column: Column) -> Value | None:
        """`None` for a blank. What is wrong with the cell is added to the node's faults."""
        text, error_in_cell = row.cells.get(column.number, ""), row.errors.get(column.number)
        if not error_in_cell and (not text or (cells.is_missing(text) and column.meaning not in ("id", "name"))):
            return None
        value = Value(column.meaning, text, self._sheet.source(row, column.number, column.heading, bool(column.part)))
        try:
            if column.meaning != "note":
                if error_in_cell:
                    raise CellError(error_in_cell)
                cells.refuse_spreadsheet_error(text)
            if not column.is_formula or column.number in row.numbers:
                return value
            formula = cells.as_formula(
                cells.part_of(text, column.part) if column.part else text, self._decimals[column]
            )
            return value if formula == text else replace(value, text=formula)
        except CellError as error:
            node.faults += ((value.source, "bad-cell", str(error) if error_in_cell else f"{value}: {error}"),)
            return replace(value, text=_STAND_IN) if column.is_formula else None


def _decimal_marks(sheet: Sheet, rows: list[Row], columns: list[Column]) -> dict[Column, str]:
    """Each column's decimal mark, or an empty one if that is in doubt.

    Only commas between the cells speak for a mark. A workbook's own numbers say nothing of how its texts were typed.
    """
    marks = {
        it: cells.decimal_marks(row.cells.get(it.number, "") for row in rows if it.number not in row.numbers)
        for it in columns
    }
    shown = {mark for seen in marks.values() for mark in seen} | ({"."} if sheet.separator == "," else set())
    usual = "." if shown == {"."} else ""
    return {column: next(iter(seen)) if len(seen) == 1 else usual for column, seen in marks.items()}
