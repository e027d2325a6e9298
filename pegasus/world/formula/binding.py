"""Binds a parsed formula: checks its names against the world and a scope, and writes its params out.

It also refuses what is legal arithmetic but almost surely a mistake, such as `chance(30)` for `chance(30%)`.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from pegasus.world import limits
from pegasus.world.formula.lookup import CellError, LookupTable, cell_value
from pegasus.world.formula.parser import TOO_DEEP, parse
from pegasus.world.formula.scope import ANYWHERE, FIGHTERS, GROUPS, Scope
from pegasus.world.formula.tree import (
    FUNCTIONS,
    OPERATORS,
    ROLLS,
    ROW_NUMBER,
    Call,
    Formula,
    FormulaError,
    Local,
    Name,
    Number,
    Percent,
    Pool,
    Quoted,
    Read,
    Term,
    simplified,
)
from pegasus.world.names import is_id, key
from pegasus.world.nodes import Attributes, Node, Value
from pegasus.world.problems import Problems, Source
from pegasus.world.schema import RUN_COUNTS

# The functions that take an id in quotes, each with the tag that defines such ids.
_LOOKUPS = {"has": "item", "visits": "place", "self.has": "status", "target.has": "status"}
# How many of each function's first arguments are conditions.
_CONDITIONS = {"if": 1, "not": 1, "and": 2, "or": 2}


class BrokenParamError(FormulaError):
    """A formula uses a param that is wrong in every scope, or an unreadable table. That is reported there."""


@dataclass(frozen=True)
class Binder:
    """Binds the formulas of one world."""

    definitions: Mapping[str, Mapping[str, Node]]  # by tag, then by key
    attributes: Attributes
    broken_params: set[str]
    problems: Problems
    own_names: frozenset[str]  # see `parse`
    tables: dict[Node, LookupTable] = field(default_factory=dict)  # those that were read so far

    def bind(self, text: str, source: Source, scope: Scope, *, condition: bool = False, share: bool = False) -> Term:
        """The bound term. `condition` and `share` say what it is for, so that it can be checked as one."""
        binding = _Binding(self, scope)
        term = parse(text, self.own_names)
        try:
            bound = binding.term(term, 0)
        finally:
            self.problems.count(limits.ALL_TERMS, binding.term_count, source)
        if condition:
            binding.mistakes.check_condition(term)
        if share:
            binding.mistakes.check_share(term)
        return bound

    def check_params(self, lets: Iterable[str]) -> Iterator[tuple[Value, FormulaError]]:
        """Yields each param that is wrong in every scope, and notes it as broken. `lets` names every `<let>`.

        A param that merely uses a broken one is noted too, but not yielded.
        """
        anywhere = replace(ANYWHERE, names=(*ANYWHERE.names, *((name, Local(0)) for name in lets)))
        for name, node in self.definitions["param"].items():
            if name in self.broken_params:
                continue
            binding = _Binding(self, anywhere)
            try:
                binding.param(name, 0)
            except FormulaError as error:
                self.broken_params.update(binding.open_params)
                if not isinstance(error, BrokenParamError):
                    yield self.definitions["param"][binding.open_params[-1]]["value"], error
            self.problems.count(limits.ALL_TERMS, binding.term_count, node.source)


class _Binding:
    """Binds one formula. Each kind of term has a method, which returns the bound term or raises `FormulaError`."""

    def __init__(self, binder: Binder, scope: Scope) -> None:
        self.definitions, self.broken_params, self.scope = binder.definitions, binder.broken_params, scope
        self.open_params: list[str] = []  # the params being written out, outermost first
        self.open_bases: list[tuple[str, str]] = []  # the character and attribute of each base() being written out
        self.attributes, self.own_names, self.tables = binder.attributes, binder.own_names, binder.tables
        self.mistakes = _LikelyMistakes(self.definitions["param"], self.broken_params)
        self.has_unread_files = bool(binder.problems.unread)
        self.suggest, self.term_count = binder.problems.suggest, 0

    def term(self, term: Term, depth: int) -> Term:
        self.term_count += 1
        if depth > limits.FORMULA_DEPTH:
            raise FormulaError(TOO_DEEP)
        if self.term_count > limits.FORMULA_TERMS:
            raise FormulaError(
                f"with its params written out, a formula may have {limits.FORMULA_TERMS:,} terms at most"
            )
        match term:
            case Percent(value):
                return Number(value)
            case Quoted(text):
                raise FormulaError(f"'{text}' is text, which only has(), visits(), base() and lookup() take")
            case Name(name):
                return self.name(name, depth)
            case Read():
                return self.read(term, depth)
            case Call(function) if function in _LOOKUPS:
                return self.lookup(term)
            case Call("is", arguments):
                return self.blow_type(arguments)
            case Call("base", arguments):
                return self.base(arguments, depth)
            case Call("lookup", arguments):
                return self.table_cell(arguments, depth)
            case Pool():
                self.require_dice()
            case Call():
                return self.call(term, depth)
        return term

    def require(self, allowed: bool, name: str) -> None:
        """Refuses a name that this scope does not allow."""
        if not allowed:
            through = f" (in the param '{self.open_params[-1]}')" if self.open_params else ""
            raise FormulaError(f"'{name}'{through} means nothing in {self.scope.where}")

    def require_dice(self) -> None:
        if not self.scope.dice:
            raise FormulaError("this must be a constant, so it cannot roll dice")

    def name(self, name: str, depth: int) -> Term:
        if name in self.definitions["param"]:
            return self.param(name, depth)
        if name in self.scope.terms_by_name:
            return self.scope.terms_by_name[name]
        if name in RUN_COUNTS and name not in self.attributes:
            self.require(self.scope.in_run, name)
            return Name(name)
        self.require(name not in ANYWHERE.terms_by_name or name in self.attributes, name)
        if name == "turn":
            self.require(self.scope.in_battle, name)
            return Name(name)
        if name in FUNCTIONS:
            other = ", or battle_round for the number of the round" * (name == "round")
            raise FormulaError(f"'{name}' is a function; write {FUNCTIONS[name].usage}{other}")
        owners = [subject for subject in FIGHTERS if subject in self.scope.subjects]
        if name in self.attributes and owners:
            raise FormulaError(f"whose {name}? Write {' or '.join(f'{owner}.{name}' for owner in owners)}")
        valid = chain(self.definitions["param"], self.scope.terms_by_name, ["turn"] if self.scope.in_battle else [])
        fix = self.suggest(name, valid) or "; write a number, true or false, or define it with a <param>"
        raise FormulaError(f"unknown name '{name}'{fix}")

    def param(self, name: str, depth: int) -> Term:
        if name in self.broken_params:
            raise BrokenParamError(name)
        if name in self.open_params:
            raise FormulaError(f"the param '{name}' depends on itself: {' -> '.join([*self.open_params, name])}")
        value = self.definitions["param"][name]["value"]
        self.open_params.append(name)
        term = self.term(parse(value.text, self.own_names), depth + 1)
        self.open_params.pop()
        return term if isinstance(term, Number) else Formula(term, value.source, f"the param '{name}'")

    def read(self, read: Read, depth: int) -> Term:
        subject, attribute = read.subject, self.attributes.get(read.attribute)
        if subject not in FIGHTERS + GROUPS:
            raise FormulaError(f"unknown name '{subject}'{self.suggest(subject, self.scope.subjects)}")
        if subject == "self" and self.open_bases:
            return self.definition_value(self.open_bases[-1][0], read.attribute, depth) if attribute else Number(0)
        self.require(subject in self.scope.subjects, subject)
        if attribute is None:
            counter = "alive" if subject in GROUPS else "turns"
            if read.attribute != counter:
                valid = (*self.attributes.ids, counter)
                fix = self.suggest(read.attribute, valid)
                raise FormulaError(f"{subject} has no attribute '{read.attribute}'{fix}")
            self.require(counter != "turns" or self.scope.in_battle, f"{subject}.turns")
            return read
        if subject == "self" and attribute.id in self.scope.unrolled:
            raise FormulaError(
                f"self.{attribute.id} has no value yet: a character's values are rolled in the order written"
            )
        if subject in GROUPS and attribute.live and self.scope.live:
            raise FormulaError(f"one live attribute cannot sum another, as {subject}.{attribute.id} does")
        return Read(subject, attribute.id)

    def lookup(self, call: Call) -> Term:
        tag, subject = _LOOKUPS[call.function], call.function.rpartition(".")[0]
        match call.arguments:
            case (Quoted(name),):
                self.require_defined(tag, name)
                if subject == "self" and self.open_bases:
                    return Number(0)
                self.require(self.scope.in_run, f"{call.function}()")
                self.require(subject in ("", *self.scope.subjects), subject)
                may_stack = "stacks" in self.definitions[tag][key(name)].values
                # Whatever reads a formula takes a bare self.has() for 0 or 1, and a sum for any number.
                return Call("+", (call, Number(0))) if may_stack else call
        raise FormulaError(f"write {FUNCTIONS[call.function].usage}, with the id in quotes")

    def blow_type(self, arguments: tuple[Term, ...]) -> Term:
        self.require(self.scope.blow, "is()")
        match arguments:
            case (Quoted(name),) if is_id(key(name)):
                return Call("is", (Quoted(key(name)),))
        raise FormulaError(f"write {FUNCTIONS['is'].usage}, with one type of damage in quotes")

    def require_defined(self, tag: str, name: str) -> str:
        """Returns the key of the definition, and refuses an id that has none."""
        if key(name) not in self.definitions[tag]:
            if tag == "item" and key(name) in self.definitions["status"]:
                fix = f"; for the status, write self.has('{name}')"
            elif tag == "status" and key(name) in self.definitions["item"]:
                fix = f"; for the item, write has('{name}')"
            else:
                fix = self.suggest(name, self.definitions[tag])
            raise FormulaError(f"there is no {tag} '{name}'{fix}")
        return key(name)

    def base(self, arguments: tuple[Term, ...], depth: int) -> Term:
        match arguments:
            case Quoted(character), Quoted(attribute):
                return self.definition_value(self.require_defined("character", character), attribute, depth)
        raise FormulaError(f"write {FUNCTIONS['base'].usage}, with both in quotes")

    def definition_value(self, character: str, name: str, depth: int) -> Term:
        """The formula that a character was defined with, in which `self` is that definition again."""
        attribute = self.attributes.get(name)
        if attribute is None:
            raise FormulaError(f"there is no attribute '{name}'{self.suggest(name, self.attributes.ids)}")
        if (character, attribute.id) in self.open_bases:
            raise FormulaError(f"base('{character}', '{attribute.id}') depends on itself")
        value = attribute.value_of(self.definitions["character"][character])
        self.open_bases.append((character, attribute.id))
        term = self.term(parse(value.text, self.own_names), depth + 1)
        self.open_bases.pop()
        return term if isinstance(term, Number) else Formula(term, value.source, str(value))

    def table_cell(self, arguments: tuple[Term, ...], depth: int) -> Term:
        """`lookup` becomes a `pick` among the column's cells, each of which is bound here, as a param is."""
        match arguments:
            case Quoted(name), wanted, Quoted(column):
                if key(name) not in self.definitions["table"] and self.has_unread_files:
                    raise BrokenParamError(name)
                node = self.definitions["table"][self.require_defined("table", name)]
                table = self.tables.get(node) or self.tables.setdefault(node, LookupTable(node))
                cells, keys = table.column(column), map(Number, table.keys)
                row = simplified(Call(ROW_NUMBER, (self.term(wanted, depth + 1), *keys)))
                if isinstance(row, Number):
                    return self.cell(cells[max(int(row.value), 1) - 1], depth)
                self.term_count += len(cells)
                return Call("pick", (row, *(self.cell(cell, depth) for cell in cells)))
        raise FormulaError(f"write {FUNCTIONS['lookup'].usage}, with the table and the column in quotes")

    def cell(self, cell: Node, depth: int) -> Term:
        value = cell_value(cell)
        try:
            term = self.term(parse(value.text, self.own_names), depth + 1)
        except (BrokenParamError, CellError):
            raise
        except FormulaError as error:
            raise CellError(value, str(error)) from None
        return term if isinstance(term, Number) else Formula(term, value.source, str(value))

    def call(self, call: Call, depth: int) -> Term:
        name = call.function
        if name not in OPERATORS:
            if name not in FUNCTIONS:
                raise FormulaError(f"unknown function '{name}'{self.suggest(name, FUNCTIONS)}")
            if not FUNCTIONS[name].min_arguments <= len(call.arguments) <= FUNCTIONS[name].max_arguments:
                raise FormulaError(f"wrong number of arguments; write {FUNCTIONS[name].usage}")
        if name in ROLLS:
            self.require_dice()
        arguments = tuple([self.term(argument, depth + 1) for argument in call.arguments])
        self.mistakes.check_call(call)
        return simplified(Call(name, arguments))


@dataclass(frozen=True)
class _LikelyMistakes:
    """Checks terms as they were typed, since after binding `30%` and `0.3` look alike."""

    params: Mapping[str, Node]
    broken_params: Container[str]

    def literal(self, term: Term) -> Term:
        """The term as its author typed it, looking through params that merely name it."""
        for _ in range(limits.FORMULA_DEPTH):
            if not isinstance(term, Name) or term.name not in self.params or term.name in self.broken_params:
                break
            term = parse(self.params[term.name].text("value"))
        return term

    def check_condition(self, condition: Term) -> None:
        match self.literal(condition):
            case Percent(share) | Number(share) if 0 < share < 1:
                raise FormulaError(f"a condition of {share * 100:g}% is always true; write chance({share * 100:g}%)")

    def check_share(self, share: Term) -> None:
        match self.literal(share):
            case Number(p) if p > 1:
                raise FormulaError(f"{p:g} is {p * 100:g}%; write {p:g}%")
            case Call("chance", _):
                raise FormulaError("write the share alone, as in 30%; chance(30%) belongs in an if")

    def check_call(self, call: Call) -> None:
        for condition in call.arguments[: _CONDITIONS.get(call.function, 0)]:
            self.check_condition(condition)
        if call.function not in ROLLS:
            return
        match call.function, [self.literal(argument) for argument in call.arguments]:
            case "chance", [Number(p)] if p > 1:
                raise FormulaError(f"a chance of {p:g} is more than certain; write {p:g}%")
            case "rand" | "uniform", [Number(low), Number(high)] if low > high:
                raise FormulaError(f"the range from {low:g} to {high:g} is reversed")
            case "rand", [Number(low) | Percent(low), Number(high) | Percent(high)] if low % 1 or high % 1:
                raise FormulaError(f"a range gives whole numbers only; write uniform({low:g}, {high:g})")
            case "dice", [Number(count), Number(sides)] if sides < 1 or count > limits.DICE:
                raise FormulaError(f"a roll has at most {limits.DICE:,} dice, each with one side or more")
