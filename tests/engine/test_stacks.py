"""Statuses that stack, last the run, credit their applier or hold `<can>`s."""

import pytest
from support.scenes import (
    action,
    apply,
    blows,
    can,
    carry,
    change,
    character,
    column,
    cure,
    damage,
    deeds,
    foes,
    heal,
    item,
    metric,
    note,
    notes,
    scene,
    status,
    when,
)
from support.worlds import about, figures, play

import pegasus


def test_at_the_cap_the_oldest_stack_is_renewed():
    ada = character("ada", when("turn", apply("ill", if_="4 > self.turns"), note("n", "self.has('ill') + 10")))
    level = scene(status("ill", turns=3, stacks=2), ada, rooms=[foes("ogre")], max_turns=14)
    assert notes(level) == "n=11 n=12 n=12 n=12 n=12 n=11 n=10"
    told = str(pegasus.replay(level, 1))
    assert "gains the status ill for 3 turns: now 2 stacks." in told
    assert "ada is down to 1 stack of ill." in told


def test_each_stack_takes_back_what_it_rolled():
    ada = character("ada", when("turn", apply("might", if_="4 > self.turns")))
    might = status("might", change("attack", by="10 ^ self.turns"), turns=2, stacks=5)
    level = scene(might, ada, character("ogre", life=9999), rooms=[foes("ogre")], max_turns=12)
    assert column(level, "amount", "damage") == [11, 111, 1111, 1101, 1001, 1]


def test_a_cure_ends_every_stack():
    ada = character("ada", when("battle-start", apply("ill") * 3, cure("ill"), note("n", "self.attack + 1")))
    level = scene(status("ill", change("attack", by=5), stacks=9), ada)
    assert (notes(level), column(level, "value", "cure")) == ("n=2", [0])


def test_the_log_has_one_line_for_stacks_that_end_together():
    told = str(pegasus.replay(scene(status("ill", stacks=9), character("ada", when("turn", apply("ill") * 3))), 1))
    assert (told.count("loses the status ill"), told.count("is down to")) == (1, 0)


def test_a_stack_that_adds_another_does_not_fire_it_at_once():
    rot = status("rot", when("turn", apply("rot"), damage(1)), stacks=99)
    level = scene(rot, character("ada", when("battle-start", apply("rot"))), rooms=[foes("ogre")], max_turns=6)
    assert figures(level, "hero.ada.taken", "status.rot.applied", "status.rot.turns") == (1 + 2 + 4, 8, 3)


def test_a_count_of_stacks_is_no_share_and_a_test_of_it_is_0_or_1():
    curse = status("curse", stacks=5, lasts="run") + when("battle-start", apply("curse") * 3)
    counts = metric("n", value="self.has('curse')") + metric("is", value="true and self.has('curse')")
    result = play(scene(curse, counts), 5)
    assert (result["n"].value, result["is"].value) == (3, 1)
    assert result["n"].high >= 3


def test_turns_of_a_status_that_lasts_the_run_count_across_battles():
    ill = status("ill", when("turn", damage(1)), turns=3, lasts="run")
    level = scene(ill, character("ada", when("battle-start", apply("ill"), once=True)), rooms=[foes("rat")] * 5)
    assert figures(level, "hero.ada.taken") == (3,)


VENOM = status("venom", when("turn", damage(4)), stacks=2, credit=True, lasts="run")


def test_each_stack_credits_its_own_applier_even_a_dead_one():
    ada = character("ada", when("battle-start", apply("venom", who="enemies"), damage(99)))
    bo = character("bo", when("battle-start", apply("venom", who="enemies")))
    level = scene(VENOM, ada, bo, character("ogre", life=10), party="ada bo", rooms=[foes("ogre")])
    assert blows(level) == "ada>ada:99 ada>ogre:4 bo>ogre:4 ada>ogre:4"


def test_a_foe_of_an_earlier_battle_gets_no_credit_and_nor_does_its_successor():
    rat = character("rat", when("death", apply("venom", who="target")))
    assert blows(scene(VENOM, rat, rooms=[foes("rat"), foes("bat")])) == "ada>rat:1 ada>ada:4 ada>bat:1"


def test_the_triggers_that_a_credited_blow_sets_off_are_not_credited():
    rat = character("rat", when("battle-start", apply("venom", who="enemies")), when("kill", note("kill")))
    ada = character("ada", when("death", damage(1, who="allies")), life=1)
    assert blows(scene(VENOM, rat, ada, party="ada bo", max_turns=1)) == "rat>ada:4 ada>bo:1"


def bewitched(*cans, **settings):
    """Ada has a potion, a jab of her own, and a status with these `<can>`s."""
    known = (action(id, damage(1)) for id in ("jab", "claw", "bite"))
    ada = character("ada", carry("tea"), can("jab"), when("battle-start", apply("mad")), life=5, max_life=20)
    tea = item("tea", heal(1), use="in-battle")
    return scene(*known, tea, ada, status("mad", *cans, turns=2), rooms=[foes("ogre")], max_turns=8, **settings)


def test_the_can_of_a_status_comes_after_items_and_before_the_bearers_own():
    assert deeds(bewitched(can("claw"))) == "tea claw jab jab"


@pytest.mark.parametrize("battle", ["alternating", "declared"])
def test_a_forced_can_of_a_status_comes_before_items(battle):
    assert deeds(bewitched(can("bite"), can("claw", forced=True), battle=battle)) == "claw claw tea jab"


@pytest.mark.parametrize("player", ["script", "random"])
def test_no_player_escapes_confusion(player):
    drawn = can("claw", forced=True, weight=3) + can("bite", forced=True, weight=1)
    result = play(bewitched(drawn, player=player), 2000, record=0)
    assert result["action.claw.used"].value + result["action.bite.used"].value == pytest.approx(2)
    assert result["action.claw.used"].value / 2 == about(0.75, 4000)
    result = play(bewitched(can("claw", forced=True, chance="30%"), player=player), 2000, record=0)
    assert result["action.claw.used"].value / 2 == about(0.3, 4000)
