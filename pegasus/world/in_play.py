"""Finds the formulas that a run may meet and the part that each plays, and the definitions that nothing names."""

import re
from collections.abc import Container, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from pegasus.world import paths
from pegasus.world.formula.lookup import column_name
from pegasus.world.model import SCRIPT, World
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node
from pegasus.world.schema import LABELS

_IN_PLAY_IF_NAMED = ("character", "team", "item", "param", "action", "status", "routine", "table")
_NEVER_IN_PLAY = ("scenario", "expect", "metric")
_QUOTES = re.compile("['\"\u2018\u2019\u201c\u201d]")
_HABITS = ("prefer", "rank", "targeting", "hero-targeting", "item-recipient", "movement")
_WEIGHED_BY_HABIT = ("can", "exit")  # any other tag's `weight` is luck


class Role(StrEnum):
    """The part that a value plays. A param has the first of these that any value which reads it has."""

    RULE = "rule"
    HABIT = "habit"  # it says how the script plays the party, and not what the game is
    BOOKKEEPING = "bookkeeping"  # it is in a `quiet` trigger, or is about a `quiet` attribute


class WrittenFormula(NamedTuple):
    path: str  # in full
    attribute: str
    text: str
    role: Role
    counts_foes: bool


def formulas_in_play(world: World) -> Iterator[WrittenFormula]:
    """Every formula written in a tag that a run may meet.

    Defaults are left out, except for a `count`: that there is one troll is a choice of the designer's, even if no count
    is written. The count of a hero is not such a choice. Of an imported game, only its editor's figures count.
    """
    document, heroes = world.document, {hero.character for hero in world.party}
    worldwide = (node for node in document.children if node.tag not in ("place", *_IN_PLAY_IF_NAMED, *_NEVER_IN_PLAY))
    start = (node for node in document.all("place") if key(node.text("id")) == world.start)
    in_play = _reached_from(world, [*worldwide, *start], _never_taken(world))
    definitions = [node for node in document.children if node in in_play]
    roles = _roles(world, definitions)
    unread = _cells_never_looked_up(document)
    for slot in paths.all_formulas(Node(document.tag, document.source, children=definitions)):
        node, ref = slot.node, key(slot.node.text("ref"))
        takes_default = slot.name == "count" and ref not in heroes
        value = node.get(slot.name) if takes_default else node.values.get(slot.name)
        spot = value.source.spot if value else None
        if value and node not in unread and (spot is None or spot.is_figure):
            counts_foes = takes_default and (node.tag == "foe" or (node.tag == "member" and ref in world.foes))
            role = Role.RULE if spot else roles[node, slot.name]
            yield WrittenFormula(slot.path, slot.name, value.text, role, counts_foes)


def _never_taken(world: World) -> set[Node]:
    """The skills that an imported hero has only on offer, if it is the script that plays."""
    is_scripted = world.settings.player == SCRIPT and world.settings.skill == 1
    cans = (can for hero in world.document.all("character") for can in hero.all("can")) if is_scripted else ()
    return {can for can in cans if can.source.spot and can.text("prefer") == "false"}


def unused_by_the_script(world: World) -> set[Node]:
    """The skills that it never takes, and all that nothing else leads to. They are most of an imported game."""
    cans, definitions = _never_taken(world), world.document.children
    needed = [node for node in definitions if node.tag not in _IN_PLAY_IF_NAMED]
    return cans | (set(definitions) - _reached_from(world, needed, cans))


def editor_labels(world: World) -> dict[str, str]:
    """What a game's editor calls each of its figures, by full path."""
    imported = [node for node in world.document.children if node.source.spot]
    slots = paths.all_formulas(Node(world.document.tag, world.source, children=imported))
    spots = ((slot.path, slot.node.values[slot.name].source.spot) for slot in slots if slot.name in slot.node.values)
    return {path: spot.label for path, spot in spots if spot and spot.is_figure}


def _cells_never_looked_up(document: Node) -> set[Node]:
    """The cells of `<table>`s that are neither a row's key nor in a column that some `lookup` may name."""
    cells = [cell for table in document.all("table") for row in table.children for cell in row.children[1:]]
    texts = (value.text for node in document.walk() for value in node.values.values()) if cells else ()
    named = {column_name(word) for text in texts if "lookup" in key(text) for word in _QUOTES.split(text)}
    return {cell for cell in cells if column_name(cell.text("column")) not in named}


def unused_definitions(world: World, metric: str) -> set[Node]:
    """The characters and items without which the world gives this metric the same value in every run.

    They are most of a large table. A plugin may name any item, so a world that uses one needs all its items.
    """
    tags = ("character",) if any(world.strategies.values()) else ("character", "item")
    definitions = world.document.children
    needed = [node for node in definitions if node.tag not in tags or key(node.text("id")) in key(metric).split(".")]
    return set(definitions) - _reached_from(world, needed)


def _reached_from(world: World, first: list[Node], skipped: Container[Node] = ()) -> set[Node]:
    """These tags, the places that they lead to, and every definition that any of them names.

    Any word that matches an id counts as naming it, so this may find too much but never too little.
    """
    unnamed: dict[str, list[Node]] = {}
    for node in world.document.children:
        if node.tag in _IN_PLAY_IF_NAMED:
            unnamed.setdefault(key(node.text("id")), []).append(node)
    unreached = {key(node.text("id")): node for node in world.document.all("place")}
    reached, waiting = set(), [*first, *unnamed.pop("attack", [])]  # `attack` is used without being named
    while waiting:
        if (node := waiting.pop()) not in reached and node not in skipped:
            reached.add(node)
            waiting += node.children
            waiting += [unreached.pop(place) for place in _destinations(world, node) if place in unreached]
            for word in _words(value.text for name, value in node.values.items() if name not in LABELS):
                waiting += unnamed.pop(word, [])
    return reached


def _words(texts: Iterable[str]) -> set[str]:
    """The texts split both as lists of ids, which may have hyphens, and as formulas."""
    text = key(" ".join(texts))
    return {*re.split(r"[\s,'\"]+", text), *re.split(r"[-+*/^=<>!(),.:\s]+", text), *re.split(r"[^\w-]+", text)}


def _destinations(world: World, node: Node) -> list[str]:
    if node.tag == "place":
        return [key(node.text("like")), *(way.to for way in world.places[key(node.text("id"))].exits)]
    return [key(node.text("to"))] if node.tag == "go" else []


def _roles(world: World, definitions: list[Node]) -> dict[tuple[Node, str], Role]:
    """The role of every value in these top-level tags, and of each tag's `count`, written or not."""
    quiet = set(map(keyword, world.quiet_attributes))
    foes = world.foes - {hero.character for hero in world.party}
    roles: dict[tuple[Node, str], Role] = {}

    def visit(node: Node, is_foe: bool, is_quiet: bool) -> None:
        is_quiet = is_quiet or key(node.text("quiet")) == "true" or keyword(node.text("attribute")) in quiet
        for name in (*node.values, "count"):
            is_habit = name in _HABITS or (name == "weight" and node.tag in _WEIGHED_BY_HABIT)
            if is_quiet or (node.tag == "character" and name in quiet):
                roles[node, name] = Role.BOOKKEEPING
            else:  # a foe follows its script whoever plays the party, so that script is a rule
                roles[node, name] = Role.HABIT if is_habit and not is_foe else Role.RULE
        for child in node.children:
            visit(child, is_foe, is_quiet)

    params = {key(node.text("id")): node for node in definitions if node.tag == "param"}
    for node in definitions:
        if node.tag != "param":
            visit(node, node.tag == "character" and key(node.text("id")) in foes, False)
    for role in Role:
        texts = [node.text(name) for (node, name), each in roles.items() if each is role and name not in LABELS]
        while named := [params.pop(word) for word in _words(texts) if word in params]:
            roles |= {(node, "value"): role for node in named}
            texts = [node.text("value") for node in named]
    return roles | {(node, "value"): Role.RULE for node in params.values()}
