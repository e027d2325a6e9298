"""`tune`: the search."""

from pathlib import Path

import pytest
from support.commands import command, document
from support.gauntlet import gauntlet
from support.worlds import play, write

import pegasus


def tuned(level, targets, *vary, **options):
    return pegasus.tune(level, targets, vary, **options).to_json()


def test_a_known_answer_is_found_and_confirmed_on_fresh_dice():
    gauntlet(life=3, first="d20")
    printed = document("tune level.xml --target victory=45% --vary ada.life=1..40")
    assert (printed["set"], printed["reached"]) == ({"ada.life": 10}, True)
    assert printed["seed"] != 0
    assert printed["metrics"]["victory"]["high"] - printed["metrics"]["victory"]["low"] <= 0.0101
    again = play(pegasus.load("level.xml", overrides=printed["set"]), printed["runs"], seed=printed["seed"], record=0)
    assert again.to_json()["metrics"] == printed["metrics"]
    assert (
        "&lt;set path=&#34;ada.life&#34; value=&#34;10&#34;/&gt;" in Path("reports/level-tune/report.html").read_text()
    )


def test_a_real_answer():
    found = tuned(gauntlet(first="uniform(0, 100)"), {"victory": 0.8}, "imp.attack*=0.1..5", tolerance="2%")
    assert found["reached"]
    assert 0.51 / found["set"]["imp.attack*"] == pytest.approx(0.8, abs=0.02)


def test_a_step_is_shown_with_what_it_comes_to():
    found = pegasus.tune(gauntlet(life=5, first="d20"), "victory=45%", "ada.life*=1..3", tolerance="9%", runs=500)
    assert "ada.life       5  10 (*= 2)" in str(found)


def test_two_targets_over_two_paths():
    # Ada reaches the keep with life / 100, and then has an even spread of life left against the ogre's fixed blow.
    level = gauntlet(life=30, first="uniform(0, 100)", second="5")
    targets = ["place.keep.reached=80%", "victory=50%"]
    found = tuned(level, targets, "ada.life=1.0..100", "ogre.attack=0.0..60", tolerance=0.02)
    life, blow = found["set"].values()
    assert found["reached"]
    assert (life, life - blow) == (pytest.approx(80, abs=2), pytest.approx(50, abs=2))


@pytest.mark.parametrize(("now", "nearest"), [(40, 18), (60, 82)])
def test_of_two_answers_the_nearer_is_chosen(now, nearest):
    level = gauntlet(f'<param id="x" value="{now}"/>', life=33, first="if(abs(x - 50) = 32, d64, 99)")
    assert tuned(level, "victory=50%", "x=0..100", tolerance="5%")["set"] == {"x": nearest}


@pytest.mark.slow
@pytest.mark.parametrize(("bounds", "least"), [("1..5000", 400), ("1.0..5000", 375)])
def test_on_a_plateau_the_near_end_is_chosen(bounds, least):
    # Any life above 300 and up to 400 takes four blows, so the battle has 8 turns and the keep's has 2.
    level = gauntlet(first="0")
    world = pegasus.load(level, overrides={"ada.attack": 100, "imp.life": 3000})
    assert least <= tuned(world, "turns=10", f"imp.life={bounds}", runs=10)["set"]["imp.life"] <= 400


@pytest.mark.slow
@pytest.mark.parametrize("point", ["", ".0"])
def test_what_need_not_change_is_left_alone(point):
    level = gauntlet(life=11, first="uniform(0, 100)")
    found = pegasus.tune(level, "victory=60%..70%", [f"ogre.agility=0{point}..900", f"ada.life=1{point}..900"])
    assert found.reached
    [override] = found.overrides
    assert 60 <= float(override.removeprefix("ada.life=")) <= 64


def test_a_world_that_meets_its_targets_stays_as_it_is():
    found = pegasus.tune(gauntlet(), "victory=52%", "ada.life=1..99", tolerance=0.05)
    assert (found.reached, found.overrides) == (True, ())
    assert "Reached already" in str(found)


def test_an_impossible_target_names_the_bound():
    before = gauntlet().read_bytes()
    line = "tune level.xml --target victory=90% --vary ada.life=55..60 --vary imp.agility=1..3 --write -n 2000"
    printed = document(line, 1)
    assert (printed["set"], printed["reached"]) == ({"ada.life": 60, "imp.agility": 1}, False)
    assert printed["obstacles"] == [
        "ada.life is held back by its upper bound, 60.",
        "Within these bounds, imp.agility made no clear difference; try wider ones.",
        "ada.life is 51 now, which its bounds leave out.",
    ]
    assert Path("level.xml").read_bytes() == before


def test_a_target_between_two_whole_numbers_names_the_jump():
    found = tuned(gauntlet(life=1, first="d4"), "victory=45%", "ada.life=1..9", runs=2000)
    assert (found["set"], found["reached"]) == ({"ada.life": 3}, False)
    [obstacle] = found["obstacles"]
    assert "as ada.life goes from 2 to 3" in obstacle


def test_an_invalid_design_is_named_and_passed_over(caplog):
    found = tuned(gauntlet(first="100"), "victory=100%", "party.ada.count=0..3", runs=500)
    assert (found["set"], found["reached"]) == ({"party.ada.count": 2}, True)
    assert "the variant party.ada.count=0 is invalid" in caplog.text


def test_the_scenario_gives_the_tuned_world():
    level = gauntlet('<scenario id="tuned"><set path="ada.life" value="8"/></scenario>', first="d20")
    world = pegasus.load(level, scenario="tuned", overrides="ada.life+=1")
    found = pegasus.tune(world, "victory=60%", "imp.attack-=0..9", tolerance="3%", runs=3000)
    assert found.overrides == ("imp.attack-=4",)
    write(level, level.read_text().replace("</world>", found.scenario + "</world>"))
    pasted = play(pegasus.load(level, scenario="tuned-2"), 3000, seed=found.to_json()["seed"])
    assert pasted.metrics.equals(found.metrics)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target vicotry=45% --vary ada.life=1..9", "did you mean 'victory'?"),
        ("--target victory=45 --vary ada.life=1..9", "add the % sign"),
        ("--target victory --vary ada.life=1..9", "write METRIC=VALUE"),
        ("--target victory>=45% --vary ada.life=1..9", "write METRIC=VALUE"),
        ("--target victory=50%..40% --vary ada.life=1..9", "this range is empty"),
        ("--target turns=4 --target turns=5 --vary ada.life=1..9", "turns has two targets"),
        ("--target victory=45% --vary ada.life=1..9 --tolerance 1", "write a percentage"),
        ("--target victory=45% --vary ada.life=9..1", "this range is empty"),
        ("--target victory=45% --vary ada.life=9..9", "nothing to choose"),
        ("--target victory=45% --vary ada.life=1,2", "tune needs bounds"),
        ("--target victory=45% --vary eda.life=1..9", "did you mean 'ada'?"),
        ("--target victory=45% --vary settings.battle=1..3", "the variant settings.battle=2 is invalid"),
    ],
)
def test_mistakes_are_refused(flags, message):
    gauntlet()
    assert message in command(f"tune level.xml {flags}", 2).stderr
    assert not Path("reports").exists()


def test_a_value_that_follows_another_path_is_set_even_where_it_stays():
    level = gauntlet(
        '<character id="bat" like="imp"/><place id="loft"><foe ref="bat"/></place>', first="5", start="loft"
    )
    found = pegasus.tune(level, "hero.ada.taken=5", ["imp.attack=8..9", "bat.attack=1..9"], runs=10)
    assert found.overrides == ("imp.attack=8", "bat.attack=5")


def test_a_percentile_of_the_designers_own():
    # Life left is ada.life - d20, whose p28 is ada.life - 15.
    level = gauntlet('<metric id="left" value="party.life" stat="p28"/>', first="d20")
    assert tuned(level, "left=25", "ada.life=21..60", runs=3000)["set"] == {"ada.life": 40}
    life = pegasus.explain(level, metric="left", runs=3000).knobs.loc["ada.life"]
    assert (life.value, life.clear) == (10, True)
    changed = pegasus.compare(level, overrides="ada.life+=3", runs=3000)
    assert changed.differences.loc[("ada.life+=3", "left"), "value"] == 3
    assert "\nleft " in str(changed)
    assert "Percentiles and deviations are not paired, so are less sure: left." in str(changed)


def test_a_bound_is_named_even_when_its_path_does_little():
    found = tuned(gauntlet(), "victory=90%", "ada.life=50..52")
    assert (found["set"], found["obstacles"]) == ({"ada.life": 52}, ["ada.life is held back by its upper bound, 52."])


def test_a_lucky_confirmation_does_not_reach_an_impossible_target():
    # The most that life 31 gives is 30%, yet one in ten sets of 10 fresh runs wins exactly 5.
    level = gauntlet(life=30)
    before = level.read_bytes()
    found = [tuned(level, "victory=50%", "ada.life=30..31", runs=10, seed=seed, write=True) for seed in range(20)]
    lucky = [each for each in found if each["metrics"]["victory"]["value"] == 0.5]
    assert lucky
    assert all("met victory by luck" in each["obstacles"][0] for each in lucky)
    assert level.read_bytes() == before


def test_an_interval_that_reaches_past_the_target_is_pointed_out():
    screens = [str(pegasus.tune(gauntlet(), "victory=35%..65%", "ada.life=1..99", runs=runs)) for runs in (30, 3000)]
    assert [("Reached" in it, "the true figure may lie outside" in it) for it in screens] == [
        (True, True),
        (True, False),
    ]


def test_targets_that_pull_different_ways_and_bounds_that_leave_out_the_present():
    found = tuned(gauntlet(), ["victory=20%", "defeat=20%"], "ada.life=1..99", tolerance="5%", runs=500)
    assert "The targets pull different ways: by itself, victory or defeat is within reach." in found["obstacles"]
    found = tuned(gauntlet(), "victory=60%", "ada.life=10..20", runs=500)
    assert found["obstacles"][-1] == "ada.life is 51 now, which its bounds leave out."
