import pytest
from support.scenes import (
    action,
    apply,
    blows,
    can,
    change,
    character,
    column,
    cure,
    damage,
    deeds,
    foes,
    go,
    note,
    notes,
    revive,
    scene,
    status,
    when,
)
from support.worlds import events, figures, play

TICK = when("turn", note("tick", "self.turns + 10"))


def hexed(*content, turns=5, **settings):
    """Ada hexes the ogre on her first turn, and each has so many."""
    spell = action("hex", apply("hex")) + character("ada", can("hex", if_="self.turns = 1"))
    return scene(spell, *content, rooms=[foes("ogre")], max_turns=2 * turns, **settings)


def test_a_status_lasts_its_bearers_turns():
    assert notes(hexed(status("hex", TICK, turns=3))) == "tick=11 tick=12 tick=13"


def test_the_turn_in_which_it_was_applied_does_not_count():
    rage = status("rage", change("attack", by=4), turns=2) + action("rage", apply("rage"), target="self", cooldown=9)
    level = scene(rage, character("ada", can("rage", free=True)), rooms=[foes("ogre")], max_turns=8)
    assert column(level, "amount", "damage") == [5, 5, 5, 1]


def test_one_applied_as_the_battle_starts_counts_the_first_turn():
    ada = character("ada", when("battle-start", apply("rage")))
    level = scene(status("rage", change("attack", by=4), turns=1), ada, rooms=[foes("ogre")], max_turns=4)
    assert column(level, "amount", "damage") == [5, 1]


def test_a_stunned_fighter_loses_its_turns_which_still_fire_turn():
    level = hexed(status("hex", TICK, turns=2, skips_turn=True), character("ogre", attack=1), turns=3)
    assert (deeds(level, "ogre"), notes(level)) == ("skip skip attack", "tick=11 tick=12")


def test_a_turn_trigger_may_cure_a_stun_in_time():
    sleep = status("hex", when("turn", cure("hex"), if_="self.turns = 2"), skips_turn=True)
    assert deeds(hexed(sleep, character("ogre", attack=1), turns=3), "ogre") == "skip attack attack"


def test_two_stuns_must_both_end():
    stuns = status("hex", turns=1, skips_turn=True) + status("ice", turns=2, skips_turn=True)
    level = hexed(stuns, character("ogre", when("battle-start", apply("ice"))), turns=3)
    assert deeds(level, "ogre") == "skip skip wait"


def test_whoever_dies_of_a_turn_trigger_does_not_act():
    level = hexed(status("hex", when("turn", damage(100))), character("ogre", attack=1))
    assert (blows(level), figures(level, "victory", "turns", "hero.ada.dealt")) == ("ogre>ogre:100", (1, 2, 0))


def test_its_formulas_read_the_bearer():
    hex = status("hex", change("xp", by="self.life + target.life"), turns="self.life / 100 + target.life / 100")
    assert column(hexed(hex), "amount", "apply", "change", "expire") == [2, 200, -200]


def test_its_changes_are_rolled_once_and_taken_back():
    rage = status("rage", change("attack", by="1..1000"), turns=3)
    ada = character("ada", when("battle-start", apply("rage")))
    first, *rest = column(scene(rage, ada, character("rat", life=1e6), max_turns=8), "amount", "damage")
    assert rest == [first, first, 1] != [1, 1, 1]


def test_renewing_resets_the_duration_and_neither_stacks_nor_rerolls():
    rage = status("rage", change("attack", by="10 * turn + 10"), turns=2)
    ada = character("ada", when("turn", apply("rage"), if_="3 > self.turns"))
    level = scene(rage, ada, character("rat", life=1000), max_turns=10)
    assert column(level, "amount", "damage") == [21, 21, 21, 21, 1]


def test_cure_takes_the_changes_back_and_is_nothing_to_the_healthy():
    ada = character("ada", when("battle-start", cure("rage"), apply("rage"), cure("rage"), cure("rage")))
    level = scene(status("rage", change("attack", by=4)), ada)
    assert (blows(level), len(events(level, "cure"))) == ("ada>rat:1", 1)


@pytest.mark.parametrize("lasting", [{"turns": 0}, {"battles": 0}, {"turns": -1, "battles": 2}])
def test_a_status_that_would_last_no_time_is_not_applied(lasting):
    assert events(hexed(status("hex", TICK, **lasting)), "apply", "find") == []


def test_has():
    look = when("hit", note("has", "100 + 10 * self.has('hex') + target.has('hex')"))
    assert notes(hexed(status("hex", turns=2), look, turns=3)) == "has=101 has=100"


@pytest.mark.parametrize(
    ("lasting", "expected"),
    [
        ({}, [5, 1, 1]),
        ({"turns": 9}, [5, 1, 1]),
        ({"battles": 2}, [5, 5, 1]),
        ({"battles": 3, "turns": 2}, [5, 5, 1]),
        ({"battles": 2, "turns": 9}, [5, 5, 1]),
    ],
)
@pytest.mark.parametrize("applied", ["enter", "battle-start", "battle-won"])
def test_how_many_battles_a_status_lasts(lasting, expected, applied):
    """Each battle is one turn. What is applied after the first is counted from the second."""
    trigger, rat = when(applied, apply("rage"), once=True), foes("rat")
    rooms = [trigger if applied == "enter" else rat * (applied == "battle-won"), rat, "", rat, rat]
    ada = character("ada", trigger * (applied != "enter"))
    level = scene(status("rage", change("attack", by=4), **lasting), ada, rooms=rooms)
    assert column(level, "amount", "damage")[-3:] == expected


def test_a_status_is_still_there_when_the_battle_is_won_and_gone_for_the_places_metrics():
    rage = status("rage", change("attack", by=4), when("battle-won", note("won", "self.attack")))
    level = scene(rage, character("ada", when("battle-start", apply("rage"))))
    assert (notes(level), figures(level, "place.1.ada.attack")) == ("won=5", (1,))


def test_a_status_ends_with_a_battle_that_was_left():
    ada = character("ada", when("battle-start", apply("rage"), go(2)))
    assert figures(scene(status("rage", change("attack", by=4)), ada, rooms=[foes("rat"), ""]), "hero.ada.attack") == (
        1,
    )


def test_death_clears_statuses_after_its_triggers_even_if_they_revive():
    doom = status("doom", change("attack", by=4), when("death", note("dying", "self.attack"), revive()), battles=9)
    level = scene(doom, character("ada", when("battle-start", apply("doom"), damage(99))))
    assert (notes(level), blows(level)) == ("dying=5", "ada>ada:99 ada>rat:1")


def test_the_end_of_a_status_may_kill():
    level = hexed(status("hex", change("life", by=5), when("turn", damage(101)), turns=1), when("death", note("death")))
    assert (notes(level), figures(level, "victory", "turns")) == ("death", (1, 2))


def test_a_status_whose_own_change_kills_is_cleared_whole():
    doom = status("doom", change("xp", by=1), change("life", by=-99), change("mana", by=1), battles=5)
    level = scene(doom, character("bo", when("battle-start", apply("doom"))), party="ada bo")
    assert figures(level, "hero.bo.life", "hero.bo.xp", "hero.bo.mana") == (0, 0, 0)


def test_the_triggers_of_statuses_run_in_the_order_defined():
    statuses = (status(id, when("turn", note(id))) for id in "abc")
    assert notes(scene(*statuses, character("ada", when("battle-start", *map(apply, "cab"))))) == "a b c"


def test_a_status_that_was_just_cured_does_not_fire():
    statuses = status("a", when("turn", cure("b"))) + status("b", when("turn", note("b")))
    assert notes(scene(statuses, character("ada", when("battle-start", *map(apply, "ab"))))) == ""


def test_a_new_foe_has_none_of_the_last_ones_statuses():
    ada = character("ada", when("battle-start", apply("hex", who="enemies"), go(2), once=True))
    level = scene(status("hex", TICK, battles=5, skips_turn=True), ada, rooms=[foes("rat")] * 2, foes_first=True)
    assert (notes(level), deeds(level, "rat")) == ("", "wait")


def test_no_status_is_left_for_the_next_run():
    ada = character("ada", when("battle-won", apply("rage")))
    result = play(scene(status("rage", change("attack", by=4), battles=5), ada, character("rat", life=2)), 5)
    assert (result["turns"].value, result["hero.ada.attack"].value) == (3, 5)
