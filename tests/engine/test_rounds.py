"""Rounds and their events, declared battles, ties and `reorder`."""

import numpy as np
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
    cost,
    damage,
    deeds,
    foes,
    heal,
    item,
    note,
    notes,
    revive,
    scene,
    status,
    when,
)
from support.worlds import about, actors, both_ways, events, figures, play

import pegasus


def rounds_of(source):
    """Who acted in each round."""
    told = ("|" if it.event == "round" else it.actor for it in events(source, "round", "damage", "wait", "skip"))
    return " ".join(told)


COUNTED = when("round-start", note("n", "battle_round"), side="heroes")


@pytest.mark.parametrize(
    ("battle", "order"),
    [
        ("alternating", "| ada ogre ada ogre-2 | ada ogre ada"),
        ("phases", "| ada ogre ogre-2 | ada ogre ogre-2 | ada"),
        ("initiative", "| ada ogre ogre-2 | ada ogre ogre-2 | ada"),
        ("declared", "| ada ogre ogre-2 | ada ogre ogre-2 | ada"),
        ("active-time", "| ada ada ogre ogre-2 | ada ada ogre"),
    ],
)
def test_a_round_ends_when_everyone_has_had_a_turn(battle, order):
    level = scene(COUNTED, character("ada", agility=2), rooms=[foes("ogre ogre")], battle=battle, max_turns=7)
    assert rounds_of(level) == order


@pytest.mark.parametrize("battle", ["alternating", "phases", "initiative", "rounds", "active-time"])
@pytest.mark.parametrize("foes_first", [False, True])
def test_counting_rounds_changes_no_turn(battle, foes_first):
    priest = character("bat", can("raise", chance="60%"), life=6, attack=1, agility="d3")
    content = priest, action("raise", revive("100%"), target="dead-ally"), character("ada", attack="d3", life=40)
    settings = {"battle": battle, "foes_first": foes_first, "hero_targeting": "random", "max_turns": 60}

    def order(*more):
        level = scene(*content, *more, party="ada ada", rooms=[foes("rat bat rat")], **settings)
        return [actors(level, run) for run in (1, 2)]

    assert order(COUNTED) == order()


def test_the_events_of_a_round_stop_once_the_battle_is_decided():
    told = [when(event, note(event)) for event in ("round-start", "turn-end", "round-end")]
    level = scene(*told, character("rat", when("round-end", damage(9)), life=5))
    assert notes(level) == "round-start round-start turn-end turn-end round-end round-end"
    assert figures(level, "victory", "turns") == (1, 2)


def test_rounds_start_anew_in_each_battle_and_read_0_outside():
    level = scene(
        COUNTED, when("move", note("move", "battle_round + 5")), character("rat", life=2), rooms=[foes("rat")] * 2
    )
    assert notes(level) == "n n=2 move=5 n n=2"


@pytest.mark.parametrize(("event", "ticks"), [("turn", "t t=2"), ("round-end", "t t=2 t=3")])
def test_a_status_counts_the_ends_of_rounds_but_not_the_one_that_applied_it(event, ticks):
    ill = status("ill", when("round-end", note("t", "battle_round")), rounds=2)
    ada = character("ada", when(event, apply("ill"), once=True))
    assert notes(scene(ill, ada, rooms=[foes("ogre")], max_turns=12)) == ticks


def test_a_stunned_fighter_still_ends_its_turn():
    ada = character("ada", when("battle-start", apply("stun")), when("turn-end", note("end", "self.has('stun') + 1")))
    assert notes(scene(status("stun", skips_turn=True, turns=1), ada, rooms=[foes("ogre")], max_turns=3)) == "end=2 end"


def declared(*content, party="ada", against="ogre", rounds=1, **settings):
    turns = rounds * len(f"{party} {against}".split())
    return scene(*content, party=party, rooms=[foes(against)], battle="declared", max_turns=turns, **settings)


def thief(*effects):
    """An ogre who acts before any hero, and once does this to the first."""
    return action("trick", *effects, priority=1) + character("ogre", can("trick", if_="self.turns = 1"))


BOLT = action("bolt", cost("mana", amount=1), damage(5))


def test_priority_comes_before_initiative_which_may_read_it():
    quick = action("quick", damage(1), priority=1)
    cast = [character(id, can("quick"), agility=agility) for id, agility in (("bo", 2), ("cy", 3))]
    level = declared(quick, *cast, character("ada", agility=9), party="ada bo cy")
    assert actors(level) == "cy bo ada ogre"
    level = declared(
        quick, *cast, character("ada", agility=9), party="ada bo cy", initiative="(1 - 2 * priority) * self.agility"
    )
    assert actors(level) == "bo cy ada ogre"


def test_an_action_that_can_no_longer_be_paid_for_is_lost():
    level = declared(BOLT, character("ada", can("bolt"), mana=1), thief(change("mana", to=0)))
    assert blows(level) == ""
    told = str(pegasus.replay(level, 1))
    assert "    The battle begins.\n    Round 1\n" in told
    assert "ada can no longer use bolt, and loses the turn." in told


@pytest.mark.parametrize(("test", "dealt"), [("if_", 0), ("prefer", 5)])
def test_a_rule_is_tested_again_and_a_habit_is_not(test, dealt):
    level = declared(BOLT, character("ada", can("bolt", **{test: "self.xp = 0"}), mana=1), thief(change("xp", by=1)))
    assert figures(level, "hero.ada.dealt") == (dealt,)


@pytest.mark.parametrize("odds", [{"if_": "chance(50%)"}, {"chance": "50%"}])
@pytest.mark.parametrize("target", ["enemy", "all-enemies", "random-enemy"])
def test_dice_are_not_rolled_a_second_time(odds, target):
    level = declared(action("jab", damage(1), target=target), character("ada", can("jab", **odds)))
    assert play(level, 2000, record=0)["action.jab.used"].value == about(0.5, 2000)


def test_a_fallen_target_passes_to_the_first_living():
    level = declared(party="ada ada", against="ogre ogre rat", hero_targeting="lowest:life")
    assert blows(level) == "ada>rat:1 ada-2>ogre:1 ada>ogre:1"


def test_the_last_potion_goes_to_whoever_acts_first():
    tea = item("tea", heal(1), use="in-battle", priority=1)
    level = declared(
        tea, character("ada", life=5, max_life=20), character("bo", carry("tea"), agility=5), party="ada bo"
    )
    assert [(it.event, it.actor) for it in events(level, "use", "forfeit")] == [("use", "bo"), ("forfeit", "ada")]


def test_free_actions_wait_for_the_turn_and_a_cooldown_counts_as_ever():
    known = action("shout", note("shout"), target="self") + action("slam", damage(3), cooldown=1) + action("late")
    ada = character("ada", can("shout", free=True), can("slam"), can("late", free=True))
    level = declared(known, ada, thief(note("trick")), rounds=3)
    assert deeds(level) == "shout slam shout late attack shout slam"
    assert notes(level).startswith("trick shout")
    assert np.array_equal(*both_ways(level))


def test_confusion_replaces_what_was_declared():
    mad = status("mad", can("flail", forced=True), turns=1) + action("flail", damage(2), target="self")
    level = declared(mad, BOLT, character("ada", can("bolt"), mana=9), thief(apply("mad")), rounds=2)
    assert deeds(level) == "flail bolt"


def test_an_action_is_lost_with_the_status_that_lent_it():
    ada = character("ada", when("battle-start", apply("wise")), mana=1)
    level = declared(status("wise", can("bolt")), BOLT, ada, thief('<cure status="wise"/>'))
    assert column(level, "action", "forfeit") == ["bolt"]


@pytest.mark.slow
def test_a_player_chooses_before_the_round_begins():
    @pegasus.player
    def reacts(choice, options):
        for option in options:
            if option.is_action("bolt") == (choice.me.life < 20):
                return option
        return None

    level = declared(BOLT, character("ada", can("bolt"), mana=9), thief(damage(1)), rounds=2, player="reacts")
    assert deeds(level) == "attack bolt"


def test_a_slip_of_skill_is_declared_like_any_other_choice():
    level = declared(BOLT, character("ada", can("bolt"), mana=1), skill="50%")
    assert play(level, 2000, record=0)["action.bolt.used"].value == about(0.5 + 0.5 / 2, 2000)


@pytest.mark.slow
def test_a_plugin_called_declared_keeps_its_name():
    @pegasus.battle
    def declared(turn, fighters):
        return fighters[0]

    assert actors(scene(rooms=[foes("ogre")], battle="declared", max_turns=3)) == "ada ada ada"


@pytest.mark.parametrize("battle", ["initiative", "rounds", "declared", "active-time"])
def test_random_ties_give_each_of_the_equals_the_same_odds(battle):
    twin = character("ada", life=1) + character("rat", attack=1)
    level = scene(twin, rooms=[foes("rat rat")], battle=battle, ties="random", max_turns=1)
    assert play(level, 3000, record=0)["defeat"].value == about(2 / 3, 3000)


def test_under_initiative_a_tie_is_settled_once_for_the_battle():
    level = scene(rooms=[foes("ogre ogre ogre")], battle="initiative", ties="random", max_turns=12)
    order = actors(level).split()
    assert order == order[:4] * 3


@pytest.mark.parametrize(("reorder", "order"), [(False, "ada ogre bo"), (True, "ada bo ogre")])
@pytest.mark.parametrize("battle", ["initiative", "rounds", "declared"])
def test_reorder_reads_initiative_again(battle, reorder, order):
    ada = character("ada", when("hit", change("agility", to=0, who="target")), agility=9)
    level = scene(
        ada,
        character("ogre", agility=5),
        party="ada bo",
        rooms=[foes("ogre")],
        battle=battle,
        reorder=reorder,
        max_turns=3,
    )
    assert actors(level) == order


@pytest.mark.parametrize("battle", ["initiative", "rounds", "active-time"])
def test_reorder_keeps_the_dice_that_were_rolled(battle):
    def order(reorder):
        pace = {"initiative": "d20", "speed": "d20", "reorder": reorder}
        return actors(scene(party="ada bo cy", rooms=[foes("ogre")], battle=battle, max_turns=40, **pace))

    assert order(True) == order(False)


def test_a_gauge_that_is_stopped_keeps_what_it_had_filled():
    # Stopped at time 0.1 with its gauge at 0.8, and let go at 0.3, the ogre acts at 0.325.
    ada = character("ada", when("hit", change("agility", to="8 * (self.turns > 2)", who="target")), agility=10)
    level = scene(
        ada, character("ogre", agility=8), rooms=[foes("ogre")], battle="active-time", reorder=True, max_turns=6
    )
    assert actors(level) == "ada ada ada ogre ada ogre"
