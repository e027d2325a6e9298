"""Makes a `<table>` of a sheet, for `lookup` to read. Its header is its first full row that starts with a word."""

from dataclasses import replace

from pegasus.world import limits
from pegasus.world.formula.lookup import column_name
from pegasus.world.importers.table.cells import Row, Sheet
from pegasus.world.importers.table.columns import Column
from pegasus.world.importers.table.rows import RowReader
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems


def header_score(row: Row) -> int:
    """A title fills one cell, and a row of figures starts with a number."""
    first = row.cells[min(row.cells)]
    return len(row.cells) if len(row.cells) > 1 and first[0].isalpha() else 0


def find_header(sheet: Sheet) -> Row | None:
    best = max(sheet.rows[: limits.TITLE_ROWS + 1], key=header_score, default=None)
    return best if best and header_score(best) else None


def table_node(include: Node, sheet: Sheet, header: Row, rows: list[Row], problems: Problems) -> Node:
    """A cell keeps its own faults, since they count only if a formula looks it up."""
    columns = [Column(number, heading, "value", True, "") for number, heading in sorted(header.cells.items())]
    reader, table = (
        RowReader(sheet, header, rows, {"value": columns}),
        Node("table", include.source, {"id": include["id"]}),
    )
    problems.count(limits.LOOKUP_CELLS, len(rows) * len(columns), include.source)
    for row in rows:
        node = Node("row", sheet.source(row))
        for column in columns:
            cell = Node("cell", sheet.source(row, column.number, column.heading))
            if value := reader.cell(cell, row, column):
                # A stored result would keep the stand-in for a refused cell, so this puts back what was typed.
                value = replace(value, text=row.cells.get(column.number, "")) if cell.faults else value
                cell.values = {"column": Value("column", column_name(column.heading), cell.source), "value": value}
                node.children.append(cell)
        if reader.is_shifted(row):
            problems.add(node.source, "bad-row", reader.why_shifted(row))
        elif (
            node.children
            and node.children[0].source.cell != sheet.source(row, columns[0].number, columns[0].heading).cell
        ):
            problems.add(node.source, "bad-row", f"this row has values, but no {columns[0].heading}")
        elif node.children:
            node.values["id"] = Value("id", node.children[0].text("value").replace(".", "_").rstrip("%"), node.source)
            table.children.append(node)
    return table
