"""The worked answers for the rules of formulas, campaigns and metrics."""

import csv
from functools import cache

import pytest
from support import ROOT

import pegasus

CASES = ROOT / "tests/cases/campaign-rules"
with (CASES / "expected.csv").open(newline="") as file:
    ROWS = list(csv.DictReader(file))


@cache
def played(world):
    return pegasus.run(CASES / world, runs=20_000, record=0, reports=False)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['world']} {row['metric']}")
def test_worked_answer(row):
    estimate = played(row["world"])[row["metric"]]
    # The width of a 95% interval is four standard errors, and 0 where every run gives the same figure.
    is_certain = row["metric"].startswith(("victory", "option.poor"))
    within = 0 if is_certain else estimate.high - estimate.low
    assert estimate.value == pytest.approx(float(row["value"]), rel=0, abs=within)
