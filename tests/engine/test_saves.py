"""`<save/>` and `<restore/>`."""

import pytest
from support.worlds import ADA, about, events, figures, play, route, world

import pegasus

RELOAD = '<when event="wiped"><restore/></when>'
SAVE = '<when event="cleared"><save/></when>'


def pit(falls):
    return f'<when event="cleared" if="{falls} > retries"><change attribute="life" to="0"/></when>'


def path(*contents, more="", **settings):
    """Places a, b, c and so on, each with a one-way exit to the next."""
    ids = "abcdef"[: len(contents)]
    exits = [f'<exit to="{id}" one-way="true"/>' for id in ids[1:]] + [""]
    places = (
        f'<place id="{id}">{content}{exit}</place>' for id, content, exit in zip(ids, contents, exits, strict=True)
    )
    return world(ADA, more, *places, **settings)


def test_without_a_save_the_run_starts_again_with_the_same_heroes():
    hero = '<character id="ada" extends="true" attack="d100"><carry ref="tonic"/></character>'
    tonic = '<item id="tonic" use="on-pickup"><change attribute="defense" by="1"/></item>'
    moves = '<when event="move"><change attribute="agility" by="1"/></when>'
    level = path("", pit(2), more=RELOAD + hero + tonic + moves)
    assert route(level) == "a b a b a b"
    assert figures(level, "hero.ada.attack") == (events(level, "roll")[0].value,)
    assert figures(level, "hero.ada.defense", "hero.ada.agility", "item.tonic.used", "retries") == (1, 2, 3, 2)


def test_play_goes_on_from_the_end_of_the_visit_that_saved():
    gain = '<when event="cleared"><change attribute="attack" by="1"/></when>'
    level = path("", SAVE + gain, gain, pit(1), more=RELOAD)
    assert route(level) == "a b c d c d"
    assert figures(level, "hero.ada.attack", "places", "place.d.lethality", "place.c.reached") == (3, 6, 1, 1)


def test_a_save_before_the_conflict_keeps_the_party_as_it_arrived():
    crystal = '<when event="enter"><change attribute="attack" by="1"/><save/></when>'
    level = path("", crystal + pit(2), more=RELOAD)
    assert route(level) == "a b b b"
    assert figures(level, "hero.ada.attack") == (2,)


def test_the_bag_the_foes_the_loot_the_locks_and_the_choices_go_back():
    things = '<item id="key"/><item id="gem"/><character id="rat" life="1"/><metric id="gems" value="has(\'gem\')"/>'
    things += '<place id="b" extends="true" requires="key" consumes="true"/><metric id="seen" value="visits(\'b\')"/>'
    once = '<when event="enter" once="true"><change attribute="attack" by="1"/></when>'
    choose = '<choose><option id="x"><change attribute="defense" by="1"/></option></choose>'
    level = path(
        f'<loot ref="key"/>{SAVE}', f'<foe ref="rat"/><loot ref="gem"/>{once}{choose}', pit(1), more=RELOAD + things
    )
    assert figures(level, "victory", "gems", "seen", "hero.ada.attack", "hero.ada.defense") == (1, 1, 1, 2, 1)
    counted = "place.b.battles", "turns", "item.key.used", "item.gem.found", "option.x.taken", "hero.ada.dealt"
    assert figures(level, *counted) == (2,) * 6


def test_the_clock_counts_on():
    assert figures(path(SAVE, pit(2), more=RELOAD, move_seconds=60), "minutes") == (3,)


def test_even_the_way_out_of_the_saved_place_has_fresh_dice():
    fork = f'<place id="a">{SAVE}<exit to="b"/><exit to="c"/></place><place id="b">{pit(99)}</place><place id="c"/>'
    result = play(world(ADA, RELOAD, fork), 2000)
    assert result["victory"].value == 1
    assert result["place.b.reached"].value == about(0.5, 2000)


def test_a_restore_does_not_give_back_the_once_that_limits_it():
    level = path("", pit(9), more='<when event="wiped" once="true"><restore/></when>')
    assert figures(level, "defeat", "retries") == (1, 1)


def test_endless_restores_end_at_max_moves():
    assert figures(path("", pit(99), more=RELOAD, max_moves=9), "lost", "places") == (1, 10)


def test_a_living_party_may_restore_too():
    level = path(SAVE, '<when event="enter" once="true"><restore/><go to="c"/></when>', "")
    assert route(level) == "a b b c"
    assert figures(level, "retries") == (0,)


def test_an_explorer_sees_again_what_a_restore_made_unvisited():
    ways = '<place id="a"><exit to="b"/></place><place id="b"><exit to="c"/></place>'
    ways += f'<place id="c">{pit(1)}<exit to="d"/></place>'
    assert route(world(ADA, RELOAD, ways, '<place id="d"/>', movement="explore")) == "a b c a b c d"


def test_a_stuck_partys_log_knows_what_a_restore_took_away():
    things = '<item id="key"/><place id="c" extends="true" requires="key"/>'
    level = path(SAVE, f'<loot ref="key" if="retries = 0"/>{pit(1)}', "", more=RELOAD + things)
    assert "key" in str(pegasus.replay(level, 1)).partition("The party is stuck")[2].partition("Outcome")[0]


def test_the_log_tells_of_both():
    log = str(pegasus.replay(path(SAVE, pit(1), more=RELOAD), 1))
    assert "The game is saved." in log
    assert "The party is wiped out.\n    The game goes back to the save in a.\n" in log


@pytest.mark.parametrize(
    ("inside", "code"), [("", "soft-lock"), ('<when event="enter"><restore/></when>', "undecided")]
)
def test_validate_does_not_call_a_dead_end_that_restores_a_soft_lock(inside, code):
    fork = '<place id="a"><exit to="b" one-way="true"/><exit to="c"/></place>'
    fork += f'<place id="b">{inside}</place><place id="c"/>'
    assert [problem.code for problem in pegasus.validate(world(ADA, fork))] == [code]
