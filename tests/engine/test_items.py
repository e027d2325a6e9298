import pytest
from support.worlds import about, events, figures, play, tag, world

POTION = '<item id="potion"><heal amount="5"/></item>'


def corridor(*content, heroes='<character id="ada" life="4" max_life="10" attack="9"/>', ids="ada", **settings):
    """Each piece of content after the first, which holds definitions, is a place's."""
    definitions, *rooms = content
    return world(
        heroes + '<character id="rat" life="1"/>' + definitions,
        tag("party", *(tag("member", ref=id) for id in ids.split())),
        *(tag("place", room, tag("exit", to=at - 1) if at else "", id=at) for at, room in enumerate(rooms)),
        movement="next",
        **settings,
    )


def loot(item, count=1):
    return tag("loot", ref=item, count=count)


RAT = '<foe ref="rat"/>'


def test_items_wait_for_a_battle():
    assert figures(corridor(POTION, loot("potion"), ""), "item.potion.used", "hero.ada.life") == (0, 4)


def test_healing_stops_at_max_life_and_spare_potions_stay():
    level = corridor(POTION, loot("potion", 3), RAT)
    assert [(heal.amount, heal.value) for heal in events(level, "heal")] == [(5, 9), (1, 10)]
    assert figures(level, "item.potion.found", "item.potion.used") == (3, 2)


@pytest.mark.parametrize(
    ("effects", "life"),
    [
        ('<heal amount="-3"/>', 4),
        ('<change attribute="life" by="20"/>', 24),
        ('<change attribute="life" by="20"/><heal amount="1"/>', 24),
        ('<change attribute="Max-Life" by="20"/><heal amount="target.max_life / 2"/>', 19),
        ('<change attribute="life" by="-9"/><heal amount="9"/>', 0),
    ],
)
def test_effects_run_in_order(effects, life):
    assert figures(corridor(tag("item", effects, id="it"), loot("it"), RAT), "hero.ada.life") == (life,)


def test_the_oldest_item_goes_first():
    double = '<item id="double"><change attribute="life" by="self.life"/></item>'
    assert figures(corridor(POTION + double, loot("potion") + loot("double"), RAT), "hero.ada.life") == (18,)
    assert figures(corridor(POTION + double, loot("double") + loot("potion"), RAT), "hero.ada.life") == (10,)


def test_timed_changes_stack_and_count_only_battles():
    rage = '<item id="rage"><change attribute="attack" by="6" battles="2"/></item>'
    level = corridor(rage, loot("rage", 2), RAT, "", RAT, RAT)
    assert [blow.amount for blow in events(level, "damage")] == [21, 21, 9]


def test_a_timed_change_is_rolled_once():
    rage = '<item id="rage"><change attribute="attack" by="1..100" battles="1"/></item>'
    result = play(corridor(rage, loot("rage"), RAT), 200)
    assert result["hero.ada.attack"] == (9, 9, 9)
    assert result["place.1.ada.attack"].value > 50


def test_a_change_is_taken_back_even_fatally():
    brew = tag("item", *(tag("change", attribute=name, by=9, battles=1) for name in ("life", "agility")), id="brew")
    ogre = '<character id="ogre" life="1" attack="6"/>'
    level = corridor(brew + ogre, loot("brew"), '<foe ref="ogre"/>' + loot("brew"), foes_first=True)
    assert figures(level, "defeat", "place.1.ada.life", "hero.ada.life", "items") == (1, 7, 0, 1)
    assert [event.event for event in events(level)][-3:] == ["expire", "death", "end"]


def test_changes_that_cancel_out_leave_nothing():
    """An attack of 1e-17 would strike, with the whole bonus."""
    tea = '<item id="tea"><change attribute="attack" by="uniform(1, 3)" battles="1"/></item>'
    monk = '<character id="ada" life="1"/>'
    result = play(corridor(tea, loot("tea", 3), RAT, RAT, heroes=monk, attack_bonus=5, max_turns=2), 500)
    assert (result["stalemate"].value, result["hero.ada.attack"]) == (1, (0, 0, 0))


THREE = """<character id="a" life="9" attack="1"/><character id="b" life="5" max_life="9"/>
<character id="c" life="2" max_life="9"/><character id="mule"/>"""


@pytest.mark.parametrize(
    ("recipient", "item", "expected"),
    [("first", "potion", "b"), ("first", "sword", "a"), ("lowest:life", "sword", "c"), ("highest:life", "potion", "b")],
)
def test_item_recipient(recipient, item, expected):
    items = POTION + '<item id="sword"><change attribute="attack" by="1"/></item>'
    level = corridor(items, loot(item), RAT, heroes=THREE, ids="mule a b c", item_recipient=recipient)
    assert [use.actor for use in events(level, "use")] == [expected]


def test_a_random_recipient_is_uniform_among_the_eligible():
    used = play(corridor(POTION, loot("potion"), RAT, heroes=THREE, ids="a b c"), 4000).events.query("event == 'use'")
    assert [(used.actor == id).mean() for id in "abc"] == [0, about(0.5, 4000), about(0.5, 4000)]


@pytest.mark.parametrize(("owner", "expected"), [("c", "c"), ("a", "b"), ("mule", "b")])
def test_a_carried_item_goes_to_its_hero_if_eligible(owner, expected):
    start, rest = THREE.split(f'id="{owner}"')
    heroes = f'{start}id="{owner}"' + rest.replace("/>", '><carry ref="potion"/></character>', 1)
    level = corridor(POTION, RAT, heroes=heroes, ids="mule a b c", item_recipient="first")
    assert [use.actor for use in events(level, "use")] == [expected]
    assert figures(level, "items", "item.potion.found", "item.potion.used") == (0, 0, 1)


def test_a_foes_items_work_on_it_and_never_drop():
    items = '<item id="mail"><change attribute="defense" by="4"/></item><item id="coin"/><item id="gem"/>'
    orc = '<character id="orc" life="5"><carry ref="mail"/><loot ref="coin" count="2"/></character>'
    level = corridor(items + orc, '<foe ref="orc" count="2"/>' + loot("gem"))
    assert [blow.amount for blow in events(level, "damage")] == [5, 5]
    assert [(find.item, find.amount) for find in events(level, "find")] == [("coin", 2), ("coin", 2), ("gem", 1)]
    assert figures(level, "item.mail.found", "item.mail.used") == (0, 0)


@pytest.mark.parametrize(("count", "found"), [(2.9, 2), (-1, 0), ("100 * 29%", 29)])
def test_counts_round_down(count, found):
    assert figures(corridor(POTION, loot("potion", count)), "items") == (found,)


def test_foes_stay_beaten_and_loot_is_taken_once():
    level = corridor(POTION + '<place id="end"/>', RAT + loot("potion"), "", start=0, goal="end", max_moves=6)
    assert figures(level, "places", "turns", "items") == (7, 1, 1)


def test_a_team_repeats_whole_and_repeats_are_numbered():
    team = '<character id="bat" life="1"/><team id="t"><member ref="rat" count="2"/><member ref="bat"/></team>'
    level = corridor(team, '<foe team="t" count="2"/>', ids="ada ada")
    assert " ".join(joined.target for joined in events(level, "join")) == "ada ada-2 rat rat-2 bat rat-3 rat-4 bat-2"


def test_a_character_without_life_neither_fights_nor_has_metrics():
    heroes = '<character id="ada" life="4" attack="9"/><character id="mule" attack="50"/>'
    level = corridor('<character id="ghost" attack="50"/>', '<foe ref="ghost"/>' + RAT, heroes=heroes, ids="mule ada")
    assert [(blow.actor, blow.target) for blow in events(level, "damage")] == [("ada", "rat")]
    assert not [metric for metric in play(level).metrics.index if "mule" in metric]


def test_a_party_that_starts_dead_is_defeated():
    assert figures(corridor("", RAT, heroes='<character id="ada" life="0"/>'), "defeat", "turns") == (1, 0)
