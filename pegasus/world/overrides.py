"""Overrides, from `--set` or from a scenario: edits to a document, made before the model is built from it."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from pegasus.world import inheritance, limits, paths
from pegasus.world.formula.parser import parse
from pegasus.world.formula.tree import Call, FormulaError, Name, Read
from pegasus.world.model import BASE
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems, Source
from pegasus.world.schema import FieldKind, default_max_moves
from pegasus.world.xml import as_xml_text

_OVERRIDE = re.compile(r"([^=]+?)\s*([-+*]?)=(.*)", re.DOTALL)
_OPERATORS = {"value": "", "add": "+", "multiply": "*"}  # by the XML attribute of <set>
_CHARACTERS_PER_STEP = 20  # handling this much of a formula takes about as long as one step along a path


@dataclass(frozen=True)
class Override:
    path: str
    operator: str  # +, - or *; empty to replace the value
    text: str
    source: Source


def parse_override(text: str, problems: Problems) -> list[Override]:
    """The change that `--set text` asks for, or none after reporting that it is malformed."""
    source, found = Source(f"--set {text}"), _OVERRIDE.fullmatch(text)
    if found is None or as_xml_text(text) != text:
        problems.add(source, "bad-override", "write PATH=VALUE, PATH+=VALUE, PATH-=VALUE or PATH*=VALUE")
        return []
    return [Override(found[1], found[2], found[3].strip(), source)]


def of_scenario(document: Node, name: str, problems: Problems) -> list[Override]:
    """A scenario's changes, after those of the scenarios that it is `like`."""
    wanted = Value("scenario", name, Source(document.source.file))
    return _scenario_changes(inheritance.by_id(document, "scenario"), wanted, problems)


def apply(document: Node, changes: list[Override], problems: Problems) -> None:
    """Edits the document in place."""
    if changes:
        _Editor(document, problems).apply(changes)


def check_scenarios(document: Node, problems: Problems) -> None:
    """Reports the mistakes in every scenario, and leaves the document as it was."""
    defined = inheritance.by_id(document, "scenario")
    if defined:
        editor = _Editor(document, problems)
        for node in defined.values():
            editor.apply(_scenario_changes(defined, node["id"], problems))
            editor.undo()


def _scenario_changes(defined: dict[str, Node], first: Value, problems: Problems) -> list[Override]:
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
    return [change for node in reversed(chain) for child in node.children for change in _changes_in(child, problems)]


def _changes_in(node: Node, problems: Problems) -> list[Override]:
    """The changes that one `<set>` or `<settings>` of a scenario asks for."""
    if node.tag == "settings":
        return [Override(f"settings.{name}", "", value.text, value.source) for name, value in node.values.items()]
    given = [name for name in _OPERATORS if name in node.values]
    if len(given) != 1:
        problems.add(node.source, "bad-override", "<set> needs exactly one of value, add and multiply")
        return []
    return [Override(node.text("path"), _OPERATORS[given[0]], node.text(given[0]), node.source)]


class EffectiveValues:
    """Looks up the value that a node has in effect: its own, else the one from `like`, else the default."""

    def __init__(self, document: Node) -> None:
        self.index = paths.Index(document)

    def of(self, node: Node, name: str) -> Value | None:
        attributes = self.index.attributes
        node = Node(node.tag, node.source, inheritance.inherited(self.index.lineage(node)))
        attribute = attributes.get(name) if node.tag == "character" else None
        if attribute and (name not in ("life", "max-life") or "life" in node.values):
            return attribute.value_of(node)
        if name == "max-moves" and name not in node.values:
            return Value(name, str(default_max_moves(len(self.index.document.all("place")))), node.source)
        if name == "damage-taken" and name not in node.values:
            return Value(name, "amount", node.source)
        if node.tag == "attribute" and name == "default" and (declared := attributes.get(node.text("id"))):
            return declared.value_of(Node("character", node.source))
        return node.get(name)


class _Editor:
    """Makes changes to a document, and can take them back."""

    def __init__(self, document: Node, problems: Problems) -> None:
        self.current, self.problems = EffectiveValues(document), problems
        self.index = self.current.index
        self.originals: dict[Node, dict[str, Value]] = {}  # the values that each changed node had at first

    def apply(self, changes: list[Override]) -> None:
        for change in changes:
            try:
                self._apply(change)
            except paths.PathError as error:
                self.problems.add(change.source, "bad-path", str(error))
            except FormulaError as error:
                self.problems.add(change.source, "bad-formula", str(error))
            self._count_steps(change.source)

    def undo(self) -> None:
        for node, values in self.originals.items():
            node.values = values
        self.originals.clear()

    def _apply(self, change: Override) -> None:
        slots = self.index.resolve(change.path)
        self.index.steps += len(slots) * (1 + len(change.text) // _CHARACTERS_PER_STEP)
        self._count_steps(change.source)
        texts = [self._combined(slot, change) if change.operator else change.text for slot in slots]
        wanted = {
            slot.node: Value(slot.name, text, _source_at(slot, change)) for slot, text in zip(slots, texts, strict=True)
        }
        wanted = {node: self.index.row_names.with_ids(node, value, self.problems) for node, value in wanted.items()}
        if "*" in change.path:
            self._put_all(slots[0].name, wanted)
        else:
            self._put(slots[0].node, wanted[slots[0].node])

    def _count_steps(self, source: Source) -> None:
        """Counts the work since the last call against the limit."""
        self.problems.count(limits.CHANGE_STEPS, self.index.steps, source)
        self.index.steps = 0

    def _combined(self, slot: paths.Slot, change: Override) -> str:
        """The formula that adds to the slot's value, subtracts from it or multiplies it."""
        if slot.kind is not FieldKind.FORMULA:
            raise paths.PathError(f"{slot.path} is not a number, so it can only be replaced")
        old = self.current.of(slot.node, slot.name)
        if old is None:
            raise paths.PathError(f"{slot.path} has no value to build on; set it with =")
        self.index.steps += len(old.text) // _CHARACTERS_PER_STEP
        # Each side is parsed alone, since in brackets a mistake such as 4-7 for a range would pass.
        parse(change.text)
        try:
            parse(old.text)
        except FormulaError as error:
            raise FormulaError(f"cannot build on {old}: {error}") from None
        return f"({old.text}) {change.operator} ({change.text})"

    def _put_all(self, name: str, wanted: dict[Node, Value]) -> None:
        """Gives each node its wanted value, and keeps `like` from passing the change on to any other.

        For example, `foe.*` may name a foe that a hero is like. That hero then has its old value written out.
        """
        tag = next(iter(wanted)).tag
        heirs = [node for node in self.index.by_tag[tag] if "like" in node.values and node not in wanted]
        wanted |= {node: value for node in heirs if (value := self.current.of(node, name))}
        # Parents go first, so that an heir that then inherits the right value can be left alone.
        for node in sorted(wanted, key=lambda node: len(self.index.lineage(node))):
            now = self.current.of(node, name)
            if now is None or now.text != wanted[node].text or "like" not in node.values:
                self._put(node, replace(wanted[node], name=name))

    def _put(self, node: Node, value: Value) -> None:
        if node not in self.originals:
            self.originals[node], node.values = node.values, dict(node.values)
        if node.tag != "character" or value.name in node.values:
            node.values[value.name] = value
            return
        # A character's values are rolled in order, and the written ones may read the default that this one replaces.
        # So it goes as early as it can: just after those that it reads itself.
        read = _own_attributes_in(self.index, value.text)
        if "max-life" in read:
            read.add("life")
        values = list(node.values.items())
        at = max((position for position, (name, _) in enumerate(values, 1) if name in read), default=0)
        node.values = dict([*values[:at], (value.name, value), *values[at:]])


def _source_at(slot: paths.Slot, change: Override) -> Source:
    """A figure of a game's editor keeps its name there, whatever its value."""
    spot = slot.node.values[slot.name].source.spot if slot.name in slot.node.values else None
    return replace(change.source, spot=spot) if spot and spot.is_figure else change.source


def _own_attributes_in(index: paths.Index, formula: str) -> set[str]:
    """The attributes of `self` that a formula reads, directly or through params."""
    seen: set[str] = set()
    read: set[str] = set()
    with suppress(FormulaError):  # a bad formula is reported later, when the model is built
        terms = [parse(formula, index.names_like_dice)]
        while terms:
            index.steps += 1
            match terms.pop():
                case Read("self", attribute):
                    read.add(keyword(attribute))
                case Call(_, arguments):
                    terms += arguments
                case Name(name) if name not in seen:
                    seen.add(name)
                    terms += [
                        parse(node.text("value"), index.names_like_dice)
                        for node in index.by_id[name]
                        if node.tag == "param"
                    ]
    return read
