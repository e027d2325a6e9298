"""The analysis must not call a battle lost, or a key missing, that the newer rules of battle let the party win."""

import pytest
from support.scenes import (
    action,
    apply,
    attribute,
    can,
    carry,
    change,
    character,
    damage,
    foes,
    item,
    join,
    leave,
    loot,
    place,
    resist,
    scene,
    status,
    summon,
    way,
    when,
)
from support.worlds import figures, tag, write

import pegasus

GOLEM = {"life": 9, "defense": 5}
AT_ONCE = when("battle-start", apply("s"), side="heroes")


def faults(level):
    return [problem.code for problem in pegasus.validate(level) if problem.code != "unused"]


def against_a_golem(*content):
    golem = "" if 'id="golem"' in "".join(content) else character("golem", **GOLEM)
    return scene(*content, golem, rooms=[foes("golem")], max_turns=200)


def test_alone_ada_cannot_hurt_the_golem():
    assert faults(against_a_golem()) == ["endless-battle"]


@pytest.mark.parametrize(
    "way_to_win",
    [
        status("s", change("attack", multiply=9)) + AT_ONCE,
        status("s", can("zap")) + action("zap", damage(1)) + AT_ONCE,
        attribute("attack", min=6) + character("ada", life=99),
        attribute("defense", max="self.turns > 99"),
        character("wolf", life=1, attack=9) + when("battle-start", summon("wolf"), side="heroes", if_="self.life > 1"),
        character("bo", attack=9) + when("battle-start", join("bo")),
        character("golem", when("turn", leave()), **GOLEM),
        action("attack", damage(1), target="random-enemy"),
        action("attack", damage(3, type="fire"))
        + character("golem", resist("fire", factor=2), **GOLEM)
        + tag("settings", damage_taken="amount - 5"),
    ],
)
def test_a_battle_that_these_rules_win_is_no_fault(way_to_win):
    level = against_a_golem(way_to_win)
    assert (faults(level), figures(level, "victory")) == ([], (1,))


def test_a_battle_is_not_endless_if_the_summoned_can_end_it():
    level = against_a_golem(
        character("golem", when("turn", summon("imp")), **GOLEM), character("imp", life=9, attack=9)
    )
    assert (faults(level), figures(level, "defeat")) == (["unwinnable-battle"], (1,))


@pytest.mark.parametrize(
    "source",
    [
        character("rat", when("death", summon("bat"))) + character("bat", loot("key")),
        character("rat", when("death", join("bo"))) + character("bo", carry("key")),
    ],
)
def test_a_key_may_come_with_a_newcomer(source):
    level = scene(item("key"), source, place("a", foes("rat"), way("b", requires="key")), place("b"))
    assert figures(level, "victory") == (1,)
    assert not {"missing-key", "unreachable-goal", "locked-key"} & set(faults(level))


def test_a_type_that_no_damage_has_is_a_likely_slip():
    ada = character("ada", resist("fier", factor=0), when("hit", damage(1, type="fire", if_="is('ice')")))
    found = [problem.message for problem in pegasus.validate(scene(ada)) if problem.code == "unknown-type"]
    assert found == [
        "no <damage> has the type 'fier'; did you mean 'fire'?",
        "no <damage> has the type 'ice'; expected fire",
    ]


@pytest.mark.parametrize(("actions", "found", "victory"), [(1, ["unwinnable-battle"], 0), (4, [], 1)])
def test_several_actions_a_turn_are_several_blows(actions, found, victory):
    fighters = character("ada", life=10, attack=3), character("ogre", life=12, attack=10)
    level = scene(*fighters, rooms=[foes("ogre")], actions_per_turn=actions)
    assert (faults(level), figures(level, "victory")) == (found, (victory,))


_MAY_STOP = '<when event="enter" once="{}"><stop chance="50%"/>{}</when>'
_WAKES_AT_THE_GOAL = '<when event="wiped"><revive/><go to="z"/></when><place id="a"/><place id="z"/>'


@pytest.mark.parametrize(
    "content",
    [
        f'<place id="a">{_MAY_STOP.format("false", tag("go", to="a"))}<exit to="z"/></place><place id="z"/>',
        f'<item id="k"/><place id="a">{_MAY_STOP.format("true", tag("give", item="k"))}<exit to="z"/></place>'
        '<place id="z" requires="k"/>',
        f'<when event="start"><damage amount="9"/></when>{_WAKES_AT_THE_GOAL}',
        '<action id="rite" target="self"><cost attribute="life" amount="9"/><heal amount="1"/></action>'
        '<character id="ada" extends="true"><can action="rite" use="on-entry" if="0 = retries"/></character>'
        + _WAKES_AT_THE_GOAL,
    ],
)
def test_a_goal_that_some_runs_reach_is_left_open(content):
    hero = '<character id="ada" life="9"/><party><member ref="ada"/></party>'
    level = write("level.xml", f"<world>{hero}{content}</world>")
    assert faults(level) == ["undecided"]
    assert figures(level, "victory")[0] > 0
