"""The least and the most that a formula can come to. A range may be too wide, but never too narrow.

The range of a condition is `NEVER`, `MAYBE` or `ALWAYS`, so multiplying by it allows for what may not happen.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pegasus.world.definitions import Counted, Foes
from pegasus.world.effects import Odds
from pegasus.world.formula.tree import FUNCTIONS, Call, Formula, Number, Pool, Term
from pegasus.world.limits import EPSILON


class Range(NamedTuple):
    low: float
    high: float

    def plus(self, other: "Range") -> "Range":
        return _between([self.low + other.low, self.high + other.high])

    def minus(self, other: "Range") -> "Range":
        return self.plus(Range(-other.high, -other.low))

    def times(self, other: "Range") -> "Range":
        """An infinite end stands for numbers that are large but finite, so 0 times it is 0."""
        if other == ALWAYS:
            return self
        return _between(a * b if a and b else 0 for a in self for b in other)

    def or_zero(self) -> "Range":
        return Range(min(self.low, 0), max(self.high, 0))


ANY, SOME = Range(-math.inf, math.inf), Range(0, math.inf)
NEVER, MAYBE, ALWAYS = Range(0, 0), Range(0, 1), Range(1, 1)
Lookup = Callable[[Term], Range]  # gives the range of a name, such as `self.attack` or that of a <let>


def _anything(term: Term) -> Range:
    return ANY


def range_of(term: Term, lookup: Lookup = _anything) -> Range:
    match term:
        case Number(value):
            return Range(value, value)
        case Formula():
            return range_of(term.term, lookup)
        case Pool():
            return _pool(term)
        case Call("has" | "visits" | "self.has" | "target.has" | "is"):
            return SOME
        case Call(function, arguments):
            return _call(function, [range_of(argument, lookup) for argument in arguments])
    return lookup(term)


def holds(condition: Formula | None, lookup: Lookup = _anything) -> Range:
    """Whether a condition holds: `NEVER`, `MAYBE` or `ALWAYS`."""
    return ALWAYS if condition is None else _truth(range_of(condition, lookup))


def happens(odds: Odds, lookup: Lookup = _anything) -> Range:
    """Whether an `if` and a `chance` both pass: `NEVER`, `MAYBE` or `ALWAYS`."""
    allowed = holds(odds.condition, lookup)
    return allowed if odds.chance is None else allowed.times(_call("chance", [range_of(odds.chance, lookup)]))


def count_of(count: Formula) -> Range:
    """The range of a `count`, which is rounded down and never negative."""
    return ALWAYS if count.constant == 1 else Range(*(max(end, 0) for end in _whole(range_of(count))))


def how_many(entry: Counted | Foes) -> Range:
    """The range of an entry's count, allowing for its odds and its `<one-of>`."""
    is_there = happens(entry.odds)
    if is_there == ALWAYS and not entry.one_of:
        return count_of(entry.count)
    if one_of := entry.one_of:
        has_weight = _call(">", [range_of(one_of.weights[entry.option]), NEVER])
        is_there = is_there.times(happens(one_of.odds)).times(holds(one_of.conditions[entry.option])).times(has_weight)
        is_there = is_there.or_zero() if len(one_of.weights) > 1 else is_there
    return count_of(entry.count).times(is_there)


def _pool(pool: Pool) -> Range:
    kept, (lowest, highest) = pool.end_kept - pool.first_kept, pool.faces
    if pool.counts:
        return Range(0, kept)
    return Range(kept * lowest, math.inf if pool.explodes and highest == pool.sides else kept * highest)


def _call(function: str, arguments: list[Range]) -> Range:
    match function, arguments:
        case "+", [a, b]:
            return a.plus(b)
        case "-", [a, b]:
            return a.minus(b)
        case "*", [a, b]:
            return a.times(b)
        case "/" | "//", [a, b] if b.low > 0 or b.high < 0:
            quotient = _between(x / y for x in a for y in b)
            return quotient if function == "/" else Range(_rounded(math.floor, quotient.low), _whole(quotient).high)
        case "min" | "max", _:
            choose = min if function == "min" else max
            return Range(choose(each.low for each in arguments), choose(each.high for each in arguments))
        case "floor" | "ceil" | "round", [a]:
            return Range(*(_rounded(FUNCTIONS[function].evaluate or float, end) for end in a))
        case "abs", [a]:
            return Range(max(a.low, -a.high, 0), max(-a.low, a.high))
        case "if", [test, then, otherwise]:
            if (truth := _truth(test)) == MAYBE:
                return _between([*then, *otherwise])
            return then if truth == ALWAYS else otherwise
        case "pick", [_, *table]:
            return _between(end for each in table for end in each)
        case "rand" | "uniform", [a, b]:
            return _between([a.low, b.high])
        case "dice", [count, sides]:
            return _between([max(_whole(count).low, 0), _whole(count).times(_whole(sides)).high])
        case "chance", [share]:
            return Range(float(share.low >= 1), float(share.high > 0))
        case "and" | "or", [a, b]:
            return _call("min" if function == "and" else "max", [_truth(a), _truth(b)])
        case "not", [a]:
            return ALWAYS.minus(_truth(a))
        case ">", [a, b]:
            return Range(float(a.low > b.high), float(a.high > b.low))
        case "<", [a, b]:
            return _call(">", [b, a])
        case ">=" | "<=", _:
            return _call("not", [_call("<" if function == ">=" else ">", arguments)])
        case "!=", _:
            return _call("or", [_call("<", arguments), _call(">", arguments)])
        case "=", _:
            return _call("not", [_call("!=", arguments)])
    return ANY


def _truth(value: Range) -> Range:
    return NEVER if value == NEVER else MAYBE if value.low <= 0 <= value.high else ALWAYS


def _whole(value: Range) -> Range:
    return Range(*(_rounded(math.floor, end + EPSILON) for end in value))


def _rounded(how: Callable[[float], float], value: float) -> float:
    return float(how(value)) if math.isfinite(value) else value


def _between(ends: Iterable[float]) -> Range:
    ends = list(ends)
    return ANY if any(map(math.isnan, ends)) else Range(min(ends), max(ends))
