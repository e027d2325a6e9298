"""Every interval that Pegasus gives, and the sums that they are made from. docs/statistics.md explains the methods.

A *tally* holds one metric's count, sum and sum of squares. The functions here take whole arrays of tallies.
A *risk* is the chance that an interval misses the true value, and a *tail* the chance that it misses on one given side.
"""

import math
import sys
from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cache
from importlib.util import LazyLoader, find_spec, module_from_spec
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from pegasus.engine.layout.output import Tally
from pegasus.engine.layout.rows import Array, dtype

RISK = 0.05  # of a 95% interval
FINEST_PRECISION = 1e-6  # the finest `--precision` that the longest job allowed can reach
MIN_RUNS_FOR_A_MEAN = 30  # with fewer, `SampleStats` gives a mean no bounds
_TAIL = RISK / 2
_Z = NormalDist().inv_cdf(1 - _TAIL)


class Estimate(NamedTuple):
    """A figure and its 95% interval. Each part is `None` if the runs could not show it.

    Attributes:
        value: The share, mean or percentile over the runs that were played. A share is from 0 to 1.
        low: The lower end of the interval.
        high: The upper end of the interval.

    Example:
        >>> value, low, high = pegasus.run("example:tutorial", runs=100, reports=False)["victory"]
        >>> 0 < low < value < high < 1
        True
    """

    value: float | None
    low: float | None
    high: float | None


UNKNOWN = Estimate(None, None, None)
NO_CHANGE = Estimate(0.0, 0.0, 0.0)


class MetricKind(Enum):
    SHARE = auto()  # each run gives 0 or 1
    AMOUNT = auto()  # the mean of something that is never negative
    MEAN = auto()
    PERCENTILE = auto()
    DEVIATION = auto()
    RATE = auto()  # a share of events, such as battles, of which one run may have many

    @property
    def is_share(self) -> bool:
        """Whether it lies from 0 to 1, and is shown as a percentage."""
        return self in (MetricKind.SHARE, MetricKind.RATE)

    @property
    def is_mean(self) -> bool:
        """Whether it is the mean of one value from each run. Only such a metric can be paired run for run."""
        return self in (MetricKind.SHARE, MetricKind.AMOUNT, MetricKind.MEAN)


# Tallies


def empty_tallies(*shape: int) -> Array:
    return np.zeros(shape, dtype(Tally))


@np.errstate(over="ignore", invalid="ignore")
def tallies_of(values: Array) -> Array:
    """A tally for each row of `values`, which has a column for each run. NaN is a run that does not count."""
    counted, tallies = ~np.isnan(values), empty_tallies(len(values))
    tallies["runs"] = counted.sum(axis=1)
    tallies["first"] = np.nan_to_num(values[np.arange(len(values)), counted.argmax(axis=1)])
    differences = np.where(counted, values - tallies["first"][:, None], 0)
    tallies["total"], tallies["squares"] = differences.sum(axis=1), np.vecdot(differences, differences)
    return tallies


@np.errstate(over="ignore", invalid="ignore")
def merge_tallies(into: Array, more: Array) -> None:
    """Adds `more` to `into`, restating its sums about `into`'s first value. For whole numbers this is exact."""
    into["first"] = np.where(into["runs"] > 0, into["first"], more["first"])
    shift = np.where(more["runs"] > 0, more["first"] - into["first"], 0)
    into["squares"] += more["squares"] + 2 * shift * more["total"] + more["runs"] * shift**2
    into["total"] += more["total"] + more["runs"] * shift
    into["runs"] += more["runs"]


@np.errstate(all="ignore")
def means(tallies: Array) -> Array:
    """NaN where no run counted. A value that was the same in every run comes back exactly."""
    runs = tallies["runs"].astype(float)
    is_constant = (tallies["squares"] == 0) & (tallies["total"] == 0) & (runs > 0)
    return np.where(is_constant, tallies["first"], (tallies["first"] * runs + tallies["total"]) / runs)


@np.errstate(all="ignore")
def variances(tallies: Array) -> Array:
    """The variance of the values, or 0 where only one run counted."""
    variance: Array = np.maximum(_squares_about_mean(tallies), 0) / np.maximum(tallies["runs"] - 1, 1)
    return variance


def sums(tallies: Array) -> tuple[Array, Array]:
    """The plain sum of the values, and that of their squares."""
    first, total, runs = tallies["first"], tallies["total"], tallies["runs"]
    return first * runs + total, tallies["squares"] + first * (2 * total + first * runs)


def _squares_about_mean(tallies: Array) -> Array:
    squares: Array = tallies["squares"] - tallies["total"] ** 2 / tallies["runs"]
    return squares


# 95% intervals


@np.errstate(all="ignore")
def estimates(kind: MetricKind, tallies: Array) -> list[Estimate]:
    """The share or the mean of each tally. One run gives a mean no interval."""
    runs = tallies["runs"].astype(float)
    if kind is MetricKind.SHARE:
        value, low, high = wilson(tallies["first"] * runs + tallies["total"], runs)
    else:
        value = means(tallies)
        spread = student_spread(variances(tallies) / runs, runs - 1, 1 - _TAIL)
        low, high = value - spread, value + spread
    if kind is MetricKind.AMOUNT:
        low = np.maximum(low, 0)
    return list(map(_estimate, value.tolist(), low.tolist(), high.tolist()))


def percentile(counts: Array, quantile: float) -> Estimate:
    """`counts` has a row for each `value`, in order, with the `runs` that gave it and the binary digits `dropped`."""
    runs, runs_up_to = int(counts["runs"].sum()), np.cumsum(counts["runs"])
    value, low, high = (
        float(counts["value"][np.searchsorted(runs_up_to, rank)]) if 1 <= rank <= runs else math.nan
        for rank in (percentile_rank(runs, quantile), *binomial_ranks(runs, quantile, _TAIL))
    )
    # Dropping digits moved each value towards zero, by at most this many units of its last digit.
    lost = 2.0 ** int(counts["dropped"].max(initial=0)) - 1
    if low < 0:
        low -= lost * math.ulp(low)
    if high > 0:
        high += lost * math.ulp(high)
    return _estimate(value, low, high)


@np.errstate(all="ignore")
def deviation(values: Array, runs: Array, tail: float = _TAIL) -> Estimate:
    """The standard deviation of `values`, each of which so many `runs` gave.

    The interval is Bonett's (2006). It allows for the weight of the tails, which the chi-squared interval does not.
    """
    count, z = float(runs.sum()), -float(_special().ndtri(tail))
    if count < 2:
        return UNKNOWN
    shifted = values - values[0]
    squares = np.square(shifted - shifted @ runs / count)
    value = math.sqrt(squares @ runs / (count - 1))
    if count <= z + 1:
        return _estimate(value, math.nan, math.nan)
    kurtosis = count * (np.square(squares / (squares @ runs)) @ runs) if value else 1.0
    small_sample = count / (count - z)
    factor = np.exp(z * small_sample * np.sqrt((kurtosis - (count - 3) / count) / (count - 1)))
    low, high = value * np.sqrt(small_sample / factor), value * np.sqrt(small_sample * factor)
    return _estimate(value, min(float(low), value), float(high))


class RateSums(NamedTuple):
    """Sums over the runs, for some rates. Each run has some `events`, of which some are `hits`."""

    hits: Array
    hits_squared: Array
    events: Array
    events_squared: Array
    products: Array

    @classmethod
    def of(cls, hits: Array, events: Array) -> "RateSums":
        """The sums for one rate, from each run's counts."""
        return cls(*np.array([[hits.sum()], [hits @ hits], [events.sum()], [events @ events], [hits @ events]]))

    @np.errstate(all="ignore")
    def rates_and_trials(self) -> tuple[Array, Array]:
        """Each rate, and how many independent events would show it as well as these do.

        The events of one run go together, so that may be fewer than there were. It is never taken to be more.
        """
        rate = self.hits / self.events
        scatter = self.hits_squared - 2 * rate * self.products + rate**2 * self.events_squared
        return rate, self.events / np.fmax(scatter / (self.hits * (1 - rate)), 1)

    def estimates(self) -> list[Estimate]:
        rate, trials = self.rates_and_trials()
        _, low, high = wilson(rate * trials, trials)
        return list(map(_estimate, rate.tolist(), low.tolist(), high.tolist()))


def _estimate(*figures: float) -> Estimate:
    # Adding 0.0 turns -0.0 into 0.0.
    return Estimate(*(figure + 0.0 if math.isfinite(figure) else None for figure in figures))


def margin(figure: Estimate, if_unknown: float = 1) -> float:
    """The distance from a figure to the further end of its interval. The default for none suits a share."""
    value, low, high = figure
    return if_unknown if value is None or low is None or high is None else max(value - low, high - value)


def runs_for_margin(runs: int, reached: float, wanted: float) -> int:
    """How many runs would give the margin `wanted`, if these gave `reached`. A margin shrinks with their root."""
    return math.ceil(runs * (reached / wanted) ** 2)


def deviation_of_a_run(estimate: Estimate, runs: int) -> float:
    """Roughly how much single runs vary, going by the interval that so many of them gave."""
    if estimate.low is None or estimate.high is None:
        return 0.0
    return (estimate.high - estimate.low) / (2 * _Z) * math.sqrt(runs)


def learning_noise(deviation: float, is_share: bool) -> float:
    """The least that learning on other dice is taken to move a figure whose runs vary by `deviation`.

    For a share near a half this is 2 points, which is the most that learners missed perfect play by in small worlds.
    """
    return max(0.04 * deviation, 0.01 * is_share)


def widened(estimate: Estimate, margin: float, least: float = -math.inf, most: float = math.inf) -> Estimate:
    """The estimate with that much more doubt on each side, as far as its metric can go."""
    value, low, high = estimate
    if low is None or high is None or not margin:
        return estimate
    return Estimate(value, max(low - margin, least), min(high + margin, most))


def runs_needed(share: Estimate, runs: int, precision: float) -> int:
    """`runs` if they brought the share's margin within `precision`, or else a larger guess at how many will.

    This depends only on the interval's width. A rule for stopping that looked at where the interval lies would bias it.
    """
    if margin(share) <= precision:
        return runs
    return max(runs_for_margin(runs, margin(share), precision), runs + 1)


# Bounds at any risk


@dataclass(frozen=True)
class SampleStats:
    """What some runs showed of one metric. Its bounds are more cautious than the intervals above, for `check`."""

    kind: MetricKind
    runs: int  # those that count for this metric
    value: float  # the share, mean or percentile; NaN if no run counts
    deviation: float = 0.0
    range: float = 0.0  # the greatest value less the least
    quantile: float | None = None
    sorted_values: Array | None = None  # kept only for a percentile or a deviation
    trials: float = 0.0  # for a rate: see `RateSums.rates_and_trials`

    def bounds(self, tail: float) -> tuple[float, float]:
        """The true value is below the first with a chance of at most `tail`, and likewise above the second."""
        if self.kind is MetricKind.SHARE:
            return clopper_pearson(round(self.value * self.runs) if self.runs else 0, self.runs, tail)
        if self.kind is MetricKind.RATE:
            return clopper_pearson(self.value * self.trials, self.trials, tail) if self.runs else (0.0, 1.0)
        if self.kind is MetricKind.DEVIATION and self.sorted_values is not None:
            _, least, most = deviation(self.sorted_values, np.ones(self.runs), tail)
            return (0.0, math.inf) if most is None or self.runs < MIN_RUNS_FOR_A_MEAN else (least or 0.0, most)
        if self.sorted_values is not None and self.quantile is not None:
            low_rank, high_rank = binomial_ranks(self.runs, self.quantile, tail)
            low = float(self.sorted_values[low_rank - 1]) if low_rank >= 1 else -math.inf
            return low, float(self.sorted_values[high_rank - 1]) if high_rank <= self.runs else math.inf
        low, high = self._bounds_of_mean(tail) if self.runs >= MIN_RUNS_FOR_A_MEAN else (-math.inf, math.inf)
        return max(low, 0.0) if self.kind is MetricKind.AMOUNT else low, high

    def _bounds_of_mean(self, tail: float) -> tuple[float, float]:
        # Student's t alone is too sure of a mean that rare runs carry. So it is widened for the share of runs that a
        # sample of this size may have missed altogether, each taken to lie a whole range away.
        missed = -math.log(tail) / self.runs * (self.range or max(abs(self.value), 1))
        spread = float(student_spread(np.square(self.deviation) / self.runs, self.runs - 1, tail)) + missed
        return self.value - spread, self.value + spread


# Differences between two variants


class Pairing:
    """Sums over the paired runs of two variants, a column for each metric. `shares` says which metrics are shares."""

    def __init__(self, shares: Array) -> None:
        self._shares = shares
        # All sums are taken about one typical value, fixed by the first block, so later blocks are simply added on.
        self._origin: Array | None = None
        self._tallies = empty_tallies(2, len(shares))  # by variant and metric
        self._joint = np.zeros((4, len(shares)))  # over the runs that count in both: how many, each sum, the products
        self._differing = np.zeros(len(shares))  # how many runs differ between the variants

    def add(self, before: Array, after: Array) -> None:
        """Adds a block of runs, a row for each. NaN is a run that does not count."""
        if self._origin is None:
            self._origin = self._tallies["first"] = np.nan_to_num(np.fmax.reduce(before))
        in_x, in_y = ~np.isnan(before), ~np.isnan(after)
        x, y = np.where(in_x, before - self._origin, 0), np.where(in_y, after - self._origin, 0)
        self._tallies["runs"] += in_x.sum(0), in_y.sum(0)
        self._tallies["total"] += x.sum(0), y.sum(0)
        self._tallies["squares"] += (x * x).sum(0), (y * y).sum(0)
        self._joint += (in_x & in_y).sum(0), (x * in_y).sum(0), (y * in_x).sum(0), (x * y).sum(0)
        self._differing += ((x != y) | (in_x != in_y)).sum(0)

    def means(self) -> Array:
        """The means, by variant and metric."""
        return means(self._tallies)

    @np.errstate(all="ignore")
    def spreads(self, risk: float = RISK) -> Array:
        """Half the width of the interval of each metric's difference."""
        runs, differing, variance = self._tallies["runs"].astype(float), self._differing, self._variances()
        # When few runs differ, they understate the variance. So a share counts one more differing run each way.
        of_shares = _special().ndtri(1 - risk / 2) * np.sqrt(variance * (differing > 0) + (1 / runs**2).sum(0))
        # For a mean the variance is inflated instead, and only the runs that differ give degrees of freedom.
        inflation = np.where(differing > 0, 1 + 2 / differing, 0)
        freedom = np.minimum(runs.min(0) - 1, np.maximum(differing, 1))
        return np.where(self._shares, of_shares, student_spread(variance * inflation, freedom, 1 - risk / 2))

    def _variances(self) -> Array:
        """The variance of each difference. A mean over only some runs is a ratio, so this uses the delta method."""
        runs = self._tallies["runs"].astype(float)
        (mean_x, mean_y), weights = self._tallies["total"] / runs, 1 / (runs * np.maximum(runs - 1, 1))
        both, sum_x, sum_y, products = self._joint
        covariance = (products - mean_y * sum_x - mean_x * sum_y + both * mean_x * mean_y) * np.sqrt(weights.prod(0))
        variance: Array = np.maximum((_squares_about_mean(self._tallies) * weights).sum(0) - 2 * covariance, 0)
        return variance


def paired_difference(before: float | None, after: float | None, spread: float, is_share: bool) -> Estimate:
    """The difference between two figures, given its spread from a `Pairing`."""
    if before is None or after is None:
        return UNKNOWN
    value, most = after - before, 1.0 if is_share else math.inf
    if not math.isfinite(spread):
        return Estimate(value, None, None)
    return Estimate(value, max(value - spread, -most), min(value + spread, most))


def unpaired_difference(before: Estimate, after: Estimate, risk: float = RISK) -> Estimate:
    """The difference between two figures by Newcombe's method, which squares and adds their own margins."""
    if before.value is None or after.value is None:
        return UNKNOWN
    value = after.value - before.value
    if before.low is None or before.high is None or after.low is None or after.high is None:
        return Estimate(value, None, None)
    below = math.hypot(after.value - after.low, before.high - before.value)
    above = math.hypot(after.high - after.value, before.value - before.low)
    factor = widening(risk)
    return Estimate(value, value - below * factor, value + above * factor)


def is_clear(difference: Estimate, risk: float = RISK) -> bool:
    """Whether a difference's interval leaves out 0, once it is widened from 95% to this risk."""
    value, low, high = difference
    if value is None or low is None or high is None:
        return False
    if risk != RISK:
        low, high = value - (value - low) * widening(risk), value + (high - value) * widening(risk)
    return low > 0 or high < 0


# The textbook methods


@np.errstate(all="ignore")
def wilson(hits: Array, runs: Array) -> tuple[Array, Array, Array]:
    """The share of runs that are hits, and the low and high ends of Wilson's 95% score interval."""
    value = hits / runs
    middle = value + _Z**2 / (2 * runs)
    spread = _Z * np.sqrt(value * (1 - value) / runs + _Z**2 / (4 * runs**2))
    low, high = ((middle + sign * spread) / (1 + _Z**2 / runs) for sign in (-1, 1))
    return value, np.where(value == 0, 0, low), np.where(value == 1, 1, high)


def clopper_pearson(hits: float, runs: float, tail: float) -> tuple[float, float]:
    """Bounds on a share that hold whatever the true share and the number of runs."""

    def lower_bound(count: float) -> float:
        return float(_special().betaincinv(count, runs - count + 1, tail)) if count else 0.0

    return lower_bound(hits), 1 - lower_bound(runs - hits)


def student_spread(variance_of_mean: Array, freedom: Array | int, quantile: float) -> Array:
    """Half the width of Student's t interval. The quantile may be that of either end: 0.025 or 0.975 for 95%."""
    spread: Array = np.abs(_special().stdtrit(freedom, quantile)) * np.sqrt(variance_of_mean)
    return spread


def percentile_rank(runs: int, quantile: float) -> int:
    """The rank, from 1, of the least value that has this share of the runs at or below it."""
    return math.ceil(Fraction(str(quantile)) * runs)  # in floats, 0.07 * 100 is above 7


def binomial_ranks(runs: int, quantile: float, tail: float) -> tuple[int, int]:
    """The ranks of two values that bound a true percentile, since the number of runs that fall below it is binomial.

    A rank outside 1 to `runs` means that there are too few runs to bound that side.
    """

    def binomial_quantile(chance: float) -> int:
        # This is the binomial's distribution function. SciPy's own `bdtr` counts in 32 bits, which a long job outgrows.
        return bisect_left(
            range(runs), chance, key=lambda below: _special().betaincc(below + 1, runs - below, quantile)
        )

    return binomial_quantile(tail), binomial_quantile(1 - tail) + 1


def widening(risk: float) -> float:
    """How many times wider a normal interval with this risk is than a 95% one."""
    return float(_special().ndtri(risk / 2) / _special().ndtri(_TAIL))


@cache
def _special() -> Any:
    """`scipy.special`, which is the slowest import of a short command, and which many commands can do without."""
    # SciPy asks NumPy for all its names, and so would import these parts too. Now they wait until they are used.
    for part in ("f2py", "testing", "polynomial", "fft"):
        if (name := f"numpy.{part}") not in sys.modules and (spec := find_spec(name)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[name] = vars(np)[part] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])

    import scipy.special

    return scipy.special
