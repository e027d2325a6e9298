"""Reads characters and their attributes, teams and the party, and the foes and loot that are listed anywhere."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from typing import Any

from pegasus.world import limits
from pegasus.world.definitions import Character, Counted, Foes, Hero, Item, OneOf
from pegasus.world.effects import Odds
from pegasus.world.formula.scope import COUNT, FOE, HERO, LIVE, Scope
from pegasus.world.formula.tree import Call, Formula, Number, Read, Term, walk_terms
from pegasus.world.names import declaration_hint, key, keyword, name_repeat
from pegasus.world.nodes import Node
from pegasus.world.readers.cans import read_cans
from pegasus.world.readers.effects import read_triggers
from pegasus.world.readers.reader import Reader, name_of
from pegasus.world.readers.resists import read_resists
from pegasus.world.schema import ATTRIBUTES, HOSTILE_TARGETS, TAGS

# No attribute may have one of these ids, since formulas, metrics and stored tables use them beside attributes' ids.
_RESERVED = ("turns", "alive", "has", "survived", "dealt", "taken", "run", "visit", "place", "hero")


def read_characters(reader: Reader, heroes: Container[str]) -> dict[str, Character]:
    return {
        key: Character(
            id=node.text("id"),
            name=name_of(node),
            values=_read_values(reader, node, HERO if key in heroes else FOE),
            fights="life" in node.values,
            live=_live_values(reader, node),
            resists=tuple(read_resists(reader, node)),
            carries=tuple(_carries(reader, node, HERO if key in heroes else COUNT)),
            drops=read_entries(reader, node, {})[1],
            cans=tuple(read_cans(reader, node)),
            triggers=read_triggers(reader, node),
            source=node.source,
        )
        for key, node in reader.definitions["character"].items()
    }


def _carries(reader: Reader, character: Node, scope: Scope) -> Iterator[Counted]:
    for node in character.all("carry"):
        for carried in reader.counted([node], "item", scope):
            if (worn := reader.flag(node["worn"])) and "slot" not in reader.definitions["item"][carried.ref].values:
                reader.refuse(node["worn"], "bad-value", 'only an item with a slot="..." can be worn')
            yield replace(carried, worn=worn)


def check_carried(reader: Reader, foes: set[str], items: Mapping[str, Item]) -> None:
    """Refuses a foe that carries an item meant for enemies, since it would use the item on itself."""
    for carry in (carry for foe in sorted(foes) for carry in reader.definitions["character"][foe].all("carry")):
        item = items.get(key(carry.text("ref")))
        if item and item.target in HOSTILE_TARGETS:
            cause = "a foe uses what it carries on itself, and this item is for enemies; give the foe a <can>"
            reader.refuse(carry["ref"], "bad-value", cause)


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
    for ref in (ref for ref, count in members for _ in range(count)):
        repeats[ref] += 1
        node = characters[ref]
        id, name = name_repeat(node.text("id"), name_of(node), repeats[ref], characters)
        heroes.append(Hero(id, name, ref, "life" in node.values))
    if not any(hero.fights for hero in heroes):
        problems.add(party.source, "no-party", "the party needs a member with life")
    for join in (node for node in document.walk() if node.tag == "join"):
        if (joining := key(join.text("ref"))) in characters and not repeats[joining]:
            repeats[joining], node = 1, characters[joining]
            heroes.append(Hero(node.text("id"), name_of(node), joining, "life" in node.values, joins=True))
            if len(heroes) > limits.FIGHTERS:
                problems.stop(join.source, f"a party may have at most {limits.FIGHTERS:,} members")
    return tuple(heroes)


def _members(reader: Reader, party: Node) -> list[tuple[str, int]] | None:
    """Each character's key and count, or `None` after a mistake."""
    if team := party.get("team"):
        if party.children:
            reader.refuse(team, "bad-value", "a party has either a team or members of its own")
        if (ref := reader.reference(team, "team")) is None:
            return None
        party = reader.definitions["team"][ref]
    nodes = party.children
    entries = [(reader.reference(node["ref"], "character"), reader.constant(node["count"])) for node in nodes]
    members = [(key, int(max(count + limits.EPSILON, 0))) for key, count in entries if key and count is not None]
    return members if len(members) == len(entries) and not party.lost_children else None


def check_attributes(reader: Reader) -> None:
    """Reports the mistakes in each `<attribute>`."""
    for name, node in reader.definitions["attribute"].items():
        live, shared = reader.flag(node["live"]), reader.flag(node["shared"])
        if name == "life":
            reader.refuse(
                node["id"], "bad-id", "this is built in; only max_life, attack, defense and agility may be declared"
            )
        elif name not in ATTRIBUTES and (name in _RESERVED or keyword(name) in TAGS["character"].fields):
            reader.refuse(node["id"], "bad-id", "Pegasus uses this name beside a hero's attributes; choose another")
        elif shared and (live or name in ATTRIBUTES):
            reader.refuse(node["shared"], "bad-value", f"a {'live' if live else 'built-in'} attribute cannot be shared")
        reader.flag(node["secret"])
        reader.flag(node["quiet"])
        if default := node.get("default"):
            reader.formula(default, LIVE if live else FOE)


def _follows_life(reader: Reader, character: Node) -> bool:
    """Whether the character's `max_life` is just its first life, since neither it nor a default says otherwise."""
    declared = next(it.declaration for it in reader.attributes if it.id == "max_life")
    return "max-life" not in character.values and not (declared and declared.get("default"))


def _live_values(reader: Reader, character: Node) -> frozenset[str]:
    live = frozenset(attribute.id for attribute in reader.attributes if attribute.live)
    return live - {"max_life"} if _follows_life(reader, character) else live


def _read_values(reader: Reader, character: Node, scope: Scope) -> tuple[tuple[str, Formula], ...]:
    for name, value in character.values.items():
        if name not in TAGS["character"].fields and name not in reader.attributes and not reader.problems.unread:
            message, valid = f"<character> has no attribute '{name}'", [*reader.attributes.ids, "name", "like"]
            fix = declaration_hint(name.replace("-", "_"))
            reader.problems.unknown(value.source, "unknown-attribute", message, name, valid, fix)
    if "max-life" in character.values and "life" not in character.values:
        reader.refuse(character["max-life"], "missing-attribute", 'a character with max_life needs life="..." too')
    return tuple(_RollOrder(reader, character, scope))


class _RollOrder:
    """Reads a character's values, and yields them in the order in which they are rolled.

    Written values go in the order written, and may read only earlier ones. A default, a live value or any value of a
    character with `like` may read any other, which is then rolled before it.
    """

    def __init__(self, reader: Reader, character: Node, scope: Scope) -> None:
        self.reader, self.scope, self.live = reader, scope, _live_values(reader, character)
        self.follows_life = _follows_life(reader, character)
        self.values = {attribute.id: attribute.value_of(character) for attribute in reader.attributes}
        self.written = [attribute.id for name in character.values if (attribute := reader.attributes.get(name))]
        # The values that must keep to the written order.
        self.fixed = set() if "like" in character.values else set(self.written) - self.live
        self.run_dependent: set[str] = set()  # the live values that read more than the character's own
        self.term_counts: dict[str, int] = {}  # of each value yielded, with the live ones that it reads written out

    def __iter__(self) -> Iterator[tuple[str, Formula]]:
        for attribute in (*self.written, *self.values):
            yield from self._in_order(attribute, [])

    def _in_order(self, attribute: str, waiting: list[str]) -> Iterator[tuple[str, Formula]]:
        """Yields the values that this one reads, and then itself. `waiting` holds those that led here."""
        value = self.values[attribute]
        if attribute in waiting:
            circle = " -> ".join([*waiting[waiting.index(attribute) :], attribute])
            self.reader.refuse(value, "cycle", f"this value depends on itself: {circle}")
            return
        if attribute in self.term_counts:
            return
        scope = LIVE if attribute in self.live else self.scope
        if attribute in self.fixed:
            later = [name for name in self.written[self.written.index(attribute) :] if name in self.fixed]
            implied = ["max_life"] if "life" in later and self.follows_life else []
            scope = replace(scope, unrolled=(*later, *implied))
        formula = self.reader.formula(value, scope)
        terms = list(walk_terms(formula.term))
        read = [it.attribute for it in terms if isinstance(it, Read) and it.subject == "self"]
        for other in dict.fromkeys(read):
            if other in self.values:
                yield from self._in_order(other, [*waiting, attribute])
        run_value = next((other for other in read if other in self.run_dependent), None)
        if attribute in self.live and (run_value or any(map(_reads_the_run, terms))):
            self.run_dependent.add(attribute)
        elif run_value and not scope.in_run:
            self.reader.refuse(
                value, "bad-formula", f"self.{run_value} reads the run, so it means nothing in {scope.where}"
            )
        self.term_counts[attribute] = len(terms) + sum(
            self.term_counts.get(other, 0) for other in read if other in self.live
        )
        if attribute in self.live and self.term_counts[attribute] > limits.FORMULA_TERMS:
            cause = f"with the live attributes that it reads, a formula may have {limits.FORMULA_TERMS:,} terms at most"
            self.reader.refuse(value, "limit", cause)
            self.term_counts[attribute] = 0
        yield attribute, formula


def _reads_the_run(term: Term) -> bool:
    """Whether the term reads more than the character's own values."""
    if isinstance(term, Read):
        return term.subject != "self"
    return isinstance(term, Call) and term.function in ("has", "visits")


def read_entries(
    reader: Reader, holder: Node, teams: Mapping[str, tuple[Counted, ...]]
) -> tuple[tuple[Foes, ...], tuple[Counted, ...]]:
    """The foes and the loot of a place or a character, with those in a `<one-of>`."""
    foes, loot = [], []
    for node, entry in _entries(reader, holder):
        ref, team, count = node.get("ref"), node.get("team"), reader.formula(node["count"], COUNT)
        if node.tag == "loot":
            loot.append(Counted(reader.reference(node["ref"], "item") or "", count, **entry))
        elif holder.tag != "place":
            reader.problems.add(node.source, "unknown-tag", "a character's <one-of> holds <loot> and <nothing> only")
        elif bool(ref) == bool(team):
            reader.problems.add(node.source, "missing-attribute", '<foe> needs either ref="..." or team="..."')
        elif ref and (key := reader.reference(ref, "character")):
            foes.append(Foes(key, (Counted(key, replace(count, term=Number(1))),), count, **entry))
        elif team and (key := reader.reference(team, "team")):
            foes.append(Foes(key, teams[key], count, **entry))
    return tuple(foes), tuple(loot)


def _entries(reader: Reader, holder: Node) -> Iterator[tuple[Node, dict[str, Any]]]:
    """Each `<foe>` and `<loot>`, with the fields of its `Entry`."""
    for node in holder.children:
        if node.tag in ("foe", "loot"):
            if "weight" in node.values:
                reader.refuse(node["weight"], "bad-value", 'a weight counts only in a <one-of>; write chance="..."')
            yield node, {"odds": reader.odds(node, COUNT)}
        elif node.tag == "one-of":
            if not (node.children or node.lost_children):
                reader.problems.add(node.source, "bad-value", "<one-of> needs something to pick")
            odds = [reader.odds(child, COUNT) for child in node.children]
            weights = tuple(reader.formula(child["weight"], COUNT) for child in node.children)
            one_of = OneOf(weights, tuple(each.condition for each in odds), reader.odds(node, COUNT))
            for option, child in enumerate(node.children):
                if child.tag != "nothing":
                    yield child, {"odds": Odds(chance=odds[option].chance), "one_of": one_of, "option": option}
