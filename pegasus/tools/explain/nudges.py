"""Chooses the knobs, which are the numbers that `explain` tries, and works out how each is nudged.

docs/balancing.md lists the nudges.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.world.formula.parser import parse, tokenize
from pegasus.world.formula.tree import LOGICAL_OPERATORS, Call, Number, Pool, Term
from pegasus.world.in_play import Role, formulas_in_play
from pegasus.world.model import World
from pegasus.world.names import keyword, suggest
from pegasus.world.paths import PathError
from pegasus.world.values import ROUNDED_DOWN, format_number, parse_number, shortest_paths, slots_at

_STEP = Decimal("0.1")  # the size of a nudge, as a share of the value
_NOT_KNOBS = ("runs", "seed", "max-turns", "max-moves", "aim")
_CHANCES = ("chance", "share", "skill")  # attributes that cannot pass 100%


class NudgedKnob(NamedTuple):
    """A knob's formula as it is and after each nudge. A nudge is `None` if the number cannot go that way."""

    path: str
    full_path: str
    role: Role
    is_lone_foe: bool  # it is a count of 1, so its nudges remove a foe and double it
    now: str
    down: str | None
    up: str | None


def choose_knobs(world: World, only: Sequence[str], skip: Sequence[str]) -> tuple[list[NudgedKnob], list[NudgedKnob]]:
    """The knobs to try, and the habits and bookkeeping that are left out because no pattern asked for them."""
    knobs = find_knobs(world)
    wanted = {path for pattern in only for path in _matches(world, knobs, "--only", pattern)}
    unwanted = {path for pattern in skip for path in _matches(world, knobs, "--skip", pattern)}
    knobs = [knob for knob in knobs if knob.path not in unwanted and (knob.path in wanted or not only)]
    chosen = [knob for knob in knobs if only or knob.role is Role.RULE]
    if skip and not chosen:
        raise PegasusError("--skip leaves no number to nudge")
    return chosen, [] if only else [knob for knob in knobs if knob.role is not Role.RULE]


def find_knobs(world: World) -> list[NudgedKnob]:
    formulas = [formula for formula in formulas_in_play(world) if formula.attribute not in _NOT_KNOBS]
    knobs = []
    for formula, path in zip(formulas, shortest_paths(world, [each.path for each in formulas]), strict=True):
        down, up = _nudges(formula.text, formula.attribute)
        if down or up:
            is_lone_foe = formula.counts_foes and parse_number(formula.text) == 1
            knobs.append(NudgedKnob(path, formula.path, formula.role, is_lone_foe, formula.text, down, up))
    return knobs


def _matches(world: World, knobs: Sequence[NudgedKnob], flag: str, pattern: str) -> list[str]:
    """The paths of the knobs that a pattern names, as a path would, or that are or begin with it."""
    named: set[str] = set()
    with suppress(PathError):
        named = {slot.path for slot in slots_at(world, pattern)}
    # The group is atomic, so that many stars cannot make the match slow.
    first, *rest = map(re.escape, keyword(pattern).split("*"))
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    shape = re.compile(first + middle + (f".*{rest[-1]}" if rest else "") + r"(\..*)?")
    found = [
        knob.path
        for knob in knobs
        if knob.full_path in named or any(shape.fullmatch(keyword(path)) for path in (knob.path, knob.full_path))
    ]
    if not found:
        raise PegasusError(
            f"{flag} {pattern}: no number in play matches this{suggest(pattern, (it.path for it in knobs))}"
        )
    return found


def _nudges(text: str, attribute: str) -> tuple[str | None, str | None]:
    """The formula nudged down and up. A condition has no nudges, nor has a formula without a number in it."""
    is_chance = attribute in _CHANCES
    is_whole = attribute in ROUNDED_DOWN  # a tenth less than 1 would round down to 0, and a tenth more back to 1
    if (value := parse_number(text)) is not None:
        percent = text.endswith("%")
        is_whole = is_whole or not (percent or is_chance or "." in text)
        step = _whole_step(value) if is_whole else abs(value) * _STEP or _STEP
        low = max(value - step, Decimal(0)) if value >= 0 else value - step
        high = min(value + step, Decimal(1)) if is_chance else value + step
        down, up = (None if end == value else format_number(end, percent) for end in (low, high))
        return down, up
    term = parse(text)
    if isinstance(term, Call) and term.function == "chance":
        down, up = _nudges(text[text.index("(") + 1 : text.rindex(")")].strip(), "chance")
        return down and f"chance({down})", up and f"chance({up})"
    has_number = any(token.kind in ("number", "percent", "dice") for token in tokenize(text))
    if not has_number or (isinstance(term, Call) and term.function in LOGICAL_OPERATORS):
        return None, None
    mean = None if is_chance else _mean_of_whole_roll(term)
    if mean is not None or is_whole:
        step = _whole_step(Decimal(mean or 0))
        return f"({text}) - {step}", f"({text}) + {step}"
    more = f"({text}) * {1 + _STEP}"
    return f"({text}) * {1 - _STEP}", f"min({more}, 1)" if is_chance else more


def _whole_step(value: Decimal) -> Decimal:
    return max((abs(value) * _STEP).to_integral_value(ROUND_HALF_UP), Decimal(1))


def _mean_of_whole_roll(term: Term) -> float | None:
    """The mean of a roll that gives only whole numbers, such as `2d6 + 3`, or `None` for any other formula."""
    match term:
        case Number(value) if value % 1 == 0:
            return value
        case Pool():  # this is only near the mean, which is enough to size a step
            return (term.end_kept - term.first_kept) * (0.5 if term.counts else (term.sides + 1) / 2)
        case Call("dice" | "rand" | "+" | "-" | "*" as function, (left, right)):
            a, b = _mean_of_whole_roll(left), _mean_of_whole_roll(right)
            if a is not None and b is not None:
                return {"dice": a * (b + 1) / 2, "rand": (a + b) / 2, "+": a + b, "-": a - b, "*": a * b}[function]
    return None
