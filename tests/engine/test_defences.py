"""What stands between a blow and life: types, resistances and `before-hurt`. And what triggers know of a blow."""

import pytest
from support.scenes import (
    absorb,
    action,
    apply,
    attribute,
    blows,
    can,
    change,
    character,
    column,
    damage,
    foes,
    heal,
    note,
    notes,
    resist,
    scene,
    status,
    when,
)
from support.worlds import about, figures, play, tag

import pegasus


def blasted(*content, blast=None, **settings):
    """Ada takes one turn, and blasts the ogre."""
    spell = action("blast", blast or damage(40, type="fire magic")) + character("ada", can("blast"))
    return scene(spell, *content, rooms=[foes("ogre")], max_turns=1, **settings)


def test_resistances_come_before_damage_taken_and_that_before_shields():
    ogre = character("ogre", resist("fire", factor="50%"), when("before-hurt", absorb("amount / 4")))
    assert blows(blasted(ogre, damage_taken="amount - 4")) == "ada>ogre:12"


def test_each_resist_counts_once_for_a_blow_with_any_of_its_types():
    ogre = character("ogre", resist("fire magic", factor=0.5), resist("MAGIC", factor=3), resist("ice", factor=0))
    assert blows(blasted(ogre)) == "ada>ogre:60"


def test_a_factor_reads_the_bearer_and_the_dealer_and_each_stack_counts():
    wet = status("wet", resist("fire", factor="target.life / self.life"), stacks=2)
    ogre = character("ogre", when("battle-start", apply("wet"), apply("wet")), life=40)
    assert blows(blasted(wet, ogre)) == "ada>ogre:10"


@pytest.mark.parametrize(("factor", "share"), [("50%", 0.15), ("200%", 0.6), ("900%", 1), (0, 0)])
def test_a_resistance_scales_the_chance_of_a_status(factor, share):
    ogre = character("ogre", resist(status="ill", factor=factor))
    result = play(blasted(status("ill"), ogre, blast=apply("ill", chance="30%")), 4000, record=0)
    assert result["status.ill.applied"].value == about(share, 4000)


def test_the_log_tells_of_a_status_that_was_resisted():
    level = blasted(status("ill"), character("ogre", resist(status="ill", factor=0)), blast=apply("ill"))
    assert "ada uses blast on ogre.\n           ogre resists ill.\n" in str(pegasus.replay(level, 1))


def test_a_second_shield_sees_what_is_left_and_is_spared_if_nothing_is():
    shields = [when("before-hurt", absorb(25), note("held", "amount")) for _ in range(3)]
    level = blasted(character("ogre", *shields, when("hurt", note("hurt"))))
    assert notes(level) == "held=40 held=15"
    assert figures(level, "hero.ada.dealt") == (0,)
    told = str(pegasus.replay(level, 1))
    assert "ada uses blast on ogre.\n" in told
    assert "[before-hurt] ogre absorbs 15 damage." in told


def test_a_shield_also_stops_the_damage_of_a_trigger():
    ogre = character("ogre", when("hurt", damage(5, who="target")))
    assert blows(blasted(ogre, when("before-hurt", absorb(2)))) == "ada>ogre:38 ogre>ada:3"


def test_the_damage_of_a_shield_sets_off_no_other_shield():
    level = blasted(when("before-hurt", damage(1, who="target", type="ice"), absorb("10 * is('fire')")))
    assert blows(level) == "ogre>ada:1 ada>ogre:30"


def test_a_blow_does_not_land_on_one_whom_its_own_shield_has_killed():
    level = blasted(character("ogre", when("before-hurt", change("life", to=0))))
    assert (blows(level), column(level, "target", "death")) == ("", ["ogre"])


def test_is_and_overkill_outlast_the_blows_that_a_trigger_deals():
    hit = when("hit", damage(1, type="ice"), note("over", "overkill"), note("fire", if_="is('fire') and not is('ice')"))
    level = blasted(character("ogre", life=33), hit, damage_taken="amount + 2 * is('magic')")
    assert notes(level) == "over=9 fire"


def test_a_worlds_own_names_win():
    hit = when("hit", tag("let", name="overkill", value=5, **{"if": "false"}), note("let", "overkill + 2"))
    own = tag("param", id="battle_round", value=7) + when("turn", note("round", "battle_round"))
    assert notes(blasted(character("ogre", life=1), hit, own)) == "round=7 let=2"


def nova(*content, effect=None):
    spell = action("nova", effect or damage(5), target="all-enemies", simultaneous=True) + character("ada", can("nova"))
    return scene(spell, *content, rooms=[foes("rat bat")])


def test_simultaneous_blows_fire_their_triggers_in_order_once_all_have_landed():
    told = [when(event, note(event, "enemies.alive + allies.alive + 1")) for event in ("hit", "hurt", "kill", "death")]
    assert notes(nova(*told)) == " ".join(["hit=2 hurt=2 kill=2 death=2"] * 2)


def test_a_simultaneous_change_of_life_waits_too():
    level = nova(when("death", note("left", "allies.alive + 2")), effect=change("life", to=0))
    assert notes(level) == "left=2 left=2"


def test_max_life_can_follow_a_level():
    declared = attribute("max_life", live=True) + attribute("level", default=1)
    ada = character("ada", when("kill", change("level", by=2), heal(99)), life=5, max_life="10 * self.level")
    level = scene(declared, ada, character("bo", when("battle-start", damage(7), heal(99))), party="ada bo")
    assert figures(level, "hero.ada.life", "hero.ada.max_life", "hero.bo.life") == (30, 30, 20)
