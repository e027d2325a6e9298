"""A run is a function of the world, the seed and its number, and of nothing else."""

import pandas as pd
import pytest
from support.worlds import events, play

import pegasus


def test_workers_and_record_change_no_figure():
    level = pegasus.load("example:tutorial", overrides="settings.attack-bonus=uniform(0, 3)")  # sums that round
    first, *others = (
        play(level, 5100, workers=workers, record=record) for workers, record in [(1, 0), (2, 777), (7, "all")]
    )
    for other in others:
        assert other.to_json() == first.to_json()
        pd.testing.assert_frame_equal(other.runs, first.runs)
    assert list(others[0].events.run.unique()) == list(range(1, 778))


def test_more_runs_begin_with_the_same_ones():
    pd.testing.assert_frame_equal(play("example:paper", 300).runs, play("example:paper", 900).runs.head(300))


def test_neighbouring_seeds_share_no_runs():
    def runs(seed):
        blows = play("example:paper", 50, seed=seed).events.query("event == 'damage'")
        return {tuple(amounts) for _, amounts in blows.groupby("run").amount}

    assert len(runs(0) | runs(1) | runs(2)) == 150


@pytest.mark.parametrize("edit", ["boss.attack=1d30", "place.7.boss.count=2"])
def test_an_edit_to_the_last_place_moves_nothing_before_it(edit):
    before, after = (play(pegasus.load("example:paper", overrides=edits), 2000) for edits in ([], [edit]))
    assert after["victory"] != before["victory"]
    pd.testing.assert_frame_equal(*(it.heroes.query("place != '7'") for it in (before, after)))


def test_an_edit_to_the_first_battle_leaves_the_later_dice_alone():
    def later(*edits):
        level = pegasus.load("example:paper", overrides=["hero.*.life=1e6", *edits])
        return [(it.place, it.actor, it.target, it.amount) for it in events(level, "damage", run=3) if it.visit > 1]

    assert len(later()) > 100
    assert later("place.1.goblin.count=1d9") == later()
