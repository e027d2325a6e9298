"""Each example is a level worth playing with, and the manual tells the truth about it."""

import re

import pytest
from support import EXAMPLES
from support.commands import command
from support.manual import PAGES
from support.worlds import play

import pegasus

GAMES = ["quest", "d20", "gamebook", "tower", "dungeon", "roguelite"]


@pytest.mark.slow
@pytest.mark.parametrize("example", [name for name in EXAMPLES if name != "paper"])
def test_the_manual_has_every_scenarios_victory(example):
    row = re.search(rf"^\| `{example}` .*\|(.*)\|(.*)\|$", PAGES["docs/examples.md"], re.MULTILINE)
    source, others = f"example:{example}", []
    base = play(source, 10_000, record=0)["victory"].value
    for scenario in pegasus.load(source).scenarios:
        victory = play(pegasus.load(source, scenario=scenario), 10_000, record=0)["victory"].value
        others.append(f"`{scenario}` {victory:.0%}")
    assert (row[1].strip(), row[2].strip()) == (f"{base:.0%}", ", ".join(others))


@pytest.mark.parametrize("game", GAMES)
def test_it_is_neither_trivial_nor_hopeless_and_has_no_dead_parts(game):
    result = play(f"example:{game}", 2000, record=200)
    value = {name: figure["value"] for name, figure in result.to_json()["metrics"].items()}
    assert 0.25 < value["victory"] < 0.8
    assert value["victory"] + value["stuck" if game == "tower" else "defeat"] == pytest.approx(1)
    assert [name for name in value if name.endswith(".reached") and not value[name]] == []
    idle = {name for name in value if name.startswith(("action.", "option.")) and not value[name]}
    assert idle <= {"action.card.used"}  # the roguelite's cards are like that action, which no one takes
    assert len(result.events) / 200 * pegasus.load(f"example:{game}").settings.runs < 4e6  # so its result stays small


@pytest.mark.parametrize("game", GAMES)
def test_it_meets_its_own_expectations_in_every_scenario(game):
    verdicts = pegasus.check(f"example:{game}", strict=True, runs=2000)
    assert verdicts.passed, str(verdicts)
    assert set(verdicts.checks.scenario) == {"base", *pegasus.load(f"example:{game}").scenarios}


def test_the_roguelites_builds_differ():
    venom, bulwark, fury = (
        play(pegasus.load("example:roguelite", scenario=build), 500, record=0) for build in ("venom", "bulwark", "fury")
    )
    assert fury["minutes"].high < venom["minutes"].low < venom["minutes"].high < bulwark["minutes"].low
    assert venom["place.vault.pilgrim.life"].high < fury["place.vault.pilgrim.life"].low - 15
    assert fury["place.thicket.pilgrim.life"].high < bulwark["place.thicket.pilgrim.life"].low - 5


def test_the_help_of_init_names_every_example():
    listed = re.search(r"--from EXAMPLE(.*?)--json", command("init --help").stdout, re.DOTALL)[1]
    assert set(EXAMPLES) <= set(re.findall(r"[\w-]+", listed))
