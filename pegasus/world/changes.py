"""Overrides and scenarios: edits to a document, made before it is built."""

import re
from contextlib import suppress
from dataclasses import dataclass

from pegasus.world import document as documents
from pegasus.world import paths
from pegasus.world.formula.parser import parse
from pegasus.world.formula.tokens import FormulaError
from pegasus.world.formula.tree import Call, Name, Read
from pegasus.world.model import BASE
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems, Source
from pegasus.world.schema import TAGS, Kind

_OVERRIDE = re.compile(r"([^=]+?)\s*([-+*]?)=(.*)", re.DOTALL)
_OPERATORS = {"value": "", "add": "+", "multiply": "*"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Change:
    path: str
    operator: str  # empty to replace
    text: str
    source: Source


def as_xml_text(text: str) -> str:
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)


def override(text: str, problems: Problems) -> list[Change]:
    """The change that `--set text` asks for, if it is well formed."""
    source, found = Source(f"--set {text}"), _OVERRIDE.fullmatch(text)
    if found is None or as_xml_text(text) != text:
        problems.add(source, "bad-override", "write PATH=VALUE, PATH+=VALUE, PATH-=VALUE or PATH*=VALUE")
        return []
    return [Change(found[1], found[2], found[3].strip(), source)]


def scenario(document: Node, name: str, problems: Problems) -> list[Change]:
    """A scenario's changes, after those of the scenarios that it is `like`."""
    defined = {key(node.text("id")): node for node in document.all("scenario")}
    chain: list[Node] = []
    wanted: Value | None = Value("scenario", name, Source(document.source.file))
    while wanted and key(wanted.text) != BASE:
        node = defined.get(key(wanted.text))
        if node is None:
            valid = [BASE, *(other.text("id") for other in defined.values())]
            problems.unknown(wanted.source, "unknown-id", f"there is no scenario '{wanted.text}'", wanted.text, valid)
            break
        if node in chain:
            problems.add(wanted.source, "cycle", f"the scenario '{wanted.text}' depends on itself")
            break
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
    for change in changes:
        try:
            for slot in paths.resolve(document, change.path):
                text = _wrapped(document, slot, change) if change.operator else change.text
                _put(document, slot, Value(slot.name, text, change.source))
        except paths.PathError as error:
            problems.add(change.source, "bad-path", str(error))
        except FormulaError as error:
            problems.add(change.source, "bad-formula", str(error))


def _wrapped(document: Node, slot: paths.Slot, change: Change) -> str:
    if TAGS[slot.node.tag].fields[slot.name].kind is not Kind.FORMULA:
        raise paths.PathError(f"{slot.path} is not a number, so it can only be replaced")
    old = slot.node.get(slot.name)
    text = old.text if old else _implied(document, slot)
    # Each side alone, since brackets would hide a trap such as 4-7.
    parse(change.text)
    try:
        parse(text)
    except FormulaError as error:
        raise FormulaError(f"cannot build on {old}: {error}") from None
    return f"({text}) {change.operator} ({change.text})"


def _implied(document: Node, slot: paths.Slot) -> str:
    """The defaults that depend on the rest of the world."""
    if slot.name == "max-moves":
        return str(documents.default_max_moves(document))
    if slot.name == "max-life" and "life" in slot.node.values:
        return "self.life"
    raise paths.PathError(f"{slot.path} has no value to build on; set it with =")


def _put(document: Node, slot: paths.Slot, value: Value) -> None:
    if slot.node.tag != "character" or slot.name in slot.node.values:
        slot.node.values[slot.name] = value
        return
    # A character's values are rolled in order, and the written ones may read the default that this one replaces.
    # So it goes as early as it can: just after those that it reads itself.
    read = _own_attributes_in(document, value.text)
    if "max-life" in read:
        read.add("life")
    values = list(slot.node.values.items())
    at = max((position for position, (name, _) in enumerate(values, 1) if name in read), default=0)
    slot.node.values = dict([*values[:at], (slot.name, value), *values[at:]])


def _own_attributes_in(document: Node, formula: str) -> set[str]:
    params = {key(node.text("id")): node.text("value") for node in document.all("param")}
    read: set[str] = set()
    with suppress(FormulaError):  # the reader reports it
        terms = [parse(formula)]
        while terms:
            match terms.pop():
                case Read("self", attribute):
                    read.add(keyword(attribute))
                case Call(_, arguments):
                    terms += arguments
                case Name(name) if name in params:
                    terms.append(parse(params.pop(name)))
    return read
