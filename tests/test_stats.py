"""What the commands share in stats.py, against NumPy and SciPy. The tests of each command cover its own intervals."""

import numpy as np
import pytest
from scipy.stats import quantile_test

from pegasus import stats


def test_merged_tallies_give_the_mean_and_variance_of_all_their_runs():
    values = np.random.default_rng(0).normal([[0], [1e9]], size=(2, 1000))
    values[0, :400] = values[1, ::7] = np.nan  # the first row has nothing in its first chunk
    tallies = stats.empty_tallies(2)
    for chunk in np.array_split(values, 3, axis=1):
        stats.merge_tallies(tallies, stats.tallies_of(chunk))
    assert tallies["runs"].tolist() == [600, 857]
    assert stats.means(tallies) == pytest.approx(np.nanmean(values, axis=1), rel=1e-14, abs=1e-14)
    assert stats.variances(tallies) == pytest.approx(np.nanvar(values, axis=1, ddof=1), rel=1e-9)


@pytest.mark.parametrize("tail", [0.025, 1e-6])
@pytest.mark.parametrize(("runs", "quantile"), [(300, 0.5), (300, 0.9), (20_000, 0.01)])
def test_the_ranks_that_bound_a_percentile(runs, quantile, tail):
    ranks = np.arange(1, runs + 1)
    assert stats.binomial_ranks(runs, quantile, tail) == quantile_test(ranks, p=quantile).confidence_interval(
        1 - 2 * tail
    )


def test_too_few_runs_leave_a_percentile_unbounded():
    # All of 5 runs fall on one side of the median once in 32 times, which is more than 2.5%.
    assert stats.binomial_ranks(5, 0.5, 0.025) == (0, 6)
    assert stats.binomial_ranks(6, 0.5, 0.025) == (1, 6)


def test_widening_is_the_ratio_of_the_normal_quantiles():
    assert stats.widening(0.05) == 1
    assert stats.widening(0.01) == pytest.approx(2.575829 / 1.959964)


@pytest.mark.parametrize("runs", [2**31, 10**12])
def test_the_ranks_of_a_very_long_job_are_those_of_the_normal_curve(runs):
    spread = 1.959963985 * (runs * 0.9 * 0.1) ** 0.5
    assert stats.binomial_ranks(runs, 0.9, 0.025) == pytest.approx((runs * 0.9 - spread, runs * 0.9 + spread), abs=2)
