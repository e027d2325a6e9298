"""Where the party goes, step by step. Each expected route is worked out by hand from the rules."""

import pytest
from support.worlds import ADA, about, figures, places, play, route, world

KEY = '<item id="key"/>'


def routes(level, runs=6000):
    return {" ".join(taken["places"]): taken["share"] for taken in play(level, runs, record=0).to_json()["routes"]}


@pytest.mark.parametrize(
    ("movement", "expected"),
    [
        ("next", "b c b d b a end"),
        ("farthest", "b d b c b a end"),
        ("first", "b c b c b c b"),
        ("shortest", "b a end"),
    ],
)
def test_routes_without_chance(movement, expected):
    level = world(ADA, places(a="end", b="c a d", c="", d="", end=""), start="b", movement=movement, max_moves=6)
    assert route(level) == expected


def test_first_takes_own_exits_before_those_declared_elsewhere():
    assert route(world(ADA, places(a="b", b="c", c=""), start="b", goal="a c", movement="first")) == "b c"


@pytest.mark.parametrize(
    ("movement", "expected"),
    [
        ("random", {"a b a": 1 / 4, "a b end": 1 / 4, "a end": 1 / 2}),
        ("unvisited", {"a b end": 1 / 2, "a end": 1 / 2}),
        ("explore", {"a b end": 1}),
    ],
)
def test_routes_with_chance(movement, expected):
    level = world(ADA, places(a="b end", b="end", end=""), movement=movement, max_moves=2)
    assert routes(level) == {taken: about(share, 6000) for taken, share in expected.items()}


def test_unvisited_takes_any_exit_when_all_are_visited():
    level = world(ADA, places(a="b", b="c", c="a", end=""), movement="unvisited", max_moves=3)
    assert routes(level) == dict.fromkeys(("a b c a", "a b c b", "a c b a", "a c b c"), about(1 / 4, 6000))


def test_shortest_is_uniform_among_first_steps_not_among_paths():
    level = world(ADA, places(a="b c", b="d e", c="e", d="end", e="end", end=""), movement="shortest")
    expected = {"a b d end": 1 / 4, "a b e end": 1 / 4, "a c e end": 1 / 2}
    assert routes(level) == {taken: about(share, 6000) for taken, share in expected.items()}


def test_explore_backtracks_and_never_crosses_a_goal():
    level = world(ADA, places(a="end b", b="c", c="", beyond="end", end=""), movement="explore")
    assert route(level) == "a b c b a end"


def test_shortest_looks_for_the_key_and_then_turns_back():
    level = world(
        ADA + KEY,
        places(a="end b", b="c", d="c"),
        '<place id="c"><loot ref="key"/></place><place id="end" requires="key"/>',
        movement="shortest",
    )
    assert route(level) == "a b c b a end"


@pytest.mark.parametrize("movement", ["shortest", "explore"])
def test_path_finders_get_stuck_when_nothing_is_left(movement):
    level = world(ADA, places(a="b", b="", end=""), movement=movement)
    assert figures(level, "stuck", "places") == (1, 2)


def test_a_one_way_exit_has_no_way_back():
    level = world(ADA, '<place id="a"><exit to="pit" one-way="true"/></place>', places(pit="", end=""))
    assert figures(level, "stuck", "place.pit.ended") == (1, 1)


def test_an_exit_declared_at_both_ends_is_one_exit():
    level = world(ADA, places(a="b c", b="a", c=""), goal="b c", movement="random")
    assert routes(level) == dict.fromkeys(("a b", "a c"), about(1 / 2, 6000))


def test_an_exit_may_lead_to_its_own_place():
    assert route(world(ADA, places(a="a", end=""), max_moves=2)) == "a a a"


@pytest.mark.parametrize(("moves", "outcome"), [(2, "victory"), (1, "lost")])
def test_a_goal_on_the_last_move_counts(moves, outcome):
    assert figures(world(ADA, places(a="b", b="end", end=""), max_moves=moves), outcome) == (1,)


def test_lost_comes_before_stuck():
    assert figures(world(ADA, places(a="", end=""), max_moves=0), "lost") == (1,)


@pytest.mark.parametrize(("others", "moves"), [(1, 1000), (59, 20 * 60)])
def test_default_max_moves(others, moves):
    level = world(ADA, places(a="a", **{f"p{number}": "" for number in range(others)}))
    assert figures(level, "lost", "places") == (1, moves + 1)


def two_locks(keys, exit, place):
    return world(
        ADA + KEY + '<item id="gem"/>',
        f'<place id="a" requires="gem"><loot ref="key" count="{keys}"/><exit to="end" {exit}/></place>',
        f'<place id="end" {place}/>',
    )


@pytest.mark.parametrize(
    ("keys", "exit", "place", "won", "used"),
    [
        (0, 'requires="key"', "", 0, 0),
        (0, "", 'requires="key"', 0, 0),
        (1, 'requires="key"', 'requires="key"', 1, 0),
        (1, 'requires="key gem"', "", 0, 0),
        (1, 'requires="key"', 'requires="key" consumes="true"', 1, 1),
        (1, 'requires="key" consumes="true"', 'requires="key"', 0, 0),
        (2, 'requires="key" consumes="true"', 'requires="key" consumes="true"', 1, 2),
    ],
)
def test_locks(keys, exit, place, won, used):
    assert figures(two_locks(keys, exit, place), "victory", "stuck", "item.key.used") == (won, 1 - won, used)


def test_a_paid_lock_stays_open_both_ways_but_not_for_the_next_run():
    level = world(
        ADA + KEY,
        '<place id="a"><loot ref="key"/><exit to="b" requires="key" consumes="true"/></place>',
        places(b="", end=""),
        max_moves=3,
    )
    assert route(level) == "a b a b"
    assert play(level, 3)["item.key.used"] == (1, 1, 1)


def test_a_lock_at_the_far_end_holds_too():
    level = world(ADA + KEY, places(a="end"), '<place id="end"><exit to="a" requires="key"/></place>')
    assert figures(level, "stuck") == (1,)


@pytest.mark.parametrize(("held", "won"), [("key", 1), ("gem", 1), ("rope", 0)])
@pytest.mark.parametrize("start", ["a", "b"])
def test_two_doors_between_two_places_each_have_their_lock(held, won, start):
    level = world(
        f'<character id="ada" life="1"><carry ref="{held}"/></character><party><member ref="ada"/></party>',
        KEY + '<item id="gem"/><item id="rope"/>',
        '<place id="a"><exit to="b" requires="key"/><exit to="b" requires="gem"/></place><place id="b"/>',
        start=start,
        goal="a" if start == "b" else "b",
        movement="shortest",
    )
    assert figures(level, "victory") == (won,)


def test_facing_one_way_exits_each_have_their_lock():
    level = world(
        ADA + KEY,
        '<place id="a"><exit to="b" one-way="true"/></place>',
        '<place id="b"><exit to="a" one-way="true" requires="key"/></place><place id="end"/>',
    )
    assert route(level) == "a b"


def test_shortest_sees_a_shut_door_from_afar():
    shut = '<place id="b"><exit to="end" requires="key"/></place>'
    assert routes(world(ADA + KEY, places(a="b c", c="end"), shut, places(end=""), movement="shortest")) == {
        "a c end": 1
    }


def test_shortest_goes_round_when_one_key_turns_out_too_few():
    level = world(
        ADA + KEY,
        '<place id="a"><loot ref="key"/><exit to="b"/></place>',
        '<place id="b"><exit to="end" requires="key" consumes="true"/><exit to="c"/><exit to="d"/></place>',
        places(c="end", d="") + '<place id="end" requires="key"/>',
        movement="shortest",
    )
    assert routes(level) == {"a b c end": 1}
