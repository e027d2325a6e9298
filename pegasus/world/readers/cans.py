"""Reads `<can>`s: the lists of actions that characters, worn items and statuses hold."""

from collections.abc import Iterator

from pegasus.world.definitions import Can
from pegasus.world.formula.scope import ACTION, ACTOR, CHOOSER
from pegasus.world.model import STRIKE
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node
from pegasus.world.readers.reader import Reader, words
from pegasus.world.schema import USES


def read_cans(reader: Reader, owner: Node) -> Iterator[Can]:
    for node in owner.all("can"):
        if ("action" in node.values) == ("item" in node.values):
            reader.problems.add(node.source, "missing-attribute", '<can> needs either action="..." or item="..."')
            continue
        is_action = "action" in node.values and key(node.text("action")) != STRIKE
        can = Can(
            action=(reader.reference(node["action"], "action") if is_action else None) or STRIKE,
            odds=reader.odds(node, ACTION, ACTOR),
            free=reader.flag(node["free"]),
            use=reader.keywords(node["use"], [use for use in USES if use != "on-pickup"]),
            prefer=reader.optional_formula(node, "prefer", ACTION),
            forced=reader.flag(node["forced"]),
            item=_item(reader, node) if "item" in node.values else None,
            weight=reader.optional_formula(node, "weight", CHOOSER),
            repeat=reader.flag(node["repeat"]),
            source=node.source,
        )
        _check(reader, node, can, owner.tag == "status")
        yield can


def _item(reader: Reader, can: Node) -> str | None:
    name = reader.reference(can["item"], "item")
    if name and "in-battle" not in map(keyword, words(reader.definitions["item"][name]["use"])):
        reader.refuse(can["item"], "bad-value", 'this item is not for battle; give it use="in-battle"')
    return name


def _check(reader: Reader, node: Node, can: Can, is_in_status: bool) -> None:
    if can.repeat and not can.free:
        reader.refuse(node["repeat"], "missing-attribute", 'only a free action can repeat; add free="true"')
    if can.weight and can.odds.chance:
        reader.refuse(node["chance"], "bad-value", "a <can> has either a weight or a chance")
    for_battle = {"in a status": is_in_status, "with an item": can.item, "with a weight": can.weight}
    for what, is_so in (for_battle | {"that repeats": can.repeat}).items():
        if is_so and can.use - {"in-battle"}:
            reader.refuse(node["use"], "bad-value", f"a <can> {what} is only for battle; write another for this")
            return
