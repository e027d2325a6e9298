"""Hazards and rests, encounters and drops, shops, and exits with conditions."""

import pytest
from support.scenes import (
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
    place,
    scene,
    way,
    when,
)
from support.worlds import about, events, figures, play, route, tag

GEMS = item("gem") + item("ruby")
RUNS = 4000


def shares(level, *metrics):
    result = play(level, RUNS, record=0)
    return [result[metric].value for metric in metrics]


def near(*expected):
    return [about(share, RUNS) for share in expected]


def one_of(*options, **values):
    return tag("one-of", *options, **{name.rstrip("_"): value for name, value in values.items()})


def thrice(*children, content="", **values):
    """A place that is entered three times."""
    return scene(content, place("den", *children, way("den"), **values), place("end"), max_moves=2)


@pytest.mark.parametrize("event", ["enter", "cleared"])
@pytest.mark.parametrize(
    ("values", "expected"),
    [({}, "n=11 n=12 n=13"), ({"once": True}, "n=11"), ({"once": True, "if_": "visits('den') > 1"}, "n=12")],
)
def test_a_places_trigger_fires_at_every_visit_or_until_it_has(event, values, expected):
    assert notes(thrice(when(event, note("n", "visits('den') + 10"), **values))) == expected


def test_a_hazard_falls_on_one_random_living_hero_who_is_then_tested():
    trap = when("enter", change("xp", by=1), if_="self.attack = 0")
    level = scene(character("dan", life=0), party="ada dan bo cy", rooms=[trap])
    assert shares(level, *(f"hero.{id}.xp" for id in ("ada", "dan", "bo", "cy"))) == near(0, 0, 1 / 3, 1 / 3)


def test_a_hazard_for_all_tests_everyone_first_and_rolls_its_chance_once():
    trap = when("enter", change("xp", by=1), if_="party.xp = 0 and self.attack = 0", chance="30%", target="all-allies")
    level = scene(
        metric("both", value="party.xp = 2"), metric("none", value="party.xp = 0"), party="ada bo cy", rooms=[trap]
    )
    assert shares(level, "both", "none") == near(0.3, 0.7)


def test_a_hazard_is_part_of_the_conflict_and_a_rest_is_not():
    level = scene(rooms=[when("enter", damage(5)) + when("cleared", heal(2))])
    assert figures(level, "place.1.ada.life", "hero.ada.life", "hero.ada.taken", "hero.ada.dealt") == (15, 17, 5, 0)


def test_a_fatal_hazard_ends_the_run_before_the_battle():
    level = scene(GEMS, rooms=[when("enter", damage(99)) + when("enter", note("second")) + foes("rat") + loot("gem")])
    assert (figures(level, "defeat", "place.1.lethality", "items"), events(level, "battle")) == ((1, 1, 0), [])


def test_a_fatal_reward_at_the_goal_is_a_defeat():
    assert figures(scene(rooms=[when("cleared", damage(99))]), "defeat") == (1,)


def test_foes_and_loot_take_chance_and_if():
    room = foe("rat", chance="30%", count=2) + foe("ogre", if_="self.life > 20") + loot("gem", chance="60%")
    level = scene(GEMS, metric("fought", value="turns = 3"), rooms=[room + loot("ruby", if_="self.life = 20")])
    assert shares(level, "fought", "item.gem.found", "item.ruby.found") == near(0.3, 0.6, 1)


def test_self_is_the_first_living_hero():
    cast = character("bo", life=0, xp=2) + character("cy", xp=3)
    assert figures(scene(GEMS, cast, party="bo cy ada", rooms=[loot("gem", count="self.xp")]), "items") == (3,)


@pytest.mark.parametrize(
    ("table", "gem", "ruby"),
    [
        (one_of(loot("gem", weight=5), loot("ruby", weight=2), "<nothing/>"), 5 / 8, 2 / 8),
        (one_of(loot("gem"), loot("ruby", if_="false", weight=9), "<nothing/>"), 1 / 2, 0),
        (one_of(loot("gem", chance="50%"), loot("ruby")), 1 / 4, 1 / 2),
        (one_of(loot("gem"), loot("ruby"), chance="50%"), 1 / 4, 1 / 4),
        (one_of(loot("gem"), if_="false"), 0, 0),
        (one_of(loot("gem", weight=0), loot("ruby", weight=0)), 0, 0),
        (one_of(loot("gem", weight=-5), loot("ruby", weight=0.1)), 0, 1),
    ],
)
@pytest.mark.parametrize("dropped", [False, True])
def test_one_of(table, gem, ruby, dropped):
    level = scene(GEMS, character("rat", table * dropped), rooms=[foes("rat") + table * (not dropped)])
    assert shares(level, "item.gem.found", "item.ruby.found") == near(gem, ruby)


def test_one_of_foes_and_loot_gives_exactly_one():
    either = metric("either", value="turns + items = 1")
    level = scene(GEMS, either, rooms=[one_of(foe("rat", weight=3), loot("gem"))])
    assert shares(level, "either", "turns") == near(1, 0.75)


def test_each_foe_rolls_its_own_drop():
    level = scene(
        GEMS, character("rat", loot("gem", chance="50%")), metric("one", value="items = 1"), rooms=[foes("rat rat")]
    )
    assert shares(level, "one") == near(0.5)


@pytest.mark.parametrize(("respawn", "expected"), [(False, (1, 1, 1)), (True, (3, 3, 1))])
def test_respawn_brings_back_foes_and_drops_but_not_loot(respawn, expected):
    level = thrice(foes("rat"), loot("ruby"), content=GEMS + character("rat", loot("gem")), respawn=respawn)
    assert figures(level, "turns", "item.gem.found", "item.ruby.found") == expected


@pytest.mark.parametrize(("respawn", "turns"), [(False, 0), (True, 2)])
def test_only_a_respawning_place_rolls_its_foes_again(respawn, turns):
    assert figures(thrice(foe("rat", if_="visits('den') > 1"), respawn=respawn), "turns") == (turns,)


def test_loot_that_was_picked_among_foes_waits_for_a_party_that_fled():
    den = one_of(foe("bat", weight=0), loot("gem")) + foes("rat")
    level = scene(GEMS, character("ada", when("battle-start", go(), once=True)), rooms=["", den])
    assert (route(level), figures(level, "items")) == ("1 2 1 2", (1,))


def shop(*offers, gold=10, content="", **settings):
    return scene(GEMS, character("ada", gold=gold), content, rooms=["".join(offers)], **settings)


@pytest.mark.parametrize(
    ("offers", "bought", "left"),
    [
        (offer("gem", price=3), "gem", 7),
        (offer("gem", price=10), "gem", 0),
        (offer("gem", price=11) + offer("ruby", price=1), "ruby", 9),
        (offer("gem", price=3, count=9) + offer("ruby", price=1, count=9), "gem gem gem ruby", 0),
        (offer("gem", price=1, count=9, if_="2 > has('gem')"), "gem gem", 8),
        (offer("gem", price="1 + has('gem')", count=9), "gem gem gem gem", 0),
        (offer("gem", price=1, count="2 + has('gem')"), "gem gem", 8),
        (offer("gem", price=0, count=0), "", 10),
        (offer("gem", price=-5), "gem", 10),
    ],
)
def test_a_shop(offers, bought, left):
    level = shop(offers)
    assert column(level, "item", "buy") == bought.split()
    assert figures(level, "hero.ada.gold", "items") == (left, len(bought.split()))


def test_a_shop_is_restocked_at_each_visit():
    assert figures(thrice(offer("gem", price=1, count=2), content=GEMS + character("ada", gold=5)), "items") == (5,)


def test_a_reward_can_be_spent_at_once():
    assert figures(shop(offer("gem", price=15), when("cleared", change("gold", by=5))), "items") == (1,)


def test_a_currency_that_is_not_shared_is_paid_by_the_living_in_order():
    purses = character("bo", mana=3) + character("cy", mana=9) + character("dan", life=0, mana=50)
    level = shop(offer("gem", price=5, count=9), content=purses, party="dan ada bo cy", currency="mana")
    assert figures(level, "items", "hero.bo.mana", "hero.cy.mana", "hero.dan.mana") == (2, 0, 2, 50)


def test_what_is_bought_is_picked_up_before_the_next_purchase():
    tea = item("tea", change("xp", by=1), use="on-pickup")
    assert figures(shop(offer("tea", price=1, count=9, if_="3 > self.xp"), content=tea), "hero.ada.gold") == (7,)


def test_a_place_overrides_the_battle_for_itself_alone():
    two = foes("rat")
    level = scene(
        place("a", two, way("b"), battle="phases", foes_first=True),
        place("b", two, way("c", one_way=True)),
        place("c"),
        party="bo ada",
        movement="next",
    )
    assert " ".join(column(level, "actor", "damage", "wait")) == "rat bo ada bo rat ada"


def test_a_place_overrides_the_movement_for_leaving_it():
    ways = {"a": "bc", "b": "", "c": "de", "d": "", "e": ""}
    level = scene(
        *(
            place(id, *(way(to, one_way=True) for to in exits), movement="farthest" if id == "a" else None)
            for id, exits in ways.items()
        )
    )
    assert route(level) == "a c d"


def test_an_exits_if_holds_only_from_its_own_end():
    level = scene(place("a"), place("b", way("a", if_="false"), way("c")), place("c"))
    assert route(level) == "a b c"


def test_each_end_of_an_exit_has_its_own_if():
    level = scene(place("a", way("b", if_="2 > visits('a')")), place("b", way("a", if_="true")), place("c"))
    assert (route(level), figures(level, "stuck")) == ("a b a", (1,))


@pytest.mark.parametrize("movement", ["first", "random", "unvisited", "shortest", "explore", "next", "farthest"])
def test_an_exits_if_is_rolled_once_for_each_departure(movement):
    level = scene(place("a", way("b", if_="chance(30%)")), place("b"), movement=movement)
    assert shares(level, "victory", "stuck") == near(0.3, 0.7)


def fork(left, right, **settings):
    ways = place("a", way("b", weight=left), way("c", weight=right))
    return scene(ways, place("b", way("d")), place("c", way("d")), place("d"), max_moves=1, **settings)


@pytest.mark.parametrize("movement", ["random", "unvisited", "shortest", "explore"])
def test_weights(movement):
    assert shares(fork(3, 1, movement=movement), "place.b.reached") == near(0.75)
    assert shares(fork(0, 1, movement=movement), "place.c.reached") == [1]


@pytest.mark.parametrize(("movement", "stuck"), [("random", 1), ("unvisited", 1), ("shortest", 0), ("first", 0)])
def test_when_every_weight_is_zero(movement, stuck):
    assert figures(fork(0, 0, movement=movement), "stuck") == (stuck,)


def test_unvisited_falls_back_when_the_new_way_has_no_weight():
    level = scene(place("a", way("b")), place("b", way("c", weight=0)), place("c"), movement="unvisited", max_moves=3)
    assert route(level) == "a b a b"


def test_a_weight_holds_only_from_its_own_end():
    level = scene(place("a", way("b")), place("b"), place("c", way("a", weight=99)), movement="random", max_moves=1)
    assert shares(level, "victory") == near(0.5)


@pytest.mark.parametrize(
    ("condition", "expected"), [("self.xp = 0", "a b z"), ("self.xp > 0", "a c d z"), ("d6 > 6", "a b")]
)
def test_path_finding_takes_a_distant_if_as_it_stands_and_as_open_if_it_rolls(condition, expected):
    ways = (
        place("a", way("b"), way("c")),
        place("b", way("z", if_=condition)),
        place("c", way("d")),
        place("d", way("z")),
    )
    assert route(scene(*ways, place("z"), movement="shortest")).startswith(expected)


def test_two_equal_one_ofs_are_picked_apart():
    level = scene(GEMS, metric("one", value="items = 1"), rooms=[one_of(loot("gem"), "<nothing/>") * 2])
    assert shares(level, "one") == near(0.5)


def test_fleeing_passes_over_a_lap_of_the_same_place():
    field = place("field", when("enter", go(), if_="visits('field') = 2"), way("field"))
    level = scene(place("town", way("field", one_way=True)), field, place("end"), max_moves=3)
    assert route(level) == "town field field town"
