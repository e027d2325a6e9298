"""Changes values in a world's file, and leaves every other byte as it is."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.world import xml
from pegasus.world.importers.table.csvfile import with_cells
from pegasus.world.names import keyword
from pegasus.world.nodes import Node
from pegasus.world.problems import Problems, Source
from pegasus.world.schema import LIBRARIES

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", "\n": " "})
_QUOTES = {'"': "&quot;", "'": "&apos;"}


class Edit(NamedTuple):
    node: Node
    name: str
    text: str
    after: str  # the attribute before it, if it is not written yet: a character's values are rolled in order

    @property
    def source(self) -> Source:
        return self.node.values[self.name].source if self.name in self.node.values else self.node.source


def edited(file: Path, document: Node, edits: Sequence[Edit]) -> bytes:
    """The file's new content. `document` is the whole world, to which the edits' nodes belong."""
    if edits[0].source.cell:
        return with_cells(file, dict(map(_cell, edits)))
    root = xml.read(file, ("world", *LIBRARIES), Source(str(file)), Problems())
    if root is None:
        raise PegasusError(f"--write: cannot read {file}")
    data = file.read_bytes()
    encoding = xml.exact_encoding(data)
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    text = data.decode(encoding, errors)
    tags = dict(zip(walk(root), (tag for tag in xml.MARKUP.finditer(text) if tag[1]), strict=True))
    splices = [_splice(tags[_written_in(root, document, edit)], edit) for edit in edits]
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text.encode(encoding, errors)


def _cell(edit: Edit) -> tuple[Source, str]:
    if edit.name not in edit.node.values:
        node = edit.node
        tag = f'<{node.tag} id="{node.text("id")}" extends="true" {edit.name}="..."/>'
        fix = "give it one" + f", or add {tag} to the world" * ("id" in node.values)
        raise PegasusError(f"{edit.source}: --write: this row has no {edit.name} of its own to edit; {fix}")
    return edit.source, edit.text


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from walk(child)


def _written_in(root: Node, document: Node, edit: Edit) -> Node:
    """The file's tag for a node of the document. Tags that look alike on one line go by their order."""
    value = edit.node.values.get(edit.name)

    def alike(node: Node) -> bool:
        if node.tag != edit.node.tag or node.values.get(edit.name) != value:
            return False
        return value is not None or (node.source, node.text("id")) == (edit.node.source, edit.node.text("id"))

    if edit.node is document.children[0]:  # the settings, merged from any number of tags
        found = [node for node in root.all("settings") if value is None or alike(node)]
        if not found:
            raise PegasusError(f"{edit.source}: --write: there is no <settings/> to hold {edit.name}; add one")
        return found[-1]
    in_file, in_world = ([node for node in walk(top) if alike(node)] for top in (root, document))
    if len(in_file) != len(in_world):
        raise PegasusError(f"{edit.source}: --write: cannot tell where {edit.name} is written")
    return in_file[in_world.index(edit.node)]


def _splice(tag: re.Match[str], edit: Edit) -> tuple[int, int, str]:
    """Where the new text goes, and what it is."""
    attributes = {keyword(found[1]): found for found in xml.ATTRIBUTE.finditer(tag.string, *tag.span(1))}
    if found := attributes.get(edit.name):
        quote = found[0][-1]
        return found.start() + found[0].index(quote) + 1, found.end() - 1, _escaped(edit.text, quote)
    last = attributes.get(edit.after) or next(reversed(attributes.values()), None)
    at, quote = (last.end(), last[0][-1]) if last else (tag.start(1) + len(tag[1].rstrip("/").rstrip()), '"')
    name = edit.name.replace("-", "_") if edit.node.tag == "character" else edit.name
    return at, at, f" {name}={quote}{_escaped(edit.text, quote)}{quote}"


def _escaped(text: str, quote: str) -> str:
    """In ASCII, which suits whatever encoding the file declares."""
    return text.translate(_ESCAPES).replace(quote, _QUOTES[quote]).encode("ascii", "xmlcharrefreplace").decode()
