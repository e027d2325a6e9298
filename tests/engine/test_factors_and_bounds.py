import pytest
from support.scenes import apply, attribute, change, character, cure, foes, note, notes, scene, status, when
from support.worlds import figures, tag

import pegasus

READ = note("x", "self.x + 100")


def readings(declared, *effects, content="", x=8):
    """Ada runs the effects as the battle starts, and reads x after each."""
    steps = when("battle-start", *(effect + READ for effect in effects))
    told = notes(scene(declared, content, character("ada", steps, x=x)))
    return [int(word.removeprefix("x=")) - 100 for word in told.split()]


def test_factors_multiply_the_sum_whenever_its_parts_came():
    held = status("double", change("x", multiply=2), stacks=2) + status("more", change("x", by=2))
    steps = apply("double"), apply("more"), apply("double"), change("x", by=1), cure("more"), cure("double")
    assert readings(attribute("x"), *steps, content=held) == [16, 20, 40, 44, 36, 9]


def test_a_factor_of_0_is_taken_back_too():
    held = status("nil", change("x", multiply=0)) + status("third", change("x", multiply="1 / 3"))
    steps = apply("nil"), apply("third"), cure("nil"), cure("third")
    assert readings(attribute("x"), *steps, content=held, x=9) == [0, 0, 3, 9]


def test_a_plain_effect_multiplies_or_sets_the_sum():
    steps = apply("double"), change("x", multiply=3), change("x", to=5), cure("double")
    assert readings(attribute("x"), *steps, content=status("double", change("x", multiply=2))) == [16, 48, 10, 5]


def test_a_factor_holds_on_a_live_attribute():
    steps = apply("double"), change("mana", by=3)
    held = status("double", change("x", multiply=2))
    assert readings(attribute("x", live=True), *steps, content=held, x="self.mana + 1") == [2, 8]


def test_what_a_bound_cuts_off_is_lost():
    steps = change("x", by=70), change("x", by=-3), change("x", by=-70), change("x", by=1), change("x", to=50)
    assert readings(attribute("x", min=0, max=10), *steps) == [10, 7, 0, 1, 10]


def test_a_change_that_is_taken_back_leaves_no_trace_at_a_bound():
    held = status("up", change("x", by=5)) + status("down", change("x", by=-50))
    steps = apply("up"), change("x", by=1), cure("up"), apply("down"), cure("down")
    assert readings(attribute("x", min=0, max=10), *steps, content=held) == [10, 10, 9, 0, 9]


def test_what_a_status_lends_can_be_spent_only_once():
    steps = apply("up"), change("x", by=-12), cure("up"), change("x", by=2)
    assert readings(attribute("x", min=0), *steps, content=status("up", change("x", by=5))) == [13, 1, 0, 2]


def test_a_bound_may_be_a_formula_and_holds_from_the_start():
    declared = attribute("x", max="self.cap") + attribute("cap", default=5)
    steps = change("cap", by=20), change("x", by=99), change("cap", to=10), change("x", by=-1)
    assert readings(declared, *steps) == [5, 25, 10, 9]


def test_a_timed_change_of_a_bounded_purse_is_taken_back():
    ada = character("ada", when("battle-start", change("gold", by=9, battles=1)), gold=4)
    level = scene(attribute("gold", shared=True, max=10), ada, character("bo", gold=4), party="ada bo")
    assert figures(level, "hero.bo.gold") == (8,)


def test_the_strike_and_the_log_see_a_factor():
    fury = status("fury", change("attack", multiply=2.5)) + when("battle-start", apply("fury"), side="heroes")
    told = str(pegasus.replay(scene(fury, character("ada", attack=20), rooms=[foes("ogre")]), 1))
    assert "ada gains 30 attack: now 50." in told
    assert "ada strikes ogre for 50" in told
    assert "ada loses 30 attack: now 20." in told


@pytest.mark.parametrize("hero", ["ada", "bo"])
def test_each_run_starts_without_the_factors_of_the_last(hero):
    curse = status("curse", change("attack", multiply=2), lasts="run") + when("battle-start", apply("curse"))
    level = scene(curse, character("bo", attack=1), tag("metric", id="m", value=1), party="ada bo")
    assert pegasus.run(level, runs=5, reports=False)[f"hero.{hero}.attack"].value == 2
