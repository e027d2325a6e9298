import json
from pathlib import Path

import pytest
from support.commands import command, document
from support.worlds import play, write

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
