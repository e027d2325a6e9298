"""Every kind of event has its line in the log."""

import pytest
from support.scenes import (
    action,
    apply,
    can,
    carry,
    change,
    character,
    cost,
    cure,
    damage,
    foe,
    give,
    go,
    heal,
    item,
    loot,
    offer,
    place,
    revive,
    scene,
    status,
    way,
    when,
)
from support.worlds import events, world

import pegasus
from pegasus.engine.layout.codes import LogEvent, words

LOG = """\
  Ada joins the party with 20 life.
  Ada brings Knife.
  Town
    Ada puts on Knife.
    The party finds Key.
    The party finds Tea.
    The party buys Axe for 4 gold: 5 left.
    Ada takes off Knife.
    Ada puts on Axe.
    Ada gains 2 attack: now 3.
    Key opens the way to Cave and is spent.
  Cave
    Rat appears with 5 life.
    Rat has agility 1.
    Ada uses Tea.
    Ada gains 1 xp: now 1.
    The battle begins.
        1  Ada uses Chill on Rat.
           Ada pays 2 mana: 0 left.
           Rat gains the status Frost for 1 turn.
           Rat gains the status Fever.
           Rat is cured of Fever.
        2  [Frost] Rat takes 1 damage: 4 life left.
           Rat loses the turn.
           Rat loses the status Frost.
        3  Ada strikes Rat for 3: 1 life left.
           [hurt] Ada takes 2 damage from Rat: 18 life left.
        4  Rat does nothing.
        5  Ada strikes Rat for 3: 0 life left.
           Rat dies.
           [hurt] Ada takes 2 damage from Rat: 16 life left.
    The battle is won after 5 turns.
      Ada: life 16 of 20, attack 3, agility 1, mana 0, xp 1
      The party: gold 5
    Tea wears off and Ada loses 1 xp: now 0.
    [cleared] Ada takes 99 damage: 0 life left.
    [cleared] Ada dies.
    The party is wiped out.
    [wiped] Ada is revived with 10 life.
    [wiped] The party loses Axe.
    [Axe] Ada takes off Axe.
    [Axe] Ada loses 2 attack: now 1.
    [wiped] The party leaves for Camp.
    The run goes on.
  Camp
    The party has reached a goal.
"""


@pytest.fixture
def level():
    return scene(
        item("knife", slot="hand", use="on-pickup", name="Knife") + item("key", name="Key"),
        item("axe", change("attack", by=2), slot="hand", rank=1, use="on-pickup", name="Axe"),
        item("tea", heal(3), change("xp", by=1, battles=1), name="Tea"),
        status("ice", when("turn", damage(1)), turns=1, skips_turn=True, name="Frost") + status("ill", name="Fever"),
        action("chill", cost("mana", amount=2), apply("ice"), apply("ill"), cure("ill"), name="Chill"),
        character("ada", carry("knife"), can("chill"), mana=2, gold=9, name="Ada"),
        character("rat", when("hurt", damage(2, who="target")), life=5, agility="d1", name="Rat"),
        when("wiped", revive("50%"), give("axe", count=-1), go("camp")),
        place("town", loot("key") + loot("tea"), offer("axe", price=4), way("cave"), name="Town"),
        place("cave", foe("rat"), when("cleared", damage(99)), requires="key", consumes=True, name="Cave"),
        place("camp", name="Camp"),
    )


def test_the_scene_has_every_kind_of_event(level):
    told_elsewhere = {"offer", "choose", "save", "restore"}  # test_choose.py and test_saves.py read their sentences
    told_elsewhere |= {"absorb", "resist", "round", "forfeit", "leave", "return"}  # beside the tests of those rules
    told_elsewhere |= {"redirect", "swap"}
    assert {event.event for event in events(level)} == set(words(LogEvent)) - told_elsewhere


def test_every_line(level):
    assert str(pegasus.replay(level, 1)).splitlines()[1:-4] == LOG.splitlines()


def test_an_item_for_all_is_used_by_the_party():
    level = scene(item("feast", change("xp", by=1), target="all-allies"), character("ada", carry("feast")))
    assert "The party uses feast." in str(pegasus.replay(level, 1))


def test_what_an_action_gives_is_not_found():
    level = scene(action("steal", give("coin")), item("coin"), character("ada", can("steal")), max_turns=1)
    assert "The party gets coin." in str(pegasus.replay(level, 1))


def test_heroes_who_have_left_are_not_called_dead():
    level = world(
        '<character id="ada" life="9"/><party><member ref="ada"/></party>',
        '<place id="gate"><when event="enter"><leave/></when></place>',
    )
    assert "    Every hero is dead or has left.\n" in str(pegasus.replay(level, 1))
