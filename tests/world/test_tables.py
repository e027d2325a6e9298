"""Characters and items from CSV and TSV files."""

import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from support.commands import command, document
from support.tables import DEN, bestiary, values
from support.worlds import ADA, ARENA, figures, play, problems, world, write

import pegasus
from pegasus.world.importers.table.csvfile import with_cells
from pegasus.world.load import files_of

CLEAN = "name,life,max_life,attack,defense\nGiant Rat,7,9,2d6+3,-1\nFée,1.5,,5.5%,\n"
READ = {
    "giant-rat": {"name": "Giant Rat", "life": "7", "max-life": "9", "attack": "2d6+3", "defense": "-1"},
    "fée": {"name": "Fée", "life": "1.5", "attack": "5.5%"},
}
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "quoted-commas": CLEAN.replace("1.5", '"1,5"').replace("5.5%", '"5,5 %"'),
    "sep-line": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "titles": "Beasts; and, more\nName,My bestiary\n\n" + CLEAN,
    "empty-rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "empty-columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "trailing-separators": CLEAN.replace("-1\n", "-1,\n").replace("%,\n", "%,,\n"),
    "short-row": CLEAN.replace("%,\n", "%"),
    "headings": CLEAN.replace("name,life,max_life", ' NAME ,Life\u00a0,"Max\nLife"'),
    "header-again": CLEAN.replace("Fée", CLEAN.splitlines()[0] + "\n# fairies, at last\nFée"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "spaces": CLEAN.replace(",", " , ").replace("2d6+3", "2d6 + 3").replace("7", "\u200b7"),
    "minus": CLEAN.replace("-1", "\N{MINUS SIGN}1"),
    "dash": CLEAN.replace("-1", "\N{EN DASH}1"),
    "full-width": CLEAN.replace("-1", "\uff0d\uff11"),
    "totals": CLEAN + "Total:,8.5,,,\nAverage,#DIV/0!,,,",
    "na": CLEAN.replace(",,", ",NA,").replace("%,", "%,n/a"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_reads_as_the_clean_one(form):
    assert values(bestiary(SAVED[form])) == READ


@pytest.mark.parametrize(
    ("cells", "number"),
    [
        (["0,125"], "0.125"),
        (["1,125", "2,5"], "1.125"),
        (["1.125", "2.5"], "1.125"),
        (["1.200,5"], "1200.5"),
        (["1,200.5"], "1200.5"),
        (["1,200,000"], "1200000"),
        (["12\u202f000"], "12000"),
        (["1'200"], "1200"),
        (["1,5E+03"], "1.5E+03"),
        (["max(1,5)"], "max(1,5)"),
        (["4..7"], "4..7"),
        (["1/4"], "1/4"),
    ],
)
def test_a_number_that_can_mean_one_thing_only(cells, number):
    table = "id;life\n" + "".join(f"r{row};{cell}\n" for row, cell in enumerate(cells))
    assert values(bestiary(table))["r0"]["life"] == number


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("1,200", "thousands or decimals; write 1200 or 1,2000"),
        ("1.200", "thousands or decimals"),
        ("135 (18d10+36)", "write 135 or 18d10+36, or give its <column> part="),
        ("4-7", "write 4..7"),
        ("7\N{EN DASH}4", "write 4..7"),
        *((date, "this is a date") for date in ("04-Jul", "Apr-07", "4/7/2024", "2024-04-07", "04.07.24", "04/07")),
        *((date, "this is a date") for date in ("04.07", "10. Dez", "04-juil", "4月7日")),
        ("10-decay", "unknown name 'decay'"),
        ("NaN", "write a number"),
        ("10%-20%", "write uniform(10%, 20%)"),
        ("5-", "write -5"),
        ("(5)", "write -5 or 5"),
        ("\N{EM DASH}", "write 0, or leave the cell blank"),
        ("#N/A", "could not work this cell out"),
        ("#DIV/0!", "could not work this cell out"),
        ("12 hp", "found 'hp'"),
        ("self.atack", "did you mean 'attack'"),
    ],
)
def test_an_ambiguous_cell_is_refused_by_row_and_column(cell, cause):
    table = f'Beasts\nname;note;HP\nbat;"two\nlines";1\nrat;;{cell}\n'
    (problem,) = problems(bestiary(table, DEN, columns='<column name="hp" is="life"/>'))
    assert str(problem).startswith("beasts.csv:5: row 4, column C (HP): ")
    assert cause in problem.message


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,life\nRat,1\nrat ,2", "beasts.csv:3: row 3, column A (name): the character 'rat' is also defined at"),
        ("name,life,attack\nbat,1,\nrat,1,200,", "beasts.csv:3: row 3: this row has 4 cells and the header 3"),
        ("name,life\nrat,1,200", "beasts.csv:2: row 2: this row has 3 cells and the header 2"),
        (
            "name\tlife\nrat\t1.200",
            "beasts.csv:2: row 2, column B (life): life=\"1.200\": the '.' could mark thousands",
        ),
        ('name,life\n"rat,1\nbat,2', 'beasts.csv:2: a cell that starts with " must end with one'),
        ("name,life\nbat,1\nFée,1".encode("cp1252"), "beasts.csv:3: this is not UTF-8 text"),
        ("name,life,Life\nrat,1,2", "beasts.csv:1: row 1, column C (Life): column B (life) gives life too"),
        ("monster,life\nrat,1", "beasts.csv: found no header row"),
        ("", "beasts.csv: found no header row"),
        ("name,HP\nrat,1", "beasts.csv:1: row 1: no column gives life"),
        ("id,name,life\ngiant rat,Rat,1", 'beasts.csv:2: row 2, column A (id): id="giant rat": an id holds only'),
        ("id,like\nrat,adda", "beasts.csv:2: row 2, column B (like): there is no character 'adda'"),
        (b"PK\3\4", "beasts.csv: this is a workbook"),
    ],
)
def test_a_faulty_table_gets_one_message(table, message):
    (problem,) = problems(bestiary(table, DEN))
    assert str(problem).startswith(message)


@pytest.mark.parametrize(
    ("include", "cause"),
    [
        ('<include file="beasts.csv"/>', 'as="character" or as="item"'),
        ('<include file="beasts.csv" as="place"/>', 'as="character" or as="item"'),
        ('<include file="beast.csv" as="character"/>', "did you mean 'beasts.csv'"),
        ('<include file="beasts.ods" as="character"/>', "ends in .csv, .tsv or .xlsx"),
        ('<include file="beasts.csv" as="character" sheet="a"/>', "only an XLSX file has sheets"),
        ('<include file="more.xml" like="ada"/>', "only the include of a table"),
        ('<include file="beasts.csv" as="character" like="adda"/>', "did you mean 'ada'"),
        ('<include file="beasts.csv" as="character"><column name="atack" is="attack"/></include>', "mean 'attack'"),
        ('<include file="beasts.csv" as="character"><column name="attack" is="defence"/></include>', "'defense'"),
    ],
)
def test_a_faulty_include_is_reported_at_its_line(include, cause):
    write("beasts.csv", CLEAN)
    (problem,) = problems(world(include, ADA, '<place id="a"><foe ref="giant-rat"/></place>'))
    assert (problem.file, problem.line) == ("level.xml", 2)
    assert cause in problem.message


def test_a_fault_in_play_names_the_cell():
    with pytest.raises(pegasus.RunError, match=r"beasts.csv:2: row 2, column B \(life\): .*division by zero"):
        play(bestiary("name,life\nrat,1/(d1-1)", '<place id="a"><foe ref="rat"/></place>'))


def test_an_id_is_made_from_the_name():
    table = 'id,name,life\n,Will-o\'-Wisp,1\n,"Dragon, Red (old)",1\nboss,Ogre,1\nNA,Ogre King,1\n,NA,1'
    assert list(values(bestiary(table))) == ["will-o-wisp", "dragon-red-old", "boss", "ogre-king", "na"]


def test_columns_are_mapped_and_may_be_attributes_that_are_declared_later():
    write("more.xml", '<library><attribute id="spell_power"/></library>')
    columns = '<column name="Monster" is="name"/><column name="HP" is="life"/><column name="to hit" is="attack"/>'
    table = "Monster,HP,Attack,To Hit,Spell Power,Speed\nRat,7,bite,4,2,30"
    level = bestiary(table, '<include file="more.xml"/>', columns=columns)
    assert values(level) == {"rat": {"name": "Rat", "life": "7", "attack": "4", "spell-power": "2"}}


def test_a_blank_inherits_and_an_extension_adds():
    write("beasts.csv", "id,like,life,attack\nbeast,,3,2\nrat,,NA,1\nwolf,,5,\npup,rat,,")
    level = world(
        '<character id="wolf" extends="true" defense="4"><carry ref="key"/></character><item id="key"/>',
        '<include file="beasts.csv" as="character" like="beast"/>',
        '<party><member ref="rat"/><member ref="wolf"/><member ref="pup"/></party>',
        '<place id="a"><exit to="b" requires="key"/></place><place id="b"/>',
    )
    read = ["rat.life", "rat.attack", "wolf.life", "wolf.attack", "wolf.defense", "pup.life", "pup.attack"]
    assert figures(level, "victory", *(f"hero.{it}" for it in read)) == (1, 3, 1, 5, 2, 4, 3, 1)


def test_unused_columns_are_listed_once_on_standard_error():
    table = "name,life,Speed,defence,CR,,empty\nrat,1,30,2,1/4,x,\nsage,,,,,,"
    level = bestiary(table, '<scenario id="hard"/>', columns='<column name="CR" is=""/>')
    unused, lifeless = (line for line in command(f"validate {level}").stderr.splitlines() if "beasts.csv: " in line)
    assert "unused columns: Speed, defence (did you mean 'defense'?), F (no heading). " in unused
    assert lifeless.endswith("never fight: sage.")
    assert values(level)["rat"] == {"name": "rat", "life": "1"}


def loot(table, *content, like=""):
    """Ada, who has 10 of 100 life, finds every item and then fights one harmless foe."""
    write("items.csv", table)
    found = "".join(f'<loot ref="{line.split(",")[0]}"/>' for line in table.splitlines()[1:])
    return world(
        f'<include file="items.csv" as="item" {like}/>',
        '<character id="ada" life="10" max_life="100" attack="1"/><party><member ref="ada"/></party>',
        f'<character id="dummy" life="1"/><place id="a">{found}<exit to="b"/></place>',
        '<place id="b"><foe ref="dummy"/></place>',
        *content,
    )


def test_an_items_columns_heal_change_and_are_its_own():
    table = "id,heal,attack,defense,slot,rank,battles\npotion,30,0,0,,,\nkey,0,0,0,,,0\nrage,,50,,,,1"
    level = loot(table + "\nclub,0,2,0,hand,1,\naxe,0,5,-1,hand,2,")
    read = ("hero.ada.life", "hero.ada.attack", "hero.ada.defense", "item.key.used", "item.rage.used")
    assert figures(level, *read) == (40, 6, -1, 0, 1)


def test_an_items_cell_replaces_the_effect_that_it_inherits():
    tonic = '<item id="tonic"><heal amount="5"/><change attribute="defense" by="1" if="self.life > 30"/></item>'
    level = loot("id,heal,defense\nweak,0,100\nplain,,\nstrong,20,", tonic, like='like="tonic"')
    assert figures(level, "hero.ada.life", "hero.ada.defense") == (10 + 0 + 5 + 20, 1)


def test_overrides_reach_cells_and_a_result_needs_no_table():
    level = bestiary("name,life,note\nGiant Rat,3,<&\1>", '<place id="a"><foe ref="giant-rat"/></place>')
    assert Path("beasts.csv") in files_of(level)
    document(f"run {level} --runs 2 --set giant-rat.life+=2 --out result")
    Path("beasts.csv").unlink()
    assert figures("result/world.xml", "turns") == (9,)  # five blows, and the rat's four turns between them


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("table", "old", "new"),
    [
        ('id,note,life,attack\r\nfée,"a,\r\n""b""", {},3\r\nrat,,{},"{}"', (7, 1, 2), ("1.125", '"max(1, 2)"', "4")),
        ("id;life;attack\nfée;{};2,5\nrat;{};{}\n", (7, 1, 2), ("1,1250", "max(1, 2)", "4")),
    ],
)
def test_cells_are_rewritten_in_place(table, old, new, encoding):
    fairy, rat = pegasus.load(bestiary(table.format(*old).encode(encoding))).document.all("character")[:2]
    texts = {fairy["life"].source: "1.125", rat["life"].source: "max(1, 2)", rat["attack"].source: "4"}
    assert with_cells(Path("beasts.csv"), texts) == table.format(*new).encode(encoding)


def test_only_a_workbook_loads_a_heavy_library():
    script = "import sys, pegasus; pegasus.load(sys.argv[1]); assert not {'pandas', 'openpyxl'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script, bestiary(CLEAN, ARENA.replace("arena", "b"))], check=True)
