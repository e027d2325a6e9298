"""A `<can>` with a weight, an item or `repeat`, and an action with several targets, several hits or a random one."""

import numpy as np
import pytest
from support.scenes import (
    action,
    blows,
    can,
    carry,
    change,
    character,
    column,
    cost,
    damage,
    deeds,
    foes,
    heal,
    item,
    revive,
    scene,
    when,
)
from support.worlds import about, both_ways, figures, play

import pegasus

CARDS = "".join(action(id, cost("mana", amount=1), damage(1)) for id in ("jab", "cut", "hew"))
TEA = item("tea", heal(1), use="in-battle")


def duel(*content, turns=1, against="ogre", **settings):
    return scene(*content, rooms=[foes(against)], max_turns=2 * turns - 1, **settings)


def used(level, *actions, runs=3000):
    result = play(level, runs, record=0)
    return [result[f"action.{id}.used"].value for id in actions]


def test_only_neighbours_are_one_draw():
    ada = character("ada", can("jab", weight=1), can("cut", if_="false"), can("hew", weight=99), mana=1)
    assert used(duel(CARDS, ada), "jab", "hew", runs=50) == [1, 0]


def test_a_weight_is_a_formula_and_with_none_above_0_the_fighter_goes_on():
    ada = character("ada", can("jab", weight="self.turns = 2"), can("cut", weight="2 - self.turns"), mana=9)
    assert deeds(duel(CARDS, ada, turns=3)) == "cut jab attack"


def test_a_condition_with_dice_is_rolled_once_for_the_draw_and_the_deed():
    ada = character("ada", can("jab", weight=1, if_="chance(50%)"), can("cut", weight=1), mana=1)
    assert used(duel(CARDS, ada), "jab", "attack") == [about(0.25, 3000), 0]


def test_a_weight_binds_only_the_script():
    ada = character("ada", can("jab", weight=1), can("cut", weight=0), mana=1)
    assert used(duel(CARDS, ada, player="random"), "cut") == [about(1 / 3, 3000)]


def test_a_draw_of_free_actions_takes_one():
    ada = character("ada", can("jab", weight=1, free=True), can("cut", weight=1, free=True), mana=9)
    assert figures(duel(CARDS, ada), "hero.ada.mana", "action.attack.used") == (8, 1)


def test_a_draw_that_repeats_is_drawn_afresh():
    cans = (can(id, weight=1, free=True, repeat=True) for id in ("jab", "cut"))
    level = duel(CARDS, character("ada", *cans, mana=30))
    assert (set(deeds(level).split()), len(deeds(level).split())) == ({"jab", "cut", "attack"}, 31)


def test_a_free_action_repeats_while_it_is_usable_and_the_battle_lasts():
    ada = character("ada", can("jab", free=True, repeat=True, if_="self.mana > 1"), can("cut", free=True), mana=3)
    assert deeds(duel(CARDS, ada)) == "jab jab cut attack"
    assert deeds(duel(CARDS, ada, against="rat")) == "jab"


def test_a_repeat_that_never_stops_is_an_error_with_its_line():
    with pytest.raises(pegasus.RunError) as raised:
        play(duel(action("hum", target="self"), character("ada", can("hum", free=True, repeat=True))))
    assert (raised.value.problem.code, raised.value.problem.line) == ("too-many-repeats", 3)


def test_an_item_takes_its_place_in_the_list_of_that_hero_alone():
    ada = character("ada", carry("tea", count=3), can("jab"), can(item="tea"), life=5, max_life=20, mana=1)
    level = scene(CARDS, TEA, ada, party="ada bo", rooms=[foes("ogre")], battle="phases", max_turns=9)
    assert (deeds(level), deeds(level, "bo")) == ("jab tea attack", "tea tea wait")


def test_an_item_in_the_list_may_be_free_and_repeat_and_a_foe_has_no_bag():
    sip = can(item="tea", free=True, repeat=True, if_="8 > target.life")
    wounded = {"life": 5, "max_life": 20}
    level = duel(
        TEA, character("ada", carry("tea", count=9), sip, **wounded), character("ogre", sip, **wounded), turns=2
    )
    assert (deeds(level), deeds(level, "ogre")) == ("tea tea tea attack attack", "wait")


def test_targets_are_chosen_first_and_each_takes_every_hit():
    cone = action("cone", damage(1), targets=2, hits=2, targeting="lowest:life") + character("ada", can("cone"))
    assert blows(duel(cone, against="ogre ogre rat")) == "ada>rat:1 ada>ogre:1 ada>ogre:1"


def test_targets_are_chosen_before_the_cost_is_paid_and_again_for_each_time():
    cone = action("cone", cost("mana", amount=1), damage(1), targets=9, times=2, if_="self.mana > 0")
    assert column(duel(cone, character("ada", can("cone"), mana=1), against="ogre rat"), "target", "damage") == [
        "ogre",
        "rat",
    ]
    assert len(column(duel(cone, character("ada", can("cone"), mana=2), against="ogre rat"), "target", "damage")) == 3


def test_hits_stop_when_the_actor_falls():
    flurry = action("flurry", damage(1), hits=9) + character("ada", can("flurry"), life=2)
    level = duel(flurry, character("ogre", when("hurt", damage(1, who="target"))))
    assert figures(level, "hero.ada.dealt") == (2,)


@pytest.mark.parametrize(
    ("values", "player"),
    [({"target": "random-enemy"}, "script"), ({"target": "random-enemy"}, "random"), ({}, "random")],
)
def test_two_targets_of_three_are_any_two(values, player):
    cone = action("attack", damage(1), targets=2, **values)
    ada = character("ada", when("kill", change("xp", by=1)))
    result = play(duel(cone, ada, against="ogre ogre rat", player=player), 3000, record=0)
    assert (result["hero.ada.dealt"].value, result["hero.ada.xp"].value) == (2, about(2 / 3, 3000))


@pytest.mark.parametrize("use", ["in-battle", "before-battle"])
def test_an_item_may_go_to_a_random_ally(use):
    gift = item("gift", change("xp", by=1), target="random-ally", use=use) + character("ada", carry("gift"))
    assert play(duel(gift, party="ada bo"), 2000, record=0)["hero.bo.xp"].value == about(0.5, 2000)


def test_all_dead_allies_are_reached_and_no_one_else():
    rite = action("rite", revive("50%"), change("xp", by=1), target="all-dead-allies") + character("ada", can("rite"))
    fallen = [character(id, life=0, max_life=10) for id in ("bo", "cy")]
    level = duel(rite, *fallen, party="ada bo cy", turns=4)
    assert figures(level, "hero.bo.life", "hero.cy.xp", "hero.ada.xp", "action.rite.used") == (5, 1, 0, 1)


@pytest.mark.parametrize("battle", ["alternating", "declared"])
def test_the_script_plays_all_these_the_same_from_a_list_of_options(battle):
    known = action("cone", damage("d4"), targets=2, times=2, cooldown=1) + action(
        "wild", damage(2), target="random-enemy"
    )
    drawn = can("jab", weight=2, free=True, repeat=True) + can(item="tea", weight=1, free=True)
    ada = character("ada", carry("tea", count=2), drawn, can("cone", prefer="target.life > 80"), can("wild"), mana=4)
    bo = character("bo", can("cone", prefer="target.life > 90"), can("wild", forced=True))
    random = dict.fromkeys(("hero_targeting", "foe_targeting", "item_recipient"), "random")
    level = duel(
        CARDS,
        TEA,
        known,
        ada,
        bo,
        character("ogre", attack=1),
        party="ada bo",
        against="ogre ogre ogre",
        turns=30,
        battle=battle,
        **random,
    )
    assert np.array_equal(*both_ways(level))
