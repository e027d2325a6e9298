"""A table's cells as text, whichever kind of file they came from, and how a cell's number becomes a formula."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from pegasus.world import limits
from pegasus.world.names import strip_invisible
from pegasus.world.problems import Cell, Source
from pegasus.world.xml import as_xml_text

DATE_MESSAGE = "this is a date or a time, which spreadsheets make of a range such as 4-7; write 4..7"

_MISSING = ("", "na", "n/a")
_TO_ASCII = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{NON-BREAKING HYPHEN}", "----")
_TO_ASCII |= {ord(sign) + 0xFEE0: ord(sign) for sign in "0123456789+-.,%"}  # full width, as East Asian keyboards type
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?]|#+)|Err:\d+")
_MONTH = """(?:jan(?:uary|v)?|feb(?:ruary)?|mar(?:ch|s)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?
    |oct(?:ober)?|(?:nov|dec)(?:ember)?|mär|mrz|mai|okt|dez|févr|avr|juin|juil|août|déc|ene|abr|ago|dic)"""
_DATE = re.compile(
    rf"""\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}([ T].*)? | 0\d[-/]\d\d? | \d\d?/(0\d|(19|20)\d\d) | \d\d?:\d\d.*
    | 0\d\.\d\d\.? | \d\d?月\d\d?日
    | \d\d?(\.\ ?|[-\ ]){_MONTH}\.?([-\ ]\d+)? | {_MONTH}(-\d\d|\ \d\d?(,\ \d+)?)""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER = re.compile(r"([-+]? ?)(\d[\d.,'\u2019 ]*?)((?:[eE][-+]?\d+)? ?%?)")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # the mark could be for thousands or for decimals
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,'\u2019 ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"\d+([.,])\d+")
_FIGURE = r"[-+]?\d[\d.,]*"
_ROLL = r"\d*d\d+[-+*\dd ]*"
_AVERAGE_AND_ROLL = (
    re.compile(rf"(?P<average>{_FIGURE}) ?\( ?(?P<roll>{_ROLL})\)", re.IGNORECASE),
    re.compile(rf"(?P<roll>{_ROLL})\( ?(?P<average>{_FIGURE}) ?\)", re.IGNORECASE),
)
_RANGE = re.compile(r"(-?\d+) ?(?:-|\.\.|~|to) ?(-?\d+)", re.IGNORECASE)


class TableError(Exception):
    """The whole file cannot be read."""

    def __init__(self, cause: str, line: int | None = None, code: str = "bad-table") -> None:
        super().__init__(cause)
        self.line, self.code = line, code


class CellError(Exception):
    """One cell cannot be used."""


@dataclass
class Row:
    number: int  # as a spreadsheet shows it
    line: int  # in the file; it runs ahead of `number` after a CSV cell that holds a line break
    cells: dict[int, str]  # the filled ones, by column from 1
    width: int = 0  # how many cells a CSV row has, counting the empty ones
    errors: dict[int, str] = field(default_factory=dict)  # by column, why a cell cannot be used
    numbers: set[int] = field(default_factory=set)  # the columns that a workbook stores as numbers, and not as text


@dataclass
class Sheet:
    """The filled rows of one sheet of a workbook, or of a text file as split at one separator."""

    file: str
    name: str = ""
    separator: str = ""
    rows: list[Row] = field(default_factory=list)
    cell_count: int = 0

    def add(self, row: Row) -> None:
        row.cells = {column: text for column, raw in row.cells.items() if (text := _tidy(raw))}
        if row.cells:
            self.rows.append(row)
            self.count(len(row.cells))

    def count(self, cells: int) -> None:
        """Adds to the count of cells, and refuses a table that has grown too large."""
        self.cell_count += cells
        if len(self.rows) > limits.ALL_ROWS.most or self.cell_count > limits.ALL_CELLS.most:
            most = f"{limits.ALL_ROWS.most:,} rows and {limits.ALL_CELLS.most:,} cells"
            raise TableError(f"a table may fill at most {most}", self.rows[-1].line, "limit")

    def source(self, row: Row, column: int = 0, heading: str = "", is_part: bool = False) -> Source:
        return Source(self.file, row.line, Cell(row.number, column, heading, self.name, self.separator, is_part))


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def refuse_spreadsheet_error(text: str) -> None:
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise CellError("the spreadsheet could not work this cell out; mend it there")


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks, `.` or `,`, that these cells use in a way that can only be for decimals."""
    numbers = (found[2] for text in texts if (found := _NUMBER.fullmatch(text.translate(_TO_ASCII))))
    return {
        found[1] for digits in numbers if (found := _DECIMAL.fullmatch(digits)) and not _AMBIGUOUS.fullmatch(digits)
    }


def part_of(text: str, part: str) -> str:
    """One part of a cell such as `11 (2d8 + 2)` or `4-8`. A cell that holds just one value gives that."""
    text = text.translate(_TO_ASCII)
    if (found := _average_and_roll(text)) and part in ("average", "roll"):
        return found[part].strip()
    if (found := _RANGE.fullmatch(text)) and not _DATE.fullmatch(text):
        low, high = sorted(found.groups(), key=float)
        average = f"{(float(low) + float(high)) / 2:.15g}"
        return {"low": low, "high": high, "roll": f"{low}..{high}", "average": average}[part]
    return text


def _average_and_roll(text: str) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(text) for form in _AVERAGE_AND_ROLL)), None)


def as_formula(text: str, decimal: str) -> str:
    """The cell's text as a formula. `decimal` is the decimal mark that its column is known to use, if any."""
    text = text.translate(_TO_ASCII)
    if not text.strip("-"):
        raise CellError("a dash could mean 0 or no value; write 0, or leave the cell blank")
    if _DATE.fullmatch(text):
        raise CellError(DATE_MESSAGE)
    if found := re.fullmatch(r"\(([\d.,]+)\)", text):
        raise CellError(f"accountants' brackets mean a negative number; write -{found[1]} or {found[1]}")
    if found := re.fullmatch(r"([\d.,]+)-", text):
        raise CellError(f"a minus goes in front; write -{found[1]}")
    if found := re.fullmatch(r"(\d+) ?- ?(\d+)", text):
        low, high = sorted(found.groups(), key=float)
        raise CellError(f'this looks like a range; write {low}..{high}, or give its <column> part="roll"')
    if found := _average_and_roll(text):
        fix = f'write {found["average"]} or {found["roll"].strip()}, or give its <column> part="average" or part="roll"'
        raise CellError(f"this gives both an average and a roll; {fix}")
    if found := _NUMBER.fullmatch(text):
        return found[1] + _plain_digits(found[2], decimal) + found[3]
    return text


def _plain_digits(written: str, decimal: str) -> str:
    """The number without separators for thousands, and with a point for its decimal mark."""
    if ambiguous := _AMBIGUOUS.fullmatch(written):
        if ambiguous[1] != decimal:
            whole = written.replace(ambiguous[1], "")
            raise CellError(f"the '{ambiguous[1]}' could mark thousands or decimals; write {whole} or {written}0")
    elif grouped := _GROUPED.fullmatch(written):
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    return written.replace(",", ".") if _DECIMAL.fullmatch(written) else written


def _tidy(text: str) -> str:
    return as_xml_text(unicodedata.normalize("NFC", " ".join(strip_invisible(text).split())))
