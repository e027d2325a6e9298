"""Reads the cells of an XLSX file's sheets.

This drives openpyxl's parser itself. `load_workbook` either hides merged cells or makes an object for each one that a
range covers, and it cannot tell a formula that was never calculated from a blank.
"""

import io
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange

from pegasus.world import limits
from pegasus.world.importers.table.cells import DATE_MESSAGE, Row, Sheet, TableError
from pegasus.world.names import key, suggest

_UNCALCULATED = "this formula was saved without its result; open the file in a spreadsheet, recalculate and save it"
_MERGED = "this cell is merged with the one to its left; give each column its own"


@lru_cache(maxsize=4)  # a world is read again for each of its scenarios
def read(file: str, data: bytes, sheet_name: str) -> list[Sheet]:
    """The sheet of that name, or without a name, every sheet that is not hidden."""
    try:
        _check_size(data)
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of features that it could not save again
            return _read_sheets(file, data, sheet_name)
    except (TableError, MemoryError):
        raise
    except Exception:  # openpyxl may raise nearly any exception for a damaged file
        raise TableError("this is not an XLSX file, or it is damaged or has a password; save it again") from None


def _check_size(data: bytes) -> None:
    """Refuses a workbook that would take too much memory to parse."""
    advice, tags = "copy the table into a file of its own, or save it as CSV", 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > limits.WORKBOOK_BYTES:
            raise TableError(f"this unpacks to over {limits.WORKBOOK_BYTES // 2**20} MB; {advice}", code="limit")
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            with archive.open(part) as packed:
                content = packed.read(part.file_size + 1)  # unpacks no more than that, whatever the size claimed
            tags += content.count(b"<") - content.count(b"</")
            if b"<!ENTITY" in content.replace(b"\0", b""):
                raise TableError("a workbook may not declare XML entities; save it again", code="doctype")
    if tags > limits.WORKBOOK_TAGS:
        raise TableError(f"a workbook may hold at most {limits.WORKBOOK_TAGS:,} XML tags; {advice}", code="limit")


def _read_sheets(file: str, data: bytes, wanted: str) -> list[Sheet]:
    book: Any = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    book.read_manifest()
    book.read_strings()
    book.read_workbook()
    apply_stylesheet(book.archive, book.wb)
    sheets = {link.target: sheet for sheet, link in book.parser.find_sheets() if link.Type.endswith("/worksheet")}
    chosen = [part for part, it in sheets.items() if (key(it.name) == key(wanted) if wanted else it.state == "visible")]
    if wanted and not chosen:
        raise TableError(f"there is no sheet '{wanted}'{suggest(wanted, (it.name for it in sheets.values()))}")
    # A program that cannot calculate writes 0 for each result, and asks the spreadsheet to put that right.
    stale = b'fullCalcOnLoad="1"' in book.archive.read(book.parser.workbook_part_name)
    return [_SheetParser(book, part, stale).read_into(Sheet(file, sheets[part].name)) for part in chosen]


class _SheetParser(WorkSheetParser):
    """Marks the cells that hold a date, or a formula without its result."""

    def __init__(self, book: Any, part: str, stale: bool) -> None:
        dates = book.wb._date_formats
        super().__init__(book.archive.open(part), book.shared_strings, data_only=True, date_formats=dates)
        self.stale = stale

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            blank = cell["value"] is None and element.get("t") != "str"
            if blank or (self.stale and cell["value"] == 0):
                return cell | {"value": "=", "error": _UNCALCULATED}
        return cell | {"error": DATE_MESSAGE} if cell["data_type"] == "d" and cell["value"] is not None else cell

    def read_into(self, sheet: Sheet) -> Sheet:
        for number, cells in self.parse():
            texts = {cell["column"]: _text(cell["value"]) for cell in cells if cell["value"] is not None}
            errors = {cell["column"]: cell["error"] for cell in cells if "error" in cell}
            sheet.add(Row(number, number, texts, errors=errors))
        sheet.rows.sort(key=lambda row: row.number)
        if merged := self.merged_cells:
            _fill_merged(sheet, merged.mergeCell)
        return sheet


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that a spreadsheet shows: 12, not 12.0, and 0.3 for 0.1 + 0.2
    return str(value).lower() if isinstance(value, bool) else unescape(str(value))


def _fill_merged(sheet: Sheet, ranges: Iterable[CellRange]) -> None:
    """Copies a cell that is merged downwards into each of its rows.

    A cell that is merged sideways is an error, unless it is alone in its row. That row is a title, and is dropped.
    """
    numbers, titles = [row.number for row in sheet.rows], set()
    for area in ranges:
        rows = sheet.rows[bisect_left(numbers, area.min_row) : bisect_right(numbers, area.max_row)]
        sheet.count(len(rows))
        if not rows or rows[0].number != area.min_row or area.min_col not in (first := rows[0]).cells:
            continue
        if area.max_col > area.min_col and len(first.cells) == 1:
            titles.add(first.number)
            continue
        sheet.count(len(rows) * (area.max_col - area.min_col))
        for row in rows:
            row.cells[area.min_col] = first.cells[area.min_col]
            row.errors |= {area.min_col: first.errors[area.min_col]} if area.min_col in first.errors else {}
            row.errors |= dict.fromkeys(range(area.min_col + 1, area.max_col + 1), _MERGED)
    sheet.rows = [row for row in sheet.rows if row.number not in titles]
