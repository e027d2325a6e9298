"""Reads the cells of a CSV or TSV file, and changes some of them while leaving every other byte as it is."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, islice
from pathlib import Path

from pegasus.errors import PegasusError
from pegasus.world import limits
from pegasus.world.importers.table.cells import Row, Sheet, TableError
from pegasus.world.problems import Source
from pegasus.world.xml import exact_encoding

_SEPARATORS = ",;\t|"


def read(file: str, data: bytes, header_score: Callable[[Row], int]) -> Sheet:
    """The file's cells, split at whichever separator gives a row with the best `header_score`."""
    text = _decode(data)

    def best_score(separator: str) -> int:
        top = Sheet(file)
        try:
            for row in islice(_rows(text, separator, strict=False), limits.TITLE_ROWS + 1):
                top.add(row)
        except TableError:
            pass  # if this is the right separator, the full read below meets the error again
        return max(map(header_score, top.rows), default=0)

    sheet = Sheet(file, separator=max(_SEPARATORS, key=best_score))
    for row in _rows(text, sheet.separator, strict=True):
        sheet.add(row)
    return sheet


def _decode(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise TableError("this is not UTF-8 text; save the table as 'CSV UTF-8' or as XLSX", line) from None


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for number, cells in enumerate(reader, 1):
            if number > limits.LAST_ROW or len(cells) > limits.LAST_COLUMN:
                most = f"{limits.LAST_ROW:,} rows and {limits.LAST_COLUMN:,} columns"
                raise TableError(f"a table may span at most {most}, the empty ones included", line, "limit")
            if any(cells):
                yield Row(number, line, {column: cell for column, cell in enumerate(cells, 1) if cell}, len(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        cause = 'a cell that starts with " must end with one, and any " inside it is doubled'
        if "field limit" in str(error):
            cause = f'a cell is longer than {csv.field_size_limit():,} characters, or lacks its closing "'
        raise TableError(cause, line) from None


def with_cells(file: Path, texts: Mapping[Source, str]) -> bytes:
    """The file's content with new `texts` in some cells. Each key is the source of a value that was read from it."""
    data = file.read_bytes()
    if any(source.cell and source.cell.sheet for source in texts):
        raise PegasusError(f"{file}: Pegasus does not write to a workbook, since that would lose its formulas' results")
    text = data.decode(encoding := exact_encoding(data))
    starts = [0, *accumulate(map(len, io.StringIO(text, newline="")))]
    splices = []
    for source, new in texts.items():
        assert source.cell is not None
        separator = re.escape(source.cell.separator)
        cell = rf' *(?:"(?:[^"]|"")*+"|[^{separator}\r\n]*+)'
        before = rf"(?:{cell}{separator}){{{source.cell.column - 1}}}"
        found = re.compile(rf"{before} *({cell})").match(text, starts[min((source.line or 1), len(starts)) - 1])
        if not found:
            raise PegasusError(f"{source}: this file has changed since it was read")
        splices.append((*found.span(1), _as_cell(new, found[1], source.cell.separator, text)))
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text.encode(encoding)


def _as_cell(new: str, old: str, separator: str, table: str) -> str:
    """The text to write in place of the cell `old`, with the quotes and the decimal mark that the table uses."""
    if re.fullmatch(r"-?\d+\.\d+%?", new):
        # Where decimals have commas, a spreadsheet takes 1.5 for the first of May.
        commas = re.search(r'"-?\d+,\d+%?"' if separator == "," else r"\d,\d", table)
        if commas or (separator == ";" and not re.search(r"\d\.\d", table)):
            new = new.replace(".", ",")
        if commas or separator != ",":
            new = re.sub(r"(?<=[.,]\d{3})(?=%?$)", "0", new)  # three decimals could be taken for thousands
    quoted = old.startswith('"') or separator in new or '"' in new
    return '"' + new.replace('"', '""') + '"' if quoted else new
