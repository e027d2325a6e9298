"""How definitions build on others: `extends` adds to a definition, and `like` starts a new one from it."""

from collections.abc import Mapping
from dataclasses import replace

from pegasus.world import limits
from pegasus.world.names import key
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems

HEIRS = ("character", "item", "action", "status", "place")  # the tags that take `like`
_NOT_INHERITED = ("id", "name", "note", "like")


def merge_extensions(content: list[Node], problems: Problems) -> list[Node]:
    """Merges each extension into the definition that it extends, and returns the content without the extensions."""
    extensions = [node for node in content if key(node.text("extends")) == "true"]
    kept = [node for node in content if key(node.text("extends")) != "true"]
    defined = {(node.tag, key(node.text("id"))): node for node in reversed(kept)}
    for node in extensions:
        id = node.text("id")
        if original := defined.get((node.tag, key(id))):
            original.values |= {name: value for name, value in node.values.items() if name not in ("id", "extends")}
            original.children += node.children
        elif not problems.unread:
            others = (other.text("id") for other in kept if other.tag == node.tag)
            problems.unknown(node.source, "unknown-id", f"there is no {node.tag} '{id}' to extend", id, others)
    return kept


def by_id(document: Node, tag: str) -> dict[str, Node]:
    return {key(node.text("id")): node for node in document.all(tag)}


def heirs(document: Node) -> dict[str, dict[str, Node]]:
    """The definitions that may use `like` or be named by it, by tag and then by key."""
    return {tag: by_id(document, tag) for tag in HEIRS}


def lineage(node: Node, definitions: Mapping[str, Node]) -> list[Node]:
    """The definition, the one that it is like, and so on. It ends early at an unknown id, a circle or the limit."""
    line = [node]
    while len(line) <= limits.LIKE_DEPTH and "like" in line[-1].values:
        parent = definitions.get(key(line[-1].text("like")))
        if parent is None or parent in line:
            break
        line.append(parent)
    return line


def flattened(node: Node, definitions: Mapping[str, Node]) -> Node:
    """The definition with all that it inherits. Its own values win, and its own children come first."""
    line = lineage(node, definitions)
    if len(line) == 1:
        return node
    children = node.children + [child for parent in line[1:] for child in passed_on(parent)]
    return replace(node, values=inherited(line), children=children)


def passed_on(parent: Node) -> list[Node]:
    """The children that its heirs get. Exits are not among them: a place that is like it lies elsewhere on the map."""
    return [child for child in parent.children if child.tag != "exit"]


def inherited(line: list[Node]) -> dict[str, Value]:
    """The values of the first definition in a lineage, with those that it inherits."""
    values = {
        name: value for each in reversed(line) for name, value in each.values.items() if name not in _NOT_INHERITED
    }
    return values | line[0].values
