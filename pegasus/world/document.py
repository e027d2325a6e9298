"""Reads a world file and all that it includes into one tree of nodes, the document.

The document's first child is its only `<settings>`, merged from all that were written, and every `extends` is applied.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from pegasus.errors import WorldError
from pegasus.world import files, inheritance, limits, xml
from pegasus.world.importers import Importer, importer_for
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Attributes, Node, Value
from pegasus.world.problems import Problems, Source
from pegasus.world.row_names import settle_names
from pegasus.world.schema import LIBRARIES
from pegasus.world.spare_rows import find_spare_rows, leave_out_broken

_MOST_OF_TAG = {"place": limits.PLACES, "status": limits.STATUSES, "scenario": limits.SCENARIOS}


def read_document(path: Path, problems: Problems, overrides: Sequence[str]) -> Node | None:
    """The document, or `None` if the main file cannot be used or a limit is passed. Mistakes go to `problems`.

    The `overrides` are not applied. They only tell which of the imported definitions are used.
    """
    with suppress(WorldError):  # a limit was passed, and `problems` says which
        if root := _read_main(path, problems):
            return _complete(root, path, problems, overrides)
    return None


def outline(path: Path) -> tuple[list[Node], list[Path]]:
    """What the world's XML files hold, and every file that loading tries to read, even if the world does not load."""
    includes = _Includes(problems := Problems())
    with suppress(WorldError):
        if root := _read_main(path, problems):
            includes.gather(root, {os.path.realpath(path): path})
    return includes.content, [*problems.opened, *(file for it in includes.importers.values() for file in it.files())]


def _read_main(path: Path, problems: Problems) -> Node | None:
    if root := xml.read(path, ("world",), Source(str(path)), problems):
        _note_texts(path, [root], problems)
    return root


def _complete(root: Node, path: Path, problems: Problems, overrides: Sequence[str]) -> Node:
    """Gives the main file's root all that it includes."""
    includes = _Includes(problems)
    settings = Node("settings", root.source, includes.gather(root, {os.path.realpath(path): path}))
    # Importers read last, since their files may use attributes that are declared anywhere.
    attributes = Attributes(Node("world", root.source, children=includes.content))
    _check_attribute_count(attributes, problems)
    content = [settings]
    for node in includes.content:
        if importer := includes.importers.get(node):
            imported = importer.read(attributes, [settings, *includes.content], overrides)
            for each in imported:
                if each.tag == "settings":
                    settings.values = each.values | settings.values
                else:
                    content.append(each)
            if any(each.tag == "attribute" for each in imported):
                attributes = Attributes(Node("world", root.source, children=[*includes.content, *content]))
                _check_attribute_count(attributes, problems)
            _note_texts(importer.path, imported, problems)
        else:
            content.append(node)
    settle_names(content, problems)
    spare = find_spare_rows(content, overrides)
    root.children = inheritance.merge_extensions(content, problems)
    check_size(root, problems)
    leave_out_broken(root, spare, problems)
    heirs = inheritance.heirs(root)
    for importer in includes.importers.values():
        importer.finish(heirs)
    return root


def _note_texts(path: Path, nodes: list[Node], problems: Problems) -> None:
    values = (value for top in nodes for node in top.walk() for value in node.values.values())
    problems.note_texts(path, (value.text for value in values if value.name != "note"))


class _Includes:
    """Follows includes, and collects the definitions of every file in the order written."""

    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        self.content: list[Node] = []
        self.importers: dict[Node, Importer] = {}  # by the <include> that stands in `content` until it is read
        self.seen: set[object] = set()

    def gather(self, root: Node, chain: dict[str, Path]) -> dict[str, Value]:
        """Adds a file's definitions to `content`, and returns its settings, which win over those that it includes.

        `chain` holds the files that led to this one, by real path, with this one last.
        """
        included: dict[str, Value] = {}
        own: dict[str, Value] = {}
        for child in root.children:
            if child.tag == "include":
                included |= self._follow(child, chain)
            elif child.tag == "settings":
                own |= child.values
            else:
                self.content.append(child)
        return included | own

    def _follow(self, include: Node, chain: dict[str, Path]) -> dict[str, Value]:
        """Returns the included file's settings."""
        file = include["file"]
        self.problems.count(limits.INCLUDES, 1, include.source)
        path = files.locate(next(reversed(chain.values())).parent, file.text)
        identity = os.path.realpath(path)
        if "ignore" in include.values and keyword(include.text("as")) != "rpg-maker":
            self.problems.add(include.source, "bad-value", 'only an include with as="rpg-maker" takes ignore')
        if importer := importer_for(include, path):
            self._add_import(importer, include, path)
        elif include.children or include.values.keys() & {"sheet", "like", "id"}:
            self.problems.add(
                include.source, "bad-value", "only the include of a table takes id, sheet, like or <column>"
            )
            self.problems.unread.append(file.text)
        elif identity in chain:
            circle = " -> ".join(link.name for link in [*chain.values(), path])
            self.problems.add(file.source, "cycle", f"these files include each other: {circle}")
        elif len(chain) > limits.INCLUDE_DEPTH:
            self.problems.add(file.source, "limit", f"includes may be nested at most {limits.INCLUDE_DEPTH} deep")
        elif identity not in self.seen:
            self.seen.add(identity)
            if root := xml.read(path, LIBRARIES, file.source, self.problems):
                _note_texts(path, [root], self.problems)
                return self.gather(root, chain | {identity: path})
            self.problems.unread.append(file.text)
        return {}

    def _add_import(self, importer: type[Importer], include: Node, path: Path) -> None:
        """A file that is included again with other options is imported again, so that neither include is ignored."""
        columns = [tuple(map(column.text, ("name", "is", "part"))) for column in include.children]
        identity = (
            os.path.realpath(path),
            *(key(include.text(name)) for name in ("as", "id", "sheet", "like")),
            *columns,
        )
        if identity not in self.seen:
            self.seen.add(identity)
            self.content.append(include)
            self.importers[include] = importer(include, path, self.problems)


def _check_attribute_count(attributes: Attributes, problems: Problems) -> None:
    for attribute in list(attributes)[limits.ATTRIBUTES :]:
        if attribute.declaration:
            problems.stop(attribute.declaration.source, f"a world may have at most {limits.ATTRIBUTES} attributes")


def check_size(document: Node, problems: Problems) -> None:
    """Stops loading if the world is too large, as written or once `like`, teams and attributes are written out."""
    heirs, teams = inheritance.heirs(document), inheritance.by_id(document, "team")
    attribute_count = len(Attributes(document).ids)

    @cache
    def size(node: Node) -> int:
        team = teams.get(key(node.text("team"))) if node.tag == "foe" else None
        return 1 + len(node.values) + sum(map(size, node.children)) + (len(team.children) if team else 0)

    def size_written_out(node: Node) -> int:
        defaults = max(attribute_count - len(node.values), 0) if node.tag == "character" else 0
        parents = inheritance.lineage(node, heirs.get(node.tag, {}))[1:]
        return size(node) + defaults + sum(size(parent) - len(parent.values) for parent in parents)

    for tag, total in _MOST_OF_TAG.items():
        for node in document.all(tag)[total.most :]:
            problems.check_limit(total, total.most + 1, node.source)
    written_out = 0
    for node in document.children:
        if len(node.text("id")) > limits.ID_LENGTH:
            problems.stop(node["id"].source, f"an id may be at most {limits.ID_LENGTH} characters long")
        written_out += size_written_out(node)
        problems.check_limit(limits.WRITTEN_OUT, written_out, node.source)
