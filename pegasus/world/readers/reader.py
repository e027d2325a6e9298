"""`Reader`, which holds a world's definitions and reads each kind of value: references, formulas, flags and so on.

After a mistake its methods report it and return `None` or a harmless stand-in, so that reading can go on.
"""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pegasus.world import inheritance, limits
from pegasus.world.definitions import Counted, StrategyChoice
from pegasus.world.effects import Odds
from pegasus.world.formula.binding import Binder, BrokenParamError
from pegasus.world.formula.parser import like_dice, parse
from pegasus.world.formula.scope import CONSTANT, STRIKE, Scope
from pegasus.world.formula.tree import Formula, FormulaError, Name, Number
from pegasus.world.model import BASE
from pegasus.world.names import declaration_hint, is_id, key, keyword, suggest_keyword
from pegasus.world.nodes import Attributes, Node, Value
from pegasus.world.problems import Problems
from pegasus.world.schema import DEFINITIONS, TAGS, FieldKind

_EASILY_CONFUSED = ("character", "team", "item", "action", "status", "routine")
_FLAGS = {"true": True, "false": False}


class KnownStrategy(NamedTuple):
    """A strategy that a world may name."""

    scored: bool  # whether a formula follows the name
    file: str | None  # its plugin's file; None for a built-in one
    built_in: bool = True


Strategies = Mapping[str, Mapping[str, KnownStrategy]]  # by kind and name


class Reader:
    def __init__(self, document: Node, strategies: Strategies | None, problems: Problems) -> None:
        """Without `strategies`, their names are taken on trust."""
        self.problems, self.strategies, self.attributes = problems, strategies, Attributes(document)
        self.used_strategies: dict[tuple[str, str], KnownStrategy] = {}  # by kind and name
        self.definitions: dict[str, dict[str, Node]] = {tag: {} for tag in DEFINITIONS}  # by tag, then by key
        for node in document.children:
            if node.tag in self.definitions:
                self._define(node)
        for tag in inheritance.HEIRS:
            self.definitions[tag] = {name: self._inherit(node) for name, node in self.definitions[tag].items()}
        lets = dict.fromkeys(key(node.text("name")) for node in document.walk() if node.tag == "let")
        own_names = like_dice([*self.definitions["param"], *lets, *map(key, self.attributes.ids)])
        self._binder = Binder(self.definitions, self.attributes, set(), problems, own_names)
        for value, error in self._binder.check_params(lets):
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
        """The definition with all that it inherits. Reports a `like` that is unknown, circular or too deep."""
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
        """Reports a mistake in a value, quoting the value."""
        self.problems.add(value.source, code, f"{value}: {cause}")

    def reference(self, value: Value, tag: str) -> str | None:
        """The key of the definition that the value names."""
        defined, wanted = self.definitions[tag], key(value.text)
        if wanted in defined:
            return wanted
        if not self.problems.unread:  # or else it may be defined in the file that could not be read
            kinds = [other for other in _EASILY_CONFUSED if wanted in self.definitions[other]]
            message = f"there is no {tag} '{value.text}'" + (f" (there is such a <{kinds[0]}>)" if kinds else "")
            ids = (node.text("id") for node in defined.values())
            self.problems.unknown(value.source, "unknown-id", message, wanted, ids)
        return None

    def references(self, value: Value, tag: str) -> list[str]:
        """The keys of the definitions that the value lists."""
        listed, defined = words(value), self.definitions[tag]
        if key("-".join(listed)) in defined and not all(key(word) in defined for word in listed):
            listed = [value.text]  # it is one id typed with spaces for its dashes, so suggest that id
        found = (self.reference(replace(value, text=word), tag) for word in listed)
        return [reference for reference in found if reference is not None]

    def counted(self, nodes: list[Node], tag: str, scope: Scope) -> tuple[Counted, ...]:
        entries = [(self.reference(node["ref"], tag), self.formula(node["count"], scope)) for node in nodes]
        return tuple(Counted(ref, count) for ref, count in entries if ref is not None)

    def attribute(self, value: Value) -> str:
        """The id of the attribute that the value names."""
        if attribute := self.attributes.get(value.text):
            return attribute.id
        if not self.problems.unread:
            message = f"there is no attribute '{value.text}'"
            valid, fix = self.attributes.ids, declaration_hint(value.text)
            self.problems.unknown(value.source, "unknown-attribute", message, value.text, valid, fix)
        return value.text

    def formula(self, value: Value, scope: Scope, *, text: str | None = None, **kind: bool) -> Formula:
        """The value as a bound formula. Give `text` if it is only part of the value; `kind` goes to `Binder.bind`."""
        return self._bind(value, scope, text, **kind) or self.placeholder(value)

    def placeholder(self, value: Value) -> Formula:
        """Stands in for a formula that was refused."""
        return Formula(Number(0), value.source, str(value))

    def optional_formula(self, node: Node, name: str, scope: Scope) -> Formula | None:
        """The node's formula or condition of that name, if it is written."""
        if name not in node.values:
            return None
        condition = TAGS[node.tag].fields[name].kind is FieldKind.CONDITION
        return self.formula(node[name], scope, condition=condition, share=name == "chance")

    def odds(self, node: Node, scope: Scope, chance_scope: Scope | None = None) -> Odds:
        return Odds(
            self.optional_formula(node, "if", scope), self.optional_formula(node, "chance", chance_scope or scope)
        )

    def _bind(self, value: Value, scope: Scope, text: str | None = None, **kind: bool) -> Formula | None:
        try:
            term = self._binder.bind(value.text if text is None else text, value.source, scope, **kind)
        except BrokenParamError:
            return None
        except FormulaError as error:
            self.refuse(value, "bad-formula", str(error))
            return None
        return Formula(term, value.source, str(value))

    def constant(self, value: Value) -> float | None:
        formula = self._bind(value, CONSTANT)
        if formula and formula.constant is None:
            self.refuse(value, "bad-formula", "the result is not a finite number")
        return formula.constant if formula else None

    def whole_number(self, value: Value, least: int, most: int) -> int:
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
                self.refuse(value, "bad-value", f"'{word}' means nothing here{suggest_keyword(word, valid)}")


def name_of(node: Node) -> str:
    """What reports call a node: its `name`, or else its id."""
    return " ".join((node.text("name") or node.text("id")).split())


def words(value: Value) -> list[str]:
    return value.text.replace(",", " ").split()


def is_formula_name(id: str) -> bool:
    """Whether a formula would read the id as one name, and not as a number, dice, a keyword or a subtraction."""
    try:
        return parse(id, like_dice([key(id)])) == Name(key(id))
    except FormulaError:
        return False


def read_optional_strategy(reader: Reader, node: Node, kind: str, scope: Scope = STRIKE) -> StrategyChoice | None:
    """The node's own strategy of that kind, if it names one."""
    return read_strategy(reader, node[kind], kind, scope) if kind in node.values else None


def read_strategy(reader: Reader, value: Value, kind: str, scope: Scope = STRIKE) -> StrategyChoice:
    """The strategy that the value names, as in `random` or `lowest:life`."""
    written, colon, score = (part.strip() for part in value.text.partition(":"))
    name = keyword(written)
    known = {name: KnownStrategy(bool(colon), None)} if reader.strategies is None else reader.strategies[kind]
    if name not in known:
        message = f"{value}: there is no such strategy"
        if difflib.get_close_matches(name[:100], known):
            reader.problems.unknown(value.source, "unknown-strategy", message, name, known)
        else:
            cause = f"{message}; write {', '.join(known)}, or load its plugin with --plugin FILE"
            reader.problems.add(value.source, "unknown-strategy", cause)
        return StrategyChoice(name)
    reader.used_strategies[kind, name] = known[name]
    if known[name].scored and score:
        return StrategyChoice(name, reader.formula(value, scope, text=_score_formula(reader, score)))
    if known[name].scored:
        reader.refuse(value, "bad-value", f"say by what, as in {name}:life")
    elif colon:
        reader.refuse(value, "bad-value", f"nothing may follow '{name}'")
    return StrategyChoice(name, is_declared=(kind, name) == ("battle", "declared") and known[name].built_in)


def _score_formula(reader: Reader, score: str) -> str:
    """The formula after a strategy's colon. A bare name means the candidate's attribute, unless only a param has it."""
    word = key(score).replace("-", "_")
    # An unknown name counts as a misspelt attribute, so that the message suggests one.
    is_bare_name = is_formula_name(score) and word not in reader.definitions["param"]
    return f"target.{word}" if word in reader.attributes or is_bare_name else score
