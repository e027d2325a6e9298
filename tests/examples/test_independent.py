"""Whole examples, with their spells, statuses, items and bosses, each against a simulation written for it alone."""

import math
import random
import statistics

import pytest
from support import glass_mine, harrowmere
from support.worlds import play


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "game", "among"),
    [
        ("dungeon", glass_mine, {"place.furnace.lethality", "action.raise.used", "item.ember.used"}),
        ("d20", harrowmere, {"place.belfry.lethality", "action.rouse.used", "item.potion.used"}),
    ],
    ids=["dungeon", "d20"],
)
def test_an_example_plays_as_its_xml_reads(name, game, among):
    dice = random.Random(1)
    runs = [game.Run(dice).figures for _ in range(2000)]
    result = play(f"example:{name}", 10_000, record=0)
    metrics, apart = {metric for run in runs for metric in run}, {}
    for metric in metrics:
        values = [run[metric] for run in runs if metric in run or not is_of_a_visit(metric)]
        ours, theirs = statistics.fmean(values), result[metric]
        error = math.hypot(statistics.stdev(values) / math.sqrt(len(values)), (theirs.high - theirs.low) / 2 / 1.96)
        if abs(ours - theirs.value) > 4 * error:
            apart[metric] = (ours, theirs.value)
    assert {"victory", *among} < metrics
    assert apart == {}


def is_of_a_visit(metric):
    """Whether the metric's mean leaves out the runs that never entered its place."""
    return metric.startswith("place.") and not metric.endswith(".reached")
