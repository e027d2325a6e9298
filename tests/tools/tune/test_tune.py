"""`tune`: the search."""

import re
from pathlib import Path

import pytest
from support.commands import command, document
from support.gauntlet import gauntlet
from support.worlds import play, world, write

import pegasus
from pegasus.reporting.charts import canvas
from pegasus.tools.tune.candidates import Candidates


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


@pytest.mark.slow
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
    level = pegasus.load(level, overrides={"ada.attack": 100, "imp.life": 3000})
    assert least <= tuned(level, "turns=10", f"imp.life={bounds}", runs=10)["set"]["imp.life"] <= 400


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
    loaded = pegasus.load(level, scenario="tuned", overrides="ada.life+=1")
    found = pegasus.tune(loaded, "victory=60%", "imp.attack-=0..9", tolerance="3%", runs=3000)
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


@pytest.mark.slow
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
    found = tuned(gauntlet(), ["victory=20%", "defeat=20%"], "ada.life=41..61:5", tolerance="5%", runs=200)
    [(life, *figures)] = re.findall(
        r"pull different ways: ada.life at (\d+) takes victory from (.*)% to (.*)%, but defeat from (.*)% to (.*)%\.",
        "\n".join(found["obstacles"]),
    )
    now, nudged = found["set"]["ada.life"] - 1, int(life) - 1
    assert list(map(float, figures)) == pytest.approx([now, nudged, 100 - now, 100 - nudged], abs=4)
    found = tuned(gauntlet(), "victory=60%", "ada.life=10..20", runs=500)
    assert found["obstacles"][-1] == "ada.life is 51 now, which its bounds leave out."


def test_a_bound_that_gains_nothing_is_not_blamed():
    # Above 100 life Ada always passes the gate, but the ogre still fells half of those who do.
    found = tuned(gauntlet(second="999 * (d2 - 1)"), "victory=90%", "ada.life=1..401:20", runs=200)
    assert not found["reached"]
    assert found["set"] == {"ada.life": 101}
    assert not any("bound," in obstacle for obstacle in found["obstacles"])


def curve(life=30):
    """Three bosses in a row, before each of which Ada is healed. A boss kills (attack - life + 1) times in `attack`."""
    bosses = (
        f'<character id="b{at}" life="1" attack="dice(1, power{at})"/><param id="power{at}" value="{life}"/>'
        f'<place id="l{at}" name="Lair {at}"><foe ref="b{at}"/><when event="cleared"><heal amount="999"/></when>'
        + (f'<exit to="l{at + 1}"/></place>' if at < 3 else "</place>")
        for at in (1, 2, 3)
    )
    return world(
        '<character id="ada" life="21" attack="1"/><party><member ref="ada"/></party>', *bosses, foes_first="true"
    )


CURVE = ["place.l1.lethality=10%", "place.l2.lethality=20%", "place.l3.lethality=50%"]


@pytest.mark.slow
def test_a_curve_is_tuned_and_charted_with_the_path_that_moves_each_target(monkeypatch):
    drawn, to_picture = {}, canvas.to_picture
    monkeypatch.setattr(
        canvas, "to_picture", lambda *given: to_picture(drawn.setdefault(given[1], given[0]), *given[1:])
    )
    found = pegasus.tune(curve(), CURVE, [f"power{at}=5..99" for at in (1, 2, 3)], tolerance="3%", out="page")
    printed = found.to_json()
    assert found.reached
    assert [1 - 20 / power for power in printed["set"].values()] == pytest.approx([0.1, 0.2, 0.5], abs=0.031)
    assert [target["moved_by"] for target in printed["targets"].values()] == [["power1"], ["power2"], ["power3"]]
    assert "Lair 2 (place.l2.lethality)" in str(found)

    [axes] = drawn["tune-targets"].axes
    assert [label.get_text() for label in axes.get_yticklabels()] == [f"Lair {at}: lethality" for at in (1, 2, 3)]
    bands = [end for bar in axes.patches for end in (bar.get_x(), bar.get_x() + bar.get_width())]
    assert bands == pytest.approx([0.07, 0.13, 0.17, 0.23, 0.47, 0.53])
    marks = [line.get_xdata()[0] for line in axes.lines if line.get_marker() == "D"]
    assert marks == [target["after"]["value"] for target in printed["targets"].values()]


@pytest.mark.slow
def test_only_the_target_that_is_out_of_reach_is_explained():
    found = tuned(curve(), CURVE, "power1=5..99", "power2=5..99", "power3=5..33", tolerance="3%", runs=2000)
    assert [target["met"] for target in found["targets"].values()] == [True, True, False]
    assert found["obstacles"] == ["power3 is held back by its upper bound, 33."]


@pytest.mark.slow
def test_a_path_that_matters_only_beside_another_is_found():
    level = gauntlet(life=50, first="100", second="100")
    found = tuned(level, "victory=100%", "imp.attack=0..100:10", "ogre.attack=0..100:10", runs=20)
    assert (found["reached"], sum(found["set"].values())) == (True, 40)


@pytest.mark.slow
def test_of_two_real_paths_only_one_is_written_if_one_will_do():
    # Victory is life / (100 * the multiplier), so it is cheaper to divide than to add.
    level = gauntlet(life=30, first="uniform(0, 100)")
    found = pegasus.tune(level, "victory=60%", ["ada.life=1.0..99", "imp.attack*=0.1..2"], tolerance="3%", write=True)
    [change] = found.to_json()["written"]
    assert "imp.attack" in change
    assert 'life="30"' in level.read_text()


@pytest.mark.parametrize("noise", [0, 3])
def test_a_world_that_is_costly_to_vary_needs_few_designs(monkeypatch, noise):
    # The term in `noise` makes the response ragged, as the luck of a player's learning does.
    monkeypatch.setattr(Candidates, "must_learn", True)
    level = gauntlet(
        '<param id="x" value="100"/>', life=30, first=f"uniform(0, x + {noise} * (mod(x * 37, 11) / 5 - 1))"
    )
    found = pegasus.tune(level, "victory=60%", "x=10..400", tolerance="3%")
    assert found.reached
    assert found.to_json()["set"]["x"] == pytest.approx(50, abs=3 + noise)
    assert int(re.search(r"Tried (\d+)", str(found))[1]) <= 10


SCENARIOS = (
    '<scenario id="Novice"><set path="ada.life" multiply="0.5"/></scenario>',
    '<scenario id="tough"><set path="imp.attack" add="2"/></scenario>',
)


@pytest.mark.slow
def test_a_scenario_is_played_on_top_of_the_design():
    # With life 12 a novice has 6, and outlives a d20 five times in 20. Under `tough`, Ada does so nine times.
    level = gauntlet(*SCENARIOS, life=4, first="d20")
    targets = {"victory@novice": 0.25, "victory@tough": 0.45, "victory": 0.55}
    found = tuned(level, targets, "ada.life=2..20", tolerance="3%", runs=2000, write=True)
    assert (found["set"], list(found["targets"])) == ({"ada.life": 12}, ["victory@Novice", "victory@tough", "victory"])
    for scenario, target in zip(("novice", "tough", "base"), found["targets"].values(), strict=True):
        again = play(pegasus.load(level, scenario=scenario), 2000, seed=found["seed"], record=0)
        assert again["victory"]._asdict() == target["after"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("targets", "life"),
    [
        (["victory=max"], 11),  # more life gains nothing
        (["defeat=MIN"], 11),
        (["victory=max", "victory@novice=26%..34%"], 8),  # a novice wins 30% with life 7 or 8
        (["hero.ada.taken=min"], 1),
    ],
)
def test_the_most_or_the_least(targets, life):
    found = tuned(gauntlet(*SCENARIOS, life=4, first="d10"), targets, "ada.life=1..14", tolerance="4%", runs=2000)
    assert (found["set"], found["reached"]) == ({"ada.life": life}, True)
    assert next(iter(found["targets"].values()))["extreme"] == targets[0][-3:].lower()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target victory@novise=45%", "there is no scenario 'novise'; did you mean 'Novice'?"),
        ("--target victory=45% --target victory@base=9%", "victory@base has two targets"),
        ("--target victory@novice=45% --scenario tough", "leave out --scenario"),
        ("--target victory=45% --scenario novise --scenario tough", "--scenario is given as novise and as tough"),
        ("--target victory=most", "METRIC=max"),
    ],
)
def test_mistakes_about_scenarios_are_refused(flags, message):
    gauntlet(*SCENARIOS)
    assert message in command(f"tune level.xml --vary ada.life=1..9 {flags}", 2).stderr


@pytest.mark.parametrize(("whole", "after"), [(False, [4.5, 7.5, 7.5]), (True, [5, 8, 8])])
def test_each_changed_value_is_shown_and_fractions_are_pointed_out(whole, after):
    level = gauntlet('<character id="cub" like="ogre"/>', first="3", second="5")
    found = pegasus.tune(level, "hero.ada.taken=12..13", "foe.*.attack*=1..2:0.5", whole=whole, runs=5, write=True)
    paths = ["imp.attack", "ogre.attack", "cub.attack"]
    assert [tuple(change.values()) for change in found.to_json()["changes"]] == list(
        zip(paths, [3, 5, 5], after, strict=True)
    )
    assert ("3 whole numbers have become fractional" in str(found)) != whole
    assert re.findall(r'attack="(.*?)"', level.read_text()) == ["1", *map(str, after[:2])]
