"""What the analysis reports.

What is legal to write, but seldom meant.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pegasus.world.formula.parser import FormulaError, parse
from pegasus.world.formula.tree import Percent
from pegasus.world.model import STRIKE, World
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Source

CODES = (
    "unreachable-place",
    "unreachable-goal",
    "locked-key",
    "missing-key",
    "soft-lock",
    "endless-battle",
    "unwinnable-battle",
    "unused",
    "lifeless-foe",
    "percent-amount",
)
UNDECIDED = "undecided"  # not a fault: what could be neither shown nor ruled out
_LISTED = 4


class Fault(NamedTuple):
    source: Source
    code: str
    message: str


def listed(names: Iterable[str], between: str = ", ") -> str:
    unique = list(dict.fromkeys(names))
    return between.join(unique[:_LISTED]) + (f" and {len(unique) - _LISTED:,} more" if len(unique) > _LISTED else "")


_DEFINITIONS = ("param", "character", "team", "item", "action", "status")
_LABELS = ("id", "name", "note")
_NAMES_NO_DEFINITION = {("exit", "to"), ("go", "to"), ("world", "start"), ("world", "goal"), ("set", "path")}


def unused(world: World) -> Iterator[Fault]:
    """A definition whose id is written nowhere else, not even in a scenario."""
    written = {STRIKE}
    for node in _nodes(world.document):
        for name, value in node.values.items():
            if name not in _LABELS and (node.tag, name) not in _NAMES_NO_DEFINITION:
                words = re.split(r"""[\s,:'"\u2018\u2019\u201c\u201d()+*/^=<>!.%\u2212\u00d7]+""", key(value.text))
                written.update(words, *(word.split("-") for word in words))
    for node in world.document.children:
        if node.tag in _DEFINITIONS and key(node.text("id")) not in written and _is_its_own(world, node):
            yield Fault(node.source, "unused", f"the {node.tag} {node.text('id')} is never used")


def _is_its_own(world: World, node: Node) -> bool:
    """A table or a shared library is meant to hold more than one world needs."""
    main, file = Path(world.source.file), Path(node.source.file)
    return file == main or (main.name.lower() == "world.xml" and (file.parent, file.suffix) == (main.parent, ".xml"))


def lifeless_foes(world: World) -> Iterator[Fault]:
    foes = {member.ref for place in world.places.values() for entry in place.foes for member in entry.members}
    for node in world.document.all("character"):
        if (name := key(node.text("id"))) in foes and not world.characters[name].fights:
            drops = ", and its loot drops for free" if world.characters[name].drops else ""
            message = f"the foe {node.text('id')} has no life, so it never fights{drops}"
            yield Fault(node.source, "lifeless-foe", message)


def percent_amounts(world: World) -> Iterator[Fault]:
    for node in _nodes(world.document):
        changes_life = node.tag == "change" and keyword(node.text("attribute")) in ("life", "max-life")
        of_life = ("amount",) if node.tag in ("heal", "damage") else ("by", "to") if changes_life else ()
        for name, value in node.values.items():
            if name == "count" and (share := _share(value)) and share < 1:
                takes_chance = node.tag in ("foe", "loot", "give")
                fix = f'chance="{value.text}"' if takes_chance else f'count="chance({value.text})"'
                yield Fault(value.source, "percent-amount", f"{value} rounds down to 0; write {fix}")
            elif name in of_life and (share := _share(value)):
                fix = f"for a share, write {value.text} * target.max_life"
                yield Fault(value.source, "percent-amount", f"{value} is just {share:g} life; {fix}")


def _share(value: Value) -> float | None:
    with suppress(FormulaError):
        if value.text.rstrip().endswith("%") and isinstance(term := parse(value.text), Percent):
            return term.value
    return None


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from _nodes(child)
