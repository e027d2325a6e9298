"""Checks a formula's names against the world and the place where it stands, and puts its params in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pegasus.world import limits
from pegasus.world.formula.functions import FUNCTIONS, OPERATORS, simplified
from pegasus.world.formula.parser import TOO_DEEP, parse
from pegasus.world.formula.scope import ANYWHERE, FIGHTERS, GROUPS, Scope
from pegasus.world.formula.tokens import FormulaError
from pegasus.world.formula.tree import Call, Formula, Name, Number, Percent, Quoted, Read, Term
from pegasus.world.names import key, suggest
from pegasus.world.nodes import Node, Value
from pegasus.world.schema import ATTRIBUTES

_ROLLS = ("rand", "uniform", "dice", "chance")
_LOOKUPS = {"has": "item", "visits": "place"}
_CONDITIONS = {"if": 1, "not": 1, "and": 2, "or": 2}  # how many of the first arguments are conditions


class BrokenParamError(FormulaError):
    """A formula uses a param that is wrong anywhere. That is reported once, where the param is defined."""


@dataclass(frozen=True)
class Binder:
    definitions: Mapping[str, Mapping[str, Node]]  # by tag, then by key
    broken: set[str]

    def bind(self, text: str, scope: Scope, *, condition: bool = False) -> Term:
        binding = _Binding(self, scope)
        term = parse(text)
        bound = binding.term(term, 0)
        if condition:
            binding.refuse_share(term)
        return bound

    def param_faults(self) -> Iterator[tuple[Value, FormulaError]]:
        """Each param that is wrong wherever it is used, but not those that merely use such a one."""
        for name in self.definitions["param"]:
            if name in self.broken:
                continue
            binding = _Binding(self, ANYWHERE)
            try:
                binding.param(name, 0)
            except FormulaError as error:
                self.broken.update(binding.open)
                if not isinstance(error, BrokenParamError):
                    yield self.definitions["param"][binding.open[-1]]["value"], error


class _Binding:
    def __init__(self, binder: Binder, scope: Scope) -> None:
        self.definitions, self.broken, self.scope = binder.definitions, binder.broken, scope
        self.open: list[str] = []  # the params being written out, outermost first
        self.terms = 0

    def term(self, term: Term, depth: int) -> Term:
        self.terms += 1
        if depth > limits.FORMULA_DEPTH:
            raise FormulaError(TOO_DEEP)
        if self.terms > limits.FORMULA_TERMS:
            raise FormulaError(
                f"with its params written out, a formula may have {limits.FORMULA_TERMS:,} terms at most"
            )
        match term:
            case Percent(value):
                return Number(value)
            case Quoted(text):
                raise FormulaError(f"'{text}' is text, which only has() and visits() take")
            case Name(name):
                return self.name(name, depth)
            case Read():
                return self.read(term)
            case Call(function) if function in _LOOKUPS:
                return self.lookup(term)
            case Call():
                return self.call(term, depth)
        return term

    def require(self, allowed: bool, name: str) -> None:
        if not allowed:
            through = f" (in the param '{self.open[-1]}')" if self.open else ""
            raise FormulaError(f"'{name}'{through} means nothing in {self.scope.where}")

    def name(self, name: str, depth: int) -> Term:
        if name in self.definitions["param"]:
            return self.param(name, depth)
        if name == "turn":
            self.require(self.scope.in_battle, name)
            return Name(name)
        if name in FUNCTIONS:
            raise FormulaError(f"'{name}' is a function; write {FUNCTIONS[name].usage}")
        owners = [subject for subject in FIGHTERS if subject in self.scope.subjects]
        if name in ATTRIBUTES and owners:
            raise FormulaError(f"whose {name}? Write {' or '.join(f'{owner}.{name}' for owner in owners)}")
        valid = [*self.definitions["param"], "true", "false", *(["turn"] if self.scope.in_battle else [])]
        raise FormulaError(f"unknown name '{name}'{suggest(name, valid)}")

    def param(self, name: str, depth: int) -> Term:
        if name in self.broken:
            raise BrokenParamError(name)
        if name in self.open:
            raise FormulaError(f"the param '{name}' depends on itself: {' -> '.join([*self.open, name])}")
        value = self.definitions["param"][name]["value"]
        self.open.append(name)
        term = self.term(parse(value.text), depth + 1)
        self.open.pop()
        return term if isinstance(term, Number) else Formula(term, value.source, f"the param '{name}'")

    def read(self, read: Read) -> Term:
        subject, attribute = read.subject, read.attribute
        if subject not in FIGHTERS + GROUPS:
            raise FormulaError(f"unknown name '{subject}'{suggest(subject, self.scope.subjects)}")
        self.require(subject in self.scope.subjects, subject)
        valid = (*ATTRIBUTES, "alive" if subject in GROUPS else "turns")
        if attribute not in valid:
            raise FormulaError(f"{subject} has no attribute '{attribute}'{suggest(attribute, valid)}")
        self.require(attribute != "turns" or self.scope.in_battle, f"{subject}.turns")
        if subject == "self" and attribute in self.scope.unrolled:
            raise FormulaError(
                f"self.{attribute} has no value yet: a character's values are rolled in the order written"
            )
        return read

    def lookup(self, call: Call) -> Term:
        tag = _LOOKUPS[call.function]
        match call.arguments:
            case (Quoted(name),):
                self.require(self.scope.in_run, f"{call.function}()")
                if key(name) not in self.definitions[tag]:
                    raise FormulaError(f"there is no {tag} '{name}'{suggest(name, self.definitions[tag])}")
                return call
        raise FormulaError(f"write {FUNCTIONS[call.function].usage}, with the id in quotes")

    def call(self, call: Call, depth: int) -> Term:
        name = call.function
        if name not in OPERATORS:
            if name not in FUNCTIONS:
                raise FormulaError(f"unknown function '{name}'{suggest(name, FUNCTIONS)}")
            if not FUNCTIONS[name].least <= len(call.arguments) <= FUNCTIONS[name].most:
                raise FormulaError(f"wrong number of arguments; write {FUNCTIONS[name].usage}")
        if name in _ROLLS and not self.scope.dice:
            raise FormulaError("this must be a constant, so it cannot roll dice")
        arguments = tuple([self.term(argument, depth + 1) for argument in call.arguments])
        self.refuse_traps(call)
        return simplified(Call(name, arguments))

    def literal(self, term: Term) -> Term:
        """The term as its author typed it, looking through params that merely name it."""
        for _ in range(limits.FORMULA_DEPTH):
            if not isinstance(term, Name) or term.name not in self.definitions["param"] or term.name in self.broken:
                break
            term = parse(self.definitions["param"][term.name].text("value"))
        return term

    def refuse_share(self, condition: Term) -> None:
        match self.literal(condition):
            case Percent(share) | Number(share) if 0 < share < 1:
                raise FormulaError(f"a condition of {share * 100:g}% is always true; write chance({share * 100:g}%)")

    def refuse_traps(self, call: Call) -> None:
        for condition in call.arguments[: _CONDITIONS.get(call.function, 0)]:
            self.refuse_share(condition)
        if call.function not in _ROLLS:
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
