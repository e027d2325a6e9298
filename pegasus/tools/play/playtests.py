"""Appends an attempt to a playtest table, which may since have been opened and saved in a spreadsheet."""

import csv
import io
import os
from pathlib import Path
from typing import Any

from pegasus.errors import PegasusError
from pegasus.reporting.escaping import as_cell, as_csv
from pegasus.saving import refuse_link, replace_file, rewrite_file
from pegasus.tools.playtests.attempts import NEEDED_COLUMNS, column_name, header_score
from pegasus.world.importers.table import TEXT_FILES, csvfile
from pegasus.world.importers.table.cells import TableError
from pegasus.world.model import World
from pegasus.world.names import keyword
from pegasus.world.xml import exact_encoding


def check_table(path: Path) -> None:
    """Raises if an attempt could not be added. Call it before the game, so that no one plays in vain."""
    if path.suffix.lower() not in TEXT_FILES:
        raise PegasusError(f"{path}: the log is a CSV file, so end its name in .csv")
    _with_row(path, {})
    if not os.access(path.parent, os.W_OK):
        raise PegasusError(f"{path}: its folder does not exist, or cannot be written to")


def append_attempt(path: Path, world: World, row: Any, hints: bool) -> None:
    attempt = {"outcome": row.outcome, "ended_at": row.ended_at, "turns": row.turns}
    attempt |= {"minutes": round(row.minutes, 2)} if world.has_clock else {}
    attempt |= {"world": world.name, "scenario": world.origin.scenario, "seed": world.settings.seed, "run": row.run}
    save = rewrite_file if path.exists() else replace_file
    save(path, _with_row(path, attempt | {"hints": "yes" if hints else "no"}))


def _with_row(path: Path, attempt: dict[str, object]) -> bytes:
    """The table's content with one more row, in its own columns, separator and encoding."""
    refuse_link(path)
    data = path.read_bytes() if path.exists() else b""
    if not data.strip():
        return as_csv([attempt.keys(), attempt.values()])
    try:
        sheet = csvfile.read(str(path), data, header_score)
    except TableError as error:
        raise PegasusError(f"{path}: {error}") from None
    header = max(sheet.rows, key=header_score, default=None)
    if header is None or header_score(header) < len(NEEDED_COLUMNS):
        raise PegasusError(f"{path}: this is no table of playtests, since it lacks the columns outcome and ended_at")
    text, values = data.decode(encoding := exact_encoding(data)), {keyword(name): it for name, it in attempt.items()}
    cells = [values.get(column_name(header.cells.get(at, ""))) for at in range(1, max(header.cells) + 1)]
    line_end, line = "\r\n" if "\r\n" in text else "\n", io.StringIO()
    csv.writer(line, delimiter=sheet.separator, lineterminator=line_end).writerow(map(as_cell, cells))
    return (text + line_end * (not text.endswith(("\n", "\r"))) + line.getvalue()).encode(encoding)
