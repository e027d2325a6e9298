import json
import re
from pathlib import Path

import pytest
from support import ROOT
from support.commands import command, document
from support.worlds import ADA, ARENA, battle, contents, places, play, world, write

import pegasus


def test_the_screen():
    done = command("run example:paper -n 1000")
    result = pegasus.Result("reports/paper")
    value, low, high = result["victory"]
    assert f"Victory {value:.1%} for the script (95% interval: {low:.1%} to {high:.1%})" in done.stdout
    for outcome, runs in result.runs.groupby("outcome", observed=True).run:
        assert re.search(rf"^{outcome} +{len(runs)} .* {runs.min()}$", done.stdout, re.MULTILINE)
    life = sum(result[f"place.3.{hero}.life"].value for hero in ("knight", "thief", "archer"))
    row = (
        rf"Hall \(3\) +{result['place.3.reached'].value:.1%} .* {result['place.3.turns'].value:.1f} +{life:.1f} of 390"
    )
    assert re.search(row, done.stdout)
    assert " > ".join(result.routes.places[0]) in done.stdout
    assert "Every hero is dead" in command(re.search("Replay: (.*)", done.stdout)[1]).stdout
    assert len(done.stdout.splitlines()) <= 30
    assert "WARNING" not in done.stderr


def test_a_rerun_says_what_victory_was():
    line = "run example:paper -n 200 --no-reports --out out"
    assert "was" not in command(line).stdout
    before = pegasus.Result("out")["victory"].value
    for flags, how in (
        ("--seed 1", ""),
        ("--set knight.life=200", " without --set"),
        ("", " with --set knight.life=200"),
        ("--player random", " for the script"),
        ("", " for random play"),
        ("--scenario refined", " in scenario base"),
    ):
        assert f", was {before:.1%}{how}\n" in command(f"{line} {flags}").stdout
        before = pegasus.Result("out")["victory"].value
    assert "was" not in command(line.replace("paper", "tutorial")).stdout  # that was another world


def test_a_rerun_of_a_batch_does_too():
    line = f"run {world(ADA, ARENA, file='a.xml')} {world(ADA, ARENA, file='b.xml')} -n 2 --no-reports"
    assert "Was" not in command(line).stdout
    world(ADA, places(a="", b=""), file="b.xml")
    assert re.search(r"^b.xml +script +2 +0% +below \S+ +100% ", command(line).stdout, re.MULTILINE)


@pytest.mark.parametrize("batch", ["", "example:tutorial"])
def test_a_design_fault_is_mentioned(batch):
    level = world(ADA, places(a="", b=""))
    assert re.search(r"^level.xml:\d+: \w+: .*\[[a-z-]+\]$", command(f"run {level} {batch} -n 1").stderr, re.MULTILINE)


def test_a_large_world_still_fits_one_screen():
    level = world(ADA, places(**{f"p{at}": f"p{min(at + 1, 299)}" for at in range(300)}))
    lines = command(f"run {level} -n 5").stdout.splitlines()
    assert len(lines) <= 30
    assert any(line.startswith("p299 ") for line in lines)


def test_the_json():
    printed = document("run example:paper -n 200 --seed 3 --scenario refined")
    assert printed == json.loads(Path("reports/paper-refined/summary.json").read_bytes())
    metrics, routes = printed.pop("metrics"), printed.pop("routes")
    assert printed == {
        "format": 1,
        "pegasus": pegasus.__version__,
        "file": "example:paper",
        "world": "Seven places",
        "scenario": "refined",
        "runs": 200,
        "seed": 3,
        "player": "script",
        "skill": 1.0,
        "notes": [],
    }
    assert (list(metrics["victory"]), list(routes[0])) == (["value", "low", "high"], ["places", "runs", "share"])


@pytest.mark.parametrize(
    ("file", "output", "folder"),
    [("a/cave.xml", None, "reports/cave"), ("a/world.xml", None, "reports/a"), ("cave.xml", "my/place", "my/place")],
)
def test_where_a_result_goes(file, output, folder):
    command(f"run {world(ADA, ARENA, file=file, output=output)} -n 1 --no-charts")
    assert pegasus.Result(folder)["victory"].value == 1


@pytest.mark.parametrize(
    ("outcome", "level"),
    [
        ("stuck", lambda: world(ADA, places(a="", b=""))),
        ("lost", lambda: world(ADA, places(a="a", b=""), max_moves=3)),
        ("stalemate", lambda: battle({"a": {"life": 1}}, {"x": {"life": 1}}, max_turns=3)),
    ],
)
@pytest.mark.parametrize("flags", ["", "--json --quiet"])
def test_unfinished_runs_are_loud(outcome, level, flags):
    warning = command(f"run {level()} -n 4 --out 'my out' {flags}").stderr
    assert re.search(rf"WARNING level.xml: 4 of 4 runs \(100%\) .*{outcome}", warning)
    assert document(re.search("To see one: (.*)", warning)[1])["outcome"] == outcome


def test_a_fault_names_the_first_run_that_meets_it_and_how_to_see_it():
    level = battle({"ada": {"life": "d1000"}}, {}, '<place id="b"><exit to="arena"/><foe ref="ada" count="0"/></place>')
    lives = play(level, 5000, seed=4).heroes.groupby("run").life.first()
    edit = "b.ada.count=0 / (self.life - 7)"
    message = command(f"run {level} --seed 4 --set '{edit}' --workers 3", 2).stderr
    assert f"division by zero (in run {(lives == 7).idxmax()})" in message
    replayed = command(re.search("To see that run: (.*)", message)[1], 2)
    assert "ada joins the party with 7 life" in replayed.stdout
    assert "division by zero" in replayed.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run missing.xml", "no such file"),
        ("run example:papr", "did you mean 'paper'?"),
        ("run example:paper -n -5", "whole number"),
        ("run example:paper -n 1e30", "whole number"),
        ("run example:paper --seed 1e19", "whole number"),
        ("run example:paper --record some", "or all"),
        ("run example:paper --workers 0", "whole number"),
        ("run example:paper --scenario refind", "did you mean 'refined'?"),
        ("run .", "no <world> file"),
        ("report .", "not a Pegasus result"),
    ],
)
def test_bad_usage_writes_nothing(line, message):
    assert message in command(line, 2).stderr
    assert contents(".") == {}


@pytest.mark.parametrize(("flags", "message"), [("", "no such file"), ("-n 0", "whole number"), ("--rns 5", "--runs")])
def test_an_error_is_json_too(flags, message):
    assert message in document(f"run missing.xml {flags}", 2)["error"]


def test_progress_counts_up_to_the_end():
    seen = []
    play("example:paper", 3000, workers=1, progress=lambda done, runs: seen.append((done, runs)))
    assert seen == sorted(seen)
    assert seen[0] < seen[-1] == (3000, 3000)


def test_a_batch_goes_on_past_a_broken_world():
    for file in ("levels/a.xml", "levels/deep/a.xml", "levels/z/world.xml"):
        world(ADA, ARENA, file=file)
    write("levels/b.xml", "<world><place")
    write("levels/teams.xml", "<teams/>")
    play("example:paper", out="levels/old")
    results = document("run levels -n 2 --out out", 2)["results"]
    assert [(Path(it["file"]).as_posix(), "error" in it) for it in results] == [
        ("levels/a.xml", False),
        ("levels/b.xml", True),
        ("levels/deep/a.xml", False),
        ("levels/z/world.xml", False),
    ]
    assert sorted(path.parent.as_posix() for path in Path("out").rglob("summary.json")) == [
        "out/a",
        "out/deep/a",
        "out/z",
    ]


def test_worlds_of_one_name_keep_their_own_results():
    files = [world(ADA, places(**{id: ""}), file=f"{id}/cave.xml") for id in "ab"]
    command(f"run {files[0]} {files[1]} -n 1")
    assert [pegasus.Result(f"reports/{name}").runs.ended_at[0] for name in ("cave", "cave-2")] == ["a", "b"]


def test_a_batch_of_scenarios_is_a_table():
    table = command(f"run '{ROOT}/worlds/paper' -n 1000 --scenario base --scenario refined").stdout
    table = table.split("\n\n")[0].splitlines()
    assert len(table) == 3
    for row, folder in zip(table[1:], ("paper", "paper-refined"), strict=True):
        assert f" {pegasus.Result(f'reports/{folder}')['victory'].value:.1%} " in row


def test_a_world_run_alone_after_its_batch_replaces_its_own_result():
    for file in ("levels/forest/world.xml", "levels/forest/boss.xml"):
        world(ADA, ARENA, file=file)
    command("run levels -n 1")
    command("run levels/forest/world.xml -n 2")
    assert [len(pegasus.Result(f"reports/forest/{name}").runs) for name in ("world", "boss")] == [2, 1]
