"""The log says what happened at the point where it says it."""

import pytest
from support.scenes import (
    action,
    apply,
    can,
    carry,
    change,
    character,
    cost,
    damage,
    foe,
    go,
    heal,
    item,
    revive,
    scene,
    status,
    when,
)
from support.worlds import ADA, places, world

import pegasus


def log(*content, **settings):
    return [line.strip() for line in str(pegasus.replay(scene(*content, **settings), 1)).splitlines()]


def test_a_failed_action_does_not_take_the_next_strike_for_its_effect():
    lines = log(action("jinx", damage(1, chance=0), cooldown=9), character("ada", can("jinx", free=True)))
    assert lines[lines.index("1  ada uses jinx on rat, to no effect.") + 1] == "ada strikes rat for 1: 0 life left."


def test_an_item_that_misses_says_so():
    dart = item("dart", damage(1, chance=0), target="enemy", use="in-battle")
    assert "1  ada uses dart on rat, to no effect." in log(dart, character("ada", carry("dart")))


def test_healing_the_unhurt_has_no_line():
    lines = log(action("mend", heal(5), target="self", cooldown=9), character("ada", can("mend")))
    assert "1  ada uses mend, to no effect." in lines
    assert not any("regains" in line for line in lines)


def test_a_revived_hero_is_not_shown_dead():
    wiped = when("wiped", revive("50%"), change("gold", by=-3), go("2"))
    lines = log(wiped, character("ada", gold=9), character("ogre", attack=99), rooms=[foe("ogre"), ""])
    at = lines.index("The battle is left unwon after 2 turns.")
    assert lines[at + 1 : at + 3] == ["ada: life 10 of 20, attack 1, agility 1", "The party: gold 6"]


def test_the_condition_after_a_rest_is_that_after_the_rest():
    lines = log(character("rat", life=2, attack=5), rooms=[foe("rat") + when("cleared", heal(3))])
    assert lines[lines.index("[cleared] ada regains 3 life: now 18.") + 1].startswith("ada: life 18 of 20")


def test_an_attribute_that_is_back_at_0_is_still_shown():
    zap = action("zap", cost("mana", amount=1), damage(1))
    lines = log(zap, character("ada", can("zap"), when("battle-start", change("mana", by=1))))
    assert "ada: life 20 of 20, attack 1, agility 1, mana 0" in lines


def test_only_the_living_and_heroes_are_told_to_lose_a_status():
    lines = log(status("wet", change("defense", by=-1)), when("battle-start", apply("wet")))
    assert [line for line in lines if "loses the status" in line] == ["ada loses the status wet."]


def test_a_battle_that_is_not_won_says_how_it_ended():
    assert "The battle is lost after 2 turns." in log(character("rat", life=9, attack=99))
    assert "The battle is given up after 3 turns." in log(character("rat", life=9), max_turns=3)


KEY, LOOT, GOAL = '<item id="key"/>', '<loot ref="key"/>', '<place id="goal"/>'
SPENDS = 'requires="key" consumes="true"'


@pytest.mark.parametrize(
    ("level", "obstacles"),
    [
        (
            f'{KEY}<place id="a"><exit to="goal" requires="key"/></place>{GOAL}',
            ["The way from a to goal is locked: the party lacks key."],
        ),
        (
            f'{KEY}<place id="a">{LOOT}<exit to="b" {SPENDS}/><exit to="goal" requires="key" if="visits(\'b\')"/>'
            f'</place><place id="b"/>{GOAL}',
            ["The way from a to goal is locked: the party lacks key."],
        ),
        (
            f'{KEY}<place id="a">{LOOT}<exit to="goal" {SPENDS}/></place><place id="goal" requires="key"/>',
            ["The way from a to goal is locked: the party lacks key."],
        ),
        (
            '<item id="key" use="on-pickup"><change attribute="attack" by="1"/></item>'
            f'<place id="a">{LOOT}<exit to="goal" requires="key"/></place>{GOAL}',
            ["The way from a to goal is locked: the party lacks key."],
        ),
        (
            f'{KEY}<place id="a">{LOOT}<exit to="goal" requires="key" if="self.life > 99"/></place>{GOAL}',
            ['The way from a to goal depends on if="self.life > 99".'],
        ),
        (
            f'{KEY}<place id="a"><exit to="pit" one-way="true"/><exit to="goal" requires="key"/></place>'
            f'<place id="pit"/>{GOAL}',
            ["No way leads from pit to a goal."],
        ),
    ],
    ids=["never found", "spent elsewhere", "needed twice", "used up", "a condition", "a drop"],
)
def test_a_stuck_run_says_what_bars_the_way(level, obstacles):
    lines = [line.strip() for line in str(pegasus.replay(world(ADA, level, movement="explore"), 1)).splitlines()]
    assert lines[-5 - len(obstacles) : -4] == [
        "The party is stuck: its movement strategy offers no step.",
        *obstacles,
    ]


def test_a_lost_run_is_abridged_and_blames_no_lock_while_a_way_is_open():
    rooms = places(a="b goal", b="", goal="").replace("</place>", '<exit to="vault" requires="key"/></place>', 1)
    level = world(ADA, KEY, rooms, '<place id="vault"/>', goal="goal", movement="first")
    lines = str(pegasus.replay(level, 1)).splitlines()
    assert "  ... 993 more visits ..." in lines
    assert lines[-5] == "    The party is lost: it has made 1,000 moves (max-moves) without reaching a goal."
    assert len(lines) < 20
    assert max(map(len, lines)) < 120
