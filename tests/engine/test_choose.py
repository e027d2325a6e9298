"""`<choose>`: what is offered, what the script takes, and what other players may."""

from dataclasses import replace

import pytest
from support.worlds import ADA, about, events, figures, play, problems, tag, world

import pegasus

GOLD = '<attribute id="gold" shared="true" default="10"/>'


def option(id, by=0, **values):
    return tag("option", tag("change", attribute="attack", by=by), id=id, **values)


def altar(*options, place="", **values):
    return world(ADA, GOLD, tag("place", tag("choose", *options, **values), place, id="altar"))


def taken(level):
    return [event.option for event in events(level, "choose")]


def test_the_script_takes_the_first_that_it_prefers():
    level = altar(
        option("a", **{"if": "false"}), option("b", prefer="false"), option("c"), option("d"), option("e"), take=2
    )
    assert [event.option for event in events(level, "offer")] == ["b", "c", "d", "e"]
    assert taken(level) == ["c", "d"]


def test_options_are_drawn_by_weight_and_never_twice():
    result = play(altar(option("a"), option("b"), option("c", weight=2), option("d", weight=0), draw=2), 4000)
    assert result["option.c.offered"].value == about(1 / 2 + 1 / 2 * 2 / 3, 4000)
    assert sum(result[f"option.{id}.offered"].value for id in "abc") == pytest.approx(2)


def test_a_second_option_must_still_be_allowed():
    pay = '<change attribute="gold" by="-8"/>'
    options = (tag("option", pay, id=id, **{"if": "party.gold >= 8"}) for id in "ab")
    assert taken(altar(*options, option("c"), take=2)) == ["a", "c"]


@pytest.mark.parametrize(("repeat", "attack"), [(None, 2), (True, 4)])
def test_it_is_offered_once_unless_it_repeats(repeat, attack):
    choose = tag("choose", option("a", 1), repeat=repeat)
    hall = f'<place id="hall">{choose}<exit to="end" if="visits(\'hall\') = 3"/><exit to="hall"/></place>'
    assert figures(world(ADA, hall, '<place id="end"/>', movement="first"), "hero.ada.attack") == (attack,)


def test_it_comes_after_the_loot_and_before_the_rewards_and_goes_to_the_first_living_hero():
    party = '<character id="a" life="0"/><character id="b" life="5"/>'
    party += '<party><member ref="a"/><member ref="b" count="2"/></party>'
    choose = tag("choose", option("x", "has('gem')"))
    reward = '<when event="cleared" target="all-allies"><change attribute="attack" by="self.attack"/></when>'
    level = world(party, '<item id="gem"/>', f'<place id="p">{reward}{choose}<loot ref="gem"/></place>')
    assert figures(level, "hero.a.attack", "hero.b.attack", "hero.b-2.attack") == (0, 2, 0)


def test_listing_the_options_gives_the_scripts_own_runs():
    options = [option(id, "d6", prefer="chance(60%)", weight="d3", **{"if": "chance(80%)"}) for id in "abcd"]
    level = pegasus.load(altar(*options, draw=3, take=2))
    listing = replace(level, banned=frozenset(["action.attack"]))
    assert play(listing, 300).to_json()["metrics"] == play(level, 300).to_json()["metrics"]


@pytest.mark.parametrize(("optional", "share"), [(None, 1 / 2), (True, 1 / 3)])
def test_another_player_ignores_habits_and_declines_only_what_is_optional(optional, share):
    level = altar(option("a", prefer="false"), option("b"), option("c", **{"if": "false"}), optional=optional)
    result = play(pegasus.load(level, overrides=["settings.player=random"]), 2000)
    assert [result[f"option.{id}.taken"].value for id in "abc"] == [about(share, 2000), about(share, 2000), 0]


def test_a_banned_option_is_offered_but_never_taken():
    level = replace(pegasus.load(altar(option("a"), option("b"))), banned=frozenset(["option.a"]))
    assert figures(level, "option.a.offered", "option.a.taken", "option.b.taken") == (1, 0, 1)


@pytest.mark.slow
def test_a_plugin_names_an_option():
    @pegasus.player
    def modest(choice, options):
        for option in options:
            if option.is_option("b"):
                return option
        return None

    assert taken(pegasus.load(altar(option("a"), option("b")), overrides=["settings.player=modest"])) == ["b"]


def test_the_log_tells_of_the_offer_and_the_choice():
    log = str(pegasus.replay(altar(option("a", 2, name="A blade"), option("b")), 1))
    assert "On offer: A blade, b.\n    The party chooses A blade.\n    [A blade] ada gains 2 attack: now 3." in log


def test_paths_reach_an_option():
    overrides = ["altar.a.attack.by=5", "place.altar.choose.take=2", "altar.choose.b.weight+=1"]
    assert figures(pegasus.load(altar(option("a"), option("b", 1)), overrides=overrides), "hero.ada.attack") == (7,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "<choose> needs an <option"),
        ((option("a"), option("A")), "has that option already"),
        ((option("a b"),), "free text goes in name"),
        ((option("a", "turn"),), "'turn' means nothing in an option"),
    ],
)
def test_mistakes(options, message):
    [problem] = problems(altar(*options))
    assert message in problem.message


def test_validate_neither_counts_on_an_option_nor_rules_it_out():
    choose = '<choose><option id="a"/><option id="b"><give item="key"/></option></choose>'
    level = world(
        ADA, '<item id="key"/>', f'<place id="a">{choose}<exit to="b"/></place><place id="b" requires="key"/>'
    )
    assert [problem.code for problem in pegasus.validate(level)] == ["undecided"]
