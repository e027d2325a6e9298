"""When items are used, on whom, and what is worn."""

import pytest
from support.scenes import (
    action,
    blows,
    can,
    carry,
    change,
    character,
    column,
    damage,
    deeds,
    foes,
    give,
    go,
    heal,
    item,
    loot,
    metric,
    note,
    notes,
    place,
    revive,
    scene,
    way,
    when,
)
from support.worlds import events, figures, route


def sword(id, bonus, **values):
    return item(id, change("attack", by=bonus), **{"slot": "hand", "rank": bonus, "use": "on-pickup"} | values)


def dressing(level):
    return " ".join(
        f"{it.actor}{'+' if it.event == 'wear' else '-'}{it.item}" for it in events(level, "wear", "remove")
    )


@pytest.mark.parametrize(
    ("use", "where", "turn"),
    [
        (None, "3", 0),
        ("on-pickup", "1", 0),
        ("on-entry", "2", 0),
        ("in-battle", "3", 1),
        ("in-battle on-entry", "2", 0),
    ],
)
def test_use(use, where, turn):
    level = scene(item("tea", change("xp", by=1), use=use), rooms=[loot("tea"), "", foes("rat")])
    assert [(it.place, it.turn) for it in events(level, "use")] == [(where, turn)]


def test_if_says_who_is_eligible_and_without_anyone_it_stays():
    tea = item("tea", change("mana", by=-1), if_="target.mana > 0")
    level = scene(tea, character("bo", mana=2), party="ada bo", rooms=[loot("tea", count=3), foes("rat")])
    assert column(level, "target", "change") == ["bo", "bo"]


def test_an_items_targeting_beats_the_setting():
    tea = item("tea", change("xp", by=1), targeting="lowest:life") + character("cy", life=3)
    assert column(scene(tea, party="ada bo cy", rooms=[loot("tea"), foes("rat")]), "target", "change") == ["cy"]


@pytest.mark.parametrize(
    ("target", "use", "expected"),
    [
        ("ally", "before-battle", "cy>cy"),
        ("ally", "in-battle", "ada>cy"),
        ("self", "in-battle", "ada>ada"),
        ("enemy", "before-battle", "ada>ogre"),
        ("enemy", "in-battle", "ada>ogre"),
        ("all-enemies", "before-battle", "ada>bat ada>ogre"),
        ("all-allies", "in-battle", "ada>ada ada>cy"),
    ],
)
def test_who_self_and_target_are(target, use, expected):
    level = scene(
        item("dust", damage(1), target=target, use=use) + character("bo", life=0) + character("cy", life=5),
        party="bo ada cy",
        rooms=[loot("dust"), foes("bat ogre")],
        item_recipient="lowest:life",
        hero_targeting="highest:life",
        max_turns=1,
    )
    assert " ".join(f"{it.actor}>{it.target}" for it in events(level, "damage") if it.item) == expected


def test_an_item_for_the_dead_waits_for_a_death():
    feather = item("feather", revive("50%"), target="dead-ally", use="on-entry")
    trap = when("cleared", damage(99, who="allies", if_="target.attack = 0"))
    level = scene(feather, party="ada bo", rooms=[loot("feather", count=2), trap, ""])
    assert figures(level, "hero.bo.life", "item.feather.used") == (10, 1)


def test_an_item_for_enemies_waits_for_some():
    bomb = item("bomb", damage(1), target="enemy", use="on-entry on-pickup")
    assert column(scene(bomb, rooms=[loot("bomb"), "", foes("rat")]), "place", "use") == ["3"]


def test_in_battle_a_potion_is_for_the_wounded_and_takes_the_turn():
    potion = item("potion", heal(5), use="in-battle") + character("ada", carry("potion", count=2))
    level = scene(potion, character("rat", when("turn", damage(3, who="enemies"), once=True), life=2))
    assert deeds(level) == "attack potion attack"


def test_a_turn_tries_items_then_own_actions_then_worn_ones_by_slot():
    level = scene(
        *(action(id, note(id), cooldown=9) for id in ("own", "hat", "ring")),
        *(item(id, can(id), slot=id) for id in ("hat", "ring")),
        *(item(id, note(id), use="in-battle") for id in ("new", "old")),
        character("ada", can("own"), *map(carry, ("ring", "hat", "old", "new"))),
    )
    assert deeds(level) == "old new own hat ring attack"


def test_foes_use_nothing_from_the_bag():
    level = scene(item("tea", note("tea"), use="in-battle"), rooms=[loot("tea"), foes("rat")], foes_first=True)
    assert column(level, "actor", "use") == ["ada"]


def test_what_heroes_carry_is_picked_up_at_the_start():
    level = scene(sword("axe", 2), character("bo", carry("axe")), party="ada bo", rooms=[""])
    assert (dressing(level), figures(level, "item.axe.used", "item.axe.found")) == ("bo+axe", (1, 0))


@pytest.mark.parametrize(("use", "expected"), [("before-battle", "2"), ("on-pickup", "1")])
def test_what_arrives_during_the_preconflict_waits(use, expected):
    items = item("box", give("tea")) + item("tea", change("xp", by=1), use=use) + character("ada", carry("box"))
    level = scene(items, rooms=[foes("rat")] * 2)
    assert [it.place for it in events(level, "use") if it.item == "tea"] == [expected]


def test_a_piece_replaces_only_a_lower_rank():
    swords = sword("knife", 1) + sword("axe", 3) + sword("mace", 2, rank=3)
    level = scene(swords, rooms=[loot(id) for id in ("knife", "axe", "mace", "knife")])
    assert (dressing(level), figures(level, "hero.ada.attack")) == ("ada+knife ada-knife ada+axe", (4,))


def test_an_empty_slot_takes_any_rank_and_slots_are_apart():
    level = scene(sword("stick", -1), sword("ring", 5, slot="finger"), rooms=[loot("stick") + loot("ring")])
    assert figures(level, "hero.ada.attack") == (5,)


def test_a_displaced_piece_is_handed_down_at_once():
    level = scene(sword("knife", 1), sword("axe", 3), party="ada bo", rooms=[loot("knife"), loot("axe")])
    assert dressing(level) == "ada+knife ada-knife ada+axe bo+knife"
    assert figures(level, "item.knife.used", "item.knife.found") == (2, 1)


def test_a_displaced_piece_waits_for_its_own_occasion():
    swords = sword("knife", 1, use="before-battle") + sword("axe", 3)
    level = scene(swords, party="ada bo", rooms=[loot("knife"), foes("rat") + loot("axe"), "", foes("rat")])
    assert [it.place for it in events(level, "wear") if it.actor == "bo"] == ["4"]


def test_a_change_of_armour_does_not_kill():
    suits = (item(f"suit{n}", change("life", by=10 * n), slot="body", rank=n, use="on-pickup") for n in (1, 2))
    level = scene(*suits, rooms=[loot("suit1") + when("cleared", damage(25)), loot("suit2")])
    assert figures(level, "victory", "hero.ada.life") == (1, 15)


def test_a_pieces_change_is_rolled_once_and_taken_back_whole():
    level = scene(sword("knife", "1..1000", rank=0), sword("axe", 3), rooms=[loot("knife"), loot("axe")])
    assert figures(level, "hero.ada.attack") == (4,)


def test_actions_and_triggers_hold_only_while_worn():
    wand = item("wand", can("zap"), when("battle-won", note("glow")), slot="hand") + action("zap", damage(1))
    level = scene(wand, sword("axe", 3), rooms=[foes("rat") + loot("wand"), foes("rat") + loot("axe"), foes("rat")])
    assert (deeds(level), notes(level)) == ("attack zap attack", "glow")


def test_what_is_worn_counts_for_has_and_requires():
    hall = place("hall", loot("axe"), when("cleared", note("has", "has('axe') + 10")), way("vault"))
    level = scene(sword("axe", 3), hall, place("vault", requires="axe"))
    assert (notes(level), route(level)) == ("has=11", "hall vault")


@pytest.mark.parametrize(("count", "attack"), [(1, 1), (2, 4)])
def test_a_lock_consumes_from_the_bag_and_then_what_is_worn(count, attack):
    hall = place("hall", loot("axe", count=count), way("vault"))
    level = scene(sword("axe", 3), hall, place("vault", requires="axe", consumes=True))
    assert figures(level, "victory", "hero.ada.attack") == (1, attack)


def test_the_dead_keep_what_they_wear():
    bo = character("bo", carry("axe"), when("battle-start", damage(99)))
    level = scene(sword("axe", 3), bo, metric("axes", value="has('axe')"), party="ada bo")
    assert figures(level, "hero.bo.attack", "hero.ada.attack", "axes") == (3, 1, 1)


def test_a_foe_wears_and_uses_what_it_carries_whatever_its_use():
    items = sword("axe", 3), item("tea", change("attack", by=10), use="in-battle"), sword("bow", 50, if_="false")
    rat = character("rat", *map(carry, ("axe", "tea", "bow")))
    level = scene(*items, rat, metric("axes", value="has('axe')"), foes_first=True)
    assert blows(level) == "rat>ada:13 ada>rat:1"
    assert figures(level, "axes", "item.axe.used", "item.tea.used") == (0, 0, 0)


def test_a_foe_keeps_the_best_piece_for_a_slot():
    rat = character("rat", *map(carry, ("knife", "axe", "knife")))
    level = scene(sword("knife", 1), sword("axe", 3), rat, metric("knives", value="has('knife')"), foes_first=True)
    assert (blows(level), figures(level, "knives")) == ("rat>ada:3 ada>rat:1", (0,))


def test_no_more_items_are_used_once_the_party_is_leaving():
    level = scene(item("smoke", go(3)), rooms=[loot("smoke", count=3), foes("rat"), ""])
    assert figures(level, "item.smoke.used") == (1,)


def test_a_piece_that_killed_its_wearer_holds_whole_after_a_revival():
    ring = item("ring", change("life", by=-30), change("attack", by=5), slot="finger", use="on-pickup")
    assert figures(scene(ring, when("wiped", revive()), rooms=[loot("ring")]), "hero.ada.attack") == (6,)


def test_an_item_that_heals_its_user_waits_for_the_user_to_be_wounded():
    flask = item("flask", heal(5, who="self"), use="in-battle")
    hurt = character("bo", carry("flask"), life=10, max_life=20)
    level = scene(flask, hurt, party="ada bo", rooms=[foes("ogre")], max_turns=4)
    assert (deeds(level, "ada"), deeds(level, "bo")) == ("attack", "flask")
