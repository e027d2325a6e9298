"""Keeps a designer's text as text, so that it cannot control a terminal or run as a formula in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# Control characters other than tab and newline, and the marks that change the direction of text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with each control character spelt out as an escape sequence."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Pass numbers as numbers, and `None` for an empty cell. Excel needs the byte order mark to read UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def as_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    looks_like_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{printable(value)}" if looks_like_formula else printable(value)
