"""95% intervals. Each function takes tallies and returns values, lows and highs, with NaN for what is unknown.

When `--precision` stops a job.

It looks after each chunk, whose ends depend on nothing but run numbers, and only at the interval's width. A rule that
looked at where the interval lies would need a wider one; this one keeps the coverage that docs/commands.md gives.

How far a metric moved between two variants, with its interval. docs/balancing.md gives the methods.

What some runs say about one metric, and the bounds that follow. docs/ci.md gives the method.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, betaincinv, ndtri, stdtrit

from pegasus.engine.layout.rows import Array


class Estimate(NamedTuple):
    """A figure and its 95% interval. `None` stands for what the runs could not show."""

    value: float | None
    low: float | None
    high: float | None


class MetricKind(Enum):
    SHARE = auto()  # each run gives 0 or 1
    AMOUNT = auto()  # the mean of something that is never negative
    MEAN = auto()
    PERCENTILE = auto()


UNKNOWN = Estimate(None, None, None)


def is_clear(difference: Estimate) -> bool:
    """Whether the interval leaves out 0."""
    return (difference.low or 0) > 0 or (difference.high or 0) < 0


_UPPER = 0.975
_Z = NormalDist().inv_cdf(_UPPER)


@np.errstate(all="ignore")
def share(tally: Array) -> tuple[Array, Array, Array]:
    """Wilson's score interval."""
    runs = tally["runs"].astype(float)
    value = (tally["first"] * runs + tally["total"]) / runs
    middle = value + _Z**2 / (2 * runs)
    spread = _Z * np.sqrt(value * (1 - value) / runs + _Z**2 / (4 * runs**2))
    low, high = ((middle + sign * spread) / (1 + _Z**2 / runs) for sign in (-1, 1))
    return value, np.where(value == 0, 0, low), np.where(value == 1, 1, high)


@np.errstate(all="ignore")
def mean(tally: Array) -> tuple[Array, Array, Array]:
    """Student's t interval, which one run cannot give."""
    runs, constant = tally["runs"].astype(float), (tally["squares"] == 0) & (tally["total"] == 0)
    value = np.where(constant & (runs > 0), tally["first"], (tally["first"] * runs + tally["total"]) / runs)
    variance = np.maximum(tally["squares"] - tally["total"] ** 2 / runs, 0) / (runs - 1)
    spread = stdtrit(runs - 1, _UPPER) * np.sqrt(variance / runs)
    return value, value - spread, value + spread


def amount(tally: Array) -> tuple[Array, Array, Array]:
    """The mean of something that cannot be negative."""
    value, low, high = mean(tally)
    return value, np.maximum(low, 0), high


_TAIL = 0.025


def percentile(counts: Array, quantile: float) -> tuple[float, float, float]:
    """The least value with that share of runs at or below it, and the two that hold the true one 95% of the time."""
    runs, seen = int(counts["runs"].sum()), np.cumsum(counts["runs"])

    def at(rank: int) -> float:
        return float(counts["value"][np.searchsorted(seen, rank)]) if 1 <= rank <= runs else math.nan

    def rank_at(share: float) -> int:
        return bisect_left(range(runs + 1), share, key=lambda below: bdtr(below, runs, quantile))

    low, high = at(rank_at(_TAIL)), at(rank_at(1 - _TAIL) + 1)
    lost = 2.0 ** int(counts["dropped"].max(initial=0)) - 1  # in units of the last digit, towards zero
    value = at(math.ceil(Fraction(str(quantile)) * runs))
    return value, low - lost * math.ulp(low) * (low < 0), high + lost * math.ulp(high) * (high > 0)


FINEST = 1e-6  # what the most runs of a job can give


def margin(share: Estimate) -> float:
    """From the figure to the further end of its interval."""
    value, low, high = share
    return 1 if value is None or low is None or high is None else max(value - low, high - value)


def runs_needed(share: Estimate, runs: int, precision: float) -> int:
    """`runs` if they are enough, or else a guess that is larger."""
    return runs if margin(share) <= precision else max(math.ceil(runs * (margin(share) / precision) ** 2), runs + 1)


RISK = 0.05  # of a 95% interval
NO_CHANGE = Estimate(0.0, 0.0, 0.0)


class Pairing:
    """Sums over the runs of two variants, a column per metric. NaN stands for a run that does not count."""

    def __init__(self, shares: Array) -> None:
        self._shares = shares
        self._origin = np.zeros(0)  # sums are taken about a typical value, to keep their digits
        self._own = np.zeros((2, 3, len(shares)))  # for each variant: runs, sum, squares
        self._both = np.zeros((4, len(shares)))  # where both count: runs, each one's sum, products
        self._differing = np.zeros(len(shares))

    def add(self, before: Array, after: Array) -> None:
        if not len(self._origin):
            self._origin = np.nan_to_num(np.fmax.reduce(before))
        seen = ~np.isnan(before), ~np.isnan(after)
        x, y = np.where(seen[0], before - self._origin, 0), np.where(seen[1], after - self._origin, 0)
        for own, counts, values in zip(self._own, seen, (x, y), strict=True):
            own += counts.sum(0), values.sum(0), (values * values).sum(0)
        self._both += (seen[0] & seen[1]).sum(0), (x * seen[1]).sum(0), (y * seen[0]).sum(0), (x * y).sum(0)
        self._differing += ((x != y) | (seen[0] != seen[1])).sum(0)

    @np.errstate(all="ignore")
    def means(self) -> Array:
        """By variant and metric."""
        means: Array = self._own[:, 1] / self._own[:, 0] + self._origin
        return means

    @np.errstate(all="ignore")
    def spreads(self, risk: float = RISK) -> Array:
        """Half the width of each difference's interval. A mean over some of the runs is a ratio: the delta method."""
        runs, sums, squares = self._own.swapaxes(0, 1)
        (x, y), weights = sums / runs, 1 / (runs * np.maximum(runs - 1, 1))
        both, sum_x, sum_y, products = self._both
        covariance = (products - y * sum_x - x * sum_y + both * x * y) * np.sqrt(weights.prod(0))
        variance = np.maximum(((squares - sums**2 / runs) * weights).sum(0) - 2 * covariance, 0)
        # Few runs that differ understate the variance, so one more is counted each way.
        of_shares = ndtri(1 - risk / 2) * np.sqrt(variance * (self._differing > 0) + (1 / runs**2).sum(0))
        widening = np.where(self._differing > 0, 1 + 2 / self._differing, 0)
        freedom = np.minimum(runs.min(0) - 1, np.maximum(self._differing, 1))  # only those runs show how far one moves
        of_means = stdtrit(freedom, 1 - risk / 2) * np.sqrt(variance * widening)
        spreads: Array = np.where(self._shares, of_shares, of_means)
        return spreads


def paired(before: float | None, after: float | None, spread: float, is_share: bool) -> Estimate:
    if before is None or after is None:
        return UNKNOWN
    value, most = after - before, 1.0 if is_share else math.inf
    if not math.isfinite(spread):
        return Estimate(value, None, None)
    return Estimate(value, max(value - spread, -most), min(value + spread, most))


def unpaired(before: Estimate, after: Estimate, widening: float = 1) -> Estimate:
    """From the two intervals alone, by squaring and adding: Newcombe's method."""
    if before.value is None or after.value is None:
        return UNKNOWN
    value = after.value - before.value
    if before.low is None or before.high is None or after.low is None or after.high is None:
        return Estimate(value, None, None)
    below = math.hypot(after.value - after.low, before.high - before.value)
    above = math.hypot(after.high - after.value, before.value - before.low)
    return Estimate(value, value - below * widening, value + above * widening)


FEWEST = 30  # runs, for a mean to have bounds


@dataclass(frozen=True)
class Evidence:
    kind: MetricKind
    runs: int  # those that count for this metric
    value: float  # NaN when there are none
    deviation: float = 0.0
    range: float = 0.0  # the greatest value less the least
    quantile: float | None = None
    ordered: Array | None = None  # for a percentile, every value

    def bounds(self, risk: float) -> tuple[float, float]:
        """The truth is below the first with a chance of at most `risk`, and likewise above the second."""
        if self.kind is MetricKind.SHARE:
            return _share(round(self.value * self.runs) if self.runs else 0, self.runs, risk)
        if self.ordered is not None and self.quantile is not None:
            return _percentile(self.ordered, self.quantile, risk)
        low, high = self._mean(risk) if self.runs >= FEWEST else (-math.inf, math.inf)
        return max(low, 0.0) if self.kind is MetricKind.AMOUNT else low, high

    def _mean(self, risk: float) -> tuple[float, float]:
        """Student's t, which alone is too sure of a mean that rare runs carry.

        So it is widened for the share of runs that a sample of this size may have missed altogether, each taken to
        lie a whole range away.
        """
        missed = -math.log(risk) / self.runs * (self.range or max(abs(self.value), 1))
        spread = -float(stdtrit(self.runs - 1, risk)) * self.deviation / math.sqrt(self.runs) + missed
        return self.value - spread, self.value + spread


def _share(hits: int, runs: int, risk: float) -> tuple[float, float]:
    """Clopper and Pearson's, which hold for any share and any number of runs."""

    def least(hits: int) -> float:
        return float(betaincinv(hits, runs - hits + 1, risk)) if hits else 0.0

    return least(hits), 1 - least(runs - hits)


def _percentile(ordered: Array, quantile: float, risk: float) -> tuple[float, float]:
    """How many runs fall on one side of the true percentile is binomial, so two of the values bound it."""
    runs = len(ordered)

    def surely(share: float) -> int:
        return bisect_left(range(runs), True, key=lambda count: bool(bdtr(count, runs, share) > risk))

    below, above = surely(quantile), surely(1 - quantile)
    return float(ordered[below - 1]) if below else -math.inf, float(ordered[-above]) if above else math.inf
