"""`skill` and `options`, on worlds whose answers are known."""

import re
from pathlib import Path

import pytest
from support.commands import command, document
from support.players import SOLVED, duel, fork, rows, trapped_doors
from support.worlds import about, tag

import pegasus

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_learning")]


def test_the_curve_of_one_choice_is_a_straight_line():
    """The expert always finds the safe door, and a slip finds it half the time."""
    found = document(f"skill {trapped_doors(secret=False)} -n 2000")
    curve = [(it["player"], it["skill"], it["metrics"]["victory"]["value"]) for it in found["results"]]
    skills = (1, 0.98, 0.95, 0.9, 0.75, 0.5, 0.25)
    assert curve == [
        ("random", 1, about(0.5, 2000)),
        ("script", 1, about(0.5, 2000)),
        *(("expert", skill, about((1 + skill) / 2, 2000)) for skill in skills),
    ]
    assert found["matters"]
    assert "The level is forgiving" in found["findings"][1]
    for player, outcome in (("expert", "victory"), ("script", "defeat")):
        assert document(found["example"][player])["outcome"] == outcome
    assert "A run that the expert wins" in Path("reports/level-skill/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "sentence"),
    [("save", "It keeps bomb for lair"), ("focus", "it goes for archer"), ("heal", "It uses mend later")],
)
def test_it_says_what_the_expert_does_differently(name, sentence):
    assert sentence in " ".join(pegasus.skill(SOLVED / f"{name}.xml", runs=500).differences)


def test_where_each_falls():
    screen = command(f"skill {SOLVED / 'doors.xml'} -n 1000").stdout
    falls = {line.split()[0]: line.split("  ")[-1].split()[0] for line in screen.splitlines()[3:6]}
    assert (falls["script"], falls["expert"]) == ("chute", "toss")


def test_without_choices_skill_cannot_matter():
    level = duel(foe_life=1)
    assert not pegasus.skill(level, runs=50).matters
    for name in ("skill", "options"):
        assert "skill cannot matter" in command(f"{name} {level} -n 50").stdout


@pytest.mark.parametrize("name", ["heal.xml", "gamble.xml", "save.xml", "doors.xml"])
def test_the_best_without_each_option(name):
    found = {it["id"]: it["without"]["value"] for it in document(f"options {SOLVED / name}")["options"]}
    expected = {row["id"]: float(row["optimal"]) for row in rows("without.csv") if row["world"] == name}
    assert {id: found[id] for id in expected} == pytest.approx(expected, abs=0.03)


def test_doors_that_stand_in_for_each_other_are_not_useless():
    more = (
        '<place id="hall" extends="true"><exit to="middle" one-way="true"/><exit to="pit" one-way="true"/></place>'
        '<place id="middle"><exit to="out" one-way="true"/></place><place id="pit"/>'
    )
    assert pegasus.options(fork(more, goal="out"), runs=200).verdicts == {
        **dict.fromkeys(("exit.hall.left", "exit.hall.right", "exit.hall.middle"), "replaceable"),
        "exit.hall.pit": "never worth taking",
    }


def test_with_few_runs_it_says_how_much_a_replaceable_option_may_be_worth():
    """The left way is worth 10 points, which 20 runs cannot show."""
    level = fork(
        '<place id="right" extends="true"><when event="enter" chance="10%"><damage amount="99"/></when></place>'
    )
    found = pegasus.options(level, runs=20)
    assert found.verdicts["exit.hall.left"] == "replaceable"
    assert float(re.search(r"may still be worth up to ([\d.]+) points", str(found))[1]) > 10


def test_the_example_names_each_player_once():
    example = document(f"skill {trapped_doors(secret=False)} -n 50 --player random")["example"]
    assert [example[player].count("--player") for player in ("expert", "script")] == [1, 1]


def test_the_verdicts_on_three_blows():
    """In her one turn Ada's blows kill 90%, 60% and 0% of the time."""
    blows = (tag("action", tag("damage", amount=9, chance=odds), id=id) for id, odds in (("best", 0.9), ("fair", 0.6)))
    found = pegasus.options(
        duel('<can action="fair"/><can action="best"/>', content="".join(blows), foe_life=9), runs=2000
    )
    assert found.verdicts == {
        "action.best": "dominant",
        **dict.fromkeys(("action.fair", "action.attack"), "never worth taking"),
    }
    assert found.table.loc["action.best", ["taken", "without"]].tolist() == [1, about(0.6, 2000)]


def test_options_refuses_another_player():
    assert "always asks the expert" in command("options example:tutorial --player random", 2).stderr
