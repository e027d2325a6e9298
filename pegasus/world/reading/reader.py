"""What every reader needs: the world's definitions, and each kind of value."""

from dataclasses import replace

from pegasus.world.formula.binding import Binder, BrokenParamError
from pegasus.world.formula.parser import parse
from pegasus.world.formula.scope import CONSTANT, Scope
from pegasus.world.formula.tokens import FormulaError
from pegasus.world.formula.tree import Formula, Name, Number
from pegasus.world.model import BASE, Counted
from pegasus.world.names import is_id, key
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems
from pegasus.world.schema import DEFINITIONS

_FLAGS = {"true": True, "false": False}


def name_of(node: Node) -> str:
    return " ".join((node.text("name") or node.text("id")).split())


def words(value: Value) -> list[str]:
    return value.text.replace(",", " ").split()


class Reader:
    def __init__(self, document: Node, problems: Problems) -> None:
        self.problems = problems
        self.definitions: dict[str, dict[str, Node]] = {tag: {} for tag in DEFINITIONS}
        for node in document.children:
            if node.tag in self.definitions:
                self._define(node)
        self._binder = Binder(self.definitions, set())
        for value, error in self._binder.param_faults():
            self.refuse(value, "bad-formula", str(error))

    def _define(self, node: Node) -> None:
        id, defined = node["id"], self.definitions[node.tag]
        if not is_id(key(id.text)):
            self.refuse(id, "bad-id", "an id holds only letters, digits, _ and -; free text goes in name")
        elif node.tag == "param" and not is_formula_name(id.text):
            self.refuse(id, "bad-id", "a param's id holds no '-' and must not read as a number, dice or a keyword")
        elif node.tag == "scenario" and key(id.text) == BASE:
            self.refuse(id, "bad-id", f"'{BASE}' names the unchanged world; choose another id")
        first = defined.setdefault(key(id.text), node)
        if first is not node:
            self.problems.add(id.source, "duplicate", f"the {node.tag} '{id.text}' is also defined at {first.source}")

    def refuse(self, value: Value, code: str, cause: str) -> None:
        self.problems.add(value.source, code, f"{value}: {cause}")

    def reference(self, value: Value, tag: str) -> str | None:
        """The key of the definition that the value names."""
        defined, wanted = self.definitions[tag], key(value.text)
        if wanted in defined:
            return wanted
        if not self.problems.unread:  # it may well be in the file that could not be read
            kinds = [other for other in ("character", "team", "item") if wanted in self.definitions[other]]
            message = f"there is no {tag} '{value.text}'" + (f" (there is such a <{kinds[0]}>)" if kinds else "")
            ids = (node.text("id") for node in defined.values())
            self.problems.unknown(value.source, "unknown-id", message, wanted, ids)
        return None

    def references(self, value: Value, tag: str) -> list[str]:
        found = (self.reference(replace(value, text=word), tag) for word in words(value))
        return [reference for reference in found if reference is not None]

    def counted(self, nodes: list[Node], tag: str, scope: Scope) -> tuple[Counted, ...]:
        entries = [(self.reference(node["ref"], tag), self.formula(node["count"], scope)) for node in nodes]
        return tuple(Counted(ref, count) for ref, count in entries if ref is not None)

    def formula(self, value: Value, scope: Scope, *, condition: bool = False, text: str | None = None) -> Formula:
        """`text` is the formula, where that is only part of the value."""
        return self._bound(value, scope, condition, text) or Formula(Number(0), value.source, str(value))

    def _bound(self, value: Value, scope: Scope, condition: bool = False, text: str | None = None) -> Formula | None:
        try:
            term = self._binder.bind(value.text if text is None else text, scope, condition=condition)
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


def is_formula_name(id: str) -> bool:
    try:
        return parse(id) == Name(key(id))
    except FormulaError:
        return False
