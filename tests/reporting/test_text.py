"""The text reports and battle logs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import command
from support.worlds import contents, tag, world

import pegasus
from pegasus.reporting.wording import percent

BRIEF = """\
Run 2
  Great hall (hall): no battle; found Iron key, tonic x2
  vault: battle of 5 turns; found gem
  Outcome: victory, in vault
  Places visited: 2, in the order hall > vault
  Items found: Iron key, tonic x2, gem
  Turns: 5, or 2.50 per place
"""
DETAILED = """\
Run 1
  Ada joins the party with 6 life.
  Great hall (hall)
    The party finds Iron key.
    The party finds tonic x2.
    Iron key opens the way to vault and is spent.
  vault
    ogre appears with 7 life.
    Ada uses tonic.
    Ada regains 4 life: now 10.
    The battle begins.
        1  Ada strikes ogre for 3: 4 life left.
        2  ogre strikes Ada for 1.5: 8.5 life left.
        3  Ada strikes ogre for 3: 1 life left.
        4  ogre strikes Ada for 1.5: 7 life left.
        5  Ada strikes ogre for 3: 0 life left.
           ogre dies.
    The battle is won after 5 turns.
      Ada: life 7 of 10, attack 3, defense 0.5, agility 1
    The party finds gem.
    The party has reached a goal.
"""
CONSOLIDATED = """\
Consolidated results of 4 runs (95% intervals in brackets)
  Player: script
  Successes: 4, or 100% (above 51.0%)
  Failures: 0, or 0%
  Places visited per run: 2.00 (2.00 to 2.00)
  Items found per run: 4.00 (4.00 to 4.00)
  Turns per run: 5.00 (5.00 to 5.00)
  Turns per place: 2.50 (2.50 to 2.50)
  Heroes dead at the end: 0.00 (0.00 to 0.00)
  Most common order of places: hall > vault, in 4 runs (100%)
"""


def vault(name="Ada"):
    return world(
        tag("character", id="ada", name=name, life=6, max_life=10, attack=3, defense=0.5),
        '<character id="ogre" life="7" attack="2"><loot ref="gem"/></character><party><member ref="ada"/></party>',
        '<item id="key" name="Iron key"/><item id="gem"/><item id="tonic"><heal amount="5"/></item>',
        '<place id="hall" name="Great hall"><loot ref="key"/><loot ref="tonic" count="2"/><exit to="vault"/></place>',
        '<place id="vault" requires="key" consumes="true"><foe ref="ogre"/></place>',
    )


def report(name):
    return Path("out", name).read_text("utf-8")


def runs_in(name):
    return [int(number) for number in re.findall(r"^Run (\d+)$", report(name), re.MULTILINE)]


def test_the_reports_hold_every_field_of_the_paper():
    pegasus.run(vault(), runs=4, out="out")
    assert BRIEF in report("summary.txt")
    assert DETAILED + BRIEF.split("found gem\n")[1] in report("detailed.txt")
    assert CONSOLIDATED in report("summary.txt")
    assert CONSOLIDATED in report("detailed.txt")


@pytest.mark.parametrize(
    ("flags", "brief", "detailed"),
    [("", 30, 20), ("--record 5", 5, 5), ("--detail all", 30, 30), ("--detail 0", 30, 0), ("--record 0", 0, 0)],
)
def test_record_and_detail_say_how_many_runs_are_shown(flags, brief, detailed):
    command(f"run {vault()} -n 30 --out out {flags}")
    assert (runs_in("summary.txt"), runs_in("detailed.txt")) == ([*range(1, brief + 1)], [*range(1, detailed + 1)])
    assert "Consolidated results of 30 runs" in report("summary.txt")


def test_report_rebuilds_the_same_files_from_the_store():
    level = vault()
    command(f"run {level} -n 300 --out direct")
    command(f"run {level} -n 300 --out out --no-reports")
    assert "summary.txt" not in contents("out")
    level.unlink()
    command("report out")
    for name in ("summary.txt", "detailed.txt", "summary.json"):
        assert contents("out")[name] == contents("direct")[name]
    command("report out --detail 299")
    assert runs_in("detailed.txt")[-1] == 299


def test_reports_without_charts_import_nothing_slow():
    pegasus.run(vault(), runs=4, out="out", reports=False)
    script = "import sys, pegasus; pegasus.report('out', charts=False); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert BRIEF in report("summary.txt")
    assert {"pandas", "matplotlib"}.isdisjoint(modules)


def test_a_designers_text_stays_text():
    name = "[red]x[/b] :smile: \x9b2J"
    level = vault(name)
    screen = command(f"run {level} -n 1 --out out --set 'world.name={name}'").stdout
    for text in (screen, command("replay out --run 1").stdout, report("detailed.txt")):
        assert "[red]x[/b] :smile: \\x9b2J" in text
        assert "\x9b" not in text


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1, "100%"), (1e-5, "0.001%"), (0.9999, "99.99%"), (0.1005, "10.0%"), (0.8995, "90.0%")],
)
def test_shares_add_up_and_never_pass_for_none_or_all(share, text):
    assert percent(share) == text
