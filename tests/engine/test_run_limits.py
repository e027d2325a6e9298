"""What would never end, or has no answer, stops the job with its line and the run to replay."""

import pytest
from support.commands import command
from support.scenes import (
    action,
    apply,
    attribute,
    can,
    carry,
    change,
    character,
    cost,
    damage,
    foe,
    foes,
    give,
    go,
    heal,
    item,
    let,
    loot,
    metric,
    offer,
    place,
    revive,
    scene,
    status,
    way,
    when,
)
from support.worlds import figures, play, tag

import pegasus

CAN = character("ada", can("a"))
EFFECTS, DEEP, ITEMS = "too-many-effects", "triggers-too-deep", "too-many-items"
ZERO = "1 / self.mana"


def stopped(level, runs=1):
    with pytest.raises(pegasus.RunError) as raised:
        play(level, runs, record=0)
    return raised.value


@pytest.mark.parametrize(
    ("culprit", "rest", "code"),
    [
        (when("turn", change("xp", by=1), if_="true", repeat=True), "", EFFECTS),
        (when("battle-won", let("n", value=1), chance="100%", repeat=True), "", EFFECTS),
        (place("p", when("enter", heal(1), if_="true", repeat=True)), "", EFFECTS),
        (action("a", times=1e300), CAN, EFFECTS),
        (action("a", heal(1), times=1e9, target="all-allies"), CAN, EFFECTS),
        (action("a", cost("mana", amount=0), target="self"), character("ada", can("a", use="on-entry")), EFFECTS),
        (when("death", revive(), damage(99)), "", DEEP),
        (when("kill", revive(who="target"), change("life", to=0, who="target")), "", DEEP),
        (item("i", give("i"), use="on-pickup"), character("ada", carry("i")), DEEP),
        (when("turn", give("i", count=1e300)), item("i"), ITEMS),
        (when("move", give("i", count=5001)), item("i") + place("p", way("p")) + place("q"), ITEMS),
        (character("rat", carry("i", count=1e300)), item("i", heal(1)), ITEMS),
        (place("p", offer("i", price=0, count=1e300)), item("i"), ITEMS),
        (
            place("p", offer("i", price=0, count=1e300)),
            item("i", let("n", value=1), use="on-pickup"),
            "too-many-purchases",
        ),
        (place("p", tag("one-of", foe("rat", count=1000))), "", "too-many-fighters"),
        (
            when("turn", change("xp", by=1, battles=2), if_="2000 * turn > self.xp", repeat=True, side="heroes"),
            character("rat", life=99),
            "too-many-changes",
        ),
        (when("turn", change("xp", by=1e308), change("xp", by=1e308)), "", "not-finite"),
        (when("death", revive("1e300 * self.life + 1e300")), character("rat", max_life=1e9), "not-finite"),
    ],
)
def test_a_limit_names_its_line(culprit, rest, code):
    error = stopped(scene(rest, culprit))
    assert (error.problem.file, error.problem.line, error.problem.code, error.run) == ("level.xml", 3, code, 1)


def test_dying_for_ever_before_a_battle():
    pray = action("a", cost("life", amount="self.life"), target="self") + character("ada", can("a", use="on-entry"))
    assert stopped(scene(pray, when("wiped", revive()))).problem.code == EFFECTS


def test_too_many_foes_left_waiting():
    rooms = [foe("rat", count=999) + when("enter", go(to)) for to in range(2, 103)]
    assert stopped(scene(rooms=[*rooms, ""])).problem.code == "too-many-waiting"


@pytest.mark.parametrize(
    ("culprit", "rest"),
    [
        (attribute("w", live=True, default=ZERO), when("turn", heal("self.w"))),
        (action("a", cost("xp", amount=ZERO)), CAN),
        (action("a", cooldown=ZERO), CAN),
        (action("a", targeting=f"lowest:{ZERO}"), CAN + place("p", foes("rat rat"))),
        (action("a", let("n", value=ZERO, chance="100%")), CAN),
        (character("ada", can("a", chance=ZERO)), action("a")),
        (status("s", turns=ZERO), when("turn", apply("s"))),
        (item("i", change("xp", by=ZERO), slot="hand"), character("ada", carry("i"))),
        (tag("param", id="share", value=ZERO), when("turn", heal("share"))),
        (tag("settings", damage_taken=ZERO), ""),
        (place("p", way("q", weight=ZERO)), place("q")),
        (place("p", offer("i", price=ZERO)), item("i")),
        (place("p", tag("one-of", loot("i", weight=ZERO))), item("i")),
        (metric("m", value=ZERO), ""),
    ],
)
def test_division_by_zero_names_its_line(culprit, rest):
    problem = stopped(scene(culprit, rest)).problem
    assert (problem.line, problem.code) == (2, "division-by-zero")
    assert problem.message.endswith(": division by zero")


def test_the_first_run_to_fail_is_named_and_replays_up_to_the_fault():
    trap = when("turn", change("xp", by=1), if_="self.mana = 1", repeat=True)
    ada = character("ada", mana="d200")
    first = play(scene(ada), 2000).heroes.query("mana == 1").run.min()
    error = stopped(scene(ada, trap), 2000)
    assert (error.run, error.replay) == (first, f"pegasus replay level.xml --run {first}")
    replayed = command(error.replay, 2)
    assert "ada gains 1 xp: now 10" in replayed.stdout
    assert "level.xml:3" in replayed.stderr


@pytest.mark.parametrize(("times", "allowed"), [(10_000, True), (10_001, False)])
def test_ten_thousand_effects_in_every_turn(times, allowed):
    level = scene(action("a", change("xp", by=1), target="self", times=times), CAN, max_turns=3)
    if allowed:
        assert play(level, record=0)["hero.ada.xp"].value == 20_000
    else:
        assert stopped(level).problem.code == EFFECTS


def chain(deaths):
    """Each death sets off the next, one level of triggers deeper."""
    again = when("death", change("gold", by=1, who="enemies"), revive(), damage(1), if_=f"{deaths} > party.gold")
    return scene(character("rat", again))


def test_triggers_may_be_thirty_two_deep():
    assert figures(chain(32), "victory", "hero.ada.gold") == (1, 32)
    assert stopped(chain(33)).problem.code == DEEP


def test_the_deepest_item_may_be_for_any_of_a_thousand():
    nest = item("i", change("gold", by=1), give("i", if_="33 > party.gold"), use="on-pickup")
    level = scene(nest, character("ada", carry("i")), party="ada" + " bo" * 999, rooms=[""])
    assert play(level, record=0)["item.i.used"].value == 33
