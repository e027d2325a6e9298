"""The knobs that `tune` may turn, and what a design does to the world's values.

A knob is one `--vary` with its bounds, and a design is a value for each knob. The size of a design's change is the sum
of how far each knob has moved, in proportion to the number that it sets.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from statistics import fmean
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.tools.study.sampler import make_variant
from pegasus.tools.study.vary import VariedPath, Vary, read_varied_paths
from pegasus.world.model import World
from pegasus.world.values import format_number, parse_number, shortest_paths, simplify, slots_at, texts_at

Design = tuple[float, ...]  # a value for each knob

_CONTINUOUS_STEPS = 10_000  # a knob without steps of its own has at least this many between its bounds
_NEUTRAL = {"+": 0.0, "-": 0.0, "*": 1.0}  # the value with which each operator changes nothing


class ChangedValue(NamedTuple):
    """One of the world's values, before and after a design."""

    path: str
    before: str
    after: str
    operation: str  # as in `*= 2`; empty if the value was replaced

    @property
    def made_fractional(self) -> bool:
        """Whether arithmetic left a fraction where the designer wrote a whole number."""
        after = parse_number(self.after)
        return bool(self.operation) and self.before.lstrip("+-").isdecimal() and after is not None and after % 1 != 0


class Knob:
    """One `--vary` with its bounds.

    Attributes:
        stepped: Whether it takes only whole steps up from `low`. Otherwise it is continuous, and `step` is tiny.
        was: The path's text in the world as it is.
        present: The value that leaves the world as it is. There is none if a formula or several different values would
            be replaced, or if turning another knob moves this one's value.
        origin: The value from which a change is measured: `present`, or else the nearest thing to it.
        start: The allowed value nearest to `origin`.
        scale: How far a move has to go to count as a change of 100%.
    """

    def __init__(self, world: World, varied: VariedPath) -> None:
        span = varied.read_range()
        if span is None:
            raise varied.error("tune needs bounds, as in 1..5 or 0.5..2; to try a list of values, use sweep")
        if span.low == span.high:
            raise varied.error("these bounds leave nothing to choose; to fix a value, use --set")
        self.path, self.operator, self.attribute = varied.path, varied.operator, varied.slots[0].name
        self.percent = span.percent
        self.stepped = span.whole or span.step is not None
        tiny_step = Decimal(10) ** ((span.high - span.low) / _CONTINUOUS_STEPS).adjusted()  # a power of ten
        step = span.step or (Decimal(1) if span.whole else tiny_step)
        high = span.low + (span.high - span.low) // step * step if self.stepped else span.high
        self.low, self.high, self.step = float(span.low), float(high), float(step)

        texts = texts_at(world, self.path)
        numbers = [float(number) for number in map(parse_number, texts) if number is not None]
        typical = fmean(numbers) if numbers else None
        self.was = texts[0] if len(set(texts)) == 1 else "various"
        self.present = _NEUTRAL.get(self.operator, typical if parse_number(self.was) is not None else None)
        self.origin = next(value for value in (self.present, typical, (self.low + self.high) / 2) if value is not None)
        self.scale = 1.0 if self.operator == "*" else abs(typical or 0) or (self.high - self.low)
        self.start = self.snap(self.origin)

    def snap(self, value: float, within: float = 0) -> float:
        """The allowed value nearest to this one.

        A continuous knob may stray by `within`, to land on its origin, a bound, or else the roundest number there is.
        """
        value = min(max(float(value), self.low), self.high)
        if self.stepped:
            return round(self.low + round((value - self.low) / self.step) * self.step, 12)
        within = max(within, self.step / 2)
        coarsest = -math.ceil(math.log10(max(abs(value), within)))
        choices = (self.origin, self.low, self.high, *(round(value, digits) for digits in range(coarsest, 13)), value)
        return next(choice for choice in choices if abs(choice - value) <= within and self.low <= choice <= self.high)

    def between(self, one: float, other: float) -> float | None:
        """An allowed value near the middle of these two, or `None` if they are neighbours."""
        middle = self.snap((one + other) / 2, abs(one - other) / 6)
        return middle if min(one, other) < middle < max(one, other) else None

    def change_size(self, value: float) -> float:
        return abs(value - self.origin) / self.scale

    def format(self, value: float) -> str:
        return format_number(Decimal(repr(value)), self.percent)

    def override(self, value: float) -> str:
        return f"{self.path}{self.operator}={self.format(value)}"

    @property
    def other_bound(self) -> float:
        """A bound at which the knob is not now, for finding out what turning it would touch."""
        return self.low if self.present == self.high else self.high

    def example_override(self) -> str:
        return self.override(self.other_bound)


def read_knobs(world: World, vary: Vary) -> list[Knob]:
    knobs = [Knob(world, varied) for varied in read_varied_paths(world, vary)]
    # One knob's value may follow another's, through a `*` or a `like`. Every design must then set it, even to what it
    # is now, so it has no value that can be left out as changing nothing.
    for knob in knobs:
        with suppress(PegasusError):  # an invalid design is for the search to report
            variant = make_variant(world, [knob.example_override()])
            for other in knobs:
                if other is knob or other.operator:
                    continue
                if texts_at(variant, other.path) != texts_at(world, other.path):
                    other.present = None
    return knobs


def change_size(knobs: Sequence[Knob], design: Design) -> float:
    return round(sum(knob.change_size(value) for knob, value in zip(knobs, design, strict=True)), 12)


def with_value(design: Design, at: int, value: float) -> Design:
    """The design with another value for the knob at this position."""
    return (*design[:at], value, *design[at + 1 :])


def smallest_first(knobs: Sequence[Knob]) -> Iterator[Design]:
    """Every design in order of the size of its change, or none if a knob is continuous."""
    start = tuple(knob.start for knob in knobs)
    waiting, seen = [(change_size(knobs, start), start)], {start}
    while waiting and all(knob.stepped for knob in knobs):
        _, design = heapq.heappop(waiting)
        yield design
        for at, knob in enumerate(knobs):
            for step in -knob.step, knob.step:
                if (neighbour := with_value(design, at, knob.snap(design[at] + step))) not in seen:
                    seen.add(neighbour)
                    heapq.heappush(waiting, (change_size(knobs, neighbour), neighbour))


def overrides_of(world: World, knobs: Sequence[Knob], design: Design, whole: bool) -> tuple[str, ...]:
    """An override for each knob that changes the world. With `whole`, more follow that round what was whole."""
    overrides = [knob.override(value) for knob, value in zip(knobs, design, strict=True) if value != knob.present]
    if whole and any(knob.operator for knob in knobs):
        variant = make_variant(world, overrides)
        for change in changed_values(world, variant, knobs, design):
            if change.made_fractional:
                [slot] = slots_at(variant, change.path)
                if slot.name in slot.node.values:  # an inherited value follows its parent's, which is rounded too
                    rounded = (parse_number(change.after) or Decimal(0)).to_integral_value(ROUND_HALF_UP)
                    overrides.append(f"{change.path}={format_number(rounded)}")
    return tuple(overrides)


def changed_values(world: World, variant: World, knobs: Sequence[Knob], design: Design) -> Iterator[ChangedValue]:
    """Each value that the knobs name and that is not the same in the design's variant."""
    changes: dict[str, ChangedValue] = {}
    for knob, value in zip(knobs, design, strict=True):
        if value == knob.present:
            continue
        operation = f"{knob.operator}= {knob.format(value)}" if knob.operator else ""
        paths = shortest_paths(world, [slot.path for slot in slots_at(world, knob.path)])
        for path, old, new in zip(paths, texts_at(world, knob.path), texts_at(variant, knob.path), strict=True):
            earlier = [changes[path].operation or "set"] if path in changes else []
            changes[path] = ChangedValue(path, simplify(old), simplify(new), ", ".join([*earlier, operation]))
    return (change for change in changes.values() if change.before != change.after)
