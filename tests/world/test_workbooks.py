"""What an XLSX file adds to a table: sheets, formulas, formats and merged cells."""

import datetime
import io
import zipfile

import pytest
from support.tables import DEN, bestiary, repacked, values, workbook
from support.worlds import problems

HEADER = ["Name", "Life", "Attack"]
RAT = [HEADER, ["Rat", 7, 2]]
CALCULATED = (b' fullCalcOnLoad="1"', b"")


def level(data, *content, **include):
    return bestiary(data, *content, file="beasts.xlsx", **include)


def test_numbers_are_what_the_spreadsheet_shows():
    def as_percent(book):
        book["Beasts"]["C2"].number_format = "0.0%"

    data = workbook(as_percent, Beasts=[HEADER, [101, 12, 0.055], ["Bat", 0.1 + 0.2, "2d6 + 3"], ["Imp", 1.125, "NA"]])
    assert values(level(repacked(data, (b"<v>101</v>", b"<v>101.0</v>")))) == {
        "101": {"name": "101", "life": "12", "attack": "0.055"},
        "bat": {"name": "Bat", "life": "0.3", "attack": "2d6+3"},
        "imp": {"name": "Imp", "life": "1.125"},
    }


def test_a_formula_gives_its_saved_result():
    data = workbook(Beasts=[HEADER, ["Rat", "=3+4", '=""'], ["Bat", 1, "=1-1"]])
    results = [(b"3+4</f><v></v>", b"3+4</f><v>7</v>"), (b"1-1</f><v></v>", b"1-1</f><v>0</v>")]
    data = repacked(data, *results, (b'r="C2"', b'r="C2" t="str"'), CALCULATED)
    assert values(level(data)) == {
        "rat": {"name": "Rat", "life": "7"},
        "bat": {"name": "Bat", "life": "1", "attack": "0"},
    }


@pytest.mark.parametrize(
    ("cell", "replacements", "cause"),
    [
        ("=3+4", [CALCULATED], "saved without its result"),
        ("=3+4", [(b"<v></v>", b"<v>0</v>")], "saved without its result"),
        (datetime.date(2024, 4, 7), [], "this is a date or a time"),
        (datetime.time(1, 30), [], "this is a date or a time"),
        ("#REF!", [], "could not work this cell out"),
        ("1,200", [], "thousands or decimals"),
        ("1.600", [], "thousands or decimals; write 1600"),
    ],
)
def test_a_cell_without_a_sure_number_is_refused_unless_unused(cell, replacements, cause):
    data = workbook(Beasts=[["Beasts"], [], [*HEADER, "Edited"], ["Rat", 7, cell, cell]])
    (problem,) = problems(level(repacked(data, *replacements), DEN))
    assert str(problem).startswith("beasts.xlsx:4: sheet Beasts, row 4, column C (Attack): ")
    assert cause in problem.message


def test_the_sheet_is_the_one_named_or_the_only_visible_table():
    def hide(book):
        book["Old"].sheet_state = "hidden"

    sheets = {"Notes": [["Read me"]], "Old": [HEADER, ["Bat", 1]], "New": RAT}
    assert list(values(level(workbook(hide, **sheets)))) == ["rat"]
    assert list(values(level(workbook(hide, **sheets), sheet=" old"))) == ["bat"]
    assert 'sheet="Old" or sheet="New"' in problems(level(workbook(**sheets)))[0].message
    assert "did you mean 'New'" in problems(level(workbook(**sheets), sheet="Nwe"))[0].message


def merging(*areas):
    return lambda book: [book["Beasts"].merge_cells(area) for area in areas]


def test_merged_cells_are_titles_or_hold_for_each_row():
    rows = [["Beasts"], ["Name", "Figures"], [None, "Life", "Attack"], ["Vermin"], ["Rat", 7, 2], ["Bat", 3]]
    data = workbook(merging("A1:C1", "A2:A3", "B2:C2", "A4:C4", "C5:C6"), Beasts=rows)
    assert {id: (row["life"], row["attack"]) for id, row in values(level(data)).items()} == {
        "rat": ("7", "2"),
        "bat": ("3", "2"),
    }


def test_a_value_merged_across_columns_is_refused():
    (problem,) = problems(level(workbook(merging("B2:C2"), Beasts=RAT), DEN))
    assert "row 2, column C (Attack): this cell is merged" in problem.message


def test_hidden_rows_count_and_a_wrong_dimension_does_not():
    def hide(book):
        book["Beasts"].row_dimensions[2].hidden = True

    assert list(values(level(repacked(workbook(hide, Beasts=RAT), (b"A1:C2", b"A1:A1"))))) == ["rat"]


@pytest.mark.parametrize("data", [b"", b"name,life\nrat,1", workbook(Beasts=RAT)[:2000]], ids=["empty", "text", "cut"])
def test_what_is_no_workbook_is_refused(data):
    (problem,) = problems(level(data))
    assert str(problem).startswith("beasts.xlsx: this is not an XLSX file")


def test_only_other_texts_tell_which_mark_a_text_uses():
    """A German sheet shows its own number 2.5 as 2,5, so that number is no sign that the text 1.600 is 1.6."""
    assert "thousands" in problems(level(workbook(Beasts=[HEADER, ["Rat", "1.600"], ["Bat", 2.5]]), DEN))[0].message
    read = values(level(workbook(Beasts=[HEADER, ["Rat", "1.600", "2,5"], ["Bat", "2.5", 1.125]])))
    assert (read["rat"]["life"], read["bat"]["attack"]) == ("1.600", "1.125")


STRICT = [
    (b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"),
    (
        b"schemas.openxmlformats.org/officeDocument/2006/relationships",
        b"purl.oclc.org/ooxml/officeDocument/relationships",
    ),
]
FILTER = b'<autoFilter><filterColumn colId="1"><customFilters><customFilter val="x"/></customFilters></filterColumn>'


@pytest.mark.parametrize(
    "replacements",
    [
        STRICT,
        [(b"</fills>", b"<fill/></fills>")],
        [(b"<sheetPr>", b'<sheetPr novel="1">')],
        [(b"<workbookPr/>", b'<workbookPr novel="1"/>')],
        [(b"</sheetData>", b"</sheetData>" + FILTER + b"</autoFilter>")],
        [(b' r="B2"', b""), (b'<row r="2"', b"<row")],
        [(b"<t>Rat</t>", b"<r><t>R</t></r><r><rPr><b/></rPr><t>_x0061_t</t></r><rPh><t>ratto</t></rPh>")],
    ],
    ids=["strict", "empty-fill", "sheet-property", "book-property", "filter", "no-addresses", "styled-text"],
)
def test_how_a_workbook_is_styled_or_stored_makes_no_difference(replacements):
    data = repacked(workbook(Beasts=RAT), *replacements)
    assert values(level(data)) == {"rat": {"name": "Rat", "life": "7", "attack": "2"}}


def test_texts_may_be_kept_in_a_part_of_their_own_as_excel_does():
    link = b'<Relationship Id="s" Type="relationships/sharedStrings" Target="texts.xml"/><Relationship Type'
    saved = io.BytesIO(repacked(workbook(Beasts=RAT), (b'"inlineStr"><is><t>Rat</t></is>', b'"s"><v>1</v>')))
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr("xl/texts.xml", "<sst><si><t>Bat</t></si><si><t>Imp</t></si></sst>")
    assert list(values(level(repacked(saved.getvalue(), (b"<Relationship Type", link))))) == ["imp"]
