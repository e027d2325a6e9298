from pathlib import Path

import pytest
from support import EXAMPLES, ROOT
from support.commands import command, document
from support.worlds import ADA, ARENA, battle, places, play, tag, world, write

import pegasus
from pegasus.tools.validate import FAULT_CODES, analyse, warnings_before_a_run

WRONG_DOOR = ROOT / "tests/cases/known/wrong-door.xml"
KEY, RAT = '<item id="key"/>', '<character id="rat" life="1"/>'
LOOT = '<loot ref="key"/>'
DOOR = '<place id="end" requires="key"/>'
PIT = '<place id="hall"><exit to="pit" one-way="true"/><exit to="end"/></place>'


def codes(level):
    return [problem.code for problem in pegasus.validate(level)]


def hall(*content):
    return tag("place", *content, '<exit to="end"/>', id="hall")


def test_the_wrong_door_is_a_soft_lock_with_its_route():
    (problem,) = document(f"validate {WRONG_DOOR}")["problems"]
    assert (problem["line"], problem["severity"], problem["code"]) == (8, "warning", "soft-lock")
    assert "the route hall > closet: its last step spends key" in problem["message"]
    shown = command(f"validate {WRONG_DOOR} --strict", 1)
    assert shown.stderr == f"{WRONG_DOOR}:8: warning: {problem['message']} [soft-lock]\n"
    assert "Proved" not in shown.stdout
    assert warnings_before_a_run(pegasus.load(WRONG_DOOR)) == shown.stderr.splitlines()


@pytest.mark.parametrize("example", EXAMPLES)
def test_no_example_has_a_fault_that_it_does_not_accept(example):
    command(f"validate example:{example} --strict")


def test_a_world_accepts_a_fault_by_its_code():
    def allowing(codes):
        return write("level.xml", WRONG_DOOR.read_text().replace("<world ", f'<world allow="{codes}" '))

    shown = command(f"validate {allowing('unused, Soft_Lock')} --strict").stdout
    assert "Accepted by allow: soft-lock" in shown
    assert "Proved" not in shown
    assert warnings_before_a_run(pegasus.load("level.xml")) == []
    command(f"validate {allowing('unused')} --strict", 1)
    assert "did you mean 'soft-lock'" in command(f"validate {allowing('softlock')}", 2).stderr


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ([places(a="c"), places(b=""), places(c="")], [(4, "unreachable-place", "no exit leads to it")]),
        (
            [places(a=""), places(b="c"), places(c="")],
            [(4, "unreachable-place", "from c"), (5, "unreachable-goal", "b")],
        ),
        ([PIT, places(pit="", end="")], [(3, "soft-lock", "hall > pit: its last step cannot be undone")]),
        ([KEY, hall(), DOOR], [(5, "missing-key", "nothing gives"), (5, "unreachable-goal", "(key)")]),
        (
            [KEY, hall(), tag("place", LOOT, id="end", requires="key")],
            [(5, "locked-key", "only in end, behind a lock"), (5, "unreachable-goal", "")],
        ),
        (
            [KEY, hall(), tag("place", LOOT, id="attic"), DOOR],
            [(5, "unreachable-place", ""), (6, "missing-key", "only in attic"), (6, "unreachable-goal", "")],
        ),
        (
            [KEY, tag("place", LOOT, '<exit to="end" requires="key" consumes="true"/>', id="hall"), DOOR],
            [(5, "unreachable-goal", "never stands in hall with the keys")],
        ),
        (['<place id="a"><exit to="b" if="d6 > 6"/></place>', places(b="")], [(4, "unreachable-goal", "never holds")]),
        ([ARENA, '<item id="arena"/>', '<param id="p" value="1"/>'], [(4, "unused", "item"), (5, "unused", "param")]),
        (
            [KEY, tag("character", LOOT, id="rat"), hall('<foe ref="rat"/>'), DOOR],
            [(4, "lifeless-foe", "drops for free")],
        ),
        (
            ['<item id="a"><heal amount="50%"/></item>', '<place id="b"><loot ref="a" count="50%"/></place>'],
            [(3, "percent-amount", "0.5 life"), (4, "percent-amount", 'write chance="50%"')],
        ),
        (
            [
                '<status id="ill"/><character id="ada" extends="true"><resist status="ill" factor="50"/></character>',
                '<character id="ada" extends="true"><resist status="ill" factor="2"/></character><place id="b"/>',
            ],
            [(3, "percent-amount", "write 50% or, if you mean it, 5000%")],
        ),
    ],
)
def test_a_fault_has_its_line_code_and_witness(content, expected):
    found = pegasus.validate(world(ADA, *content))
    assert [(problem.line, problem.code) for problem in found] == [each[:2] for each in expected]
    assert all(words in problem.message for problem, (_, _, words) in zip(found, expected, strict=True))


def test_two_keys_that_lock_each_other_in():
    rooms = [f'<item id="{a}"/><place id="{a}" requires="{a}"><loot ref="{b}"/></place>' for a, b in ("ab", "ba")]
    assert codes(world(ADA, places(hall="a b end"), *rooms, places(end=""))).count("locked-key") == 2


def test_a_place_behind_the_goal_is_out_of_reach():
    (problem,) = pegasus.validate(world(ADA, places(a="b", b="c", c=""), goal="b"))
    assert "b leads to it, but a run ends there" in problem.message


@pytest.mark.parametrize(
    "content",
    [
        [KEY, tag("character", LOOT, id="rat", life=1), hall('<foe ref="rat" count="1..3"/>'), DOOR],
        [KEY, hall('<loot ref="key" count="d4"/>'), DOOR],
        [KEY, hall('<when event="cleared"><give item="key"/></when>'), DOOR],
        ['<item id="key" slot="neck"><change attribute="attack" by="1"/></item>', hall(LOOT), DOOR],
        [PIT, '<place id="pit"><when event="enter"><go to="hall"/></when></place>', places(end="")],
        ['<place id="a"><when event="enter"><go to="b"/></when></place>', places(b="")],
    ],
)
def test_what_is_certain_is_proved(content):
    assert "Proved" in command(f"validate {world(ADA, *content)} --strict").stdout


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ([KEY, hall('<loot ref="key" chance="50%"/>'), DOOR], "key is not always there (level.xml:4)"),
        ([KEY, hall(f"<one-of>{LOOT}<nothing/></one-of>"), DOOR], "not always there"),
        ([KEY, hall('<offer ref="key" price="1"/>'), DOOR, '<attribute id="gold" shared="true"/>'], "for sale"),
        ([KEY, hall(), DOOR, '<when event="move"><give item="key"/></when>'], "<give>"),
        ([KEY, hall(LOOT), DOOR, '<when event="move"><give item="key" count="-1"/></when>'], "taken away"),
        (['<item id="key"><heal amount="1"/></item>', hall(LOOT), DOOR], "used up"),
        (['<place id="a"><exit to="b" if="self.life > 5"/></place>', places(b="")], "an exit has an if"),
        (
            [
                *(PIT, RAT, '<place id="pit"><foe ref="rat"/></place>', places(end="")),
                '<when event="wiped"><revive who="allies"/><go to="hall"/></when>',
            ],
            "<go>",
        ),
        ([PIT, '<place id="pit"><when event="enter" chance="50%"><go/></when></place>', places(end="")], "<go>"),
    ],
)
def test_what_chance_or_a_condition_decides_is_left_open(content, why):
    shown = command(f"validate {world(ADA, *content)} --strict")
    assert codes("level.xml") == ["undecided"]
    assert why in shown.stderr
    assert "Proved" not in shown.stdout


def test_a_soft_lock_behind_a_condition_is_only_suspected():
    (problem,) = pegasus.validate(
        world(ADA, PIT.replace("one-way", 'if="self.life > 5" one-way'), places(pit="", end=""))
    )
    assert (problem.code, "hall > pit does not, if" in problem.message) == ("undecided", True)


def test_a_doubt_elsewhere_hides_no_soft_lock():
    level = world(ADA, KEY, PIT, places(pit=""), tag("place", LOOT, '<exit to="hall" if="chance(5%)"/>', id="end"))
    assert codes(level) == ["soft-lock"]


def test_the_budget_leaves_a_question_open_and_shows_no_false_fault():
    rooms = [f'<item id="k{at}"/><place id="r{at}"><loot ref="k{at}"/><exit to="hall"/></place>' for at in range(40)]
    door = tag("place", id="end", requires=" ".join(f"k{at}" for at in range(40)))
    assert analyse(pegasus.load(world(ADA, hall(), *rooms, door)), 1000).problems == []
    drop = '<place id="top"><exit to="hall" one-way="true"/></place>'
    (problem,) = analyse(pegasus.load(world(ADA, drop, hall(), *rooms, door)), 1000).problems
    assert (problem.severity, problem.code) == ("note", "undecided")
    assert "stopped after 1,000 moves" in problem.message


def test_a_fault_of_one_scenario_names_it():
    short = '<scenario id="short"><set path="place.hall.key.count" value="0"/></scenario><scenario id="same"/>'
    messages = [problem.message for problem in pegasus.validate(world(ADA, KEY, RAT, hall(LOOT), DOOR, short))]
    assert [message.startswith("in scenario short, ") for message in messages] == [False, True, True]


def test_a_world_past_a_limit_is_refused_once_for_all_its_scenarios(monkeypatch):
    loads = []
    monkeypatch.setattr(
        "pegasus.tools.validate.load", lambda *given, **named: loads.append(1) or pegasus.load(*given, **named)
    )
    chain = (f'<scenario id="s{at}" like="s{at + 1}"/>' for at in range(60))
    assert set(codes(world(ADA, ARENA, *chain, '<scenario id="s60"/>'))) == {"limit"}
    assert len(loads) == 1


def test_what_a_library_or_a_scenario_keeps_is_not_unused():
    write("shared.xml", '<library><item id="spare"/></library>')
    swap = '<scenario id="s"><set path="place.arena.rat.ref" value="big-rat"/></scenario>'
    content = ADA, RAT, RAT.replace("rat", "big-rat"), '<place id="arena"><foe ref="rat"/></place>', swap
    assert codes(world(*content, '<include file="shared.xml"/>')) == []
    assert codes(Path("level.xml").rename("world.xml")) == ["unused"]


HERO, WALL = {"life": 10, "attack": "1d6"}, {"life": 5, "defense": 6}
SWORD = '<item id="sword"><change attribute="attack" by="1"/></item>'


@pytest.mark.parametrize(
    ("foe", "content", "settings", "expected"),
    [
        (WALL, [], {}, ["endless-battle"]),
        (WALL | {"attack": 1}, [], {}, ["unwinnable-battle"]),
        (WALL | {"defense": 5}, [], {}, []),
        (WALL | {"defense": "5..9"}, [], {}, []),
        (WALL | {"life": "0..1"}, [], {}, []),
        (WALL, [], {"attack_bonus": "chance(1%)"}, []),
        (WALL, [], {"damage_taken": "max(amount, 1)"}, []),
        ({"life": 5}, [], {"battle": "active-time", "speed": 0}, ["endless-battle"]),
        (WALL, ['<action id="attack"><damage amount="1"/></action>'], {}, []),
        (WALL, ['<when event="turn" side="foes"><damage amount="1"/></when>'], {}, []),
        (WALL, ['<when event="turn"><change attribute="defense" by="-1"/></when>'], {}, []),
        (
            {"life": 5},
            ['<action id="attack"><let name="x" value="d6"/><damage amount="1" if="x > 6"/></action>'],
            {},
            ["endless-battle"],
        ),
        # Ada falls to the second blow, so she strikes twice at most.
        ({"life": 12, "attack": 5}, [], {}, []),
        ({"life": 13, "attack": 5}, [], {}, ["unwinnable-battle"]),
    ],
)
def test_battles(foe, content, settings, expected):
    assert codes(battle({"ada": HERO}, {"wall": foe}, *content, **settings)) == expected


@pytest.mark.parametrize(("where", "expected"), [("a", []), ("b", ["endless-battle"]), ("c", ["endless-battle"])])
def test_a_sword_helps_only_if_it_comes_before_the_battle(where, expected):
    def place(id, *content):
        return tag("place", *content, '<loot ref="sword"/>' * (id == where), id=id)

    rooms = place("a", '<exit to="b"/>'), place("b", '<foe ref="wall"/><exit to="c"/>'), place("c", '<exit to="d"/>')
    cast = tag("character", id="ada", **HERO), tag("character", id="wall", **WALL), '<party><member ref="ada"/></party>'
    assert codes(world(*cast, SWORD, *rooms, places(d=""))) == expected


@pytest.mark.parametrize("order", ["alternating", "phases", "active-time"])
def test_foes_that_can_each_be_beaten_but_not_all(order):
    # Ada falls to the third bite, and some rat answers each of her blows.
    def rats(count):
        cast = '<character id="ada" life="3" attack="1"/><character id="rat" life="1" attack="1"/>'
        arena = tag("place", tag("foe", ref="rat", count=count), id="arena")
        return world(cast, '<party><member ref="ada"/></party>', arena, battle=order)

    assert codes(rats(3)) == codes(rats("3..50")) == []
    (problem,) = pegasus.validate(rats(4))
    assert "take at least 4 blows to kill, and kill the party before it can strike more than 3" in problem.message


def test_a_foe_that_is_not_always_there_is_named_as_the_condition():
    arena = '<place id="arena"><foe ref="wall" chance="5%"/></place>'
    (problem,) = pegasus.validate(world(ADA, '<character id="wall" life="1" attack="99" defense="99"/>', arena))
    assert problem.message == "the battle in arena can never be won when wall is there: no hero can hurt wall"


@pytest.mark.parametrize(("turns", "victory"), [(9, 1), (8, 0)])
def test_a_battle_too_long_for_max_turns(turns, victory):
    level = battle({"ada": {"life": 1, "attack": 2}}, {"wall": {"life": 10}}, max_turns=turns)
    assert play(level, 1)["victory"].value == victory
    assert codes(level) == ["endless-battle"] * (not victory)


@pytest.mark.parametrize(("moves", "expected"), [(0, "unreachable-goal"), (2, "undecided"), (3, None)])
def test_a_goal_too_far_for_max_moves(moves, expected):
    level = world(ADA, KEY, hall('<exit to="shed"/>'), tag("place", LOOT, id="shed"), DOOR, max_moves=moves)
    assert codes(level)[-1:] == [expected] * bool(expected)
    assert play(level, 1)["victory"].value == (not expected)


def test_the_manual_names_every_code():
    assert [code for code in FAULT_CODES if f"`{code}`" not in (ROOT / "docs/validation.md").read_text()] == []


def test_a_fault_in_a_table_names_its_row_and_idle_rows_are_none():
    write("foes.csv", "id,life\nrat,\nbat,3\n")
    (problem,) = pegasus.validate(
        world(ADA, '<include file="foes.csv" as="character"/><place id="a"><foe ref="rat"/></place>')
    )
    assert (problem.file, problem.code, problem.message[:6]) == ("foes.csv", "lifeless-foe", "row 2:")


@pytest.mark.parametrize(
    ("case", "overrides", "code", "words"),
    [
        ("stalemate", ["settings.damage-taken=amount"], "endless-battle", "no hero can hurt f"),
        ("stalemate", ["h.attack=9", "f.attack=9", "settings.damage-taken=amount - 4"], "endless-battle", "hurt f"),
        ("zero-speed", [], "endless-battle", "none has a speed above 0"),
        ("negative-life", [], "lifeless-foe", 'life="-10": the foe f starts dead'),
        ("negative-life", ["f.life=1", "h.life=-d6", "a.f.count=0"], "negative-life", "the hero h starts dead"),
        ("negative-max-life", [], "negative-life", 'max-life="-1": nothing can ever heal h'),
        ("huge-weights", ["j.name=J"], "huge-number", 'weight="10^308"'),
        ("huge-life", [], "huge-number", '="1e308"'),
    ],
)
def test_a_figure_that_cannot_be_meant_is_named(case, overrides, code, words):
    found = pegasus.validate(ROOT / f"tests/cases/faults/{case}.xml", overrides=overrides)
    assert {problem.code for problem in found} == {code}
    assert words in found[0].message


def test_large_figures_that_still_add_up_are_no_fault():
    assert codes(battle({"ada": {"life": "1e100", "attack": "min(d6, 1e308)"}}, {"rat": {"life": "d6 - 3"}})) == []


def test_a_soft_lock_cites_the_exit_that_is_taken():
    shut, drop = '<exit to="pit" one-way="true" if="0"/>', '<exit to="pit" one-way="true"/>'
    level = world(ADA, '<place id="hall">', shut, drop, '<exit to="end"/></place><place id="pit"/><place id="end"/>')
    assert [(problem.code, problem.line) for problem in pegasus.validate(level)] == [("soft-lock", 5)]


def test_the_way_back_along_an_exit_has_that_exits_line():
    level = world(ADA, '<place id="a">', '<exit to="b" one-way="true"/>', '<exit to="b"/></place><place id="b"/>')
    assert [exit.source.line for exit in pegasus.load(level).places["b"].exits] == [5]


def test_the_pre_commit_hook_runs_even_if_a_commit_only_deletes():
    hook = (ROOT / ".pre-commit-hooks.yaml").read_text().splitlines()
    assert {"  always_run: true", "  pass_filenames: false"} <= set(hook)
