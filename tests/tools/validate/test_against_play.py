"""No run of a generated world does what the analysis ruled out."""

import random
from collections import Counter
from itertools import product

import pytest
from support.worlds import play, tag, world

import pegasus
from pegasus.tools.validate import analyse

WORLDS = 60


def heroes_only(turn, fighters):
    """A plugin under which no foe ever acts."""
    return fighters[0]


def generated(seed):
    """A few places, with a sprinkling of all that can bring a key, move the party or turn a battle."""
    dice = random.Random(seed)
    ids = [f"p{at}" for at in range(dice.randint(3, 5))]

    def some(share, *choices):
        return dice.choice(choices) if dice.random() < share else None

    def effect():
        who, odds = some(0.3, "self", "allies", "enemies"), some(0.3, "50%")
        name, values = dice.choice(
            [
                ("give", {"item": dice.choice(["key", "sword"]), "count": dice.choice([1, 1, -1])}),
                ("go", {"to": some(0.7, *ids)}),
                ("damage", {"amount": dice.choice([0, 1, "d4 - 3"])}),
                ("change", {"attribute": dice.choice(["attack", "defense", "life"]), "by": dice.choice([-2, 2])}),
                ("apply", {"status": "hex"}),
                ("heal", {"amount": 5}),
            ]
        )
        return tag(name, **values, who=who, chance=odds)

    def parts(*pieces):
        return "".join(piece for piece in pieces if piece)

    def when(share, *events):
        return some(share, tag("when", effect(), event=dice.choice(events), once=some(0.5, "true")))

    def lock():
        return some(0.25, {"requires": "key"}, {"requires": "key", "consumes": "true"}, {"requires": "sword"}) or {}

    def loot(share):
        return some(share, tag("loot", ref=dice.choice(["key", "sword"]), chance=some(0.2, "50%")))

    def character(id, life, *children):
        values = {
            "attack": dice.choice([0, 3, "d6"]),
            "defense": dice.choice([0, 0, 2, 6]),
            "agility": dice.randint(0, 3),
        }
        children += some(0.1, '<can action="trick" chance="50%"/>'), some(0.1, '<carry ref="sword"/>')
        return tag("character", parts(*children, when(0.05, "turn", "battle-won")), id=id, life=life, **values)

    def place(at, id):
        onward = {ids[min(at + 1, len(ids) - 1)], some(0.4, *ids[at:])} - {None, id}
        exits = [
            tag("exit", to=to, one_way=some(0.2, "true"), **{"if": some(0.1, "chance(50%)", "d6 > 6")}, **lock())
            for to in sorted(onward)
        ]
        foes = (some(0.25, tag("foe", ref=foe, count=some(0.3, 2))) for foe in ("orc", "imp"))
        content = *exits, *foes, loot(0.5), some(0.05, '<offer ref="key" price="0"/>'), when(0.15, "enter", "cleared")
        return tag("place", parts(*content), id=id, respawn=some(0.1, "true"), **(lock() if at else {}))

    return world(
        '<attribute id="gold" shared="true"/><item id="key"/>',
        tag("item", '<change attribute="attack" by="3"/>', id="sword", slot=some(0.5, "hand")),
        tag("status", some(0.3, '<change attribute="defense" by="-3"/>') or "", id="hex"),
        tag("action", some(0.3, effect()) or '<damage amount="0"/>', id="trick", target=some(0.3, "self")),
        *(character("ada", "5..9"), character("orc", dice.choice([4, 9, 30]), loot(0.3)), character("imp", "d4")),
        tag("party", tag("member", ref="ada", count=dice.randint(1, 2))),
        parts(when(0.1, "move", "death"), some(0.1, '<when event="wiped"><revive/><go to="p0"/></when>')),
        *(place(at, id) for at, id in enumerate(ids)),
        battle=dice.choice(["alternating", "phases", "rounds", "active-time", "heroes-only"]),
        head_start=some(0.3, "uniform(0, 1)"),
        movement="random",
        max_turns=40,
        max_moves=30,
    )


def arena(seed):
    """One close battle of plain strikes, where the analysis counts blows."""
    dice = random.Random(seed)

    def character(id, *lives):
        attack, agility = dice.choice([1, 2, 3, "1..2"]), dice.choice([1, 1, 2, "1..3"])
        carry = tag("carry", ref="charm") if dice.random() < 0.15 else ""
        return tag("character", carry, id=id, life=dice.choice(lives), attack=attack, agility=agility)

    attribute, battles = dice.choice(["life", "attack", "defense", "agility"]), dice.choice([None, 1])
    foes = (tag("foe", ref=foe, count=dice.choice([1, 2, "0..1", "1..2"])) for foe in ("orc", "imp"))
    return world(
        tag("item", tag("change", attribute=attribute, by=dice.choice([-1, 1]), battles=battles), id="charm"),
        *(
            character("ada", 3, 6, "4..9"),
            character("bo", 2, 5),
            character("orc", 2, 4, "3..6"),
            character("imp", 1, 2),
        ),
        tag("party", '<member ref="ada"/>', tag("member", ref="bo", count=dice.randint(0, 1))),
        tag("place", *foes, id="arena"),
        battle=dice.choice(["alternating", "phases", "initiative", "rounds", "active-time", "heroes-only"]),
        head_start=dice.choice([0, 1, "uniform(0, 1)"]),
        foes_first="chance(50%)",
        max_turns=dice.choice([3, 6, 40, 40]),
    )


@pytest.mark.slow
def test_no_run_does_what_the_analysis_ruled_out():
    seen = Counter()
    pegasus.battle(heroes_only)
    for level, seed in product((generated, arena), range(WORLDS)):
        loaded = pegasus.load(level(seed))
        problems, result = analyse(loaded).problems, play(loaded, 40)
        codes = {problem.code for problem in problems}
        seen.update(codes)
        events = result.events
        for problem in problems:
            if problem.code.startswith("unreachable"):
                assert result[f"place.{problem.message.split()[2]}.reached"].value == 0, seed
            elif problem.code.endswith("-battle") and " is there: " not in problem.message:
                there = set(events.event[events.place == problem.message.split()[3]])
                assert there.isdisjoint({"won", "wipe"} if problem.code == "endless-battle" else {"won"}), seed
        if codes.isdisjoint({"soft-lock", "undecided", "unreachable-goal"}):
            seen["sound"] += 1
            assert result["stuck"].value == 0, seed
    assert min(seen[it] for it in ("sound", "unreachable-place", "endless-battle", "unwinnable-battle")) >= 3
