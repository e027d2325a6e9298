"""`explain`."""

from pathlib import Path

import pytest
from support.commands import command, document
from support.gauntlet import gauntlet
from support.worlds import play, write

import pegasus
from pegasus.tools.explain import effects
from pegasus.tools.explain.nudges import choose_knobs, find_knobs


def nudges(level):
    return {knob.path: (knob.down, knob.up) for knob in find_knobs(pegasus.load(level))}


def test_effects_are_the_exact_ones_largest_first():
    gauntlet()
    found = document("explain level.xml -n 4000")["knobs"]
    sizes = [abs(knob["value"]) for knob in found]
    assert sizes == sorted(sizes, reverse=True)
    found = {knob["path"]: knob for knob in found}
    # Life 46 and 56 win 45% and 55%. A d100 has a mean of about 50, so it too moves by 5.
    assert (found["ada.life"]["from"], found["ada.life"]["now"], found["ada.life"]["to"]) == (46, 51, 56)
    for path, exact in ("ada.life", 0.1), ("imp.attack", -0.1), ("ogre.attack", -0.01):
        assert found[path]["value"] == pytest.approx(exact, abs=0.7 * (found[path]["high"] - found[path]["low"]))
        assert found[path]["clear"]
    assert found["ada.life"]["down"]["value"] == pytest.approx(-0.05, abs=0.012)
    assert (found["ogre.life"]["value"], found["ogre.life"]["clear"]) == (0, False)
    assert "Changed victory in no run: " in str(pegasus.explain("level.xml", runs=100))
    assert Path("reports/level-explain/explain.png").is_file()


@pytest.mark.parametrize(
    ("value", "down", "up"),
    [
        ("243", "219", "267"),
        ("3", "2", "4"),
        ("0", None, "1"),
        ("-20", "-22", "-18"),
        ("1.0", "0.9", "1.1"),
        ("30%", "27%", "33%"),
        ("4..7", "(4..7) - 1", "(4..7) + 1"),
        ("4d10+8", "(4d10+8) - 3", "(4d10+8) + 3"),
        ("self.life / 2", "(self.life / 2) * 0.9", "(self.life / 2) * 1.1"),
        ("1 / 8", "(1 / 8) * 0.9", "(1 / 8) * 1.1"),
        ("chance(95%)", "chance(85.5%)", "chance(100%)"),
    ],
)
def test_a_nudge_is_about_a_tenth(value, down, up):
    assert nudges(gauntlet(first=value))["imp.attack"] == (down, up)


def test_only_numbers_in_play_are_knobs():
    level = gauntlet(
        '<param id="rage" value="2"/><param id="idle" value="3"/><param id="night" value="1 > 0"/>',
        '<character id="ghost" life="5"/><item id="gem"><heal amount="idle"/></item>',
        '<place id="attic"><foe ref="ghost" count="2"/><loot ref="gem"/><exit to="gate" one-way="true"/></place>',
        '<item id="bread"><heal amount="5"/></item><place id="shed"><loot ref="bread"/><exit to="gate"/></place>',
        first="rage*night",
        goal="keep",
        max_turns=50,
    )
    assert set(nudges(level)) == {
        *("ada.life", "ada.attack", "imp.life", "ogre.life", "ogre.attack", "rage", "bread.heal.amount"),
        *("place.gate.imp.count", "place.keep.ogre.count", "place.shed.bread.count"),
    }


def test_luck_among_many_numbers_is_not_an_effect():
    # Each die's size changes which way the coin falls in half the runs, but never its odds.
    sizes = "".join(f'<param id="p{at}" value="{10 + at}"/>' for at in range(40))
    coin = f"100 * mod(d2 + {' + '.join(f'dice(1, 2 * p{at})' for at in range(40))}, 2)"
    found = pegasus.explain(gauntlet(sizes, first=coin), runs=200)
    coins = found.knobs.filter(regex=r"^p\d", axis=0)
    assert len(coins) == 40
    assert ((coins.low > 0) | (coins.high < 0)).any()
    assert not coins.clear.any()
    assert "Cannot be told from noise" in str(found)


def test_a_nudge_that_breaks_the_world_is_left_out_and_named():
    level = gauntlet('<param id="least" value="6"/>', first="least..6")
    level.write_text(level.read_text().replace('<member ref="ada"', '<member ref="ada" count="1"'))
    level.write_text(level.read_text().replace('attack="0"', 'attack="1 / (d2 - 1 + self.life)"'))
    found = pegasus.explain(level, metric="hero.ada.taken", runs=100)
    skipped = {each["set"]: each["cause"] for each in found.to_json()["skipped"]}
    assert "the party needs a member" in skipped["party.ada.count=0"]
    assert "least=7" in skipped
    assert "(in run " in skipped["ogre.life=0"]
    assert list(found.knobs.loc["least", ["from", "to"]]) == [5, 6]
    assert found.knobs.loc["least", "value"] == pytest.approx(0.5, abs=0.2)


def test_a_metric_must_exist_and_be_observed():
    gauntlet(life=1)
    assert "did you mean 'turns'" in command("explain level.xml --metric trns", 2).stderr
    assert "none of the 9 runs observed" in command("explain level.xml --metric place.keep.turns -n 9", 2).stderr


def test_a_chance_stays_one_and_a_condition_is_no_knob():
    found = nudges(
        gauntlet(
            '<status id="burn" turns="2"/><status id="unmet" turns="2"/>',
            '<when event="hit" if="amount > 3" chance="95%"><apply status="burn" chance="1/8"/></when>',
        )
    )
    assert {path: steps for path, steps in found.items() if path.startswith(("world", "status"))} == {
        "status.burn.turns": ("1", "3"),
        "world.hit.chance": ("85.5%", "100%"),
        "world.hit.burn.chance": ("(1/8) * 0.9", "min((1/8) * 1.1, 1)"),
    }


def test_a_number_at_a_peak_is_pointed_out():
    found = pegasus.explain(gauntlet('<param id="x" value="10"/>', first="99 * abs(x - 10)"), runs=50)
    assert (found.knobs.loc["x", "value"], found.knobs.loc["x", "clear"]) == (0, True)
    assert "down to up understates these: x (-100.0, -100.0)." in str(found)


def chosen(level, **patterns):
    knobs, left_out = choose_knobs(pegasus.load(level), patterns.get("only", ()), patterns.get("skip", ()))
    return {knob.path for knob in knobs}, {knob.path: knob.role for knob in left_out}


@pytest.mark.parametrize(
    ("only", "skip", "paths"),
    [
        (["ADA"], [], {"ada.life", "ada.attack"}),
        (["*.life"], ["ogre"], {"ada.life", "imp.life"}),
        (["foe.*.life", "place.gate"], [], {"imp.life", "ogre.life", "place.gate.imp.count"}),
        ([], ["character", "*keep*"], {"place.gate.imp.count"}),
    ],
)
def test_patterns_choose_the_numbers(only, skip, paths):
    assert chosen(gauntlet(), only=only, skip=skip)[0] == paths


def test_a_pattern_that_matches_nothing_is_refused():
    gauntlet()
    assert "did you mean 'ada.life'?" in command("explain level.xml --only ada.lfe", 2).stderr
    assert "--skip ad: no number in play" in command("explain level.xml --skip ad", 2).stderr
    assert "leaves no number" in command("explain level.xml --skip '*'", 2).stderr


def test_habits_are_left_out_unless_they_are_asked_for():
    level = gauntlet(
        '<param id="fear" value="caution * 2"/><param id="caution" value="3"/><param id="luck" value="2"/>',
        '<item id="cap" slot="head" rank="2"><change attribute="defense" by="luck"/></item>',
        '<place id="gate" extends="true"><exit to="shed" weight="fear + luck"/></place>',
        '<place id="shed"><one-of><loot ref="cap" weight="3"/><nothing/></one-of></place>',
        goal="keep",
    )
    paths, left_out = chosen(level)
    assert left_out == dict.fromkeys(["fear", "caution", "cap.rank"], "habit")
    assert {"luck", "place.shed.one-of.cap.weight"} <= paths
    assert chosen(level, only=["fear"]) == ({"fear"}, {})
    found = pegasus.explain(level, skip=["character", "place"], runs=1)
    assert "Left out as habits, unless --only names them: fear, caution, cap.rank." in str(found)
    assert found.to_json()["left_out"][0] == {"path": "fear", "role": "habit"}


def test_what_only_a_preference_or_bookkeeping_reads_is_left_out():
    level = gauntlet(
        '<param id="low" value="9"/><param id="step" value="2"/><attribute id="tally" default="3" quiet="true"/>',
        '<item id="tea" prefer="self.life &lt; low"><heal amount="4"/><change attribute="tally" by="1"/></item>',
        '<character id="ada" extends="true" tally="5"><carry ref="tea"/></character>',
        '<when event="move" quiet="true"><heal amount="step * 2"/></when>',
    )
    paths, left_out = chosen(level)
    quiet = ["step", "attribute.tally.default", "tea.tally.by", "ada.tally", "world.move.heal.amount"]
    assert left_out == {"low": "habit"} | dict.fromkeys(quiet, "bookkeeping")
    assert "tea.heal.amount" in paths


def test_a_lone_foe_is_listed_apart():
    level = gauntlet('<place id="keep" extends="true" name="Old keep"><foe ref="imp" count="2"/></place>', first="20")
    found = pegasus.explain(level, only="place", runs=100)
    assert found.knobs.lone_foe.to_dict() == {
        "place.gate.imp.count": True,
        "place.keep.ogre.count": True,
        "place.keep.imp.count": False,
    }
    numbers, foes = str(found).split("Lone foe")
    assert "Old keep (place.keep.imp.count)" in numbers
    assert "place.gate.imp.count" in foes
    assert "place.gate" not in numbers


def test_the_rows_of_a_table_that_no_run_meets_are_not_built_again(monkeypatch):
    write("foes.csv", "\n".join(["id,life,attack", *(f"foe-{row},1,d{row + 2}" for row in range(200))]))
    level = gauntlet(
        '<include file="foes.csv" as="character"/><item id="gem"/><item id="coin"/><item id="rag"/>',
        '<character id="heir" like="foe-7"/><place id="keep" extends="true"><foe ref="heir"/></place>',
        '<place id="attic"><foe ref="foe-9"/></place><metric id="rich" value="has(\'gem\')"/>',
        goal="keep",
    )
    built, make_variant = [], effects.make_variant
    monkeypatch.setattr(effects, "make_variant", lambda world, texts: built.append(world) or make_variant(world, texts))
    found = pegasus.explain(level, only="foe-7.attack", runs=300).to_json()
    assert {(*world.characters, *world.items) for world in built} == {
        ("ada", "imp", "ogre", "foe-7", "foe-9", "heir", "gem")
    }
    before, after = (play(pegasus.load(level, overrides=it), 300)["victory"].value for it in ((), "foe-7.attack+=1"))
    assert (found["metrics"]["victory"]["value"], found["knobs"][0]["up"]["value"]) == (before, after - before)
    assert pegasus.explain(level, metric="item.coin.found", only="ada.life", runs=1).knobs.value.tolist() == [0]
