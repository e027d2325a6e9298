"""The clock, and what is `quiet`."""

import pandas as pd
import pytest
from support.worlds import ADA, battle, events, figures, play, problems, world

import pegasus
from pegasus.tools.explain.nudges import choose_knobs

YARD = '<character id="brute" life="3" attack="1"/><place id="yard"><foe ref="brute"/></place>'
CAMP = '<place id="camp" seconds="60"><exit to="yard"/></place>'


def test_the_tables_hold_the_minutes():
    level = world(ADA, CAMP, YARD, turn_seconds=6, move_seconds=30)
    pegasus.run(level, runs=1, out="out", charts=False)
    minutes = {table: list(pd.read_parquet(f"out/{table}")["minutes"]) for table in ("runs", "visits", "heroes")}
    assert minutes == {"runs": [2], "visits": [1, 1], "heroes": [1, 2]}


def test_a_turn_takes_as_long_as_its_actor_says():
    level = battle(
        {"ada": {"life": 9, "attack": 2}}, {"rat": {"life": 4, "attack": 1}}, turn_seconds="self.attack * 60"
    )
    assert figures(level, "minutes") == (2 + 1 + 2,)


def test_timing_a_world_changes_nothing_else():
    level = battle({"ada": {"life": "3d6", "attack": 2}}, {"rat": {"life": "3d6", "attack": 2}}, attack_bonus="d4")
    timed = play(pegasus.load(level, overrides=["settings.turn-seconds=d6"]), runs=200)
    assert timed["turns"] == play(level, runs=200)["turns"]
    assert timed["minutes"].value == pytest.approx(timed["turns"].value * 3.5 / 60, rel=0.1)


def test_formulas_read_the_clock_in_play():
    wait = '<place id="a" seconds="45"><exit to="a"/><exit to="b" if="minutes >= 3"/></place><place id="b"/>'
    assert figures(world(ADA, wait), "places", "minutes") == (5, 3)


def test_a_heros_values_cannot_read_the_clock():
    [problem] = problems(battle({"ada": {"life": "1 + minutes"}}, {}))
    assert "'minutes' means nothing in a hero's values" in problem.message


def test_an_attribute_called_minutes_keeps_its_column():
    level = battle({"ada": {"life": 1, "minutes": 7}}, {}, '<attribute id="minutes"/>', move_seconds=1)
    pegasus.run(level, runs=1, out="out", charts=False)
    assert pd.read_parquet("out/heroes").iloc[0, -2:].to_dict() == {"agility": 1, "minutes": 7}


BOOKKEEPING = (
    '<attribute id="count" quiet="true" default="5"/><attribute id="fame"/>',
    '<when event="battle-won"><change attribute="count" by="2"/><change attribute="fame" by="3"/></when>',
    '<when event="battle-won" quiet="true"><change attribute="fame" by="4"/></when>',
)


def test_what_is_quiet_is_in_the_tables_but_not_in_the_log():
    replay = pegasus.replay(world(ADA, YARD, *BOOKKEEPING), 1)
    changes = [(event.amount, event.trigger, event.quiet) for event in events(replay, "change")]
    assert changes == [(2, "battle-won", True), (3, "battle-won", False), (4, "battle-won", True)]
    log = str(replay)
    assert "gains 3 fame" in log
    assert "fame 7" in log
    assert "gains 4" not in log
    assert "count" not in log


def test_explain_leaves_out_what_is_quiet():
    knobs, _ = choose_knobs(pegasus.load(world(ADA, YARD, *BOOKKEEPING)), (), ())
    assert {knob.now for knob in knobs if "battle-won" in knob.path or "default" in knob.path} == {"3"}


def test_silent_is_not_taken_for_side():
    [problem] = problems(world(ADA, YARD, '<when event="move" silent="true"/>'))
    assert problem.message.endswith("did you mean 'quiet'?")
