"""What `tune` aims at: reads each `--target`, and measures how far some figures are from the targets.

Distances are in tolerances, so that targets in different units can be weighed together. A figure that is 1 away from
its target is on the edge of what the designer accepts.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError
from pegasus.results.metrics import Measure, MetricSpec, find_metric
from pegasus.stats import Estimate
from pegasus.tools import as_list
from pegasus.tools.study.sampler import find_scenario, make_variant
from pegasus.world.model import BASE, World
from pegasus.world.names import key
from pegasus.world.values import format_number, parse_number

Targets = str | Iterable[str] | Mapping[str, float | str]

_SHARE_TOLERANCE, _MEAN_TOLERANCE = 0.01, 0.02  # by default: 1 point, and 2% of the target
_DIRECTIONS = {"max": 1, "min": -1}
_BULLSEYE = 0.3  # a figure this near to its target leaves room for its interval, so nearer is no better
_OUTWEIGHS = 50  # a target with a value counts this many times more than one that asks for the most or the least
_UNOBSERVED = 1e9  # the miss of a metric that no run observed


@dataclass(frozen=True)
class Target:
    """One `--target`. For `max` or `min`, `value` is `None` until the search has found how far the metric can go."""

    measure: Measure
    metric: MetricSpec
    scenario: str | None  # played on top of the world; `None` for the world as it was loaded
    name: str  # as in `victory@novice`
    value: float | None
    tolerance: float  # how far the metric may be from `value`, in its own units
    direction: int = 0  # 1 for `max` and -1 for `min`, beyond whose value any figure will do
    relative_tolerance: float = 0  # for the `max` or `min` of a mean, whose tolerance follows its value

    @property
    def is_open(self) -> bool:
        """Whether it asks for more, or less, and no figure is known to be enough."""
        return self.value is None and self.direction != 0

    @property
    def band(self) -> tuple[float, float]:
        if self.value is None:
            return -math.inf, math.inf
        low, high = self.value - self.tolerance, self.value + self.tolerance
        return -math.inf if self.direction < 0 else low, math.inf if self.direction > 0 else high

    def scaled_to(self, figure: float | None) -> "Target":
        """The target with the tolerance that suits a figure of this size."""
        if not self.relative_tolerance:
            return self
        return replace(self, tolerance=self.relative_tolerance * (abs(figure or 0) or 1))

    def offsets(self, figures: Array) -> Array:
        """How far above the target each figure is, in tolerances. NaN stays NaN."""
        if self.value is None:
            return figures * 0
        offsets: Array = (figures - self.value) / self.tolerance
        return np.where(offsets * self.direction > 0, 0, offsets)

    def misses(self, figures: Array) -> Array:
        """What the search makes least, added up over the targets.

        It grows with the square of a small offset, but only in step with a large one, so that a target that is out of
        reach does not drown out the others.
        """
        if self.value is None:
            misses = -self.direction * figures / self.tolerance / _OUTWEIGHS
        else:
            excess = np.maximum(abs(self.offsets(figures)) - _BULLSEYE, 0)
            misses = np.where(excess < 2, excess**2, 4 * excess - 4)
        return np.where(np.isnan(misses), _UNOBSERVED, misses)

    def is_met(self, estimate: Estimate) -> bool:
        return self._accepts(estimate.value)

    def is_surely_met(self, estimate: Estimate) -> bool:
        """Whether the whole interval is within the tolerance."""
        return all(map(self._accepts, estimate))

    def side(self, estimate: Estimate) -> int:
        """1 if the whole interval is above the tolerance, -1 if it is below, and otherwise 0."""
        low, high = self.band
        above = estimate.low is not None and estimate.low > high
        below = estimate.high is not None and estimate.high < low
        return 0 if self.is_met(estimate) else above - below

    def _accepts(self, value: float | None) -> bool:
        return value is not None and abs(float(self.offsets(np.array(value)))) <= 1 + 1e-9


def total_miss(targets: Sequence[Target], figures: Array) -> Array:
    """`figures` has the targets along its first axis."""
    total: Array = np.sum([target.misses(row) for target, row in zip(targets, figures, strict=True)], axis=0)
    return total


def least_gain(targets: Sequence[Target]) -> float:
    """The fall in the total miss that is worth playing for."""
    return 0.5 / _OUTWEIGHS if any(target.is_open for target in targets) else 0.1


def read_targets(world: World, targets: Targets, tolerance: float | str | None) -> tuple[Target, ...]:
    """Reads each `--target METRIC=VALUE`, and `--tolerance`."""
    if isinstance(targets, Mapping):
        targets = [f"{name}={_as_text(value)}" for name, value in targets.items()]
    within = None if tolerance is None else _read_tolerance(_as_text(tolerance))
    wanted: dict[tuple[str, str | None], Target] = {}
    for text in as_list(targets):
        try:
            target = _read_target(world, text, within)
        except PegasusError as error:
            raise PegasusError(f"--target {text}: {error}") from None
        if wanted.setdefault((target.measure.name, target.scenario), target) is not target:
            raise PegasusError(f"{target.name} has two targets; for a band, write {target.name}=LOW..HIGH")
    if not wanted:
        raise PegasusError("say what to aim for, as in --target victory=45%")
    return tuple(wanted.values())


def _as_text(value: float | str) -> str:
    return value if isinstance(value, str) else format_number(Decimal(f"{value:.12f}"))


def _read_tolerance(text: str) -> float:
    value = parse_number(text)
    if value is None or not 0 < value < 1:
        raise PegasusError(f"--tolerance {text}: write a percentage above 0 and below 100, such as 2%")
    return float(value)


def _read_target(world: World, text: str, tolerance: float | None) -> Target:
    left, _, right = text.partition("=")
    parts, direction = right.split(".."), _DIRECTIONS.get(key(right), 0)
    ends = [float(value) for part in parts if (value := parse_number(part)) is not None]
    if (len(ends) != len(parts) and not direction) or len(ends) > 2 or left.endswith(("<", ">")):
        raise PegasusError("write METRIC=VALUE, METRIC=LOW..HIGH, METRIC=max or METRIC=min, as in victory=45%")
    typed_metric, at, typed_scenario = left.partition("@")
    named = find_scenario(world, typed_scenario) if at else world.origin.scenario
    scenario = None if named == world.origin.scenario else named
    if scenario and world.origin.scenario != BASE:
        raise PegasusError("leave out --scenario, and name a scenario in each target that needs one")
    name, metric = find_metric(make_variant(world, [], scenario) if scenario else world, typed_metric)
    is_share = metric.kind.is_share
    if is_share and not all(0 <= end <= 1 for end in ends):
        raise PegasusError(f"{name} is a share, from 0% to 100%" + ("" if "%" in right else "; add the % sign"))
    if len(ends) == 2 and ends[0] >= ends[1]:
        raise PegasusError("this range is empty")

    tolerance = tolerance or (_SHARE_TOLERANCE if is_share else _MEAN_TOLERANCE)
    target = Target(Measure(name, is_share), metric, scenario, f"{name}@{named}" if at else name, None, tolerance)
    if direction:
        return replace(target, direction=direction, relative_tolerance=0 if is_share else tolerance)
    if len(ends) == 2:
        return replace(target, value=(ends[0] + ends[1]) / 2, tolerance=(ends[1] - ends[0]) / 2)
    return replace(target, value=ends[0], tolerance=tolerance if is_share else tolerance * (abs(ends[0]) or 1))
