"""Writes worlds that include a table, and reads back what its rows became."""

import io
import zipfile

import openpyxl

import pegasus
from support.worlds import ADA, ARENA, tag, world, write

DEN = '<place id="den"><foe ref="rat"/></place>'  # a row's mistakes count only if the world uses it


def bestiary(table, *content, file="beasts.csv", columns="", **include):
    write(file, table)
    places = [] if any("<place" in it for it in content) else [ARENA]
    return world(tag("include", columns, file=file, **{"as": "character"}, **include), ADA, *content, *places)


def values(level):
    """Each row's values, by its id. Spaces in a formula do not count."""
    rows = (node for node in pegasus.load(level).document.children if node.source.cell)
    return {
        row.text("id"): {
            name: value.text if name == "name" else value.text.replace(" ", "")
            for name, value in row.values.items()
            if name != "id"
        }
        for row in rows
    }


def workbook(edit=None, **sheets):
    """The bytes of an XLSX file with these rows in each sheet, after `edit` has had the workbook."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    book.save(saved)
    return saved.getvalue()


def repacked(data, *replacements):
    """The same XLSX file with each (old, new) replaced in its parts, for what openpyxl will not write."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as new:
        parts = {name: old.read(name) for name in old.namelist()}
        for before, after in replacements:
            assert any(before in part for part in parts.values()), before
            parts = {name: part.replace(before, after) for name, part in parts.items()}
        for name, part in parts.items():
            new.writestr(name, part)
    return saved.getvalue()
