"""Random formulas, over values that only a run knows, against the same formulas in Python."""

import itertools
import math
from typing import NamedTuple

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.scenes import action, attribute, can, change, character, column, foes, let, scene
from support.worlds import play, tag

import pegasus

# Each form, and its meaning in Python, which is as lazy.
FORMS = {
    **{f"({{0}} {sign} {{1}})": f"({{0}} {sign} {{1}})" for sign in "+-*/"},
    **{f"({{0}} {sign} {{1}})": f"float({{0}} {sign} {{1}})" for sign in ("==", "!=", "<", "<=", ">", ">=")},
    **{f"({{0}} {word} {{1}})": f"float(bool({{0}} {word} {{1}}))" for word in ("and", "or")},
    **{form: form for form in ("min({0}, {1})", "max({0}, {1}, {2})", "min({0}, {1}, {2})", "abs({0})", "(-{0})")},
    "(not {0})": "float(not {0})",
    "({0} > 0)": "float({0} > 0)",
    "(not ({0} and {1}) or {2})": "float(bool(not ({0} and {1}) or {2}))",
    "(({0} or {1}) and not {2})": "float(bool(({0} or {1}) and not {2}))",
    "({0} // {1})": "math.floor({0} / {1})",
    "({0} - (0..0))": "{0}",
    "clamp({0}, -1, 2)": "min(max({0}, -1), 2)",
    "if({0}, {1}, {2})": "({1} if {0} else {2})",
    "if({0} > {1}, {2}, 4)": "({2} if {0} > {1} else 4)",
    "pick({0}, 5, 0, -2)": "[5, 0, -2][int(min(max({0}, 1), 3)) - 1]",
    "pick({0}, {1}, 6, {2})": "[lambda: {1}, lambda: 6, lambda: {2}][int(min(max({0}, 1), 3)) - 1]()",
}
NAMES = {
    "self.mana": "mana",
    "self.xp": "xp",
    "target.mana": "3",
    "target.xp": "0",
    "self.spare": "(mana - xp if xp else 0.5)",  # live
    "target.spare": "0.5",
    "either": "float(bool(mana or xp > 0))",  # a param
    "half": "(mana / 2)",  # a let
    "enemies.alive": "1",
    "(1 / self.xp)": "(1 / xp)",
    "0": "0",
    "2": "2",
}
DEFINITIONS = (
    attribute("spare", live=True, default="if(self.xp, self.mana - self.xp, 0.5)"),
    tag("param", id="either", value="self.mana or self.xp > 0"),
    character("ogre", mana=3),
)
HEROES = {f"hero{at}": {"mana": mana, "xp": xp} for at, (mana, xp) in enumerate([(0, 0), (2, 0), (0, -1), (3, 2)])}


class Formula(NamedTuple):
    text: str
    python: str

    def value(self, hero):
        """None if it divides by zero."""
        try:
            return eval(self.python, {"math": math, **HEROES[hero]})
        except ZeroDivisionError:
            return None


def grow(dice, depth=4):
    if dice.random() > depth / 3.5:
        return Formula(*dice.choice(list(NAMES.items())))
    text, python = dice.choice(list(FORMS.items()))
    parts = [grow(dice, depth - 1) for _ in range(3)]
    return Formula(text.format(*(it.text for it in parts)), python.format(*(it.python for it in parts)))


def world_with_effects(effects, *content):
    """Each hero runs its effects once, against the ogre."""
    return scene(
        *DEFINITIONS,
        *content,
        *(action(hero, let("half", value="self.mana / 2"), *own) for hero, own in effects.items()),
        *(character(hero, can(hero), life=1, **HEROES[hero]) for hero in effects),
        party=" ".join(effects),
        rooms=[foes("ogre")],
        battle="phases",
        max_turns=len(effects),
    )


@settings(max_examples=max(10, settings.default.max_examples // 10))
@given(st.randoms(use_true_random=True))
def test_formulas_as_values_and_as_conditions(dice):
    formulas = [grow(dice) for _ in range(40)]
    effects, expected = {hero: [] for hero in HEROES}, {}
    for hero, (at, formula) in itertools.product(HEROES, enumerate(formulas)):
        if (value := formula.value(hero)) is not None:
            effects[hero].append(change(f"value{at}", who="self", to=formula.text))
            effects[hero].append(change(f"holds{at}", who="self", to=1, if_=formula.text))
            expected[hero, f"value{at}", formula.text] = pytest.approx(value)
            expected[hero, f"holds{at}", formula.text] = bool(value)
    result = play(
        world_with_effects(effects, *(attribute(f"{use}{at}") for use in ("value", "holds") for at in range(40))),
        record=0,
    )
    assert {key: result[f"hero.{key[0]}.{key[1]}"].value for key in expected} == expected


@settings(max_examples=max(10, settings.default.max_examples // 10))
@given(st.randoms(use_true_random=True))
def test_a_division_by_zero_that_is_reached_stops_the_job(dice):
    formula = next(it for it in iter(lambda: grow(dice), None) if it.value("hero1") is None)
    with pytest.raises(pegasus.RunError, match="by zero"):
        play(world_with_effects({"hero1": [change("mana", to=1, if_=formula.text)]}))


SUMMANDS = {"self.mana": [2], "target.mana": [3], "1.5": [1.5], "d2": [1, 2], "(0..2)": [0, 1, 2], "(3..4)": [3, 4]}
SUMS = st.lists(st.tuples(st.sampled_from("+-"), st.sampled_from(list(SUMMANDS))), min_size=1, max_size=2)


@settings(max_examples=max(20, settings.default.max_examples // 5))
@given(SUMS, SUMS)
@example([("+", "(0..2)")], [("+", "(0..2)")])
def test_a_strike_deals_every_total_of_its_bonuses_and_no_other(attack_bonus, defense_bonus):
    def written(terms):
        return " ".join(sign + term for sign, term in terms).removeprefix("+")

    def totals(terms):
        faces = ([face if sign == "+" else -face for face in SUMMANDS[term]] for sign, term in terms)
        return set(map(sum, itertools.product(*faces)))

    level = scene(
        character("ada", attack=50, mana=2),
        character("ogre", life=1e6, defense=7, mana=3, agility=0),
        rooms=[foes("ogre")],
        battle="active-time",
        attack_bonus=written(attack_bonus),
        defense_bonus=written(defense_bonus),
        max_turns=1500,
    )
    expected = {50 + more - 7 - less for more in totals(attack_bonus) for less in totals(defense_bonus)}
    assert set(column(level, "amount", "damage")) == expected


@pytest.mark.parametrize("count", [2, 20, 21])
def test_a_written_number_of_dice_rolls_as_one_that_the_run_works_out(count):
    def blows(bonus):
        ada, ogre = character("ada", mana=count), character("ogre", life=1e6, agility=0)
        level = scene(ada, ogre, rooms=[foes("ogre")], battle="active-time", attack_bonus=bonus, max_turns=50)
        return list(column(level, "amount", "damage"))

    written = blows(f"{count}d6")
    assert len(set(written)) > 5
    assert written == blows("dice(self.mana, 6)")
