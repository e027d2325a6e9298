"""`pegasus compare WORLD playtests.csv`, on a world whose every ending has a chance that can be worked out."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ROOT
from support.commands import command, document
from support.players import trapped_doors
from support.tables import workbook
from support.worlds import write

import pegasus
from pegasus.cli.group import pegasus as commands

SIX_TRAPS = ROOT / "tests/cases/six-traps.xml"
COMPARE = f"compare {SIX_TRAPS} playtests.csv --player script -n 500"


def exact_rows(skill, attempts, **traps):
    """As many attempts with each ending as the chances give, to the nearest one."""
    slip, rows = (1 - skill) / 2, []

    def through(place, arriving):
        passing = arriving * (1 - traps.get(place, 0.05)) * (1 - 0.2 * slip)
        rows.extend([f"defeat,{place}"] * round(arriving - passing))
        return passing

    at_fork = through("bridge", through("gate", attempts))
    winners = through(
        "tower", through("keep", through("crypt", at_fork * (1 - slip)) + through("sewer", at_fork * slip))
    )
    return [*rows, *["victory,out"] * round(winners)]


def table(*rows, header="outcome,ended_at"):
    return write("playtests.csv", "\n".join([header, *rows, ""]))


def compared(*rows, runs=10_000, **header):
    return pegasus.compare_playtests(pegasus.load(SIX_TRAPS, player="script"), table(*rows, **header), runs=runs)


def standing_out(comparison):
    return {place: it for (place, _), it in comparison.places["verdict"].items() if it != "as expected"}


@pytest.mark.parametrize("skill", [0.97, 0.66, 0.25])
def test_it_recovers_a_known_skill(skill):
    comparison = compared(*exact_rows(skill, 1000))
    value, low, high = comparison.skill
    assert value == pytest.approx(skill, abs=0.04)
    assert low < skill < high < low + 0.25
    assert standing_out(comparison) == {}


@pytest.mark.parametrize(
    "traps", [{"gate": 0.4}, {"crypt": 0.4}, {"sewer": 0.6}, {"tower": 0.4}, {"bridge": 0.3, "keep": 0.5}]
)
def test_it_finds_a_planted_spike_and_still_the_skill(traps):
    comparison = compared(*exact_rows(0.6, 1000, **traps))
    assert standing_out(comparison) == dict.fromkeys(traps, "more")
    assert comparison.skill.value == pytest.approx(0.6, abs=0.05)
    for place, trap in traps.items():
        row = comparison.places.loc[place, "defeat"]
        assert row["people"] == pytest.approx(1 - (1 - trap) * 0.96, abs=0.05)
        assert row["player"] == pytest.approx(1 - 0.95 * 0.96, abs=0.015)


def test_it_finds_a_place_where_people_die_less():
    comparison = compared(*(row.replace("defeat,tower", "victory,out") for row in exact_rows(0.4, 500)))
    assert standing_out(comparison) == {"tower": "less"}
    assert "They die less at The tower: 0 attempts, where 3" in str(comparison)  # 500 * 0.893**4 * 0.107 is 34


def test_a_few_attempts_claim_nothing():
    comparison = compared("victory,out", "defeat,gate", "defeat,keep", runs=2000)
    assert (comparison.skill.low, comparison.skill.high, standing_out(comparison)) == (0, 1, {})
    assert "does not tell people's skill" in str(comparison)


def test_two_accounts_that_fit_alike_are_both_given():
    # With two rooms, 14.5% and 5% are a blunderer who finds the second easy, or an adept who finds the first hard.
    world = pegasus.load(
        write("two.xml", SIX_TRAPS.read_text().replace("goal=", 'start="keep" goal=')), player="script"
    )
    rows = ["defeat,keep"] * 140 + ["defeat,tower"] * 45 + ["victory,out"] * 815
    comparison = pegasus.compare_playtests(world, table(*rows))
    assert standing_out(comparison) == {"keep": "perhaps more", "tower": "perhaps less"}
    assert comparison.skill.low < 0.1 < 0.9 < comparison.skill.high
    assert "Or else their skill is" in str(comparison)


def test_those_who_give_up_count_as_having_got_so_far():
    # Half of the 832 who pass the bridge give up at the keep, which halves all later endings but changes no risk.
    rows = exact_rows(0.6, 1000)
    later = [row for row in rows if row.endswith(("keep", "tower", "out"))]
    comparison = compared(*rows[: -len(later)], *later[::2], *["gave up,keep"] * len(later[1::2]))
    assert standing_out(comparison) == {}
    assert comparison.skill.value == pytest.approx(0.6, abs=0.05)
    assert comparison.places.loc[("gate", "defeat"), "expected"] == pytest.approx(88, abs=8)
    assert comparison.places.loc[("tower", "defeat"), "expected"] == pytest.approx(30, abs=4)


def test_a_way_that_the_player_never_takes_is_named():
    world = pegasus.load(SIX_TRAPS, player="script", overrides={"place.bridge.forced": "true"})
    comparison = pegasus.compare_playtests(world, table(*exact_rows(0.6, 300)), runs=3000)
    assert standing_out(comparison) == {"sewer": "more"}
    assert "people take another way" in str(comparison)


def test_the_expert_stands_in_for_people_unless_a_player_is_named(quick_learning):
    # The expert never takes the trapped door, so a slip kills half of the time.
    found = document(
        f"compare {trapped_doors(secret=False)} {table(*['won,'] * 320, *['died,left', 'died,right'] * 40)}"
    )
    assert (found["player"], found["attempts"]) == ("expert", 400)
    assert found["skill"]["value"] == pytest.approx(0.6, abs=0.04)


@pytest.mark.parametrize(("minutes", "verdict", "skills"), [("5", "as expected", [0, 1]), ("0:07:30", "longer", None)])
def test_the_length_of_a_win_is_a_check(minutes, verdict, skills):
    rows = [*[f"victory,out,{minutes}"] * 6, "victory,out,", "defeat,gate,1"]  # a win takes five moves of a minute
    found = compared(*rows, header="outcome,ended_at,minutes", runs=500).to_json()["lengths"]["minutes"]
    assert (found["player"]["value"], found["verdict"], found["skills"]) == (pytest.approx(5), verdict, skills)
    assert found["people"]["value"] == (5 if skills else 7.5)


def test_it_reads_what_play_writes_and_writes_a_page():
    for run in range(1, 7):
        line = ["play", str(SIX_TRAPS), "--log", "playtests.csv", "--run", str(run)]
        assert CliRunner().invoke(commands, line, "1\n" * 9).exit_code == 0
    with Path("playtests.csv").open("a") as log:
        log.write("defeat,moon,3,1,Another,base,0,1,no\ndefeat,gate,0,0,Six traps,hard,0,1,no\n")
    screen = command(f"{COMPARE} --out page").stdout
    assert "Left out: 1 attempt at another world ('Another').\nLeft out: 1 attempt at another scenario" in screen
    assert "not used" not in screen
    assert json.loads(Path("page/playtests.json").read_text())["attempts"] == 6
    assert "Do people fare as the model does?" in Path("page/report.html").read_text("utf-8")


def test_a_spreadsheet_gives_the_clean_result():
    def figures(file):
        found = document(COMPARE.replace("playtests.csv", file))
        return [found[name] for name in ("skill", "victory", "places", "lengths")]

    table(*["victory,out,5.5"] * 5, "defeat,keep,3", "stuck,gate,", header="outcome,ended_at,minutes")
    rows = [["Tester", "Ended At", "OUTCOME", "Minutes"], *[["A", "", "Won", "5,5 min"]] * 5]
    rows = [["March's tests"], [], *rows, ["B", " the Keep", "Lost", "?"], ["C", "GATE", "stuck"], ["D"], ["Total", 7]]
    write("typed.csv", "\r\n".join(";".join(map(str, row)) for row in rows).encode("utf-16"))
    write("typed.xlsx", workbook(Notes=[["nothing"]], Tests=rows))
    assert figures("typed.csv") == figures("typed.xlsx") == figures("playtests.csv")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["vctory,out,"], "playtests.csv:2: row 2, column A (outcome): 'vctory' is no outcome; write victory, defeat,"),
        (["won,,", "defeat,kep,"], ":3: row 3, column B (ended_at): there is no place 'kep'; did you mean 'keep'?"),
        (["defeat,,"], "say in which place this attempt ended"),
        (["victory,out,12:30"], "write the minutes as a plain number, such as 12, and not as a date or a time"),
        (["victory,out,-4"], "and not as '-4'"),
        (["victory,out,4,5"], "this row has 4 cells and the header 3"),
        (["quit,gate,"], "playtests.csv: this table has no attempt that was played to its end"),
    ],
)
def test_a_bad_row_is_named(rows, message):
    table(*rows, header="outcome,ended_at,minutes")
    assert message in command(COMPARE, 2).stderr


@pytest.mark.parametrize(
    ("header", "flags", "message"),
    [
        ("result,place,scenario", "", "found no header row with the columns outcome and ended_at"),
        ("outcome,ended_at,scenario", "", "no attempt is at the scenario 'base', only at 'hard'; choose it with"),
        ("outcome,ended_at,notes", "--player random", "random play has no skill to fit"),
        ("outcome,ended_at,notes", "--metric turns", "--metric does not go with playtests"),
        ("outcome,ended_at,notes", "example:paper", "give one world and one table"),
    ],
)
def test_what_cannot_be_compared_is_refused(header, flags, message):
    table("victory,out,hard", header=header)
    assert message in command(f"{COMPARE} {flags}", 2).stderr
