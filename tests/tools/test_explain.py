"""`explain`."""

from pathlib import Path

import pytest
from support.commands import command, document
from support.gauntlet import gauntlet

import pegasus
from pegasus.tools.explain.knobs import find_knobs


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
