"""`compare`, and the intervals of differences."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from support.commands import command, document
from support.gauntlet import gauntlet
from support.worlds import contents, play, write

import pegasus
from pegasus.results.metrics import MetricSpec, difference_from_values, estimate_from_values
from pegasus.stats import Estimate, MetricKind, unpaired_difference
from pegasus.tools.compare import variants

ZERO = {"value": 0, "low": 0, "high": 0}


def differences(*sources, **options):
    return pegasus.compare(*sources, **options).to_json()["results"][1]["differences"]


def width(figure):
    return figure["high"] - figure["low"]


def test_identical_variants_differ_by_exactly_0():
    same = pegasus.load("example:paper", overrides="goblin.attack+=0")
    found = pegasus.compare(pegasus.load("example:paper"), same, runs=300)
    assert list(found.verdicts.values()) == ["no clear change"]
    assert all(figure == ZERO for figure in found.to_json()["results"][1]["differences"].values())


def test_a_change_to_the_boss_moves_nothing_before_the_boss():
    moved = differences("example:paper", scenarios="base", overrides="boss.life=120", runs=1000)
    assert moved["place.7.reached"]["value"] == moved["place.5.lethality"]["value"] == moved["places"]["value"] == 0
    assert moved["victory"]["low"] > 0.2
    # Runs cannot prove that a change never matters: like "0%", this 0 has a bound, near 3 in the number of runs.
    assert moved["place.7.reached"]["high"] == pytest.approx(0.003, abs=0.0005)


def test_a_mean_that_no_run_moved_is_given_no_interval():
    lines = str(pegasus.compare(gauntlet(), overrides="ogre.attack=9", runs=50)).splitlines()
    assert next(line for line in lines if line.startswith("places")).endswith("no run differed")


def test_the_paper_tells_its_story():
    lines = command("compare example:paper -n 1000").stdout.splitlines()
    assert [(line.split()[0], line.split()[-1]) for line in lines[4:7]] == [
        (name, "easier") for name in ("refined", "novice", "expert")
    ]
    assert any(line.startswith("Den (place.5.lethality)") for line in lines)
    assert lines[-1] == f"Page: {Path('reports/paper-compare/report.html')}"
    base, refined, novice, expert = json.loads(Path("reports/paper-compare/compare.json").read_bytes())["results"]
    assert "differences" not in base
    assert novice["metrics"]["victory"]["high"] < refined["metrics"]["victory"]["low"]
    assert refined["metrics"]["victory"]["high"] < expert["metrics"]["victory"]["low"]
    alone = play(pegasus.load("example:paper", scenario="refined"), 1000, record=0).to_json()
    assert {name: refined[name] for name in alone} == alone
    assert refined["differences"].keys() == alone["metrics"].keys()


@pytest.mark.slow
def test_paired_intervals_cover_the_exact_answer():
    def exact(life):
        victory = sum(a + b < life for a in range(1, 101) for b in range(1, 41)) / 4000
        reached = (life - 1) / 100
        taken = sum(min(a + b, life) for a in range(1, 101) for b in range(1, 41)) / 4000
        return {"victory": victory, "place.keep.lethality": 1 - victory / reached, "hero.ada.taken": taken}

    # One more life changes about 2 runs in 200; twenty more change who reaches the keep.
    level, lives = gauntlet(second="d40"), (52, 71)
    worlds = [pegasus.load(level, overrides={"ada.life": life}) for life in (51, *lives)]
    truths = [{name: value - exact(51)[name] for name, value in exact(life).items()} for life in lives]
    covered, widths = np.zeros((2, 3)), np.zeros((2, 3))
    for seed in range(200):
        results = pegasus.compare(*worlds, runs=200, seed=seed, workers=1).to_json()["results"][1:]
        found = [
            [(it["differences"][name], true[name]) for name in true] for it, true in zip(results, truths, strict=True)
        ]
        covered += [[figure["low"] <= true <= figure["high"] for figure, true in row] for row in found]
        widths += [[width(figure) / 200 for figure, _ in row] for row in found]
    assert covered.min() >= 0.91 * 200
    assert covered[1].min() < 0.98 * 200
    assert widths[0, 0] < 0.25 * 2 * 1.96 * math.sqrt(2 * 0.295 * 0.705 / 200)  # a quarter of the unpaired width


@pytest.mark.parametrize("differing", [5, 10])
def test_a_mean_is_covered_when_few_runs_differ_and_by_uneven_amounts(differing):
    mean, dice, chance = MetricSpec(MetricKind.MEAN, 0, True), np.random.default_rng(0), differing / 200
    found = [
        difference_from_values(mean, np.zeros(200), (dice.random(200) < chance) * dice.exponential(size=200))
        for _ in range(1000)
    ]
    assert sum(each.low <= chance <= each.high for each in found) >= 910


def test_the_unpaired_interval_is_newcombes():
    # 56 of 70 against 48 of 80: Newcombe (1998), table II, method 10.
    share = MetricSpec(MetricKind.SHARE, 0, True)
    before, after = (
        estimate_from_values(share, np.array([1.0] * won + [0.0] * lost)) for won, lost in ((48, 32), (56, 14))
    )
    assert unpaired_difference(before, after) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_a_percentiles_difference_is_covered():
    p90, dice = MetricSpec(MetricKind.PERCENTILE, 0, True, 0.9), np.random.default_rng(0)
    assert estimate_from_values(p90, np.arange(1.0, 11)) == Estimate(9, 7, None)
    draws = [dice.exponential(size=300) for _ in range(200)]
    found = [difference_from_values(p90, each, 2 * each) for each in draws]
    assert sum(each.low <= math.log(10) <= each.high for each in found) >= 182


def test_blocks_of_runs_add_up_to_the_whole(monkeypatch):
    options = {"overrides": "ada.life=60", "runs": 700}
    whole = differences(gauntlet(second="d40"), **options)
    monkeypatch.setattr(variants, "_BLOCK_CELLS", 5000)
    for name, figure in differences("level.xml", **options).items():
        assert figure == pytest.approx(whole[name])


def test_a_stored_result_is_paired_with_the_world_as_it_is_now():
    play(gauntlet(), 800, seed=5, out="old")
    direct = differences("level.xml", overrides="ada.life=56", runs=800, seed=5)
    assert differences("old", gauntlet(life=56)) == direct
    play("level.xml", 400, seed=5, out="fewer")
    partly = pegasus.compare("old", "fewer").to_json()["results"][1]
    # Of the variance of the first 400 runs' mean, half is shared with the mean of all 800.
    assert partly["paired"]
    assert width(partly["differences"]["victory"]) == pytest.approx(
        2 * 1.96 * math.sqrt(0.25 / 800 + 0.05 / 800), rel=0.1
    )


@pytest.mark.parametrize(
    ("seed", "edit", "reason"),
    [
        (1, {}, "their seeds differ (0 and 1)"),
        (0, {"pegasus": "0.0.1"}, "new was made by Pegasus 0.0.1"),
        (0, {"metrics": {"victory": {"value": 0.3, "low": 0.26, "high": 0.34}}}, "does not give its stored figures"),
        (0, None, "new cannot be played again"),
    ],
)
def test_results_that_cannot_be_paired_say_so(seed, edit, reason):
    before = play(gauntlet(), 500, out="old")["victory"]
    stored = play(gauntlet(life=56), 500, seed=seed, out="new").to_json()
    if edit is None:
        write("new/world.xml", "<world/>")
    else:
        write("new/summary.json", json.dumps(stored | edit | {"metrics": stored["metrics"] | edit.get("metrics", {})}))
    found = pegasus.compare("old", "new")
    result = found.to_json()["results"][1]
    assert reason in str(found)
    assert not result["paired"]
    assert Estimate(**result["differences"]["victory"]) == unpaired_difference(before, pegasus.Result("new")["victory"])


def test_worlds_with_other_places_share_what_they_can():
    other = gauntlet('<place id="moat"/>', life=21, file="other.xml", goal="keep", seed=9)
    found = pegasus.compare(gauntlet(), other, runs=500, metrics=["Hero.Ada.Life"])
    assert found.verdicts == {"other.xml": "harder"}
    assert found.differences.loc[("other.xml", "victory"), "value"] == pytest.approx(-0.3, abs=0.07)
    assert "place.moat.reached" not in found.differences.index.get_level_values("metric")
    assert "hero.ada.life" in str(found)
    assert [result["seed"] for result in found.to_json()["results"]] == [0, 0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare level.xml", "there is nothing to compare with"),
        ("compare example:paper --scenario exprt", "did you mean 'expert'?"),
        ("compare example:paper --metric vicotry", "did you mean 'victory'?"),
        ("compare level.xml missing.xml", "cannot read 'missing.xml'"),
        ("compare level.xml --set ada.life=", "the variant ada.life= is invalid"),
    ],
)
def test_mistakes_are_refused(line, message):
    gauntlet()
    assert message in document(line, 2)["error"]
    assert not Path("reports").exists()


def test_a_page_replaces_only_what_an_earlier_one_wrote():
    play(gauntlet(), 10, out="result")
    write("mine/report.html", "mine")
    before = contents(".")
    for folder, cause in ("result", "the result of a run"), ("mine", "not empty"), ("level.xml/a", "in the way"):
        assert cause in command(f"compare level.xml --set ada.life=9 -n 10 --out {folder}", 2).stderr
    assert contents(".") == before

    command("compare level.xml --set ada.life=9 -n 10 --out page")
    write("page/notes.txt", "mine")
    assert "not a Pegasus result" in command("run level.xml -n 10 --out page", 2).stderr
    first = contents("page")
    command("sweep level.xml --vary 'imp.attack=1/0' -n 10 --out page", 2)
    assert contents("page") == first
    command("sweep level.xml --vary ada.life=9 -n 10 --out page")
    assert {"notes.txt", "sweep.png"} < contents("page").keys()
    assert "compare.png" not in contents("page")
    write("page/compare.png", "mine")
    assert "will not replace it" in command("compare level.xml --set ada.life=9 -n 10 --out page", 2).stderr


def test_a_designers_text_stays_text():
    level = gauntlet().read_text().replace("<world", '<world name="&lt;script>$x^$\x9b"')
    printed = command(f"compare {write('level.xml', level)} --set 'ada.life=if(1<2, 9, 3)' -n 10 --out page").stdout
    page = Path("page/report.html").read_text("utf-8")
    assert "\x9b" not in printed + page
    assert "<script>" not in page
    assert "if(1&lt;2, 9, 3)" in page


def differing(*sources, **options):
    lines = str(pegasus.compare(*sources, runs=10, **options)).split("\n\n")[2].splitlines()
    return [line.split()[-3:] for line in lines[1:]] if "Differs in" in lines[0] else []


def test_it_says_which_values_differ():
    assert differing("example:paper", scenarios=["refined", "expert"]) == [
        ["settings.movement", "unvisited", "shortest"],
        ["settings.hero-targeting", "random", "lowest:life"],
    ]
    play(gauntlet('<param id="luck" value="50%"/>'), 10, seed=3, out="old")
    level = gauntlet('<param id="luck" value="0.5" note="The same."/>', '<place id="moat"/>', goal="keep")
    assert differing("old", level, overrides=["ada.life*=2", "place.keep.ogre.count=3"]) == [
        ["world.goal", "default", "keep"],
        ["character.ada.life", "51", "102"],
        ["place.keep.ogre.count", "1", "3"],
        ["place.moat", "absent", "present"],
    ]


def test_a_stored_world_does_not_differ_from_its_source():
    play("example:dungeon", 10, out="old")
    assert differing("old", "example:dungeon") == []
    assert "example:dungeon plays exactly as old does." in str(pegasus.compare("old", "example:dungeon"))


def test_luck_among_many_metrics_is_not_shown_as_a_change():
    # The size of a die changes which way each coin falls in half the runs, but never its odds.
    coins = (f'<metric id="coin{at}" value="mod(dice(1, sides), 2)"/>' for at in range(100))
    found = pegasus.compare(gauntlet('<param id="sides" value="6"/>', *coins), overrides="sides=20", runs=200)
    moved = found.differences.filter(like="coin", axis=0)
    assert ((moved.low > 0) | (moved.high < 0)).any()
    assert "coin" not in str(found)


def test_stored_results_are_mentioned_only_if_there_is_one():
    def said(*sources):
        return str(pegasus.compare(*sources, overrides=["ogre.life=9"], runs=5))

    assert "ogre.life=9 applies to every world. " in said("example:tutorial")
    assert "but to no stored result" in said(play("example:tutorial", 5), "example:tutorial")
