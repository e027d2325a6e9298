"""Items and their effects."""

from pegasus.world.formula.scope import ITEM
from pegasus.world.model import Change, Effect, Heal, Item
from pegasus.world.names import key
from pegasus.world.nodes import Node
from pegasus.world.reading.reader import Reader, name_of
from pegasus.world.schema import ATTRIBUTES


def read_items(reader: Reader) -> dict[str, Item]:
    return {
        name: Item(node.text("id"), name_of(node), tuple(_effect(reader, child) for child in node.children))
        for name, node in reader.definitions["item"].items()
    }


def _effect(reader: Reader, node: Node) -> Effect:
    if node.tag == "heal":
        return Heal(reader.formula(node["amount"], ITEM))
    written, battles = node["attribute"], node.get("battles")
    attribute = key(written.text).replace("-", "_")
    if attribute not in ATTRIBUTES:
        message = f"there is no attribute '{written.text}'"
        reader.problems.unknown(written.source, "unknown-attribute", message, attribute, ATTRIBUTES)
    return Change(attribute, reader.formula(node["by"], ITEM), reader.formula(battles, ITEM) if battles else None)
