"""What formulas come to, at load and in the engine."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.worlds import ADA, ARENA, about, battle, events, places, play, problems, tag, world

import pegasus


def probe(formula, *content):
    """`self.life` is 1, but only a run knows that."""
    return battle({"ada": {"life": 1, "attack": formula}}, {}, *content)


def value(formula, *content):
    return play(probe(formula, *content))["hero.ada.attack"].value


# Each `#` is a 1: once a constant, worked out at load, and once a value that the engine must read.
ARITHMETIC = {
    "# + 2 * 3": 7,
    "# - 25%": 0.75,
    "(# + 2) * 3": 9,
    "10 - # - 2": 7,
    "12 * # / 3 / 2": 2,
    "2 ^ 3 ** (2 * #)": 512,
    "-(2 * #) ^ 2": -4,
    "2 ^ -#": 0.5,
    "-7 * # // 2": -4,
    "mod(-7 * #, 3)": 2,
    "mod(7 * #, -3)": -2,
    "200 * # * 5.5%": 11,
    "1e3 * # + .5": 1000.5,
    "round(2.5 * #) + 10 * round(-0.5 * #) + round(0.49999999999999994 * #)": -7,
    "floor(-1.5 * #) + 10 * ceil(1.2 * #)": 18,
    "abs(-3 * #) + sqrt(16 * #)": 7,
    "min(4, #, 2) + 10 * max(#, 3, 2)": 31,
    "clamp(9 * #, 2, 5) + 10 * clamp(#, 2, 5)": 25,
    "(# = 1) + (# == 1) + (# != 1) + (# >= 1) + (# <= 1) + (# > 1) + (# < 1) + (# < 2) + (2 > #)": 6,
    "# + 1 > 1": 1,
    "not # = 2": 1,
    "# or # and 0": 1,
    "not 0 * # and 0": 0,
    "5 * # and -3": 1,
    "true * # + FALSE": 1,
    "if(-#, 4, 1 / (# - 1))": 4,
    "if(# - 1, 1 / (# - 1), 5)": 5,
    "pick(2 * #, 10, 20, 30) + pick(-#, 1, 2) + pick(9 * #, 100, 200)": 221,
    "3d1 * #": 3,
    "2d1 ^ (2 * #)": 4,
    "# + 1..4 - 2": 2,
    "chance(#) + chance(# - 1)": 1,
    "5 \N{MINUS SIGN} 2 \N{MULTIPLICATION SIGN} #": 3,
}


@pytest.mark.parametrize("one", ["1", "self.life"])
@pytest.mark.parametrize(("formula", "expected"), ARITHMETIC.items())
def test_arithmetic(formula, expected, one):
    assert value(formula.replace("#", one)) == expected


_FORMS = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "({} // {})", "mod({}, {})", "({} > {})", "({} = {})"]
_FORMS += ["({} and {})", "({} or {})", "(not {})", "min({}, {})", "round({})", "sqrt({})", "(-{})", "({} ^ 2)"]
_FORMS += ["if({}, {}, {})", "clamp({}, {}, {})", "pick({}, {}, {})"]
FORMULAS = st.recursive(
    st.sampled_from(["#", "(# - 1)", "(2.5 * #)", "(7 * #)", "2", "0"]),
    lambda inner: st.builds(str.format, st.sampled_from(_FORMS), inner, inner, inner),
    max_leaves=12,
)


@pytest.mark.slow
@given(FORMULAS)
def test_constants_come_to_what_the_engine_would_give(formula):
    def outcome(one):
        try:
            return value(formula.replace("#", one))
        except pegasus.RunError as error:
            return error.problem.code

    assert outcome("1") == outcome("self.life")


@pytest.mark.parametrize(
    ("formula", "odds"),
    [
        ("4..7", dict.fromkeys((4, 5, 6, 7), 1 / 4)),
        ("rand(-self.life, 1)", dict.fromkeys((-1, 0, 1), 1 / 3)),
        ("10 - (0..1)", {9: 1 / 2, 10: 1 / 2}),
        ("D3", dict.fromkeys((1, 2, 3), 1 / 3)),
        ("2d3", {2: 1 / 9, 3: 2 / 9, 4: 3 / 9, 5: 2 / 9, 6: 1 / 9}),
        ("dice(self.life + 1, 2)", {2: 1 / 4, 3: 1 / 2, 4: 1 / 4}),
        ("chance(30%)", {0: 0.7, 1: 0.3}),
        ("floor(uniform(1, 2.5))", {1: 2 / 3, 2: 1 / 3}),
        ("coin - coin", {-1: 1 / 4, 0: 1 / 2, 1: 1 / 4}),
    ],
)
def test_odds(formula, odds):
    rolled = play(probe(formula, tag("param", id="coin", value="d2")), 10_000).heroes.attack
    assert rolled.value_counts(normalize=True).to_dict() == {face: about(p, 10_000) for face, p in odds.items()}


def test_values_are_rolled_once_in_the_order_written():
    heroes = play(battle({"ada": {"agility": "d100", "life": "self.agility + 1"}}, {}), 50).heroes
    assert heroes.agility.nunique() > 10
    assert list(heroes.life) == list(heroes.max_life) == list(heroes.agility + 1)


def test_a_worlds_name_wins_over_a_built_in():
    assert value("turn + max(turn, 2)", tag("param", id="turn", value="7")) == 14


@pytest.mark.parametrize(
    ("formula", "by_hero", "by_foe"),
    [
        ("self.agility + target.agility / 10", 2.5, 5.2),
        ("party.agility", 5, 5),
        ("allies.agility", 5, 16),
        ("enemies.alive", 3, 2),
        ("turn + 10 * self.turns + 100 * target.turns", 11, 112),
        ("has('KEY') + 10 * visits('arena') + 100 * visits('hall')", 12, 12),
    ],
)
def test_names_in_a_strike(formula, by_hero, by_foe):
    level = world(
        '<character id="a" life="999" attack="1" agility="2"><carry ref="key" count="2"/></character>',
        '<character id="b" life="1" agility="3"/><character id="dead" life="0" agility="50"/><item id="key"/>',
        '<character id="x" life="999" attack="1" agility="5"/><character id="y" life="1" agility="6"/>',
        '<party><member ref="a"/><member ref="b"/><member ref="dead"/></party>',
        '<place id="arena"><foe ref="x" count="2"/><foe ref="y"/></place><place id="hall"/>',
        attack_bonus=f"{formula} - 1",
        hero_targeting="first",
        foe_targeting="first",
        max_turns=2,
    )
    assert [blow.amount for blow in events(level, "damage")] == pytest.approx([by_hero, by_foe])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("4-7", "write 4..7"),
        ("1,5", "write 1.5"),
        ("1,200", "write 1.200 or 1200"),
        ("135 (18d10+36)", "write 135 or 18d10+36"),
        ("chance(30)", "write 30%"),
        ("if(30%, 1, 2)", "write chance(30%)"),
        ("7..4", "reversed"),
        ("0.5..1.5", "write uniform(0.5, 1.5)"),
        ("10001d6", "at most 10,000 dice"),
        ("1 < 2 < 3", "do not chain"),
        ("7 % 2", "where an operator is needed"),
        ("1 && 2", "write 'and'"),
        ("", "empty"),
        ("(1 + 2", "')' is needed"),
        ("1e999", "too large"),
        ("flor(2)", "did you mean 'floor'?"),
        ("clamp(1, 2)", "write clamp(x, low, high)"),
        ("self.lif", "did you mean 'life'?"),
        ("life", "Write self.life"),
        ("self.attack", "no value yet"),
        ("target.life", "'target' means nothing"),
        ("turn", "'turn' means nothing"),
        ("__import__('os')", "unknown function"),
        ("(" * 500 + "1" + ")" * 500, "at most 100 deep"),
        ("1" + "+1" * 4000, "at most 100 deep"),
        ("1" * 10_001, "at most 10,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_refused_at_load(formula, message):
    (problem,) = problems(probe(formula))
    assert (problem.line, problem.code) == (2, "bad-formula")
    assert message in problem.message


def test_params_cannot_blow_up():
    doubling = [tag("param", id=f"p{at}", value=f"p{at + 1} + p{at + 1}") for at in range(40)]
    assert "10,000 terms" in str(problems(world(ADA, ARENA, *doubling, tag("param", id="p40", value="d6"))))


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ('<loot ref="key" count="1 / (visits(\'b\') - 1)"/>', "division-by-zero"),
        ('<loot ref="key" count="mod(1, 0)"/>', "division-by-zero"),
        ('<loot ref="key" count="sqrt(-1)"/>', "not-finite"),
        ('<loot ref="key" count="min(10 ^ 400, 1)"/>', "not-finite"),
        ('<loot ref="key" count="self.life..2"/>', "reversed-range"),
        ('<loot ref="key" count="dice(self.life * 2000, 6)"/>', "bad-dice"),
        ('<loot ref="key" count="10001"/>', "too-many-items"),
        ('<loot ref="key" count="1e300"/>', "too-many-items"),
        ('<foe ref="ada" count="1000"/>', "too-many-fighters"),
        ('<foe ref="ada" count="1e300"/>', "too-many-fighters"),
    ],
)
def test_a_fault_in_a_run_names_the_line(content, code):
    with pytest.raises(pegasus.RunError) as raised:
        play(world(ADA + '<item id="key"/>', places(a="b"), tag("place", content, id="b")))
    problem = raised.value.problem
    assert (problem.file, problem.line, problem.code, raised.value.run) == ("level.xml", 4, code, 1)


def test_the_limits_themselves_are_allowed():
    crowd = '<foe ref="rat" count="999"/><loot ref="herb" count="10000"/>'
    things = '<character id="rat" life="1"/><item id="herb"><heal amount="10000d6"/></item>'
    result = play(world(ADA, things, tag("place", crowd, id="a")))
    assert (result["turns"].value, result["items"].value) == (2 * 999 - 1, 10_000)
