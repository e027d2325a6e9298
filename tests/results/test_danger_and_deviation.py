"""The metrics that are no mean over the runs: a place's danger, and `stat="sd"`."""

import numpy as np
import pytest
from support.worlds import play, world

import pegasus
from pegasus import stats

# Half the parties are frail and lose all ten of their battles; the rest lose none.
GRIND = (
    '<character id="ada" life="2" attack="d2 - 1"/><party><member ref="ada"/></party>',
    '<character id="rat" life="1" attack="2"/>',
    '<when event="wiped"><revive/><go to="field"/></when>',
    '<place id="field" respawn="true"><foe ref="rat"/><exit to="field"/></place><place id="end"/>',
)


def test_danger_counts_battles_but_its_interval_knows_that_a_runs_battles_go_together():
    result = play(world(*GRIND, max_moves=9), runs=400)
    assert result["place.field.battles"].value == 10
    assert result["place.field.danger"] == pytest.approx(result["place.field.lethality"])
    assert result["place.end.danger"].value is None


def test_danger_weighs_each_run_by_its_battles():
    level = world(*GRIND[:2], GRIND[3], max_moves=9)
    result = play(level, runs=400)
    frail = result["defeat"].value
    assert result["place.field.danger"].value == pytest.approx(frail / (frail + 10 * (1 - frail)))
    replay = pegasus.replay(level, find="place.field.danger = 1")
    assert replay.to_json()["outcome"] == "defeat"


@pytest.mark.parametrize(
    ("metric", "band", "passes"),
    [
        ("place.field.danger", 'min="5%" max="15%"', True),
        ("place.field.danger", 'max="5%"', False),
        ("spread", 'min="1.5" max="1.9"', True),
        ("spread", 'min="2"', False),
    ],
)
def test_check_judges_them(metric, band, passes):
    own = f'<metric id="spread" value="d6" stat="sd"/><expect metric="{metric}" {band}/>'
    assert pegasus.check(world(*GRIND[:2], GRIND[3], own, max_moves=9, runs=1000)).passed == passes


def test_the_intervals_hold_the_truth_19_times_in_20():
    dice, held = np.random.default_rng(1), np.zeros(2)
    for _ in range(1000):
        battles = dice.integers(1, 30, 300)
        lost = dice.binomial(battles, dice.beta(1, 9, 300))
        [(_, low, high)] = stats.RateSums.of(lost, battles).estimates()
        _, least, most = stats.deviation(dice.exponential(2, 1000), np.ones(1000))
        held += low <= 0.1 <= high, least <= 2 <= most
    assert held / 1000 == pytest.approx([0.95, 0.95], abs=0.025)
