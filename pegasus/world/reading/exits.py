"""Exits and locks. An exit may be declared at either end, or at both."""

from dataclasses import dataclass

from pegasus.world.model import Exit, Lock
from pegasus.world.nodes import Node
from pegasus.world.problems import Source
from pegasus.world.reading.reader import Reader


@dataclass
class _Passage:
    one_way: bool
    lock: Lock | None
    source: Source


def read_lock(reader: Reader, node: Node) -> Lock | None:
    requires, consumes = node.get("requires"), reader.flag(node["consumes"])
    if requires is None:
        if consumes:
            reader.refuse(node["consumes"], "missing-attribute", 'say what it spends, with requires="..."')
        return None
    items = reader.references(requires, "item")
    if len(set(items)) < len(items):
        reader.refuse(requires, "duplicate", "a lock takes one of each item, so list each once")
    return Lock(tuple(items), consumes, requires.source) if items else None


def read_exits(reader: Reader) -> dict[str, tuple[Exit, ...]]:
    """Each place's own exits as written, then those declared at their other end."""
    places = reader.definitions["place"]
    ways: dict[str, dict[str, _Passage]] = {here: {} for here in places}
    for here, place in places.items():
        for node in place.all("exit"):
            to = reader.reference(node["to"], "place")
            passage = _Passage(reader.flag(node["one-way"]), read_lock(reader, node), node.source)
            if to is not None:
                facing = ways[to].get(here)
                # Two one-way exits that face each other are two exits, each with its own lock.
                apart = facing is not None and facing.one_way and passage.one_way
                twin = ways[here].get(to) or (None if apart else facing)
                ways[here][to] = _merged(reader, twin, passage) if twin else passage
    for here in places:
        for to, passage in ways[here].items():
            if not passage.one_way:
                ways[to].setdefault(here, passage)
    return {here: tuple(Exit(to, passage.lock) for to, passage in ways[here].items()) for here in places}


def _merged(reader: Reader, first: _Passage, second: _Passage) -> _Passage:
    def refuse(difference: str) -> None:
        message = f"this exit is also declared at {first.source}, and the two disagree on {difference}"
        reader.problems.add(second.source, "exit-conflict", message)

    if first.one_way != second.one_way:
        refuse("whether it is one-way")
    one, other = first.lock, second.lock
    if one and other and (set(one.items), one.consumes) != (set(other.items), other.consumes):
        refuse("its lock")
    first.lock = one or other
    return first
