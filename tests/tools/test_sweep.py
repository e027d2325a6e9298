"""`sweep`."""

import json
import weakref
from pathlib import Path

import pandas as pd
import pytest
from support.commands import command, document
from support.gauntlet import gauntlet
from support.worlds import about, play

import pegasus
from pegasus.runner import pool


def test_each_variant_is_what_run_gives():
    gauntlet()
    printed = document("sweep level.xml --vary ada.life=21..61:20 --vary 'imp.attack*=1,2' -n 2000 --seed 4")
    sets = [{"ada.life": life, "imp.attack*": times} for life in (21, 41, 61) for times in (1, 2)]
    assert [result["set"] for result in printed["results"]] == sets
    exact = [about(share, 2000) for share in (0.2, 0.1, 0.4, 0.2, 0.6, 0.3)]
    assert [result["metrics"]["victory"]["value"] for result in printed["results"]] == exact
    alone = play(pegasus.load("level.xml", overrides=sets[-1]), 2000, seed=4).to_json()
    assert printed["results"][-1] == alone | {"set": sets[-1]}

    assert json.loads(Path("reports/level-sweep/sweep.json").read_bytes()) == printed
    table = pd.read_csv("reports/level-sweep/sweep.csv")
    assert list(table) == ["ada.life", "imp.attack*=", "metric", "value", "low", "high", "runs"]
    assert list(table.value) == exact
    assert "victory by ada.life and imp.attack*=" in Path("reports/level-sweep/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("vary", "values"),
    [
        ("ada.life=1..3", [1, 2, 3]),
        ("ada.life = 0.1 .. 0.35 : 0.1", [0.1, 0.2, 0.3]),
        ("ada.life+=-1..1", [-1, 0, 1]),
        ("ada.life*=50%..100%:25%", [0.5, 0.75, 1]),
        ("ada.life=max(1, 2),4..7, d6", ["max(1, 2)", "4..7", "d6"]),
        ("settings.hero-targeting=first,lowest:life", ["first", "lowest:life"]),
        ({"ada.life": range(5, 7)}, [5, 6]),
    ],
)
def test_the_ways_to_write_values(vary, values):
    assert list(pegasus.sweep(gauntlet(), vary, runs=1).table.iloc[:, 0]) == values


@pytest.mark.parametrize("vary", ["ada.life=1,90", "settings.battle=phases,rounds"])
def test_a_metric_that_no_run_observed_is_left_blank(vary):
    gauntlet(life=1)
    lines = command(f"sweep level.xml --vary {vary} --metric place.keep.turns -n 20").stdout.splitlines()
    assert lines[3].split()[1:] == ["-", "-"]
    assert pd.read_csv("reports/level-sweep/sweep.csv").value.isna()[0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary ada.atack=1..2", "did you mean 'attack'?"),
        ("--vary ada.life=1..2 --metric keep.lethality", "did you mean 'place.keep.lethality'?"),
        ("--vary ada.life=5..1", "this range is empty; write 1..5"),
        ("--vary ada.life=", "a value is missing"),
        ("--vary ada.life", "write PATH=VALUES"),
        ("--vary ada.life=1..5:0", "the step must be above 0"),
        ("--vary ada.life=0.5..2", "say by what step, as in 0.5..2:0.3"),
        ("--vary ada.life=1...5", "a range has two dots"),
        ("--vary ada.life=1-5", "write 1..5"),
        ("--vary ada.life=1..999999999999", "at most 10,000 variants"),
        ("--vary ada.life=1..101 --vary imp.life=1..100", "this grid has 10,100 variants (101 x 100)"),
        ("--vary ada.life=1..2 --vary character.ada.life=3..4", "ada.life is varied already"),
        ("--vary settings.seed=1..2", "use --seed"),
        ("--vary party.ada.count=1,0", "the variant party.ada.count=0 is invalid: level.xml:2: the party needs"),
        ("--vary settings.movement=first,randm", "the variant settings.movement=randm is invalid"),
    ],
)
def test_mistakes_are_refused_before_any_work(flags, message):
    gauntlet()
    assert message in command(f"sweep level.xml -n 1e12 {flags}", 2).stderr
    assert not Path("reports").exists()


def test_a_large_grid_is_shown_from_end_to_end():
    # Ada outlives a blow that is less than her life.
    lines = str(pegasus.sweep(gauntlet(), ["ada.life=10,20", "imp.attack=1..23"], runs=1)).splitlines()
    assert lines[3].split() == [str(attack) for attack in range(1, 24, 2)]
    assert lines[4].split() == ["10", *["100%"] * 5, *["0%"] * 7]
    assert lines[5].split() == ["20", *["100%"] * 10, *["0%"] * 2]
    assert lines[-1] == "These are 24 of the variants; sweep.csv has all 46."
    lines = str(pegasus.sweep(gauntlet(), "ada.life=1..50", runs=1)).splitlines()
    assert [line.split()[0] for line in lines[3:-2]] == [*map(str, range(1, 50, 2)), "50"]


def test_a_range_among_numbers_is_pointed_out(caplog):
    assert len(pegasus.sweep(gauntlet(), "ada.life=1..5,10", runs=1).table) == 2
    assert "1..5 is one variant, which rolls it" in caplog.text


def test_a_variant_whose_run_fails_is_named():
    with pytest.raises(pegasus.RunError, match=r"--set 'imp.attack=1/\(0..1\)'"):
        pegasus.sweep(gauntlet(), "imp.attack=1,1/(0..1)", runs=50)


def test_progress_counts_every_run():
    heard = []
    pegasus.sweep(gauntlet(), "ada.life=1..4", runs=300, progress=lambda *counts: heard.append(counts))
    assert heard == sorted(heard)
    assert {total for _, total in heard} == {heard[-1][0]} == {1200}


def test_summaries_do_not_pile_up(monkeypatch):
    alive, counts, summarise = weakref.WeakValueDictionary(), [], pool.summarise

    def watched(*arguments):
        alive[len(counts)] = summary = summarise(*arguments)
        counts.append(len(alive))
        return summary

    monkeypatch.setattr(pool, "summarise", watched)
    found = pegasus.sweep(gauntlet(), "ada.life=1..30", runs=1, workers=1)
    assert len(counts) == len(found.to_json()["results"]) == 30
    assert max(counts) <= 3


SCENARIOS = '<scenario id="Weak"><set path="imp.attack" value="5"/><settings seed="9"/></scenario>'


@pytest.mark.slow
def test_each_scenario_plays_every_combination():
    gauntlet(SCENARIOS, first="15")
    line = "sweep level.xml --scenario base --scenario weak --vary ada.life=4,10,20 -n 5"
    results = document(line)["results"]
    assert [(it["scenario"], it["seed"], it["set"], it["metrics"]["victory"]["value"]) for it in results] == [
        (scenario, 0, {"ada.life": life}, life > blow)
        for scenario, blow in (("base", 15), ("Weak", 5))
        for life in (4, 10, 20)
    ]
    table = pd.read_csv("reports/level-sweep/sweep.csv")
    assert list(table) == ["ada.life", "metric", "value", "low", "high", "runs", "scenario"]
    assert list(table.scenario[table.value == 1]) == ["base", "Weak", "Weak"]
    assert "reports/level-sweep/" in command(line.replace("base --scenario weak", "weak --scenario base")).stdout


def test_each_scenario_has_its_own_grid():
    level = gauntlet(SCENARIOS, first="15")
    lines = str(
        pegasus.sweep(level, ["ada.life=10,20", "ogre.attack=0,9"], scenarios=["base", "weak"], runs=1)
    ).splitlines()
    assert [line.split(",")[0] for line in lines if "(down)" in line] == ["victory in base", "victory in Weak"]
    assert [line.split()[1:] for line in lines if line[:2] in ("10", "20")] == [
        *(["0%", "0%"], ["100%", "0%"]),
        *(["100%", "0%"], ["100%", "100%"]),
    ]


@pytest.mark.parametrize("flags", ["--scenario waek --scenario base", "--scenario base --scenario waek"])
def test_a_misspelt_scenario_is_refused_wherever_it_stands(flags):
    gauntlet(SCENARIOS)
    assert "did you mean 'Weak'?" in command(f"sweep level.xml --vary ada.life=1,2 {flags}", 2).stderr
    assert "did you mean 'Weak'?" in command(f"compare level.xml {flags}", 2).stderr
    assert "takes one at a time" in command(f"explain level.xml {flags}", 2).stderr
