"""The error rates. `make bench ONLY=gate` measures them over 1,000 seeds."""

import numpy as np
import pytest
from support.gated import checks, expect, not_passed, trap

import pegasus
from pegasus.results.metrics import MetricSpec
from pegasus.stats import MetricKind, SampleStats
from pegasus.tools.check.scenario import RunningStats


def stats_of(values, kind, quantile=None):
    running = RunningStats(
        {"defeat": MetricSpec(MetricKind.SHARE, 0, True), "it": MetricSpec(kind, 1, False, quantile)}
    )
    for chunk in np.array_split(values, 3):
        running.add(np.column_stack([np.zeros(len(chunk)), chunk]))
    return running


@pytest.mark.slow
def test_no_false_alarm_and_every_shift_of_four_points_caught():
    level = trap()
    for seed in range(3):
        pegasus.check(level, update=True, seed=seed)
        for other in range(100 * seed + 10, 100 * seed + 16):
            assert not_passed(level, seed=other) == {}
            shifted = not_passed(level, seed=other, overrides={"danger": 0.54 if other % 2 else 0.46})
            assert shifted["victory"] == "fail"


def test_a_level_on_the_edge_of_its_band_is_seldom_decided():
    level = pegasus.load(trap(expect(min="50%"), runs=500))
    verdicts = [checks(level, seed=seed, max_runs=2000)["victory"]["verdict"] for seed in range(100)]
    assert verdicts.count("borderline") >= 97


def test_the_bounds_of_a_share_are_clopper_and_pearsons():
    # Newcombe (1998), "Two-sided confidence intervals for the single proportion", table I.
    assert SampleStats(MetricKind.SHARE, 263, 81 / 263).bounds(0.025) == pytest.approx((0.2527, 0.3676), abs=5e-5)
    assert SampleStats(MetricKind.SHARE, 20, 0).bounds(0.025) == pytest.approx((0, 1 - 0.025 ** (1 / 20)))


@pytest.mark.parametrize(
    ("draw", "kind", "quantile", "truth"),
    [
        (lambda dice: dice.random(300) < 0.005, MetricKind.AMOUNT, None, 0.005),
        (lambda dice: dice.geometric(0.1, 40), MetricKind.AMOUNT, None, 10),
        (lambda dice: dice.lognormal(0, 1.5, 300), MetricKind.MEAN, None, np.exp(1.5**2 / 2)),
        (lambda dice: dice.random(300), MetricKind.PERCENTILE, 0.9, 0.9),
        (lambda dice: dice.integers(1, 11, 300), MetricKind.PERCENTILE, 0.9, 9),
    ],
)
def test_bounds_hold_for_skewed_means_and_for_percentiles(draw, kind, quantile, truth):
    dice = np.random.default_rng(1)
    bounds = np.array([stats_of(draw(dice), kind, quantile).of("it").bounds(0.02) for _ in range(400)])
    assert np.isfinite(bounds).all()
    assert max((bounds[:, 0] > truth).sum(), (bounds[:, 1] < truth).sum()) <= 16  # 8, and three standard errors


def test_running_stats_agree_with_numpy():
    values = 1e9 + np.random.default_rng(2).normal(size=1000)
    values[::7] = np.nan
    running = stats_of(values, MetricKind.MEAN)
    seen = running.of("it")
    assert (seen.runs, seen.value) == (857, pytest.approx(np.nanmean(values), abs=1e-5))
    assert seen.deviation == pytest.approx(np.nanstd(values, ddof=1), rel=1e-6)
    assert running.extreme_run("it", greatest=False) == np.nanargmin(values) + 1
    percentile = stats_of(values, MetricKind.PERCENTILE, 0.9).of("it").value
    assert percentile == np.nanquantile(values, 0.9, method="inverted_cdf")
