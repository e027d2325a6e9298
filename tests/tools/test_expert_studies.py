"""`compare`, `sweep`, `explain` and `tune`, when the expert plays."""

import pytest
from support.commands import command, document
from support.players import fork
from support.worlds import about

import pegasus
from pegasus.players.learner import Learner

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_learning")]


def two_roads(*content):
    """The script always goes left, and so wins `1 - left`. Perfect play takes the safer road."""
    roads = (
        f'<param id="{id}_danger" value="{danger}"/><place id="{id}" extends="true">'
        f'<when event="enter" chance="{id}_danger"><change attribute="life" to="0"/></when></place>'
        for id, danger in (("left", 0.8), ("right", 0.4))
    )
    return fork(*roads, *content)


def test_beside_a_change_the_player_plays_both_sides():
    line = f"compare {two_roads()} --player expert --set right_danger=1"
    before, after = document(line)["results"]
    assert [(it["player"], it["label"]) for it in (before, after)] == [("expert", "base"), ("expert", "right_danger=1")]
    assert [it["metrics"]["victory"]["value"] for it in (before, after)] == [about(0.6, 10_000), about(0.2, 10_000)]
    assert after["verdict"] == "harder"
    assert "player expert" in command(line).stdout


def test_by_itself_the_player_is_the_change():
    line = f"compare {two_roads()} --player expert"
    before, after = document(line)["results"]
    assert (before["player"], after["player"], after["verdict"]) == ("script", "expert", "easier")
    assert "easier   expert" in command(line).stdout


def test_a_change_that_learning_could_explain_is_not_clear():
    """The best road is now the other one, and a point safer. So many runs would call that clear for a script."""
    line = f"compare {two_roads()} -n 400000 --player expert --set left_danger=0.39 --set right_danger=0.9"
    _, after = document(line)["results"]
    assert after["differences"]["victory"]["value"] == pytest.approx(0.01, abs=0.004)
    assert after["verdict"] == "no clear change"


def test_a_sweep_starts_each_variant_from_the_base_and_finds_its_own_best(monkeypatch):
    starts, learn = [], Learner.learn
    monkeypatch.setattr(
        Learner, "learn", lambda self, start, effort: starts.append(start) or learn(self, start, effort)
    )
    found = pegasus.sweep(pegasus.load(two_roads(), player="expert"), {"left_danger": [0.1, 0.9]})
    assert found.table["value"].tolist() == [about(0.9, 10_000), about(0.6, 10_000)]
    assert [start is not None for start in starts] == [False, False, True, True, True, True]
    assert "Learning on other dice could move victory by" in str(found)


def test_a_sweep_over_the_player_does_not_put_its_figures_down_to_the_script():
    screen = str(pegasus.sweep(two_roads(), {"settings.player": ["script", "expert"]}))
    assert "player by variant" in screen
    assert "perfect play may do better" in screen
    assert "player random" in str(pegasus.sweep(two_roads(), {"settings.player": ["random"]}))


def test_only_the_road_that_the_expert_takes_matters_to_it():
    knobs = pegasus.explain(pegasus.load(two_roads(), player="expert"), only="*_danger").knobs
    assert knobs["clear"].to_dict() == {"right_danger": True, "left_danger": False}
    assert knobs.loc["right_danger", "value"] == pytest.approx(-0.08, abs=0.015)


def test_a_level_is_tuned_for_two_players_at_once():
    level = two_roads('<scenario id="strong"><settings player="expert"/></scenario>')
    vary = ["left_danger=0.5..1:0.1", "right_danger=0..0.5:0.1"]
    found = pegasus.tune(level, ["victory=40%", "victory@strong=90%"], vary, tolerance=0.03)
    assert (found.reached, list(found.overrides)) == (True, ["left_danger=0.6", "right_danger=0.1"])
    assert "Players: script for victory, expert for victory@strong." in str(found)
