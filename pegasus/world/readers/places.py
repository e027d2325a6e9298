"""Reads the places, with their shops, choices, locks and exits. An exit may be written at either end, or at both."""

from dataclasses import dataclass

from pegasus.world import limits
from pegasus.world.definitions import Choose, Exit, Lock, Offer, Option, Place
from pegasus.world.formula.scope import OPENING, PLACE
from pegasus.world.formula.tree import Formula
from pegasus.world.names import is_id, key
from pegasus.world.nodes import Node
from pegasus.world.problems import Source
from pegasus.world.readers.characters import read_entries, read_teams
from pegasus.world.readers.effects import read_option_effects, read_triggers
from pegasus.world.readers.reader import Reader, name_of, read_optional_strategy


def read_places(reader: Reader) -> dict[str, Place]:
    teams, exits, places = read_teams(reader), _read_exits(reader), {}
    for name, node in reader.definitions["place"].items():
        foes, loot = read_entries(reader, node, teams)
        chooses, every = tuple(_choose(reader, choose) for choose in node.all("choose")), _every(reader, node)
        places[name] = Place(
            id=node.text("id"),
            name=name_of(node),
            foes=foes,
            loot=loot,
            exits=exits[name],
            lock=_read_lock(reader, node),
            respawn=reader.flag(node["respawn"]) or every is not None,
            forced=reader.flag(node["forced"]),
            offers=tuple(_offer(reader, offer) for offer in node.all("offer")),
            chooses=chooses,
            triggers=(*read_triggers(reader, node), *(it.trigger for choose in chooses for it in choose.options)),
            battle=read_optional_strategy(reader, node, "battle"),
            movement=read_optional_strategy(reader, node, "movement"),
            foes_first=reader.optional_formula(node, "foes-first", OPENING),
            seconds=reader.optional_formula(node, "seconds", PLACE),
            steps=reader.optional_formula(node, "steps", PLACE),
            every=every,
            source=node.source,
        )
    return places


def _every(reader: Reader, place: Node) -> Formula | None:
    if "every" in place.values and "steps" not in place.values:
        reader.refuse(place["every"], "missing-attribute", 'say how far the party walks here, with steps="..."')
    for one_of in place.all("one-of") if "every" in place.values else ():
        if one_of.all("foe") and one_of.all("loot"):
            cause = "with every, foes are drawn for each encounter and loot only once; give each a <one-of> of its own"
            reader.problems.add(one_of.source, "bad-value", cause)
    return reader.optional_formula(place, "every", PLACE)


def _choose(reader: Reader, node: Node) -> Choose:
    first_with: dict[str, Node] = {}
    for option in node.children:
        id = option["id"]
        if not is_id(key(id.text)) or len(id.text) > limits.ID_LENGTH:
            cause = f"an id holds only letters, digits, _ and -, {limits.ID_LENGTH} at most; free text goes in name"
            reader.refuse(id, "bad-id", cause)
        elif (first := first_with.setdefault(key(id.text), option)) is not option:
            reader.refuse(id, "duplicate", f"this <choose> has that option already, at {first.source}")
    if not node.children and not node.lost_children:
        reader.problems.add(node.source, "missing-attribute", '<choose> needs an <option id="...">')
    return Choose(
        options=tuple(_option(reader, option) for option in node.children),
        draw=reader.optional_formula(node, "draw", PLACE),
        take=reader.formula(node["take"], PLACE),
        optional=reader.flag(node["optional"]),
        repeat=reader.flag(node["repeat"]),
    )


def _option(reader: Reader, node: Node) -> Option:
    condition, prefer = (reader.optional_formula(node, name, PLACE) for name in ("if", "prefer"))
    weight = reader.formula(node["weight"], PLACE)
    return Option(node.text("id"), condition, prefer, weight, read_option_effects(reader, node))


def _offer(reader: Reader, node: Node) -> Offer:
    price, count = (reader.formula(node[name], PLACE) for name in ("price", "count"))
    condition, prefer = (reader.optional_formula(node, name, PLACE) for name in ("if", "prefer"))
    return Offer(reader.reference(node["ref"], "item") or "", price, count, condition, prefer)


def _read_lock(reader: Reader, node: Node) -> Lock | None:
    requires, consumes = node.get("requires"), reader.flag(node["consumes"])
    if requires is None:
        if consumes:
            reader.refuse(node["consumes"], "missing-attribute", 'say what it spends, with requires="..."')
        return None
    items = reader.references(requires, "item")
    if len(set(items)) < len(items):
        reader.refuse(requires, "duplicate", "a lock takes one of each item, so list each once")
    return Lock(tuple(items), consumes, requires.source) if items else None


@dataclass
class _WrittenExit:
    """One `<exit>`, before it is matched with any that is written at its other end."""

    one_way: bool
    lock: Lock | None
    source: Source
    name: str
    condition: Formula | None
    weight: Formula | None
    prefer: Formula | None


def _read_exits(reader: Reader) -> dict[str, tuple[Exit, ...]]:
    """Each place's own exits as written, then the ways back along those that are written only at their other end."""
    places = reader.definitions["place"]
    written: list[tuple[str, str, _WrittenExit]] = []
    between: dict[tuple[str, str], list[_WrittenExit]] = {}
    for here, place in places.items():
        for node in place.all("exit"):
            to = reader.reference(node["to"], "place")
            formulas = [reader.optional_formula(node, name, PLACE) for name in ("if", "weight", "prefer")]
            one_way, lock = reader.flag(node["one-way"]), _read_lock(reader, node)
            exit = _WrittenExit(one_way, lock, node.source, name_of(node), *formulas)
            if to is not None:
                written.append((here, to, exit))
                between.setdefault((here, to), []).append(exit)

    for (here, to), near in between.items():
        if here < to and (far := between.get((to, here))):
            _merge(reader, near, far)
    exits: dict[str, list[Exit]] = {here: [] for here in places}
    for here, to, exit in written:
        exits[here].append(Exit(to, exit.lock, exit.source, exit.condition, exit.weight, exit.prefer, exit.name))
    for here, to, exit in written:
        if not exit.one_way and (to, here) not in between:
            exits[to].append(Exit(here, exit.lock, exit.source, name=exit.name))
    return {here: tuple(ways) for here, ways in exits.items()}


def _merge(reader: Reader, near: list[_WrittenExit], far: list[_WrittenExit]) -> None:
    """Makes one exit of what two places declare towards each other. One-way exits stay apart, each with its lock."""
    if all(exit.one_way for exit in near + far):
        return
    first, second = sorted((near[0], far[0]), key=lambda exit: exit.source.line or 0)
    one, other = first.lock, second.lock
    if len(near + far) > 2:
        conflict = "it is unclear which of several is meant; declare them all at one end"
    elif first.one_way != second.one_way:
        conflict = "the two disagree on whether it is one-way"
    elif one and other and (set(one.items), one.consumes) != (set(other.items), other.consumes):
        conflict = "the two disagree on its lock"
    else:
        first.lock = second.lock = one or other
        return
    reader.problems.add(second.source, "exit-conflict", f"this exit is also declared at {first.source}, and {conflict}")
