"""Overrides and scenarios: edits to a document, made before it is built."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from pegasus.world import document as documents
from pegasus.world import inheritance, limits, paths
from pegasus.world.formula.parser import FormulaError, parse
from pegasus.world.formula.tree import Call, Name, Read
from pegasus.world.model import BASE
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems, Source
from pegasus.world.schema import Kind
from pegasus.world.xml import as_xml_text

_OVERRIDE = re.compile(r"([^=]+?)\s*([-+*]?)=(.*)", re.DOTALL)
_OPERATORS = {"value": "", "add": "+", "multiply": "*"}


@dataclass(frozen=True)
class Change:
    path: str
    operator: str  # empty to replace
    text: str
    source: Source


def override(text: str, problems: Problems) -> list[Change]:
    """The change that `--set text` asks for, if it is well formed."""
    source, found = Source(f"--set {text}"), _OVERRIDE.fullmatch(text)
    if found is None or as_xml_text(text) != text:
        problems.add(source, "bad-override", "write PATH=VALUE, PATH+=VALUE, PATH-=VALUE or PATH*=VALUE")
        return []
    return [Change(found[1], found[2], found[3].strip(), source)]


def scenario(document: Node, name: str, problems: Problems) -> list[Change]:
    """A scenario's changes, after those of the scenarios that it is `like`."""
    return _scenario(
        inheritance.by_id(document, "scenario"), Value("scenario", name, Source(document.source.file)), problems
    )


def try_scenarios(document: Node, problems: Problems) -> None:
    """Reports the mistakes in every scenario, and leaves the document as it was."""
    defined = inheritance.by_id(document, "scenario")
    if defined:
        known = WrittenValues(document)
        for node in defined.values():
            _apply(known, _scenario(defined, node["id"], problems), problems)
            known.restore()


def _scenario(defined: dict[str, Node], first: Value, problems: Problems) -> list[Change]:
    chain: list[Node] = []
    wanted: Value | None = first
    while wanted and key(wanted.text) != BASE:
        node = defined.get(key(wanted.text))
        if node is None:
            valid = [BASE, *(other.text("id") for other in defined.values())]
            problems.unknown(wanted.source, "unknown-id", f"there is no scenario '{wanted.text}'", wanted.text, valid)
            break
        if node in chain:
            problems.add(wanted.source, "cycle", f"the scenario '{wanted.text}' depends on itself")
            break
        if len(chain) > limits.LIKE_DEPTH:
            problems.stop(first.source, f"like may reach at most {limits.LIKE_DEPTH} deep")
        chain.append(node)
        wanted = node.get("like")
    return [change for node in reversed(chain) for child in node.children for change in _changes(child, problems)]


def _changes(node: Node, problems: Problems) -> list[Change]:
    if node.tag == "settings":
        return [Change(f"settings.{name}", "", value.text, value.source) for name, value in node.values.items()]
    given = [name for name in _OPERATORS if name in node.values]
    if len(given) != 1:
        problems.add(node.source, "bad-override", "<set> needs exactly one of value, add and multiply")
        return []
    return [Change(node.text("path"), _OPERATORS[given[0]], node.text(given[0]), node.source)]


def apply(document: Node, changes: list[Change], problems: Problems) -> None:
    if changes:
        _apply(WrittenValues(document), changes, problems)


def _apply(known: "WrittenValues", changes: list[Change], problems: Problems) -> None:
    for change in changes:
        try:
            slots = known.index.resolve(change.path)
            # A long formula takes about a step's time for every few characters.
            known.count(len(slots) * (1 + len(change.text) // 20), change.source, problems)
            texts = [_wrapped(known, slot, change) if change.operator else change.text for slot in slots]
            wanted = {slot.node: Value(slot.name, text, change.source) for slot, text in zip(slots, texts, strict=True)}
            if "*" in change.path:
                _put_all(known, slots[0].name, wanted)
            else:
                _put(known, slots[0].node, wanted[slots[0].node])
        except paths.PathError as error:
            problems.add(change.source, "bad-path", str(error))
        except FormulaError as error:
            problems.add(change.source, "bad-formula", str(error))
        known.count(0, change.source, problems)


class WrittenValues:
    """What a node's values come to, with `like` and the defaults."""

    def __init__(self, document: Node) -> None:
        self.index = paths.Index(document)
        self._attributes = self.index.attributes
        self.before: dict[Node, dict[str, Value]] = {}  # of each node that was changed

    def restore(self) -> None:
        for node, values in self.before.items():
            node.values = values
        self.before.clear()

    def count(self, steps: int, source: Source, problems: Problems) -> None:
        problems.count(limits.CHANGE_STEPS, self.index.steps + steps, source)
        self.index.steps = 0

    def generation(self, node: Node) -> int:
        return len(self.index.line(node))

    def of(self, node: Node, name: str) -> Value | None:
        node = Node(node.tag, node.source, inheritance.inherited(self.index.line(node)))
        attribute = self._attributes.get(name) if node.tag == "character" else None
        if attribute and (name not in ("life", "max-life") or "life" in node.values):
            return attribute.of(node)
        if name == "max-moves" and name not in node.values:
            return Value(name, str(documents.default_max_moves(self.index.document)), node.source)
        if name == "damage-taken" and name not in node.values:
            return Value(name, "amount", node.source)
        if node.tag == "attribute" and name == "default" and (declared := self._attributes.get(node.text("id"))):
            return declared.of(Node("character", node.source))
        return node.get(name)


def _put_all(known: WrittenValues, name: str, wanted: dict[Node, Value]) -> None:
    """Changes each once, and no other: `foe.*` may name what a hero is like, and what other foes are like."""
    tag = next(iter(wanted)).tag
    heirs = [node for node in known.index.by_tag[tag] if "like" in node.values and node not in wanted]
    wanted |= {node: value for node in heirs if (value := known.of(node, name))}
    for node in sorted(wanted, key=known.generation):
        now = known.of(node, name)
        if now is None or now.text != wanted[node].text or "like" not in node.values:
            _put(known, node, replace(wanted[node], name=name))


def _wrapped(known: WrittenValues, slot: paths.Slot, change: Change) -> str:
    if slot.kind is not Kind.FORMULA:
        raise paths.PathError(f"{slot.path} is not a number, so it can only be replaced")
    old = known.of(slot.node, slot.name)
    if old is None:
        raise paths.PathError(f"{slot.path} has no value to build on; set it with =")
    text = old.text
    known.index.steps += len(text) // 20
    # Each side alone, since brackets would hide a trap such as 4-7.
    parse(change.text)
    try:
        parse(text)
    except FormulaError as error:
        raise FormulaError(f"cannot build on {old}: {error}") from None
    return f"({text}) {change.operator} ({change.text})"


def _put(known: WrittenValues, node: Node, value: Value) -> None:
    if node not in known.before:
        known.before[node], node.values = node.values, dict(node.values)
    if node.tag != "character" or value.name in node.values:
        node.values[value.name] = value
        return
    # A character's values are rolled in order, and the written ones may read the default that this one replaces.
    # So it goes as early as it can: just after those that it reads itself.
    read = _own_attributes_in(known.index, value.text)
    if "max-life" in read:
        read.add("life")
    values = list(node.values.items())
    at = max((position for position, (name, _) in enumerate(values, 1) if name in read), default=0)
    node.values = dict([*values[:at], (value.name, value), *values[at:]])


def _own_attributes_in(index: paths.Index, formula: str) -> set[str]:
    seen: set[str] = set()
    read: set[str] = set()
    with suppress(FormulaError):  # the reader reports it
        terms = [parse(formula)]
        while terms:
            index.steps += 1
            match terms.pop():
                case Read("self", attribute):
                    read.add(keyword(attribute))
                case Call(_, arguments):
                    terms += arguments
                case Name(name) if name not in seen:
                    seen.add(name)
                    terms += [parse(node.text("value")) for node in index.by_id[name] if node.tag == "param"]
    return read
