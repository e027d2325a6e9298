"""The tables that `lookup` reads. Only what a formula looks up must be right, so a table may have a column of notes."""

import re
from itertools import pairwise

from pegasus.world.formula.parser import parse
from pegasus.world.formula.tree import Call, FormulaError, Number, Percent, Term, simplified
from pegasus.world.names import keyword, suggest
from pegasus.world.nodes import Node, Value


class CellError(FormulaError):
    """A mistake that lies in a table, rather than in the formula that looks it up."""

    def __init__(self, value: Value, cause: str) -> None:
        super().__init__(f"at {value.source.problem('', f'{value}: {cause}')}")


def column_name(heading: str) -> str:
    """The form in which columns are compared, and in which a path names one. `Max. Life` is `max-life`."""
    return "-".join(re.findall(r"[^-\s.]+", keyword(heading)))


def cell_value(cell: Node) -> Value:
    value = cell["value"]
    for source, _, message in cell.faults:
        if source == value.source:  # or else an override has replaced what was wrong
            raise CellError(value, message.removeprefix(f"{value}: "))
    return value


class LookupTable:
    """A `<table>`, with its rows in the order of their `keys`, which are their first cells."""

    def __init__(self, table: Node) -> None:
        self.id = table.text("id")
        keyed = sorted(((_key_of(row), row) for row in table.children), key=lambda pair: pair[0])
        if not keyed:
            raise FormulaError(f"the table '{self.id}' has no rows")
        for (first, row), (second, repeat) in pairwise(keyed):
            if first == second:
                raise CellError(repeat.children[0]["value"], f"the row at {row.source} has this key too")
        self.keys, self._rows = [key for key, _ in keyed], [row for _, row in keyed]
        self._columns: dict[str, list[Node]] = {}

    def column(self, heading: str) -> list[Node]:
        name = column_name(heading)
        if name not in self._columns:
            found = [[cell for cell in row.children if column_name(cell.text("column")) == name] for row in self._rows]
            if not any(found):
                valid = (cell.text("column") for row in self._rows for cell in row.children)
                raise FormulaError(f"the table '{self.id}' has no column '{heading}'{suggest(heading, valid)}")
            for row, cells in zip(self._rows, found, strict=True):
                if len(cells) != 1:
                    cause = (
                        f"two columns are called '{heading}'" if cells else f"'{heading}' is blank; write 0 for none"
                    )
                    raise FormulaError(f"at {row.source.problem('', cause)}")
            self._columns[name] = [cell for (cell,) in found]
        return self._columns[name]


def _key_of(row: Node) -> float:
    if not row.children:
        raise FormulaError(f"the <row> at {row.source} has no <cell>")
    value = cell_value(row.children[0])
    try:
        term = _constant(parse(value.text))
    except FormulaError:
        term = None
    if not isinstance(term, Number):
        raise CellError(value, "the first cell of a row is its key, and must be a number")
    return term.value


def _constant(term: Term) -> Term:
    """Works out the plain arithmetic that an override such as `*=1.1` leaves."""
    match term:
        case Percent(value):
            return Number(value)
        case Call("+" | "-" | "*" | "/" as operator, arguments):
            return simplified(Call(operator, tuple(map(_constant, arguments))))
    return term
