"""Routines, and `like` on actions, statuses and places."""

import pytest
from support.worlds import ADA, about, figures, play, problems, route, tag, world

import pegasus

RAISE = '<change attribute="attack" by="1"/>'


def doing(effects, *content, **routines):
    defined = (tag("routine", body, id=id) for id, body in routines.items())
    return world(ADA, f'<place id="room"><when event="cleared">{effects}</when></place>', *defined, *content)


def test_a_routine_reads_its_callers_lets_and_keeps_its_own():
    gain = '<let name="n" value="2 * n"/><change attribute="attack" by="n"/>'
    level = doing(
        '<let name="n" value="3"/><do ref="gain"/><do ref="gain"/><change attribute="defense" by="n"/>', gain=gain
    )
    assert figures(level, "hero.ada.attack", "hero.ada.defense") == (13, 3)


def test_the_odds_of_a_do_are_rolled_once_for_the_whole_routine():
    metrics = '<metric id="all" value="self.attack = 4"/><metric id="none" value="self.attack = 1"/>'
    level = doing('<do ref="a" if="self.attack = 1" chance="50%"/>', metrics, a=RAISE + '<do ref="b"/>', b=RAISE * 2)
    result = play(level, 1000)
    assert result["all"].value == about(0.5, 1000)
    assert result["all"].value + result["none"].value == pytest.approx(1)


def test_a_routine_that_is_not_run_works_nothing_out():
    level = doing('<do ref="a" if="self.defense"/>', a='<let name="x" value="1 / self.defense"/>')
    assert figures(level, "victory") == (1,)


def test_who_is_the_default_for_the_routines_effects():
    party = '<character id="bo" life="1"/><party><member ref="bo" count="2"/></party>'
    routine = f'<routine id="a">{RAISE}<change who="self" attribute="defense" by="1"/></routine>'
    level = world(
        party, routine, '<place id="p"><choose><option id="x"><do ref="a" who="allies"/></option></choose></place>'
    )
    assert figures(level, "hero.bo.attack", "hero.bo-2.attack", "hero.bo.defense", "hero.bo-2.defense") == (1, 1, 1, 0)


def test_a_path_changes_a_routine_for_every_do():
    level = pegasus.load(doing('<do ref="a"/><do ref="a"/>', a=RAISE), overrides=["routine.a.attack.by=5"])
    assert figures(level, "hero.ada.attack") == (11,)


DOUBLING = {f"r{n}": f'<do ref="r{n + 1}"/>' * 2 for n in range(30)} | {"r30": ""}
CHAIN = {f"r{n}": f'<do ref="r{n + 1}"/>' for n in range(40)} | {"r40": ""}


@pytest.mark.parametrize(
    ("effects", "routines", "message"),
    [
        ('<do ref="a"/>', {"a": '<do ref="b"/>', "b": '<do ref="a"/>'}, "a routine cannot run itself: a -> b -> a"),
        ('<do ref="trian"/>', {"train": ""}, "there is no routine 'trian'; did you mean 'train'?"),
        ('<do ref="a"/>', {"a": '<heal amount="turn"/>'}, "'turn' means nothing in a place's trigger"),
        ('<do ref="a" who="allies" chance="50%"/>', {"a": ""}, "tests its if and chance once"),
        ('<do ref="r0"/>', CHAIN, "at most 32 deep"),
        pytest.param('<do ref="r0"/>', DOUBLING, "at most 100,000 effects that routines bring", marks=pytest.mark.slow),
    ],
)
def test_mistakes(effects, routines, message):
    [problem] = problems(doing(effects, **routines))
    assert message in problem.message


def test_an_unused_routine_is_a_design_fault():
    assert [problem.message for problem in pegasus.validate(doing("", a=RAISE))] == ["the routine a is never used"]


def test_a_place_inherits_all_but_its_exits():
    first = '<place id="a" seconds="60"><foe ref="rat"/><exit to="b" one-way="true"/></place>'
    second = '<place id="b" like="a"><foe ref="rat"/><exit to="c" one-way="true"/></place><place id="c" like="b"/>'
    level = world(ADA, '<character id="rat" life="1"/>', first, second, movement="random")
    assert route(level) == "a b c"
    assert figures(level, "hero.ada.dealt", "minutes") == (1 + 2 + 2, 3)
    [problem] = problems(level, overrides=["place.c.rat.count=2"])
    assert "c inherits 'rat'; write place.b.rat.count" in problem.message


def test_actions_and_statuses_inherit_values_and_effects():
    statuses = '<status id="ill" turns="1"><when event="turn"><damage amount="1"/></when></status>'
    statuses += '<status id="worse" like="ill" turns="2"/>'
    actions = '<action id="jab" cooldown="99"><damage amount="1"/></action>'
    actions += '<action id="sting" like="jab"><apply status="worse"/></action>'
    rat = '<character id="rat" life="5"><can action="sting"/></character><place id="a"><foe ref="rat"/></place>'
    assert figures(world(ADA, statuses, actions, rat), "hero.ada.taken", "action.sting.used") == (1 + 2, 1)
