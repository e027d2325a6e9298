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
    damage,
    foe,
    foes,
    go,
    heal,
    item,
    loot,
    metric,
    note,
    notes,
    offer,
    revive,
    scene,
    status,
    when,
)
from support.worlds import about, events, figures, play, route

BLOW = ("hit", "hurt", "kill", "death")
LISTENERS = "".join(when(event, note(event)) for event in reversed(BLOW))


def test_the_order_after_a_fatal_blow():
    assert notes(scene(LISTENERS)) == "hit hurt kill death"


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("battle-start", [22, 33]),
        ("turn", [22]),
        ("hit", [23]),
        ("hurt", [32]),
        ("kill", [23]),
        ("death", [32]),
        ("battle-won", [22]),
        ("move", [22]),
    ],
)
def test_self_is_the_owner_and_target_the_other_party(event, expected):
    cast = character("ada", xp=2) + character("rat", xp=3)
    level = scene(cast, when(event, note("who", "10 * self.xp + target.xp")), rooms=[foes("rat"), ""])
    assert column(level, "amount", "find") == expected


@pytest.mark.parametrize(("side", "expected"), [(None, [20, 1]), ("heroes", [20]), ("foes", [1])])
def test_side(side, expected):
    assert column(scene(when("battle-start", note("life", "self.life"), side=side)), "amount", "find") == expected


def test_amount_includes_overkill_and_dealt_does_not():
    level = scene(character("ada", attack=7), *(when(event, note(event, "amount")) for event in ("hit", "hurt")))
    assert (notes(level), figures(level, "hero.ada.dealt")) == ("hit=7 hurt=7", (1,))


def test_a_blow_of_nothing_fires_nothing():
    assert notes(scene(LISTENERS, character("rat", defense=1), max_turns=1)) == ""


def test_the_world_then_the_character_its_items_and_its_statuses():
    level = scene(
        status("s", when("hit", note("status"))),
        item("i", when("hit", note("item")), slot="hand"),
        character("ada", carry("i"), when("battle-start", apply("s")), when("hit", note("a")), when("hit", note("b"))),
        when("hit", note("world")),
    )
    assert notes(level) == "world a b item status"


def test_triggers_run_depth_first():
    ada = character("ada", when("battle-start", damage(1, who="enemies"), note("after")))
    assert notes(scene(ada, LISTENERS, rooms=[foes("rat rat")])) == "kill death kill death after"


def test_a_triggers_damage_fires_only_kill_and_death_and_is_dealt():
    thorns = character("ada", when("hurt", damage(5, who="target")))
    level = scene(thorns, LISTENERS, character("rat", life=2, attack=1), foes_first=True)
    assert (notes(level), figures(level, "hero.ada.dealt", "hero.ada.taken")) == ("hit hurt kill death", (2, 1))


def test_damage_to_oneself_fires_hurt_and_death_and_is_not_dealt():
    level = scene(LISTENERS, action("oops", damage(99), target="self"), character("ada", can("oops")))
    assert (notes(level), figures(level, "hero.ada.dealt", "hero.ada.taken")) == ("hurt death", (0, 20))


def test_a_hurt_trigger_cannot_heal_a_fatal_blow():
    assert figures(scene(character("rat", when("hurt", heal(9)))), "turns") == (1,)


def test_a_fighter_dies_once_when_a_hit_trigger_finishes_it():
    level = scene(LISTENERS, character("ada", when("hit", damage(9, who="target"))), character("rat", life=2))
    assert sorted(notes(level).split()) == sorted(BLOW)


def test_repeat_runs_while_its_if_holds():
    level_up = when("battle-won", change("xp", by=-3), change("attack", by=1), if_="self.xp >= 3", repeat=True)
    assert figures(scene(character("ada", level_up, xp=11)), "hero.ada.attack", "hero.ada.xp") == (4, 2)


def test_repeat_rolls_its_chance_each_time():
    again = when("battle-won", change("xp", by=1), chance="50%", repeat=True) + metric("twice", value="self.xp = 2")
    assert play(scene(again), 4000, record=0)["twice"].value == about(1 / 8, 4000)


def test_repeat_stops_at_its_owners_death():
    level = scene(when("battle-start", damage(8), if_="true", repeat=True, side="heroes"))
    assert column(level, "value", "damage") == [12, 4, 0]


def test_once_is_for_each_fighter_and_a_foe_is_new_in_each_battle():
    level = scene(when("battle-start", change("xp", by=1), once=True), party="ada bo", rooms=[foes("rat rat")] * 2)
    assert column(level, "target", "change") == ["ada", "bo", "rat", "rat-2", "rat", "rat-2"]


def test_once_is_not_spent_until_it_fires():
    level = scene(
        character("ada", when("turn", note("turn", "turn"), if_="turn > 2", once=True)), character("rat", life=4)
    )
    assert notes(level) == "turn=3"


def test_once_is_spent_before_its_effects_run():
    rat = character("rat", when("death", revive(), damage(1), note("again"), once=True))
    assert notes(scene(rat)) == "again"


def test_the_dead_neither_start_nor_win_nor_move():
    listeners = (when(event, note(event), side="heroes") for event in ("battle-start", "battle-won", "move"))
    level = scene(*listeners, character("bo", life=0), party="bo ada", rooms=[foes("rat"), ""])
    assert notes(level) == "battle-start battle-won move"


def test_a_dead_owners_later_triggers_do_not_run():
    assert notes(scene(character("ada", when("turn", damage(99), note("same")), when("turn", note("later"))))) == "same"


def test_a_foe_never_wins_a_battle():
    assert notes(scene(character("rat", when("battle-won", note("won")), attack=99), foes_first=True)) == ""


def test_move_fires_on_arrival_before_the_foes_are_rolled():
    walk = when("move", change("xp", by=1), note("visits", "visits('2') + 10"))
    level = scene(walk, rooms=["", foe("rat", count="self.xp + 1")])
    assert (notes(level), blows(level)) == ("visits=11", "ada>rat:1 ada>rat-2:1")


def test_a_death_on_the_move_is_a_defeat_where_the_party_arrives():
    level = scene(when("move", damage(99)), rooms=["", foes("rat"), ""])
    assert figures(level, "defeat", "place.2.lethality", "place.2.ended", "turns") == (1, 1, 1, 0)


def test_a_death_after_the_win_is_a_defeat():
    assert figures(scene(when("battle-won", damage(99))), "defeat") == (1,)


KILLER = character("ogre", when("turn", damage(99, who="enemies"), if_="party.gold = 0"), life=2)


def test_wiped_fires_once_for_the_first_hero_and_may_change_nothing():
    level = scene(
        KILLER,
        when("wiped", note("wiped", "self.max_life")),
        character("bo", life=7),
        party="bo ada",
        rooms=[foes("ogre")],
    )
    assert (notes(level), figures(level, "defeat", "retries")) == ("wiped=7", (1, 0))


def test_after_a_wipe_without_go_the_battle_goes_on():
    level = scene(KILLER, when("wiped", revive(), change("gold", by=1)), rooms=[foes("ogre")])
    assert figures(level, "victory", "retries", "turns", "deaths", "place.1.lethality") == (1, 1, 3, 0, 1)


def test_after_a_wipe_with_go_the_foes_are_restored():
    wiped = when("wiped", revive(who="allies"), change("gold", by=1), go(1))
    level = scene(KILLER, wiped, rooms=["", foes("ogre")])
    assert route(level) == "1 2 1 2"
    assert figures(level, "victory", "retries", "hero.ada.dealt", "place.2.turns") == (1, 1, 3, 5)


def test_go_does_not_save_a_party_that_stays_dead():
    level = scene(KILLER, when("wiped", go(1)), rooms=["", foes("ogre")])
    assert (route(level), figures(level, "defeat", "place.2.ended")) == ("1 2", (1, 1))


def test_a_wipe_out_of_battle_and_lives_that_run_out():
    lives = when("wiped", revive(), change("gold", by=-1), if_="self.gold > 0") + character("ada", gold=2)
    level = scene(lives, rooms=[when("enter", damage(99))] * 4)
    assert figures(level, "defeat", "retries", "places") == (1, 2, 3)


def test_a_death_trigger_that_revives_forestalls_the_wipe():
    level = scene(
        character("ada", when("death", revive())), when("wiped", note("wiped")), rooms=[when("enter", damage(99))]
    )
    assert (notes(level), figures(level, "victory", "retries", "place.1.lethality")) == ("", (1, 0, 0))


def test_a_wipe_that_is_survived_as_the_last_foe_falls_is_a_win():
    level = scene(character("rat", when("death", damage(99, who="enemies"))), when("wiped", revive()))
    assert (figures(level, "victory", "retries"), len(events(level, "won"))) == ((1, 1), 1)


def test_the_order_of_a_visit():
    room = foe("rat", count="has('note-move')") + loot("note-loot") + offer("note-shop", price=0)
    level = scene(
        *(item(f"note-{id}") for id in ("loot", "drop", "shop")),
        item("tea", note("item")) + item("fang", note("carried")) + action("pray", note("can"), target="self"),
        character("ada", carry("tea"), can("pray", use="before-battle")),
        character("rat", carry("fang"), loot("note-drop")),
        *(when(event, note(event), side="heroes") for event in ("battle-won", "turn", "battle-start", "move")),
        rooms=["", room + when("cleared", note("cleared")) + when("enter", note("enter"))],
    )
    assert notes(level) == "move item can enter carried battle-start turn battle-won drop loot cleared shop"
