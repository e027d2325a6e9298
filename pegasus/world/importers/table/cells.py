"""A table's cells as text, whichever kind of file they came from.

From a number as a spreadsheet or a typist wrote it to a formula.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from pegasus.world import limits
from pegasus.world.names import visible
from pegasus.world.problems import Cell, Source
from pegasus.world.xml import as_xml_text


class TableError(Exception):
    """The whole file cannot be read."""

    def __init__(self, cause: str, line: int | None = None, code: str = "bad-table") -> None:
        super().__init__(cause)
        self.line, self.code = line, code


@dataclass
class Row:
    number: int  # as a spreadsheet shows it
    line: int  # differs once a CSV's cell has held a line break
    cells: dict[int, str]  # the filled ones, by column from 1
    width: int = 0  # in a CSV, with the empty ones
    flaws: dict[int, str] = field(default_factory=dict)  # why a cell cannot be used


@dataclass
class Grid:
    """A sheet, or a text cut at one separator."""

    file: str
    sheet: str = ""
    separator: str = ""
    rows: list[Row] = field(default_factory=list)
    cells: int = 0

    def add(self, row: Row) -> None:
        row.cells = {column: text for column, raw in row.cells.items() if (text := _tidy(raw))}
        if row.cells:
            self.rows.append(row)
            self.count(len(row.cells))

    def count(self, cells: int) -> None:
        self.cells += cells
        if len(self.rows) > limits.ALL_ROWS.most or self.cells > limits.ALL_CELLS.most:
            most = f"{limits.ALL_ROWS.most:,} rows and {limits.ALL_CELLS.most:,} cells"
            raise TableError(f"a table may fill at most {most}", self.rows[-1].line, "limit")

    def source(self, row: Row, column: int = 0, heading: str = "") -> Source:
        return Source(self.file, row.line, Cell(row.number, column, heading, self.sheet, self.separator))


def _tidy(text: str) -> str:
    return as_xml_text(unicodedata.normalize("NFC", " ".join(visible(text).split())))


DATE = "this is a date or a time, which spreadsheets make of a range such as 4-7; write 4..7"

_MISSING = ("", "na", "n/a")
_PLAIN = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{NON-BREAKING HYPHEN}", "----")
_PLAIN |= {ord(sign) + 0xFEE0: ord(sign) for sign in "0123456789+-.,%"}  # full width, as East Asian keyboards type
_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?]|#+)|Err:\d+")
_MONTH = """(?:jan(?:uary|v)?|feb(?:ruary)?|mar(?:ch|s)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?
    |oct(?:ober)?|(?:nov|dec)(?:ember)?|mär|mrz|mai|okt|dez|févr|avr|juin|juil|août|déc|ene|abr|ago|dic)"""
_DATE = re.compile(
    rf"""\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}([ T].*)? | 0\d[-/]\d\d? | \d\d?/(0\d|(19|20)\d\d) | \d\d?:\d\d.*
    | 0\d\.\d\d\.? | \d\d?月\d\d?日
    | \d\d?(\.\ ?|[-\ ]){_MONTH}\.?([-\ ]\d+)? | {_MONTH}(-\d\d|\ \d\d?(,\ \d+)?)""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER = re.compile(r"([-+]? ?)(\d[\d.,'\u2019 ]*?)((?:[eE][-+]?\d+)? ?%?)")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # thousands, or three decimals
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,'\u2019 ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"\d+([.,])\d+")


class CellError(Exception):
    pass


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def refuse_errors(text: str) -> None:
    if _ERROR.fullmatch(text):
        raise CellError("the spreadsheet could not work this cell out; mend it there")


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that these cells use where it can only be for decimals."""
    numbers = (found[2] for text in texts if (found := _NUMBER.fullmatch(text.translate(_PLAIN))))
    return {found[1] for digits in numbers if (found := _DECIMAL.fullmatch(digits)) and not _EITHER.fullmatch(digits)}


def formula(text: str, decimal: str) -> str:
    """`decimal` is the mark that this column is known to use, if any."""
    text = text.translate(_PLAIN)
    if not text.strip("-"):
        raise CellError("a dash could mean 0 or no value; write 0, or leave the cell blank")
    if _DATE.fullmatch(text):
        raise CellError(DATE)
    if found := re.fullmatch(r"\(([\d.,]+)\)", text):
        raise CellError(f"accountants' brackets mean a negative number; write -{found[1]} or {found[1]}")
    if found := re.fullmatch(r"([\d.,]+)-", text):
        raise CellError(f"a minus goes in front; write -{found[1]}")
    if found := re.fullmatch(r"(\d+) ?- ?(\d+)", text):
        low, high = sorted(found.groups(), key=float)
        raise CellError(f"this looks like a range; write {low}..{high}")
    if found := _NUMBER.fullmatch(text):
        return found[1] + _digits(found[2], decimal) + found[3]
    return text


def _digits(written: str, decimal: str) -> str:
    if either := _EITHER.fullmatch(written):
        if either[1] != decimal:
            whole = written.replace(either[1], "")
            raise CellError(f"the '{either[1]}' could mark thousands or decimals; write {whole} or {written}0")
    elif grouped := _GROUPED.fullmatch(written):
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    return written.replace(",", ".") if _DECIMAL.fullmatch(written) else written
