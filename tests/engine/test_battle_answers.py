"""The worked answers for the rules of damage, statuses, actions and battles."""

import csv
from functools import cache

import numpy as np
import pytest
from support import ROOT
from support.worlds import both_ways

import pegasus

CASES = ROOT / "tests/cases/battle-rules"
with (CASES / "expected.csv").open(newline="") as file:
    ROWS = list(csv.DictReader(file))
LEFT_TO_CHANCE = {"mirror.xml": "victory", "weights.xml": "hero.hero.taken", "resist.xml": "hero.hero.luck"}


@cache
def played(world, overrides):
    runs = 20_000 if world in LEFT_TO_CHANCE else 50
    level = pegasus.load(CASES / world, overrides=overrides.replace(";", " ").split())
    return pegasus.run(level, runs=runs, record=0, reports=False)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['world']} {row['set']} {row['metric']}")
def test_worked_answer(row):
    estimate = played(row["world"], row["set"])[row["metric"]]
    # The width of a 95% interval is four standard errors.
    within = estimate.high - estimate.low if LEFT_TO_CHANCE.get(row["world"]) == row["metric"] else 0
    assert estimate.value == pytest.approx(float(row["value"]), rel=0, abs=within)


@pytest.mark.parametrize("world", sorted({row["world"] for row in ROWS}))
def test_the_script_plays_the_same_runs_from_a_list_of_options(world):
    assert np.array_equal(*both_ways(CASES / world))
