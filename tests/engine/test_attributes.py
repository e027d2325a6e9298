"""Declared, live and shared attributes; `like`, `extends` and `base`."""

import pytest
from support.scenes import (
    action,
    apply,
    attribute,
    blows,
    can,
    carry,
    change,
    character,
    column,
    damage,
    foes,
    item,
    loot,
    metric,
    note,
    notes,
    place,
    scene,
    status,
    when,
)
from support.worlds import about, events, figures, play, problems, tag


def test_a_default_is_a_formula_that_may_read_self():
    level = scene(attribute("focus", default="self.life / 4"), character("bo", focus=1), party="ada bo")
    assert figures(level, "hero.ada.focus", "hero.bo.focus", "hero.ada.mana") == (5, 1, 0)


def test_values_are_rolled_once_and_in_the_order_written():
    level = scene('<character id="ada" mana="1..9" xp="self.mana * 2" life="self.xp + self.mana"/>', rooms=[""])
    heroes = play(level, 200).heroes
    assert set(heroes.mana) == set(range(1, 10))
    assert list(heroes.xp) == list(heroes.mana * 2)
    assert list(heroes.life) == list(heroes.max_life) == list(heroes.mana * 3)


def test_defaults_and_inherited_values_wait_for_what_they_read():
    level = scene(
        attribute("aura", default="self.focus + 1") + attribute("focus", default="self.mana * 2"),
        '<character id="mage" life="self.aura * 10" xp="self.life + 1"/><character id="ada" like="mage" mana="3"/>',
        rooms=[""],
    )
    assert figures(level, "hero.ada.aura", "hero.ada.life", "hero.ada.xp") == (7, 70, 71)


def test_a_live_attribute_is_rolled_at_every_read():
    jab = action("attack", damage("10 * self.weapon + self.weapon"))
    level = scene(attribute("weapon", live=True), jab, character("ada", weapon="d2"), character("rat", life=5000))
    hits = {it.amount for it in events(level, "damage") if it.actor == "ada"}
    assert {it.amount for it in events(level, "damage") if it.actor == "rat"} == {0}
    assert hits == {11, 12, 21, 22}


@pytest.mark.parametrize(("effect", "expected"), [(change("attack", by=5), 17), (change("attack", to=5), 11)])
def test_changes_add_on_top_of_a_live_attribute(effect, expected):
    """It reads 6 at the change, and its formula then rises by 6."""
    ada = character("ada", when("battle-start", effect, change("xp", by=3)), xp=3, attack="self.xp * 2")
    assert column(scene(attribute("attack", live=True), ada), "amount", "damage") == [expected]


def test_a_live_defense_and_agility_follow_the_battle():
    level = scene(
        attribute("defense", live=True) + attribute("agility", live=True),
        character("ada", attack=9, agility=3),
        character("rat", life=16, defense="turn", agility="self.max_life - self.life"),
        battle="rounds",
    )
    turns = [(it.actor, it.amount) for it in events(level, "damage", "wait")]
    assert turns == [("ada", 8), ("rat", None), ("rat", None), ("ada", 5), ("rat", None), ("ada", 3)]


def test_a_live_attribute_reads_the_party_the_bag_and_the_visits():
    morale = attribute("morale", live=True, default="100 * party.alive + 10 * has('flag') + visits('1')")
    level = scene(morale, item("flag"), party="ada bo", rooms=[loot("flag", count=3)])
    assert figures(level, "place.1.bo.morale", "hero.bo.morale") == (201, 231)


def test_a_group_sums_a_live_attribute_over_the_living():
    level = scene(
        attribute("power", live=True, default="self.max_life + 1"),
        character("cy", life=0, max_life=7),
        character("ada", when("battle-start", note("allies", "allies.power"), note("enemies", "enemies.power"))),
        party="ada bo cy",
    )
    assert notes(level) == "allies=42 enemies=2"


def test_a_shared_attribute_starts_at_the_members_sum_and_is_read_once():
    level = scene(
        attribute("gold", shared=True, default=5),
        character("ada", when("battle-start", note("party", "party.gold"), note("allies", "allies.gold")), gold=30),
        character("bo", when("battle-start", note("self", "self.gold"))),
        character("rat", when("battle-start", note("enemies", "enemies.gold"))),
        party="ada bo cy",
    )
    assert notes(level) == "party=40 allies=40 self=40 enemies=40"


def test_a_member_without_life_brings_its_share():
    assert figures(scene(character("mule", gold=7), character("ada", gold=1), party="mule ada"), "hero.ada.gold") == (
        8,
    )


def test_each_foe_has_its_own_shared_attribute():
    rat = character("rat", when("battle-start", change("gold", by=1), note("sum", "allies.gold")), gold=10)
    level = scene(rat, rooms=[foes("rat rat")])
    assert (notes(level), figures(level, "hero.ada.gold")) == ("sum=21 sum=22", (0,))


@pytest.mark.parametrize(
    ("deed", "gold"),
    [
        (action("a", change("gold", by=1, who="allies")), 1),
        (action("a", change("gold", by=1), target="all-allies"), 1),
        (action("a", change("gold", by=1), change("gold", by=10), target="all-allies"), 11),
        (action("a", change("gold", by=1), target="all-allies", times=2), 2),
        (action("a", change("gold", by="target.xp", if_="target.xp > 0"), target="all-allies"), 5),
        (action("a", change("gold", by=1, who="self"), target="all-enemies"), 1),
    ],
)
def test_a_shared_attribute_is_changed_once_per_effect(deed, gold):
    heroes = character("ada", can("a")) + character("bo", xp=5) + character("cy", xp=7)
    level = scene(deed, heroes, party="ada bo cy", rooms=[foes("rat rat")], max_turns=1)
    assert figures(level, "hero.ada.gold", "hero.cy.gold") == (gold, gold)


def test_the_chance_of_a_shared_change_is_rolled_once():
    level = scene(party="ada bo cy", rooms=[when("enter", change("gold", by=1, chance="30%"), target="all-allies")])
    assert play(level, 4000, record=0)["hero.ada.gold"].value == about(0.3, 4000)


def test_a_trigger_that_fires_for_each_hero_changes_a_shared_attribute_each_time():
    level = scene(when("battle-won", change("gold", by=1), side="heroes"), party="ada bo cy")
    assert figures(level, "hero.ada.gold") == (3,)


def test_a_shared_attribute_changes_for_the_dead_too():
    bo = character("bo", when("battle-start", damage(99)), when("death", change("gold", by=4), change("xp", by=4)))
    assert figures(scene(bo, party="ada bo"), "hero.ada.gold", "hero.bo.xp") == (4, 0)


def test_a_timed_change_of_a_shared_attribute_is_taken_back_once():
    level = scene(character("ada", when("battle-start", change("gold", by=4, who="allies", battles=1))), party="ada bo")
    assert figures(level, "place.1.bo.gold", "hero.bo.gold") == (4, 0)


def test_like_inherits_and_its_own_values_and_children_come_first():
    level = scene(
        character("folk", when("battle-start", note("folk")), life=5, attack=2, defense=3),
        character("elf", when("battle-start", note("elf")), like="folk", attack=4),
        character("eve", when("battle-start", note("eve")), like="elf", life=7),
        party="eve",
    )
    assert notes(level) == "eve elf folk"
    assert figures(level, *(f"hero.eve.{it}" for it in ("life", "max_life", "attack", "defense"))) == (7, 7, 4, 3)


def test_like_works_on_items():
    items = item("tea", note("tea"), use="on-pickup") + item("chai", note("chai"), like="tea")
    assert notes(scene(items, rooms=[loot("chai")])) == "chai tea"


def test_extends_adds_values_and_its_children_go_last_wherever_it_stands():
    level = scene(
        character("eve", when("battle-start", note("added")), extends=True, attack=3),
        character("eve", when("battle-start", note("own")), life=5, attack=1),
        character("twin", like="eve"),
        party="twin",
    )
    assert (notes(level), blows(level)) == ("own added", "twin>rat:3")


def test_extends_works_on_every_kind_of_definition():
    level = scene(
        item("tea", note("item")) + item("tea", note("item2"), extends=True),
        action("hex", apply("hex")) + action("hex", note("action2"), extends=True, cooldown=9),
        status("hex") + status("hex", when("turn", note("status2")), extends=True, turns=1),
        tag("team", '<member ref="rat"/>', id="t") + tag("team", '<member ref="bat"/>', id="t", extends=True),
        place("a", tag("foe", team="t")) + place("a", when("cleared", note("place2")), extends=True),
        character("ada", can("hex"), carry("tea")),
    )
    assert (notes(level), blows(level)) == ("item item2 action2 status2 place2", "ada>rat:1 ada>bat:1")


def test_base_is_the_definitions_value_whatever_has_happened():
    level = scene(
        character("imp", like="bat", attack="self.life * 3"),
        character("bat", life=4),
        character("ada", when("battle-start", change("life", by=9), note("ada", "base('ada', 'life')"))),
        when("battle-won", note("imp", "base('imp', 'attack')"), note("max", "base('imp', 'max_life')")),
    )
    assert notes(level) == "ada=20 imp=12 max=4"


def test_base_rolls_its_dice_afresh():
    same = metric("same", value="base('bat', 'life') = base('bat', 'life')")
    assert play(scene(character("bat", life="d4"), same), 4000, record=0)["same"].value == about(0.25, 4000)


def test_a_hero_cannot_read_the_last_run_through_a_live_attribute():
    level = scene(
        attribute("power", live=True, default="party.gold"),
        character("ada", life="self.power + 5"),
        when("battle-won", change("gold", by=10)),
    )
    assert "self.power reads the run" in problems(level)[0].message


def test_a_live_attribute_that_only_a_metric_reads_stops_no_job():
    mood = attribute("mood", live=True, default="party.life / party.alive")
    assert figures(scene(mood, rooms=[when("enter", damage(99))]), "defeat", "hero.ada.mood") == (1, None)
