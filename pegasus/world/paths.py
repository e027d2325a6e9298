"""Paths, such as `ogre.attack` or `place.vault.rat.count`, which name the values that overrides change.

The form is `[kind.]id[.child].attribute`, with `*` for every id of a kind, or every row of a table.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from pegasus.world import inheritance
from pegasus.world.formula.lookup import column_name
from pegasus.world.formula.parser import like_dice
from pegasus.world.names import key, keyword, suggest
from pegasus.world.nodes import Attributes, Node
from pegasus.world.row_names import RowNames
from pegasus.world.schema import TAGS, FieldKind

# A path calls a child by the first of these XML attributes that it has, or else by its tag.
_NAMING = ("id", "ref", "team", "attribute", "to", "action", "status", "item", "event", "name", "type", "column")
_NUMBERED = re.compile(r"(.*)\[([0-9]{1,9})\]")
# A path may start with a kind that an id follows, with a side, or with a tag of which a world has only one.
_KINDS = ("character", "team", "item", "place", "param", "attribute", "action", "status", "routine", "table", "metric")
_GROUPS = ("one-of", "choose")  # a path may leave these out, and name a child of theirs directly
_SIDES = ("hero", "foe")
_SINGLE = ("settings", "party", "world")
_ONE_VALUE = ("param", "cell")  # a path ends at these tags, and means their `value`
_FIXED = ("id", "format", "extends")  # XML attributes that no path can name


class PathError(Exception):
    """A path names no value, or not one that can be changed as asked."""


@dataclass(frozen=True)
class Slot:
    """One XML attribute of one node, written or not."""

    node: Node
    name: str
    path: str  # the full form, which starts with the kind

    @property
    def kind(self) -> FieldKind:
        field = TAGS[self.node.tag].fields.get(self.name)
        return field.kind if field else FieldKind.FORMULA  # the schema lacks only declared attributes


def resolve(document: Node, path: str) -> list[Slot]:
    """The values that `path` names: one, unless it has a `*`. Raises `PathError` if there is none."""
    return Index(document).resolve(path)


def all_formulas(document: Node) -> Iterator[Slot]:
    """Every formula of the world, with a path that names it alone.

    A formula that is not written is included too, unless it comes from `like` or from a declared default.
    """
    redeclared = {keyword(node.text("id")) for node in document.all("attribute") if "default" in node.values}
    for node in document.children:
        if node.tag in _KINDS:
            inherited = TAGS[node.tag].fields if "like" in node.values else redeclared
            for slot in _formula_slots(node, f"{node.tag}.{node.text('id')}"):
                if slot.node is not node or slot.name in node.values or slot.name not in inherited:
                    yield slot
        elif node.tag in _SINGLE:
            yield from _formula_slots(node, node.tag)
    for node, name in unique_names(document.all("when")).items():
        yield from _formula_slots(node, f"world.{name}")


def _formula_slots(node: Node, path: str) -> Iterator[Slot]:
    for name in {**TAGS[node.tag].fields, **node.values}:
        slot = Slot(node, name, path if node.tag in _ONE_VALUE else f"{path}.{name}")
        if slot.kind is FieldKind.FORMULA:
            yield slot
    for child, name in unique_names(node.children).items():
        yield from _formula_slots(child, f"{path}.{name}")


class Index:
    """A document's definitions by tag and by id. No override can change either, so it never goes out of date."""

    def __init__(self, document: Node) -> None:
        self.document, self.attributes, self.heirs = document, Attributes(document), inheritance.heirs(document)
        self.by_tag: defaultdict[str, list[Node]] = defaultdict(list)
        self.by_id: defaultdict[str, list[Node]] = defaultdict(list)
        for node in document.children:
            self.by_tag[node.tag].append(node)
            self.by_id[key(node.text("id"))].append(node)
        self.names_like_dice = like_dice(key(node.text("id")) for node in self.by_tag["param"])
        self.row_names = RowNames(document.children)
        self.steps = 0  # the work done, roughly in tags visited; overrides count it against a limit

    @cached_property
    def joining(self) -> set[str]:
        """The characters that a `<join>` names, which are heroes as much as the party's first members are."""
        return {key(node.text("ref")) for node in self.document.walk() if node.tag == "join"}

    def resolve(self, path: str) -> list[Slot]:
        return _Resolver(self, path).slots()

    def rows_called(self, name: str) -> list[Node]:
        """The rows of tables that go by this name, though it is not their id."""
        return [row for tag in inheritance.HEIRS for row in self.row_names.rows_called(tag, name)]

    def lineage(self, node: Node) -> list[Node]:
        line = inheritance.lineage(node, self.heirs.get(node.tag, {}))
        self.steps += len(line)
        return line


class _Resolver:
    """Follows one path. A `position` is an index into its parts, which the dots separate."""

    def __init__(self, index: Index, path: str) -> None:
        self.index, self.document, self.path = index, index.document, path
        self.parts = [part.strip() for part in path.split(".")]
        # The failure that came furthest makes the best message: (position, cause, valid names there).
        self.failure: tuple[int, str, Iterable[str]] = (-1, "", [])

    def slots(self) -> list[Slot]:
        """Tries the first part as a kind, then as an id, and then as the name of one of the world's triggers."""
        slots = list(self.after_kind())
        if slots and keyword(self.parts[0]) not in _SINGLE and self.part(1) == "*":
            return slots
        slots = slots or list(self.in_definitions(_KINDS, 0, "nothing is called"))
        if not slots and self.find_children(self.index.by_tag["when"], self.parts[0], ""):
            slots = list(self.below(self.document, 0, "world"))
        if not slots:
            position, cause, valid = self.failure
            if len(self.parts) == 1 and keyword(self.path) in TAGS["settings"].fields:
                raise PathError(f"unknown path '{self.path}': for the setting, write settings.{keyword(self.path)}")
            self.index.steps += len(valid := list(valid))
            raise PathError(f"unknown path '{self.path}': {cause}{suggest(self.part(position), valid)}")
        if len(slots) > 1 and not ("*" in self.parts and all(slot.node.tag == "cell" for slot in slots)):
            raise PathError(f"the path '{self.path}' is ambiguous; write {' or '.join(s.path for s in slots[:8])}")
        return slots

    def part(self, position: int) -> str:
        return self.parts[position] if position < len(self.parts) else ""

    def note_failure(self, position: int, cause: str, valid: Iterable[str]) -> None:
        if position > self.failure[0]:
            self.failure = (position, cause, valid)

    def after_kind(self) -> Iterator[Slot]:
        """The slots that the path names if its first part is a kind, as in `place.vault.requires`."""
        kind = keyword(self.parts[0])
        if kind in _KINDS:
            yield from self.in_definitions((kind,), 1, f"there is no {kind}")
        elif kind in _SIDES:
            members = [member for party in self.index.by_tag["party"][:1] for member in self.members(party)]
            heroes = {key(member.text("ref")) for member in members}
            heroes |= self.index.joining
            self.index.steps += len(members)

            def is_on_that_side(id: str) -> bool:
                return (key(id) in heroes) == (kind == "hero")

            yield from self.in_definitions(("character",), 1, f"there is no {kind}", is_on_that_side)
        elif kind in _SINGLE:
            for node in [self.document] if kind == "world" else self.index.by_tag[kind][:1]:
                yield from self.below(node, 1, kind)

    def with_tag(self, *tags: str) -> Iterator[Node]:
        return (node for tag in tags for node in self.index.by_tag[tag])

    def members(self, party: Node) -> list[Node]:
        teams = [team for team in self.index.by_id[key(party.text("team"))] if team.tag == "team"]
        return teams[0].children if teams else party.children

    def in_definitions(
        self, tags: tuple[str, ...], position: int, if_missing: str, fits: Callable[[str], bool] = lambda id: True
    ) -> Iterator[Slot]:
        """The slots in the definitions whose id is at `position`. `if_missing` starts the message if none has it."""
        name = self.part(position)
        is_wildcard = name == "*" and position > 0
        nodes = list(self.with_tag(*tags)) if is_wildcard else self.index.by_id[key(name)]
        found = [node for node in nodes if node.tag in tags and fits(node.text("id"))]
        found = found or [row for row in self.index.rows_called(name) if row.tag in tags and fits(row.text("id"))]
        self.index.steps += len(nodes)
        if not found:
            kinds = [] if position else [*_KINDS, *_SIDES, *_SINGLE]
            ids = filter(fits, (node.text("id") for node in self.with_tag(*tags)))
            self.note_failure(position, f"{if_missing} '{name}'", chain(ids, kinds))
        chosen = set(found)
        for node in found:
            lifeless = not any("life" in each.values for each in self.index.lineage(node))
            for slot in self.below(node, position + 1, f"{node.tag}.{node.text('id')}"):
                # Making every foe tougher must not make a fighter of one that has no life.
                if is_wildcard and slot.name in ("life", "max-life") and lifeless:
                    self.note_failure(position, "none of them has life", [])
                else:
                    yield slot
        if found and len(self.parts) > position + 2:
            self.check_inherited_child(chosen, position + 1, is_wildcard)

    def find_children(self, children: list[Node], part: str, path: str) -> list[tuple[Node, str]]:
        """The children that `part` names, or else those in a group among them, each with its full path."""
        self.index.steps += len(children)
        found = [row for row in children if row.tag == "row"] if part == "*" else _children_called(children, part)
        if not found and any("ref" in child.values or "item" in child.values for child in children):
            found = [it for row in self.index.rows_called(part) for it in _children_called(children, row.text("id"))]
        if found:
            names = unique_names(children)
            return [(child, f"{path}.{names[child]}") for child in found]
        names = unique_names(children) if any(child.tag in _GROUPS for child in children) else {}
        groups = ((group, f"{path}.{name}") for group, name in names.items() if group.tag in _GROUPS)
        return [each for group, full_path in groups for each in self.find_children(group.children, part, full_path)]

    def check_inherited_child(self, chosen: set[Node], position: int, is_wildcard: bool) -> None:
        """An inherited child is one node for all who inherit it, so a path cannot change it for only some."""
        part = self.part(position)
        for node in self.with_tag(*inheritance.HEIRS) if is_wildcard else sorted(chosen, key=lambda it: it.tag):
            for parent in self.index.lineage(node)[1:]:
                if (node in chosen) != (parent in chosen) and self.find_children(
                    inheritance.passed_on(parent), part, ""
                ):
                    full = ".".join([parent.tag, parent.text("id"), *self.parts[position:]])
                    cause = f"{node.text('id')} inherits '{part}'; write {full}, which changes it for all who do"
                    if is_wildcard:
                        raise PathError(f"the path '{self.path}' cannot be followed: {cause}")
                    if node in chosen:
                        self.note_failure(position + 1, cause, [])

    def below(self, node: Node, position: int, path: str) -> Iterator[Slot]:
        """The slots that the parts from `position` on name within `node`, whose own full path is `path`."""
        fields = [name for name in TAGS[node.tag].fields if name not in _FIXED]
        children = self.members(node) if node.tag == "party" else node.children
        children = self.index.by_tag["when"] if node is self.document else children
        part, left = self.part(position), len(self.parts) - position
        if node.tag == "row" and left == 1:  # a column may be called `note`, as an XML attribute is
            part, fields = column_name(part), []
        if left == 0 and node.tag in _ONE_VALUE:
            yield Slot(node, "value", path)
        elif left <= 1 and (keyword(part) in fields or (node.tag == "character" and part in self.index.attributes)):
            yield Slot(node, keyword(part), f"{path}.{keyword(part)}")
        elif found := self.find_children(children, part, path):
            for child, full_path in found:
                yield from self.below(child, position + 1, full_path)
        else:
            names = map(_name_of, children)
            declared = (it.xml_name for it in self.index.attributes if node.tag == "character")
            cause = f"{path} has no '{part}'" if part else f"it must end in one of the attributes of {path}"
            self.note_failure(position, cause, names if left > 1 else chain(names, fields, declared))


def unique_names(children: list[Node]) -> dict[Node, str]:
    """For each child, the part of a path that picks it alone."""
    positions: defaultdict[tuple[bool, str], list[int]] = defaultdict(list)
    for position, child in enumerate(children):
        positions[_form(child)].append(position)
    names = {}
    for position, child in enumerate(children):
        name = _name_of(child)
        namesakes = [positions[form] for form in _forms(name)]
        number = 1 + sum(bisect_left(each, position) for each in namesakes)
        names[child] = name if sum(map(len, namesakes)) == 1 else f"{name}[{number}]"
    return names


def _name_of(child: Node) -> str:
    return next((child.text(name) for name in _NAMING if name in child.values), child.tag)


def _children_called(children: list[Node], part: str) -> list[Node]:
    """The children that `part` names. It is a name or a tag, with or without a number: `rat`, `heal[2]`."""
    numbered = _NUMBERED.fullmatch(part)
    name = numbered[1] if numbered else part
    forms, tag = _forms(name), keyword(name)
    found = [child for child in children if _form(child) in forms]
    found = found or [child for child in children if child.tag == tag]
    return found[int(numbered[2]) - 1 : int(numbered[2])] if numbered else found


def _forms(name: str) -> tuple[tuple[bool, str], ...]:
    """The name as it is compared to an id, and to a keyword. The flag keeps the two kinds apart."""
    return (False, key(name)), (True, keyword(name))


def _form(child: Node) -> tuple[bool, str]:
    """The form in which the child's name is compared: attributes, events and columns are keywords; the rest are ids."""
    as_id, as_keyword = _forms(_name_of(child))
    return as_keyword if child.values.keys() & {"attribute", "event", "column"} else as_id
