"""The terms that formulas are made of, their functions and operators, and how constant parts are worked out."""

import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from pegasus.world.limits import EPSILON
from pegasus.world.problems import Source


class FormulaError(Exception):
    """A formula is wrong. The message is only the cause; whoever catches it adds the file and line."""


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Percent:
    """`30%`, as parsed. Binding makes it a `Number`."""

    value: float


@dataclass(frozen=True)
class Name:
    """A bare name. After binding only the built-in ones are left, such as `turn`."""

    name: str


@dataclass(frozen=True)
class Local:
    """The value of a `<let>`, whose slots count from 1. Slot 0 is the `amount` of a hit."""

    slot: int


@dataclass(frozen=True)
class Quoted:
    """An id in quotes, as in `has('key')`."""

    id: str


@dataclass(frozen=True)
class Read:
    """An attribute of a fighter or of a group, as in `self.attack` or `party.alive`."""

    subject: str
    attribute: str


@dataclass(frozen=True)
class Call:
    """A function or an operator. Dice are calls of `dice`, ranges of `rand`, and `self.has` is one name."""

    function: str
    arguments: tuple["Term", ...]


class Pool(NamedTuple):
    """Dice with modifiers, such as `4d6kh3`. Each die is rerolled and explodes; then some are kept, and summed up."""

    dice: int
    sides: int
    first_kept: int  # this and the next are positions among the dice, sorted from the lowest
    end_kept: int
    rerolls: int = 0  # how many faces are rerolled, from the next one up
    first_rerolled: int = 1
    rerolls_once: bool = False
    explodes: bool = False
    counts: bool = False  # whether the result is how many dice pass, rather than their sum
    least_to_pass: float = 0
    most_to_pass: float = 0

    @property
    def faces(self) -> tuple[int, int]:
        """The lowest and the highest face that a die can show after its rerolls."""
        barred = range(self.first_rerolled, self.first_rerolled + self.rerolls * (not self.rerolls_once))
        return barred.stop if 1 in barred else 1, barred.start - 1 if self.sides in barred else self.sides


@dataclass(frozen=True)
class Formula:
    """A term and where it was written. A param appears as a formula within a formula."""

    term: "Term"
    source: Source
    label: str  # how messages quote it

    @property
    def constant(self) -> float | None:
        return self.term.value if isinstance(self.term, Number) else None


Term: TypeAlias = Number | Percent | Name | Local | Quoted | Read | Call | Pool | Formula
ROLLS = ("rand", "uniform", "dice", "chance")  # the functions that are random
LOGICAL_OPERATORS = ("=", "!=", "<", "<=", ">", ">=", "and", "or", "not")  # each gives 0 or 1


@dataclass(frozen=True)
class Function:
    usage: str  # how messages show a call of it
    min_arguments: int
    max_arguments: float
    evaluate: Callable[..., float] | None = None  # None if it needs a run, or if `simplified` rewrites it


def _round(x: float) -> float:
    """Rounds halves away from zero, where Python's `round` takes them to the even number."""
    return math.trunc(x) + (math.copysign(1, x) if abs(x - math.trunc(x)) >= 0.5 else 0)


def _floor(x: float) -> float:
    return math.floor(x + EPSILON)


def _quotient(a: float, b: float) -> float:
    """The slack shrinks as `b` grows, or else 999,999,999 // 1,000,000,000 would be 1."""
    return float(math.floor(a / b + EPSILON / max(abs(b), 1)))


def _remainder(a: float, b: float) -> float:
    left = a - b * _quotient(a, b)
    return round(left) if abs(left - round(left)) <= EPSILON * min(abs(b), 1) else left


def _row_number(key: float, *keys: float) -> float:
    """Of the ascending `keys`, the number from 1 of the greatest that is not above `key`, or else 0."""
    return bisect_right(keys, key + EPSILON)


ROW_NUMBER = "row number"  # what `lookup` is made of, with `pick`; no formula can spell it
FUNCTIONS = {
    "min": Function("min(a, b, ...)", 2, math.inf, min),
    "max": Function("max(a, b, ...)", 2, math.inf, max),
    "clamp": Function("clamp(x, low, high)", 3, 3),
    "floor": Function("floor(x)", 1, 1, _floor),
    "ceil": Function("ceil(x)", 1, 1, lambda x: math.ceil(x - EPSILON)),
    "round": Function("round(x)", 1, 1, _round),
    "abs": Function("abs(x)", 1, 1, abs),
    "sqrt": Function("sqrt(x)", 1, 1, math.sqrt),
    "mod": Function("mod(a, b)", 2, 2, _remainder),
    "if": Function("if(test, a, b)", 3, 3),
    "pick": Function("pick(n, first, second, ...)", 2, math.inf),
    "rand": Function("rand(low, high)", 2, 2),
    "uniform": Function("uniform(low, high)", 2, 2),
    "dice": Function("dice(count, sides)", 2, 2),
    "chance": Function("chance(p)", 1, 1),
    "has": Function("has('item')", 1, 1),
    "self.has": Function("self.has('status')", 1, 1),
    "target.has": Function("target.has('status')", 1, 1),
    "is": Function("is('type')", 1, 1),
    "base": Function("base('character', 'attribute')", 2, 2),
    "lookup": Function("lookup('table', key, 'column')", 3, 3),
    "visits": Function("visits('place')", 1, 1),
}
OPERATORS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": _quotient,
    "^": math.pow,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": lambda a, b: bool(a and b),
    "or": lambda a, b: bool(a or b),
    "not": operator.not_,
    ROW_NUMBER: _row_number,
}


def walk_terms(term: Term) -> Iterator[Term]:
    """The term itself, and every term inside it."""
    waiting = [term]
    while waiting:
        part = waiting.pop()
        yield part
        if isinstance(part, Formula):
            waiting.append(part.term)
        elif isinstance(part, Call):
            waiting += part.arguments


def simplified(call: Call) -> Term:
    """The call, worked out as far as it can be before any run."""
    match call:
        case Call("if", (Number(test), then, otherwise)):
            return then if test else otherwise
        case Call("pick", (Number(n), *table)):
            return table[min(max(math.floor(n), 1), len(table)) - 1]
        case Call("clamp", (x, low, high)):
            return simplified(Call("min", (simplified(Call("max", (x, low))), high)))
    evaluate = OPERATORS.get(call.function) or FUNCTIONS[call.function].evaluate
    numbers = [argument.value for argument in call.arguments if isinstance(argument, Number)]
    if evaluate is None or len(numbers) < len(call.arguments):
        return call
    # A failure is left for the run that meets it: it may stand in a branch that is never taken.
    try:
        value = float(evaluate(*numbers))
    except (ArithmeticError, ValueError):
        return call
    return Number(value) if math.isfinite(value) else call
