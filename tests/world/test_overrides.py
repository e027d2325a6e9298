"""Paths, `--set` and scenarios."""

import pytest
from lxml import etree
from support.worlds import battle, figures, play, problems, world

import pegasus


@pytest.fixture
def level():
    return world(
        '<param id="difficulty" value="2"/>',
        '<character id="ada" life="50" attack="5 + 4"/><character id="mule"/><character id="ghost"/>',
        '<character id="rat" life="difficulty * 3"/><character id="bat" life="1"/>',
        '<item id="potion"><heal amount="1"/><heal amount="2"/><change attribute="max_life" by="3"/></item>',
        '<team id="heroes"><member ref="ada"/><member ref="mule"/></team><party team="heroes"/>',
        '<place id="5"><foe ref="rat"/><exit to="bat"/></place><place id="bat"/>',
        '<scenario id="hard"><set path="ada.life" add="-10"/><settings battle="phases"/></scenario>',
        '<scenario id="harder" like="hard"><set path="ada.life" multiply="50%"/></scenario>',
    )


@pytest.mark.parametrize(
    ("override", "where", "expected"),
    [
        ("rat.attack=4", "//character/@attack", ["5 + 4", "4"]),
        (" Character.RAT.Defense = 1d4 ", "//@defense", ["1d4"]),
        ("difficulty=9", "//param/@value", ["9"]),
        ("place.5.rat.count=3", "//foe/@count", ["3"]),
        ("5.bat.one_way=true", "//exit/@one-way", ["true"]),
        ("party.ada.count=2", "//member/@count", ["2"]),
        ("potion.heal[2].amount=7", "//heal/@amount", ["1", "7"]),
        ("potion.max_life.by=7", "//change/@by", ["7"]),
        ("foe.*.life=8", "//character/@life", ["50", "8", "8"]),
        ("hero.*.agility=8", "//character[@agility]/@id", ["ada", "mule"]),
        ("settings.movement=first", "//settings/@movement", ["first"]),
        ("settings.hero-targeting=highest:target.life=1", "//@hero-targeting", ["highest:target.life=1"]),
    ],
)
def test_a_path_reaches_its_value(level, override, where, expected):
    play(pegasus.load(level, overrides=override), out="out")
    assert etree.parse("out/world.xml").xpath(where) == expected


@pytest.mark.parametrize(
    ("overrides", "metric", "expected"),
    [
        (["ada.attack*=2"], "attack", 18),
        (["ada.attack-=1 + 2"], "attack", 6),
        (["ada.attack+=1", "ada.attack*=2"], "attack", 20),
        (["ada.agility+=2"], "agility", 3),
        (["ada.max_life+=5"], "max_life", 55),
        (["ada.life*=2"], "max_life", 100),
        ({"ada.life": 7}, "life", 7),
    ],
)
def test_operators_wrap_the_old_formula(level, overrides, metric, expected):
    assert figures(pegasus.load(level, overrides=overrides), f"hero.ada.{metric}") == (expected,)


@pytest.mark.parametrize(
    ("override", "expected"),
    [("ada.max_life+=10", (2, 0)), ("ada.defense=half", (1, 5)), ("ada.agility=self.max_life / 2", (5, 0))],
)
def test_a_default_that_is_overridden_is_rolled_when_it_is_needed(override, expected):
    ada = {"life": 10, "attack": "self.max_life / 10 * self.agility"}
    level = pegasus.load(battle({"ada": ada}, {}, '<param id="half" value="self.life / 2"/>'), overrides=override)
    assert figures(level, "hero.ada.attack", "hero.ada.defense") == expected


def test_every_foe_when_none_has_life():
    assert (
        "none of them has life" in problems(battle({"a": {"life": 1}}, {"x": {}}), overrides="foe.*.life=2")[0].message
    )


@pytest.mark.parametrize(("scenario", "life"), [("base", 100), ("HARD", 80), ("harder", 40)])
def test_scenarios_build_on_each_other_and_set_comes_last(level, scenario, life):
    assert figures(pegasus.load(level, scenario=scenario, overrides="ada.life*=2"), "hero.ada.life") == (life,)


def test_a_scenario_holds_settings(level):
    play(pegasus.load(level, scenario="harder"), out="out")
    assert etree.parse("out/world.xml").xpath("//@battle") == ["phases"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("ratt.life=1", "did you mean 'rat'?"),
        ("place.5.rat.cuont=1", "did you mean 'count'?"),
        ("bat.name=x", "character.bat.name or place.bat.name"),
        ("potion.heal.amount=1", "heal[1].amount or item.potion.heal[2].amount"),
        ("potion.heal[3].amount=1", "unknown path"),
        ("ada.life", "write PATH=VALUE"),
        ("ada.life=4-7", "write 4..7"),
        ("ada.life+=4-7", "write 4..7"),
        ("settings.movement+=1", "can only be replaced"),
        ("mule.life*=2", "no value to build on"),
    ],
)
def test_a_bad_override_is_named(level, override, message):
    (problem,) = problems(level, overrides=override)
    assert (problem.file, problem.line) == (f"--set {override}", None)
    assert message in problem.message


def test_an_unknown_scenario(level):
    assert "did you mean 'hard'?" in problems(level, scenario="hrad")[0].message
