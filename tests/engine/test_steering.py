"""Whom effects and actions reach: `<stop>`, `<redirect>`, `<swap>`, the wider targets, late aim and extra actions."""

import pytest
from support.scenes import action, apply, can, change, character, damage, foes, heal, revive, scene, status, when
from support.worlds import about, events, play, tag

import pegasus


def struck(level):
    return [(it.actor, it.target, it.amount) for it in events(level, "damage")]


def with_blow(*effects, content=(), **values):
    ada = character("ada", can("blow"))
    return scene(ada, action("blow", *effects, **values), *content, rooms=[foes("ogre ogre")], max_turns=1)


def test_stop_skips_the_rest_for_one_target_only():
    marks = tag("attribute", id="marks")
    effects = damage(1), change("marks", by=1, who="self"), tag("stop", **{"if": "self.marks = 1"}), damage(2)
    level = with_blow(*effects, content=[marks], target="all-enemies")
    assert struck(level) == [("ada", "ogre", 1), ("ada", "ogre-2", 1), ("ada", "ogre-2", 2)]


@pytest.mark.parametrize(
    ("who", "test", "victim"),
    [("enemies", "target.life = target.max_life", "ogre-2"), ("enemies", "false", "ogre"), ("self", None, "ada")],
)
def test_redirect_takes_the_first_who_passes(who, test, victim):
    level = with_blow(damage(1), tag("redirect", who=who, **{"if": test}), damage(2), targeting="first")
    assert struck(level) == [("ada", "ogre", 1), ("ada", victim, 2)]


def test_swap_turns_the_blow_round_until_the_next_target():
    level = with_blow(tag("swap"), damage(2), target="all-enemies")
    assert struck(level) == [("ogre", "ada", 2), ("ogre-2", "ada", 2)]


def test_the_log_tells_of_a_redirect_and_a_swap():
    cover = tag("redirect", who="enemies", **{"if": "target.life = target.max_life"})
    log = str(pegasus.replay(with_blow(damage(1), cover, tag("swap"), damage(2), targeting="first"), run=1))
    assert "It falls on ogre-2 in place of ogre." in log
    assert "ogre-2 turns on ada." in log


def test_everyone_is_both_sides():
    assert [victim for _, victim, _ in struck(with_blow(damage(1), target="everyone"))] == ["ada", "ogre", "ogre-2"]


@pytest.mark.parametrize(("target", "lives"), [("whole-side", (6, 5)), ("any-ally", (5, 5))])
def test_the_dead_are_among_any_ally_and_the_whole_side(target, lives):
    heroes = character("ada", can("aid"), life=5, max_life=10), character("bob", life=0, max_life=10)
    aid = action("aid", heal(1), revive("50%"), target=target, targeting="lowest:life")
    result = play(scene(*heroes, aid, party="ada bob", rooms=[foes("ogre")], max_turns=1))
    assert (result["hero.ada.life"].value, result["hero.bob.life"].value) == lives


@pytest.mark.parametrize("target", ["enemy", "random-enemy"])
def test_weighted_targeting_goes_by_the_weights(target):
    blow = action("blow", damage("target.agility = 3"), target=target, targeting="weighted:agility")
    cast = character("ada", can("blow")), character("ogre", agility=1), character("bat", agility=3)
    result = play(scene(*cast, blow, rooms=[foes("ogre bat")], max_turns=1), 4000)
    assert result["hero.ada.dealt"].value == about(3 / 4, 4000)


@pytest.mark.parametrize(("is_late", "victim"), [("false", "bob"), ("true", "ada")])
def test_a_foe_that_aims_late_sees_what_the_round_has_brought(is_late, victim):
    taunt = action("taunt", change("agility", by=10), target="self", priority=1)
    cast = character("ada", can("taunt")), character("bob", life=9, agility=2), character("ogre", attack=1)
    settings = {"battle": "declared", "foe_targeting": "highest:agility", "foes_aim_late": is_late, "max_turns": 3}
    assert struck(scene(*cast, taunt, party="ada bob", rooms=[foes("ogre")], **settings)) == [("ogre", victim, 1)]


@pytest.mark.parametrize("battle", ["phases", "declared"])
def test_actions_per_turn(battle):
    cast = character("ada", agility=3, attack=1), character("ogre", agility=1, attack=1)
    level = scene(*cast, rooms=[foes("ogre")], battle=battle, actions_per_turn="self.agility", max_turns=2)
    assert [actor for actor, _, _ in struck(level)] == ["ada", "ada", "ada", "ogre"]


def test_the_slowest_of_several_actions_decides_the_order():
    cast = character("ada", can("blow"), agility=2), character("ogre", attack=1)
    blow = action("blow", damage(1), priority="if(chance(50%), 1, -1)")
    level = scene(*cast, blow, rooms=[foes("ogre")], battle="declared", actions_per_turn="self.agility", max_turns=1)
    assert play(level, 4000)["hero.ada.dealt"].value / 2 == about(1 / 4, 4000)


def test_one_who_is_freed_before_its_turn_chooses_again():
    dazed = status("dazed", can("dither", forced="true"), when("hurt", tag("cure", status="dazed")))
    cast = character("ada", when("battle-start", apply("dazed")), attack=2), character("ogre", attack=1, agility=9)
    level = scene(*cast, dazed, action("dither", target="self"), rooms=[foes("ogre")], battle="declared", max_turns=2)
    assert struck(level) == [("ogre", "ada", 1), ("ada", "ogre", 2)]


def test_walk_fires_with_the_steps_up_to_each_encounter():
    poison = when("walk", damage("amount"))
    field = tag("place", id="field", steps=7, every=3)
    assert [amount for _, _, amount in struck(scene(poison, field, rooms=[]))] == [3, 3, 1]


def test_a_blind_action_wastes_blows_on_the_fallen():
    volley = action("volley", damage(1), target="random-enemy", times=2, blind="true")
    level = scene(character("ada", can("volley")), volley, rooms=[foes("rat bat")], max_turns=1)
    assert play(level, 4000)["victory"].value == about(1 / 2, 4000)


@pytest.mark.parametrize("joins", [False, True])
def test_a_hero_starts_with_a_worn_piece_on_and_then_has_its_start(joins):
    belt = tag("item", change("max_life", by=5), id="belt", slot="waist", **{"if": "false"})
    bo = character("bo", tag("carry", ref="belt", worn="true"), when("start", heal(100)))
    room = when("enter", tag("join", ref="bo")) * joins
    assert play(scene(belt, bo, party="ada" if joins else "ada bo", rooms=[room]))["hero.bo.life"].value == 25
