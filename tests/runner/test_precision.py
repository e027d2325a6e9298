"""`--precision`."""

import numpy as np
import pytest
from scipy.stats import binom
from support.commands import command, document
from support.jobs import coin, stored
from support.worlds import contents, play

import pegasus
from pegasus import stats
from pegasus.runner.chunks import split
from pegasus.stats import margin


def test_it_stops_at_the_first_look_that_is_close_enough():
    result = play(coin(), None, precision=0.02)
    # At 50%, 1.96 * sqrt(0.25 / runs) is 2% after 2,401 runs, and the job looks after 2,000 and 3,000.
    assert len(result.runs) == 3000
    assert margin(result["victory"]) <= 0.02 < margin(play(coin(), 2000)["victory"])


def test_the_result_is_that_of_so_many_runs_whatever_the_workers():
    runs = document(f"run {coin(10)} --no-reports --precision 2% --workers 7 --out seven")["runs"]
    command("run level.xml --no-reports --precision 0.02 --workers 1 --out one")
    command(f"run level.xml --no-reports -n {runs} --out fixed")
    fixed = stored("fixed")
    fixed["manifest.json"]["precision"] = 0.02
    assert stored("seven") == stored("one") == fixed


def test_runs_are_the_most_that_it_plays():
    done = command(f"run {coin()} --no-reports --precision 1% -n 400")
    assert "400 runs" in done.stdout
    assert "known only to within 4.9%" in done.stderr or "known only to within 5.0%" in done.stderr


def test_progress_ends_where_the_job_does():
    seen = []
    play(coin(), None, precision=0.02, progress=lambda *told: seen.append(told))
    assert all(done < runs for done, runs in seen[:-1])
    assert seen[-1] == (3000, 3000)


@pytest.mark.slow
def test_the_interval_covers_the_exact_answer_over_200_seeds():
    level = pegasus.load(coin(8))  # 1 in 8 needs about 500 runs, so the seeds disagree on where to stop
    found = [play(level, None, precision=0.032, seed=seed, record=0, workers=1) for seed in range(200)]
    assert len({result.to_json()["runs"] for result in found}) > 1
    assert np.mean([result["victory"].low <= 1 / 8 <= result["victory"].high for result in found]) >= 0.91


def exact_coverage(share, precision):
    """Follows the chance of every count of victories from look to look."""
    playing, runs, covered = np.ones(1), 0, 0
    for chunk in split(10**9):
        playing, runs = np.convolve(playing, binom.pmf(range(chunk.runs + 1), chunk.runs, share)), runs + chunk.runs
        value, low, high = stats.wilson(np.arange(runs + 1), np.array(runs))
        stops = np.maximum(value - low, high - value) <= precision
        covered += playing[stops & (low <= share) & (share <= high)].sum()
        playing[stops] = 0
        if playing.sum() < 1e-6:
            break
    return covered


@pytest.mark.parametrize("precision", [0.05, 0.02, 0.01])
def test_repeated_looks_cost_no_more_than_the_manual_says(precision):
    coverage = [exact_coverage(share, precision) for share in np.geomspace(0.01, 0.5, 15)]
    assert min(coverage) >= 0.93
    assert np.mean(coverage) == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize(
    ("given", "message"),
    [("0.5", "with its sign"), ("0,5%", "such as 0.5%"), ("0%", "from 0.000001"), ("60%", "below")],
)
def test_a_precision_that_makes_no_sense_is_refused(given, message):
    assert message in command(f"run example:paper --precision {given}", 2).stderr
    assert contents(".") == {}
