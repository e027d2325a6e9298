"""What `tune` is asked for: the targets to meet, and the knobs that it may turn.

A knob is one `--vary` with its bounds, and a design is a value for each knob. The size of a design's change is the sum
of how far each knob has moved, in proportion to the number that it sets.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.results.metrics import Measure, find_metric
from pegasus.stats import Estimate
from pegasus.tools import as_list
from pegasus.tools.study.sampler import make_variant
from pegasus.tools.study.vary import VariedPath, Vary, read_varied_paths
from pegasus.world.model import World
from pegasus.world.values import format_number, parse_number, simplify, texts_at

Targets = str | Iterable[str] | Mapping[str, float | str]
Design = tuple[float, ...]  # a value for each knob

_SHARE_TOLERANCE, _MEAN_TOLERANCE = 0.01, 0.02  # by default: 1 point, and 2% of the target
_CONTINUOUS_STEPS = 10_000  # a knob without steps of its own has at least this many between its bounds
_NEUTRAL = {"+": 0.0, "-": 0.0, "*": 1.0}  # the value with which each operator changes nothing


@dataclass(frozen=True)
class Target:
    measure: Measure
    value: float
    tolerance: float  # how far the metric may be from `value`, in its own units

    def is_met(self, estimate: Estimate) -> bool:
        return self._accepts(estimate.value)

    def is_surely_met(self, estimate: Estimate) -> bool:
        """Whether the whole interval is within the tolerance."""
        return all(map(self._accepts, estimate))

    def may_be_met(self, estimate: Estimate) -> bool:
        """Whether any of the interval is within the tolerance, or there is no interval."""
        _, low, high = estimate
        return low is None or high is None or low - self.tolerance <= self.value <= high + self.tolerance

    def _accepts(self, value: float | None) -> bool:
        return value is not None and abs(value - self.value) <= self.tolerance * (1 + 1e-9)


def read_targets(world: World, targets: Targets, tolerance: float | str | None) -> tuple[Target, ...]:
    """Reads each `--target METRIC=VALUE`, and `--tolerance`."""
    if isinstance(targets, Mapping):
        targets = [f"{name}={_as_text(value)}" for name, value in targets.items()]
    within = None if tolerance is None else _read_tolerance(_as_text(tolerance))
    wanted = [_read_target(world, text, within) for text in as_list(targets)]
    if not wanted:
        raise PegasusError("say what to aim for, as in --target victory=45%")
    names = [target.measure.name for target in wanted]
    if twice := [name for name in names if names.count(name) > 1]:
        raise PegasusError(f"{twice[0]} has two targets; for a band, write {twice[0]}=LOW..HIGH")
    return tuple(wanted)


def _as_text(value: float | str) -> str:
    return value if isinstance(value, str) else format_number(Decimal(f"{value:.12f}"))


def _read_tolerance(text: str) -> float:
    value = parse_number(text)
    if value is None or not 0 < value < 1:
        raise PegasusError(f"--tolerance {text}: write a percentage above 0 and below 100, such as 2%")
    return float(value)


def _read_target(world: World, text: str, tolerance: float | None) -> Target:
    left, _, right = text.partition("=")
    parts = right.split("..")
    ends = [float(value) for part in parts if (value := parse_number(part)) is not None]
    try:
        if len(ends) != len(parts) or len(ends) > 2 or left.endswith(("<", ">")):
            raise PegasusError("write METRIC=VALUE or METRIC=LOW..HIGH, as in victory=45%")
        name, metric = find_metric(world, left)
        is_share = metric.kind.is_share
        if is_share and not all(0 <= end <= 1 for end in ends):
            raise PegasusError(f"{name} is a share, from 0% to 100%" + ("" if "%" in right else "; add the % sign"))
        if len(ends) == 2 and ends[0] >= ends[1]:
            raise PegasusError("this range is empty")
    except PegasusError as error:
        raise PegasusError(f"--target {text}: {error}") from None
    measure = Measure(name, is_share)
    if len(ends) == 2:
        return Target(measure, (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2)
    if is_share:
        return Target(measure, ends[0], tolerance or _SHARE_TOLERANCE)
    return Target(measure, ends[0], (tolerance or _MEAN_TOLERANCE) * (abs(ends[0]) or 1))


class KnobSetting(NamedTuple):
    """One knob's value in a design, as text for the designer."""

    path: str
    operator: str  # `+`, `-` or `*`, or empty to replace the value
    was: str
    text: str
    changed: bool
    becomes: str  # what the operator makes of `was`, if there is an operator and `was` is a plain number

    @property
    def override(self) -> str:
        return f"{self.path}{self.operator}={self.text}"


class Knob:
    """One `--vary` with its bounds.

    Attributes:
        stepped: Whether it takes only whole steps up from `low`. Otherwise it is continuous, and `step` is tiny.
        was: The path's text in the world as it is.
        present: The value that leaves the world as it is. There is none if a formula or several different values would
            be replaced, or if turning another knob moves this one's value.
        origin: The value from which a change is measured: `present`, or else the nearest thing to it.
        scale: How far a move has to go to count as a change of 100%.
    """

    def __init__(self, world: World, varied: VariedPath) -> None:
        span = varied.read_range()
        if span is None:
            raise varied.error("tune needs bounds, as in 1..5 or 0.5..2; to try a list of values, use sweep")
        if span.low == span.high:
            raise varied.error("these bounds leave nothing to choose; to fix a value, use --set")
        self.path, self.operator, self.attribute = varied.path, varied.operator, varied.slots[0].name
        self._percent = span.percent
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

    def evenly_spaced(self, at_most: int) -> list[float]:
        """Allowed values from one bound to the other."""
        gap = (self.high - self.low) / (at_most - 1)
        return sorted({self.snap(self.low + index * gap, gap / 4) for index in range(at_most)})

    def change_size(self, value: float) -> float:
        return abs(value - self.origin) / self.scale

    def format(self, value: float) -> str:
        return format_number(Decimal(repr(value)), self._percent)

    def setting(self, value: float) -> KnobSetting:
        text, becomes = self.format(value), ""
        if self.operator and parse_number(self.was) is not None:
            becomes = simplify(f"({self.was}) {self.operator} ({text})")
        return KnobSetting(self.path, self.operator, self.was, text, value != self.present, becomes)

    def example_override(self) -> str:
        """An override that moves this knob to a bound, for finding out what turning it would touch."""
        return self.setting(self.low if self.present == self.high else self.high).override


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


def settings_of(knobs: Sequence[Knob], design: Design) -> tuple[KnobSetting, ...]:
    return tuple(knob.setting(value) for knob, value in zip(knobs, design, strict=True))


def overrides_of(settings: Iterable[KnobSetting]) -> tuple[str, ...]:
    """An override for each setting that changes the world."""
    return tuple(setting.override for setting in settings if setting.changed)
