"""Makes overrides last: as a `<scenario>` to paste, or by editing the files that define their values.

`tune --write` is the one user of the editing, which is why the errors name that flag. An edit changes only the text
of a value, and leaves every other byte of the file as it is.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from pegasus.errors import PegasusError, WorldError
from pegasus.saving import rewrite_file, seems_inside
from pegasus.world import xml
from pegasus.world.importers.rpg_maker.figures import RELOAD, with_figures
from pegasus.world.importers.table.csvfile import with_cells
from pegasus.world.load import load
from pegasus.world.model import BASE, World
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, settings_node
from pegasus.world.outside import is_outside
from pegasus.world.overrides import apply, parse_override
from pegasus.world.problems import Problems, Source
from pegasus.world.readers.reader import Strategies
from pegasus.world.schema import LIBRARIES
from pegasus.world.values import as_setting, format_number, parse_number, simplify, slots_at

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", "\n": " "})
_QUOTES = {'"': "&quot;", "'": "&apos;"}


class _Edit(NamedTuple):
    """New text for one attribute of one tag."""

    node: Node
    name: str
    text: str
    after: str  # the attribute that a new one must follow, since a character's values are rolled in order

    @property
    def source(self) -> Source:
        return self.node.values[self.name].source if self.name in self.node.values else self.node.source


def as_scenario(world: World, overrides: Sequence[str], name: str) -> str:
    """The XML of a scenario that gives this world with these overrides. Its id is `name`, numbered if that is taken.

    It includes the scenario and the overrides that the world was loaded with, so it needs no flags beside it.
    """
    taken = {key(id) for id in world.scenarios}
    ids = (name if number == 1 else f"{name}-{number}" for number in count(1))
    scenario = etree.Element("scenario", id=next(id for id in ids if id not in taken))
    if world.origin.scenario != BASE:
        scenario.set("like", world.origin.scenario)
    for text in (*world.origin.overrides, *overrides):
        [change] = parse_override(text, Problems())
        attribute = {"": "value", "*": "multiply", "+": "add", "-": "add"}[change.operator]
        value = _negated(change.text) if change.operator == "-" else change.text
        etree.SubElement(scenario, "set", {"path": change.path.strip(), attribute: value})
    return etree.tostring(scenario, encoding="unicode", pretty_print=True).rstrip()


def _negated(text: str) -> str:
    value = parse_number(text)
    return f"-({text})" if value is None else format_number(-value, "%" in text)


def check_writable(world: World, overrides: Sequence[str]) -> None:
    """Raises the reason if these overrides could not be written to the world's files. It changes nothing."""
    edits, _ = _plan_edits(world, overrides)
    _new_contents(world, edits)


def write_overrides(world: World, overrides: Sequence[str], strategies: Strategies) -> tuple[str, ...]:
    """Edits every file that the overrides touch, or on any failure none. Returns a line for each value changed."""
    # The edits are planned on a new reading, since a save may have moved lines without changing a value.
    current = _reload(world, strategies)
    if current is None or _outline(current.document) != _outline(world.document):
        raise PegasusError("--write: the world's files have changed since they were read")
    edits, wanted = _plan_edits(current, overrides)
    new = _new_contents(current, edits)
    old = {file: file.read_bytes() for file in new}
    replaced: list[Path] = []
    try:
        for file, content in new.items():
            replaced.append(file)
            rewrite_file(file, content)
        after = _reload(world, strategies)
        # What is imported from a game follows from its figures, and may take another form with the new ones.
        checked = _own_part if any(edit.source.spot for edit in edits.values()) else Node.copy
        if after is None or _outline(checked(after.document)) != _outline(checked(wanted)):
            raise PegasusError("--write: the edited files would not give the tuned world, so they are as they were")
    except BaseException:
        for file in replaced:
            if file.read_bytes() != old[file]:
                rewrite_file(file, old[file])
        raise
    return tuple(f"{edit.source}: {path} = {edit.text}" for path, edit in edits.items())


def notes_on_writing(world: World, overrides: Sequence[str]) -> tuple[str, ...]:
    """What the designer must know once these overrides are written."""
    edits, _ = _plan_edits(world, overrides)
    return (RELOAD,) if any(edit.source.spot for edit in edits.values()) else ()


def takes_whole_numbers(world: World, path: str) -> bool:
    """Whether the path names a figure of a game's editor that can hold no fraction."""
    spots = (slot.node.values[slot.name].source.spot for slot in slots_at(world, path) if slot.name in slot.node.values)
    return any(spot and spot.keys and spot.whole for spot in spots)


def _own_part(document: Node) -> Node:
    return replace(document, children=[node for node in document.children if not node.source.spot])


def _reload(world: World, strategies: Strategies) -> World | None:
    with suppress(WorldError):
        return load(Path(world.source.file), world.origin, strategies)
    return None


def _outline(node: Node) -> object:
    """The tags and their values, without line numbers or scenarios, for telling whether two documents play alike."""
    children = [_outline(child) for child in node.children if child.tag != "scenario"]
    values = {} if node.tag == "row" else node.values  # a row's id follows its key, which may have been edited
    return node.tag, {name: as_setting(value.text) for name, value in values.items()}, children


def _plan_edits(world: World, overrides: Sequence[str]) -> tuple[dict[str, _Edit], Node]:
    """Applies the overrides to a copy of the document. Returns an edit for each value that moved, and that copy."""
    wanted, problems = world.document.copy(), Problems()
    changes = [change for text in overrides for change in parse_override(text, problems)]
    apply(wanted, changes, problems)
    if problems:
        raise problems.error(world.secrets)
    full_paths = {(slot.node, slot.name): slot.path for change in changes for slot in slots_at(world, change.path)}
    edits = {}
    for old, new in zip(world.document.walk(), wanted.walk(), strict=True):
        for after, name in pairwise(["id", *new.values]):
            if (value := new.values[name]) != old.values.get(name):
                new.values[name] = replace(value, text=simplify(value.text))
                if new.text(name) != old.text(name):
                    path = full_paths.get((old, name), f"{old.tag}.{old.text('id')}.{name}")
                    edits[path] = _within_scenario(world, path, _Edit(old, name, new.text(name), after))
    return edits, wanted


def _within_scenario(world: World, path: str, edit: _Edit) -> _Edit:
    """Under a scenario, turns the edit to that scenario's own value, since any other would change the base too."""
    name = world.origin.scenario
    if name == BASE:
        return edit
    [scenario] = (node for node in world.document.all("scenario") if key(node.text("id")) == key(name))
    for child in reversed(scenario.children):  # only the last change to a value decides it
        if child.tag == "settings":
            if edit.node.tag == "settings" and edit.name in child.values:
                return edit._replace(node=child)
            continue
        slots = [(slot.node, slot.name) for slot in slots_at(world, child.text("path"))]
        if (edit.node, edit.name) in slots:
            if len(slots) == 1 and "value" in child.values:
                return edit._replace(node=child, name="value")
            break
    fix = f'end it with <set path="{path}" value="{simplify(edit.node.text(edit.name)) or edit.text}"/>'
    raise PegasusError(f"{scenario.source}: --write: the scenario '{name}' has no value of its own to edit; {fix}")


def _new_contents(world: World, edits: dict[str, _Edit]) -> dict[Path, bytes]:
    by_file: dict[Path, list[_Edit]] = {}
    for edit in edits.values():
        by_file.setdefault(Path(edit.source.file), []).append(edit)
    main = Path(world.source.file)
    for file in by_file:
        if is_outside(file, main) and (seems_inside(file, main.parent) or seems_inside(file, Path())):
            raise PegasusError(f"--write: a link leads {file} out of the working directory and the world's folder")
        if not (os.access(file, os.W_OK) and os.access(file.resolve().parent, os.W_OK)):
            raise PegasusError(f"--write: {file} or its folder is read-only")
    return {file: _edited(file, world, own) for file, own in by_file.items()}


def _edited(file: Path, world: World, edits: Sequence[_Edit]) -> bytes:
    if edits[0].source.spot:
        return _edited_game(file, edits)
    return _edited_table(file, edits) if edits[0].source.cell else _edited_xml(file, world.document, edits)


def _edited_game(file: Path, edits: Sequence[_Edit]) -> bytes:
    for edit in edits:
        if edit.name not in edit.node.values and edit.source.spot:
            fix = f'add <{edit.node.tag} id="{edit.node.text("id")}" extends="true" {edit.name}="..."/> to the world'
            cause = f"{edit.source.spot.in_messages} has no {edit.name} of its own to edit"
            raise PegasusError(f"{edit.source}: --write: {cause}; give it one in the editor, or {fix}")
    return with_figures(file, {edit.source: edit.text for edit in edits})


def _edited_table(file: Path, edits: Sequence[_Edit]) -> bytes:
    for edit in edits:
        node = edit.node
        if edit.source.cell and edit.source.cell.is_part:
            raise PegasusError(f"{edit.source}: --write: {edit.name} is read from part of a cell, so edit it by hand")
        if edit.name not in node.values:
            fix = "give it one"
            if "id" in node.values:
                fix += f', or add <{node.tag} id="{node.text("id")}" extends="true" {edit.name}="..."/> to the world'
            raise PegasusError(f"{edit.source}: --write: this row has no {edit.name} of its own to edit; {fix}")
    return with_cells(file, {edit.source: edit.text for edit in edits})


def _edited_xml(file: Path, document: Node, edits: Sequence[_Edit]) -> bytes:
    """The file's new content. `document` is the whole world, to which the edits' nodes belong."""
    root = xml.read(file, ("world", *LIBRARIES), Source(str(file)), Problems())
    if root is None:
        raise PegasusError(f"--write: cannot read {file}")
    data = file.read_bytes()
    encoding = xml.exact_encoding(data)
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    text = data.decode(encoding, errors)
    start_tags = dict(zip(root.walk(), (tag for tag in xml.MARKUP.finditer(text) if tag[1]), strict=True))
    splices = [_splice(start_tags[_node_in_file(root, document, edit)], edit) for edit in edits]
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text.encode(encoding, errors)


def _node_in_file(root: Node, document: Node, edit: _Edit) -> Node:
    """Finds the edit's node in a new reading of its file. Tags that look alike on one line are matched by order."""
    value = edit.node.values.get(edit.name)

    def looks_alike(node: Node) -> bool:
        if node.tag != edit.node.tag or node.values.get(edit.name) != value:
            return False
        return value is not None or (node.source, node.text("id")) == (edit.node.source, edit.node.text("id"))

    if edit.node is settings_node(document):  # it may be merged from several tags
        settings = [node for node in root.all("settings") if value is None or looks_alike(node)]
        if not settings:
            raise PegasusError(f"{edit.source}: --write: there is no <settings/> to hold {edit.name}; add one")
        return settings[-1]
    in_file, in_world = ([node for node in top.walk() if looks_alike(node)] for top in (root, document))
    if len(in_file) != len(in_world):
        raise PegasusError(f"{edit.source}: --write: cannot tell where {edit.name} is written")
    return in_file[in_world.index(edit.node)]


def _splice(tag: re.Match[str], edit: _Edit) -> tuple[int, int, str]:
    """The start and end of the text to replace in a start tag, and the text to put there."""
    attributes = {keyword(match[1]): match for match in xml.ATTRIBUTE.finditer(tag.string, *tag.span(1))}
    if existing := attributes.get(edit.name):
        quote = existing[0][-1]
        return existing.start() + existing[0].index(quote) + 1, existing.end() - 1, _escape(edit.text, quote)
    previous = attributes.get(edit.after) or next(reversed(attributes.values()), None)
    if previous:
        at, quote = previous.end(), previous[0][-1]
    else:
        at, quote = tag.start(1) + len(tag[1].rstrip("/").rstrip()), '"'
    name = edit.name.replace("-", "_") if edit.node.tag == "character" else edit.name
    return at, at, f" {name}={quote}{_escape(edit.text, quote)}{quote}"


def _escape(text: str, quote: str) -> str:
    """Escapes a value down to ASCII, which suits whatever encoding the file declares."""
    return text.translate(_ESCAPES).replace(quote, _QUOTES[quote]).encode("ascii", "xmlcharrefreplace").decode()
