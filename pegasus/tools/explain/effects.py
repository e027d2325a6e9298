"""Plays each knob's nudges, and measures their effect on one metric. docs/statistics.md says when it is clear."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError
from pegasus.results.metrics import Measure, MetricSpec, difference_from_values, estimate_from_values, metrics_of
from pegasus.results.summary import SampleInfo
from pegasus.stats import NO_CHANGE, RISK, Estimate, is_clear, widened
from pegasus.strategies.registry import vocabulary
from pegasus.tools.explain.nudges import NudgedKnob
from pegasus.tools.study.places import PlaceNames
from pegasus.tools.study.sampler import Sampler, make_variant, sample_info
from pegasus.world.in_play import unused_definitions
from pegasus.world.load import without_definitions
from pegasus.world.model import World
from pegasus.world.policy import Policy, noise_between
from pegasus.world.values import Setting, as_setting

_TESTS_PER_KNOB = 3  # down, up, and from one to the other


class Nudge(NamedTuple):
    setting: Setting
    change: Estimate  # in the metric, against the world as it is


@dataclass(frozen=True)
class KnobEffect:
    """What nudging a knob did. If it could not go one way, that side has the present setting and no change."""

    path: str
    is_lone_foe: bool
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
    places: PlaceNames
    measure: Measure
    present: Estimate  # the metric in the world as it is
    effects: tuple[KnobEffect, ...]  # the largest first
    skipped: dict[str, str]  # the overrides that could not be played, and why
    left_out: tuple[NudgedKnob, ...]  # the habits and bookkeeping, which were not tried
    paired: bool
    policy: Policy | None

    @property
    def numbers(self) -> list[KnobEffect]:
        """Removing or doubling a foe is far more than a nudge, so it is not ranked among these."""
        return [effect for effect in self.effects if not effect.is_lone_foe]

    @property
    def lone_foes(self) -> list[KnobEffect]:
        return [effect for effect in self.effects if effect.is_lone_foe]


class _Side(NamedTuple):
    """One end of a knob's step: its formula, the metric's value in each run, and the policy if the expert played it."""

    text: str
    values: Array
    policy: Policy | None


def rank_knobs(
    world: World, name: str, knobs: Sequence[NudgedKnob], left_out: Sequence[NudgedKnob], sampler: Sampler
) -> ExplanationData:
    """Plays the world and every nudge of it on the same dice, observing the metric of this name."""
    from pegasus.runner.pool import Sample  # slow to import

    # Each nudge builds the world again, which must not take longer for all the rows of a table that it never meets.
    world = sampler.with_policy(without_definitions(world, unused_definitions(world, name), vocabulary()))
    metric, runs = metrics_of(world)[name], world.settings.runs
    overrides = [f"{knob.path}={text}" for knob in knobs for text in (knob.down, knob.up) if text]
    skipped = {override: cause for override in overrides if (cause := _why_unplayable(world, override, name))}
    sampler.expected_runs = runs * (1 + len(overrides) - len(skipped))

    [base] = (values[:, 0] for values in sampler.values([Sample(world, (name,), runs)]))
    present = estimate_from_values(metric, base)
    if present.value is None:
        raise PegasusError(f"none of the {runs:,} runs observed {name}, so nothing can be said of it")

    policies: dict[str, Policy | None] = {}

    def sample(override: str) -> Sample:
        variant = sampler.with_policy(make_variant(world, [override]))
        policies[override] = variant.policy
        return Sample(variant, (name,), runs)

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
                return _Side(text, outcome[:, 0], policies[override])
        return _Side(knob.now, base, world.policy)

    risk = RISK / (_TESTS_PER_KNOB * max(len(knobs), 1))
    effects = []
    for knob in knobs:
        down, up = next_side(knob, knob.down), next_side(knob, knob.up)
        if down.values is not base or up.values is not base:
            effects.append(_measure_effect(knob, name, metric, risk, _Side(knob.now, base, world.policy), down, up))
    effects.sort(key=lambda effect: (-abs(effect.change.value or 0), effect.inert))
    measure, paired = Measure(name, metric.kind.is_share), metric.kind.is_mean
    return ExplanationData(
        sample_info(world),
        PlaceNames(world),
        measure,
        present,
        tuple(effects),
        skipped,
        tuple(left_out),
        paired,
        world.policy,
    )


def _why_unplayable(world: World, override: str, metric: str) -> str | None:
    try:
        return None if metric in metrics_of(make_variant(world, [override])) else f"it has no metric {metric}"
    except PegasusError as error:
        return str(error).partition(" is invalid: ")[2]


def _measure_effect(
    knob: NudgedKnob, name: str, metric: MetricSpec, risk: float, base: _Side, down: _Side, up: _Side
) -> KnobEffect:
    """The intervals are plain 95% ones, but whether a step is clear is tested at `risk`."""

    def difference(before: _Side, after: _Side, risk: float = RISK) -> Estimate:
        by_the_dice = difference_from_values(metric, before.values, after.values, risk)
        return widened(by_the_dice, noise_between(before.policy, after.policy, name))

    steps = [(base, down), (base, up), (down, up)]
    lower, higher, change = (NO_CHANGE if a.values is b.values else difference(a, b) for a, b in steps)
    clear = [is_clear(difference(a, b, risk)) for a, b in steps]
    return KnobEffect(
        knob.path,
        knob.is_lone_foe,
        as_setting(knob.now),
        Nudge(as_setting(down.text), lower),
        Nudge(as_setting(up.text), higher),
        change,
        clear=any(clear),
        inert=all(np.array_equal(base.values, side.values, equal_nan=True) for side in (down, up)),
        same_way=all(clear[:2]) and (lower.value or 0) * (higher.value or 0) > 0,
    )
