"""The gate, for the expert. `make bench` measures how often it fails a level wrongly."""

import json
from pathlib import Path

import pytest
from support.commands import command, document
from support.players import SOLVED
from support.worlds import write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_learning")]
FLAGS = "-n 2000 --max-runs 16000"


def level(*edits):
    text = (SOLVED / "heal.xml").read_text("utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return write("level.xml", text)


def victory(found):
    return next(check for check in found["checks"] if check["metric"] == "victory")


def test_a_baseline_keeps_its_policy_through_an_edit_that_does_not_matter(monkeypatch, tmp_path):
    command(f"check {level()} --player expert --update {FLAGS}")
    command(f"check level.xml --update {FLAGS}")
    stored = json.loads(Path("level.baseline.json").read_bytes())["scenarios"]
    assert {name: "policy" in entry for name, entry in stored.items()} == {"base --player expert": True, "base": False}
    assert victory(document(f"check level.xml {FLAGS}"))["player"] == "script"

    monkeypatch.setattr("pegasus.runner.policies.cache_folder", lambda: tmp_path / "elsewhere")
    with monkeypatch.context() as patched:
        patched.setattr("pegasus.runner.policies.Learner", None)
        unchanged = document(f"check level.xml --player expert {FLAGS}")
    edited = level(("<party>", '<item id="pebble"/><party>'))
    assert document(f"check {edited} --player expert {FLAGS}")["checks"] == unchanged["checks"]


def test_a_harder_level_fails_with_a_run_that_replays():
    command(f"check {level()} --player expert --update {FLAGS}")
    harder = level(('life="30"', 'life="40"'))
    failure = victory(document(f"check {harder} --player expert {FLAGS}", 1))
    assert (failure["verdict"], failure["player"]) == ("fail", "expert")
    assert failure["replay"].endswith("--from-baseline")
    assert document(failure["replay"])["outcome"] == "defeat"


@pytest.mark.parametrize(("beyond", "verdict"), [(0.012, "borderline"), (0.1, "fail")])
def test_a_band_is_not_failed_by_what_learning_could_explain(beyond, verdict):
    text = (SOLVED / "doors.xml").read_text("utf-8")
    write("doors.xml", text.replace("</world>", f'<expect metric="victory" min="{0.5 + beyond}"/></world>'))
    assert victory(document("check doors.xml --player expert", int(verdict == "fail")))["verdict"] == verdict
