"""Reads the cells of an XLSX file's sheets, in either of the format's two dialects, and nothing else about them.

The libraries that read workbooks will not do. openpyxl refuses a file for an odd style or filter, and knows only one
dialect. Both it and calamine give a blank for a formula that was never calculated, and calamine for an error too. A
blank would silently take its value from `like`.
"""

import io
import posixpath
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from pegasus.world import limits
from pegasus.world.importers.table.cells import DATE_MESSAGE, Row, Sheet, TableError
from pegasus.world.names import key, suggest

_UNCALCULATED = "this formula was saved without its result; open the file in a spreadsheet, recalculate and save it"
_MERGED = "this cell is merged with the one to its left; give each column its own"
# The built-in number formats, by id. Those that openpyxl lacks are the dates and times of East Asian editions.
_FORMATS = dict.fromkeys(map(str, (*range(27, 37), *range(50, 59))), "m/d")
_FORMATS |= {str(id): code for id, code in BUILTIN_FORMATS.items()}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    etree.XMLSyntaxError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


@lru_cache(maxsize=4)  # a world is read again for each of its scenarios
def read(file: str, data: bytes, sheet_name: str) -> list[Sheet]:
    """The sheet of that name, or without a name, every sheet that is not hidden."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(archive)
            book = _Workbook(archive)
            return [book.read_sheet(Sheet(file, name), part) for name, part in book.sheets(sheet_name).items()]
    except _DAMAGE:
        raise TableError("this is not an XLSX file, or it is damaged or has a password; save it again") from None


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuses a workbook that would take too much memory to parse."""
    advice, tags = "copy the table into a file of its own, or save it as CSV", 0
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


class _Workbook:
    """A workbook is a zip of XML parts. The dialects differ in their namespaces, so tags are matched without them."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        [self._main] = self._links("", "officeDocument").values()
        self._strings = [_string(it) for it in self._linked_elements("sharedStrings", "si")]
        formats = self._linked_elements("styles", "numFmts")
        codes = _FORMATS | {it.get("numFmtId", ""): it.get("formatCode", "") for all in formats for it in all}
        dates = {id for id, code in codes.items() if is_date_format(code)}
        styles = (style for all in self._linked_elements("styles", "cellXfs") for style in all)
        self._date_styles = {str(at) for at, style in enumerate(styles) if style.get("numFmtId") in dates}
        # A program that cannot calculate writes 0 for each result, and asks the spreadsheet to put that right.
        self._stale = any(it.get("fullCalcOnLoad") in ("1", "true") for it in self._elements(self._main, "calcPr"))

    def sheets(self, wanted: str) -> dict[str, str]:
        """The part of each sheet that is to be read, by the sheet's name."""
        links, parts, visible = self._links(self._main, "worksheet"), {}, set()
        for sheet in self._elements(self._main, "sheet"):
            [link] = (value for name, value in sheet.items() if name.endswith("}id"))
            if link in links:  # otherwise it is a chart
                parts[name := sheet.get("name", "")] = links[link]
                visible |= {name} if sheet.get("state", "visible") == "visible" else set()
        chosen = {
            name: part for name, part in parts.items() if (key(name) == key(wanted) if wanted else name in visible)
        }
        if wanted and not chosen:
            raise TableError(f"there is no sheet '{wanted}'{suggest(wanted, parts)}")
        return chosen

    def read_sheet(self, sheet: Sheet, part: str) -> Sheet:
        number, merged = 0, []
        for element in self._elements(part, "row", "mergeCell"):
            if etree.QName(element).localname == "mergeCell":
                merged.append(CellRange(element.attrib["ref"]))
                continue
            number, column = int(element.get("r", number + 1)), 0
            row = Row(number, number, {})
            for cell in element.iterchildren("{*}c"):
                column = coordinate_to_tuple(at)[1] if (at := cell.get("r")) else column + 1
                self._read_cell(cell, row, column)
            sheet.add(row)
        sheet.rows.sort(key=lambda row: row.number)
        _fill_merged(sheet, merged)
        return sheet

    def _read_cell(self, cell: etree._Element, row: Row, column: int) -> None:
        kind = cell.get("t", "n")
        text = "".join(map(_string, cell.iterchildren("{*}is"))) if kind == "inlineStr" else cell.findtext("{*}v", "")
        if text and kind == "s":
            text = self._strings[int(text)]
        elif text and kind == "b":
            text = "true" if text in ("1", "true") else "false"
        elif text and kind == "n":
            row.numbers.add(column)
            # These are all the digits that a spreadsheet shows: 12, not 12.0, and 0.3 for 0.1 + 0.2.
            text = text if text.isdecimal() else f"{float(text):.15g}"
        if cell.find("{*}f") is not None and kind != "str" and (not text or (self._stale and text in ("0", "false"))):
            text, row.errors[column] = "=", _UNCALCULATED
        elif text and (kind == "d" or (kind == "n" and cell.get("s", "0") in self._date_styles)):
            row.errors[column] = DATE_MESSAGE
        row.cells[column] = unescape(text)

    def _links(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that this part refers to, by the id of the link."""
        folder, name = posixpath.split(part)
        return {
            link.attrib["Id"]: posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")
            for link in self._elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    def _linked_elements(self, kind: str, tag: str) -> Iterator[etree._Element]:
        for part in self._links(self._main, kind).values():
            if part in self._archive.namelist():  # some programs list a part that they had no need to write
                yield from self._elements(part, tag)

    def _elements(self, part: str, *tags: str) -> Iterator[etree._Element]:
        """Yields each element with one of these tags, and then empties it, to save memory."""
        with self._archive.open(part) as xml:
            wanted = [f"{{*}}{tag}" for tag in tags]
            for _, element in etree.iterparse(xml, tag=wanted, resolve_entities=False, remove_comments=True):
                yield element
                element.clear()


def _string(element: etree._Element) -> str:
    """A text, which may come in runs of different styles. Any phonetic guide beside it is left out."""
    return "".join(it.text or "" for path in ("{*}t", "{*}r/{*}t") for it in element.iterfind(path))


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
            row.numbers |= {area.min_col} & first.numbers
            row.errors |= {area.min_col: first.errors[area.min_col]} if area.min_col in first.errors else {}
            row.errors |= dict.fromkeys(range(area.min_col + 1, area.max_col + 1), _MERGED)
    sheet.rows = [row for row in sheet.rows if row.number not in titles]
