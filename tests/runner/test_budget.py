"""Without --record and --detail, very long runs are recorded and logged only as far as a budget goes."""

import json
from pathlib import Path

import pytest
from support.commands import command
from support.jobs import interrupt, stored
from support.worlds import ADA, battle, places, play, world

import pegasus

JOB = "run level.xml -n 700 --no-charts"
# Each run of the stalemate below has 2 joins, enter, battle, 10 blows and end; then one visit and one hero's row.
EVENTS = 15
VALUES = EVENTS * 17 + 8 + 10


@pytest.fixture(autouse=True)
def _a_stalemate_and_small_budgets(monkeypatch):
    battle({"ada": {"life": 99, "attack": 1}}, {"rat": {"life": 99, "attack": 1}}, max_turns=10)
    for name, most in {"RECORDED_VALUES": 300 * VALUES + 5, "BRIEF_VISITS": 40, "DETAILED_EVENTS": 3 * EVENTS}.items():
        monkeypatch.setattr(f"pegasus.results.budget.{name}", most)


def kept(folder):
    """How many runs are in the tables, in summary.txt and in detailed.txt."""
    result = pegasus.Result(folder)
    logs = [Path(folder, file).read_text().count("\nRun ") for file in ("summary.txt", "detailed.txt")]
    assert len(result.events) == EVENTS * len(result.visits)
    assert list(result.runs.run) == list(range(1, 701))
    return len(result.visits), *logs


@pytest.mark.parametrize("fit", [0, 100, 250, 300])
def test_the_same_whole_runs_are_kept_for_any_workers(fit, monkeypatch):
    monkeypatch.setattr("pegasus.results.budget.RECORDED_VALUES", fit * VALUES + 5)
    said = command(f"{JOB} --workers 1 --out one").stderr
    command(f"{JOB} --workers 3 --out three")
    assert kept("one") == (fit, min(fit, 40), min(fit, 3))
    assert f"the tables record {fit} runs" in said
    assert stored("one") | {"report.html": 0} == stored("three") | {"report.html": 0}


@pytest.mark.parametrize(
    ("flags", "runs"),
    [("--record 10000", (700, 700, 3)), ("--detail 20", (300, 40, 20)), ("--detail 400", (400, 400, 400))],
)
def test_a_flag_gets_what_it_asks_for(flags, runs):
    command(f"{JOB} {flags} --out out")
    assert kept("out") == runs


def test_so_does_an_argument_that_equals_the_default():
    assert len(play("level.xml", 400, record=10_000).visits) == 400


def test_a_later_report_keeps_to_the_budget():
    command(f"{JOB} --no-reports --out out")
    command("report out --no-charts")
    assert kept("out") == (300, 40, 3)


@pytest.mark.parametrize("after", [251, 600])
def test_a_resumed_job_stops_at_the_same_run(after, monkeypatch, caplog):
    monkeypatch.setattr("pegasus.runner.checkpoints.EVERY_SECONDS", 0)
    play("level.xml", 3000, out="whole")
    interrupt("level.xml", after, runs=3000, out="out", reports=False)
    play("level.xml", 3000, out="out", resume=True)
    assert stored("out") == stored("whole")
    assert "holds this job already" in command("run level.xml -n 3000 --out out --resume --no-reports").stderr


def test_a_long_route_keeps_its_start_its_length_and_its_end():
    level = world(ADA, places(a="b", b="", z=""), movement="random", max_moves=6000)
    said = command(f"run {level} -n 1 --no-charts --out out").stdout
    (route,) = json.loads(Path("out/summary.json").read_bytes())["routes"]
    assert route == {"places": ["a", "b"] * 2500, "runs": 1, "share": 1, "length": 6001, "last": "a"}
    assert "... > a (6,001 places)" in said


def test_a_long_report_shows_progress(monkeypatch):
    monkeypatch.setattr("pegasus.reporting.text._SILENT_SECONDS", 0)
    assert "Writing summary.txt: 1 of 2 runs" in command("run level.xml -n 2 --no-charts").stderr
    assert "Writing" not in command("run level.xml -n 2 --no-charts --quiet").stderr
