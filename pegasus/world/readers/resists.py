"""Reads `<resist>`s, and the types of damage that they and `<damage>` name."""

from collections.abc import Iterator

from pegasus.world import limits
from pegasus.world.definitions import Resist
from pegasus.world.formula.scope import RESIST
from pegasus.world.names import is_id, key
from pegasus.world.nodes import Node
from pegasus.world.readers.reader import Reader, words


def read_resists(reader: Reader, owner: Node) -> Iterator[Resist]:
    for node in owner.all("resist"):
        if ("type" in node.values) == ("status" in node.values):
            reader.problems.add(node.source, "missing-attribute", '<resist> needs either type="..." or status="..."')
        status = reader.reference(node["status"], "status") if "status" in node.values else None
        factor = reader.formula(node["factor"], RESIST)
        if (factor.constant or 0) < 0:
            reader.refuse(node["factor"], "bad-value", "a factor is the share that gets through, from 0% up")
        yield Resist(read_types(reader, node), status, factor)


def read_types(reader: Reader, node: Node) -> frozenset[str]:
    if "type" not in node.values:
        return frozenset()
    types = frozenset(map(key, words(node["type"])))
    if not (types and all(map(is_id, types))):
        reader.refuse(node["type"], "bad-value", "write one or more words of letters, digits, _ and -")
    return types


def check_damage_types(reader: Reader, document: Node) -> None:
    """A blow's types are the bits of one number, so there can only be so many."""
    types: set[str] = set()
    for node in document.walk():
        if node.tag == "damage" and "type" in node.values:
            types.update(map(key, words(node["type"])))
            reader.problems.check_limit(limits.DAMAGE_TYPES, len(types), node.source)
