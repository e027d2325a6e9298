"""A place's `steps`, and the encounters that come after `every` so many."""

import pytest
from support.worlds import ADA, about, events, figures, play, problems, tag, world

import pegasus

BAT = '<character id="bat" life="2" attack="1"><loot ref="wing"/></character><item id="wing"/><item id="gem"/>'


def woods(*content, more="", steps=10, every=3, **settings):
    place = tag("place", *content or ['<foe ref="bat"/>'], id="woods", steps=steps, every=every)
    return world(ADA, BAT, place, more, **settings)


@pytest.mark.parametrize(("steps", "every", "battles"), [(10, 3, 3), (9, 3, 3), (2, 3, 0), (4, 0, 4), (10, None, 1)])
def test_what_is_left_over_is_dropped_but_takes_time(steps, every, battles):
    level = woods(steps=steps, every=every, step_seconds=60)
    assert figures(level, "place.woods.battles", "item.wing.found", "turns", "minutes") == (
        battles,
        battles,
        3 * battles,
        steps,
    )


def test_each_battle_has_its_own_preconflict_and_drops_but_the_place_has_one_loot():
    salve = '<item id="salve"><heal amount="1"/></item>'
    salve += '<character id="ada" extends="true"><carry ref="salve" count="5"/></character>'
    level = woods(
        '<foe ref="bat"/><loot ref="gem"/><when event="enter"><change attribute="agility" by="1"/></when>', more=salve
    )
    story = [event.item or event.event for event in events(level, "change", "battle", "use", "find")]
    assert " ".join(story) == "change battle wing salve battle wing salve battle wing gem"


def test_each_battle_has_its_own_dice():
    level = woods('<foe ref="bat" chance="50%"/>', more='<metric id="one" value="has(\'wing\') = 1"/>')
    assert play(level, 2000)["one"].value == about(3 / 8, 2000)


def test_a_wipe_ends_the_walk():
    assert figures(woods(steps=99), "defeat", "place.woods.battles", "place.woods.danger") == (1, 10, 0.1)


def test_fleeing_ends_the_walk_and_the_next_visit_has_a_whole_one():
    flee = '<when event="battle-won" once="true"><go to="woods"/></when>'
    level = woods('<foe ref="bat"/><loot ref="gem"/>', more=flee)
    assert [(it.visit, it.item) for it in events(level, "find")] == [(1, "wing"), *[(2, "wing")] * 3, (2, "gem")]


def test_the_log_shows_the_party_as_the_walk_ends():
    log = str(pegasus.replay(woods(), 1))
    assert log.count("The battle is won after 3 turns.") == 3
    assert [line.strip() for line in log.splitlines() if "ada: life" in line] == [
        "ada: life 7 of 10, attack 1, agility 1"
    ]


def test_an_endless_walk_is_stopped():
    with pytest.raises(pegasus.RunError, match=r'steps="1e9": one visit may have at most 10,000 encounters'):
        play(woods('<foe ref="bat" count="0"/>', steps="1e9"))


def test_every_needs_steps():
    [problem] = problems(woods(steps=None))
    assert 'with steps="..."' in problem.message


def test_one_draw_cannot_be_for_both_foes_and_loot():
    [problem] = problems(woods('<one-of><foe ref="bat"/><loot ref="gem"/></one-of>'))
    assert "give each a <one-of> of its own" in problem.message


def test_validate_does_not_count_on_an_encounter():
    level = woods(
        '<foe ref="bat"/><exit to="end"/>',
        every="3..30",
        more='<place id="end" requires="wing"><loot ref="gem"/></place>',
    )
    assert [problem.code for problem in pegasus.validate(level)] == ["undecided"]
