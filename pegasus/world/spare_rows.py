"""Leaves out the rows of a table that have mistakes and that the world never uses. Real tables are seldom clean."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from pegasus.errors import Problem, WorldError
from pegasus.world import inheritance
from pegasus.world.names import is_id, join_some, key, keyword
from pegasus.world.nodes import Node, Value
from pegasus.world.overrides import parse_override
from pegasus.world.problems import Problems, Source, warn_once
from pegasus.world.readers.characters import read_characters
from pegasus.world.readers.effects import read_items
from pegasus.world.readers.reader import Reader
from pegasus.world.row_names import RowNames, rename_references
from pegasus.world.schema import TAGS, FieldKind

_Id = tuple[str, str]  # a definition's tag and key
_PLAIN = re.compile(r"-?[0-9]{1,9}(\.[0-9]+)?|([1-9][0-9]?)?d[1-9][0-9]?( ?[-+] ?[0-9]{1,9})?")  # 1.5 or 2d6 + 3


def find_spare_rows(content: list[Node], overrides: Sequence[str]) -> list[Node]:
    """The rows that nothing leads to: neither the XML, an override, nor a row that is itself used."""
    rows: dict[_Id, list[Node]] = defaultdict(list)
    for node in content:
        if node.source.cell:
            rows[_id_of(node)].append(node)
    if not rows:
        return []
    names, waiting = RowNames(content), [node for node in content if not node.source.cell]

    def use(tag: str, name: str) -> str:
        for id in (tag, key(name)), *map(_id_of, names.rows_called(tag, name)):
            waiting.extend(rows.pop(id, ()))
        return name

    def follow_change(path: str, text: str) -> None:
        for tag in inheritance.HEIRS:
            for part in path.split(".")[:-1][:2]:
                use(tag, part)
        value = Value(keyword(path.rpartition(".")[2]), text, Source(path))
        for tag in "foe", *inheritance.HEIRS:  # the path is not followed yet, so the value may be for any of these
            rename_references(Node(tag, value.source), value, use, names.is_known)

    for change in (change for text in overrides for change in parse_override(text, Problems())):
        follow_change(change.path, change.text)
    while waiting:
        for node in (top := waiting.pop()).walk():
            if node.tag == "set":
                follow_change(node.text("path"), " ".join(map(node.text, ("value", "add", "multiply"))).strip())
            for value in node.values.values():
                rename_references(node, value, use, names.is_known)
        waiting += rows.pop(_id_of(top), ())  # a row that repeats the id of a definition in XML is no spare
    return [row for group in rows.values() for row in group]


def leave_out_broken(document: Node, spare: list[Node], problems: Problems) -> None:
    """Removes the spare rows that have a mistake or build on one that has, with a notice. Reports those of the rest."""
    mistakes = {row: _first_problem(row) for row in spare if row.faults}
    if len(set(map(_id_of, spare))) < len(spare) or not all(map(_is_plain, spare)):
        mistakes = _mistakes_in(document, spare) | mistakes
    broken = _with_dependants(set(map(_id_of, mistakes)), spare)
    left_out = [row for row in spare if _id_of(row) in broken]
    gone = set(left_out)
    document.children = [node for node in document.children if node not in gone]
    for fault in (fault for node in document.children for fault in node.faults):
        problems.add(*fault)
    for file in dict.fromkeys(row.source.file for row in left_out):
        rows = sorted((row for row in left_out if row.source.file == file), key=lambda row: row.source.line or 0)
        first = next((mistakes[row] for row in rows if row in mistakes), None)
        names = join_some([row.text("id") or str(row.source.cell) for row in rows], 5)
        message = f"these rows have mistakes, and are left out since the world does not use them: {names}."
        if first:
            message += f" The first is in {first.message}"
        [shown] = problems.secrets().conceal([Problem(file, first.line if first else None, "bad-row", message)])
        warn_once(os.path.realpath(file), str(shown))


def _is_plain(row: Node) -> bool:
    """Whether the row is surely right, which spares a large table from being read twice."""
    for node in row.walk():
        for name, value in node.values.items():
            is_figure = name not in TAGS[node.tag].fields or TAGS[node.tag].fields[name].kind is FieldKind.FORMULA
            if name not in ("id", "name", "note", "attribute") and not (is_figure and _PLAIN.fullmatch(value.text)):
                return False
    return is_id(row.text("id"))


def _first_problem(row: Node) -> Problem:
    source, code, message = row.faults[0]
    return source.problem(code, message)


class _RowProblems(Problems):
    """Keeps the first mistake of each row, however many there are, and drops those that lie elsewhere."""

    def __init__(self) -> None:
        super().__init__()
        self.by_row: dict[object, Problem] = {}

    def add(self, source: Source, code: str, message: str) -> None:
        if source.cell:
            self.by_row.setdefault(_row_of(source), source.problem(code, message[:500]))


def _mistakes_in(document: Node, rows: list[Node]) -> dict[Node, Problem]:
    """What the readers would say of these rows. A mistake in another row or in the XML is found again later."""
    found = _RowProblems()
    with suppress(WorldError):
        reader = Reader(document, None, found)
        read_items(reader)
        read_characters(reader, heroes=())
    return {row: problem for row in rows if (problem := found.by_row.get(_row_of(row.source)))}


def _with_dependants(broken: set[_Id], rows: list[Node]) -> set[_Id]:
    """Those ids, and the id of each row that names one of them, directly or not."""
    named_by = defaultdict(list)
    for row in rows if broken else ():
        for id in _named_in(row):
            named_by[id].append(_id_of(row))
    waiting = list(broken)
    while waiting:
        dependants = named_by.pop(waiting.pop(), [])
        broken.update(dependants)
        waiting += dependants
    return broken


def _named_in(row: Node) -> list[_Id]:
    found: list[_Id] = []

    def note(tag: str, name: str) -> str:
        found.append((tag, key(name)))
        return name

    for node in row.walk():
        for value in node.values.values():
            rename_references(node, value, note, lambda *_: True)
    return found


def _id_of(node: Node) -> _Id:
    return node.tag, key(node.text("id"))


def _row_of(source: Source) -> object:
    return source.cell and (source.file, source.cell.sheet, source.cell.row)
