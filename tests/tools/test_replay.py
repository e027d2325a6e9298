import json
from pathlib import Path

import pytest
from support.commands import command, document
from support.worlds import battle, play, write

import pegasus


@pytest.fixture
def result():
    level = pegasus.load("example:paper", scenario="refined", overrides="boss.life+=1")
    return play(level, 900, seed=8, record=0, out="out")


def test_an_unrecorded_run_replays_from_a_result_and_from_its_world(result):
    stored, replayed = result.runs.iloc[776], document("replay out --run 777")
    assert list(replayed) == ["format", "run", "outcome", "turns", "events"]
    assert (replayed["run"], replayed["outcome"], replayed["turns"]) == (777, stored.outcome, stored.turns)
    assert document("replay example:paper --scenario refined --set boss.life+=1 --seed 8 --run 777") == replayed


@pytest.mark.parametrize(
    ("what", "query"),
    [("Victory", "outcome == 'victory'"), ("defeat@6", "outcome == 'defeat' and ended_at == '6'")],
)
def test_find_gives_the_first_match(result, what, query):
    assert document(f"replay out --find {what}")["run"] == result.runs.query(query).run.min()


@pytest.fixture(scope="module")
def quests():
    """A row for each run, with what its events say of it."""
    result = play("example:quest", 300)
    runs, events = result.runs.set_index("run"), result.events
    flights = events.query("event == 'act' and action == 'flee'").groupby("run").size()
    met_boss = runs.index.isin(events.query("place == 'hoard'").run)
    return runs.assign(flights=flights.reindex(runs.index, fill_value=0), met_boss=met_boss)


@pytest.mark.parametrize(
    ("what", "query"),
    [
        ("action.flee.used", "flights > 0"),
        ("Action.Flee.Used>=2", "flights >= 2"),
        ("action.flee.used > 0 and defeat@hoard", "flights > 0 and outcome == 'defeat' and ended_at == 'hoard'"),
        ("victory@hoard AND(turns > 90 or retries > 1)", "outcome == 'victory' and (turns > 90 or retries > 1)"),
        ("deathless and turns-per-place > 180%", "outcome == 'victory' and retries == 0 and turns / places > 1.8"),
        ("long_game > 90", "turns > 90"),
        ("boss_level != 99 and place.hoard.reached = 1 and retries = 1", "met_boss and retries == 1"),
    ],
)
def test_find_reads_metrics(quests, what, query):
    assert pegasus.replay("example:quest", find=what).run == quests.query(query).index.min()


@pytest.mark.parametrize(
    ("what", "status", "message"),
    [
        ("place.hoard.reached = 0 and boss_level != 4", 1, "no run ends with"),  # such a run has no boss_level
        ("action.fle.used > 0", 2, "did you mean 'action.flee.used'"),
        ("deathles", 2, "did you mean 'deathless'?"),
        ("defeat or action.flee.used > 0", 2, "action.flee.used is a metric, which a formula cannot read"),
        ("boss_level > party.level", 2, "boss_level is a metric"),
        ("deathless and turns > 9 or defeat", 2, "put brackets around"),
    ],
)
def test_a_metric_that_finds_nothing(what, status, message):
    assert message in command(f"replay example:quest -n 300 --find '{what}'", status).stderr


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--find stuck", 1, "no run ends in stuck, out of 900 runs"),
        ("--find defaet", 2, "did you mean 'defeat'?"),
        ("--find defeat@Den", 2, "its id is '5'"),
        ("", 2, "--run N or --find"),
        ("--run 1 --find defeat", 2, "--run N or --find"),
        ("--run 1 --seed 9", 2, "played with seed 8"),
        ("--run 1 --set boss.life=1", 2, "this is a result"),
        ("--run 901", 0, "has 900 runs"),
    ],
)
def test_what_cannot_be_replayed_as_asked(result, flags, status, message):
    assert message in command(f"replay out {flags}", status).stderr


def test_another_versions_result_says_so(result):
    write("out/manifest.json", json.dumps(json.loads(Path("out/manifest.json").read_bytes()) | {"pegasus": "0.0.1"}))
    assert "made by Pegasus 0.0.1" in command("replay out --run 1").stderr


def test_a_run_too_long_to_hold_is_refused():
    level = battle({"a": {"life": 1}}, {"x": {"life": 1}}, max_turns=10**9)
    with pytest.raises(pegasus.PegasusError, match="run 1 has over 1,000,000 events"):
        pegasus.replay(level, 1)


def test_find_reads_the_metrics_of_a_status():
    level = write(
        "curse.xml",
        '<world><status id="hex"/><character id="ada" life="9"/><party><member ref="ada"/></party>'
        '<place id="gate"><when event="enter" chance="5%"><apply status="hex"/></when></place></world>',
    )
    events = play(level, 200).events
    assert pegasus.replay(level, find="status.hex.applied > 0").run == events.query("event == 'apply'").run.min()
