"""Real tables: rows that share an id, cells that hold two figures, and rows that are wrong but never used."""

import pytest
from support.commands import command
from support.tables import DEN, bestiary, values
from support.worlds import ARENA, figures, play, problems, tag, world, write

import pegasus
from pegasus.world.edit import check_writable

SIGNS = "name,life\nMoth♀,8\nMoth♂,9\nGolem +1,30\nGolem -1,20\nGolem,25\nWill-o'-Wisp,3\n???,4"
NUMBERED = "id,name,life\n1,Bog hound,11\n2,Twin,5\n3,Twin,6\n4,Imp,7\n4,Mega Imp,70\n5,1,99"


def party_of(ref, table, columns=""):
    write("t.csv", table)
    return world(
        tag("include", columns, file="t.csv", **{"as": "character"}), tag("party", tag("member", ref=ref)), ARENA
    )


def life_of(level, **options):
    return pegasus.run(pegasus.load(level, **options), runs=1, reports=False).heroes.life[0]


@pytest.mark.parametrize(
    ("table", "lives"),
    [
        (SIGNS, {"Moth♀": 8, "moth♂": 9, "Golem +1": 30, "golem-minus-1": 20, "golem": 25, "will-o-wisp": 3, "???": 4}),
        (NUMBERED, {"1": 11, "bog-hound": 11, "Bog  Hound": 11, "3": 6, "Imp": 7, "mega-imp": 70}),
    ],
    ids=["signs", "numbered"],
)
def test_a_row_is_found_by_its_id_or_its_name(table, lives):
    assert {ref: life_of(party_of(ref, table)) for ref in lives} == lives


def test_rows_whose_ids_collide_get_ids_that_sorting_does_not_change():
    header, *rows = SIGNS.splitlines()[:6]
    ids = {"moth-female", "moth-male", "golem-plus-1", "golem-minus-1", "golem"}
    assert set(read := values(bestiary("\n".join([header, *rows])))) == ids
    assert values(bestiary("\n".join([header, *reversed(rows)]))) == read


@pytest.mark.parametrize(
    ("table", "ref", "choices"),
    [
        (SIGNS, "moth", "'moth-female' for Moth♀ at t.csv:2 or 'moth-male' for Moth♂ at t.csv:3"),
        (NUMBERED, "Twin", "'2' for Twin at t.csv:3 or '3' for Twin at t.csv:4"),
        (NUMBERED, "4", "'4-imp' for Imp at t.csv:5 or '4-mega-imp' for Mega Imp at t.csv:6"),
    ],
)
def test_a_name_that_several_rows_have_is_refused(table, ref, choices):
    assert list(map(str, problems(party_of(ref, table)))) == [
        f"level.xml:3: several rows are called '{ref}'; write {choices}"
    ]


def test_a_name_works_wherever_an_id_does_and_the_result_needs_no_table():
    write("items.csv", 'id,name\n7,Iron Key\n8,"Key, Gold"')
    write("beasts.csv", "id,name,life,attack\n1,Bog hound,11,1\n2,Bog pup,,\n3,Rat,1,0")
    level = world(
        '<include file="items.csv" as="item"/><include file="beasts.csv" as="character" like="Bog hound"/>',
        """<character id="Bog pup" extends="true" defense="base('Bog hound', 'life')">""",
        '<carry ref="iron-key"/></character>',
        '<party><member ref="Bog pup"/></party>',
        '<place id="a"><foe ref="Bog hound"/><when event="enter"><give item="Key, Gold"/></when>',
        """<exit to="b" requires="Key, Gold" if="has('Iron Key')"/></place>""",
        '<place id="b" requires="iron-key key-gold"/>',
    )
    changes = ["Bog hound.life=12", "place.a.bog-hound.count=3", "place.a.foe.ref=Rat"]
    play(pegasus.load(level, overrides=changes), out="out")
    assert figures("out/world.xml", "victory", "hero.2.life", "hero.2.defense", "hero.2.dealt") == (1, 12, 12, 3)


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("11 (2d8 + 2)", {"roll": "2d8+2", "average": "11"}),
        ("2D8\N{MINUS SIGN}2 (7)", {"roll": "2D8-2", "average": "7"}),
        ("4\N{EN DASH}7", {"roll": "4..7", "average": "5.5", "low": "4", "high": "7"}),
        ("4 to 8", {"roll": "4..8", "average": "6"}),
        ("9", {"roll": "9", "average": "9", "low": "9"}),
    ],
)
def test_a_column_may_take_part_of_each_cell(cell, parts):
    def read(part):
        return values(bestiary(f"id,hp\nrat,{cell}", DEN, columns=f'<column name="hp" is="life" part="{part}"/>'))

    assert {part: read(part)["rat"]["life"] for part in parts} == parts


ENDS = '<column name="max" is="life" part="high"/><column name="min" is="life" part="low"/>'


def test_two_columns_make_a_range():
    level = party_of("rat", "id,max,min\nrat,8,4", ENDS)
    assert set(play(level, 200).heroes.life) == {4, 5, 6, 7, 8}
    with pytest.raises(pegasus.PegasusError, match="part of a cell"):
        check_writable(pegasus.load(level), ["rat.life=5"])


@pytest.mark.parametrize(
    ("row", "columns", "cause"),
    [
        ("rat,8,", ENDS, "column C (min): this range lacks its low end"),
        ("rat,8,4", ENDS.replace("high", "low"), 'make a range of the two with part="low" and part="high"'),
        ("rat,8,4", '<column name="max" is="life" part="hihg"/>', "did you mean 'high'"),
        ("rat,8,4", ENDS + '<column name="id" is="id" part="low"/>', "only a column of numbers has parts"),
    ],
)
def test_a_faulty_part_is_refused(row, columns, cause):
    (problem,) = problems(party_of("rat", f"id,max,min\n{row}", columns))
    assert cause in problem.message


BAD_ROWS = ["bat,0D0,", "imp,4-7,", "elf,varies,", "orc,1,,9", ",1,", "twin,1,", "twin,2,", "pup,,bat", "cub,1,nobody"]


@pytest.mark.slow
def test_bad_rows_that_are_never_used_cost_one_notice():
    table = "\n".join(["name,life,like", "rat,3,", *BAD_ROWS, *(f"r{row},0D0," for row in range(1001))])
    level = bestiary(table, DEN, '<scenario id="hard"><set path="foe.*.life" multiply="2"/></scenario>')
    (notice,) = command(f"validate {level}").stderr.splitlines()
    assert notice.startswith("beasts.csv:3: these rows have mistakes, and are left out since the world does not use")
    assert 'bat, imp, elf, orc, row 7 and 1,005 more. The first is in row 3, column B (life): life="0D0"' in notice
    assert list(values(level)) == ["rat"]


@pytest.mark.parametrize(
    ("use", "overrides"),
    [
        ('<character id="x" like="pup"/>', []),
        ('<character id="imp" extends="true"/>', []),
        ("""<param id="p" value="base('imp', 'life')"/>""", []),
        ('<scenario id="s"><set path="den.rat.ref" value="imp"/></scenario>', []),
        ("", ["den.rat.ref=imp"]),
        ("", ["imp.life*=2"]),
    ],
)
def test_any_use_makes_a_rows_mistake_an_error(use, overrides):
    (problem,) = problems(bestiary("name,life,like\nrat,3,\nimp,4-7,\npup,,imp", DEN, use), overrides=overrides)
    assert str(problem).startswith("beasts.csv:3: row 3, column B (life)")


def test_an_item_never_inherits_the_stand_in_for_a_bad_cell():
    write("items.csv", "id,like,heal,attack\ntonic,,5,4-7\nelixir,tonic,9,")
    include, found = '<include file="items.csv" as="item"/>', '<place id="a"><loot ref="elixir"/></place>'
    assert "looks like a range" in problems(bestiary("name,life\nrat,1", include, found))[0].message
