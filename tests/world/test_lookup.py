"""`lookup`, and the tables that it reads."""

import pytest
from openpyxl import Workbook
from support.worlds import ADA, ARENA, figures, play, problems, tag, world, write

import pegasus
from pegasus.strategies.registry import vocabulary
from pegasus.tools.explain.nudges import find_knobs
from pegasus.world.edit import write_overrides

LEVELS = "XP,Max Life,Title\n0,15,Page\n7,22.5,Squire (1st)\n23,24,4-7\n"


def looking_up(*keys, table=LEVELS, column="max_life", file="levels.csv"):
    """A metric for each key. Each reads the run, so that the engine does the looking."""
    if table:
        write(file, table)
    values = (f"lookup('levels', {key} + turns, '{column}')" for key in keys)
    metrics = (tag("metric", id=f"m{at}", value=value) for at, value in enumerate(values))
    return world(ADA, ARENA, f'<include file="{file}" as="table" id="levels"/>', *metrics)


def test_the_row_is_that_of_the_greatest_key_not_above():
    level = looking_up(-1, 0, 6.9, 7, "7 - 1e-12", 22, 23, 1e9)
    assert figures(level, *(f"m{at}" for at in range(8))) == (15, 15, 15, 22.5, 22.5, 22.5, 24, 24)


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffXP;Max. Life\r\n0;15\r\n7;22,5\r\n23;24\r\n",
        "Our levels,,\n\n,XP,max-life\n,23,24\n,7,22.5\n,0,15\n,Total,61.5\n",
        "XP\tMax Life\n# early\n0\t15\n7\t22.5\n1 000\t\u221224\n".encode("utf-16"),
    ],
)
def test_a_table_as_people_save_it(table):
    assert figures(looking_up(7, table=table), "m0") == (22.5,)


def test_a_workbook():
    book = Workbook()
    for row in ("XP", "Max Life"), (0, 15), (7, 22.5):
        book.active.append(row)
    book.save("levels.xlsx")
    assert figures(looking_up(7, table=None, file="levels.xlsx"), "m0") == (22.5,)


def test_a_cell_is_a_formula_and_only_the_one_looked_up_is_worked_out():
    assert figures(looking_up(1, table="n,max_life\n0,1 / turns\n1,self.life + 2d1\n"), "m0") == (12,)


def test_a_constant_key_gives_a_constant():
    looking_up()
    include = '<include file="levels.csv" as="table" id="levels"/>'
    assert pegasus.load(world(ADA, ARENA, include, max_turns="lookup('levels', 30, 'xp')")).settings.max_turns == 23


@pytest.mark.parametrize(
    ("overrides", "found"),
    [
        (["levels.7.max_life=9"], 9),
        (["table.levels.row[2].Max Life+=1"], 23.5),
        (["levels.*.max-life*=2"], 45),
        (["levels.7.xp*=2", "levels.7.max-life=1"], 15),
    ],
)
def test_paths_reach_the_cells(overrides, found):
    assert figures(pegasus.load(looking_up(7), overrides=overrides), "m0") == (found,)


def test_a_stored_result_runs_without_the_table():
    result = play(looking_up(7))
    write("levels.csv", "")
    assert figures(result.folder / "world.xml", "m0") == (22.5,)


def test_explain_nudges_the_keys_and_the_columns_that_are_looked_up():
    write("levels.csv", "xp,life,level\n0,15,1\n7,22,2\n")
    hero = """<character id="ada" extends="true" life="lookup('levels', d10, 'life')"/>"""
    level = pegasus.load(world(ADA, ARENA, hero, '<include file="levels.csv" as="table" id="levels"/>'))
    paths = {knob.path for knob in find_knobs(level) if "levels" in knob.path}
    assert paths == {"levels.0.xp", "levels.0.life", "levels.7.xp", "levels.7.life"}


def test_tune_writes_a_cell_back(tmp_path):
    write_overrides(pegasus.load(looking_up(7)), ["levels.7.xp=8", "levels.23.max-life=30"], vocabulary())
    assert (tmp_path / "levels.csv").read_text() == LEVELS.replace("7,22", "8,22").replace("24", "30")


@pytest.mark.parametrize(
    ("table", "column", "message"),
    [
        (LEVELS, "max lief", "has no column 'max lief'; did you mean 'max-life'?"),
        (LEVELS, "title", "at levels.csv:2: row 2, column C (Title): value=\"Page\": unknown name 'page'"),
        ("xp,a\n0,4-7\n", "a", 'row 2, column B (a): value="4-7": this looks like a range'),
        ("xp,a\n0,1\n5,\n", "a", "at levels.csv:3: row 3: 'a' is blank"),
        ("xp,a,A\n0,1,2\n", "a", "two columns are called 'a'"),
        ("xp,a\n0,1\n0.0,2\n", "a", "the row at levels.csv:2 has this key too"),
        ("xp,a\n0,1\nten,2\n", "a", "is its key, and must be a number"),
        ("xp,a\n0,1\n,2\n", "a", "this row has values, but no xp"),
        ("xp,a\n0,1\n5,2,5\n", "a", "needs quotes around it"),
        ("xp,a\n0,\"lookup('levels', 0, 'a')\"\n", "a", "nested at most 100 deep"),
        ("xp,a\n", "a", "has no rows"),
        ("0,1\n5,2\n", "a", "found no header row"),
    ],
)
def test_mistakes(table, column, message):
    assert message in problems(looking_up(0, table=table, column=column))[0].message


def test_the_include_needs_an_id():
    write("levels.csv", LEVELS)
    [problem] = problems(world(ADA, ARENA, '<include file="levels.csv" as="table"/>'))
    assert 'needs both as="table" and id="..."' in problem.message
