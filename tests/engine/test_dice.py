"""Dice with modifiers, against icepool's exact odds, and rounding."""

import numpy as np
import pytest
from icepool import Die, d
from scipy.stats import chisquare
from support.worlds import ADA, ARENA, battle, figures, play, problems, tag, world

import pegasus
from pegasus.world.formula.parser import parse
from pegasus.world.ranges import range_of

RUNS = 10_000


def passing(die, test):
    return die.map(lambda face: int(test(face)))


EXACT = {
    "4d6kh3": d(6).highest(4, 3),
    "4D6K3": d(6).highest(4, 3),
    "4d6dl1": d(6).highest(4, 3),
    "2d20kl": d(20).lowest(2, 1),
    "3d6dh1": d(6).lowest(3, 2),
    "d6!": d(6).explode(depth=12),
    "2d4! + 1": 2 @ d(4).explode(depth=12) + 1,
    "2d6ro1": 2 @ d(6).reroll([1], depth=1),
    "2d6ro<3": 2 @ d(6).reroll([1, 2], depth=1),
    "2d6ro>=5": 2 @ d(6).reroll([5, 6], depth=1),
    "4d6r1": 4 @ Die([2, 3, 4, 5, 6]),
    "2d6r3": 2 @ Die([1, 2, 4, 5, 6]),
    "d6r>4!": d(4),
    "4d6kh3r<=2": Die([3, 4, 5, 6]).highest(4, 3),
    "3d4ro1!kl2": d(4).reroll([1], depth=1).explode(depth=12).lowest(3, 2),
    "5d10cs>=7": 5 @ passing(d(10), lambda face: face >= 7),
    "4d6cs6": 4 @ passing(d(6), lambda face: face == 6),
    "3d6cs<3": 3 @ passing(d(6), lambda face: face < 3),
    "3d6!cs>8": 3 @ passing(d(6).explode(depth=12), lambda face: face > 8),
    "2d6kl1cs>3": passing(d(6).lowest(2, 1), lambda face: face > 3),
    "d%": d(100),
    "2d%kh1": d(100).highest(2, 1),
    "4dF": 4 @ Die([-1, 0, 1]),
    "5d10>=30": passing(5 @ d(10), lambda total: total >= 30),
    "d6!=6": passing(d(6), lambda face: face != 6),
}


@pytest.mark.parametrize("roll", EXACT)
def test_a_roll_has_its_exact_odds(roll):
    rolled = play(battle({"ada": {"life": 1, "attack": roll}}, {}), RUNS).heroes.attack.to_numpy()
    outcomes, expected = np.array(EXACT[roll].outcomes()), RUNS * np.array(EXACT[roll].probabilities(), float)
    seen, (low, high) = np.array([np.sum(rolled == outcome) for outcome in outcomes]), range_of(parse(roll))
    assert seen.sum() == RUNS
    assert low <= outcomes.min() <= outcomes.max() <= high
    # The test needs at least five in each class, so rare outcomes join the commonest.
    classes = np.where(expected < 5, expected.argmax(), np.arange(len(outcomes)))
    seen, expected = (np.bincount(classes, counts)[np.unique(classes)] for counts in (seen, expected))
    assert chisquare(seen, expected).pvalue > 1e-4


@pytest.mark.parametrize(
    ("roll", "message"),
    [
        ("d1!", "would explode without end"),
        ("d6r<6!", "would explode without end"),
        ("d6r<7", "every face would be rerolled"),
        ("d6ro7", "no such face"),
        ("2d6kh3", "no more than it has"),
        ("2d6dl2", "at least one of its dice"),
        ("4d6kh3dl1", "only one modifier of each kind"),
        ("d6!!", "only one modifier of each kind"),
        ("10001d6kh1", "1 to 10,000 dice"),
        ("4d6 kh3", "with no space, in kh3"),
        ("4d6x", "with no space, in kh3"),
        ("d6 !", "for exploding dice write d6!"),
        ("d %", "write d% with no space"),
    ],
)
def test_mistakes(roll, message):
    [problem] = problems(battle({"ada": {"life": 1, "attack": roll}}, {}))
    assert message in problem.message


def test_a_constant_cannot_roll_a_pool():
    [problem] = problems(world(ADA, ARENA, max_turns="4d6kh3"))
    assert "cannot roll dice" in problem.message


def test_a_worlds_own_names_win_over_dice():
    own = '<param id="df" value="7"/><param id="d6r" value="1"/><attribute id="d4kh" default="20"/>'
    level = battle({"ada": {"life": 1, "attack": "df + (d6r<3) + self.d4kh"}}, {}, own)
    assert figures(level, "hero.ada.attack") == (28,)


@pytest.mark.parametrize(
    ("roll", "warning"),
    [
        ("5d10>=7", "write 5d10cs>=7"),
        ("5d10!cs>=8", "never makes more"),
        ("2d6!>5", "only on its highest face"),
        ("2d6>=7", ""),
        ("d6>=3", ""),
    ],
)
def test_validate_warns_of_a_pool_that_is_not_counted(roll, warning):
    faults = pegasus.validate(battle({"ada": {"life": 1, "attack": roll}}, {}))
    assert [warning in fault.message for fault in faults] == [True] * bool(warning)


ROUNDED = {
    "floor(100 * 115% * #)": 115,
    "ceil(100 * 110% * #)": 110,
    "0.3 * # // 0.1": 3,
    "mod(0.3 * #, 0.1)": 0,
    "mod(100 * 115% * #, 10)": 5,
    "floor(0.99999 * #)": 0,
    "2147483647 * # // 2147483648": 0,
    "mod(2147483647 * #, 2147483648)": 2147483647,
    "5.5e-12 * # // 1e-12": 5,
}


@pytest.mark.parametrize("one", ["1", "self.attack"])
def test_rounding_judges_whole_numbers_within_a_billionth(one):
    metrics = (tag("metric", id=f"m{at}", value=text.replace("#", one)) for at, text in enumerate(ROUNDED))
    assert figures(world(ADA, ARENA, *metrics), *(f"m{at}" for at in range(len(ROUNDED)))) == tuple(ROUNDED.values())
