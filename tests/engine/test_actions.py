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
    loot,
    note,
    notes,
    revive,
    scene,
    status,
    when,
)
from support.worlds import about, events, figures, play

JAB, KICK = action("jab", damage(2)), action("kick", damage(3))


def sparring(*content, turns=4, against="ogre", **settings):
    """A battle in which Ada, if she is the only hero, gets the given number of turns."""
    return scene(*content, rooms=[foes(against)], max_turns=2 * turns - 1, **settings)


def test_the_first_usable_action_is_taken_and_else_the_attack():
    ada = character("ada", can("jab", if_="self.turns = 2"), can("kick", if_="self.turns >= 2 and 4 > self.turns"))
    assert deeds(sparring(JAB, KICK, ada)) == "attack jab kick attack"


def test_a_worlds_own_attack_needs_no_attack_above_zero():
    assert blows(sparring(action("attack", damage(4)), turns=2)) == "ada>ogre:4 ogre>ada:4 ada>ogre:4"


def test_a_fighter_waits_when_its_attack_is_not_usable():
    level = sparring(action("attack", cost("mana", amount=1), damage(4)), character("ada", mana=1), turns=2)
    assert (deeds(level, "ogre"), figures(level, "action.attack.used")) == ("wait", (1,))


def test_the_built_in_attack_can_be_listed():
    ada = character("ada", can("attack", free=True), can("attack", if_="self.turns = 1"), can("jab"))
    assert deeds(sparring(JAB, ada, turns=2)) == "attack attack attack jab"


@pytest.mark.parametrize(
    ("cooldown", "expected"), [(0, "jab jab jab jab"), (1, "jab attack jab attack"), (2, "jab attack attack jab")]
)
def test_a_cooldown_blocks_that_many_own_turns(cooldown, expected):
    assert deeds(sparring(action("jab", damage(2), cooldown=cooldown), character("ada", can("jab")))) == expected


def test_a_cooldown_is_each_fighters_own_and_ends_with_the_battle():
    jab = action("jab", damage(1), cooldown=99) + character("ada", can("jab")) + character("bo", can("jab"))
    level = scene(jab, character("rat", life=3), party="ada bo", rooms=[foes("rat")] * 2)
    assert (deeds(level), deeds(level, "bo")) == ("jab attack jab attack", "jab jab")


def test_a_cooldown_belongs_to_the_action_and_not_to_the_can():
    ada = character("ada", can("jab", free=True), can("jab"))
    assert deeds(sparring(action("jab", damage(2), cooldown=1), ada, turns=3)) == "jab attack attack jab attack"


def test_a_lost_turn_counts_towards_a_cooldown():
    jab = action("jab", apply("dizzy", who="self"), cooldown=1) + status("dizzy", turns=1, skips_turn=True)
    assert deeds(sparring(jab, character("ada", can("jab")), turns=3)) == "jab skip jab"


def test_a_cans_chance_is_rolled_once_however_many_candidates():
    level = sparring(JAB, character("ada", can("jab", chance="30%")), turns=1, against="ogre ogre ogre")
    assert play(level, 4000, record=0)["action.jab.used"].value == about(0.3, 4000)


def test_each_if_is_evaluated_once_for_each_candidate():
    jab = action("jab", damage(2), if_="chance(50%)") + character("ada", can("jab", if_="chance(50%)"))
    result = play(sparring(jab, turns=1, against="ogre ogre"), 4000, record=0)
    assert result["action.jab.used"].value == about(1 - 0.75**2, 4000)
    assert result["hero.ada.dealt"].value == pytest.approx(1 + result["action.jab.used"].value)


@pytest.mark.parametrize(
    ("values", "costs", "can_values"),
    [
        ({"if_": "1 / 0"}, "", {"if_": "false"}),
        ({}, cost("mana", amount=1), {"if_": "1 / self.mana"}),
        ({}, cost("mana", amount="1 / self.mana"), {"chance": 0}),
    ],
)
def test_a_later_test_is_not_made_when_an_earlier_fails(values, costs, can_values):
    values = dict.fromkeys(values, "1 / self.mana")
    level = sparring(action("jab", costs, damage(2), **values), character("ada", can("jab", **can_values)), turns=1)
    assert deeds(level) == "attack"


def test_targeting_chooses_among_those_who_pass_both_ifs():
    jab = action("jab", damage(1), if_="target.life > 1", targeting="lowest:life")
    cast = character("ada", can("jab", if_="target.life != 2")) + character("bat", life=2) + character("imp", life=3)
    assert blows(sparring(jab, cast, turns=1, against="ogre rat bat imp")) == "ada>imp:1"


def test_the_sides_targeting_is_the_default_for_allies_too():
    mend = action("mend", change("xp", by=1), target="ally") + character("ada", can("mend")) + character("bo", life=3)
    level = sparring(mend, turns=1, party="ada bo cy", hero_targeting="lowest:life")
    assert column(level, "target", "change") == ["bo"]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("enemy", "100"),
        ("all-enemies", "100 50"),
        ("ally", "7"),
        ("all-allies", "7 20"),
        ("dead-ally", "9"),
        ("self", "20"),
    ],
)
def test_target(target, expected):
    level = scene(
        action("look", note("seen", "target.max_life"), target=target) + character("ada", can("look")),
        character("bo", life=7) + character("cy", life=0, max_life=9) + character("bat", life=50),
        character("mule") + character("rat", life=0, max_life=3),
        party="mule cy bo ada",
        rooms=[foes("rat ogre bat")],
        max_turns=3,
    )
    assert notes(level).replace("seen=", "") == expected


def test_a_foes_allies_are_the_foes():
    rat = character("ogre", can("raise")) + action("raise", revive(), target="dead-ally")
    level = sparring(rat, turns=2, against="rat ogre")
    assert [(it.actor, it.target) for it in events(level, "revive")] == [("ogre", "rat")]


@pytest.mark.parametrize(
    ("costs", "used", "left"),
    [([4], 2, 2), ([5], 2, 0), ([11], 0, 10), ([3, 3], 1, 4), ([-5], 4, 10), ([-5, 6], 1, 4), (["10 / 3"], 3, 0)],
)
def test_costs(costs, used, left):
    jab = action("jab", *(cost("mana", amount=it) for it in costs), damage(1), target="all-enemies", times=2)
    level = sparring(jab, character("ada", can("jab"), mana=10), against="ogre ogre")
    assert figures(level, "action.jab.used", "hero.ada.mana") == (used, pytest.approx(left, abs=1e-9))


def test_nothing_is_paid_unless_all_can_be():
    jab = action("jab", cost("mana", amount=1), cost("gold", amount=1), damage(2))
    level = sparring(jab, character("ada", can("jab"), mana=5), character("bo", gold=1), party="ada bo")
    assert figures(level, "action.jab.used", "hero.ada.mana", "hero.bo.gold") == (1, 4, 0)


def test_a_cost_is_rolled_once():
    jab = action("jab", cost("mana", amount="d6"), damage(2)) + character("ada", can("jab"), mana=3)
    assert set(play(sparring(jab, turns=1), 300).heroes.mana) == {0, 1, 2, 3}


def test_a_cost_of_life_may_kill_and_the_first_pass_still_runs():
    blast = action("blast", cost("life", amount=20), damage(5), target="all-enemies", times=2)
    level = sparring(blast, character("ada", can("blast")), against="ogre ogre")
    assert (blows(level), figures(level, "defeat", "hero.ada.taken")) == ("ada>ogre:5 ada>ogre-2:5", (1, 0))


def test_times_chooses_again_each_time_and_stops_without_a_target():
    flurry = action("flurry", damage(1), note("pass"), times=5) + character("ada", can("flurry"))
    level = sparring(flurry, character("bat", life=2), against="rat bat")
    assert (blows(level), notes(level)) == ("ada>rat:1 ada>bat:1 ada>bat:1", "pass pass pass")


def test_times_tests_the_ifs_again():
    flurry = action("flurry", damage(1), times=5, if_="target.life > 98") + character("ada", can("flurry"))
    assert blows(sparring(flurry, turns=1, against="ogre ogre")) == "ada>ogre:1 ada>ogre:1 ada>ogre-2:1 ada>ogre-2:1"


def test_after_a_free_action_the_fighter_goes_on_down_the_list():
    ada = character(
        "ada", can("jab", free=True), can("jab", free=True), can("kick", if_="turn = 1"), can("jab", free=True)
    )
    level = sparring(JAB, KICK, ada, turns=2)
    assert (deeds(level), figures(level, "turns")) == ("jab jab kick jab jab jab attack", (3,))


def test_the_battles_end_is_tested_after_each_action():
    cheer = action("cheer", note("cheer"), target="self")
    assert deeds(sparring(JAB, cheer, character("ada", can("jab", free=True), can("cheer")), against="rat")) == "jab"


def test_the_battles_end_waits_for_the_actions_triggers():
    rat = character("rat", when("death", revive(), once=True))
    assert figures(scene(rat), "victory", "turns") == (1, 3)


def test_a_dead_actor_finishes_its_area_and_no_more():
    sweep = action("sweep", damage(1), damage(2), target="all-enemies", times=2)
    level = sparring(
        sweep + character("ada", can("sweep", free=True)),
        character("ogre", when("hurt", change("life", to=0, who="target"))),
        party="ada bo",
        against="ogre ogre",
        turns=1,
    )
    assert blows(level) == "ada>ogre:1 ada>ogre:2 ada>ogre-2:1 ada>ogre-2:2"


def test_an_area_skips_whoever_fell_before_their_pass():
    sweep = action("sweep", damage(1), note("pass"), target="all-enemies") + character("ada", can("sweep"))
    bomb = character("rat", when("death", damage(1, who="allies")))
    assert blows(sparring(sweep, bomb, against="rat bat")) == "ada>rat:1 rat>bat:1"


def test_when_both_sides_fall_together_it_is_a_defeat():
    assert figures(scene(character("rat", when("death", damage(99, who="enemies")))), "defeat") == (1,)


def test_use_counts_both_sides_and_act_is_recorded_for_all_but_the_strike():
    level = sparring(JAB, character("ada", can("jab", if_="turn = 1")), character("ogre", can("jab")), turns=2)
    assert figures(level, "action.jab.used", "action.attack.used") == (2, 1)
    assert column(level, "actor", "act") == ["ada", "ogre"]


MEND = action("mend", cost("mana", amount=1), heal(3), target="ally", if_="target.max_life > target.life", cooldown=9)


@pytest.mark.parametrize(("mana", "life", "left"), [(9, 20, 5), (2, 16, 0)])
def test_out_of_battle_an_action_with_a_cost_is_used_while_usable(mana, life, left):
    ada = character("ada", can("mend", use="on-entry"), life=10, max_life=20, mana=mana)
    assert figures(scene(MEND, ada, rooms=[""]), "hero.ada.life", "hero.ada.mana") == (life, left)


@pytest.mark.parametrize(("use", "count"), [("on-entry", 3), ("before-battle", 1), ("before-battle on-entry", 3)])
def test_out_of_battle_an_action_without_a_cost_is_used_once_a_visit(use, count):
    pray = action("pray", change("xp", by=1), target="self") + character("ada", can("pray", use=use))
    assert figures(scene(pray, rooms=["", foes("rat"), ""]), "hero.ada.xp") == (count,)


def test_use_out_of_battle_starts_no_cooldown():
    pray = action("pray", note("pray"), target="self", cooldown=9) + character(
        "ada", can("pray", use="on-entry in-battle")
    )
    assert deeds(scene(pray)) == "pray pray attack"


def test_before_a_battle_come_the_items_then_the_heroes_actions_then_the_foes():
    level = scene(
        item("tea", note("tea")),
        *(action(id, note(id), target="self") for id in ("pray", "growl")),
        character("ada", can("pray", use="before-battle")) + character("bo", carry("tea")),
        character("rat", can("growl", use="before-battle")),
        party="ada bo",
    )
    assert notes(level) == "tea pray growl"


def test_an_ambush_may_end_a_battle_before_it_begins():
    level = scene(JAB, item("gem"), character("ada", can("jab", use="before-battle")), character("rat", loot("gem")))
    assert figures(level, "victory", "turns", "item.gem.found") == (1, 0, 1)


def test_a_cans_if_is_for_each_candidate_of_the_built_in_attack_too():
    level = sparring(JAB, character("ada", can("attack", if_="chance(50%)"), can("jab")), turns=1, against="ogre ogre")
    assert play(level, 4000, record=0)["action.attack.used"].value == about(0.75, 4000)
