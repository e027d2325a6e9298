"""Who acts when, turn by turn. Each expected order is worked out by hand from the rules."""

import pytest
from support.worlds import about, actors, battle, events, figures, play

import pegasus


def idle(**agilities):
    return {id: {"life": 1, "agility": agility} for id, agility in agilities.items()}


@pytest.mark.parametrize(
    ("system", "foes_first", "expected"),
    [
        ("alternating", False, "a x b y a z b x a y"),
        ("alternating", True, "x a y b z a x b y a"),
        ("phases", False, "a b x y z a b x y z"),
        ("phases", True, "x y z a b x y z a b"),
        ("initiative", False, "z b y x a z b y x a"),
        ("initiative", True, "z b y x a z b y x a"),
        ("rounds", False, "z b y x a z b y x a"),
        # z at 1/4; b and y at 1/3; x and z at 1/2; b and y at 2/3; z at 3/4; then everyone at 1.
        ("active-time", False, "z b y x z b y z a b"),
    ],
)
def test_order_of_turns(system, foes_first, expected):
    level = battle(idle(a=1, b=3), idle(x=2, y=3, z=4), battle=system, foes_first=foes_first, max_turns=10)
    assert actors(level) == expected


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ("alternating", "a y b z a z b z a"),
        ("phases", "a b y z a b z a"),
        ("initiative", "z b y x a z b y a z b a"),
        ("rounds", "z b y x a z b y a z b a"),
        ("active-time", "z b y x z b y z a b y z z b y z b y z a b z z b z b z a"),
    ],
)
def test_the_dead_lose_their_turns(system, expected):
    """a kills one foe a turn: x, y, then z."""
    heroes = idle(a=1, b=3)
    heroes["a"]["attack"] = 1
    assert actors(battle(heroes, idle(x=2, y=3, z=4), battle=system, hero_targeting="first")) == expected


@pytest.mark.parametrize(("system", "expected"), [("initiative", "x a x a x a"), ("rounds", "x a a x a x")])
def test_only_rounds_rolls_initiative_again(system, expected):
    formula = "if(turn = 1, self.agility, -self.agility)"
    assert actors(battle(idle(a=1), idle(x=2), battle=system, initiative=formula, max_turns=6)) == expected


def test_initiative_ties_within_a_billionth():
    assert actors(battle(idle(a=0.3), idle(x="0.1 + 0.2"), battle="initiative", max_turns=2)) == "a x"


def test_alternating_starts_from_the_top_in_each_battle():
    heroes = {"a": {"life": 1, "attack": 1}, "b": {"life": 1, "attack": 1}}
    level = battle(heroes, idle(x=1), '<place id="next"><foe ref="x"/><exit to="arena"/></place>')
    assert actors(level) == "a a"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "x x a x x x"),
        ({"head_start": "if(self.agility = 1, 0.9, 0)"}, "a x x x a x"),
        ({"head_start": "if(self.agility = 1, 7, -7)"}, "a x x a x x"),
        ({"speed": "if(self.agility = 1, 0, 1)"}, "x x x x x x"),
        # x's speed is read after its own turn only: 1 from then on, so it acts at 1/3, 4/3 and 7/3.
        ({"speed": "if(self.turns = 0, self.agility, 1)"}, "x a x a x a"),
        # a stands still for two turns, until 2/3, so it is full at 5/3, as x is for the fifth time.
        ({"speed": "if(self.agility = 1 and 3 > turn, 0, self.agility)"}, "x x x x a x"),
    ],
)
def test_gauges(settings, expected):
    assert actors(battle(idle(a=1), idle(x=3), battle="active-time", max_turns=6, **settings)) == expected


def test_gauges_still_tie_after_many_turns():
    turns = actors(battle(idle(a=7), idle(x=3), battle="active-time", max_turns=50_000)).split()
    assert turns == ["a", "a", "x", "a", "a", "x", "a", "a", "a", "x"] * 5_000


def test_gauges_that_all_stand_still_are_a_stalemate():
    assert figures(battle(idle(a=0), idle(x=-1), battle="active-time"), "stalemate", "turns") == (1, 0)


def test_a_win_on_the_last_allowed_turn_counts():
    heroes, foes = {"a": {"life": 1, "attack": 1}}, {"x": {"life": 2}}
    assert pegasus.replay(battle(heroes, foes, max_turns=3), 1).outcome == "victory"
    assert pegasus.replay(battle(heroes, foes, max_turns=2), 1).outcome == "stalemate"


def test_foes_first_is_rolled_for_each_battle():
    fighter = {"life": 1, "attack": 1}
    second = '<place id="next"><foe ref="x"/><exit to="arena"/></place>'
    result = play(battle({"a": fighter}, {"x": fighter}, second, foes_first="chance(30%)"), 20_000)
    assert result["victory"].value == about(0.7 * 0.7, 20_000)


def test_a_strike():
    level = battle(
        {"a": {"life": 9, "attack": 5, "defense": 9}},
        {"x": {"life": 8, "attack": 1, "defense": 2}},
        attack_bonus="turn",
        defense_bonus="target.defense / 4",
    )
    blows = [(blow.actor, blow.amount, blow.value) for blow in events(level, "damage")]
    assert blows == [("a", 5 + 1 - 2 - 0.5, 4.5), ("x", 0, 9), ("a", 5 + 3 - 2 - 0.5, 0)]
    assert figures(level, "hero.a.dealt", "hero.a.taken") == (8, 0)


def test_both_bonuses_are_rolled_for_each_strike():
    level = battle({"a": {"life": 1, "attack": 9}}, {"x": {"life": 1e9}}, attack_bonus="0..1", defense_bonus="0..1")
    amounts = [blow.amount for blow in events(level, "damage")]
    assert [amounts.count(amount) / 5000 for amount in (8, 9, 10)] == [about(p, 5000) for p in (0.25, 0.5, 0.25)]


def test_without_attack_a_bonus_strikes_no_one():
    assert figures(battle(idle(a=1), idle(x=1), attack_bonus=5, max_turns=4), "stalemate", "turns") == (1, 4)


def test_life_within_a_billionth_of_zero_is_death():
    assert figures(battle({"a": {"life": 1, "attack": 0.1}}, {"x": {"life": 1}}), "turns") == (19,)


@pytest.mark.parametrize(
    ("targeting", "expected"),
    [
        ("first", "x"),
        ("lowest:life", "y"),
        ("highest:life", "x"),
        ("highest:agility", "z"),
        (" Lowest : Max-Life ", "y"),
        ("highest:target.attack / target.life", "z"),
        ("lowest:abs(target.life - self.life)", "z"),
        ("lowest:defense", "x"),
    ],
)
def test_targeting(targeting, expected):
    foes = {"x": {"life": 9, "attack": 3}, "y": {"life": 2}, "z": {"life": 5, "attack": 2, "agility": 4}}
    level = battle({"a": {"life": 6, "attack": 1}}, foes, hero_targeting=targeting, max_turns=1)
    assert events(level, "damage")[0].target == expected


@pytest.mark.parametrize("targeting", ["random", "highest:uniform(0, 1)"])
def test_random_targeting_is_uniform_and_each_side_has_its_own(targeting):
    wall = {"life": 1e9, "attack": 1}
    level = battle(
        dict.fromkeys("abc", wall), dict.fromkeys("xy", wall), hero_targeting="first", foe_targeting=targeting
    )
    targets = [blow.target for blow in events(level, "damage")]
    assert [targets.count(id) / 5000 for id in "abcxy"] == [about(1 / 3, 5000)] * 3 + [1, 0]
