"""What every reader needs: the world's definitions, and each kind of value.

The strategies that settings, places, actions and items name.
"""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pegasus.world import inheritance, limits
from pegasus.world.formula.binding import Binder, BrokenParamError
from pegasus.world.formula.parser import FormulaError, parse
from pegasus.world.formula.scope import CONSTANT, STRIKE, Scope
from pegasus.world.formula.tree import Formula, Name, Number
from pegasus.world.model import BASE, Choice, Counted, Odds
from pegasus.world.names import is_id, key, keyword, to_declare
from pegasus.world.nodes import Attributes, Node, Value
from pegasus.world.problems import Problems
from pegasus.world.schema import DEFINITIONS, TAGS, Kind

_CONFUSED = ("character", "team", "item", "action", "status")  # kinds that are taken for one another
_FLAGS = {"true": True, "false": False}


class Known(NamedTuple):
    """A strategy that a world may name."""

    scored: bool  # whether a formula follows the name
    file: str | None  # of its plugin


Strategies = Mapping[str, Mapping[str, Known]]  # by kind and name


def name_of(node: Node) -> str:
    return " ".join((node.text("name") or node.text("id")).split())


def words(value: Value) -> list[str]:
    return value.text.replace(",", " ").split()


class Reader:
    def __init__(self, document: Node, strategies: Strategies | None, problems: Problems) -> None:
        """Without `strategies`, their names are taken on trust."""
        self.problems, self.strategies, self.attributes = problems, strategies, Attributes(document)
        self.chosen: dict[tuple[str, str], Known] = {}  # the strategies named so far
        self.definitions: dict[str, dict[str, Node]] = {tag: {} for tag in DEFINITIONS}
        for node in document.children:
            if node.tag in self.definitions:
                self._define(node)
        for tag in inheritance.HEIRS:
            self.definitions[tag] = {name: self._inherit(node) for name, node in self.definitions[tag].items()}
        self._binder = Binder(self.definitions, self.attributes, set(), problems)
        for value, error in self._binder.param_faults(dict.fromkeys(_lets(document))):
            self.refuse(value, "bad-formula", str(error))

    def _define(self, node: Node) -> None:
        id, defined = node["id"], self.definitions[node.tag]
        if not is_id(key(id.text)):
            self.refuse(id, "bad-id", "an id holds only letters, digits, _ and -; free text goes in name")
        elif node.tag in ("param", "attribute") and not is_formula_name(id.text):
            whose = "a param's" if node.tag == "param" else "an attribute's"
            self.refuse(id, "bad-id", f"{whose} id holds no '-' and must not read as a number, dice or a keyword")
        elif node.tag == "scenario" and key(id.text) == BASE:
            self.refuse(id, "bad-id", f"'{BASE}' names the unchanged world; choose another id")
        first = defined.setdefault(key(id.text), node)
        if first is not node:
            self.problems.add(id.source, "duplicate", f"the {node.tag} '{id.text}' is also defined at {first.source}")
        if "extends" in node.values and self.flag(node["extends"]):
            self.refuse(node["extends"], "bad-value", "an override cannot make an extension of a definition")

    def _inherit(self, node: Node) -> Node:
        defined = self.definitions[node.tag]
        line = inheritance.lineage(node, defined)
        if "like" in line[-1].values and (parent := self.reference(line[-1]["like"], node.tag)):
            if defined[parent] is node:
                circle = " -> ".join(each.text("id") for each in (*line, node))
                self.refuse(node["like"], "cycle", f"this {node.tag} depends on itself: {circle}")
            elif defined[parent] not in line:
                self.problems.stop(node["like"].source, f"like may reach at most {limits.LIKE_DEPTH} deep")
        return inheritance.flattened(node, defined)

    def refuse(self, value: Value, code: str, cause: str) -> None:
        self.problems.add(value.source, code, f"{value}: {cause}")

    def reference(self, value: Value, tag: str) -> str | None:
        """The key of the definition that the value names."""
        defined, wanted = self.definitions[tag], key(value.text)
        if wanted in defined:
            return wanted
        if not self.problems.unread:  # it may well be in the file that could not be read
            kinds = [other for other in _CONFUSED if wanted in self.definitions[other]]
            message = f"there is no {tag} '{value.text}'" + (f" (there is such a <{kinds[0]}>)" if kinds else "")
            ids = (node.text("id") for node in defined.values())
            self.problems.unknown(value.source, "unknown-id", message, wanted, ids)
        return None

    def references(self, value: Value, tag: str) -> list[str]:
        listed, defined = words(value), self.definitions[tag]
        if key("-".join(listed)) in defined and not all(key(word) in defined for word in listed):
            listed = [value.text]  # one id, typed with spaces
        found = (self.reference(replace(value, text=word), tag) for word in listed)
        return [reference for reference in found if reference is not None]

    def counted(self, nodes: list[Node], tag: str, scope: Scope) -> tuple[Counted, ...]:
        entries = [(self.reference(node["ref"], tag), self.formula(node["count"], scope)) for node in nodes]
        return tuple(Counted(ref, count) for ref, count in entries if ref is not None)

    def attribute(self, value: Value) -> str:
        if attribute := self.attributes.get(value.text):
            return attribute.id
        if not self.problems.unread:
            message = f"there is no attribute '{value.text}'"
            valid, fix = self.attributes.ids, to_declare(value.text)
            self.problems.unknown(value.source, "unknown-attribute", message, value.text, valid, fix)
        return value.text

    def formula(self, value: Value, scope: Scope, *, text: str | None = None, **kind: bool) -> Formula:
        """`text` is the formula, where that is only part of the value. `kind` is `condition` or `share`."""
        return self._bound(value, scope, text, **kind) or self.zero(value)

    def zero(self, value: Value) -> Formula:
        """Stands in for a formula that was refused."""
        return Formula(Number(0), value.source, str(value))

    def written(self, node: Node, name: str, scope: Scope) -> Formula | None:
        """A formula or a condition, if the node has it."""
        if name not in node.values:
            return None
        condition = TAGS[node.tag].fields[name].kind is Kind.CONDITION
        return self.formula(node[name], scope, condition=condition, share=name == "chance")

    def odds(self, node: Node, scope: Scope, of_chance: Scope | None = None) -> Odds:
        return Odds(self.written(node, "if", scope), self.written(node, "chance", of_chance or scope))

    def _bound(self, value: Value, scope: Scope, text: str | None = None, **kind: bool) -> Formula | None:
        try:
            term = self._binder.bind(value.text if text is None else text, value.source, scope, **kind)
        except BrokenParamError:
            return None
        except FormulaError as error:
            self.refuse(value, "bad-formula", str(error))
            return None
        return Formula(term, value.source, str(value))

    def constant(self, value: Value) -> float | None:
        formula = self._bound(value, CONSTANT)
        if formula and formula.constant is None:
            self.refuse(value, "bad-formula", "the result is not a finite number")
        return formula.constant if formula else None

    def whole(self, value: Value, least: int, most: int) -> int:
        number = self.constant(value)
        if number is not None and (number % 1 or not least <= number <= most):
            self.refuse(value, "bad-value", f"this must be a whole number from {least:,} to {most:,}")
        return least if number is None else int(number)

    def flag(self, value: Value) -> bool:
        if key(value.text) not in _FLAGS:
            self.refuse(value, "bad-value", "write true or false")
        return _FLAGS.get(key(value.text), False)

    def keyword(self, node: Node, name: str) -> str | None:
        """One of the keywords that the schema allows there, if the node has one."""
        value = node.get(name)
        return next(self._keywords(value, [value.text], TAGS[node.tag].fields[name].keywords), None) if value else None

    def keywords(self, value: Value, valid: Sequence[str]) -> frozenset[str]:
        return frozenset(self._keywords(value, words(value) or [""], valid))

    def _keywords(self, value: Value, written: list[str], valid: Sequence[str]) -> Iterator[str]:
        for word in written:
            if keyword(word) in valid:
                yield keyword(word)
            else:
                self.problems.unknown(value.source, "bad-value", f"{value}: '{word}' means nothing here", word, valid)


def _lets(node: Node) -> Iterator[str]:
    for child in node.children:
        yield from [key(child.text("name"))] if child.tag == "let" else _lets(child)


def is_formula_name(id: str) -> bool:
    try:
        return parse(id) == Name(key(id))
    except FormulaError:
        return False


def read_choice(reader: Reader, node: Node, kind: str, scope: Scope = STRIKE) -> Choice | None:
    """The node's own strategy of that kind, if it names one."""
    return choice(reader, node[kind], kind, scope) if kind in node.values else None


def choice(reader: Reader, value: Value, kind: str, scope: Scope = STRIKE) -> Choice:
    written, colon, score = (part.strip() for part in value.text.partition(":"))
    name = keyword(written)
    known = {name: Known(bool(colon), None)} if reader.strategies is None else reader.strategies[kind]
    if name not in known:
        message = f"{value}: there is no such strategy"
        if difflib.get_close_matches(name[:100], known):
            reader.problems.unknown(value.source, "unknown-strategy", message, name, known)
        else:
            cause = f"{message}; write {', '.join(known)}, or load its plugin with --plugin FILE"
            reader.problems.add(value.source, "unknown-strategy", cause)
        return Choice(name)
    reader.chosen[kind, name] = known[name]
    if known[name].scored and score:
        return Choice(name, reader.formula(value, scope, text=_as_formula(reader, score)))
    if known[name].scored:
        reader.refuse(value, "bad-value", f"say by what, as in {name}:life")
    elif colon:
        reader.refuse(value, "bad-value", f"nothing may follow '{name}'")
    return Choice(name)


def _as_formula(reader: Reader, score: str) -> str:
    """A bare name is the candidate's attribute, perhaps misspelt, unless it can only be a param."""
    word = key(score).replace("-", "_")
    misspelt = is_formula_name(score) and word not in reader.definitions["param"]
    return f"target.{word}" if word in reader.attributes or misspelt else score
