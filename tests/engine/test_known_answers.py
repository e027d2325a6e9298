"""Worlds whose answers are published, exact, or computed by benchmarks/level.c."""

import csv
from functools import cache

import pytest
from support import ROOT

import pegasus

RUNS = 100_000
with (ROOT / "tests/cases/expected.csv").open(newline="") as file:
    ROWS = list(csv.DictReader(file))


@cache
def played(world, overrides):
    home = ROOT / ("worlds" if world.startswith("paper/") else "tests/cases")
    loaded = pegasus.load(home / world, overrides=overrides.split(";") if overrides else ())
    return pegasus.run(loaded, runs=RUNS, record=0, reports=False)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['world']} {row['set']} {row['metric']}")
def test_known_answer(row):
    estimate, expected = played(row["world"], row["set"])[row["metric"]], float(row["value"])
    certain = row["metric"] in ("victory", "defeat", "stalemate") and expected == 1
    # The width of a 95% interval is four standard errors, and 0 where every run gives the same figure.
    assert estimate.value == pytest.approx(expected, rel=0, abs=0 if certain else estimate.high - estimate.low)


def test_the_refined_scenario_is_the_papers_second_design():
    refined = pegasus.run(pegasus.load("example:paper", scenario="refined"), runs=RUNS, record=0, reports=False)
    by_hand = played("paper/world.xml", "place.5.goblin.count=3;place.5.troll.count=1")
    assert refined.to_json()["metrics"] == by_hand.to_json()["metrics"]
