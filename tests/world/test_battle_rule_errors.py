"""Mistakes in resistances, bounds, stacks, lists and summons, and the paths to their values."""

import pytest
from support.scenes import (
    absorb,
    action,
    attribute,
    can,
    change,
    character,
    damage,
    heal,
    item,
    join,
    resist,
    scene,
    status,
    summon,
    when,
)
from support.worlds import problems, tag

import pegasus

KNOWN = item("tea", heal(1)) + status("ill") + action("jab") + character("orc", life=1)


def orc(*children):
    return character("x", *children, life=1)


@pytest.mark.parametrize(
    ("mistake", "code", "message"),
    [
        (orc(resist(factor=1)), "missing-attribute", "either type"),
        (orc(resist("fire", status="ill", factor=1)), "missing-attribute", "either type"),
        (orc(resist("fire", factor=-1)), "bad-value", "from 0%"),
        (orc(resist(status="il", factor=1)), "unknown-id", "did you mean 'ill'?"),
        (item("x", resist("fire", factor=1)), "unknown-tag", "slot"),
        (action("a", damage(1, type="fire!")), "bad-value", "words"),
        (action("a", damage(1, type=" ".join(f"t{n}" for n in range(61)))), "limit", "60 types"),
        (status("x", stacks="true"), "bad-value", "how many"),
        (when("turn", heal("round")), "bad-formula", "or battle_round"),
        (when("hurt", absorb(1)), "unknown-tag", "before-hurt"),
        (when("before-hurt", heal("overkill")), "bad-formula", "'overkill' means nothing"),
        (when("turn", heal("is('fire')")), "bad-formula", "'is()' means nothing"),
        (when("hit", heal("is(fire)")), "bad-formula", "in quotes"),
        (when("turn-ends"), "bad-value", "did you mean 'turn-end'?"),
        (when("end-turn"), "bad-value", "did you mean 'turn-end'?"),
        *(
            (when(it), "bad-value", "expected start, battle-start")
            for it in ("turn-start", "after-hurt", "before-hit", "round")
        ),
        *((action("a", target=it), "bad-value", "expected enemy") for it in ("all-dead-enemies", "dead-enemy")),
        (tag("settings", speed="priority"), "bad-formula", "'priority' means nothing"),
        (tag("settings", ties="last"), "bad-value", "first or random"),
        (action("a", change("mana", by=1, multiply=2)), "missing-attribute", "multiply"),
        (action("a", change("mana", multiply=2, battles=1)), "bad-value", "<status"),
        (status("s", change("life", multiply=2)), "bad-value", "max_life"),
        (status("s", change("gold", multiply=2)), "bad-value", "shared"),
        (status("s", change("mana", multiply=2)) + tag("settings", currency="mana"), "bad-value", "currency"),
        (attribute("x", min=5, max=1), "bad-value", "above the max"),
        (attribute("x", max="d6"), "bad-formula", "dice"),
        (attribute("x", max="self.x + 1"), "cycle", "cannot read x"),
        (attribute("x", max="self.y") + attribute("y", live=True, default="self.x"), "cycle", "cannot read y"),
        (status("s", stacks="d6"), "bad-formula", "constant"),
        (status("s", change("mana", by=1), stacks=6000), "limit", "10,000 stacks"),
        (status("s", lasts="run", battles=2), "bad-value", "either"),
        (status("s", lasts="ever"), "bad-value", "battle or run"),
        (status("s", can("jab", use="on-entry")), "bad-value", "only for battle"),
        (orc(can()), "missing-attribute", "either action"),
        (orc(can(item="tea")), "bad-value", 'use="in-battle"'),
        (orc(can("jab", repeat=True)), "missing-attribute", 'add free="true"'),
        (orc(can("jab", weight=1, chance="5%")), "bad-value", "either a weight or a chance"),
        (orc(can("jab", weight="target.life")), "bad-formula", "same for every target"),
        (action("a", target="all-enemies", targets=2), "bad-value", "no one to choose"),
        (action("a", target="random-enemy", targeting="first"), "bad-value", "nobody chooses"),
        (action("a", target="all-dead-ally"), "bad-value", "did you mean 'all-dead-allies'?"),
        (action("a", summon("orcc")), "unknown-id", "did you mean 'orc'?"),
        (action("a", join("orcc")), "unknown-id", "did you mean 'orc'?"),
    ],
)
def test_a_mistake_gets_one_error_with_its_line(mistake, code, message):
    (problem,) = problems(scene(KNOWN, mistake))
    assert (problem.file, problem.line, problem.code) == ("level.xml", 3, code)
    assert message in problem.message


def test_paths_reach_the_new_values():
    spell = action("a", damage(1), damage(2, type="fire"), summon("orc"), join("bo"))
    level = scene(KNOWN, spell, orc(resist("fire", factor="50%"), can("jab", weight=2)), attribute("rage", max=9))
    changes = ["a.fire.amount=7", "a.orc.count=3", "x.fire.factor*=3", "x.jab.weight+=1", "rage.max=5", "ill.stacks+=3"]
    world = pegasus.load(level, overrides=[*changes, "hero.*.life=4", "foe.*.life=6"])
    (_, fire, summons, _), x = world.actions["a"].effects, world.characters["x"]
    formulas = fire.amount, summons.count, x.resists[0].factor, x.cans[0].weight, world.bounds["rage"].high
    assert [formula.constant for formula in formulas] == [7, 3, 1.5, 3, 5]
    assert (world.statuses["ill"].stacks, dict(world.characters["bo"].values)["life"].constant) == (4, 4)
