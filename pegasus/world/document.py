"""A world file and all that it includes, as one tree with one <settings>.

Refuses a world that is too large, as written or once `like`, teams and attributes are written out.
"""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pegasus.errors import WorldError
from pegasus.world import files, inheritance, limits, xml
from pegasus.world.importers.table import Table, is_table
from pegasus.world.names import key
from pegasus.world.nodes import Attributes, Node, Value
from pegasus.world.problems import Problems, Source
from pegasus.world.schema import LIBRARIES


def read(path: Path, problems: Problems) -> Node | None:
    try:
        return _read(path, problems)
    except WorldError:  # a limit was passed, and `problems` says which
        return None


def _read(path: Path, problems: Problems) -> Node | None:
    root = xml.read(path, ("world",), Source(str(path)), problems)
    if root is None:
        return None
    includes = _Includes(problems)
    settings = includes.gather(root, {os.path.realpath(path): path})
    # Tables are read last, since their columns may be attributes that are declared anywhere.
    attributes, tables = Attributes(Node("world", root.source, children=includes.content)), includes.tables
    check_attributes(attributes, problems)
    content = [it for node in includes.content for it in (tables[node].read(attributes) if node in tables else [node])]
    root.children = [Node("settings", root.source, settings), *inheritance.extended(content, problems)]
    check_written_out(root, problems)
    heirs = inheritance.heirs(root)
    for table in tables.values():
        table.finish(heirs)
    return root


def settings(document: Node) -> Node:
    return document.children[0]


def default_max_moves(document: Node) -> int:
    return max(1000, 20 * len(document.all("place")))


class _Includes:
    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        self.content: list[Node] = []
        self.tables: dict[Node, Table] = {}  # by the <include> that holds its place in the content
        self.seen: set[object] = set()

    def gather(self, root: Node, chain: dict[str, Path]) -> dict[str, Value]:
        """Adds the definitions of the last file in `chain` (by real path) to the content, and returns its settings."""
        included: dict[str, Value] = {}
        own: dict[str, Value] = {}
        for child in root.children:
            if child.tag == "include":
                included |= self.include(child, chain)
            elif child.tag == "settings":
                own |= child.values
            else:
                self.content.append(child)
        return included | own

    def include(self, include: Node, chain: dict[str, Path]) -> dict[str, Value]:
        file = include["file"]
        self.problems.count(limits.INCLUDES, 1, include.source)
        path = files.named(next(reversed(chain.values())).parent, file.text)
        identity = os.path.realpath(path)
        if is_table(include, path):
            self.table(include, path)
        elif include.children or include.values.keys() & {"sheet", "like"}:
            self.problems.add(include.source, "bad-value", "only the include of a table takes sheet, like or <column>")
            self.problems.unread.append(file.text)
        elif identity in chain:
            circle = " -> ".join(link.name for link in [*chain.values(), path])
            self.problems.add(file.source, "cycle", f"these files include each other: {circle}")
        elif len(chain) > limits.INCLUDE_DEPTH:
            self.problems.add(file.source, "limit", f"includes may be nested at most {limits.INCLUDE_DEPTH} deep")
        elif identity not in self.seen:
            self.seen.add(identity)
            if root := xml.read(path, LIBRARIES, file.source, self.problems):
                return self.gather(root, chain | {identity: path})
            self.problems.unread.append(file.text)
        return {}

    def table(self, include: Node, path: Path) -> None:
        """One that is included again in another way is read again, so that neither way is passed over."""
        columns = [(column.text("name"), column.text("is")) for column in include.children]
        identity = (os.path.realpath(path), *(key(include.text(name)) for name in ("as", "sheet", "like")), *columns)
        if identity not in self.seen:
            self.seen.add(identity)
            self.problems.count(limits.TABLES, 1, include.source)
            self.content.append(include)
            self.tables[include] = Table(include, path, self.problems)


_COUNTED = {"place": limits.PLACES, "status": limits.STATUSES, "scenario": limits.SCENARIOS}


def check_attributes(attributes: Attributes, problems: Problems) -> None:
    for attribute in list(attributes)[limits.ATTRIBUTES :]:
        if attribute.declaration:
            problems.stop(attribute.declaration.source, f"a world may have at most {limits.ATTRIBUTES} attributes")


def check_written_out(document: Node, problems: Problems) -> None:
    heirs, teams = inheritance.heirs(document), inheritance.by_id(document, "team")
    attributes = len(Attributes(document).ids)

    @cache
    def size(node: Node) -> int:
        team = teams.get(key(node.text("team"))) if node.tag == "foe" else None
        return 1 + len(node.values) + sum(map(size, node.children)) + (len(team.children) if team else 0)

    def brought(node: Node) -> Iterator[int]:
        yield size(node)
        yield max(attributes - len(node.values), 0) if node.tag == "character" else 0
        for parent in inheritance.lineage(node, heirs.get(node.tag, {}))[1:]:
            yield size(parent) - len(parent.values)

    for tag, total in _COUNTED.items():
        for node in document.all(tag)[total.most :]:
            problems.limit(total, total.most + 1, node.source)
    written_out = 0
    for node in document.children:
        if len(node.text("id")) > limits.ID_LENGTH:
            problems.stop(node["id"].source, f"an id may be at most {limits.ID_LENGTH} characters long")
        problems.limit(limits.WRITTEN_OUT, written_out := written_out + sum(brought(node)), node.source)
