"""`pegasus play`, with its answers typed in."""

import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.players import SOLVED, duel, fork, trapped_doors
from support.worlds import write

from pegasus.cli.group import pegasus


def typed(line, *answers, status=0):
    keys = "".join(f"{answer}\n" for answer in answers)
    result = CliRunner().invoke(pegasus, ["play", *shlex.split(line)], keys, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_shop_and_a_fight():
    screen = typed(f"{SOLVED / 'shop.xml'} --set hero.gold=10 --set champion.life=1", "banana", 7, 4, 1, 2)
    assert "   4. Buy gauntlets for 7 gold\n   5. Leave the shop\n" in screen
    assert screen.count("Type a number from 1 to 5") == 2
    assert "  hero: life 24 of 24, attack 5, agility 1, wears gauntlets\n  The party: gold 3\n" in screen
    assert screen.count("The party buys gauntlets") == 1
    assert "Outcome: victory" in screen


def test_it_shows_attributes_as_they_read_with_stacks_and_the_summoned():
    content = (
        '<attribute id="level" default="3"/><attribute id="might" live="true" default="self.level * 2"/>'
        '<attribute id="whim" live="true" default="d6"/><character id="imp" life="4"/>'
        '<status id="rage" stacks="5"><change attribute="attack" multiply="3"/></status>'
        '<action id="shout" target="self"><heal amount="1"/></action>'
        '<character id="ada" extends="true"><when event="battle-start">'
        '<apply status="rage"/><apply status="rage"/><summon ref="imp"/></when></character>'
    )
    screen = typed(str(duel('<can action="shout"/>', content=content)), 1)
    assert "  ada: life 10 of 10, attack 9, agility 1, level 3, might 6, rage x2\n  imp: life 4 of 4," in screen
    assert "  Foes: post: life 1000 of 1000," in screen


def test_options_that_share_a_name_can_each_be_chosen():
    cups = '<option id="a" name="A cup"><damage amount="99"/></option><option id="b" name="A cup"/>'
    level = fork(f'<place id="hall" extends="true"><choose>{cups}</choose></place>', left={"name": "The window"})
    assert "Outcome: defeat" in typed(str(level), 1)
    screen = typed(str(level), 2, 1)
    assert "   1. Take A cup\n   2. Take A cup\n" in screen
    assert "   1. The window: go to left\n   2. Go to right\n" in screen
    assert "Outcome: victory" in screen


def test_a_secret_max_life_and_a_quiet_status_are_not_shown():
    content = (
        '<attribute id="max_life" secret="true"/><status id="tally" quiet="true"/>'
        '<action id="shout" target="self"><heal amount="0"/></action>'
        '<when event="battle-start"><apply status="tally"/></when>'
    )
    level = duel('<can action="shout"/>', content=content, hero='max_life="77"')
    screen = typed(f"{level} --run 1", 1)
    assert "  ada: life 10, attack 1, agility 1\n" in screen
    assert "77" not in screen
    assert "tally" not in screen


def test_a_deed_that_changes_only_a_secret_is_not_said_to_have_no_effect():
    content = (
        '<attribute id="favour" secret="true"/>'
        '<action id="pray" target="self"><change attribute="favour" by="1"/></action>'
    )
    screen = typed(str(duel('<can action="pray"/>', content=content)), 1)
    assert "ada uses pray.\n" in screen
    assert "favour" not in screen


def test_attempts_are_logged_but_not_one_that_is_left():
    level = fork('<place id="right" extends="true"><when event="enter"><damage amount="99"/></when></place>')
    for answer in (1, "q", 2):
        typed(f"{level} --run 5 --log tests.csv", answer)
    assert Path("tests.csv").read_text("utf-8-sig").splitlines() == [
        "outcome,ended_at,turns,world,scenario,seed,run,hints",
        "victory,out,0,level,base,0,5,no",
        "defeat,right,0,level,base,0,5,no",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_that_a_spreadsheet_saved_keeps_its_form(encoding):
    before = "Tester;Ended at;Outcome\r\nZoë;left;defeat"
    write("tests.csv", before.encode(encoding))
    typed(f"{fork()} --log tests.csv", 1)
    assert Path("tests.csv").read_bytes().decode(encoding) == f"{before}\r\n;out;victory\r\n"


def test_a_log_keeps_its_permissions_and_hard_links():
    table = write("tests.csv", "outcome,ended_at\n")
    table.chmod(0o660)
    Path("shared.csv").hardlink_to(table)
    mode = table.stat().st_mode
    typed(f"{fork()} --log tests.csv", 1)
    assert (Path("shared.csv").read_text("utf-8"), table.stat().st_mode) == ("outcome,ended_at\nvictory,out\n", mode)


@pytest.mark.parametrize("name", ["tests.xlsx", "tests"])
def test_a_log_that_compare_could_not_read_is_refused_before_the_game(name):
    assert typed(f"{fork()} --log {name}", 1, status=2) == f"{name}: the log is a CSV file, so end its name in .csv\n"


def test_another_table_is_refused_before_the_game():
    write("foes.csv", "id,life\nrat,3\n")
    screen = typed(f"{fork()} --log foes.csv", 1, status=2)
    assert screen == "foes.csv: this is no table of playtests, since it lacks the columns outcome and ended_at\n"


@pytest.mark.parametrize("secret", [True, False])
def test_a_secret_is_not_shown(secret):
    assert ("trap" in typed(str(trapped_doors(secret=secret)), 1)) != secret


@pytest.mark.slow
@pytest.mark.usefixtures("quick_learning")
def test_following_the_hints_wins():
    level = trapped_doors(secret=False)
    screens = [typed(f"{level} --hint --run {run}", "") for run in range(1, 9)]
    assert all("Outcome: victory" in screen for screen in screens)
    assert all(
        any(f"Go to {side}   <- the expert's choice" in screen for screen in screens) for side in ("left", "right")
    )
