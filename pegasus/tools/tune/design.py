"""What `compare`, `sweep`, `explain` and `tune` find: plain figures, from which screens and pages are made.

Reads `--target METRIC=VALUE` and `--tolerance`.

What `tune` may turn, and how large a change each design is.
"""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.results.metrics import Measure, find_metric
from pegasus.results.summary import SampleInfo, Summary
from pegasus.stats import Estimate, MetricKind
from pegasus.tools.study.sampler import variant
from pegasus.tools.study.vary import Varied, Vary, number, read, worked_out, written
from pegasus.world.model import World


@dataclass(frozen=True)
class Target:
    measure: Measure
    value: float
    tolerance: float

    def is_met(self, figure: Estimate) -> bool:
        return self._holds(figure.value)

    def is_surely_met(self, figure: Estimate) -> bool:
        return all(map(self._holds, figure))

    def _holds(self, value: float | None) -> bool:
        return value is not None and abs(value - self.value) <= self.tolerance * (1 + 1e-9)


class Turned(NamedTuple):
    """One path of a tuned design."""

    path: str
    operator: str  # empty to replace
    was: str
    text: str
    changed: bool
    becomes: str = ""  # what an operator makes of a plain number

    @property
    def override(self) -> str:
        return f"{self.path}{self.operator}={self.text}"


class Tried(NamedTuple):
    settings: tuple[float, ...]
    change: float
    runs: int
    figures: tuple[Estimate, ...]  # by target


@dataclass(frozen=True)
class Tuned:
    played: SampleInfo
    targets: tuple[Target, ...]
    before: tuple[Estimate, ...]  # by target
    design: tuple[Turned, ...]
    summary: Summary  # of the design, on fresh dice
    obstacles: tuple[str, ...]
    tried: tuple[Tried, ...]
    chosen: Tried
    present: tuple[float, ...] | None  # the settings that change nothing, if there are any
    scenario: str  # XML, to paste
    reached: bool
    rejected: int  # designs that failed on fresh dice before this one was played
    written: tuple[str, ...] = ()  # each edit that `--write` made


Targets = str | Iterable[str] | Mapping[str, float | str]
_OF_SHARES, _OF_MEANS = 0.01, 0.02


def read_targets(world: World, targets: Targets, tolerance: float | str | None) -> tuple[Target, ...]:
    if isinstance(targets, Mapping):
        targets = [f"{name}={_typed(value)}" for name, value in targets.items()]
    within = None if tolerance is None else _tolerance(_typed(tolerance))
    found = [_target(world, text, within) for text in ([targets] if isinstance(targets, str) else targets)]
    if not found:
        raise PegasusError("say what to aim for, as in --target victory=45%")
    names = [target.measure.name for target in found]
    if twice := [name for name in names if names.count(name) > 1]:
        raise PegasusError(f"{twice[0]} has two targets; for a band, write {twice[0]}=LOW..HIGH")
    return tuple(found)


def _typed(value: float | str) -> str:
    return value if isinstance(value, str) else written(Decimal(f"{value:.12f}"))


def _tolerance(text: str) -> float:
    value = number(text)
    if value is None or not 0 < value < 1:
        raise PegasusError(f"--tolerance {text}: write a percentage above 0 and below 100, such as 2%")
    return float(value)


def _target(world: World, text: str, within: float | None) -> Target:
    typed, _, wanted = text.partition("=")
    parts = wanted.split("..")
    ends = [float(value) for part in parts if (value := number(part)) is not None]
    try:
        if len(ends) != len(parts) or len(ends) > 2 or typed.endswith(("<", ">")):
            raise PegasusError("write METRIC=VALUE or METRIC=LOW..HIGH, as in victory=45%")
        name, metric = find_metric(world, typed)
        is_share = metric.kind is MetricKind.SHARE
        if is_share and not all(0 <= end <= 1 for end in ends):
            raise PegasusError(f"{name} is a share, from 0% to 100%" + "; add the % sign" * ("%" not in wanted))
        if len(ends) == 2 and ends[0] >= ends[1]:
            raise PegasusError("this range is empty")
    except PegasusError as error:
        raise PegasusError(f"--target {text}: {error}") from None
    measure = Measure(name, is_share)
    if len(ends) == 2:
        return Target(measure, (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2)
    return Target(measure, ends[0], (within or _OF_SHARES) if is_share else (within or _OF_MEANS) * (abs(ends[0]) or 1))


Design = tuple[float, ...]  # a setting for each dial
_REAL_STEPS = 10_000  # at least, between a real dial's bounds


class Dial:
    """One `--vary`. A `stepped` dial takes only whole steps; a real one takes the roundest number that will do."""

    def __init__(self, world: World, varied: Varied) -> None:
        span = varied.range()
        if span is None:
            raise varied.error("tune needs bounds, as in 1..5 or 0.5..2; to try a list of values, use sweep")
        if span.low == span.high:
            raise varied.error("these bounds leave nothing to choose; to fix a value, use --set")
        self.varied, self._percent = varied, span.percent
        self.stepped = span.whole or span.step is not None
        fine = Decimal(10) ** ((span.high - span.low) / _REAL_STEPS).adjusted()
        step = span.step or (Decimal(1) if span.whole else fine)
        top = span.low + (span.high - span.low) // step * step if self.stepped else span.high
        self.low, self.high, self.step = float(span.low), float(top), float(step)

        texts = varied.texts_in(world)
        numbers = [float(found) for found in map(number, texts) if found is not None]
        typical = fmean(numbers) if numbers else None
        self.was = texts[0] if len(set(texts)) == 1 else "various"
        # The setting that leaves the world as it is. There is none for a formula, or for several different values.
        self.present = {"+": 0.0, "-": 0.0, "*": 1.0}.get(
            varied.operator, typical if number(self.was) is not None else None
        )
        self.origin = next(it for it in (self.present, typical, (self.low + self.high) / 2) if it is not None)
        self.scale = 1.0 if varied.operator == "*" else abs(typical or 0) or (self.high - self.low)

    def snap(self, value: float, within: float = 0) -> float:
        """The allowed setting nearest to `value`; for a real dial, the roundest that is `within` reach of it."""
        value = min(max(float(value), self.low), self.high)
        if self.stepped:
            return round(self.low + round((value - self.low) / self.step) * self.step, 12)
        within = max(within, self.step / 2)
        coarsest = -math.ceil(math.log10(max(abs(value), within)))
        choices = (self.origin, self.low, self.high, *(round(value, digits) for digits in range(coarsest, 13)), value)
        return next(it for it in choices if abs(it - value) <= within and self.low <= it <= self.high)

    def between(self, one: float, other: float) -> float | None:
        middle = self.snap((one + other) / 2, abs(one - other) / 6)
        return middle if min(one, other) < middle < max(one, other) else None

    def spread(self, how_many: int) -> list[float]:
        """Settings from one bound to the other."""
        gap = (self.high - self.low) / (how_many - 1)
        return sorted({self.snap(self.low + at * gap, gap / 4) for at in range(how_many)})

    def change(self, value: float) -> float:
        return abs(value - self.origin) / self.scale

    def text(self, value: float) -> str:
        return written(Decimal(repr(value)), self._percent)

    def turned(self, value: float) -> Turned:
        operator, text = self.varied.operator, self.text(value)
        becomes = worked_out(f"({self.was}) {operator} ({text})") if operator and number(self.was) is not None else ""
        return Turned(self.varied.path, operator, self.was, text, value != self.present, becomes)

    def sample(self) -> Turned:
        """Some setting that changes the world."""
        return self.turned(self.low if self.present == self.high else self.high)


def dials_of(world: World, vary: Vary) -> list[Dial]:
    dials = [Dial(world, varied) for varied in read(world, vary)]
    for dial in dials:
        with suppress(PegasusError):  # the search reports an invalid design
            turned = variant(world, [dial.sample().override])
            for other in dials:
                # Left unset, it would follow this one, through a `*` or a `like`.
                if other is not dial and not other.varied.operator:
                    follows = other.varied.texts_in(turned) != other.varied.texts_in(world)
                    other.present = None if follows else other.present
    return dials


def change(dials: Sequence[Dial], design: Design) -> float:
    return round(sum(dial.change(value) for dial, value in zip(dials, design, strict=True)), 12)


def with_setting(design: Design, at: int, value: float) -> Design:
    return (*design[:at], value, *design[at + 1 :])


def nearest_first(dials: Sequence[Dial]) -> Iterator[Design]:
    """Every design of stepped dials, by the size of its change."""
    start = tuple(dial.snap(dial.origin) for dial in dials)
    waiting, seen = [(change(dials, start), start)], {start}
    while waiting:
        _, design = heapq.heappop(waiting)
        yield design
        for at, dial in enumerate(dials):
            for step in -dial.step, dial.step:
                if (neighbour := with_setting(design, at, dial.snap(design[at] + step))) not in seen:
                    seen.add(neighbour)
                    heapq.heappush(waiting, (change(dials, neighbour), neighbour))
