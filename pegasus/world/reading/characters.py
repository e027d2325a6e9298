"""Characters, teams and the party."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace

from pegasus.world import limits
from pegasus.world.formula.scope import COUNT, FOE, HERO, Scope
from pegasus.world.formula.tree import Formula
from pegasus.world.model import Character, Counted, Hero
from pegasus.world.nodes import Node, Value
from pegasus.world.numbering import numbered
from pegasus.world.reading.reader import Reader, name_of
from pegasus.world.schema import ATTRIBUTES

_ATTRIBUTE_OF = {attribute.replace("_", "-"): attribute for attribute in ATTRIBUTES}


def read_characters(reader: Reader, heroes: Container[str]) -> dict[str, Character]:
    return {
        key: Character(
            id=node.text("id"),
            name=name_of(node),
            values=tuple(_values(reader, node, HERO if key in heroes else FOE)),
            fights="life" in node.values,
            carries=reader.counted(node.all("carry"), "item", HERO if key in heroes else COUNT),
            drops=reader.counted(node.all("loot"), "item", COUNT),
        )
        for key, node in reader.definitions["character"].items()
    }


def _values(reader: Reader, node: Node, scope: Scope) -> Iterator[tuple[str, Formula]]:
    """The defaults come first, so that any written value may read them."""
    written = [value for name, value in node.values.items() if name in _ATTRIBUTE_OF]
    life, max_life = node.get("life"), node.get("max-life")
    if max_life and not life:
        reader.refuse(max_life, "missing-attribute", 'a character with max_life needs life="..." too')
    if life and not max_life:
        written.insert(written.index(life) + 1, Value("max-life", "self.life", life.source))
    names = [value.name for value in written]
    values = [node.get(name) or Value(name, "0", node.source) for name in _ATTRIBUTE_OF if name not in names] + written
    for at, value in enumerate(values):
        unrolled = tuple(_ATTRIBUTE_OF[later.name] for later in values[at:])
        yield _ATTRIBUTE_OF[value.name], reader.formula(value, replace(scope, unrolled=unrolled))


def read_teams(reader: Reader) -> dict[str, tuple[Counted, ...]]:
    return {key: reader.counted(node.children, "character", COUNT) for key, node in reader.definitions["team"].items()}


def read_party(reader: Reader, document: Node) -> tuple[Hero, ...]:
    problems, parties = reader.problems, document.all("party")
    if not parties:
        if not problems.unread:
            problems.add(document.source, "no-party", 'the world needs a <party><member ref="..."/></party>')
        return ()
    party, *others = parties
    for other in others:
        problems.add(other.source, "duplicate", f"a world has one party, and there is another at {party.source}")

    members = _members(reader, party)
    if members is None:
        return ()
    if sum(count for _, count in members) > limits.FIGHTERS:
        problems.add(party.source, "limit", f"a party may have at most {limits.FIGHTERS:,} members")
        return ()
    characters, repeats, heroes = reader.definitions["character"], Counter[str](), []
    for key in (key for key, count in members for _ in range(count)):
        repeats[key] += 1
        node = characters[key]
        id, name = numbered(node.text("id"), name_of(node), repeats[key], characters)
        heroes.append(Hero(id, name, key, "life" in node.values))
    if not any(hero.fights for hero in heroes):
        problems.add(party.source, "no-party", "the party needs a member with life")
    return tuple(heroes)


def _members(reader: Reader, party: Node) -> list[tuple[str, int]] | None:
    """Each character's key and count, or `None` after a mistake."""
    if team := party.get("team"):
        if party.children:
            reader.refuse(team, "bad-value", "a party has either a team or members of its own")
        if (key := reader.reference(team, "team")) is None:
            return None
        party = reader.definitions["team"][key]
    nodes = party.children
    entries = [(reader.reference(node["ref"], "character"), reader.constant(node["count"])) for node in nodes]
    members = [(key, int(max(count + limits.EPSILON, 0))) for key, count in entries if key and count is not None]
    return members if len(members) == len(entries) and not party.lost_children else None
