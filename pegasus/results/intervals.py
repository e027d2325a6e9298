"""95% intervals. Each function takes tallies and returns values, lows and highs, with NaN for what is unknown."""

from statistics import NormalDist

import numpy as np
from scipy.special import stdtrit

from pegasus.engine.tables.rows import Array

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
