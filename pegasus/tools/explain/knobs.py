"""Nudges each of a world's knobs, which are its numbers in play, and measures the effect on one metric.

docs/balancing.md lists the nudges, and docs/statistics.md says when an effect is clear.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from typing import NamedTuple

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError
from pegasus.results.metrics import Measure, MetricSpec, difference_from_values, estimate_from_values, metrics_of
from pegasus.results.summary import SampleInfo
from pegasus.stats import NO_CHANGE, RISK, Estimate, is_clear
from pegasus.tools.study.sampler import Sampler, make_variant, sample_info
from pegasus.world.formula.parser import parse, tokenize
from pegasus.world.formula.tree import LOGICAL_OPERATORS, Call, Number, Term
from pegasus.world.model import World
from pegasus.world.values import (
    ROUNDED_DOWN,
    Setting,
    as_setting,
    format_number,
    formulas_in_play,
    parse_number,
    shortest_path,
)

_STEP = Decimal("0.1")  # the size of a nudge, as a share of the value
_NOT_KNOBS = ("runs", "seed", "max-turns", "max-moves", "rank")
_CHANCES = ("chance", "share")  # attributes that cannot pass 100%
_TESTS_PER_KNOB = 3  # down, up, and from one to the other


class NudgedKnob(NamedTuple):
    """A knob's formula as it is and after each nudge. A nudge is `None` if the number cannot go that way."""

    path: str
    now: str
    down: str | None
    up: str | None


class Nudge(NamedTuple):
    setting: Setting
    change: Estimate  # in the metric, against the world as it is


@dataclass(frozen=True)
class KnobEffect:
    """What nudging a knob did. If it could not go one way, that side has the present setting and no change."""

    path: str
    now: Setting
    down: Nudge
    up: Nudge
    change: Estimate  # in the metric, from `down` to `up`
    clear: bool  # it is more than luck would give among so many knobs
    inert: bool  # neither nudge changed the metric in any run
    same_way: bool  # both nudges clearly move the metric the same way, so `change` understates the effect

    @property
    def largest_change(self) -> float:
        return max(abs(change.value or 0) for change in (self.down.change, self.up.change, self.change))


@dataclass(frozen=True)
class ExplanationData:
    """All that the screen, the page and the JSON are made from."""

    sample: SampleInfo
    measure: Measure
    present: Estimate  # the metric in the world as it is
    effects: tuple[KnobEffect, ...]  # the largest first
    skipped: dict[str, str]  # the overrides that could not be played, and why
    paired: bool


class _Side(NamedTuple):
    """One end of a knob's step: its formula, and the metric's value in each run."""

    text: str
    values: Array


def rank_knobs(world: World, name: str, sampler: Sampler) -> ExplanationData:
    """Plays the world and every nudge of it on the same dice, observing the metric of this name."""
    from pegasus.runner.pool import Sample  # imports Numba

    metric, runs, knobs = metrics_of(world)[name], world.settings.runs, list(find_knobs(world))
    overrides = [f"{knob.path}={text}" for knob in knobs for text in (knob.down, knob.up) if text]
    skipped = {override: cause for override in overrides if (cause := _why_unplayable(world, override, name))}
    sampler.expected_runs = runs * (1 + len(overrides) - len(skipped))

    [base] = (values[:, 0] for values in sampler.values([Sample(world, (name,), runs)]))
    present = estimate_from_values(metric, base)
    if present.value is None:
        raise PegasusError(f"none of the {runs:,} runs observed {name}, so nothing can be said of it")

    def sample(override: str) -> Sample:
        return Sample(make_variant(world, [override]), (name,), runs)

    outcomes = sampler.values_or_errors([partial(sample, each) for each in overrides if each not in skipped])

    def next_side(knob: NudgedKnob, text: str | None) -> _Side:
        """Takes a nudge's runs, in the order of `overrides`. Without any, the world as it is stands in."""
        override = f"{knob.path}={text}"
        if text is not None and override not in skipped:
            outcome = next(outcomes)
            if isinstance(outcome, RunError):
                skipped[override] = f"{outcome.problem.message} (in run {outcome.run})"
            elif np.isnan(outcome).all():
                skipped[override] = f"no run observed {name}"
            else:
                return _Side(text, outcome[:, 0])
        return _Side(knob.now, base)

    risk = RISK / (_TESTS_PER_KNOB * max(len(knobs), 1))
    effects = []
    for knob in knobs:
        down, up = next_side(knob, knob.down), next_side(knob, knob.up)
        if down.values is not base or up.values is not base:
            effects.append(_measure_effect(knob, metric, risk, base, down, up))
    effects.sort(key=lambda effect: (-abs(effect.change.value or 0), effect.inert))
    measure, paired = Measure(name, metric.kind.is_share), metric.kind.is_mean
    return ExplanationData(sample_info(world), measure, present, tuple(effects), skipped, paired)


def _why_unplayable(world: World, override: str, metric: str) -> str | None:
    try:
        return None if metric in metrics_of(make_variant(world, [override])) else f"it has no metric {metric}"
    except PegasusError as error:
        return str(error).partition(" is invalid: ")[2]


def _measure_effect(
    knob: NudgedKnob, metric: MetricSpec, risk: float, base: Array, down: _Side, up: _Side
) -> KnobEffect:
    """The intervals are plain 95% ones, but whether a step is clear is tested at `risk`."""
    steps = [(base, down.values), (base, up.values), (down.values, up.values)]
    lower, higher, change = (NO_CHANGE if a is b else difference_from_values(metric, a, b) for a, b in steps)
    clear = [is_clear(difference_from_values(metric, a, b, risk)) for a, b in steps]
    return KnobEffect(
        knob.path,
        as_setting(knob.now),
        Nudge(as_setting(down.text), lower),
        Nudge(as_setting(up.text), higher),
        change,
        clear=any(clear),
        inert=all(np.array_equal(base, side.values, equal_nan=True) for side in (down, up)),
        same_way=all(clear[:2]) and (lower.value or 0) * (higher.value or 0) > 0,
    )


def find_knobs(world: World) -> Iterator[NudgedKnob]:
    for path, attribute, text in formulas_in_play(world):
        if attribute not in _NOT_KNOBS:
            down, up = _nudges(text, attribute)
            if down or up:
                yield NudgedKnob(shortest_path(world, path), text, down, up)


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
        case Call("dice" | "rand" | "+" | "-" | "*" as function, (left, right)):
            a, b = _mean_of_whole_roll(left), _mean_of_whole_roll(right)
            if a is not None and b is not None:
                return {"dice": a * (b + 1) / 2, "rand": (a + b) / 2, "+": a + b, "-": a - b, "*": a * b}[function]
    return None
